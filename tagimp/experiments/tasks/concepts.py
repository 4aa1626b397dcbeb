"""`task=concepts`: the MAP of concept classifiers against the true labels (Table 1)."""

from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from tagimp.experiments.outcome import Example, Outcome, Picture
from tagimp.experiments.stage import Task
from tagimp.experiments.stages.concepts import TEST_SHARE, ConceptStage
from tagimp.experiments.stages.concepts_hierse import HierseStage
from tagimp.metrics.average_precision import MeanAveragePrecision

if TYPE_CHECKING:
    from tagimp.experiments.job import Job

FEWEST_POSITIVES = 5
EXAMPLES, SHOWN = 4, 6


class ConceptTask(Task):
    """Args: `zero_shot` scores HierSE alone, in place of the trained classifiers."""

    name = "map"

    def __init__(self, job: "Job", zero_shot: bool = False) -> None:
        super().__init__(job)
        train, _, self.test = job.protocol.split(job.collection, TEST_SHARE)
        self.stage = job.shared(HierseStage) if zero_shot else ConceptStage(job, train)
        choices = f"{job.choices['positives']}, {job.choices['negatives']}"
        self.system = "HierSE alone" if zero_shot else choices

    def inputs(self) -> list[Any]:
        return [self.system, self.stage, self.test, self.job.pixels_key]

    def evaluate(self) -> list[Outcome]:
        images, names = self.job.collection.take(self.test), self.stage.concepts.names
        truth = self.stage.concepts.tagged(images)
        counted = np.flatnonzero(truth.sum(axis=0) >= FEWEST_POSITIVES)
        note = (
            f"{len(images)} test images; {len(names) - len(counted)} of {len(names)} concepts "
            f"have under {FEWEST_POSITIVES} positives among them, and are left out."
        )
        if not len(counted):
            return [Outcome("concepts", self.system, {"concepts": 0}, notes=[note])]
        scores = self.stage.scores(self.test)
        metric = MeanAveragePrecision(FEWEST_POSITIVES)
        metrics = {"map": float(metric(torch.from_numpy(scores), torch.from_numpy(truth)))}
        examples = []
        for concept in counted[:: -(-len(counted) // EXAMPLES)]:
            best = np.argsort(-scores[:, concept])[:SHOWN]
            verdicts = np.where(truth[best, concept], "right", "wrong").tolist()
            shown = [
                Picture(images.records[r].name, v) for r, v in zip(best, verdicts, strict=True)
            ]
            examples.append(Example(names[concept], results=shown))
        return [Outcome("concepts", self.system, metrics, {}, examples, [note])]
