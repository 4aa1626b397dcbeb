"""COCO annotations, in the official layout or as one plain pair of files, and COCO results."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta, Struct

from tagimp.data.annotations import (
    attach_pixels,
    collector_paused,
    image_name,
    known_size,
    name_key,
    shares,
    turn_boxes_upright,
    valid_size,
)
from tagimp.data.collection import Box, Collection, Record
from tagimp.data.json_file import read_json
from tagimp.data.ragged import Ragged
from tagimp.errors import TagimpError

log = logging.getLogger(__name__)

Id = int | str  # compared as text, so that 7 in one file is "7" in another
Finite = Annotated[float, Meta(ge=-1e30, le=1e30)]


class _Image(Struct):
    id: Id
    file_name: str
    width: int | float | None = None
    height: int | float | None = None
    scene: str | None = None
    coco_url: str | None = None


class _Category(Struct):
    id: Id
    name: Annotated[str, Meta(pattern=r"\S")]


class _Instance(Struct):
    image_id: Id
    category_id: Id
    bbox: tuple[Finite, ...] | None = None


class _Caption(Struct):
    image_id: Id
    caption: str | None


class _Instances(Struct):
    images: list[_Image]
    annotations: list[_Instance]
    categories: list[_Category]


class _Captions(Struct):
    annotations: list[_Caption]
    images: tuple[_Image, ...] = ()


class _Result(Struct):
    image_id: Id
    category_id: Id
    bbox: tuple[Finite, Finite, Finite, Finite]
    score: Finite


class _Part(NamedTuple):
    instances: Path | None
    captions: Path | None
    folders: list[Path]
    split: str | None = None


def read_coco(root: Path | str, parts: Sequence[str] = ("val",)) -> Collection:
    """Read `annotations/{instances,captions}.json` or, in an official copy, pool its `parts`."""
    records: list[Record] = []
    category_ids: dict[str, Id] = {}
    with collector_paused():
        for part in _find_parts(Path(root), [parts] if isinstance(parts, str) else parts):
            records += _read_part(part, category_ids)
        if not records:
            raise TagimpError(f"the annotations in {root} list no images")
        return Collection.of(sorted(records, key=lambda record: record.name), category_ids)


def read_coco_results(path: Path | str, collection: Collection) -> Ragged:
    """Each image's detections, as rows of tag id, score, left, top, right, bottom."""
    rows = {str(record.source_id): row for row, record in enumerate(collection.records)}
    if len(rows) < len(collection):
        raise TagimpError(f"{path} names images by id, but these images have no distinct ids")
    positions = {tag: position for position, tag in enumerate(collection.vocabulary)}
    tags = {str(id_): positions[tag] for tag, id_ in collection.category_ids.items()}
    found: list[list] = [[] for _ in collection.records]
    with collector_paused():
        results = read_json(Path(path), list[_Result], "COCO's results format")
        for result in results:
            if str(result.category_id) not in tags:
                raise _unknown(path, "category", result.category_id)
            if (row := rows.get(str(result.image_id))) is not None:
                corners = _corners(result.bbox, collection.records[row], path)
                found[row].append((tags[str(result.category_id)], result.score, *corners))
    detections = Ragged.of(found, np.float32, width=6)
    if results and not len(detections.values):
        raise _unknown(path, "image", results[0].image_id)
    if others := len(results) - len(detections.values):
        log.info("Left out %d detections in %s that are of other images", others, path)
    detections.values[:, 2:] = detections.values[:, 2:].clip(0, 1)
    return detections


def _find_parts(root: Path, parts: Sequence[str]) -> list[_Part]:
    if not root.is_dir():
        problem = "is a file; give the folder that holds annotations/" if root.exists() else ""
        raise TagimpError(f"{root} {problem or 'does not exist'}")

    def files(ending: str) -> tuple[Path | None, Path | None]:
        instances, captions = (
            max(root.glob(f"annotations/{kind}{ending}.json"), default=None)
            for kind in ("instances", "captions")
        )
        return instances, captions

    if any(plain := files("")):
        return [_Part(*plain, [root / "images", root])]
    found = []
    for part in dict.fromkeys(parts):
        name = next((n for n in (f"{part}2017", f"{part}2014", part) if any(files(f"_{n}"))), None)
        if name is None:
            raise TagimpError(
                f"{root} has neither annotations/instances.json "
                f"nor annotations/instances_{part}2017.json"
            )
        folders = [root / name, root / "images" / name, root / "images", root]
        split = part if len(parts) > 1 and part in ("train", "val", "test") else None
        found.append(_Part(*files(f"_{name}"), folders, split))
    return found


def _read_part(part: _Part, category_ids: dict[str, Id]) -> list[Record]:
    instances, captions = _Instances([], [], []), _Captions([])
    if part.instances:
        instances = read_json(part.instances, _Instances, "COCO's format")
    if part.captions:
        captions = read_json(part.captions, _Captions, "COCO's format")

    listed: dict[str, _Image] = {}
    for path, images in (part.instances, instances.images), (part.captions, captions.images):
        for image in images:
            first = listed.setdefault(str(image.id), image).file_name
            if first != image.file_name and name_key(first) != name_key(image.file_name):
                raise TagimpError(f"{path}: the id {image.id} is {first} and {image.file_name}")
    records = {id_: _record(image, part.split) for id_, image in listed.items()}
    attach_pixels(list(records.values()), part.folders)

    _add_boxes(instances, records, part.instances)
    for note in captions.annotations:
        if (record := records.get(str(note.image_id))) is None:
            raise _unknown(part.captions, "image", note.image_id)
        if text := (note.caption or "").strip():
            record.captions.append(text)
    for id_, image in listed.items():
        if not image.coco_url:  # COCO's own boxes need no look at 123,000 headers
            turn_boxes_upright(records[id_])
    category_ids.update({category.name: category.id for category in instances.categories})
    return list(records.values())


def _record(image: _Image, split: str | None) -> Record:
    name, size = image_name(image.file_name), valid_size(image.width, image.height)
    return Record(name, scene=image.scene, size=size, source_id=image.id, split=split)


def _add_boxes(instances: _Instances, records: dict[str, Record], path: Path | None) -> None:
    tags: dict[str, str] = {}
    for category in instances.categories:
        if (first := tags.setdefault(str(category.id), category.name)) != category.name:
            raise TagimpError(f"{path}: the id {category.id} is {first!r} and {category.name!r}")
    for note in instances.annotations:
        if (record := records.get(str(note.image_id))) is None:
            raise _unknown(path, "image", note.image_id)
        if (tag := tags.get(str(note.category_id))) is None:
            raise _unknown(path, "category", note.category_id)
        if note.bbox:
            record.boxes.append(Box(tag, *_corners(note.bbox, record, path)))
        else:
            record.tags.append(tag)


def _corners(bbox: Sequence[float], record: Record, path: object) -> tuple[float, ...]:
    if len(bbox) != 4:
        raise TagimpError(f"{path}: a bbox of image {record.source_id} is not [x, y, w, h]")
    x, y, width, height = bbox
    return shares(x, y, x + width, y + height, record.size or known_size(record, path))


def _unknown(path: object, kind: str, id_: Id) -> TagimpError:
    return TagimpError(f"{path} refers to the unknown {kind} id {id_!r}")
