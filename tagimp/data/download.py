"""Fetching COCO 2017 into the cache."""

import hashlib
import logging
import shutil
import tempfile
import urllib.request
import zipfile
from collections.abc import Sequence
from functools import partial
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from typing import IO

from tagimp.errors import TagimpError
from tagimp.progress import progress
from tagimp.store.cache import cache_root, cached_folder

log = logging.getLogger(__name__)

# Plain HTTP, since the host's certificate is for another name. The checksums stand in for it.
BASE_URL = "http://images.cocodataset.org/"
ARCHIVES = {
    "annotations": (
        "annotations/annotations_trainval2017.zip",
        "113a836d90195ee1f884e704da6304dfaaecff1f023f49b6ca93c4aaae470268",
    ),
    "val2017": (
        "zips/val2017.zip",
        "4f7e2ccb2866ec5041993c9cf2a952bbed69647b115d0f74da7ce8f4bef82f05",
    ),
    "train2017": (
        "zips/train2017.zip",
        "69a8bb58ea5f8f99d24875f21416de2e9ded3178e903f1f7603e283b9e06d929",
    ),
}
TIMEOUT_SECONDS = 30


def download_coco(parts: Sequence[str] = ("val",)) -> Path:
    """A folder for `read_coco` that holds `parts`. Only what the cache lacks is fetched."""
    parts = [parts] if isinstance(parts, str) else parts
    for part in parts:
        if f"{part}2017" not in ARCHIVES:
            raise TagimpError(f"COCO has no part {part!r} with captions; there are train and val")
    for name in ("annotations", *(f"{part}2017" for part in parts)):
        cached_folder(f"coco2017/{name}", partial(_fill, name))
    return cache_root() / "coco2017"


def _fill(name: str, folder: Path) -> None:
    location, checksum = ARCHIVES[name]
    url = BASE_URL + location
    log.info("Downloading %s into %s", url, folder.parent)
    try:
        with tempfile.TemporaryFile(dir=folder.parent) as archive:  # gone even after a kill
            if _fetch(url, archive, folder) != checksum:
                raise TagimpError(f"{url} arrived cut short or changed (wrong checksum); try again")
            _unpack(archive, name, folder)
    except (OSError, HTTPException, zipfile.BadZipFile) as error:
        reason = getattr(error, "reason", None) or error
        raise TagimpError(
            f"cannot download {url} ({reason}); give a copy of COCO with data.root="
        ) from None


def _fetch(url: str, archive: IO[bytes], folder: Path) -> str:
    """Copy `url` into `archive`, and return its SHA-256."""
    hasher = hashlib.sha256()
    with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response:
        size = response.length
        if size and 2 * size > shutil.disk_usage(folder).free:  # packed and unpacked
            raise TagimpError(
                f"{url} needs {2 * size / 1e9:.1f} GB free in {folder.parent}; "
                "TAGIMP_CACHE can name a larger disk"
            )
        with progress(None, PurePosixPath(url).name, size, "B") as bar:
            bar.unit_scale = True
            while chunk := response.read(1 << 20):
                archive.write(chunk)
                hasher.update(chunk)
                bar.update(len(chunk))
    return hasher.hexdigest()


def _unpack(archive: IO[bytes], name: str, folder: Path) -> None:
    """Write the files that lie directly in the archive's folder `name`, and nothing else."""
    with zipfile.ZipFile(archive) as zipped:
        for member in progress(zipped.infolist(), "unpacking", unit="file"):
            path = PurePosixPath(member.filename)
            if path.parent == PurePosixPath(name) and not member.is_dir():
                with zipped.open(member) as source, (folder / path.name).open("wb") as target:
                    shutil.copyfileobj(source, target)
