"""What the page offers before a search: words to complete, and somewhere to start."""

import json
import os
from collections import Counter
from typing import Any

from tagimp.api.index.snapshot import Snapshot
from tagimp.api.spelling import bare
from tagimp.data.tags import tag_key

COMPLETIONS = 8
STARTERS = 12
SAMPLE = 2000
FOLDERS = 500


def completions(index: Snapshot, typed: str) -> list[dict[str, Any]]:
    """Keywords and tags with a word that starts as typed: the collection's own first."""

    def listed() -> list[tuple[list[str], str, int]]:
        words = {tag: (tag, 0) for tag in index.tags}
        for word, (spelling, photos) in index.keywords.items():
            words[word] = spelling if tag_key(spelling) == word else word, photos
        ends = {w: [bare(w.split(" ", n)[-1]) for n in range(w.count(" ") + 1)] for w in words}
        return [(ends[word], *words[word]) for word in words]

    if not (start := bare(tag_key(typed))):
        return []
    found = sorted(
        (ends[0] != start, not ends[0].startswith(start), -photos, len(text), text)
        for ends, text, photos in index.memo("completions", listed)
        if any(end.startswith(start) for end in ends)
    )
    return [{"text": text, "photos": -photos} for _, _, photos, _, text in found[:COMPLETIONS]]


def starters(index: Snapshot) -> list[str]:
    """What the collection's photos are most often about."""
    query = "SELECT shows FROM photos WHERE row % ? = 0"
    shown = index.db.execute(query, [index.size // SAMPLE + 1])
    subjects = Counter(next(iter(json.loads(text))) for (text,) in shown)
    return [tag for tag, _ in subjects.most_common(STARTERS)]


def folders(index: Snapshot) -> list[str]:
    """The subfolders, within their collections, the outermost first."""
    names = {os.path.dirname(name) for (name,) in index.db.execute("SELECT name FROM photos")}
    found = {
        "/".join(parts[:depth])
        for parts in (os.fsdecode(name).split("/") for name in names if name)
        for depth in range(1, len(parts) + 1)
    }
    return sorted(sorted(found, key=lambda name: (name.count("/"), name))[:FOLDERS])
