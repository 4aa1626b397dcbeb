"""Where a predictor's boxes come from."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tagimp.data.collection import Collection
from tagimp.data.ragged import Ragged
from tagimp.errors import TagimpError
from tagimp.store.cache import file_digest
from tagimp.store.classes import find_class
from tagimp.store.saved_model import Part

if TYPE_CHECKING:
    from tagimp.vision.detectors import Detector


class BoxSource(ABC):
    """Finds the boxes of each image's own tags. Its settings are JSON values.

    Attributes:
        part: Gives a part of the model by name, for a source that is itself trained.
    """

    part: Callable[[str], Part]

    @property
    def identity(self) -> Any:
        """What changes its boxes, besides its settings and the pictures."""
        return None

    @abstractmethod
    def __call__(self, collection: Collection) -> Ragged:
        """For each image, rows of tag id, left, top, right, bottom."""


def restore_box_source(settings: Mapping[str, Any], part: Callable[[str], Part]) -> BoxSource:
    arguments = {key: value for key, value in settings.items() if key != "_target_"}
    source = find_class(settings["_target_"], BoxSource)(**arguments)  # type: ignore[type-abstract]
    source.part = part
    return source


def own_boxes(collection: Collection, found: Ragged, threshold: float) -> Ragged:
    """Keep the boxes of each image's own tags (section V-A).

    `found` has rows of tag id (-1 for none), score and corners. An image's tag is known to be
    there, so its best box stays whatever its score.
    """
    tags, scores = found.values[:, 0].astype(int), found.values[:, 1]
    size = len(collection.vocabulary)
    objects = (collection.tags.owners * size + collection.tags.values)[~collection.is_scene]
    pairs = found.owners * size + tags
    own = (tags >= 0) & np.isin(pairs, objects)
    by_score = np.flatnonzero(own)[np.argsort(-scores[own], kind="stable")]
    keep = own & (scores >= threshold)
    keep[by_score[np.unique(pairs[by_score], return_index=True)[1]]] = True
    kept = found.where(keep)
    return kept.like(np.delete(kept.values, 1, axis=1).astype(np.float32))


class TrueBoxes(BoxSource):
    def __call__(self, collection: Collection) -> Ragged:
        return collection.boxes


class FileBoxes(BoxSource):
    """Detections in a COCO results file."""

    def __init__(self, path: str | None, threshold: float = 0.5) -> None:
        if not (path and Path(path).is_file()):
            raise TagimpError(f"detector.path must be a COCO results file; there is none at {path}")
        self.path = Path(path)
        self.threshold = threshold

    @property
    def identity(self) -> str:
        return file_digest(self.path)

    def __call__(self, collection: Collection) -> Ragged:
        from tagimp.data.coco import read_coco_results

        return own_boxes(collection, read_coco_results(self.path, collection), self.threshold)


class DetectedBoxes(BoxSource):
    detector: "Detector"
    threshold: float

    @property
    def identity(self) -> str:
        return self.detector.identity

    def __call__(self, collection: Collection) -> Ragged:
        from tagimp.api.class_names import tag_ids_of_classes

        found = Ragged.of_arrays(list(self.detector.extract(collection.paths, "boxes")))
        tag_ids = tag_ids_of_classes(self.detector.classes, collection.vocabulary)
        found.values[:, 0] = tag_ids[found.values[:, 0].astype(int)]
        return own_boxes(collection, found, self.threshold)


class DetrBoxes(DetectedBoxes):
    def __init__(self, name: str = "facebook/detr-resnet-50", threshold: float = 0.7) -> None:
        from tagimp.vision.detectors import Detr

        self.detector = Detr(name)
        self.threshold = threshold


class FasterRcnnBoxes(DetectedBoxes):
    def __init__(self, checkpoint: str | None = None, threshold: float = 0.5) -> None:
        from tagimp.vision.detectors import FasterRcnn

        self.detector = FasterRcnn(checkpoint)
        self.threshold = threshold
