"""The MRF of Eq. 4 for many images: its joint feature map Ψ, its loss Δ and its potentials."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit
from scipy import sparse

from tagimp.data.ragged import Ragged
from tagimp.importance.inference import NODE_BUDGET, best_labels

MOST_WAVES = 10
WAVE_DECAY = 1.25


def cosine_basis(size: int) -> np.ndarray:
    """Tables over `size` labels are sums of these rows. Fast waves are small, and so cost more."""
    waves = np.arange(1, min(size, MOST_WAVES + 1))[:, None]
    return np.cos(np.pi * waves * (np.arange(size) + 0.5) / size) / waves**WAVE_DECAY


def edge_ends(cliques: Ragged) -> tuple[np.ndarray, np.ndarray]:
    """The positions in `cliques.values` of both ends of each edge, in inference's order."""
    nodes = np.arange(len(cliques.values))
    later = cliques.offsets[1:][cliques.owners] - nodes - 1
    first = np.repeat(nodes, later)
    return first, first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(later) - later, later)


@dataclass(frozen=True, eq=False)
class Mrf:
    """Fully connected graphs over tags. A score is −E of Eq. 4: the best labelling has the most.

    Attributes:
        cliques: Each graph's nodes, as slots.
        nodes: The features x of each node.
        edges: The features g of each edge. The second half of the columns stands for the same
            features as the first, on an edge that runs the other way.
        shares: Each node's weight in Δ and in Ψ; they sum to 1.
    """

    levels: int
    cliques: Ragged
    nodes: sparse.csr_array
    edges: sparse.csr_array
    shares: np.ndarray

    @cached_property
    def ends(self) -> tuple[np.ndarray, np.ndarray]:
        return edge_ends(self.cliques)

    @cached_property
    def bases(self) -> tuple[np.ndarray, np.ndarray]:
        return cosine_basis(self.levels), cosine_basis(2 * self.levels - 1)

    def potentials(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each node's score for each level, and each edge's for each difference of levels."""
        node_basis, edge_basis = self.bases
        on_nodes, on_edges = np.split(weights, [self.nodes.shape[1] * len(node_basis)])
        tables = on_edges.reshape(-1, len(edge_basis)) @ edge_basis
        unary = self.nodes @ (on_nodes.reshape(-1, len(node_basis)) @ node_basis)
        return unary, self.edges @ np.concatenate([tables, tables[:, ::-1]])

    def psi(self, labels: np.ndarray) -> np.ndarray:
        """Ψ, averaged over the images."""
        node_basis, edge_basis = self.bases
        first, second = self.ends
        differences = labels[first] - labels[second] + self.levels - 1
        on_nodes = _sums_by_label(self.nodes, self.shares, labels, self.levels)
        on_edges = _sums_by_label(self.edges, self.shares[first], differences, 2 * self.levels - 1)
        forward, backward = np.split(on_edges, 2)
        parts = on_nodes @ node_basis.T, (forward + backward[:, ::-1]) @ edge_basis.T
        return np.concatenate(parts, axis=None)

    def losses(self, truth: np.ndarray) -> np.ndarray:
        """Each node's absolute difference from `truth` (Eq. 6), at each level."""
        return np.abs(np.arange(self.levels) - truth[:, None]) / (self.levels - 1)

    def infer(
        self, weights: np.ndarray, losses: np.ndarray | float = 0, budget: int = NODE_BUDGET
    ) -> tuple[np.ndarray, np.ndarray]:
        """The labels with the highest score plus loss, and which graphs' were proved so."""
        unary, pairwise = self.potentials(weights)
        unary += losses
        return best_labels(self.cliques.offsets, unary, pairwise, budget)

    def stiffness(self) -> np.ndarray:
        """A guess at the curvature along each weight. It changes only how fast training is."""
        on_nodes = self.shares @ self.nodes.power(2)
        on_edges = (self.shares[self.ends[0]] @ self.edges.power(2)).reshape(2, -1).sum(axis=0)
        parts = [
            np.outer(squares, basis.std(axis=1))
            for squares, basis in zip((on_nodes, on_edges), self.bases, strict=True)
        ]
        return 0.7 * np.concatenate(parts, axis=None)


class MostViolated:
    """The cutting plane's oracle: Eq. 5's constraint for the loss-augmented best labelling."""

    def __init__(self, mrf: Mrf, truth: np.ndarray, budget: int = NODE_BUDGET) -> None:
        self.mrf, self.budget, self.unproved = mrf, budget, 0
        self.losses, self.true_psi = mrf.losses(truth), mrf.psi(truth)

    def __call__(self, weights: np.ndarray) -> tuple[np.ndarray, float]:
        labels, proved = self.mrf.infer(weights, self.losses, self.budget)
        self.unproved = int((~proved).sum())
        return self.true_psi - self.mrf.psi(labels), self.loss(labels)

    def loss(self, labels: np.ndarray) -> float:
        """Δ of Eq. 6, averaged over the images."""
        return float(self.mrf.shares @ self.losses[np.arange(len(labels)), labels])


def _sums_by_label(
    features: sparse.csr_array, shares: np.ndarray, labels: np.ndarray, size: int
) -> np.ndarray:
    """Σ share · x ⊗ δ(label), over the rows x of `features`."""
    sums = np.zeros((features.shape[1], size))
    _scatter(features.indptr, features.indices, features.data, shares, labels, sums)
    return sums


@njit(cache=True)
def _scatter(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    shares: np.ndarray,
    labels: np.ndarray,
    sums: np.ndarray,
) -> None:
    for row in range(len(labels)):
        share, label = shares[row], np.uint64(labels[row])
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            sums[np.uint64(columns[entry]), label] += share * values[entry]
