"""Steering a sentence towards some words and away from others: `dog:3, sofa:1, person:-1`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from tagimp.captions.corpus import plain_words
from tagimp.captions.guided import Guided
from tagimp.errors import TagimpError
from tagimp.language.matcher import Matcher
from tagimp.language.senses import base_form

PULL = 3.0  # added to a wanted word's log probability; twice this for the heaviest
DECISIVE = 1000.0  # naming what is wanted comes before any other merit of a sentence


class Target(NamedTuple):
    """One term: its words, the tag that they name if any, and its weight against the heaviest."""

    words: list[str]
    tag: int | None
    weight: float


@dataclass(frozen=True)
class Focus:
    """Attributes: `biases` is added to each word's log probability until it has been said."""

    targets: list[Target]
    biases: Tensor

    @classmethod
    def of(cls, weights: Mapping[str, float], words: Sequence[str], matcher: Matcher) -> Self:
        """Raises `TagimpError` for a wanted term that a captioner with `words` cannot say."""
        heaviest = max(weights.values())
        targets = [
            _target(term, weight / heaviest if weight > 0 else -1, words, matcher)
            for term, weight in weights.items()
            if weight
        ]
        biases = torch.zeros(len(words))
        for target in targets:
            if target.weight > 0:
                ids = [words.index(word) for word in target.words]
                biases[ids] += PULL * (1 + target.weight) / len(ids)
            else:
                biases[_banned(target, words, matcher)] = -torch.inf
        return cls(targets, biases)

    def steered(self, guides: np.ndarray, captioner: Guided) -> np.ndarray:
        """The guides, as if the wanted things were there and mattered by their weights."""
        guides = guides.copy()
        importance, presence = guides[:, captioner.importance], guides[:, captioner.presence]
        rates = guides[:, captioner.decoder.rates]
        total = sum(t.weight for t in self.targets if t.weight > 0 and t.tag is not None)
        importance *= 0.25 if total else 1
        rates[:, self.biases[: rates.shape[1]].isinf().numpy()] = 0
        for words, tag, weight in self.targets:
            if tag is not None:
                importance[:, tag] = 0.75 * weight / total if weight > 0 else 0
                presence[:, tag] = weight > 0
            if weight > 0:
                said = np.isin(captioner.words[: rates.shape[1]], words)
                rates[:, said] = 0.4 + 0.6 * weight
        return guides

    def rewards(self, beams: Sequence[Sequence[list[str]]], matcher: Matcher) -> np.ndarray:
        """For each sentence, the weights of the terms that it names."""
        texts = [" ".join(words) for beam in beams for words in beam]
        rewards = [
            sum(
                weight
                for words, tag, weight in self.targets
                if f" {' '.join(words)} " in f" {text} "
                or (weight < 0 and any(mention.tag == tag for mention in mentions))
            )
            for text, mentions in zip(texts, matcher.stream(texts), strict=True)
        ]
        return DECISIVE * np.reshape(rewards, (len(beams), -1))


def _target(term: str, weight: float, known: Sequence[str], matcher: Matcher) -> Target:
    (tag,) = _tags([term], matcher)
    if weight < 0 and tag is not None and base_form(term) not in matcher.lexicon.spellings()[tag]:
        tag = None  # leaving out `man` leaves `woman`
    for words in map(plain_words, _spellings(term, tag, known, matcher)):
        if words and (weight < 0 or set(words) <= set(known)):
            return Target(words, tag, weight)
    raise TagimpError(f"cannot focus on {term!r}: the captioner knows no word for it")


def _spellings(term: str, tag: int | None, known: Sequence[str], matcher: Matcher) -> Iterator[str]:
    yield from (term, base_form(term))
    if tag is not None:
        yield from matcher.lexicon.spellings()[tag]
        yield from _names(tag, known, matcher)


def _tags(terms: Sequence[str], matcher: Matcher) -> list[int | None]:
    # After an article, a word is read as a noun.
    found = matcher([f"the {term}" for term in terms])
    return [mentions[0].tag if mentions else None for mentions in found]


def _names(tag: int, known: Sequence[str], matcher: Matcher) -> list[str]:
    """The known words that alone name `tag`: `man` and `people` for `person`."""
    return [word for word, named in zip(known, _tags(known, matcher), strict=True) if named == tag]


def _banned(target: Target, known: Sequence[str], matcher: Matcher) -> list[int]:
    term = base_form(" ".join(target.words))
    names = set() if target.tag is None else set(_names(target.tag, known, matcher))
    return [index for index, word in enumerate(known) if word in names or base_form(word) == term]
