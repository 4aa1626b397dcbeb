"""PASCAL VOC's XML files, with a table of captions beside them."""

import math
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring

from tagimp.data.annotations import (
    image_name,
    known_size,
    name_key,
    shares,
    turn_boxes_upright,
    valid_size,
)
from tagimp.data.collection import Box, Collection, Record
from tagimp.data.table import table_records
from tagimp.data.text_file import read_bytes
from tagimp.data.walk import PHOTO_SUFFIXES, find_photos
from tagimp.errors import TagimpError
from tagimp.progress import progress

MAX_XML_MEGABYTES = 50
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".jsonl", ".txt")


def read_voc(root: Path | str) -> Collection:
    """Read `Annotations/*.xml`, and `JPEGImages/` and the table `captions.*` if they are there."""
    root = Path(root)
    entries = {path.name.lower(): path for path in root.glob("*")}
    files = sorted(entries.get("annotations", root / "Annotations").glob("[!.]*.[xX][mM][lL]"))
    if not files:
        raise TagimpError(
            f"{root} {'has no Annotations/*.xml' if root.exists() else 'does not exist'}"
        )
    folder = entries.get("jpegimages") or entries.get("images")
    names = [photo.name for photo in find_photos(folder).photos] if folder else []
    photos = {_stem(name): name for name in names}

    records = {}
    for path in progress(files, "annotations", unit="file"):
        tree = _parse(path)
        # Renaming a photo and its XML file leaves the old <filename> inside.
        given = PurePosixPath(image_name(tree.findtext("filename") or "")).name
        name = photos.get(name_key(path.stem)) or photos.get(_stem(given))
        name = name or (given if PurePosixPath(given).suffix else f"{given or path.stem}.jpg")
        record = Record(name, folder / name if folder and photos else None, source_id=path.stem)
        _add_objects(record, tree, path)
        records[name_key(path.stem)] = record

    tables = [entries[name] for s in _TABLE_SUFFIXES if (name := f"captions{s}") in entries]
    if len(tables) > 1:
        raise TagimpError(f"{root} has both {tables[0].name} and {tables[1].name}; keep one")
    for table in tables:
        _add_table({_stem(record.name): record for record in records.values()} | records, table)
    return Collection.of(sorted(records.values(), key=lambda record: record.name))


def _stem(name: str) -> str:
    path = PurePosixPath(name_key(name))
    return path.stem if path.suffix.lower() in PHOTO_SUFFIXES else path.name


def _parse(path: Path) -> Element:
    try:
        tree = fromstring(read_bytes(path, MAX_XML_MEGABYTES).lstrip())
    except (SyntaxError, ValueError, LookupError) as error:
        raise TagimpError(f"{path} is not valid XML: {error}") from None
    for element in tree.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    if tree.tag != "annotation":
        raise TagimpError(f"{path} is not in VOC's format: it holds <{tree.tag}>, not <annotation>")
    return tree


def _add_objects(record: Record, tree: Element, path: Path) -> None:
    record.size = valid_size(
        *(_number(tree, f"size/{side}", path, "0") for side in ("width", "height"))
    )
    for element in tree.iterfind("object"):  # only direct children: a <part> has a name and box too
        tag = (element.findtext("name") or "").strip()
        if not tag:
            raise TagimpError(f"{path}: an <object> has no <name>")
        box = element.find("bndbox")
        if box is None:
            record.tags.append(tag)
            continue
        x0, x1 = sorted(_number(box, side, path) for side in ("xmin", "xmax"))
        y0, y1 = sorted(_number(box, side, path) for side in ("ymin", "ymax"))
        # VOC counts pixels from 1, and includes both ends.
        record.boxes.append(Box(tag, *shares(x0 - 1, y0 - 1, x1, y1, known_size(record, path))))
    turn_boxes_upright(record)


def _number(parent: Element, name: str, path: Path, default: str = "") -> float:
    text = (parent.findtext(name) or "").strip() or default
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise TagimpError(f"{path}: <{name}> is {text!r}, not a number")
    return number


def _add_table(by_stem: dict[str, Record], table: Path) -> None:
    for row in table_records(table):
        record = by_stem.get(_stem(row.name))
        if record is None:
            raise TagimpError(f"{table} refers to the image {row.name}, which has no XML file")
        record.tags += row.tags
        record.captions += row.captions
        record.scene = row.scene or record.scene
        record.split = row.split or record.split
