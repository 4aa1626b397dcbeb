"""Opening a picture file by what it holds, whatever its name says, before any pixel is decoded."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

from PIL import ExifTags, Image, UnidentifiedImageError

from tagimp.data.walk import RAW_SUFFIXES
from tagimp.errors import TagimpError

MAX_PIXELS = 200_000_000
# Not all that Pillow knows: some of its readers accept any bytes, and one starts Ghostscript.
_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "PPM", "TIFF", "WEBP", "AVIF", "JPEG2000")
_EXIF_ORIENTATION_OF_FLIP = (1, 2, 4, 3, 5, 8, 6, 7)  # LibRaw numbers them its own way

Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2  # Pillow warns above this, and refuses above twice this
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.\w+ImagePlugin")  # odd EXIF


class UnreadablePhotoError(TagimpError):
    """A file that is not a whole picture. `reason` is the message without the file's name."""

    def __init__(self, message: str, reason: str = "") -> None:
        super().__init__(message)
        self.reason = reason or message


@contextmanager
def opened(source: Path | str | BinaryIO) -> Iterator[Image.Image]:
    """Yield the picture, not yet decoded; for a camera RAW, its preview.

    Raises:
        UnreadablePhotoError: For whatever fails here or, while decoding, in the block.
    """
    path = Path(source) if isinstance(source, Path | str) else None
    try:
        with open(source, "rb") if isinstance(source, Path | str) else nullcontext(source) as file:
            image = _identify(file, path)
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield image
    except Exception as error:  # on damaged files, decoders raise nearly every type
        reason = _reason(error)
        raise UnreadablePhotoError(f"cannot read {path or 'the photo'}: {reason}", reason) from None


def _reason(error: Exception) -> str:
    if isinstance(error, Image.DecompressionBombError):
        return f"it has more than the limit of {MAX_PIXELS // 10**6} megapixels"
    text = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return " ".join(text.split())


def _identify(file: BinaryIO, path: Path | None) -> Image.Image:
    file.seek(0)
    head = file.read(12)
    if not head:
        raise ValueError("the file is empty")
    named_raw = path is not None and path.suffix.lower() in RAW_SUFFIXES
    try:
        image = Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError:
        file.seek(0)
        if head[4:8] == b"ftyp" and head[8:11] in (b"hei", b"hev", b"mif", b"msf"):
            from pi_heif import HeifImageFile

            return HeifImageFile(file)
        return _raw_preview(file, path)
    if image.format == "TIFF" and (named_raw or _looks_raw(image, head)):
        return _raw_preview(file, path)
    return image


def _looks_raw(tiff: Image.Image, head: bytes) -> bool:
    """Many RAW formats are TIFF files whose first picture is only a thumbnail."""
    tags = tiff.getexif()
    is_thumbnail = tags.get(ExifTags.Base.NewSubfileType) == 1 and ExifTags.Base.SubIFDs in tags
    return is_thumbnail or ExifTags.Base.DNGVersion in tags or head[8:10] == b"CR"


def _raw_preview(file: BinaryIO, path: Path | None) -> Image.Image:
    import rawpy

    file.seek(0)
    try:
        with rawpy.imread(str(path) if path else file) as raw:
            try:
                preview = raw.extract_thumb()
            except (rawpy.LibRawNoThumbnailError, rawpy.LibRawUnsupportedThumbnailError):
                if raw.sizes.width * raw.sizes.height > MAX_PIXELS:
                    raise Image.DecompressionBombError from None
                return Image.fromarray(raw.postprocess(half_size=True, use_camera_wb=True))
            if isinstance(preview.data, bytes):
                image: Image.Image = Image.open(io.BytesIO(preview.data), formats=["JPEG"])
            else:
                image = Image.fromarray(preview.data.squeeze())
            if ExifTags.Base.Orientation not in (tags := image.getexif()):
                tags[ExifTags.Base.Orientation] = _EXIF_ORIENTATION_OF_FLIP[raw.sizes.flip]
            return image
    except rawpy.LibRawError:
        raise ValueError("it is damaged, or not a picture in a known format") from None
