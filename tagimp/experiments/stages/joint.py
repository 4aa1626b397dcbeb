"""`mir=joint`: the predictor and the retriever teach each other on uncaptioned images."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from tagimp.experiments.stages.predictor import PredictorStage
from tagimp.experiments.stages.retrieval import RetrievalStage
from tagimp.experiments.stages.tag_weights import TagWeights
from tagimp.learning.learner import Fit
from tagimp.store.saved_model import Part

if TYPE_CHECKING:
    from tagimp.experiments.job import Job


class JointWeights(TagWeights):
    """Blends the predictor's weights with the opinion of a retriever that learned from them.

    Args:
        retriever_share: The retriever's share of the blend.
    """

    def __init__(self, job: "Job", retriever_share: float, **settings: Any) -> None:
        super().__init__(job, **settings)
        self.first = TagWeights(job, **settings)
        self.retriever_share = retriever_share
        halves = [self.uncaptioned[start::2] for start in (0, 1)]
        # A retriever that had trained on an image would only repeat the predictor.
        self.judges = [
            (RetrievalStage(job, self.first, np.setdiff1d(self.rows, half)), half)
            for half in halves
            if len(half)
        ]

    @cached_property
    def final_predictor(self) -> PredictorStage:
        return TaughtPredictor(self) if self.judges else self.predictor

    def inputs(self) -> list[Any]:
        return [self.first, self.retriever_share, *(judge for judge, _ in self.judges)]

    def compute(self, fit: Fit) -> Part:
        weights = self.first.result.arrays["weights"].copy()
        for judge, rows in self.judges:
            tags, predicted = self.job.collection.tags.take(rows), self.first.of(rows)
            seen = judge.retriever.score_tags(self.job.features(rows))[tags.owners, tags.values]
            totals = tags.like(predicted).sums() / tags.like(seen).sums().clip(min=1e-9)
            blend = predicted + self.retriever_share * (seen * totals[tags.owners] - predicted)
            weights[self.job.collection.tags.positions(rows)] = blend.clip(0, 1)
        return Part({}, {"weights": weights})


class TaughtPredictor(PredictorStage):
    """The predictor, trained again on all the training images with the blended weights."""

    def __init__(self, weights: JointWeights) -> None:
        super().__init__(weights.job, weights.rows, weights.predictor.node)
        self.weights = weights
        self.captioned = weights.captioned

    def inputs(self) -> list[Any]:
        return [*super().inputs(), self.weights]

    def importance(self) -> np.ndarray:
        return self.weights.of(self.rows)
