"""HierSE as a zero-shot classifier of the run's concepts."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tagimp.concepts.hierse import hierse_scores, label_vectors
from tagimp.errors import TagimpError
from tagimp.experiments.stage import Stage
from tagimp.experiments.stages.concepts_tags import ConceptList
from tagimp.language.text_vectors import text_encoder
from tagimp.language.wordnet import find_sense, wordnet
from tagimp.learning.learner import Fit
from tagimp.store.saved_model import Part
from tagimp.vision.backbone import Backbone
from tagimp.vision.networks import TimmNetwork

if TYPE_CHECKING:
    from tagimp.experiments.job import Job

IMAGENET = "resnet50.a1_in1k"


def imagenet_vectors(words: str) -> np.ndarray:
    """The vectors of the ImageNet-1k classes, from the word vectors of the model `words`."""
    from timm.data import ImageNetInfo

    ids = ImageNetInfo("imagenet-1k").label_names()
    senses = [wordnet().synset_from_pos_and_offset("n", int(id_[1:])) for id_ in ids]
    return label_vectors(senses, text_encoder(words).encode)


class HierseStage(Stage):
    """It reads no training image, so `job.shared(HierseStage)` serves every split."""

    name = "hierse"

    def __init__(self, job: "Job", rows: np.ndarray | None = None) -> None:
        super().__init__(job)
        self.concepts = job.shared(ConceptList)
        self.words = job.config.concepts.words

    @cached_property
    def backbone(self) -> Backbone:
        """`concepts.imagenet`; else the run's network, if it knows ImageNet-1k; else ResNet-50."""
        own = self.job.backbone.networks[0]
        suits = isinstance(own, TimmNetwork) and own.name.endswith("in1k")
        name = self.job.config.concepts.imagenet or (own.name if suits else IMAGENET)
        return Backbone(name, self.words, precision=own.precision)

    def inputs(self) -> list[Any]:
        return [*self.concepts.key, self.backbone.identity]

    def compute(self, fit: Fit) -> Part:
        labels = [find_sense(c.sense) if c.sense else c.word for c in self.concepts.concepts]
        concepts = label_vectors(labels, text_encoder(self.words).encode)
        return Part({}, {"classes": imagenet_vectors(self.words), "concepts": concepts})

    def score_probabilities(self, probabilities: np.ndarray) -> np.ndarray:
        if probabilities.shape[1] != len(self.result.arrays["classes"]):
            raise TagimpError("concepts.imagenet must be a timm classifier of ImageNet-1k")
        return hierse_scores(probabilities, **self.result.arrays)

    def score_photos(self, paths: Sequence[Path]) -> np.ndarray:
        (network,) = self.backbone.networks
        found = network.extract(paths, "probabilities", also=["features"])
        return self.score_probabilities(np.stack(list(found)))

    def scores(self, rows: np.ndarray) -> np.ndarray:
        """The cosine of each image at `rows` with each concept, `(images, concepts)`."""
        return self.score_photos(self.job.collection.take(rows).paths)
