"""The text side of retrieval: each training image's tag weights, as a `mir=` setting has them."""

from typing import TYPE_CHECKING, Any

import numpy as np
from omegaconf import DictConfig

from tagimp.data.splits import random_folds
from tagimp.errors import TagimpError
from tagimp.experiments.stage import Stage
from tagimp.experiments.stages.predictor import PredictorStage
from tagimp.learning.learner import Fit
from tagimp.store.saved_model import Part

if TYPE_CHECKING:
    from tagimp.experiments.job import Job


class TagWeights(Stage):
    """No predictor weighs an image that it trained on: those get out-of-fold predictions.

    Args:
        prefer_measured: Whether an image with captions takes its measured importance.
        use_uncaptioned: Whether the images without captions train too.

    Attributes:
        rows: The training images. The captions of those in `captioned` may be read.
    """

    name = "tag-weights"

    def __init__(
        self,
        job: "Job",
        predictor: DictConfig,
        prefer_measured: bool,
        folds: int,
        use_uncaptioned: bool,
    ) -> None:
        super().__init__(job)
        train = job.protocol.retrieval(job.collection).train
        self.predictor = PredictorStage(job, job.keep_captions(train), predictor)
        self.captioned = self.predictor.rows
        tagged = train[job.collection.tags.lengths[train] > 0]
        self.rows = tagged if use_uncaptioned else self.captioned
        self.uncaptioned = np.setdiff1d(self.rows, self.captioned)
        self.prefer_measured, self.folds = prefer_measured, folds

    @property
    def final_predictor(self) -> PredictorStage:
        """The predictor that is saved with the retriever."""
        return self.predictor

    def inputs(self) -> list[Any]:
        return [self.predictor, self.rows, self.prefer_measured, self.folds]

    def compute(self, fit: Fit) -> Part:
        job, labelled = self.job, self.captioned
        if len(labelled) < 2:
            raise TagimpError("retrieval needs two or more training images with tags and captions")
        slots = job.collection.tags.positions
        weights = np.zeros(len(job.collection.tags.values), np.float32)
        if self.prefer_measured:
            weights[slots(labelled)] = self.predictor.importance()
        else:
            for train, test in random_folds(len(labelled), self.folds, job.seed):
                fold = PredictorStage(job, labelled[train], self.predictor.node)
                weights[slots(labelled[test])] = fold.predict(labelled[test])
        if len(self.uncaptioned):
            weights[slots(self.uncaptioned)] = self.predictor.predict(self.uncaptioned)
        return Part({}, {"weights": weights})

    def of(self, rows: np.ndarray) -> np.ndarray:
        """The weight of each slot of the images at `rows`."""
        return self.result.arrays["weights"][self.job.collection.tags.positions(rows)]
