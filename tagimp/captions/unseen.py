"""Stand-ins for what the estimator would say of images whose pixels we do not have."""

import numpy as np
import torch
from scipy import sparse

from tagimp.retrieval.retriever import unit_weights

RIDGE = 2.0
NEIGHBOURS, MOST_LENDERS, IMAGES_AT_ONCE = 8, 4096, 2048


class ImaginedEstimates:
    """Maps an image's annotations to a likely estimate, and adds a similar photo's deviation.

    Args:
        annotations: The tags and word rates of photos, a row for each.
        estimates: What the estimator said of those photos, without having seen them.
        unseen: The annotations of the images without pixels.
        noise: How much of the deviation is added.
    """

    def __init__(
        self,
        annotations: sparse.csr_array,
        estimates: np.ndarray,
        unseen: sparse.csr_array,
        noise: float,
    ) -> None:
        inputs = _with_ones(annotations)
        inverse = np.linalg.inv((inputs.T @ inputs).toarray() + RIDGE * np.eye(inputs.shape[1]))
        self.weights = (inverse @ (inputs.T @ estimates)).astype(np.float32)
        lenders = np.linspace(0, len(estimates) - 1, min(len(estimates), MOST_LENDERS)).astype(int)
        leverage = inputs[lenders].multiply(inputs[lenders] @ inverse).sum(axis=1)
        errors = estimates[lenders] - inputs[lenders] @ self.weights
        self.deviations = (noise * errors / (1 - leverage[:, None])).astype(np.float32)
        self.neighbours = _nearest(unseen, annotations[lenders])

    def __call__(self, annotations: sparse.csr_array, images: np.ndarray) -> np.ndarray:
        """One draw for each of `images`, from these `annotations` of theirs."""
        choices = torch.randint(self.neighbours.shape[1], (len(images),)).numpy()
        expected = annotations @ self.weights[:-1] + self.weights[-1]
        return (expected + self.deviations[self.neighbours[images, choices]]).clip(0, 1)


def _with_ones(rows: sparse.csr_array) -> sparse.csr_array:
    return sparse.hstack([rows, np.ones((rows.shape[0], 1), np.float32)], format="csr")


def _nearest(queries: sparse.csr_array, among: sparse.csr_array) -> np.ndarray:
    rarity = sparse.diags_array(np.log((among.shape[0] + 2) / ((among > 0).sum(axis=0) + 1)))
    keys = np.ascontiguousarray(unit_weights(among @ rarity).toarray().T)
    queries = unit_weights(queries @ rarity)
    count = min(NEIGHBOURS, among.shape[0])
    chunks = range(0, queries.shape[0], IMAGES_AT_ONCE)
    scores = (torch.from_numpy(queries[first : first + IMAGES_AT_ONCE] @ keys) for first in chunks)
    return torch.cat([each.topk(count).indices for each in scores]).numpy()
