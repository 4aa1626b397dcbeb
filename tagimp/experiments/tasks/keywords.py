"""`task=keywords`: ranking long, redundant keyword lists, such as users write."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from tagimp.api.evidence import gather_evidence
from tagimp.data.collection import Collection
from tagimp.errors import TagimpError
from tagimp.experiments.outcome import Example, Outcome, describe_weights, mean_and_spread
from tagimp.experiments.stage import Task
from tagimp.experiments.stages.measure import MeasureStage
from tagimp.experiments.stages.predictor import PredictorStage
from tagimp.importance.measure import measure
from tagimp.language.lexicon import Lexicon
from tagimp.language.matcher import Matcher
from tagimp.language.relatives import relatives
from tagimp.metrics.ndcg import Ndcg

if TYPE_CHECKING:
    from tagimp.experiments.job import Job

ANCESTOR_STEPS, DEPTH, EXAMPLES = 3, 10, 6


class KeywordTask(Task):
    """Pads each test photo's tags to `length` with their relatives and then with `fillers`.

    Relevance is importance as measured on the padded list, where a synonym or an ancestor of a
    named tag is named too. The stricter `own_tags` figure counts only the photo's own tags.
    """

    name = "keywords"

    def __init__(self, job: "Job", folds: int, length: int, fillers: Sequence[str]) -> None:
        super().__init__(job)
        self.length, self.fillers = length, list(fillers)
        usable = job.collection.captioned & (job.collection.tags.lengths > 0)
        self.folds = [
            (PredictorStage(job, job.keep_captions(train)), test[usable[test]])
            for train, test in job.protocol.folds(job.collection, folds)
        ]
        if not job.backbone.aligned:
            raise TagimpError(
                "task=keywords compares with SigLIP's order: it needs backbone=siglip"
            )

    def inputs(self) -> list[Any]:
        settings = [self.job.choices["predictor"], self.length, self.fillers]
        return [*settings, *(item for fold in self.folds for item in fold)]

    def padded(self, images: Collection) -> Collection:
        lexicon = self.job.shared(MeasureStage).vocabulary.matcher.lexicon
        kin, random = relatives(lexicon, ANCESTOR_STEPS), np.random.default_rng(self.job.seed)
        records = []
        for row, record in enumerate(images.records):
            own = [images.vocabulary[tag] for tag in images.tags[row]]
            related = random.permutation([word for tag in images.tags[row] for word in kin[tag]])
            words = [*own, *related[: self.length // 2], *random.permutation(self.fillers)]
            tags = list(dict.fromkeys(map(str, words)))[: max(self.length, len(own))]
            records.append(replace(record, tags=tags, boxes=[], scene=None))
        return Collection.of(records)

    def evaluate(self) -> list[Outcome]:
        job, labels = self.job, self.job.shared(MeasureStage)
        lexicon = labels.vocabulary.matcher.lexicon
        values: dict[str, dict] = defaultdict(lambda: defaultdict(list))
        examples = {}
        for stage, test in self.folds:
            plain = job.collection.take(test)
            long = self.padded(plain)
            ids = {tag: index for index, tag in enumerate(long.vocabulary)}
            senses = {
                t: s for t, s in zip(lexicon.vocabulary, lexicon.senses, strict=True) if t in ids
            }
            # Both vocabularies are sorted, so the photos' own tags keep their order.
            own_ids = np.array([ids.get(tag, -1) for tag in plain.vocabulary])[plain.tags.values]
            is_own = np.isin(
                long.tags.owners * len(ids) + long.tags.values,
                plain.tags.owners * len(ids) + own_ids,
            )
            strict = np.zeros(len(is_own), np.float32)
            strict[is_own] = labels.importance(test)
            measured = measure(long, Matcher(Lexicon.choose(long.vocabulary, senses=senses)))
            short = Collection.of(
                replace(r, tags=list(r.all_tags()), boxes=[], scene=None) for r in plain.records
            )
            for system, order in self.systems(stage).items():
                scores = order(long)
                for name, truth in (("ndcg@10", measured), ("ndcg@10_own_tags", strict)):
                    values[system][name].append(_ndcg(long, scores, truth))
                subjects = [
                    plain.tags.like(each).padded() for each in (order(short), scores[is_own])
                ]
                before, after = (np.where(real, each, -np.inf).argmax(1) for each, real in subjects)
                values[system]["subject_demoted"].append(float(np.mean(before != after)))
                examples[system] = _examples(long, scores, strict)
        return [
            Outcome("keywords", s, mean_and_spread(v), {}, examples[s]) for s, v in values.items()
        ]

    def systems(self, stage: PredictorStage) -> dict[str, Any]:
        job = self.job

        def predicted(images: Collection) -> np.ndarray:
            return stage.predictor.predict(
                gather_evidence(images, stage.needs, job.backbone, stage.boxes)
            )

        def similarity(images: Collection) -> np.ndarray:
            table = job.backbone.features(images.paths) @ job.text.words(images.vocabulary).T
            return table[images.tags.owners, images.tags.values]

        return {job.choices["predictor"]: predicted, "SigLIP similarity": similarity}


def _ndcg(images: Collection, scores: np.ndarray, truth: np.ndarray) -> float:
    (table, real), (relevance, _) = (images.tags.like(each).padded() for each in (scores, truth))
    ranked = torch.from_numpy(np.where(real, table, -np.inf))
    return float(Ndcg(DEPTH)(ranked, torch.from_numpy(relevance))[-1])


def _examples(images: Collection, scores: np.ndarray, truth: np.ndarray) -> list[Example]:
    examples = []
    for row in range(min(EXAMPLES, len(images))):
        tags = [images.vocabulary[tag] for tag in images.tags[row]]
        query, answer = (
            describe_weights(tags, images.tags.like(each)[row]) for each in (truth, scores)
        )
        examples.append(Example(query, images.records[row].name, answer))
    return examples
