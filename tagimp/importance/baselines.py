"""Predictors that look at no image, and upper bounds that look at the answer."""

import numpy as np
import torch
from scipy import ndimage

from tagimp.errors import TagimpError
from tagimp.importance.design import seen_tags
from tagimp.importance.predictor import Evidence, Predictor
from tagimp.learning.learner import Fit


def equal_shares(evidence: Evidence, important: np.ndarray) -> np.ndarray:
    """1/m for each of an image's m `important` slots, and 0 for its others."""
    counts = evidence.tags.like(important).sums()
    return important / counts.clip(1)[evidence.tags.owners]


class Equal(Predictor):
    """Each of an image's n tags gets 1/n: the paper's baseline."""

    def predict(self, evidence: Evidence) -> np.ndarray:
        return equal_shares(evidence, np.ones(len(evidence.tags.values), bool))


class Prior(Predictor):
    """Each tag gets its median in training; an unknown tag gets the median of all."""

    medians: torch.Tensor

    def build(self, tags: list[str]) -> None:
        self.register_buffer("medians", torch.zeros(len(tags) + 1, dtype=torch.float64))

    def learn(self, evidence: Evidence, importance: np.ndarray, fit: Fit) -> None:
        tags = seen_tags(evidence)
        self.set_shape(tags=tags)
        medians = ndimage.median(importance, evidence.ids_in(tags), np.arange(len(tags)))
        self.medians.copy_(torch.from_numpy(np.append(medians, np.median(importance))))

    def predict(self, evidence: Evidence) -> np.ndarray:
        return self.medians.numpy()[evidence.ids_in(self.shape["tags"])]


class Measured(Predictor):
    """The measured importance itself."""

    needs = ("measured",)

    def predict(self, evidence: Evidence) -> np.ndarray:
        if evidence.measured is None:
            raise TagimpError(
                f"{type(self).__name__} is an upper bound that reads captions, and these images "
                "have none; train another predictor="
            )
        return evidence.measured


class BinaryTrue(Measured):
    """Each of the m tags that any caption names gets 1/m: the paper's model 6."""

    def predict(self, evidence: Evidence) -> np.ndarray:
        return equal_shares(evidence, super().predict(evidence) > 0)
