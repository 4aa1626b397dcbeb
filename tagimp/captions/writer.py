"""From a photo's features to its best sentences: the search, and our ranking of what it finds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from spacy.lang.en.stop_words import STOP_WORDS
from torch import Tensor

from tagimp.captions.captioner import Captioner
from tagimp.captions.corpus import BOUNDARY, UNKNOWN
from tagimp.captions.focus import Focus
from tagimp.captions.guided import Guided
from tagimp.captions.overlap import word_overlap
from tagimp.captions.search import Biased, beam_search, sample
from tagimp.errors import TagimpError
from tagimp.language.lexicon import Lexicon
from tagimp.language.matcher import Matcher
from tagimp.metrics.cider import Cider
from tagimp.progress import progress
from tagimp.store.saved_model import Part

SENTENCES_AT_ONCE, MOST_SENTENCES = 256, 1000
Words = list[str]


@dataclass(frozen=True)
class Decoding:
    """With only `width` given, this is plain beam search.

    Attributes:
        width: The sentences in a beam.
        word_bonus: Added to the log probability for each word, against the pull to short sentences.
        repeat_penalty: Taken off for saying a content word again.
        samples: Rank the beam by its CIDEr against so many of the captioner's random sentences.
        temperature: Of those sentences.
        overlap_weight: Of the words shared with them, beside that CIDEr.
        absent_penalty: Taken off for each named tag, times the estimated chance that it is absent.
    """

    width: int
    word_bonus: float = 0
    repeat_penalty: float = 0
    samples: int = 0
    temperature: float = 1
    overlap_weight: float = 0
    absent_penalty: float = 0

    def __post_init__(self) -> None:
        counts = self.width - 1, self.samples
        if not all(isinstance(count, int) and 0 <= count <= MOST_SENTENCES for count in counts):
            raise TagimpError(
                f"decoding.width must be from 1, and decoding.samples from 0, to {MOST_SENTENCES}"
            )
        if not self.temperature > 0:
            raise TagimpError(f"decoding.temperature must be above 0, not {self.temperature}")


class Hypotheses(NamedTuple):
    """Each photo's sentences and their `(photos, k)` scores, best first; −inf marks a gap."""

    sentences: list[list[Words]]
    scores: np.ndarray

    @property
    def best(self) -> list[Words]:
        return [beam[0] for beam in self.sentences]

    def rescored(self, scores: np.ndarray) -> "Hypotheses":
        scores = np.where(np.isfinite(self.scores), scores, -np.inf)
        order = np.argsort(-scores, axis=1, kind="stable")
        beams = [[beam[k] for k in ks] for beam, ks in zip(self.sentences, order, strict=True)]
        return Hypotheses(beams, np.take_along_axis(scores, order, axis=1))


def named_tags(matcher: Matcher, beams: Sequence[Sequence[Words]]) -> np.ndarray:
    """Whether each sentence names each of the matcher's tags, `(photos, k, tags)`."""
    texts = [" ".join(words) for beam in beams for words in beam]
    named = np.zeros((len(texts), len(matcher.lexicon.vocabulary)), bool)
    for row, mentions in enumerate(matcher.stream(texts)):
        named[row, [mention.tag for mention in mentions]] = True
    return named.reshape(len(beams), -1, named.shape[1])


@dataclass(frozen=True)
class Writer:
    """A captioner with its way of decoding: what a model's `captioner` part holds."""

    captioner: Captioner
    decoding: Decoding
    lexicon: Lexicon
    cider: Cider

    @classmethod
    def from_part(cls, part: Part) -> Self:
        config: Mapping[str, Any] = part.config
        decoding, lexicon = Decoding(**config["decoding"]), Lexicon.from_json(config["lexicon"])
        return cls(Captioner.from_part(part), decoding, lexicon, Cider(**config["cider"]))

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.lexicon)

    def focus(self, weights: Mapping[str, float]) -> Focus:
        """`weights` say what to name or, below 0, what to leave out."""
        return Focus.of(weights, self.captioner.words, self.matcher)

    def __call__(self, features: np.ndarray, focus: Focus | None = None) -> Hypotheses:
        found = [self._describe(batch, focus) for batch in self._batches(features)]
        beams = [beam for each in found for beam in each.sentences]
        return Hypotheses(beams, np.concatenate([each.scores for each in found]))

    def _batches(self, features: np.ndarray) -> Iterator[np.ndarray]:
        size = max(SENTENCES_AT_ONCE // self.decoding.width, 1)
        with progress(None, "Describing", len(features), "photo") as bar:
            for first in range(0, len(features), size):
                yield (batch := features[first : first + size])
                bar.update(len(batch))

    @torch.no_grad()
    def _describe(self, features: np.ndarray, focus: Focus | None) -> Hypotheses:
        captioner, decoding = self.captioner, self.decoding
        shown = captioner.look(features)
        if focus and isinstance(captioner, Guided):
            shown = focus.steered(shown, captioner)
        state, longest = captioner.start(torch.from_numpy(shown)), captioner.hparams["longest"]
        step = self._step(focus)
        beams = beam_search(step, step.start(state), decoding.width, longest)
        found = Hypotheses(self._spelt(beams.words), beams.scores.numpy())
        scores = found.scores
        if decoding.samples:
            drawn = sample(captioner.step, state, decoding.samples, longest, decoding.temperature)
            scores = np.array(list(map(self._consensus, found.sentences, self._spelt(drawn))))
        if decoding.absent_penalty and isinstance(captioner, Guided):
            named = named_tags(self.matcher, found.sentences)
            absent = 1 - shown[:, captioner.presence]
            scores = scores - decoding.absent_penalty * np.einsum("pkt,pt->pk", named, absent)
        if focus:
            scores = scores + focus.rewards(found.sentences, self.matcher)
        return found.rescored(scores)

    def _consensus(self, beam: list[Words], drawn: list[Words]) -> np.ndarray:
        overlap = word_overlap(beam, drawn, STOP_WORDS)
        return self.cider(beam, drawn) + self.decoding.overlap_weight * overlap

    def _step(self, focus: Focus | None) -> Biased:
        words = self.captioner.words
        first = torch.full((len(words),), float(self.decoding.word_bonus))
        first[BOUNDARY], first[UNKNOWN] = 0, -torch.inf
        is_content = torch.tensor([word not in STOP_WORDS for word in words])
        again = first - self.decoding.repeat_penalty * is_content
        again[BOUNDARY] = 0
        return Biased(self.captioner.step, first + (focus.biases if focus else 0), again)

    def _spelt(self, ids: Tensor) -> list[list[Words]]:
        words = self.captioner.words
        return [[[words[i] for i in row if i != BOUNDARY] for row in beam] for beam in ids.tolist()]
