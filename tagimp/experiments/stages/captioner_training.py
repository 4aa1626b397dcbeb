"""Training a captioner's weights. How it decodes is apart, so changing that retrains nothing."""

import logging
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from hydra.utils import get_class, instantiate
from omegaconf import DictConfig

from tagimp.captions.captioner import Captioner
from tagimp.captions.corpus import CaptionedImages
from tagimp.data.collection import Collection
from tagimp.data.splits import Split
from tagimp.errors import TagimpError
from tagimp.experiments.stage import Stage, make_learner
from tagimp.experiments.stages.measure import MeasureStage
from tagimp.learning.learner import Fit
from tagimp.store.saved_model import Part
from tagimp.vision.extraction import picture_keys

if TYPE_CHECKING:
    from tagimp.experiments.job import Job

log = logging.getLogger(__name__)
HELD_OUT = 0.1


def caption_split(job: "Job") -> Split:
    """The images that train, validate and test; of each, those that have captions."""
    captioned = job.collection.captioned
    train, validation, test = job.protocol.split(job.collection, HELD_OUT, HELD_OUT)
    split = Split(job.keep_captions(train), *(rows[captioned[rows]] for rows in (validation, test)))
    if not len(split.validation):
        raise TagimpError("too few images have captions: none falls in the validation tenth")
    return split


def without_copies(other: Collection, images: Collection) -> Collection:
    """The captioned images of `other` that share no file name or caption set with `images`."""
    names = {Path(record.name).stem for record in images.records}
    captions = {_caption_set(record.captions) for record in images.records}
    return other.take(
        [
            row
            for row, record in enumerate(other.records)
            if record.captions
            and Path(record.name).stem not in names
            and _caption_set(record.captions) not in captions
        ]
    )


def _caption_set(captions: list[str]) -> frozenset[str]:
    return frozenset(caption.casefold().strip(" .") for caption in captions)


class CaptionerTraining(Stage):
    """Trains the captioner `node`, on the collections that `pretrain` describes."""

    name = "captioner-weights"

    def __init__(self, job: "Job", node: DictConfig, pretrain: DictConfig) -> None:
        super().__init__(job)
        self.node, self.pretrain = node, pretrain
        self.kind: Any = get_class(node._target_)
        self.split = caption_split(job)
        small = pretrain.small_set
        if small is not None and not (isinstance(small, int) and 0 < small < len(self.split.train)):
            raise TagimpError(
                f"pretrain.small_set must be above 0 and below the {len(self.split.train)} "
                f"training photos, not {small}"
            )
        shuffled = np.random.default_rng([job.seed, 2]).permutation(self.split.train)
        self.rows = np.sort(shuffled[:small])

    @cached_property
    def other(self) -> Collection | None:
        """The collection to pre-train on."""
        job, root = self.job, self.pretrain.data
        if root is None:
            rest = np.setdiff1d(self.split.train, self.rows)
            return job.collection.take(rest) if self.pretrain.on_the_rest and len(rest) else None
        whole = instantiate(self.pretrain.reader)(Path(str(root)).expanduser().absolute())
        if not len(other := without_copies(whole, job.collection)):
            raise TagimpError(f"pretrain.data={root} has no captioned image that the data lacks")
        log.info("Pre-training reads %d of the %d images of %s", len(other), len(whole), root)
        return other

    def inputs(self) -> list[Any]:
        job, other = self.job, self.other
        labels = job.shared(MeasureStage) if self.kind.needs_importance else None
        pixels = picture_keys(other.paths) if other and not self.kind.pretrains_on_text else None
        data = [job.collection.digest, job.features_key, other.digest if other else None, pixels]
        settings = [self.node, job.seed, job.config.trainer]
        return [labels, *data, self.rows, self.split.validation, *settings]

    def _read(
        self, images: Collection, pixels: bool = True, importance: np.ndarray | None = None
    ) -> CaptionedImages:
        features = self.job.backbone.features(images.paths) if pixels else None
        captions = [record.captions for record in images.records]
        text = self.job.text.words if self.job.backbone.aligned else None
        return CaptionedImages(captions, features, images.vocabulary, images.tags, importance, text)

    def compute(self, fit: Fit) -> Part:
        job, take = self.job, self.job.collection.take
        captioner: Captioner = make_learner(self.node, job.seed)
        importance = None
        if captioner.needs_importance:
            importance = job.shared(MeasureStage).importance(self.rows)
        photos = self._read(take(self.rows), importance=importance)
        other = self._read(self.other, not captioner.pretrains_on_text) if self.other else None
        log.info("Training %s on %d photos", type(captioner).__name__, len(self.rows))
        captioner.learn(photos, self._read(take(self.split.validation)), fit, other)
        return captioner.to_part(backbone=job.backbone.settings)
