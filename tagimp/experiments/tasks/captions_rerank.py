"""`rerank=`: where the concepts that choose among a beam's sentences come from."""

from abc import ABC, abstractmethod
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy.special import expit

from tagimp.captions.rerank import best_detected, concept_scores, rank_scores, replace_nearest
from tagimp.captions.writer import Hypotheses, Words, named_tags
from tagimp.data.splits import Split
from tagimp.experiments.stages.concepts import ConceptStage
from tagimp.experiments.stages.concepts_hierse import HierseStage
from tagimp.experiments.stages.concepts_tags import ConceptList
from tagimp.experiments.tasks.captions_scores import Judge
from tagimp.language.matcher import Matcher
from tagimp.language.text_vectors import text_encoder

if TYPE_CHECKING:
    from tagimp.experiments.job import Job

THETAS = [step / 10 for step in range(11)]


class Reranked(NamedTuple):
    sentences: list[Words]
    tuned: dict[str, float]


class Reranker(ABC):
    """Eq. 1, with θ and the number of concepts `m` tuned on the validation photos."""

    counts: tuple[int, ...] = (1, 3, 10)

    def __init__(self, job: "Job", split: Split) -> None:
        self.job, self.split = job, split
        self.concepts = job.shared(ConceptList)

    @abstractmethod
    def inputs(self) -> list[Any]: ...

    @abstractmethod
    def detected(self, rows: np.ndarray, count: int) -> np.ndarray:
        """The confidence of each image's concepts, NaN for those not detected."""

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.concepts.lexicon)

    def named(self, beams: list[list[Words]]) -> np.ndarray:
        tags = named_tags(self.matcher, beams)
        concepts = tags.reshape(-1, tags.shape[2]) @ self.concepts.naming
        return concepts.reshape(*tags.shape[:2], -1) > 0

    def __call__(self, validation: Hypotheses, judge: Judge, test: Hypotheses) -> Reranked:
        named = self.named(validation.sentences)
        matches = {
            count: concept_scores(named, self.detected(self.split.validation, count))
            for count in self.counts
        }
        theta, count = max(
            product(THETAS, self.counts),
            key=lambda each: judge.headline(_best(validation, matches[each[1]], each[0])),
        )
        scores = concept_scores(self.named(test.sentences), self.detected(self.split.test, count))
        return Reranked(_best(test, scores, theta), {"theta": theta, "m": count})


def _best(beams: Hypotheses, concept: np.ndarray, theta: float) -> list[Words]:
    return beams.rescored(rank_scores(concept, beams.scores, theta)).best


class ByHierse(Reranker):
    def inputs(self) -> list[Any]:
        return [self.job.shared(HierseStage)]

    def detected(self, rows: np.ndarray, count: int) -> np.ndarray:
        return best_detected(self.job.shared(HierseStage).scores(rows), count)


class BySvm(Reranker):
    @cached_property
    def stage(self) -> ConceptStage:
        return ConceptStage(self.job, self.split.train)

    def inputs(self) -> list[Any]:
        return [self.stage]

    def detected(self, rows: np.ndarray, count: int) -> np.ndarray:
        return best_detected(expit(self.stage.scores(rows)), count)


class ByGiven(Reranker):
    """The clean track: the photo's true tags, each with confidence 1."""

    counts = (0,)  # all of them

    def inputs(self) -> list[Any]:
        return [*self.concepts.key, self.job.config.concepts.words]

    def detected(self, rows: np.ndarray, count: int) -> np.ndarray:
        return np.where(self.concepts.tagged(self.job.collection.take(rows)), 1, np.nan)

    def __call__(self, validation: Hypotheses, judge: Judge, test: Hypotheses) -> Reranked:
        sentences, tuned = super().__call__(validation, judge, test)
        given = self.concepts.tagged(self.job.collection.take(self.split.test))
        named = self.named([[words] for words in sentences])[:, 0]
        encode = text_encoder(self.job.config.concepts.words).encode
        for row in np.flatnonzero(given.any(axis=1) & ~(given & named).any(axis=1)):
            concepts = [self.concepts.concepts[each].word for each in np.flatnonzero(given[row])]
            sentences[row] = replace_nearest(sentences[row], concepts, encode)
        return Reranked(sentences, {"theta": tuned["theta"]})
