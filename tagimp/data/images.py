"""Reading a photo as it looks: upright, in RGB, and no larger than needed."""

from pathlib import Path

from PIL import Image, ImageOps

from tagimp.errors import TagimpError
from tagimp.store.cache import digest

WORKING_SIZE = 320


class UnreadablePhotoError(TagimpError):
    """A file that is not a whole picture."""


def open_photo(path: Path, size: int = WORKING_SIZE) -> Image.Image:
    """Decode `path`, shrunk by a whole factor that leaves both sides at least `size` pixels."""
    try:
        with Image.open(path) as image:
            image.draft("RGB", (size, size))
            picture = ImageOps.exif_transpose(image).convert("RGB")
    except OSError as error:
        raise UnreadablePhotoError(f"cannot read {path}: {error}") from None
    factor = min(picture.size) // size
    return picture.reduce(factor) if factor > 1 else picture


def picture_key(picture: Image.Image) -> str:
    """A hash of the pixels, which moving the file or editing its keywords does not change."""
    return digest(picture.size, picture.tobytes())
