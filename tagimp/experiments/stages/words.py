"""The captions' nouns, verbs and adjectives, which can serve as tags."""

from collections import Counter
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from tagimp.data.collection import Collection
from tagimp.experiments.stage import Stage
from tagimp.language.content_words import content_words
from tagimp.learning.learner import Fit
from tagimp.store.saved_model import Part

if TYPE_CHECKING:
    from tagimp.experiments.job import Job


class WordStage(Stage):
    name = "words"

    def __init__(self, job: "Job", collection: Collection, nouns_only: bool = False) -> None:
        super().__init__(job)
        self.collection = collection
        self.nouns_only = nouns_only

    def inputs(self) -> list[Any]:
        return [[record.captions for record in self.collection.records], self.nouns_only]

    def compute(self, fit: Fit) -> Part:
        records, others = self.collection.records, not self.nouns_only
        captions = [caption for record in records for caption in record.captions]
        found = iter(content_words(captions, verbs=others, adjectives=others))
        return Part({"words": [list(islice(found, len(record.captions))) for record in records]})

    @property
    def words(self) -> list[list[list[str]]]:
        """For each image, for each caption, its words."""
        return self.result.config["words"]

    def common(self, rows: np.ndarray, fewest_images: int, most: int) -> list[str]:
        """The words of the most images among those at `rows`, sorted."""
        counts = Counter(word for row in rows for word in sorted(set().union(*self.words[row])))
        return sorted(word for word, count in counts.most_common(most) if count >= fewest_images)
