"""The keywords, captions, title and date that a photo carries, inside it or in sidecars."""

import logging
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from PIL import ExifTags, Image

from tagimp.data.formats import UnreadablePhotoError, opened
from tagimp.data.headers import exif_of, iptc_of, xmp_of
from tagimp.data.tags import distinct_tags, tag_key
from tagimp.data.walk import RAW_SUFFIXES
from tagimp.data.xmp import read_xmp

log = logging.getLogger(__name__)

MAX_SIDECAR_BYTES = 50_000_000

Fields = dict[str, list[str]]

_IPTC = {5: "title", 25: "keywords", 55: "date", 60: "time", 120: "caption"}
_IPTC_KEYWORD_BYTES = 64
_EXIF = ("ImageDescription", "DateTimeOriginal", "DateTimeDigitized", "DateTime")
_DATES = (
    "exif:DateTimeOriginal",
    "photoshop:DateCreated",
    "EXIF:DateTimeOriginal",
    "IPTC:date",
    "xmp:CreateDate",
    "EXIF:DateTimeDigitized",
    "EXIF:DateTime",
)
_DATE = re.compile(r"(\d{4})(?:[-:/]?(\d\d)(?:[-:/]?(\d\d)(?:[T ](\d\d):?(\d\d)(?::?(\d\d))?)?)?)?")
_BOOKKEEPING = {"darktable", "_digikam_internal_tags_"}  # roots of the editors' own hierarchies
_CAMERA_CAPTION = re.compile(r"[A-Z ]*DIGITAL CAMERA|SONY DSC|DCIM[\\/\d].*|default")


class Metadata(NamedTuple):
    """What a photo says about itself, in the user's spelling and order.

    Attributes:
        keywords: Those to rank: plain keywords, and the leaves of hierarchies.
        exportable: Those in `dc:subject` or IPTC, ancestors too. The rest may be private.
        ancestors: The upper levels of hierarchies, which can be searched but are not ranked.
        taken: The time on the camera's clock, without a zone.
    """

    keywords: tuple[str, ...] = ()
    exportable: tuple[str, ...] = ()
    ancestors: tuple[str, ...] = ()
    captions: tuple[str, ...] = ()
    title: str | None = None
    taken: datetime | None = None


def read_metadata(path: Path | str, sidecars: Iterable[Path | str] = ()) -> Metadata:
    """Read a photo's header and its `sidecars`, as `find_photos` or `find_sidecars` order them.

    The keywords, the captions, the title and the date each come from the first file that has
    them, the photo itself being last, so a keyword removed in a sidecar stays removed.

    Raises:
        UnreadablePhotoError: If the photo cannot be opened. A damaged sidecar is only named.
    """
    sources = [_interpret(_sidecar_fields(Path(sidecar))) for sidecar in sidecars]
    sources.append(_interpret(_embedded_fields(Path(path))))
    tagged = next((source for source in sources if source.keywords), Metadata())
    return tagged._replace(
        captions=next((source.captions for source in sources if source.captions), ()),
        title=next((source.title for source in sources if source.title), None),
        taken=next((source.taken for source in sources if source.taken), None),
    )


def _sidecar_fields(path: Path) -> Fields:
    try:
        if path.suffix.lower() in RAW_SUFFIXES:
            return _embedded_fields(path)
        if path.stat().st_size <= MAX_SIDECAR_BYTES:
            return _xmp_fields(path.read_bytes(), path)
        log.warning("Ignored %s: it is above %d MB", path, MAX_SIDECAR_BYTES // 10**6)
    except (OSError, UnreadablePhotoError) as error:
        log.warning("Ignored the sidecar %s: %s", path, getattr(error, "strerror", error))
    return {}


def _xmp_fields(packet: bytes, path: Path) -> Fields:
    try:
        return read_xmp(packet) if packet else {}
    except (SyntaxError, ValueError, LookupError) as error:
        log.warning("Ignored the damaged XMP in %s: %s", path, error)
        return {}


def _embedded_fields(path: Path) -> Fields:
    with opened(path) as image:
        fields = _picture_fields(image, path)
    if path.suffix.lower() in RAW_SUFFIXES:  # that was the preview; most RAWs have a TIFF header
        with suppress(Exception), Image.open(path, formats=["TIFF"]) as container:
            fields |= _picture_fields(container, path)
    return fields


def _picture_fields(image: Image.Image, path: Path) -> Fields:
    exif, iptc = exif_of(image), iptc_of(image)
    blocks = {f"IPTC:{name}": iptc.get(number, []) for number, name in _IPTC.items()}
    blocks |= {f"EXIF:{name}": [exif.get(ExifTags.Base[name])] for name in _EXIF}  # type: ignore[list-item]
    fields = {name: list(filter(None, map(_text, values))) for name, values in blocks.items()}
    if fields["IPTC:time"]:
        fields["IPTC:date"] = [f"{day}T{fields['IPTC:time'][0]}" for day in fields["IPTC:date"]]
    return {name: texts for name, texts in fields.items() if texts} | _xmp_fields(
        xmp_of(image), path
    )


def _text(value: object) -> str:
    """IPTC and EXIF text is UTF-8 or, from older programs, Latin-1; few files say which."""
    if isinstance(value, str):
        value = value.encode("latin-1", "replace")  # as Pillow found it
    if not isinstance(value, bytes):
        return ""
    value = value.partition(b"\0")[0]
    try:
        return value.decode().strip()
    except UnicodeDecodeError:
        return value.decode("cp1252", "replace").strip()


def _interpret(fields: Fields) -> Metadata:
    def texts(*names: str) -> list[str]:
        return [text for name in names for text in fields.get(name, [])[:1]]

    descriptions = texts("dc:description", "IPTC:caption", "EXIF:ImageDescription")
    written = [text for text in descriptions if not _CAMERA_CAPTION.fullmatch(text)]
    return Metadata(
        *_keywords(fields),
        captions=tuple(dict.fromkeys(written[:1] + texts("Iptc4xmpCore:AltTextAccessibility"))),
        title=next(iter(texts("dc:title", "IPTC:title")), None),
        taken=next(filter(None, map(_date, texts(*_DATES))), None),
    )


def _keywords(fields: Fields) -> tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...]]:
    """The keywords to rank, those to export, and the ancestors."""
    subjects = fields.get("dc:subject", [])
    cut_short = {s.encode()[:_IPTC_KEYWORD_BYTES].decode(errors="ignore").strip() for s in subjects}
    flat = subjects + [text for text in fields.get("IPTC:keywords", []) if text not in cut_short]
    paths = _paths([*fields.get("lr:hierarchicalSubject", []), *(t for t in flat if "|" in t)], "|")
    known = {"/".join(path) for path in paths}  # where `|` shows that a `/` is part of a name
    paths += _paths([text for text in fields.get("digiKam:TagsList", []) if text not in known], "/")

    own = [path for path in paths if tag_key(path[0]) not in _BOOKKEEPING]
    noise = _keys(*paths).difference(_keys(*own))
    inner = {tuple(map(tag_key, path[:depth])) for path in own for depth in range(1, len(path))}
    leaves = [path[-1] for path in own if tuple(map(tag_key, path)) not in inner]
    upper = _keys(*inner).difference(_keys(leaves))
    exportable = distinct_tags(p[-1] for p in _paths(flat, "|") if tag_key(p[-1]) not in noise)
    return (
        distinct_tags(tag for tag in (*exportable, *leaves) if tag_key(tag) not in upper),
        exportable,
        distinct_tags(tag for path in own for tag in path if tag_key(tag) in upper),
    )


def _paths(texts: Iterable[str], separator: str) -> list[tuple[str, ...]]:
    paths = (tuple(filter(None, map(str.strip, text.split(separator)))) for text in texts)
    return [path for path in paths if path]


def _keys(*groups: Iterable[str]) -> set[str]:
    return {tag_key(tag) for group in groups for tag in group}


def _date(text: str) -> datetime | None:
    """Read EXIF's, IPTC's or XMP's form. An unset camera writes zeros or blanks."""
    if match := _DATE.match(text):
        year, month, day, hour, minute, second = (int(part or 0) for part in match.groups())
        with suppress(ValueError):
            return datetime(year, month or 1, day or 1, hour, minute, second)
    return None
