"""Telling whether two paths are one file, and whether a file has changed."""

import os
from pathlib import Path


def file_stamp(path: str | Path) -> str:
    """Changes with the content, even under a program that keeps the size and the date."""
    status = os.stat(path)
    return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"


def real_location(path: Path | str) -> str:
    """One spelling for a file or folder. A link to a file keeps its own name, as in a listing."""
    path = os.path.expanduser(path)
    if os.path.isdir(path):
        return os.path.realpath(path)
    folder, name = os.path.split(os.path.abspath(path))
    return os.path.join(os.path.realpath(folder), name)
