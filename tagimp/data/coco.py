"""COCO annotations, in the official layout or as one plain pair of files, and COCO results."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tagimp.data.collection import Box, Collection, Record
from tagimp.data.json_file import read_json
from tagimp.data.ragged import Ragged
from tagimp.errors import TagimpError


class _Part(NamedTuple):
    instances: Path | None
    captions: Path | None
    pixels: Path | None


def read_coco(root: Path | str, parts: Sequence[str] = ("val",)) -> Collection:
    """Read `annotations/{instances,captions}.json` or, in an official copy, pool its `parts`."""
    records: list[Record] = []
    category_ids: dict[str, Any] = {}
    gc.disable()
    try:
        for part in _find_parts(Path(root), parts):
            images: dict[str, Record] = {}
            for path in filter(None, (part.instances, part.captions)):
                data = read_json(path)
                with _explained(path):
                    _add(data, path, part.pixels, images, category_ids)
            records += images.values()
        return Collection.of(sorted(records, key=lambda record: record.name), category_ids)
    finally:
        gc.enable()


def read_coco_results(path: Path | str, collection: Collection) -> Ragged:
    """Each image's detections, as rows of tag id, score, left, top, right, bottom."""
    path = Path(path)
    rows = {str(record.source_id): row for row, record in enumerate(collection.records)}
    tags = {str(id_): collection.vocabulary.index(t) for t, id_ in collection.category_ids.items()}
    found: list[list] = [[] for _ in collection.records]
    with _explained(path):
        for result in read_json(path):
            row = rows.get(str(result["image_id"]))
            if row is not None:
                corners = _corners(result["bbox"], collection.records[row])
                found[row].append((tags[str(result["category_id"])], result["score"], *corners))
    detections = Ragged.of(found, np.float32, width=6)
    detections.values[:, 2:] = detections.values[:, 2:].clip(0, 1)
    return detections


def _find_parts(root: Path, parts: Sequence[str]) -> list[_Part]:
    if not root.is_dir():
        raise TagimpError(f"the folder {root} does not exist")

    def first(*patterns: str) -> Path | None:
        return next((path for pattern in patterns for path in sorted(root.glob(pattern))), None)

    plain = _Part(
        first("annotations/instances.json"), first("annotations/captions.json"), first("images")
    )
    if plain.instances or plain.captions:
        return [plain]
    found = []
    for part in parts:
        files = [first(f"annotations/{kind}_{part}*.json") for kind in ("instances", "captions")]
        if not any(files):
            raise TagimpError(f"{root} has no annotations/instances_{part}2017.json")
        found.append(_Part(*files, first(f"{part}20??", f"images/{part}20??")))
    return found


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, ValueError) as error:
        raise TagimpError(f"{path} is not in COCO format: {error!r}") from None


def _add(
    data: Any, path: Path, pixels: Path | None, images: dict[str, Record], category_ids: dict
) -> None:
    for image in data["images"]:
        name = image["file_name"]
        if str(image["id"]) not in images:
            images[str(image["id"])] = Record(
                name,
                pixels and pixels / name,
                scene=image.get("scene"),
                size=(image["width"], image["height"]),
                source_id=image["id"],
            )
    names = {str(category["id"]): category["name"] for category in data.get("categories", ())}
    category_ids.update(
        {category["name"]: category["id"] for category in data.get("categories", ())}
    )
    for note in data["annotations"]:
        record = images[str(note["image_id"])]
        if "caption" in note:
            record.captions.append(note["caption"].strip())
        else:
            record.boxes.append(
                Box(names[str(note["category_id"])], *_corners(note["bbox"], record))
            )


def _corners(bbox: Sequence[float], record: Record) -> tuple[float, float, float, float]:
    x, y, w, h = bbox
    width, height = record.size or (0, 0)
    return x / width, y / height, (x + w) / width, (y + h) / height
