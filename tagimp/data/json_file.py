"""Reading a JSON file that a user gave."""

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
        raise TagimpError(f"{path} is not valid JSON: {error}") from None
