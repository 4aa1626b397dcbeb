"""When two spellings are one tag."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache

MAX_TAGS_PER_IMAGE = 500

# Invisible characters that pasting and exports leave, and the apostrophe that phones type.
_TYPOGRAPHY = str.maketrans("’", "'", "\0\u00ad\u200b\ufeff")


@lru_cache(maxsize=1 << 16)
def tag_key(spelling: str) -> str:
    """The form in which tags are compared: composed, lower-case, with single spaces.

    Example:
        >>> tag_key(" Traffic  Light")
        'traffic light'
    """
    return " ".join(
        unicodedata.normalize("NFC", spelling.translate(_TYPOGRAPHY).casefold()).split()
    )


def distinct_tags(spellings: Iterable[str]) -> tuple[str, ...]:
    """The first spelling of each tag, in order.

    Example:
        >>> distinct_tags(["Dog", " dog", "", " grass"])
        ('Dog', 'grass')
    """
    first: dict[str, str] = {}
    for spelling in spellings:
        first.setdefault(tag_key(spelling), spelling.strip())
    return tuple(spelling for key, spelling in first.items() if key)
