"""`stage=retrieval`: learns a common space for images and weighted tags."""

import logging
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from hydra.utils import get_class, instantiate
from omegaconf import DictConfig

from tagimp.data.splits import random_folds
from tagimp.errors import TagimpError
from tagimp.experiments.caption_words import caption_words
from tagimp.experiments.outcome import Outcome
from tagimp.experiments.stage import Stage, make_learner
from tagimp.experiments.stages.measure import MeasureStage
from tagimp.experiments.stages.predictor import PredictorStage
from tagimp.learning.learner import Fit
from tagimp.retrieval.retriever import Retriever, TaggedImages
from tagimp.store.saved_model import Part

if TYPE_CHECKING:
    from tagimp.experiments.job import Job

log = logging.getLogger(__name__)


class RetrievalStage(Stage):
    """Trains `retriever=` on the protocol's training images, with the tag weights of `mir`."""

    name = saved_as = "retriever"

    def __init__(self, job: "Job", mir: DictConfig | None = None) -> None:
        super().__init__(job)
        self.mir = job.config.mir if mir is None else mir
        self.split = job.protocol.retrieval(job.collection)
        self.captioned = job.keep_captions(self.split.train)
        rows = self.split.train if self.mir.use_uncaptioned else self.captioned
        self.rows = rows[job.collection.tags.lengths[rows] > 0]
        self.labels = job.shared(MeasureStage)
        self.predictor = PredictorStage(job, self.captioned, self.mir.predictor)
        self.kind: Any = get_class(job.config.retriever._target_)

    def inputs(self) -> list[Any]:
        job = self.job
        return [self.predictor, self.rows, self.mir, job.config.retriever, job.features_key]

    def tag_weights(self) -> np.ndarray:
        """A weight for each training slot. No predictor weighs an image that it trained on."""
        slots = self.job.collection.tags.positions
        weights = np.zeros(len(self.job.collection.tags.values), np.float32)
        labelled = self.predictor.rows
        if self.mir.prefer_measured:
            weights[slots(labelled)] = self.labels.importance(labelled)
        else:
            for train, test in random_folds(len(labelled), self.mir.folds, self.job.seed):
                fold = PredictorStage(self.job, labelled[train], self.mir.predictor)
                weights[slots(labelled[test])] = fold.predict(labelled[test])
        if len(unlabelled := np.setdiff1d(self.rows, labelled)):
            weights[slots(unlabelled)] = self.predictor.predict(unlabelled)
        return weights[slots(self.rows)]

    def compute(self, fit: Fit) -> Part:
        job = self.job
        if len(self.predictor.rows) < 2:
            raise TagimpError("retrieval needs two or more training images with tags and captions")
        retriever: Retriever = make_learner(job.config.retriever, job.seed)
        features = job.features(self.rows)
        images = job.collection.take(self.rows)
        measured = np.isin(self.rows, self.captioned)
        tagged = TaggedImages(
            vocabulary=images.vocabulary,
            features=features,
            weights=images.matrix(self.tag_weights()),
            truth=images.matrix(self.labels.importance(self.rows) * measured[images.tags.owners]),
            measured=measured,
            text=job.text.words(images.vocabulary, retriever.prompts)
            if "text" in retriever.needs
            else None,
            aligned=job.backbone.aligned,
            words=caption_words(job, self.rows, self.captioned)
            if "words" in retriever.needs
            else None,
        )
        log.info("Training %s on %d images", type(retriever).__name__, len(self.rows))
        retriever.learn(tagged, fit)
        return retriever.to_part(backbone=job.backbone.settings)

    @cached_property
    def retriever(self) -> Retriever:
        return Retriever.from_part(self.result)

    def outcomes(self) -> list[Outcome]:
        task = {"_target_": "tagimp.experiments.tasks.retrieval.RetrievalTask"}
        return instantiate(task, _partial_=True)(self, self.job.choices["mir"]).outcomes()
