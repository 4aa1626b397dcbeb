"""Bringing the index up to date with a folder or a table."""

import logging
import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from tagimp.api.index import sources
from tagimp.api.index.database import Database, below
from tagimp.api.index.reading import ReadPhoto, read_batches
from tagimp.api.index.writing import Entry, Notes, put, remove, stored_entries, stored_features
from tagimp.api.photo_files import PhotoFile, PhotoFiles
from tagimp.data.tags import tag_key
from tagimp.errors import TagimpError
from tagimp.progress import progress
from tagimp.store.cache import digest

if TYPE_CHECKING:
    from tagimp.api.model import Model

log = logging.getLogger(__name__)

SAVE_SECONDS = 2.0  # batches that take less are saved together


@dataclass
class Counts:
    """What an update did with the photos. One that moved is removed, and added in its new place."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0
    skipped: int = 0


class Update:
    """One run of `tagimp index`. Removals come last, so that moved photos keep their features."""

    def __init__(
        self, db: Database, model: "Model", found: PhotoFiles, english: Mapping[str, str]
    ) -> None:
        self.db, self.model, self.found, self.english = db, model, found, english
        self.counts = Counts()
        self.source = sources.register(db, found)
        self.stamps: dict[str, str] = {}
        self.present: set[str] = set()
        self.waiting: list[tuple[Entry, np.ndarray]] = []
        self.restamped: list[Entry] = []

    def run(self) -> Counts:
        changed = self._changed_photos()
        saved = time.monotonic()
        with progress(None, "indexing", len(changed), "photo") as bar:
            for batch in read_batches(changed):
                self._take([(p, read) for p, read in batch if isinstance(read, ReadPhoto)])
                for photo, read in batch:
                    if not isinstance(read, ReadPhoto):
                        self._failed(photo, read)
                if time.monotonic() - saved >= SAVE_SECONDS:
                    self._save()
                    saved = time.monotonic()
                bar.update(len(batch))
        self._save()
        self._check_drive()
        self._remove_missing()
        sources.report_absent(self.db)
        return self.counts

    def _name(self, photo: PhotoFile) -> str:
        if self.source == self.found.location or not sources.is_inside(photo.path, [self.source]):
            return photo.name
        return os.path.relpath(photo.path, self.source).replace(os.sep, "/")

    def _changed_photos(self) -> list[PhotoFile]:
        aliases, changed, renamed = digest(self.english), [], []
        self.db.execute("BEGIN")  # one lock for all the look-ups
        for photo in self.found.photos:
            if not photo.path:
                self._skip(photo, "there is no such file")
                continue
            if photo.path in self.present:  # a table may name one file in two ways
                continue
            self.present.add(photo.path)
            try:
                stamp = self.stamps[photo.path] = f"{photo.stamp()} {aliases}"
            except OSError as error:
                self._skip(photo, str(error.strerror))
                continue
            key = os.fsencode(photo.path), stamp
            place = os.fsencode(self.source), os.fsencode(self._name(photo))
            lookup = "SELECT source, name FROM photos WHERE path = ? AND stamp = ?"
            if known := self.db.execute(lookup, key).fetchone():
                self.counts.unchanged += 1
                renamed += [(*place, key[0])] * (known != place)
            elif why := self.db.value(
                "SELECT reason FROM skipped WHERE path = ? AND stamp = ?", *key
            ):
                self._skip(photo, why)
            else:
                changed.append(photo)
        self.db.commit()
        if renamed:
            with self.db.writing():
                self.db.executemany(
                    "UPDATE photos SET source = ?, name = ? WHERE path = ?", renamed
                )
        return changed

    def _take(self, batch: Sequence[tuple[PhotoFile, ReadPhoto]]) -> None:
        entries, features, unseen = [], {}, {}
        for photo, read in batch:
            entry = self._entry(photo, read)
            old = stored_entries(self.db, "path = ?", os.fsencode(photo.path))
            if old and old[0][-3:] == entry[-3:]:  # touched, or copied back from a backup
                self.counts.unchanged += 1
                self.restamped.append(entry)
                continue
            self.counts.updated += bool(old)
            self.counts.added += not old
            entries.append(entry)
            if (vector := stored_features(self.db, read.key)) is None:
                unseen[read.key] = read.picture
            else:
                features[read.key] = vector
        if unseen:
            features |= zip(unseen, self.model.backbone().features_of(unseen), strict=True)
        self.waiting += [(entry, features[entry.picture]) for entry in entries]

    def _entry(self, photo: PhotoFile, read: ReadPhoto) -> Entry:
        about = read.metadata
        words = map(tag_key, (*about.keywords, *about.ancestors))
        english = {word: self.english[word] for word in words if word in self.english}
        notes = Notes([*about.keywords], [*about.ancestors], [*about.captions], english)
        stamp = self.stamps[photo.path]
        return Entry(photo.path, self.source, self._name(photo), stamp, read.key, read.taken, notes)

    def _save(self) -> None:
        if self.waiting:
            entries, features = zip(*self.waiting, strict=True)
            put(self.db, self.model, entries, np.stack(features))
        if self.restamped:
            with self.db.writing():
                self.db.executemany(
                    "UPDATE photos SET source = ?, name = ?, stamp = ? WHERE path = ?",
                    [
                        (os.fsencode(e.source), os.fsencode(e.name), e.stamp, os.fsencode(e.path))
                        for e in self.restamped
                    ],
                )
        self.waiting, self.restamped = [], []

    def _skip(self, photo: PhotoFile, reason: str) -> None:
        log.warning("Skipped %s: %s", photo.name, reason)
        self.counts.skipped += 1

    def _failed(self, photo: PhotoFile, error: Exception) -> None:
        if isinstance(error, OSError):  # what the index has of it stays, and it is tried again
            self._check_drive()
            self._skip(photo, str(error.strerror))
            return
        reason = getattr(error, "reason", "")
        self._skip(photo, reason)
        path = os.fsencode(photo.path)
        with self.db.writing():
            remove(
                self.db, self.db.integers("SELECT row FROM photos WHERE path = ?", path).tolist()
            )
            row = path, self.stamps[photo.path], reason.encode(errors="replace").decode()
            self.db.execute("REPLACE INTO skipped VALUES (?, ?, ?)", row)

    def _check_drive(self) -> None:
        if not any(map(os.path.exists, self.stamps)) and self.stamps:
            self._save()
            raise TagimpError(
                f"the photos of {self.found.location} have vanished: is their drive unplugged? "
                "The index keeps all that it had, and the same command goes on from here"
            )

    def _remove_missing(self) -> None:
        location = self.found.location
        condition, parameters = sources.scope(location)
        indexed = self.db.execute(f"SELECT row, path FROM photos WHERE {condition}", parameters)
        missing = {row: os.fsdecode(p) for row, p in indexed if os.fsdecode(p) not in self.present}
        unseen = set(self.found.unseen)
        gone = [row for row, path in missing.items() if not sources.is_inside(path, unseen)]
        if kept := len(missing) - len(gone):
            log.warning("Kept %d photos whose folder or drive cannot be read now", kept)
        skipped = self.db.execute(
            "SELECT path FROM skipped WHERE path >= ? AND path < ?", below(location)
        )
        lapsed = [(path,) for (path,) in skipped if os.fsdecode(path) not in self.present]
        if gone or lapsed:
            with self.db.writing():
                remove(self.db, gone)
                self.db.executemany("DELETE FROM skipped WHERE path = ?", lapsed)
        sources.drop_unused(self.db)
        self.counts.removed = len(gone)
