"""Reading a JSON file that a user gave."""

import re
from pathlib import Path
from typing import Any

import msgspec

from tagimp.data.text_file import decode, read_bytes
from tagimp.errors import TagimpError

MAX_JSON_MEGABYTES = 4000


def read_json(path: Path, shape: Any = Any, kind: str = "the expected format") -> Any:
    """Parse `path` as the type `shape`. Fields that `shape` lacks are never built."""
    text = decode(read_bytes(path, MAX_JSON_MEGABYTES), path)
    try:
        return msgspec.json.decode(text, type=shape, strict=False)
    except msgspec.ValidationError as error:
        raise TagimpError(f"{path} is not in {kind}: {error}") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise TagimpError(f"{path} is not valid JSON: {_placed(error, text)}") from None


def _placed(error: Exception, text: str) -> str:
    """Editors show lines, not bytes; and many JSON files are a single line."""
    if not (found := re.search(r"malformed: (.*) \(byte (\d+)\)", str(error))):
        return str(error)
    before = text[: int(found[2])].encode()[: int(found[2])].decode(errors="ignore")
    line, there = before.count("\n") + 1, text[len(before) : len(before) + 20]
    return f"{found[1]} in line {line}, at {there!r}"
