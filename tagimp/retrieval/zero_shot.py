"""SigLIP alone: the peer that needs no training."""

import logging
from collections.abc import Sequence
from itertools import product

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from tagimp.errors import TagimpError
from tagimp.learning.learner import Fit
from tagimp.retrieval.directions import validation_ndcg
from tagimp.retrieval.retriever import Retriever, TaggedImages, unit_weights

PROMPTS = ("a photo of {}.", "a photo of a {}.", "{}", "a picture of the {}.")
MOST_VALIDATION_IMAGES = 2000
log = logging.getLogger(__name__)


class ZeroShot(Retriever):
    """An image is its softmax over the tags' similarities.

    To be at its best, it takes three settings from the training captions: the temperature, how
    far to scale the result to unit length, and how much of each tag's mean similarity to remove.
    """

    needs = ("text",)
    text: Tensor
    mean_similarity: Tensor
    chosen: Tensor

    def __init__(
        self,
        prompts: Sequence[str] = PROMPTS,
        temperatures: Sequence[float] = (10, 20, 30, 45, 70, 117),
        tuned_for: str | None = None,
    ) -> None:
        super().__init__()
        self.save_hyperparameters(logger=False)
        self.prompts = prompts

    def build(self, vocabulary: list[str], width: int) -> None:
        self.register_buffer("text", torch.zeros(len(vocabulary), width))
        self.register_buffer("mean_similarity", torch.zeros(len(vocabulary)))
        self.register_buffer("chosen", torch.zeros(3))

    def learn(self, images: TaggedImages, fit: Fit) -> None:
        if not images.aligned:
            raise TagimpError("retriever=zero_shot needs a text tower: use backbone=siglip")
        self.set_shape(vocabulary=list(images.vocabulary), width=images.features.shape[1])
        self.text = torch.tensor(images.text)
        self.mean_similarity = self.text @ torch.from_numpy(images.features.mean(0))
        rows = np.flatnonzero(images.measured)[:MOST_VALIDATION_IMAGES]

        def quality(settings: tuple[float, ...]) -> float:
            self.chosen = torch.tensor(settings, dtype=torch.float32)
            return validation_ndcg(
                self, images.features[rows], images.truth[rows], self.hparams["tuned_for"]
            )

        best = max(product(self.hparams["temperatures"], (0, 1), (-0.5, 0, 0.5, 1)), key=quality)
        log.info("Zero-shot settings %s: validation NDCG %.3f", best, quality(best))

    def score_tags(self, features: np.ndarray) -> np.ndarray:
        temperature, unit, centring = self.chosen
        similarity = torch.tensor(features) @ self.text.T - centring * self.mean_similarity
        shares = (temperature * similarity).softmax(1)
        return (shares / shares.norm(dim=1, keepdim=True) ** unit).numpy()

    def embed_images(self, features: np.ndarray) -> np.ndarray:
        return self.score_tags(features)

    def embed_tags(self, weights: sparse.csr_array) -> np.ndarray:
        return unit_weights(weights).toarray()
