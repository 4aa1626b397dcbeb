"""The concepts of a run, and the noisy tags that they are learned from."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from hydra.utils import instantiate
from scipy import sparse

from tagimp.concepts.search import Concept, add_false_tags, naming_tags, resolve
from tagimp.data.collection import Collection
from tagimp.data.folder import read_folder
from tagimp.data.ragged import Ragged
from tagimp.data.table import read_table
from tagimp.errors import TagimpError
from tagimp.experiments.stage import Stage, plain
from tagimp.experiments.stages.measure import VocabularyStage
from tagimp.language.lexicon import Lexicon
from tagimp.language.matcher import Matcher
from tagimp.learning.learner import Fit
from tagimp.store.saved_model import Part
from tagimp.vision.extraction import picture_keys

if TYPE_CHECKING:
    from tagimp.experiments.job import Job

MOST_PAIRS = 200_000_000


def _texts(option: Any) -> list[str]:
    """A list of the config, or the one value that was typed in its place."""
    value = plain(option)
    return [str(each) for each in (value if isinstance(value, list) else [value])]


def other_sources(job: "Job", rows: np.ndarray) -> list[Collection]:
    """The folders and tables in `concepts.sources`, less the data's photos that may not train."""
    sources = []
    for path in (Path(each).expanduser() for each in _texts(job.config.concepts.sources)):
        images = read_folder(path) if path.is_dir() else read_table(path)
        held_out = np.delete(picture_keys(job.collection.paths), rows)
        kept = np.flatnonzero(~np.isin(picture_keys(images.paths), held_out))
        if not len(kept):
            raise TagimpError(f"every photo of {path} is a test photo of the data")
        sources.append(images.take(kept))
    return sources


class ConceptList:
    """`concepts.names`, or else the vocabulary. Every array of scores has these columns."""

    def __init__(self, job: "Job") -> None:
        self.job = job
        self.vocabulary = job.shared(VocabularyStage)
        names = job.config.concepts.names
        self.named = None if names is None else _texts(names)
        self.key = [self.vocabulary, self.named]

    @cached_property
    def concepts(self) -> list[Concept]:
        concepts = resolve(self.named, Lexicon.from_json(self.vocabulary.result.config))
        if len(concepts) * len(self.job.collection) > MOST_PAIRS:
            raise TagimpError(
                f"{len(concepts)} concepts on {len(self.job.collection)} images are more than "
                f"{MOST_PAIRS:,} pairs; choose some with concepts.names=[dog,basin.n.01]"
            )
        return concepts

    @property
    def names(self) -> list[str]:
        return [concept.name for concept in self.concepts]

    @cached_property
    def lexicon(self) -> Lexicon:
        """The vocabulary, then those of the concepts' words that it lacks."""
        own = Lexicon.from_json(self.vocabulary.result.config)
        known = set(own.vocabulary)
        new = {each.word: each.sense for each in self.concepts if each.word not in known}
        return replace(own, vocabulary=(*own.vocabulary, *new), senses=(*own.senses, *new.values()))

    @cached_property
    def naming(self) -> sparse.csr_array:
        """Which of the lexicon's tags stand for each concept."""
        if self.named is None:
            return sparse.eye_array(len(self.concepts), format="csr")
        return naming_tags(self.lexicon, self.concepts)

    def tagged(self, images: Collection) -> np.ndarray:
        """Whether each image's own tags name each concept. They may be of another vocabulary."""
        if images.vocabulary == self.job.collection.vocabulary:
            naming = self.naming[: len(images.vocabulary)]
        else:
            naming = naming_tags(Lexicon.choose(images.vocabulary), self.concepts)
        return (images.matrix() @ naming).astype(bool).toarray()


class GivenTags:
    """The data's own tags."""

    def __call__(self, concepts: ConceptList, images: Collection, seed: int) -> np.ndarray:
        return concepts.tagged(images)


@dataclass
class CaptionTags:
    """What an image's first `captions` name, with false tags up to `wrong_share` of them all."""

    captions: int | None = 1
    wrong_share: float = 0.5

    def __call__(self, concepts: ConceptList, images: Collection, seed: int) -> np.ndarray:
        if not images.captioned.any():
            raise TagimpError("no training image has a caption; use noisy_tags=given")
        if not 0 <= self.wrong_share < 1:
            raise TagimpError(f"noisy_tags.wrong_share is from 0 to below 1: {self.wrong_share}")
        texts = [record.captions[: self.captions] for record in images.records]
        found = Matcher(concepts.lexicon)([caption for each in texts for caption in each])
        named = Ragged.of([[mention.tag for mention in each] for each in found], np.int64)
        owners = np.repeat(np.arange(len(texts)), [len(each) for each in texts])[named.owners]
        shape = (len(images), len(concepts.lexicon.vocabulary))
        said = sparse.csr_array((np.ones(len(owners)), (owners, named.values)), shape)
        tagged = (said @ concepts.naming).astype(bool).toarray()
        rng = np.random.default_rng([seed, 2])
        return add_false_tags(tagged, concepts.tagged(images), self.wrong_share, rng)


class AutomaticTags(CaptionTags):
    """Tags that come from boxes are true labels, so noisy ones are made in their place."""

    def __call__(self, concepts: ConceptList, images: Collection, seed: int) -> np.ndarray:
        if len(images.boxes.values) and images.captioned.any():
            return super().__call__(concepts, images, seed)
        return concepts.tagged(images)


class CandidateStage(Stage):
    """The tag search: which of the images at `rows` are candidates for each concept."""

    name = "candidates"

    def __init__(self, job: "Job", rows: np.ndarray) -> None:
        super().__init__(job)
        self.rows = rows
        self.concepts = job.shared(ConceptList)

    def inputs(self) -> list[Any]:
        return [*self.concepts.key, self.rows, self.job.config.noisy_tags, self.job.seed]

    def compute(self, fit: Fit) -> Part:
        search = instantiate(self.job.config.noisy_tags)
        found = search(self.concepts, self.job.collection.take(self.rows), self.job.seed)
        return Part({}, {"candidates": found})

    @property
    def candidates(self) -> np.ndarray:
        return self.result.arrays["candidates"]
