"""`stage=concepts`: learns a classifier for each concept from noisy tags."""

import logging
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from hydra.utils import instantiate

from tagimp.concepts.bootstrap import Ensemble
from tagimp.concepts.search import listed
from tagimp.concepts.selection import Examples, Pool, Selector
from tagimp.data.collection import Collection
from tagimp.errors import TagimpError
from tagimp.experiments.outcome import Outcome
from tagimp.experiments.stage import Stage, make_learner
from tagimp.experiments.stages.concepts_hierse import HierseStage
from tagimp.experiments.stages.concepts_tags import CandidateStage
from tagimp.learning.learner import Fit
from tagimp.store.saved_model import Part
from tagimp.vision.backbone import Backbone

if TYPE_CHECKING:
    from tagimp.experiments.job import Job

TEST_SHARE = 0.25
log = logging.getLogger(__name__)


class ConceptStage(Stage):
    """Trains on the images at `rows`, by default the protocol's, and on `backbone`'s features."""

    name = saved_as = "concepts"

    def __init__(
        self, job: "Job", rows: np.ndarray | None = None, backbone: Backbone | None = None
    ) -> None:
        super().__init__(job)
        self.rows = job.protocol.split(job.collection, TEST_SHARE).train if rows is None else rows
        self.backbone = backbone or job.backbone
        self.search = CandidateStage(job, self.rows)
        self.concepts = self.search.concepts
        self.selector: Selector = instantiate(job.config.positives)

    @cached_property
    def hierse(self) -> HierseStage | None:
        needs = self.selector.needs
        wanted = "hierse" in needs or ("zero_shot" in needs and not self.backbone.aligned)
        return self.job.shared(HierseStage) if wanted else None

    def inputs(self) -> list[Any]:
        job = self.job
        settings = [job.config.positives, job.config.negatives, job.config.trainer]
        return [self.search, self.hierse, job.pixels_key, self.backbone.identity, *settings]

    def pool(self, images: Collection, candidates: np.ndarray) -> Pool:
        features = self.backbone.features(images.paths)
        hierse = self.hierse.score_photos(images.paths) if self.hierse else None
        zero_shot = hierse
        if "zero_shot" in self.selector.needs and self.backbone.aligned:
            zero_shot = features @ self.job.text.words([c.word for c in self.concepts.concepts]).T
        truth = self.concepts.tagged(images) if "truth" in self.selector.needs else None
        return Pool(features, candidates, hierse, zero_shot, truth)

    @cached_property
    def examples(self) -> Examples:
        return self.selector(self.pool(self.job.collection.take(self.rows), self.search.candidates))

    def compute(self, fit: Fit) -> Part:
        job, names = self.job, self.concepts.names
        model: Ensemble = make_learner(job.config.negatives, job.seed)
        examples, features = (
            self.examples,
            self.backbone.features(job.collection.take(self.rows).paths),
        )
        log.info("Training %d concepts on %d images", len(names), len(self.rows))
        model.learn(names, features, examples, fit)
        missed = [name for name, ok in zip(names, model.learned, strict=True) if not ok]
        if len(missed) == len(names):
            raise TagimpError(f"no training image has a tag for {listed(missed)}")
        if missed:
            log.warning("Not learned, since no training image has the tag: %s", listed(missed))
        return model.to_part(backbone=self.backbone.settings)

    @cached_property
    def classifier(self) -> Ensemble:
        return Ensemble.from_part(self.result)

    def scores(self, rows: np.ndarray) -> np.ndarray:
        """The SVMs' margins for the images at `rows`, `(images, concepts)`."""
        return self.classifier.scores(self.backbone.features(self.job.collection.take(rows).paths))

    def outcomes(self) -> list[Outcome]:
        task = {"_target_": "tagimp.experiments.tasks.concepts.ConceptTask"}
        return instantiate(task, _partial_=True)(self.job).outcomes()
