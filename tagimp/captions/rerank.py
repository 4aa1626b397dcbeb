"""The second paper's use of concepts (section 3.1): Eq. 1, and the clean track's replacement."""

from collections.abc import Callable, Sequence

import numpy as np


def best_detected(confidences: np.ndarray, count: int) -> np.ndarray:
    """Each image's `count` best concepts keep their confidence; the others become NaN."""
    ranks = np.argsort(np.argsort(-confidences, axis=1, kind="stable"), axis=1)
    return np.where(ranks < count, confidences, np.nan)


def concept_scores(named: np.ndarray, detected: np.ndarray) -> np.ndarray:
    """The mean confidence of the detected concepts that each sentence names; 0 if it names none.

    Args:
        named: `(images, k, concepts)`, whether each sentence names each concept.
        detected: `(images, concepts)` confidences, NaN where a concept was not detected.
    """
    matched = named & ~np.isnan(detected)[:, None]
    totals = np.einsum("ikc,ic->ik", matched, np.nan_to_num(detected))
    return totals / matched.sum(axis=2).clip(min=1)


def rank_scores(concept: np.ndarray, sentence: np.ndarray, theta: float) -> np.ndarray:
    """Eq. 1, with both scores scaled to [0, 1] within each beam. Empty places stay at −inf."""
    real = np.isfinite(sentence)
    scores = theta * _scaled(concept, real) + (1 - theta) * _scaled(sentence, real)
    return np.where(real, scores, -np.inf)


def _scaled(scores: np.ndarray, real: np.ndarray) -> np.ndarray:
    scores = np.where(real, scores, scores[:, :1])
    low, high = scores.min(axis=1, keepdims=True), scores.max(axis=1, keepdims=True)
    return (scores - low) / (high - low).clip(min=1e-12)


def replace_nearest(
    words: Sequence[str], concepts: Sequence[str], encode: Callable[[list[str]], np.ndarray]
) -> list[str]:
    """Put one of `concepts` in place of the word that is nearest to any of them."""
    cosines = encode(list(words)) @ encode(list(concepts)).T
    position, concept = divmod(int(cosines.argmax()), len(concepts))
    return [*words[:position], *concepts[concept].split(), *words[position + 1 :]]
