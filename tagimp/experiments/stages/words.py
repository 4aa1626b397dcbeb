"""The captions' nouns, verbs and adjectives, which can serve as tags."""

from collections import Counter
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from tagimp.data.collection import Collection
from tagimp.data.ragged import Ragged
from tagimp.experiments.stage import Stage
from tagimp.importance.predictor import CaptionWords
from tagimp.language.content_words import content_words
from tagimp.learning.learner import Fit
from tagimp.store.saved_model import Part

if TYPE_CHECKING:
    from tagimp.experiments.job import Job

FEWEST_IMAGES, MOST_WORDS = 3, 1500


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

    def caption_words(self, rows: np.ndarray, readable: np.ndarray) -> CaptionWords:
        """The common words of the images at `rows`, from the captions of those in `readable`."""
        common = self.common(readable, FEWEST_IMAGES, MOST_WORDS)
        vocabulary = tuple(word for word in common if word not in self.job.hidden_words)
        ids = {word: index for index, word in enumerate(vocabulary)}
        captions = [
            self.words[r] if ok else [] for r, ok in zip(rows, np.isin(rows, readable), strict=True)
        ]
        said = [
            [
                (number, ids[word])
                for number, words in enumerate(image)
                for word in words
                if word in ids
            ]
            for image in captions
        ]
        counts = np.array([len(image) for image in captions])
        text = self.job.text.words(vocabulary) if vocabulary else np.zeros((0, 0), np.float32)
        return CaptionWords(vocabulary, text, Ragged.of(said, np.int64, width=2), counts)
