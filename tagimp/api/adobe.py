"""Adobe Stock's upload CSV, with the keywords in order of importance."""

import csv
import io
import logging
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from tagimp.data.spreadsheet import as_text
from tagimp.data.tags import distinct_tags, tag_key
from tagimp.errors import TagimpError

if TYPE_CHECKING:
    from tagimp.api.ranking import RankedTags

log = logging.getLogger(__name__)

HEADER = ("Filename", "Title", "Keywords")
MAX_KEYWORDS = 49
MAX_ROWS = 5000  # the header among them, since Adobe does not say whether it counts
MAX_BYTES = 1_000_000
MAX_TITLE = 70
MAX_FILENAME = 30


def adobe_files(ranked: Iterable["RankedTags"]) -> list[str]:
    """The text of as many CSV files as Adobe's limits call for."""
    photos = list(ranked)
    names = [os.path.basename(photo.image) for photo in photos]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        both = [photo.image for photo, name in zip(photos, names, strict=True) if name == twice[0]]
        raise TagimpError(
            f"{both[0]} and {both[1]} have one file name, which is all that Adobe Stock goes by; "
            "rename one, or rank each folder on its own"
        )
    titles, keywords = list(map(_title, photos)), list(map(_keywords, photos))
    for problem, has_it in {
        "no title, which Adobe Stock requires": [not title for title in titles],
        f"a title that was cut to {MAX_TITLE} characters": [len(t) > MAX_TITLE for t in titles],
        f"a file name above Adobe's {MAX_FILENAME} characters": [
            len(n) > MAX_FILENAME for n in names
        ],
        f"over {MAX_KEYWORDS} keywords, of which the last were left out": [
            len(own) > MAX_KEYWORDS for own in keywords
        ],
        "a file name that a spreadsheet would run as a formula, so it is behind an apostrophe": [
            as_text(name) != name for name in names
        ],
    }.items():
        if any(has_it):
            first = names[has_it.index(True)]
            log.warning("%d photos have %s (the first is %s)", sum(has_it), problem, first)
    return _split(
        _line([name, _shortened(title), ", ".join(own[:MAX_KEYWORDS])])
        for name, title, own in zip(names, titles, keywords, strict=True)
    )


def _title(photo: "RankedTags") -> str:
    return _without_commas(photo.metadata.title or next(iter(photo.metadata.captions), ""))


def _keywords(photo: "RankedTags") -> tuple[str, ...]:
    """Only those meant for export: the ranked ones, then the upper levels of hierarchies."""
    public = set(map(tag_key, photo.metadata.exportable))
    ordered = (tag for tag in (*photo.tags, *photo.metadata.exportable) if tag_key(tag) in public)
    return distinct_tags(map(_without_commas, ordered))


def _without_commas(text: str) -> str:
    return " ".join(text.replace(",", " ").split())


def _shortened(title: str) -> str:
    if len(title) <= MAX_TITLE:
        return title
    return title[: MAX_TITLE + 1].rpartition(" ")[0] or title[:MAX_TITLE]


def _line(cells: Sequence[str]) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(map(as_text, cells))
    return text.getvalue()


def _split(lines: Iterable[str]) -> list[str]:
    header = _line(HEADER)
    files, size = [[header]], len(header)
    for line in lines:
        length = len(line.encode(errors="replace"))
        if len(files[-1]) == MAX_ROWS or size + length > MAX_BYTES:
            files.append([header])
            size = len(header)
        files[-1].append(line)
        size += length
    return ["".join(file) for file in files]
