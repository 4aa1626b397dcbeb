"""A table of images with their tags, scenes, captions and splits."""

import ast
import logging
import os
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tagimp.data.annotations import (
    attach_pixels,
    collector_paused,
    image_name,
    name_key,
    split_name,
)
from tagimp.data.collection import Collection, Record
from tagimp.data.rows import Row, read_rows
from tagimp.data.tags import distinct_tags, tag_key
from tagimp.errors import TagimpError

log = logging.getLogger(__name__)

COLUMNS = {
    "image": ("images", "image name", "image path", "path", "source file", "file name", "file"),
    "tags": ("keywords",),
    "tag": ("keyword",),
    "scene": (),
    "caption": ("captions", "sentence", "description"),
    "split": (),
    "title": (),
}


def read_table(root: Path | str) -> Collection:
    """Read the file `root`. Images are relative to it, and keep the order of their first rows."""
    path = Path(root)
    with collector_paused():
        records = table_records(path)
        attach_pixels(records, [path.parent, path.parent / "images"])
        if gone := [r.name for r in records if r.path and not os.path.isfile(r.path)]:
            log.warning("%s: no file for %d images (the first is %s)", path, len(gone), gone[0])
        return Collection.of(records)


def table_records(path: Path) -> list[Record]:
    """One record for each image in the table, without its pixels."""
    by_image: dict[str, list[Row]] = {}
    for row in read_rows(path, COLUMNS, required=["image"]):
        if not (name := row.text("image")):
            raise TagimpError(f"{row.where}: the image is missing; name it on each of its rows")
        by_image.setdefault(name_key(name), []).append(row)
    if not by_image:
        raise TagimpError(f"{path} has no rows below its header")
    # Where an image's tags are spread over rows, a comma in `tag` is part of a name.
    tag_a_row = any(len({tuple(r.texts("tag")) for r in rows}) > 1 for rows in by_image.values())
    return [_record(rows, tag_a_row) for rows in by_image.values()]


def split_tags(text: str) -> list[str]:
    """The tags in a cell: on lines, and between `;` or `|` if it has any, else between commas.

    Example:
        >>> split_tags('dog, "Washington, D.C."'), split_tags("dog; Washington, D.C.")
        (['dog', 'Washington, D.C.'], ['dog', 'Washington, D.C.'])
    """
    if re.fullmatch(r"""\[\s*(['"].*['"]\s*)?\]""", text, re.DOTALL):  # a list, as pandas saves it
        with suppress(ValueError, SyntaxError):
            return [str(tag) for tag in ast.literal_eval(text)]
    quoted = r'["“]([^"“”]*)["”]'
    marks = "\r\n" + (";|" if re.search("[;|]", re.sub(quoted, "", text)) else ",，、")
    found = re.findall(rf"{quoted}\s*(?=[{marks}]|$)|([^{marks}\s][^{marks}]*)", text)
    return [tag for inside, bare in found if (tag := (inside or bare).strip(" \t\xa0,"))]


def _record(rows: Sequence[Row], tag_a_row: bool) -> Record:
    name = image_name(rows[0].text("image"))
    record = Record(name)
    said: Counter[tuple] = Counter()
    kept: Counter[str] = Counter()
    for row in rows:
        tags = row.texts("tag") if tag_a_row else _listed(row, "tag")
        tags += _listed(row, "tags")
        record.tags += tags
        # A caption repeated beside each tag is one caption; two people may also write the same.
        for caption in row.texts("caption"):
            said[caption, *tags] += 1
            if said[caption, *tags] > kept[caption]:
                kept[caption] += 1
                record.captions.append(caption)
        record.title = record.title or next(iter(row.texts("title")), None)
        split = split_name(row.text("split"), row.where)
        record.scene = _agreed(record.scene, row.text("scene"), f"{row.where}: {name}'s scene")
        record.split = _agreed(record.split, split, f"{row.where}: {name}'s split")
    record.tags = list(distinct_tags(record.tags))
    return record


def _listed(row: Row, column: str) -> list[str]:
    cells = row.cells.get(column, ())
    return [tag for cell in cells for tag in (split_tags(cell) if isinstance(cell, str) else cell)]


def _agreed(earlier: str | None, later: str | None, what: str) -> str | None:
    if earlier and later and tag_key(earlier) != tag_key(later):
        raise TagimpError(f"{what} is {later!r} here, but {earlier!r} above")
    return earlier or later or None
