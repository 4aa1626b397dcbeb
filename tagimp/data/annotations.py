"""What the readers of annotation files share: names, splits, boxes, and finding the pixels."""

import gc
import math
import os
import posixpath
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from tagimp.data.collection import Box, Record
from tagimp.data.images import UnreadablePhotoError, stored_orientation, upright_size
from tagimp.errors import TagimpError

_SPLITS = {
    **dict.fromkeys(("train", "training", "restval"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_PROBES = 1000


def image_name(text: str) -> str:
    """One spelling for a path, however it was typed.

    Example:
        >>> image_name(" ./trip\\\\a.jpg")
        'trip/a.jpg'
    """
    return posixpath.normpath(text.strip().replace("\\", "/"))


def name_key(name: str) -> str:
    """The form in which names are compared. People type accents composed; macOS may not."""
    return unicodedata.normalize("NFC", image_name(name))


def split_name(text: str | None, where: object) -> str | None:
    if text and text.strip().lower() not in _SPLITS:
        raise TagimpError(f"{where}: the split {text!r} is not train, val or test")
    return _SPLITS[text.strip().lower()] if text else None


def attach_pixels(records: Sequence[Record], folders: Iterable[Path]) -> None:
    """Point `records` into the first of `folders` that holds any of them, if one does."""
    names = [record.name for record in records[:: len(records) // _PROBES + 1]]
    for folder in folders:
        if folder.is_dir() and any(os.path.isfile(_file(folder, name)) for name in names):
            for record in records:
                record.path = _file(folder, record.name)
            return


def _file(folder: Path, name: str) -> Path:
    if name.isascii():
        return folder / name
    forms = [name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)]
    return next(filter(os.path.isfile, (folder / form for form in forms)), folder / name)


def known_size(record: Record, where: object) -> tuple[float, float]:
    """The size that boxes are measured in: the annotated one, or else the picture's."""
    if record.size is None:
        if record.path is None:
            raise TagimpError(f"{where}: {record.name} has boxes, but no size and no picture")
        record.size = upright_size(record.path)
    return record.size


def valid_size(width: float | None, height: float | None) -> tuple[float, float] | None:
    return (width, height) if width and height and 0 < min(width, height) < math.inf else None


def shares(
    x0: float, y0: float, x1: float, y1: float, size: tuple[float, float]
) -> tuple[float, float, float, float]:
    """Left, top, right and bottom as shares of `size`, whichever way the box was dragged."""
    if x1 < x0:
        x0, x1 = x1, x0
    if y1 < y0:
        y0, y1 = y1, y0
    return x0 / size[0], y0 / size[1], x1 / size[0], y1 / size[1]


def turn_boxes_upright(record: Record) -> None:
    """Turn boxes that were drawn by a tool that ignores EXIF rotation.

    That shows in the annotated size, which is then landscape for a portrait photo or the reverse.
    """
    if not (record.path and record.size and record.boxes):
        return
    with suppress(OSError, UnreadablePhotoError):  # the step that needs its pixels will say so
        with record.path.open("rb") as file:
            if b"Exif" not in file.read(4096):
                return
        orientation, (width, height) = stored_orientation(record.path), upright_size(record.path)
        if orientation > 4 and (width - height) * (record.size[0] - record.size[1]) < 0:
            record.size = record.size[::-1]
            record.boxes = [_turned(box, orientation) for box in record.boxes]


def _turned(box: Box, orientation: int) -> Box:
    left, right = (1 - box.bottom, 1 - box.top) if orientation in (6, 7) else (box.top, box.bottom)
    top, bottom = (1 - box.right, 1 - box.left) if orientation in (7, 8) else (box.left, box.right)
    return Box(box.tag, left, top, right, bottom)


@contextmanager
def collector_paused() -> Iterator[None]:
    """While a million records pile up, the cycle collector would take most of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
