"""When two spellings are one tag."""

import unicodedata
from functools import lru_cache

MAX_TAGS_PER_IMAGE = 500


@lru_cache(maxsize=1 << 16)
def tag_key(spelling: str) -> str:
    """The form in which tags are compared: composed, lower-case, with single spaces.

    Example:
        >>> tag_key(" Traffic  Light")
        'traffic light'
    """
    return " ".join(unicodedata.normalize("NFC", spelling.casefold()).split())
