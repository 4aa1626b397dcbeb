"""`tagimp search`."""

import csv
import logging
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tagimp.app.options import AsJson, IndexFolder, ModelFolder
from tagimp.app.output import print_json
from tagimp.errors import TagimpError

if TYPE_CHECKING:
    from tagimp.api.index.searching import Match

log = logging.getLogger(__name__)

MAX_QUERIES_MEGABYTES = 50


def search(
    query: Annotated[
        list[str] | None, Argument(metavar="QUERY", help='Such as "dog:3, bicycle, person:-1".')
    ] = None,
    image: Annotated[
        str | None, Option("--image", metavar="FILE", help="Find photos like this one.")
    ] = None,
    queries: Annotated[
        Path | None, Option("--queries", metavar="FILE", help="One query a line; - is stdin.")
    ] = None,
    k: Annotated[int, Option("-k", metavar="N", min=1, help="How many photos to list.")] = 10,
    min_score: Annotated[
        float | None, Option(metavar="SCORE", help="Leave out photos that score less.")
    ] = None,
    folder: Annotated[str | None, Option(metavar="DIR", help="Search only this folder.")] = None,
    since: Annotated[
        str | None, Option(metavar="DATE", help="From this year, month or day: 2021-05.")
    ] = None,
    until: Annotated[str | None, Option(metavar="DATE", help="Up to this one, included.")] = None,
    pixels: Annotated[bool, Option("--pixels", help="Ignore the photos' keywords.")] = False,
    scores: Annotated[bool, Option("--scores", help="Show each photo's score.")] = False,
    why: Annotated[bool, Option("--why", help="Show it, and what each term found.")] = False,
    index: IndexFolder = None,
    model: ModelFolder = None,
    as_json: AsJson = False,
) -> None:
    """Find photos by weighted tags, by a photo, or by both."""
    from tagimp.api.index.photo_index import PhotoIndex

    if (query and queries) or not (query or queries or image):
        raise TagimpError('give either a query such as "dog:3, bicycle", --image or --queries')
    photos = PhotoIndex(index, model)
    lines = _read_queries(queries) if queries else {0: " ".join(query or ())}
    if queries:
        len(photos)  # a missing index is one error, not one for each line
    failed = 0
    for number, text in lines.items():
        line: dict[str, object] = {"query": ", ".join(filter(None, [text, image and f"@{image}"]))}
        try:
            found: list[Match] = photos.search(
                text,
                image,
                k,
                min_score=min_score,
                folder=folder,
                since=since,
                until=until,
                keywords=not pixels,
            )
            if not found:
                log.warning("No photo fits %s", line["query"])
        except TagimpError as error:
            if not queries:
                raise
            log.error("%s, line %d: %s", queries, number, error)
            found, line["error"], failed = [], str(error), failed + 1
        if as_json:
            print_json(line | {"results": list(map(_as_json, found))})
        else:
            for match in found:
                cells = [text] * bool(queries) + [f"{match.score:.3f}"] * (scores or why)
                print(*cells, match.path, *[_explanation(match)] * why, sep="\t")
    if failed:
        raise TagimpError(f"{failed} of {len(lines)} queries failed")


def _read_queries(path: Path) -> dict[int, str]:
    """Each query, by the number of its line. Empty lines and those that start with # are none."""
    from tagimp.data.text_file import decode, read_bytes

    from_pipe = str(path) == "-"
    content = sys.stdin.buffer.read() if from_pipe else read_bytes(path, MAX_QUERIES_MEGABYTES)
    lines = enumerate(map(str.strip, decode(content, path).splitlines()), 1)
    queries = {number: line for number, line in lines if line.strip(",;\t") and line[0] != "#"}
    if not queries:
        raise TagimpError(f"{path} holds no query")
    return {number: _unquoted(line) for number, line in queries.items()}


def _unquoted(line: str) -> str:
    """A spreadsheet quotes whole cells, as a shell does. A weight inside the quotes shows that."""
    if not re.match(r'"(?:[^"]|"")*(?:[^\W\d]|""):\s*-?[\d.]+(?:[^"]|"")*"\s*(?:[,;\t]|$)', line):
        return line
    return ", ".join(filter(None, next(csv.reader([line], skipinitialspace=True))))


def _as_json(match: "Match") -> dict[str, object]:
    why = [reason._asdict() for reason in match.why]
    return {"image": match.image, "score": match.score, "path": match.path, "why": why}


def _explanation(match: "Match") -> str:
    return ", ".join(f"{each.term} {each.score:.2f} ({each.source})" for each in match.why)
