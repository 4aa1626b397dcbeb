"""From the paths that a user gives to the photos that they mean."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tagimp.data.walk import find_photos
from tagimp.errors import TagimpError

log = logging.getLogger(__name__)

TABLE_SUFFIXES = {".csv", ".json", ".jsonl", ".ods", ".tsv", ".txt", ".xls", ".xlsx"}

Paths = Path | str | Iterable[Path | str]


class NamedPhoto(NamedTuple):
    """`name` is what outputs call the photo."""

    name: str
    path: Path


def expand_paths(paths: Paths, exclude: Iterable[str] = ()) -> list[NamedPhoto]:
    """The photos among `paths` and in its folders and tables, without opening any.

    A file is named as it was given, and the photos of a folder relative to it. Among several
    paths, a folder's own name is kept in front, so that no two photos share a name.

    Raises:
        TagimpError: A path does not exist, or there is no photo.
    """
    given = [os.fspath(each) for each in ([paths] if isinstance(paths, Path | str) else paths)]
    photos = []
    for typed in given:
        path = Path(os.path.expanduser(typed))
        if path.is_dir():
            listing = find_photos(path, exclude)
            listing.report()
            front = typed if len(given) > 1 else ""
            photos += [
                NamedPhoto(os.path.join(front, photo.name), path / photo.name)
                for photo in listing.photos
            ]
        elif path.suffix.lower() in TABLE_SUFFIXES:
            from tagimp.data.table import read_table

            table = read_table(path)
            photos += map(NamedPhoto, (record.name for record in table.records), table.paths)
        elif path.exists():
            photos.append(NamedPhoto(typed, path))
        else:
            raise TagimpError(f"{typed} does not exist")
    if not photos:
        raise TagimpError(f"there is no photo in {', '.join(given)}")
    return photos


def readable_photos(paths: Paths, exclude: Iterable[str] = ()) -> list[NamedPhoto]:
    """`expand_paths`, without the files that are cut short or no pictures. Those are named."""
    from tagimp.data.images import UnreadablePhotoError, check_photo

    photos, readable = expand_paths(paths, exclude), []
    for photo in photos:
        try:
            check_photo(photo.path)
            readable.append(photo)
        except UnreadablePhotoError as error:
            if len(photos) == 1:
                raise
            log.warning("Skipped %s: %s", photo.name, error.reason)
    report_skipped(len(photos), len(readable))
    return readable


def report_skipped(found: int, read: int) -> None:
    if not read:
        raise TagimpError(f"found {found} photos, and none that can be read")
    if read < found:
        log.warning("Skipped %d of %d photos", found - read, found)
