"""Writes that either finish or leave nothing behind."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block succeeds.

    The block creates a file or a folder there. Readers see the old content or the new, whole.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.partial{path.suffix}")
    displaced = scratch.with_name(f"{scratch.name}.old")
    try:
        yield scratch
        if scratch.is_dir() and path.is_dir():
            path.rename(displaced)  # a rename cannot replace a folder that holds files
        os.replace(scratch, path)
    finally:
        for leftover in (scratch, displaced):
            if leftover.is_dir():
                shutil.rmtree(leftover)
            else:
                leftover.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")
