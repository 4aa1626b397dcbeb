"""Hierarchical Semantic Embedding (Li et al., 2015): images and senses in one space of words."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice
from math import exp
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from tagimp.language.wordnet import ancestors, synonyms

if TYPE_CHECKING:
    from nltk.corpus.reader.wordnet import Synset

MOST_ANCESTORS = 6
TOP_LABELS = 10


def word_weights(label: "Synset | str") -> dict[str, float]:
    """The words whose weighted mean stands for a sense, or for a phrase that WordNet lacks.

    Example:
        >>> word_weights("selfie stick")
        {'selfie': 0.5, 'stick': 0.5}
    """
    if isinstance(label, str):
        levels = [([label], 0)]
    else:
        above = islice(ancestors(label).items(), MOST_ANCESTORS)
        levels = [(synonyms(sense), level) for sense, level in [(label, 0), *above]]
    total = sum(exp(-level) for _, level in levels)
    weights: dict[str, float] = Counter()  # type: ignore[assignment]
    for phrases, level in levels:
        for words in map(str.split, phrases):
            for word in words:
                weights[word] += exp(-level) / (total * len(phrases) * len(words))
    return dict(weights)


def label_vectors(
    labels: Sequence["Synset | str"], encode: Callable[[list[str]], np.ndarray]
) -> np.ndarray:
    """Each label's vector, from the vectors that `encode` gives single words."""
    weights = [word_weights(label) for label in labels]
    words = sorted(set().union(*weights), key=lambda word: (len(word), word))
    vectors = dict(zip(words, encode(words), strict=True))
    return np.array(
        [sum(weight * vectors[word] for word, weight in each.items()) for each in weights],
        np.float32,
    )


def image_vectors(probabilities: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """The weighted mean of the vectors of each image's likeliest `classes`."""
    count = min(TOP_LABELS, len(classes))
    top = np.argpartition(probabilities, -count, axis=1)[:, -count:]
    weights = np.take_along_axis(probabilities, top, axis=1).astype(np.float32)
    weights /= weights.sum(axis=1, keepdims=True)
    rows = (weights.ravel(), top.ravel(), np.arange(len(top) + 1) * count)
    return sparse.csr_array(rows, shape=probabilities.shape) @ classes


def hierse_scores(
    probabilities: np.ndarray, classes: np.ndarray, concepts: np.ndarray
) -> np.ndarray:
    """The cosine of each image and each concept, `(images, concepts)`."""
    images = image_vectors(probabilities, classes)
    lengths = np.outer(np.linalg.norm(images, axis=1), np.linalg.norm(concepts, axis=1))
    return images @ concepts.T / lengths
