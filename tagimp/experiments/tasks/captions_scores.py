"""Every measure of a set of sentences, with its spread over resampled photos."""

from collections.abc import Sequence

import numpy as np

from tagimp.captions.corpus import plain_words
from tagimp.captions.writer import Words
from tagimp.data.collection import Collection
from tagimp.language.matcher import Matcher
from tagimp.metrics.cider import Cider
from tagimp.metrics.content_selection import content_selection
from tagimp.metrics.meteor import Aligner, meteor

RESAMPLES = 1000


class Judge:
    """Scores one sentence for each of `images`. Without an `aligner`, METEOR is left out."""

    def __init__(self, images: Collection, matcher: Matcher, aligner: Aligner | None) -> None:
        self.images, self.matcher, self.aligner = images, matcher, aligner
        self.references = [[plain_words(text) for text in r.captions] for r in images.records]
        self.cider = Cider.of(self.references)
        count = len(images)
        draws = np.random.default_rng(0).multinomial(count, np.ones(count) / count, RESAMPLES)
        self.samples = np.vstack([np.ones(count), draws])  # how often each takes each photo
        self._named_by_people: list[list[set[int]]] = []

    def named(self, sentences: Sequence[Words]) -> list[set[int]]:
        found = self.matcher([" ".join(words) for words in sentences])
        return [{mention.tag for mention in mentions} for mentions in found]

    def _ciders(self, sentences: Sequence[Words]) -> np.ndarray:
        pairs = zip(sentences, self.references, strict=True)
        return np.array([self.cider([words], references)[0] for words, references in pairs])

    def _alignments(self, sentences: Sequence[Words]) -> np.ndarray:
        assert self.aligner
        return np.array(list(map(self.aligner.counts, sentences, self.references)))

    def headline(self, sentences: Sequence[Words]) -> float:
        """METEOR, the paper's measure; or CIDEr in its place."""
        if self.aligner:
            return float(meteor(self._alignments(sentences).sum(axis=0)))
        return float(self._ciders(sentences).mean())

    def __call__(self, sentences: Sequence[Words]) -> dict[str, np.ndarray]:
        """Each measure on the photos as they are, and then on each resample of them."""
        if not self._named_by_people:
            everyone = iter(self.named([words for image in self.references for words in image]))
            self._named_by_people = [[next(everyone) for _ in image] for image in self.references]
        scores = {}
        if self.aligner:
            scores["meteor"] = meteor(self.samples @ self._alignments(sentences))
        scores["cider"] = self._ratio(self._ciders(sentences))
        named = self.named(sentences)
        selections = list(map(content_selection, named, self._named_by_people))
        table = np.array([each or (0, 0, 0) for each in selections])
        for name, column in zip(("precision", "recall", "f1"), table.T, strict=True):
            scores[name] = self._ratio(column, [each is not None for each in selections])
        absent = [len(tags - set(self.images.tags[row])) for row, tags in enumerate(named)]
        scores["absent"] = self._ratio(absent, [len(tags) for tags in named])
        scores["distinct"] = np.array([len(set(map(tuple, sentences))) / len(sentences)])
        scores["words"] = np.array([np.mean([len(words) for words in sentences])])
        return scores

    def _ratio(self, counts: Sequence | np.ndarray, among: Sequence | None = None) -> np.ndarray:
        totals = self.samples.sum(axis=1) if among is None else self.samples @ among
        return self.samples @ counts / totals.clip(min=1)


def with_spread(scores: dict[str, np.ndarray]) -> dict[str, float]:
    spreads = {
        f"{name}_std": float(each[1:].std()) for name, each in scores.items() if len(each) > 1
    }
    return {name: float(each[0]) for name, each in scores.items()} | spreads


def changes(scores: dict[str, np.ndarray], base: dict[str, np.ndarray]) -> str:
    """The headline measures against `base`, with 95% intervals from the same resamples."""
    texts = []
    for name in ("meteor", "cider", "absent"):
        if name in base and base[name].all():
            change = scores[name] / base[name] - 1
            low, high = np.quantile(change[1:], [0.025, 0.975])
            texts.append(f"{name} {change[0]:+.1%} ({low:+.1%} to {high:+.1%})")
    return ", ".join(texts) or "no ratio, since it scores 0"
