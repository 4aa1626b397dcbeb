"""The paper's localization runs, and a box round the whole image."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from tagimp.concepts.regions import label_regions, whole_images
from tagimp.data.ragged import Ragged
from tagimp.data.tags import tag_key
from tagimp.errors import TagimpError
from tagimp.experiments.stages.concepts import ConceptStage
from tagimp.experiments.stages.concepts_hierse import HierseStage
from tagimp.experiments.stages.localizer import Locating
from tagimp.learning.learner import Fit
from tagimp.store.saved_model import Part
from tagimp.vision.proposals import Regions

if TYPE_CHECKING:
    from tagimp.experiments.job import Job


class Baseline(Locating):
    """It learns nothing beyond the stages that it reads."""

    name = "baseline"

    def compute(self, fit: Fit) -> Part:
        return Part({})


class WholeImage(Baseline):
    def __init__(self, job: "Job", rows: np.ndarray) -> None:
        super().__init__(job)
        self.classifiers = ConceptStage(job, rows)

    def inputs(self) -> list[Any]:
        return [self.classifiers]

    def detect(self, rows: np.ndarray) -> Ragged:
        return whole_images(self.classifiers.scores(rows))


class ProposalRun(Baseline):
    """Args: `minimum` is the paper's md; `thresholds` gives some concepts a least score."""

    def __init__(
        self,
        job: "Job",
        rows: np.ndarray,
        minimum: int = 1,
        thresholds: Mapping[str, float] | None = None,
    ) -> None:
        super().__init__(job)
        self.rows, self.minimum = rows, minimum
        self.thresholds = {tag_key(str(name)): least for name, least in (thresholds or {}).items()}
        self.hierse = job.shared(HierseStage)

    def inputs(self) -> list[Any]:
        return [self.hierse, self.minimum, self.thresholds]

    @abstractmethod
    def score(self, features: np.ndarray, probabilities: np.ndarray) -> np.ndarray: ...

    def least_scores(self) -> np.ndarray:
        names = self.hierse.concepts.names
        if unknown := sorted(self.thresholds.keys() - set(names)):
            raise TagimpError(f"the threshold for {unknown[0]!r} names no concept")
        return np.array([self.thresholds.get(name, -np.inf) for name in names])

    def detect(self, rows: np.ndarray) -> Ragged:
        thresholds = self.least_scores()
        regions, paths = (
            Regions(self.hierse.backbone.networks[0]),
            self.job.collection.take(rows).paths,
        )
        outputs = ["boxes", "features", "probabilities"]
        boxes, *described = (list(regions.extract(paths, name, outputs)) for name in outputs)
        scores = self.score(*map(np.concatenate, described))
        return label_regions(Ragged.of_arrays(boxes), scores, self.minimum, thresholds)


class HierseRun(ProposalRun):
    def score(self, features: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        return self.hierse.score_probabilities(probabilities)


class SvmRun(ProposalRun):
    """Its SVMs are trained apart from the image-level ones, on the features that regions have.

    Args:
        overfired: So many concepts get a threshold of 0, as the paper's `planet` and `star` got
            one: those that win the most training images, against the number of their tags.
    """

    def __init__(self, job: "Job", rows: np.ndarray, overfired: int = 0, **options: Any) -> None:
        super().__init__(job, rows, **options)
        self.overfired = overfired
        self.classifiers = ConceptStage(job, rows, self.hierse.backbone)

    def inputs(self) -> list[Any]:
        return [*super().inputs(), self.classifiers, self.overfired]

    def margins(self, features: np.ndarray) -> np.ndarray:
        classifier = self.classifiers.classifier
        return np.where(classifier.learned.numpy(), classifier.scores(features), -np.inf)

    def score(self, features: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        features = features.astype(np.float32)
        return self.margins(features / np.linalg.norm(features, axis=1, keepdims=True))

    def least_scores(self) -> np.ndarray:
        least = super().least_scores()
        if self.overfired:
            features = self.hierse.backbone.features(self.job.collection.take(self.rows).paths)
            wins = np.bincount(self.margins(features).argmax(axis=1), minlength=len(least))
            excess = wins - self.classifiers.search.candidates.sum(axis=0)
            worst = np.argsort(-excess, kind="stable")[: self.overfired]
            least[worst] = np.maximum(least[worst], 0)
        return least
