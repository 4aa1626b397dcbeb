"""Which part of the index a folder or a table answers for."""

import json
import logging
import os
from collections.abc import Iterable
from pathlib import PurePath

from tagimp.api.index.database import Database, below, source_paths
from tagimp.api.index.writing import remove
from tagimp.api.photo_files import PhotoFiles

log = logging.getLogger(__name__)


def scope(location: str) -> tuple[str, tuple[bytes, ...]]:
    """The SQL condition for the photos of `location`: those under it, or those that it named."""
    return "(path >= ? AND path < ? OR source = ?)", (*below(location), os.fsencode(location))


def is_inside(path: str, places: Iterable[str]) -> bool:
    return any(path == place or path.startswith(os.path.join(place, "")) for place in places)


def register(db: Database, found: PhotoFiles) -> str:
    """Note `found`, and give the source that names its photos: the outermost indexed folder.

    Drives that were mounted inside it, and no longer are, join `found.unseen`.
    """
    _follow_rename(db, found)
    source = min(s for s in [*source_paths(db), found.location] if is_inside(found.location, [s]))
    folders = {os.path.dirname(photo.path) for photo in found.photos if photo.path}
    folders |= {str(parent) for folder in folders for parent in PurePath(folder).parents}
    before = [m for (text,) in db.execute("SELECT mounts FROM sources") for m in json.loads(text)]
    mounts = {place for place in {*folders, *before} if os.path.ismount(os.path.realpath(place))}
    unplugged = {place for place in before if place not in mounts and place not in folders}
    found.unseen += sorted(unplugged)
    kept = sorted(place for place in mounts | unplugged if is_inside(place, [source]))
    row = os.fsencode(source), str(os.stat(source).st_ino), json.dumps(kept)
    if row not in db.execute("SELECT * FROM sources").fetchall():
        db.execute("REPLACE INTO sources VALUES (?, ?, ?)", row)
    return source


def drop_unused(db: Database) -> None:
    db.execute(
        "DELETE FROM sources WHERE NOT EXISTS (SELECT 1 FROM photos WHERE source = sources.path)"
    )


def forget(db: Database, location: str) -> int:
    """Take the photos of `location` out, whether or not it still exists, and count them."""
    condition, parameters = scope(location)
    rows = db.integers(f"SELECT row FROM photos WHERE {condition}", *parameters).tolist()
    with db.writing():
        remove(db, rows)
        db.execute("DELETE FROM skipped WHERE path >= ? AND path < ?", below(location))
        drop_unused(db)
    return len(rows)


def report_absent(db: Database) -> None:
    for source in source_paths(db):
        if not os.path.exists(source):
            log.warning("%s is not there; its photos stay until you index --forget it", source)


def _follow_rename(db: Database, found: PhotoFiles) -> None:
    """A folder that was renamed, or a drive mounted elsewhere, keeps its inode and its names."""
    if not os.path.isdir(found.location) or found.location in source_paths(db):
        return
    if db.value("SELECT 1 FROM photos WHERE path >= ? AND path < ?", *below(found.location)):
        return
    names = {os.fsencode(photo.name) for photo in found.photos}
    inode, new = str(os.stat(found.location).st_ino), os.fsencode(found.location)
    for (old,) in db.execute("SELECT path FROM sources WHERE inode = ?", [inode]).fetchall():
        photos = db.execute("SELECT name, row FROM photos WHERE source = ?", [old]).fetchall()
        if not os.path.exists(old) and 2 * sum(name in names for name, _ in photos) > len(photos):
            log.info("Following %s to its new place", os.fsdecode(old))
            with db.writing():
                db.executemany(
                    "UPDATE photos SET path = ?, source = ? WHERE row = ?",
                    [(os.path.normpath(os.path.join(new, name)), new, row) for name, row in photos],
                )
                db.execute("DELETE FROM sources WHERE path = ?", [old])
            return
