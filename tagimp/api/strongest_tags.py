"""The tags to show for a photo: its strongest, without their synonyms."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from tagimp.api.spelling import bare
from tagimp.language.wordnet import entries


def strongest_tags(tags: Sequence[str], scores: np.ndarray, count: int) -> list[dict[str, float]]:
    """For each row of `scores`, its best `count` tags.

    A word is left out where an earlier name of the same thing has at least half of its score.
    Where that has less, the word is meant in another sense, as a `plate` is no `home plate`.

    Example:
        >>> tags = ["couch", "home plate", "sofa", "plate"]
        >>> strongest_tags(tags, np.array([[0.5, 0, 0.6, 0.2]]), 2)
        [{'couch': 0.5, 'plate': 0.2}]
    """
    first = _first_names(tuple(tags))
    repeats = (first != np.arange(len(tags))) & (2 * scores[:, first] >= scores)
    order = np.argsort(np.where(repeats, np.inf, -scores), axis=1, kind="stable")[:, :count]
    return [
        {tags[tag]: round(float(own[tag]), 4) for tag in best if not repeated[tag]}
        for own, repeated, best in zip(scores, repeats, order, strict=True)
    ]


@lru_cache(maxsize=4)
def _first_names(words: tuple[str, ...]) -> np.ndarray:
    """For each word, the place of the first with its spelling or its commonest sense."""
    places: dict[object, int] = {}
    first = []
    for place, word in enumerate(words):
        marks = [bare(word), *((entry.pos, entry.offset) for entry in entries(word)[:1])]
        first.append(min(places.setdefault(mark, place) for mark in marks))
    return np.array(first)
