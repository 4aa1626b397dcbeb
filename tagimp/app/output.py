"""What commands write, on stdout or into new files."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tagimp.errors import TagimpError


def json_line(line: Mapping[str, Any]) -> str:
    """The bytes of a file name that is not UTF-8 become JSON escapes."""
    text = json.dumps(line, ensure_ascii=False, allow_nan=False)
    return text.encode(errors="backslashreplace").decode() + "\n"


def print_json(line: Mapping[str, Any]) -> None:
    """Write one line of JSON Lines, at once, so that the next program in a pipe can start."""
    print(json_line(line), end="", flush=True)


def check_new(path: Path, option: str) -> None:
    if os.path.lexists(path):
        raise TagimpError(f"{path} already exists; delete it, or choose another {option}")
