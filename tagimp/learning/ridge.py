"""Ridge regression that also tells how it would predict a training row without that row."""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

ROWS_AT_ONCE = 4096


def ridge_with_left_out(
    inputs: Tensor, targets: np.ndarray | sparse.csr_array, ridge: float, rows: np.ndarray
) -> tuple[Tensor, Tensor]:
    """Regress the centred `targets` on `inputs`.

    Returns:
        The weights, `(d, outputs)`, and the leave-one-out predictions of the targets at `rows`.
        Both leave out the targets' mean.
    """
    gram = ridge * torch.eye(inputs.shape[1], dtype=torch.float64)
    for chunk in inputs.split(ROWS_AT_ONCE):
        gram += chunk.T @ chunk
    root = torch.linalg.cholesky(gram)
    mean = torch.from_numpy(np.asarray(targets.mean(axis=0), np.float32))
    moments = torch.from_numpy(targets.T @ inputs.numpy()).T - torch.outer(inputs.sum(0), mean)
    weights = torch.cholesky_solve(moments.double(), root).float()
    kept = inputs[rows]
    leverage = (
        torch.linalg.solve_triangular(root.float(), kept.T, upper=False).square().sum(0)[:, None]
    )
    own = torch.from_numpy(sparse.csr_array(targets[rows]).toarray()).float() - mean
    return weights, (kept @ weights - leverage * own) / (1 - leverage)
