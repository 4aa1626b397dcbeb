"""English names for keywords in other languages, or private ones."""

from collections.abc import Mapping
from pathlib import Path

from tagimp.data.rows import read_rows
from tagimp.data.tags import tag_key
from tagimp.errors import TagimpError

Aliases = Mapping[str, str] | Path | str | None

COLUMNS = {"keyword": ("keywords", "tag", "alias", "word"), "english": ("meaning", "means")}


def english_names(aliases: Aliases) -> dict[str, str]:
    """Each keyword's English name, from a mapping or a table with `keyword` and `english`."""
    if isinstance(aliases, Mapping):
        return {tag_key(keyword): tag_key(name) for keyword, name in aliases.items()}
    names: dict[str, str] = {}
    for row in read_rows(Path(aliases).expanduser(), COLUMNS, list(COLUMNS)) if aliases else ():
        english = tag_key(row.text("english"))
        if not row.texts("keyword"):
            raise TagimpError(f"{row.where}: {english!r} has no keyword beside it")
        for keyword in map(tag_key, row.texts("keyword")) if english else ():
            if names.setdefault(keyword, english) != english:
                raise TagimpError(
                    f"{row.where}: {keyword!r} is {english!r} here, but {names[keyword]!r} above"
                )
    return names
