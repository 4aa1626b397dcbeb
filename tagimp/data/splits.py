"""Which images train and which test. Splits are arrays of row numbers, ascending."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tagimp.data.collection import Collection
from tagimp.errors import TagimpError

QUERY_SHARE = 0.1


class Split(NamedTuple):
    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray


class RetrievalSplit(NamedTuple):
    """A query that is also in the database is left out of its own results."""

    train: np.ndarray
    queries: np.ndarray
    database: np.ndarray


def random_split(count: int, seed: int, test: float, validation: float = 0) -> Split:
    """With one seed, a smaller test set lies inside a larger one."""
    ends = np.ceil(np.cumsum([test, validation]) * count - 1e-9).astype(int)
    held, validated, rest = np.split(np.random.default_rng(seed).permutation(count), ends)
    return Split(np.sort(rest), np.sort(validated), np.sort(held))


def random_folds(count: int, folds: int, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The training and test rows of each fold."""
    fold_of_row = np.random.default_rng(seed).permutation(count) % folds
    for fold in range(min(folds, count)):
        yield np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold)


@dataclass
class RandomProtocol:
    """The paper's: a tenth of the images are queries, and half of the rest train.

    Attributes:
        search_training: Whether the training images are searched too, as in the paper.
    """

    seed: int
    search_training: bool = True

    def split(self, collection: Collection, test: float, validation: float = 0) -> Split:
        return random_split(len(collection), self.seed, test, validation)

    def retrieval(self, collection: Collection) -> RetrievalSplit:
        train, rest, queries = self.split(collection, QUERY_SHARE, (1 - QUERY_SHARE) / 2)
        return RetrievalSplit(
            train, queries, np.union1d(train, rest) if self.search_training else rest
        )

    def folds(
        self, collection: Collection, folds: int, repeat: int = 0
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        return list(random_folds(len(collection), folds, self.seed + 1000 * repeat))


class HoldoutProtocol(RandomProtocol):
    """For a model that will be used: one tenth tests, whatever the task, and the rest trains."""

    def split(self, collection: Collection, test: float, validation: float = 0) -> Split:
        return random_split(len(collection), self.seed, QUERY_SHARE, validation)

    def retrieval(self, collection: Collection) -> RetrievalSplit:
        train, _, test = self.split(collection, QUERY_SHARE)
        return RetrievalSplit(train, test, test)

    def folds(
        self, collection: Collection, folds: int, repeat: int = 0
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        train, test, _ = self.retrieval(collection)
        return [] if repeat else [(train, test)]


class GivenProtocol(HoldoutProtocol):
    """The data's own split. Its validation images train where a stage asks for none."""

    def split(self, collection: Collection, test: float, validation: float = 0) -> Split:
        names = np.array([record.split or "" for record in collection.records])
        train, val, held = (np.flatnonzero(names == name) for name in ("train", "val", "test"))
        if not len(held):
            val, held = held, val  # as in COCO, whose test captions are not public
        if not (len(train) and len(held)):
            raise TagimpError(
                "protocol=given needs images whose split is train, and others whose split is "
                f"test or val; the data has {len(train)} and {len(held)}"
            )
        if not validation:
            return Split(np.union1d(train, val), val[:0], held)
        if not len(val):
            kept, _, validated = random_split(len(train), self.seed, validation)
            train, val = train[kept], train[validated]
        return Split(train, val, held)
