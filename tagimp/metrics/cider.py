"""CIDEr-D (Vedantam et al., 2015), as COCO's evaluation computes it. Sentences are word lists."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import log
from typing import Self

import numpy as np

ORDERS, SIGMA = 4, 6.0
Words = Sequence[str]


def ngrams(words: Words) -> Counter[str]:
    """Example:
    >>> sorted(ngrams(["a", "dog"]))
    ['a', 'a dog', 'dog']
    """
    spans = ((i, i + n) for n in range(1, ORDERS + 1) for i in range(len(words) - n + 1))
    return Counter(" ".join(words[start:end]) for start, end in spans)


@dataclass(frozen=True)
class Cider:
    """Attributes: `rarity` is each n-gram's inverse document frequency; `rarest` is any other's."""

    rarity: dict[str, float]
    rarest: float

    @classmethod
    def of(cls, references: Sequence[Sequence[Words]], fewest_images: int = 1) -> Self:
        """Weigh n-grams by how many images' `references` have them."""
        counts = Counter(
            gram for image in references for gram in {g for words in image for g in ngrams(words)}
        )
        common = sorted(gram for gram, count in counts.items() if count > fewest_images)
        rarity = {gram: log(len(references) / counts[gram]) for gram in common}
        return cls(rarity, log(max(len(references) / fewest_images, 1)))

    def __call__(self, candidates: Sequence[Words], references: Sequence[Words]) -> np.ndarray:
        """The score of each of one image's `candidates`."""
        grams = [ngrams(words) for words in (*candidates, *references)]
        said = dict.fromkeys(gram for each in grams[: len(candidates)] for gram in each)
        columns = {gram: column for column, gram in enumerate(said)}
        vectors, squares = np.zeros((len(grams), len(columns))), np.zeros((len(grams), ORDERS))
        for row, counts in enumerate(grams):
            for gram, count in counts.items():
                weight = count * self.rarity.get(gram, self.rarest)
                squares[row, gram.count(" ")] += weight**2
                if gram in columns:
                    vectors[row, columns[gram]] = weight
        orders = np.array([gram.count(" ") for gram in columns], int)
        inverse_norms = 1 / np.sqrt(squares.clip(min=1e-24))[:, orders]
        ours, theirs = slice(len(candidates)), slice(len(candidates), None)
        clipped = np.minimum(vectors[ours, None], vectors[None, theirs])
        cosines = np.einsum(
            "crg,cg,rg->cr", clipped, inverse_norms[ours], (vectors * inverse_norms)[theirs]
        )
        lengths = np.array([max(len(words), 1) for words in (*candidates, *references)])
        penalty = np.exp(-((lengths[ours, None] - lengths[theirs]) ** 2) / (2 * SIGMA**2))
        return 10 * (cosines * penalty).mean(axis=1) / ORDERS
