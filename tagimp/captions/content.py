"""What matters in a photo, from its features: kernel ridge, corrected by zero-shot similarity."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import normalize, softplus

from tagimp.retrieval.nystrom import Landmarks

SHARPNESS, RIDGE = 1.5, 0.25
PHOTOS_AT_ONCE = 512
CUES = 10


def cues(estimate: Tensor, similarity: Tensor, prior: Tensor) -> Tensor:
    """The terms whose weighted sum is the corrected estimate, `(photos, outputs, CUES)`."""
    p, s, prior = torch.broadcast_tensors(estimate.clamp(0, 1), similarity, prior)
    high, root = softplus(2 * s - 4), prior.sqrt()
    terms = [p, p**2, p**3, prior, p * s, high, high * root, high * p, s * root, s * prior]
    return torch.stack(terms, dim=-1)


class ContentEstimator(nn.Module):
    """Estimates outputs in [0, 1], each of which belongs to a word.

    Args:
        blocks: How many outputs there are of each kind. Each kind has its own correction.
    """

    centre: Tensor
    coefficients: Tensor
    prior: Tensor
    text: Tensor
    corrections: Tensor

    def __init__(self, width: int, landmarks: int, blocks: Sequence[int]) -> None:
        super().__init__()
        self.blocks, outputs = list(blocks), sum(blocks)
        self.landmarks = Landmarks(landmarks, width)
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("coefficients", torch.zeros(outputs, landmarks))
        self.register_buffer("prior", torch.zeros(outputs))
        self.register_buffer("text", torch.zeros(outputs, width))
        self.register_buffer("corrections", torch.zeros(outputs, CUES))

    def _kernel(self, features: Tensor) -> Tensor:
        return self.landmarks(normalize(features - self.centre))

    def _cues(self, estimates: Tensor, features: Tensor) -> Tensor:
        return cues(estimates, (features - self.centre) @ self.text.T, self.prior)

    def _corrected(self, estimates: Tensor, features: Tensor) -> Tensor:
        return (self._cues(estimates, features) * self.corrections).sum(-1).clamp(0, 1)

    def forward(self, features: Tensor) -> Tensor:
        return torch.cat(
            [
                self._corrected(self.prior + self._kernel(chunk) @ self.coefficients.T, chunk)
                for chunk in features.split(PHOTOS_AT_ONCE)
            ]
        )

    def fit(
        self, features: Tensor, truth: sparse.csr_array, text: Tensor | None, seed: int
    ) -> np.ndarray:
        """Learn `truth`. Returns each photo's estimate from all the other photos."""
        targets = torch.from_numpy(truth.toarray())
        self.centre, self.prior = features.mean(0), targets.mean(0)
        if text is not None:
            self.text = text / ((features - self.centre) @ text.T).std().clamp(min=1e-6)
        self.landmarks.choose(normalize(features - self.centre).numpy(), seed, SHARPNESS)
        chunks = list(
            zip(features.split(PHOTOS_AT_ONCE), targets.split(PHOTOS_AT_ONCE), strict=True)
        )
        left_out = self._fit_ridge(chunks)
        self._fit_corrections(chunks, left_out)
        pairs = zip(left_out, chunks, strict=True)
        return torch.cat([self._corrected(estimates, x) for estimates, (x, _) in pairs]).numpy()

    def _fit_ridge(self, chunks: list[tuple[Tensor, Tensor]]) -> list[Tensor]:
        whitener = self.landmarks.whitener()
        gram, moments = RIDGE * torch.eye(len(whitener)), torch.zeros_like(self.coefficients.T)
        for features, targets in chunks:
            mapped = self._kernel(features) @ whitener
            gram += mapped.T @ mapped
            moments += mapped.T @ (targets - self.prior)
        root = torch.linalg.cholesky(gram)
        self.coefficients = (whitener @ torch.cholesky_solve(moments, root)).T.contiguous()
        to_leverage = torch.linalg.solve_triangular(root, whitener.T, upper=False)
        left_out = []
        for features, targets in chunks:
            kernel = self._kernel(features)
            leverage = (kernel @ to_leverage.T).square().sum(1, keepdim=True)
            errors = targets - self.prior - kernel @ self.coefficients.T
            left_out.append(targets - errors / (1 - leverage))
        return left_out

    def _fit_corrections(self, chunks: list[tuple[Tensor, Tensor]], left_out: list[Tensor]) -> None:
        grams = torch.zeros(len(self.prior), CUES, CUES, dtype=torch.float64)
        moments = torch.zeros(len(self.prior), CUES, dtype=torch.float64)
        for estimates, (features, targets) in zip(left_out, chunks, strict=True):
            terms = self._cues(estimates, features)
            grams += torch.einsum("poi,poj->oij", terms, terms)
            moments += torch.einsum("poi,po->oi", terms, targets)
        rarity = self.prior.clamp(1e-3, 0.5).log().square().double()  # rare words say the most
        for block in torch.arange(len(rarity)).split(self.blocks):
            gram = torch.einsum("o,oij->ij", rarity[block], grams[block]) + torch.eye(CUES)
            weights = torch.linalg.solve(gram, rarity[block] @ moments[block])
            self.corrections[block] = weights.float()
