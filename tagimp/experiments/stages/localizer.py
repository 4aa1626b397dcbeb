"""`stage=concepts`: the classifiers, and the localizer that learns from their examples."""

import logging
from abc import abstractmethod
from typing import TYPE_CHECKING, Any

import numpy as np

from tagimp.concepts.localizer import PatchLocalizer, detect_all
from tagimp.concepts.prompts import phrases
from tagimp.concepts.selection import Examples
from tagimp.data.ragged import Ragged
from tagimp.experiments.outcome import Outcome
from tagimp.experiments.stage import Stage, make_learner
from tagimp.experiments.stages.concepts import ConceptStage
from tagimp.learning.learner import Fit
from tagimp.store.saved_model import Part
from tagimp.vision.patches import CachedPatches

if TYPE_CHECKING:
    from tagimp.experiments.job import Job

log = logging.getLogger(__name__)


class Locating(Stage):
    """A way to find the concepts' boxes."""

    @abstractmethod
    def detect(self, rows: np.ndarray) -> Ragged:
        """For each image at `rows`, rows of concept, score, left, top, right, bottom."""


class LocalizerStage(Locating):
    """Trains on the images at `rows`, by default the protocol's. It reads none of their boxes."""

    name = saved_as = "localizer"

    def __init__(self, job: "Job", rows: np.ndarray | None = None) -> None:
        super().__init__(job)
        self.classifiers = ConceptStage(job, rows)

    def inputs(self) -> list[Any]:
        return [self.classifiers, self.job.config.localizer]

    def patches(self, rows: np.ndarray) -> CachedPatches:
        return CachedPatches(self.job.backbone.networks[0], self.job.collection.take(rows).paths)

    def run(self, again: bool = True) -> None:
        _ = self.classifiers.search.result  # a wrong name is refused before any photo is read
        self.patches(self.classifiers.rows)  # first, since the same pass gives the features
        self.classifiers.run(again)
        super().run(again)

    def compute(self, fit: Fit) -> Part:
        job, rows = self.job, self.classifiers.rows
        learned = np.flatnonzero(self.classifiers.classifier.learned.numpy())
        concepts = [self.classifiers.concepts.concepts[column] for column in learned]
        examples = Examples(*(each[:, learned] for each in self.classifiers.examples))
        text = job.text.words(phrases(concepts)) if job.backbone.aligned else None
        localizer: PatchLocalizer = make_learner(job.config.localizer, job.seed)
        log.info("Training the localizer on %d images", len(rows))
        localizer.learn([c.name for c in concepts], self.patches(rows), examples, text, fit)
        return localizer.to_part(backbone=job.backbone.settings)

    def detect(self, rows: np.ndarray) -> Ragged:
        localizer = PatchLocalizer.from_part(self.result)
        found = detect_all(localizer, self.patches(rows), len(rows))
        columns = np.flatnonzero(self.classifiers.classifier.learned.numpy())
        found.values[:, 0] = columns[found.values[:, 0].astype(int)]
        return found

    def outcomes(self) -> list[Outcome]:
        return self.classifiers.outcomes()
