"""`tagimp index` in another process, which is killed, raced, or short of disk."""

import json
import os
import random
import sqlite3
import time
from contextlib import closing, contextmanager
from resource import RLIMIT_FSIZE, setrlimit

import pytest

from tagimp import PhotoIndex, TagimpError
from tagimp.api.index import database, updating
from tagimp.api.index.reading import BATCH
from tests.api import colours
from tests.api.colours import photo

PHOTOS = 12 * BATCH


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    folder = tmp_path_factory.mktemp("many")
    for n in range(PHOTOS):
        photo(folder / f"{n}.jpg", dog=n % 16 + 1, person=n // 16, grass=n % 3)
    return folder


def everything(index):
    return sorted((m.image, m.score) for m in index.search("dog:3, person", k=10 * PHOTOS))


def wait_for(condition, process):
    while not condition() and process.poll() is None:
        time.sleep(0.001)


def test_kill_9_harms_nothing_and_loses_at_most_a_batch(start, many, tmp_path):
    reference, index = PhotoIndex(tmp_path / "reference"), PhotoIndex()
    reference.update(many)
    whole, file = everything(reference), index.folder / database.FILE
    journal, chance, done = file.with_name(f"{file.name}-journal"), random.Random(0), 0
    for attempt in range(8):
        process = start("index", many, env=os.environ | {"BACKBONE_SECONDS": "0.02"})
        wait_for(lambda: file.exists() and len(index) > done, process)  # noqa: B023
        done = len(index)
        if attempt % 2:
            wait_for(journal.exists, process)  # in the middle of a write
        else:
            time.sleep(chance.uniform(0, 0.04))
        process.kill()
        process.wait()
        found = everything(index)
        assert len(found) >= done
        assert len(found) % BATCH == 0
        assert set(found) <= set(whole)
        with closing(sqlite3.connect(file)) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        done = len(found)
    counts = json.loads(start("index", many, "--json").communicate()[0])
    assert (counts["unchanged"], counts["added"]) == (done, PHOTOS - done)
    assert everything(index) == whole


def test_an_interrupted_rescoring_leaves_the_old_index(index, album, tmp_path, monkeypatch):
    before, other = everything(index), colours.save(tmp_path / "other", power=2)
    with monkeypatch.context() as patch:
        patch.setattr("tagimp.Model.score_tags", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            PhotoIndex(model=other).update(album)
    assert everything(index) == before
    (index.folder / "next-index.sqlite").write_bytes(b"left by a kill")
    PhotoIndex(model=other).update(album)
    assert everything(index) != before
    assert {path.name for path in index.folder.iterdir()} <= {"index.sqlite", "index.lock"}


def test_searches_work_during_indexing_and_a_second_indexer_is_refused(start, index, many):
    process = start("index", many, env=os.environ | {"BACKBONE_SECONDS": "0.2"})
    wait_for(lambda: len(index) > 5, process)
    with pytest.raises(TagimpError, match="another tagimp is updating"):
        index.update(many)
    sizes = set()
    while process.poll() is None:
        sizes.add(len(everything(index)))
        time.sleep(0.05)
    assert process.returncode == 0
    assert len(sizes) > 2
    assert len(index) == 5 + PHOTOS


def test_a_disk_that_refuses_a_write_loses_nothing(start, index, many):
    before, size = everything(index), (index.folder / database.FILE).stat().st_size
    process = start("index", many, preexec_fn=lambda: setrlimit(RLIMIT_FSIZE, (size, size)))
    error = process.communicate()[1]
    assert (process.returncode, error.count("\n")) == (1, 1)
    assert "disk is full" in error
    assert set(before) <= set(everything(index))
    index.update(many)
    assert len(index) == 5 + PHOTOS


def test_a_full_disk_is_named(index, many, monkeypatch):
    connected = database.connected

    @contextmanager
    def cramped(file):
        with connected(file) as db:
            db.execute("PRAGMA max_page_count = 1")  # no more than it has
            yield db

    monkeypatch.setattr(updating, "SAVE_SECONDS", 0)
    monkeypatch.setattr("tagimp.api.index.photo_index.connected", cramped)
    with pytest.raises(TagimpError, match="the disk is full; free some space"):
        index.update(many)
    assert len(index) % BATCH == 5
