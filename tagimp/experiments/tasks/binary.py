"""`task=binary`: is each object instance important or not (Table III)?"""

from collections import defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from tagimp.errors import TagimpError
from tagimp.experiments.outcome import Outcome, mean_and_spread
from tagimp.experiments.stage import Task
from tagimp.experiments.stages.measure import MeasureStage
from tagimp.experiments.stages.predictor import PredictorStage
from tagimp.importance.predictor import box_slots

if TYPE_CHECKING:
    from tagimp.experiments.job import Job


class BinaryTask(Task):
    """An instance is important if any sentence names its tag. The spread is over all folds."""

    name = "accuracy"

    def __init__(self, job: "Job", folds: int, repeats: int) -> None:
        super().__init__(job)
        collection = job.collection
        usable = collection.captioned & (collection.boxes.lengths > 0)
        self.folds = [
            (PredictorStage(job, job.keep_captions(train)), test[usable[test]])
            for repeat in range(repeats)
            for train, test in job.protocol.folds(collection, folds, repeat)
            if usable[test].any()
        ]
        if not self.folds:
            raise TagimpError("task=binary scores boxes, and no test image has boxes and captions")

    def inputs(self) -> list[Any]:
        return [self.job.choices["predictor"], *(item for fold in self.folds for item in fold)]

    def evaluate(self) -> list[Outcome]:
        values = defaultdict(list)
        for stage, test in self.folds:
            evidence = stage.evidence(test)
            if evidence.boxes is None:
                evidence = replace(evidence, boxes=self.job.collection.boxes.take(test))
            truth = self.job.shared(MeasureStage).importance(test)[box_slots(evidence)] > 0
            values["accuracy"].append(float(np.mean(stage.predictor.important(evidence) == truth)))
            values["accuracy_always_yes"].append(float(truth.mean()))
        note = f"{len(self.folds)} folds."
        return [
            Outcome("binary", self.job.choices["predictor"], mean_and_spread(values), notes=[note])
        ]
