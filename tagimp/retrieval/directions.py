"""The three retrieval tasks (section VII-B): what is ranked for a query, and what is relevant."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar, NamedTuple

import numpy as np
import torch
from scipy import sparse

from tagimp.errors import TagimpError
from tagimp.metrics.ndcg import Ndcg
from tagimp.retrieval.retriever import Retriever, unit_weights

SCORES_AT_ONCE = 20_000_000


class Queries(NamedTuple):
    """`own_rows` is each query's own row in the database, or -1."""

    features: np.ndarray
    truth: sparse.csr_array
    own_rows: np.ndarray

    def take(self, rows: slice | np.ndarray) -> "Queries":
        return Queries(self.features[rows], self.truth[rows], self.own_rows[rows])


class Database(NamedTuple):
    """The searched images, known to the retriever by their pixels alone."""

    embeddings: np.ndarray
    truth: sparse.csr_array


class Direction(ABC):
    """Attributes: `depths` are the values of k to report, the headline first."""

    name: ClassVar[str]
    depths: ClassVar[tuple[int, ...]] = (50, 10, 3)

    @abstractmethod
    def rank(
        self, retriever: Retriever, queries: Queries, database: Database
    ) -> tuple[np.ndarray, np.ndarray]:
        """The scores and the relevance of all items, each `(queries, items)`."""

    def ndcg(self, retriever: Retriever, queries: Queries, database: Database, k: int) -> Ndcg:
        metric = Ndcg(k)
        for chunk in _chunks(queries, max(database.truth.shape)):
            metric.update(*map(torch.from_numpy, self.rank(retriever, chunk, database)))
        return metric


class ImageSearch(Direction):
    @abstractmethod
    def embed(self, retriever: Retriever, queries: Queries) -> np.ndarray: ...

    def rank(
        self, retriever: Retriever, queries: Queries, database: Database
    ) -> tuple[np.ndarray, np.ndarray]:
        scores = self.embed(retriever, queries) @ database.embeddings.T
        relevance = (
            unit_weights(database.truth) @ unit_weights(queries.truth).T.toarray()
        ).T  # Eq. 9
        inside = np.flatnonzero(queries.own_rows >= 0)
        scores[inside, queries.own_rows[inside]] = -np.inf
        relevance[inside, queries.own_rows[inside]] = 0
        return scores, np.ascontiguousarray(relevance)


class ImageToImage(ImageSearch):
    name = "i2i"

    def embed(self, retriever: Retriever, queries: Queries) -> np.ndarray:
        return retriever.embed_images(queries.features)


class TagsToImage(ImageSearch):
    """The query is the true importance vector, for every system."""

    name = "t2i"

    def embed(self, retriever: Retriever, queries: Queries) -> np.ndarray:
        return retriever.embed_tags(queries.truth)


class ImageToTags(Direction):
    name = "i2t"
    depths = (3, 1, 10)

    def rank(
        self, retriever: Retriever, queries: Queries, database: Database
    ) -> tuple[np.ndarray, np.ndarray]:
        return retriever.score_tags(queries.features), queries.truth.toarray()


def directions_of(retriever: Retriever | type[Retriever]) -> list[Direction]:
    """The tasks that `retriever` can do."""
    return [*([TagsToImage()] * retriever.searches_by_tags), ImageToImage(), ImageToTags()]


def validation_ndcg(
    retriever: Retriever, features: np.ndarray, truth: sparse.csr_array, task: str | None = None
) -> float:
    """The NDCG of `task`, or the mean over all tasks, when held-out images search one another."""
    queries = Queries(features, truth, np.arange(len(features)))
    database = Database(retriever.embed_images(features), truth)
    directions = [each for each in directions_of(retriever) if task in (None, each.name)]
    if not directions:
        raise TagimpError(f"a retriever is tuned for i2i, t2i or i2t, not for {task}")
    depth = max(10, len(features) // 36)  # few images hold few relevant ones
    metrics = [
        each.ndcg(retriever, queries, database, min(each.depths[0], depth)) for each in directions
    ]
    return float(np.mean([float(each.compute()[-1].nan_to_num()) for each in metrics]))


def _chunks(queries: Queries, items: int) -> Iterator[Queries]:
    size = max(1, SCORES_AT_ONCE // items)
    for start in range(0, len(queries.features), size):
        yield queries.take(slice(start, start + size))
