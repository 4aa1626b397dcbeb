"""What commands write on stdout."""

import json
from collections.abc import Mapping
from typing import Any


def print_json(line: Mapping[str, Any]) -> None:
    """Write one line of JSON Lines, at once, so that the next program in a pipe can start."""
    text = json.dumps(line, ensure_ascii=False, allow_nan=False)
    # The bytes of a file name that is not UTF-8 become JSON escapes.
    print(text.encode(errors="backslashreplace").decode(), flush=True)
