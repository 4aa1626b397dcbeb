"""One search: what its terms mean, each term's score for every photo, and the best photos."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from tagimp.api.index import scoring
from tagimp.api.index.database import BLOCK
from tagimp.api.index.filters import Filters
from tagimp.api.index.meanings import Meaning
from tagimp.api.index.snapshot import Photo, Snapshot
from tagimp.errors import TagimpError

if TYPE_CHECKING:
    from tagimp.api.model import Model
    from tagimp.store.cache import ArrayCache


class Reason(NamedTuple):
    """What one term of the query found in a photo: a `score` in [0, 1], and its `source`."""

    term: str
    weight: float
    score: float
    source: Literal["keyword", "pixels", "likeness"]


@dataclass(frozen=True)
class Match:
    """A photo that a search found. `score` is the weighted mean of the scores in `why`."""

    score: float
    why: list[Reason]
    photo: Photo

    @property
    def image(self) -> str:
        return self.photo.image

    @property
    def path(self) -> str:
        return self.photo.path


class Example(NamedTuple):
    """A photo to search by: its features, and the model's scores for them."""

    features: np.ndarray
    scores: np.ndarray


class Column(NamedTuple):
    """A term's score for each row. `carriers` are the rows that have it as a keyword."""

    term: str
    scores: np.ndarray
    source: Literal["keyword", "pixels", "likeness"]
    carriers: np.ndarray = np.zeros(0, np.int64)


def word_column(
    index: Snapshot, meaning: Meaning, model: Callable[[], "Model"], keywords: bool
) -> Column:
    """A keyword's own score where a photo carries it, and elsewhere what the pixels say."""
    word, kind = meaning.word, meaning.kind
    rows, importance = index.carriers(word) if keywords else (np.zeros(0, np.int64), np.zeros(0))

    def scores() -> np.ndarray:
        if kind == "keyword":
            column = np.zeros(index.size, np.float32)
        else:
            column = index.tag_scores(word) if kind == "tag" else _new_word(index, word, model)
        column[rows] = scoring.keyword_scores(importance, column[rows])
        return column

    source: Literal["keyword", "pixels"] = "keyword" if kind == "keyword" else "pixels"
    return Column(word, index.memo((word, kind, keywords), scores), source, rows)


def indexed_example(index: Snapshot, row: int) -> Example:
    def read() -> Example:
        return Example(index.features(row), index.block_scores(row // BLOCK)[:, row % BLOCK].copy())

    return index.memo(("example", row), read)


def example_column(index: Snapshot, name: str, example: Example) -> Column:
    def scores() -> np.ndarray:
        column = np.zeros(index.size, np.float32)
        weights = np.full(len(index.tags), scoring.WORD_WEIGHT, np.float32)
        weights[: index.db.setting("vocabulary")] = 1
        if len(example.scores) != len(weights):
            raise TagimpError("the index has just changed its model; give the photo again")
        own = example.features, example.scores * weights
        for rows, features in index.feature_blocks():
            tags = index.block_scores(int(rows[0]) // BLOCK)[:, rows % BLOCK]
            column[rows] = scoring.likeness(features, tags * weights[:, None], *own)
        return column.clip(0, 1)

    return Column(f"@{name}", index.memo(example.features.tobytes(), scores), "likeness")


def needs_model(index: Snapshot, meaning: Meaning) -> bool:
    """Whether it is a new word that has not been scored for this revision of the index."""
    if meaning.kind != "word":
        return False
    cache, key = _kept(index, meaning.word)
    return key not in cache


def best_matches(
    index: Snapshot,
    columns: Sequence[Column],
    weights: Sequence[float],
    filters: Filters,
    count: int,
    least: float | None,
) -> list[Match]:
    if not (scale := sum(map(abs, weights))):
        raise TagimpError("every weight of the query is 0")
    total = scoring.weighted_sum([c.scores for c in columns], [w / scale for w in weights])
    total[index.vacant] = -np.inf
    if any(filters):
        key = "filters", filters, os.getcwd()
        total[~index.memo(key, lambda: filters.allowed(index))] = -np.inf
    wanted = [column for column, weight in zip(columns, weights, strict=True) if weight > 0]
    if wanted and all(column.source == "keyword" for column in wanted):  # never strangers
        rows = np.unique(np.concatenate([column.carriers for column in wanted]))
        rows = rows[scoring.best(total[rows], count)]
    else:
        rows = scoring.best(total, count)
    rows = rows[total[rows] > -np.inf if least is None else total[rows] >= least]
    reasons = [_reasons(c, weight, rows) for c, weight in zip(columns, weights, strict=True)]
    return [
        Match(round(float(total[row]), 4), why, index.photo(row))
        for row, *why in zip(rows.tolist(), *reasons, strict=True)
    ]


def _reasons(column: Column, weight: float, rows: np.ndarray) -> list[Reason]:
    carriers = column.carriers
    carried = np.searchsorted(carriers, rows, "right") > np.searchsorted(carriers, rows)
    return [
        Reason(column.term, weight, round(score, 4), "keyword" if own else column.source)
        for score, own in zip(column.scores[rows].tolist(), carried, strict=True)
    ]


def _kept(index: Snapshot, word: str) -> tuple["ArrayCache", str]:
    from tagimp.store.cache import ArrayCache, digest

    return ArrayCache("word scores"), digest(index.memo.revision, word)


def _new_word(index: Snapshot, word: str, model: Callable[[], "Model"]) -> np.ndarray:
    """Kept in the cache, since loading the model takes far longer than a search."""
    cache, key = _kept(index, word)
    if key not in cache:
        column = np.zeros(index.size, np.float32)
        for rows, features in index.feature_blocks():
            column[rows] = model().score_words(features, [word])[:, 0]
        cache[key] = column
    return cache[key]
