"""`tagimp rank` and `tagimp tag`."""

import csv
import io
import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from tagimp.app import options
from tagimp.app.output import check_new, json_line
from tagimp.errors import TagimpError

if TYPE_CHECKING:
    from tagimp.api.ranking import RankedTags

log = logging.getLogger(__name__)

Output = Annotated[
    Path | None, Option("--output", "-o", metavar="FILE", help="Write a new file, not to stdout.")
]


def rank(
    collection: Annotated[
        str, Argument(metavar="COLLECTION", help="A folder of photos, a table, or one photo.")
    ],
    format: Annotated[
        Literal["text", "csv", "json", "adobe"] | None,
        Option(help="adobe is Adobe Stock's upload CSV."),
    ] = None,
    output: Output = None,
    aliases: options.AliasesFile = None,
    table: options.Table = None,
    exclude: options.Exclude = None,
    index: options.IndexFolder = None,
    model: options.ModelFolder = None,
    as_json: options.AsJson = False,
) -> None:
    """Order the English keywords that each photo already has."""
    from tagimp.api.ranking import rank_keywords

    chosen = _chosen_format(format, as_json, output)
    ranked = rank_keywords(
        collection, model, aliases=aliases, exclude=exclude or (), table=table, index=index
    )
    if chosen == "adobe":
        _write_adobe(ranked, output)
    else:
        _write(_FORMATS[chosen](ranked), output)


def tag(
    paths: options.PhotoPaths,
    k: Annotated[int, Option("-k", metavar="N", min=1, help="How many tags to list.")] = 10,
    format: Annotated[Literal["text", "csv", "json"] | None, Option()] = None,
    output: Output = None,
    exclude: options.Exclude = None,
    index: options.IndexFolder = None,
    model: options.ModelFolder = None,
    as_json: options.AsJson = False,
) -> None:
    """List the tags that matter most to each photo, from its pixels."""
    from tagimp.api.ranking import tag_photos

    lines = _FORMATS[_chosen_format(format, as_json, output)]
    _write(lines(tag_photos(paths, model, k, exclude=exclude or (), index=index)), output)


def _text(ranked: Iterable["RankedTags"]) -> Iterator[str]:
    for photo in ranked:
        tags = ", ".join(f"{tag} {value:.3f}" for tag, value in photo.tags.items())
        yield f"{photo.image}\t{tags}\n"


def _json(ranked: Iterable["RankedTags"]) -> Iterator[str]:
    for photo in ranked:
        tags = [{"tag": tag, "importance": value} for tag, value in photo.tags.items()]
        yield json_line({"image": photo.image, "tags": tags})


def _csv(ranked: Iterable["RankedTags"]) -> Iterator[str]:
    from tagimp.data.spreadsheet import as_text

    for number, photo in enumerate(ranked):
        rows = [(as_text(photo.image), as_text(tag), value) for tag, value in photo.tags.items()]
        text = io.StringIO()
        csv.writer(text).writerows([("image", "tag", "importance")] * (number == 0) + rows)
        yield text.getvalue()


_FORMATS = {"text": _text, "json": _json, "csv": _csv}
_FORMAT_OF_SUFFIX = {".csv": "csv", ".json": "json", ".jsonl": "json"}


def _chosen_format(format: str | None, as_json: bool, output: Path | None) -> str:
    """Also refuses a bad `output` now, rather than after the work."""
    if as_json and format not in (None, "json"):
        raise TagimpError(f"choose --json or --format {format}, not both")
    if output:
        check_new(output, "--output")
    by_suffix = _FORMAT_OF_SUFFIX.get(output.suffix.lower() if output else "", "text")
    return "json" if as_json else format or by_suffix


def _write(texts: Iterable[str], output: Path | None) -> None:
    from tagimp.store.atomic import atomic

    if output is None:
        for text in texts:
            print(text, end="", flush=True)
        return
    with (
        atomic(output) as scratch,
        scratch.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file,
    ):
        file.writelines(texts)
    log.info("Wrote %s", output)


def _write_adobe(ranked: Iterable["RankedTags"], output: Path | None) -> None:
    from tagimp.api.adobe import adobe_files

    texts = adobe_files(ranked)
    if len(texts) == 1:
        return _write(texts, output)
    if output is None:
        raise TagimpError(f"Adobe's limits call for {len(texts)} files; name them with --output")
    paths = [output.with_stem(f"{output.stem}_{n}") for n in range(1, len(texts) + 1)]
    for path in paths:
        check_new(path, "--output")
    for text, path in zip(texts, paths, strict=True):
        _write([text], path)
    return None
