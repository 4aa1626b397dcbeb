"""The arithmetic of a search. Every score is an expected share of a unit importance vector."""

from collections.abc import Sequence

import numpy as np

REST = 0.7  # the squared length of the importance of all other things, if it sums to 1
LEAST_KEYWORD_SCORE = 0.05
LOOK_SHARE = 0.25  # of the likeness of two photos; the rest is what they are about
WORD_WEIGHT = 0.4  # in that, of a word that the model was not trained on as a tag
CHUNK = 1 << 15
SAMPLE_STEP = 128


def keyword_scores(importance: np.ndarray, from_pixels: np.ndarray) -> np.ndarray:
    """Put a keyword's importance on the scale of the pixels' scores.

    What the keyword leaves of the attention goes to other things, listed or not, so neither
    a lone keyword nor a run of synonyms changes the scale. An ancestor's importance is NaN.

    Example:
        >>> keyword_scores(np.array([1, 0.5, 0, np.nan]), np.zeros(4)).round(2).tolist()
        [1.0, 0.77, 0.05, 0.05]
    """
    unit = importance / np.sqrt(importance**2 + REST * (1 - importance) ** 2)
    return np.where(np.isnan(unit), from_pixels, unit).clip(LEAST_KEYWORD_SCORE, 1)


def likeness(
    features: np.ndarray, scores: np.ndarray, own_features: np.ndarray, own_scores: np.ndarray
) -> np.ndarray:
    """How like one photo each of many is, up to 1. `scores` is `(tags, photos)`.

    The features count too, for subjects that the model has no tag for.
    """
    lengths = np.sqrt(np.einsum("ij,ij->j", scores, scores)) * np.linalg.norm(own_scores)
    about = own_scores @ scores / lengths.clip(min=1e-12)
    return (1 - LOOK_SHARE) * about + LOOK_SHARE * (features @ own_features)


def weighted_sum(columns: Sequence[np.ndarray], weights: Sequence[float]) -> np.ndarray:
    """In pieces that stay in the processor's cache."""
    total = np.empty_like(columns[0])
    for start in range(0, len(total), CHUNK):
        piece = slice(start, start + CHUNK)
        np.multiply(columns[0][piece], weights[0], out=total[piece])
        for column, weight in zip(columns[1:], weights[1:], strict=True):
            total[piece] += weight * column[piece]
    return total


def best(scores: np.ndarray, count: int) -> np.ndarray:
    """The places of the `count` highest scores, highest first; ties in their own order.

    Example:
        >>> best(np.array([0.1, 0.9, 0.5, 0.9]), 3).tolist()
        [1, 3, 2]
    """
    sample = scores[::SAMPLE_STEP]
    if len(sample) <= count:
        return np.argsort(-scores, kind="stable")[:count]
    floor = np.partition(sample, -count)[-count]  # at least `count` scores reach it
    places = np.flatnonzero(scores > floor)
    if len(places) < count:
        places = np.append(places, np.flatnonzero(scores == floor)[: count - len(places)])
    elif len(places) > count:
        above = scores[places]
        places = places[above >= np.partition(above, -count)[-count]]
    return places[np.argsort(-scores[places], kind="stable")[:count]]
