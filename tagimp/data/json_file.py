"""Reading a JSON file that a user gave."""

import json
from pathlib import Path
from typing import Any

from tagimp.errors import TagimpError


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise TagimpError(f"cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise TagimpError(f"{path} is not valid JSON: {error}") from None
