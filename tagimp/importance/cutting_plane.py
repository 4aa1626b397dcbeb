"""The 1-slack cutting-plane learner (Eq. 5), with its queries kept near the best weights so far.

It minimises ½‖w‖² + C·ξ(w), where ξ(w) is the largest `loss − plane·w` of any constraint.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numba import njit

Oracle = Callable[[np.ndarray], tuple[np.ndarray, float]]
"""Gives the most violated constraint at some weights, as its plane and its loss."""

CACHE_SIZE = 100


@dataclass
class CuttingPlane:
    """The learner's whole state.

    Plain cutting planes query the minimum of the cached constraints, which jumps about. As in
    proximal bundle methods, this one pays for the distance from `weights`, in a metric that is
    stiffer for frequent features. The plain minimum still gives the lower bound that ends it.

    Attributes:
        weights: The best so far; `slack` is their ξ.
        stiffness: An estimate of ξ's curvature along each weight.
        planes: The cache of constraints, with their `losses`. The first is ξ ≥ 0.
        grams: The planes' inner products, plain and in the metric.
        duals: The solutions of the plain and of the proximal problem; each sums to C.
        last_used: The iteration at which each constraint last mattered.
        reach: How far from `weights` a query may go.
    """

    weights: np.ndarray
    stiffness: np.ndarray
    planes: np.ndarray
    losses: np.ndarray
    grams: np.ndarray
    duals: np.ndarray
    last_used: np.ndarray
    c: float = 0
    slack: float = np.inf
    lower_bound: float = 0
    reach: float = 1
    iterations: int = 0

    @classmethod
    def start(cls, weights: np.ndarray, stiffness: np.ndarray, c: float) -> "CuttingPlane":
        learner = cls(
            weights=weights.astype(np.float32),
            stiffness=stiffness.astype(np.float32),
            planes=np.zeros((CACHE_SIZE, len(weights)), np.float32),
            losses=np.zeros(CACHE_SIZE),
            grams=np.zeros((2, CACHE_SIZE, CACHE_SIZE)),
            duals=np.zeros((2, CACHE_SIZE)),
            last_used=np.zeros(CACHE_SIZE, np.int64),
        )
        learner.duals[:, 0] = c
        learner.c = c
        return learner

    def set_c(self, c: float) -> None:
        """Go on with another C. The constraints do not depend on it, and so are kept."""
        self.duals *= c / self.c
        self.c, self.lower_bound = c, 0
        self.grams[1] = (self.planes * self._freedom) @ self.planes.T

    @property
    def objective(self) -> float:
        return self._objective(self.weights, self.slack)

    @property
    def gap(self) -> float:
        """The most by which the objective can exceed its minimum, as a share of it."""
        return 1 - self.lower_bound / self.objective if self.objective > 0 else 0

    def iterate(self, oracle: Oracle) -> None:
        """Add the most violated constraint at the next query."""
        query, hoped = self._query()
        plane, loss = oracle(query)
        slack = max(loss - float(plane @ query), 0)
        if (known := loss - float(plane @ self.weights)) > self.slack + 1e-6:
            self.slack = known  # inference ran out of its budget there, and missed this constraint
        gained = self.objective - self._objective(query, slack)
        if self.iterations:
            self._adjust_reach(gained / max(hoped, 1e-12))
        if gained > 0:
            self.weights, self.slack = query, slack
        self._add(plane.astype(np.float32), loss)
        self.lower_bound = max(
            self.lower_bound, _maximise(self.losses, self.grams[0], self.duals[0])
        )

    @property
    def _freedom(self) -> np.ndarray:
        return 1 / (1 + np.float32(self.c) * self.stiffness)

    def _objective(self, weights: np.ndarray, slack: float) -> float:
        return float(np.square(weights, dtype=np.float64).sum()) / 2 + self.c * slack

    def _query(self) -> tuple[np.ndarray, float]:
        """The next weights to try, and the fall in the objective that the cache promises there."""
        if not self.iterations:
            return self.weights, np.inf
        planes = self.planes[: self.iterations + 1]
        step = np.float32(self.reach) * self._freedom
        shrunk = self.weights - step * self.weights
        violations = self.losses.copy()
        violations[: len(planes)] -= planes @ shrunk
        gram, duals = self.reach * self.grams[1], self.duals[1]
        _maximise(violations, gram, duals)
        query = shrunk + step * (duals[: len(planes)].astype(np.float32) @ planes)
        return query, self.objective - self._objective(query, (violations - gram @ duals).max())

    def _adjust_reach(self, kept_promise: float) -> None:
        if kept_promise > 0.5:
            self.reach = min(1.5 * self.reach, 2)
        elif kept_promise < -1:
            self.reach = max(0.8 * self.reach, 0.05)

    def _add(self, plane: np.ndarray, loss: float) -> None:
        self.iterations += 1
        self.last_used[(self.duals > 0).any(axis=0)] = self.iterations
        row = self.iterations if self.iterations < CACHE_SIZE else self._free_row()
        self._store(row, plane, loss)

    def _free_row(self) -> int:
        """The row that has been idle longest. If all are in use, make room by merging."""
        row = 1 + int(self.last_used[1:].argmin())
        if self.duals[:, row].any():
            row, *kept = 1 + np.argsort(self.duals[:, 1:].sum(axis=0))[:3]
            # The mixture of constraints that solves a problem is a constraint that solves it too.
            shares = self.duals / self.c
            mixtures = zip(
                kept, shares.astype(np.float32) @ self.planes, shares @ self.losses, strict=True
            )
            for place, plane, loss in mixtures:
                self._store(place, plane, loss)
            self.duals[:] = 0
            self.duals[[0, 1], kept] = self.c
        return int(row)

    def _store(self, row: int, plane: np.ndarray, loss: float) -> None:
        self.planes[row], self.losses[row], self.last_used[row] = plane, loss, self.iterations
        planes = self.planes[: self.iterations + 1]
        for gram, other in zip(self.grams, (plane, plane * self._freedom), strict=True):
            gram[row, : len(planes)] = gram[: len(planes), row] = planes @ other


@njit(cache=True, fastmath=True)
def _maximise(linear: np.ndarray, gram: np.ndarray, duals: np.ndarray) -> float:
    """Maximise linear·α − ½αᵀGα over α ≥ 0 with a fixed sum, by moving pairs of `duals`."""
    slopes = linear - gram @ duals
    for _ in range(30 * len(duals)):
        up, down, best, amount = slopes.argmax(), -1, 0.0, 0.0
        for row in range(len(duals)):
            rise = slopes[up] - slopes[row]
            if duals[row] > 0 and rise > 1e-6:
                curvature = max(gram[up, up] + gram[row, row] - 2 * gram[up, row], 1e-12)
                if rise * rise > best * curvature:
                    down, best = row, rise * rise / curvature
                    amount = min(rise / curvature, duals[row])
        if down < 0:
            break
        duals[up] += amount
        duals[down] -= amount
        for row in range(len(duals)):
            slopes[row] -= amount * (gram[up, row] - gram[down, row])
    return (duals * (linear + slopes)).sum() / 2
