"""A class-balanced linear SVM with the squared hinge, by dual coordinate descent."""

import numpy as np
from numba import njit

TOLERANCE = 1e-3
MOST_PASSES = 1000


def fit_svm(
    features: np.ndarray, positives: np.ndarray, negatives: np.ndarray, cost: float = 1.0
) -> np.ndarray:
    """The weights, with the bias last, that part the rows `positives` from the rows `negatives`.

    They minimise ½‖w‖² + Σ Cᵢ max(0, 1 − yᵢ w·[xᵢ, 1])², where each class's Cᵢ sum to half of
    `cost` times the number of rows.
    """
    counts = [len(positives), len(negatives)]
    costs = np.repeat(cost * sum(counts) / 2 / np.array(counts), counts)
    rows, signs = np.concatenate([positives, negatives]), np.repeat([1.0, -1.0], counts)
    return _descend(np.ascontiguousarray(features, np.float32), rows, signs, 0.5 / costs)


@njit(cache=True, fastmath=True, nogil=True)
def _descend(
    features: np.ndarray, rows: np.ndarray, signs: np.ndarray, ridges: np.ndarray
) -> np.ndarray:
    """Algorithm 1 of Hsieh et al. (2008). Rows are read in place, in single precision."""
    width = features.shape[1]
    weights, bias = np.zeros(width + 1, np.float32), 0.0
    alphas, curvatures = np.zeros(len(rows)), ridges + 1
    for i, row in enumerate(rows):
        curvatures[i] += _dot(features[row], features[row])
    order, state = np.arange(len(rows)), 1
    for _ in range(MOST_PASSES):
        worst = 0.0
        for step in range(len(rows)):
            state = state * 48271 % 2147483647  # a shuffle that repeats, whatever NumPy's seed
            other = step + state % (len(rows) - step)
            i = order[other]
            order[other], order[step] = order[step], i
            x = features[rows[i]]
            gradient = signs[i] * (_dot(x, weights) + bias) - 1 + ridges[i] * alphas[i]
            if alphas[i] > 0 or gradient < 0:
                worst = max(worst, abs(gradient))
                change = max(-gradient / curvatures[i], -alphas[i])
                alphas[i] += change
                push = np.float32(change * signs[i])
                for j in range(width):
                    weights[j] += push * x[j]
                bias += float(push)
        if worst < TOLERANCE:
            break
    weights[width] = bias
    return weights


@njit(cache=True, fastmath=True, inline="always")
def _dot(x: np.ndarray, y: np.ndarray) -> np.float32:
    total = np.float32(0)
    for j in range(len(x)):
        total += x[j] * y[j]
    return total
