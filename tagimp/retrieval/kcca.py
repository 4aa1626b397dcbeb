"""Kernel CCA in linear time: CCA on an explicit approximate kernel map (section VI-A)."""

from typing import Any

import torch
from torch import Tensor

from tagimp.retrieval.cca import Cca
from tagimp.retrieval.nystrom import Landmarks
from tagimp.retrieval.retriever import TaggedImages


class KernelCca(Cca):
    whitener: Tensor

    def __init__(self, landmarks: int = 2048, **cca: Any) -> None:
        super().__init__(**cca)
        self.save_hyperparameters(logger=False)

    def build_map(self, images: int, width: int) -> int:
        count = min(self.hparams["landmarks"], images)
        self.landmarks = Landmarks(count, width)
        self.register_buffer("whitener", torch.zeros(count, count))
        return count

    def prepare(self, images: TaggedImages) -> None:
        super().prepare(images)
        self.landmarks.choose(images.features, self.seed)
        self.whitener = self.landmarks.whitener()

    def map_features(self, features: Tensor) -> Tensor:
        return self.landmarks(features) @ self.whitener
