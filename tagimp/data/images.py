"""Reading a photo as it looks: upright, in RGB, and no larger than needed."""

import io
import os
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image

from tagimp.data.formats import MAX_PIXELS, UnreadablePhotoError, opened
from tagimp.data.headers import exif_of
from tagimp.store.cache import ArrayCache, digest

__all__ = [
    "MAX_PIXELS",
    "WORKING_SIZE",
    "UnreadablePhotoError",
    "check_photo",
    "open_photo",
    "picture_key",
    "stored_orientation",
    "upright_size",
]

WORKING_SIZE = 320

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_ENDINGS = {"JPEG": b"\xff\xd9", "MPO": b"\xff\xd9", "PNG": b"IEND\xaeB`\x82"}


def open_photo(source: Path | str | BinaryIO, size: int = WORKING_SIZE) -> Image.Image:
    """Decode `source`, shrunk by a whole factor that leaves both sides at least `size` pixels.

    Raises:
        UnreadablePhotoError: If it is missing, damaged, no picture, or above `MAX_PIXELS`.
    """
    with opened(source) as image:
        orientation = _orientation(image)
        image.draft("RGB", (size, size))
        image.load()
        picture = _as_rgb(image)
        if orientation in _TURNS:
            picture = picture.transpose(_TURNS[orientation])
        factor = min(picture.size) // size
        picture = picture.reduce(factor) if factor > 1 else picture.copy()
    picture.info = {}  # or other libraries would turn it a second time
    return picture


def upright_size(source: Path | str | BinaryIO) -> tuple[int, int]:
    """The full width and height as the photo is seen, from its header; for a RAW, its preview's."""
    with opened(source) as image:
        return (image.height, image.width) if _orientation(image) > 4 else image.size


def stored_orientation(path: Path) -> int:
    """The EXIF orientation that `open_photo` undoes, from 1 to 8."""
    with opened(path) as image:
        return _orientation(image)


def picture_key(picture: Image.Image) -> str:
    """A hash of the pixels, which moving the file or editing its keywords does not change."""
    return digest(picture.size, picture.tobytes())


def check_photo(path: Path) -> None:
    """Raise `UnreadablePhotoError` for a file that is cut short, decoding it only if need be."""
    with opened(path) as image, path.open("rb") as file:
        ending = _ENDINGS.get(image.format or "")
        file.seek(-len(ending or b""), os.SEEK_END)
        if file.read() == ending:
            return
        stat = path.stat()
    whole = ArrayCache("whole photos")
    key = digest(str(path.resolve()), stat.st_size, stat.st_mtime_ns)
    if key not in whole:
        open_photo(path)
        whole[key] = np.array(True)


def _orientation(image: Image.Image) -> int:
    if image.format == "TIFF":
        return 1  # Pillow turns these itself
    orientation = exif_of(image).get(ExifTags.Base.Orientation)
    return orientation if orientation in _TURNS else 1


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        return _as_8_bit(image).convert("RGB")
    if image.has_transparency_data:
        layer, paper = image.convert("RGBA"), Image.new("RGB", image.size, "white")
        paper.paste(layer, mask=layer)
        return paper
    if image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        from PIL import ImageCms

        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            image = (
                ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB")
                or image
            )
    return image if image.mode == "RGB" else image.convert("RGB")


def _as_8_bit(grey: Image.Image) -> Image.Image:
    """Pillow's own conversion clips at 255, which turns a 16-bit photo white."""
    values = np.nan_to_num(np.asarray(grey), posinf=0)
    if grey.mode.startswith("I;16"):
        return Image.fromarray((values >> 8).astype(np.uint8))
    brightest = float(values.max())  # 32-bit files do not say where white is
    white = next((level for level in (1, 255, 65535) if brightest <= level), brightest)
    return Image.fromarray((values.clip(0) * np.float32(255 / white)).round().astype(np.uint8))
