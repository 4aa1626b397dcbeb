"""Reading photos for the index, in other threads, one batch ahead of the backbone."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import NamedTuple

from PIL import Image

from tagimp.api.photo_files import PhotoFile
from tagimp.data.images import UnreadablePhotoError, open_photo, picture_key
from tagimp.data.metadata import Metadata

BATCH = 16
THREADS = min(4, os.cpu_count() or 1)


class ReadPhoto(NamedTuple):
    """`taken` is the camera's date, or else the file's."""

    metadata: Metadata
    picture: Image.Image
    key: str
    taken: str


Reading = ReadPhoto | UnreadablePhotoError | OSError


def read_batches(photos: Sequence[PhotoFile]) -> Iterator[list[tuple[PhotoFile, Reading]]]:
    """Each photo, with what it holds or why it cannot be read.

    An `OSError` blames the disk, which may recover; an `UnreadablePhotoError` blames the file.
    """
    with ThreadPoolExecutor(THREADS) as pool:
        ahead = pool.map(_read, photos[:BATCH])
        for start in range(0, len(photos), BATCH):
            batch = list(zip(photos[start : start + BATCH], ahead, strict=True))
            ahead = pool.map(_read, photos[start + BATCH : start + 2 * BATCH])
            yield batch


def _read(photo: PhotoFile) -> Reading:
    try:
        try:
            picture, metadata = open_photo(photo.path), photo.metadata()
        except UnreadablePhotoError as error:
            disk = error.__context__
            return disk if isinstance(disk, OSError) and disk.errno else error
        taken = metadata.taken or datetime.fromtimestamp(os.stat(photo.path).st_mtime)
    except OSError as error:
        return error
    return ReadPhoto(metadata, picture, picture_key(picture), taken.isoformat(timespec="seconds"))
