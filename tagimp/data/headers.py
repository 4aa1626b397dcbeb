"""The EXIF, IPTC and XMP blocks of an opened picture. A damaged block counts as absent."""

import os
from contextlib import suppress
from typing import Any

from PIL import ExifTags, Image, IptcImagePlugin, PngImagePlugin


def exif_of(image: Image.Image) -> dict[int, Any]:
    """The main EXIF tags and those of the exposure, by number."""
    tags: dict[int, Any] = {}
    _read_late_chunks(image)
    with suppress(Exception):
        exif = Image.Image.getexif(image)  # the PNG class's own method decodes the pixels
        for tag in (
            ExifTags.Base.Orientation,
            ExifTags.Base.ImageDescription,
            ExifTags.Base.DateTime,
        ):
            tags[tag] = exif.get(tag)
        tags.update(exif.get_ifd(ExifTags.IFD.Exif))
    return tags


def iptc_of(image: Image.Image) -> dict[int, list[bytes]]:
    """The values of each dataset in IPTC's application record, by number."""
    with suppress(Exception):
        return {
            number: [value for value in (values if isinstance(values, list) else [values]) if value]
            for (record, number), values in (IptcImagePlugin.getiptcinfo(image) or {}).items()  # type: ignore[arg-type]
            if record == 2
        }
    return {}


def xmp_of(image: Image.Image) -> bytes:
    _read_late_chunks(image)
    packet = image.info.get("xmp") or b""
    return packet.encode() if isinstance(packet, str) else bytes(packet)


def _read_late_chunks(image: Image.Image) -> None:
    """A PNG may keep its metadata behind the pixels, where Pillow looks only when decoding."""
    if not isinstance(image, PngImagePlugin.PngImageFile) or not image.tile or not image.fp:
        return
    with suppress(Exception):
        image.fp.seek(image.tile[0].offset - 8)
        stream = PngImagePlugin.PngStream(image.fp)
        while (chunk := stream.read())[0] != b"IEND":
            kind, start, length = chunk
            if kind in (b"iTXt", b"zTXt", b"tEXt", b"eXIf"):
                stream.call(kind, start, length)
                image.info.update(stream.im_info)
            image.fp.seek(start + length + 4, os.SEEK_SET)
