"""Boxes round the concepts in photos."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tagimp.api.boxes import BoxSource, own_boxes
from tagimp.api.photo_paths import Paths, readable_photos
from tagimp.api.spelling import close_spellings
from tagimp.data.collection import Collection
from tagimp.data.images import open_photo, upright_size
from tagimp.data.ragged import Ragged
from tagimp.data.tags import tag_key
from tagimp.errors import TagimpError
from tagimp.progress import progress

if TYPE_CHECKING:
    from tagimp.api.model import Model
    from tagimp.concepts.localizer import PatchLocalizer

PHOTOS_AT_ONCE = 8
THRESHOLD = 0.25


class FoundBox(NamedTuple):
    """`score` is from 0 to 1; `bbox` is x, y, width, height, in pixels of the upright photo."""

    tag: str
    score: float
    bbox: tuple[float, float, float, float]


class Located(NamedTuple):
    """A photo's boxes, the surest first. `size` is its upright width and height."""

    image: str
    boxes: list[FoundBox]
    size: tuple[int, int]
    path: Path


def locate_photos(
    model: "Model",
    paths: Paths,
    tags: Sequence[str] | None = None,
    threshold: float | None = None,
    exclude: Iterable[str] = (),
) -> Iterator[Located]:
    """`Model.locate`, one photo at a time."""
    threshold = THRESHOLD if threshold is None else threshold
    if not 0 <= threshold <= 1:
        raise TagimpError(f"the threshold is a score from 0 to 1, not {threshold}")
    names = model.part("localizer").config["shape"]["concepts"]
    chosen = _chosen(names, tags)
    photos = readable_photos(paths, exclude)

    import torch

    from tagimp.vision.patches import PatchVectors

    extractor = PatchVectors(model.backbone("localizer").networks[0])
    for first in progress(range(0, len(photos), PHOTOS_AT_ONCE), "locating", unit="batch"):
        batch = photos[first : first + PHOTOS_AT_ONCE]
        vectors = np.stack(extractor([open_photo(photo.path) for photo in batch])["vectors"])
        wanted = None if chosen is None else np.tile(chosen, (len(batch), 1))
        found = model.localizer.detect(torch.from_numpy(vectors).float(), wanted)
        found = found.where(found.values[:, 1] >= threshold)
        for row, (name, path) in enumerate(batch):
            size = upright_size(path)
            yield Located(name, [_in_pixels(box, names, size) for box in found[row]], size, path)


def _chosen(names: Sequence[str], tags: Sequence[str] | None) -> np.ndarray | None:
    if not tags:
        return None
    keys = [tag_key(tag) for tag in ([tags] if isinstance(tags, str) else tags)]
    if unknown := [key for key in keys if key not in names]:
        closest = close_spellings(unknown[0], names, cutoff=0.6)[:1]
        near = "".join(f"; did you mean {each}?" for each in closest)
        raise TagimpError(f"the model has no concept {unknown[0]!r}{near}")
    return np.isin(names, keys)


def _in_pixels(row: np.ndarray, names: Sequence[str], size: tuple[int, int]) -> FoundBox:
    left, top, right, bottom = (row[2:].astype(float) * (size * 2)).round(1).tolist()
    bbox = left, top, round(right - left, 1), round(bottom - top, 1)
    return FoundBox(names[int(row[0])], round(float(row[1]), 4), bbox)


class LocalizerBoxes(BoxSource):
    """The model's own localizer, which knows any vocabulary that it was trained on."""

    def __init__(self, threshold: float = THRESHOLD) -> None:
        self.threshold = threshold

    @cached_property
    def localizer(self) -> "PatchLocalizer":
        from tagimp.concepts.localizer import PatchLocalizer

        return PatchLocalizer.from_part(self.part("localizer"))

    def __call__(self, collection: Collection) -> Ragged:
        from tagimp.api.class_names import tag_ids_of_classes
        from tagimp.concepts.localizer import detect_all
        from tagimp.vision.backbone import Backbone
        from tagimp.vision.patches import CachedPatches

        network = Backbone(**self.part("localizer").config["backbone"]).networks[0]
        tag_ids = tag_ids_of_classes(self.localizer.shape["concepts"], collection.vocabulary)
        wanted = collection.matrix()[:, tag_ids.clip(0)].astype(bool).toarray() & (tag_ids >= 0)
        patches = CachedPatches(network, collection.paths)
        found = detect_all(self.localizer, patches, len(collection), wanted)
        found.values[:, 0] = tag_ids[found.values[:, 0].astype(int)]
        return own_boxes(collection, found, self.threshold)
