"""Making a new index, or the same one again under another model."""

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tagimp.api.files import file_stamp
from tagimp.api.index.database import FILE, Database, connected
from tagimp.api.index.writing import put, stored_entries, stored_features
from tagimp.api.model import SHIPPED
from tagimp.progress import progress

if TYPE_CHECKING:
    from tagimp.api.index.writing import Entry
    from tagimp.api.model import Model

log = logging.getLogger(__name__)

PHOTOS_AT_ONCE = 1024


def scored_by(db: Database, model: "Model") -> bool:
    return db.setting("model") == _identity(model)


def same_backbone(db: Database, model: "Model", part: str = "retriever") -> bool:
    return db.setting("backbone") == model.backbone_settings(part)


def adopt_model(folder: Path, model: "Model") -> None:
    """Leave in `folder` an index that `model` scored. The caller holds the lock.

    The new file is made beside the old, which answers searches until it is replaced, whole.
    """
    file, draft = folder / FILE, folder / f"next-{FILE}"
    place = None if model.saved.folder == SHIPPED else os.path.abspath(model.saved.folder)
    if file.exists():
        with connected(file) as db:
            if scored_by(db, model):
                if db.setting("model_folder") != place:
                    db.set(model_folder=place)
                return
    settings = {"backbone": model.backbone_settings(), "tags": model.tags, "rows": 0}
    settings["vocabulary"] = len(model.part("retriever").config["shape"]["vocabulary"])
    _discard(draft)
    try:
        with connected(draft, create=True) as new:
            with new.writing():
                new.set(model=_identity(model), model_folder=place, **settings)
            if file.exists():
                with connected(file) as old:
                    _copy(old, new, model)
        os.replace(draft, file)
    finally:
        _discard(draft)


def _identity(model: "Model") -> list[str | None]:
    return [model.saved.digests.get(part) for part in ("retriever", "predictor", "vocabulary")]


def _discard(draft: Path) -> None:
    for leftover in draft, draft.with_name(f"{draft.name}-journal"):
        leftover.unlink(missing_ok=True)


def _copy(old: Database, new: Database, model: "Model") -> None:
    keeps_features = same_backbone(old, model)
    log.info(
        "The index was made with another model: %s",
        "rescoring it" if keeps_features else "its backbone differs, so each photo is read again",
    )
    with new.writing():
        for table in "sources", "skipped":
            new.executemany(
                f"INSERT INTO {table} VALUES (?, ?, ?)", old.execute(f"SELECT * FROM {table}")
            )
    for first in progress(range(0, old.setting("rows"), PHOTOS_AT_ONCE), "rescoring", unit="batch"):
        entries = stored_entries(old, "row >= ? AND row < ?", first, first + PHOTOS_AT_ONCE)
        if entries and keeps_features:
            features = [stored_features(old, entry.picture) for entry in entries]
            put(new, model, entries, np.stack(features))  # type: ignore[arg-type]
        elif entries := _still_there(entries):
            paths = [Path(entry.path) for entry in entries]
            put(new, model, entries, model.backbone().features(paths))


def _still_there(entries: list["Entry"]) -> list["Entry"]:
    kept = [
        entry
        for entry in entries
        if os.path.isfile(entry.path) and entry.stamp.startswith(f"{file_stamp(entry.path)} ")
    ]
    if lost := len(entries) - len(kept):
        log.warning("%d photos are away or changed; indexing their folders adds them again", lost)
    return kept
