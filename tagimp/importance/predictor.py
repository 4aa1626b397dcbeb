"""What a predictor of importance is, and what it may know about the images."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np

from tagimp.data.ragged import Ragged
from tagimp.importance.caption_words import CaptionWords
from tagimp.learning.learner import Fit, Learner

Need = Literal["boxes", "saliency", "features", "scene_features", "text", "words", "measured"]


@dataclass(frozen=True, eq=False)
class Evidence:
    """Some images, as arrays. An optional field is None if it is not needed or cannot be had.

    Attributes:
        vocabulary: The tags that the ids stand for. It may differ from the one in training.
        tags: Each image's tag ids, ascending. A position in `tags.values` is a *slot*.
        is_scene: Whether each slot is its image's scene.
        boxes: Each image's boxes, of its own tags: rows of tag id, left, top, right, bottom, as
            shares of the image's size.
        saliency: For each box, its share of the image's saliency.
        features: The backbone's unit vector for each image.
        scene_features: A unit vector for each image that describes its scene.
        text: A unit vector for each word of the vocabulary.
        aligned: Whether `text` and `features` lie in one space, as SigLIP's do.
        words: For training, what each image's captions say besides its tags.
        measured: Each slot's measured importance. Only upper bounds ask for it.
    """

    vocabulary: tuple[str, ...]
    tags: Ragged
    is_scene: np.ndarray
    boxes: Ragged | None = None
    saliency: np.ndarray | None = None
    features: np.ndarray | None = None
    scene_features: np.ndarray | None = None
    text: np.ndarray | None = None
    aligned: bool = False
    words: CaptionWords | None = None
    measured: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.tags)

    def take(self, rows: np.ndarray) -> "Evidence":
        """The images at `rows`. Their slots are `self.tags.positions(rows)`."""
        slots = self.tags.positions(rows)
        box_rows = self.boxes.positions(rows) if self.boxes is not None else None

        def pick(array: np.ndarray | None, where: np.ndarray | None) -> np.ndarray | None:
            return None if array is None else array[where]

        return replace(
            self,
            tags=self.tags.take(rows),
            is_scene=self.is_scene[slots],
            boxes=None if self.boxes is None else self.boxes.take(rows),
            saliency=pick(self.saliency, box_rows),
            features=pick(self.features, rows),
            scene_features=pick(self.scene_features, rows),
            words=None if self.words is None else self.words.take(rows),
            measured=pick(self.measured, slots),
        )

    def ids_in(self, vocabulary: Sequence[str]) -> np.ndarray:
        """Each slot's tag as a position in another `vocabulary`, or -1 where that lacks it."""
        positions = {tag: index for index, tag in enumerate(vocabulary)}
        return np.array([positions.get(tag, -1) for tag in self.vocabulary], int)[self.tags.values]


class Predictor(Learner):
    """Predicts the importance of each tag of each image.

    Attributes:
        needs: The optional fields of `Evidence` that it reads.
    """

    needs: ClassVar[tuple[Need, ...]] = ()

    def learn(self, evidence: Evidence, importance: np.ndarray, fit: Fit) -> None:
        """Train on the measured `importance` of each slot. Every image has a tag."""

    @abstractmethod
    def predict(self, evidence: Evidence) -> np.ndarray:
        """Each slot's importance, in [0, 1]. An image may have no tag."""

    def important(self, evidence: Evidence) -> np.ndarray:
        """Whether each of `evidence.boxes` is an important instance: by default, as its tag is."""
        return self.predict(evidence)[box_slots(evidence)] > 0


def box_slots(evidence: Evidence) -> np.ndarray:
    """The slot of each box."""
    assert evidence.boxes is not None
    size = len(evidence.vocabulary)
    slots = evidence.tags.owners * size + evidence.tags.values
    return np.searchsorted(
        slots, evidence.boxes.owners * size + evidence.boxes.values[:, 0].astype(int)
    )
