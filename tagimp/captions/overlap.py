"""A quick stand-in for METEOR, for ranking sentences: exact matches only, in any order."""

from collections.abc import Sequence, Set

import numpy as np

from tagimp.metrics.meteor import ALPHA, DELTA


def word_overlap(
    candidates: Sequence[Sequence[str]],
    references: Sequence[Sequence[str]],
    function_words: Set[str],
) -> np.ndarray:
    """Each candidate's mean F-measure against the references, weighted towards recall.

    Example:
        >>> word_overlap([["a", "dog"], ["a", "cat"]], [["a", "dog"]], {"a"}).tolist()
        [1.0, 0.25]
    """
    sentences = [*candidates, *references]
    words, columns = np.unique([word for each in sentences for word in each], return_inverse=True)
    counts = np.zeros((len(sentences), len(words)))
    np.add.at(counts, (np.repeat(np.arange(len(sentences)), list(map(len, sentences))), columns), 1)
    counts *= [1 - DELTA if word in function_words else DELTA for word in words]
    ours, theirs = counts[: len(candidates), None], counts[None, len(candidates) :]
    sizes = (1 - ALPHA) * ours.sum(2) + ALPHA * theirs.sum(2)
    return (np.minimum(ours, theirs).sum(2) / sizes.clip(min=1e-12)).mean(1)
