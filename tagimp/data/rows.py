"""The rows of a CSV, TSV, spreadsheet or JSON Lines file, by the names of their columns."""

import csv
import io
import json
import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from tagimp.data.text_file import decode, read_bytes
from tagimp.errors import TagimpError

log = logging.getLogger(__name__)

MAX_TABLE_MEGABYTES = 500
HEADER_ROWS = 50  # how far down the header may be

Columns = Mapping[str, Sequence[str]]
Grid = Iterator[tuple[int, Sequence[Any]]]

_SPREADSHEET_SIGNS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_RULE = re.compile(r"[-=`\s]*")
_NO_VALUE = {"", "#N/A", "N/A", "NA", "NULL", "NaN", "\\N"}  # as exports write an empty cell


class Row(NamedTuple):
    """One row. A column has several cells if the table has `caption 1`, `caption 2` and so on.

    Attributes:
        where: The file and line, for messages.
        cells: Each column's cells that are not empty: text, or a tuple for a list in JSON.
    """

    where: str
    cells: dict[str, list[str | tuple[str, ...]]]

    def texts(self, column: str) -> list[str]:
        cells = self.cells.get(column, ())
        return [text for cell in cells for text in ((cell,) if isinstance(cell, str) else cell)]

    def text(self, column: str) -> str:
        """The column's one value, or an empty string."""
        texts = self.texts(column)
        if len(set(texts)) > 1:
            raise TagimpError(f"{self.where}: the {column} is both {texts[0]!r} and {texts[-1]!r}")
        return texts[0] if texts else ""


def read_rows(path: Path | str, columns: Columns, required: Sequence[str]) -> Iterator[Row]:
    """Yield the rows below the header, leaving out empty ones.

    Args:
        columns: For each column, the other names that it may go by, the preferred first.
            Case, spaces, underscores and a trailing number make no difference.
        required: The columns that the header must have.
    """
    path = Path(path)
    content = read_bytes(path, MAX_TABLE_MEGABYTES)
    if content.startswith(_SPREADSHEET_SIGNS):
        return _below_header(path, _sheets(content, path), columns, required)
    text = decode(content, path)
    if path.suffix.lower() in (".jsonl", ".json") or re.match(r'\s*(\[\s*)?\{\s*"', text):
        return _json_rows(path, text, columns, required)
    grids = [_delimited(path, text, delimiter) for delimiter in ",;\t|"]
    return _below_header(path, grids, columns, required)


@lru_cache(maxsize=1024)
def _plain(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.casefold()).rstrip("0123456789")


def _match(headings: Iterable[object], columns: Columns) -> dict[str, list[int]]:
    """Where each column is among `headings`."""
    plain = [_plain(str(heading)) for heading in headings]
    places = {}
    for column, others in columns.items():
        if name := next((name for name in map(_plain, (column, *others)) if name in plain), None):
            places[column] = [place for place, heading in enumerate(plain) if heading == name]
    return places


def _row(where: str, values: Sequence[Any], places: dict[str, list[int]]) -> Row:
    def cells(at: list[int]) -> list:
        return list(filter(None, (_cell(values[i], where) for i in at if i < len(values))))

    return Row(where, {column: cells(at) for column, at in places.items()})


def _cell(value: Any, where: str) -> Any:
    if isinstance(value, list):
        return tuple(filter(None, (_text(item, where) for item in value)))
    return _text(value, where)


def _text(value: Any, where: str) -> str:
    if isinstance(value, dict) and "tag" in value:  # as `tagimp rank --json` writes it
        value = value["tag"]
    if isinstance(value, dict | list):
        raise TagimpError(f"{where}: expected text, found {json.dumps(value)[:60]}")
    if isinstance(value, float):  # a spreadsheet's 2019 is 2019.0
        value = int(value) if value.is_integer() else None if value != value else value
    text = "" if value is None else str(value).replace("\0", "").strip()
    return "" if text in _NO_VALUE else text


def _below_header(
    path: Path, grids: Iterable[Grid], columns: Columns, required: Sequence[str]
) -> Iterator[Row]:
    """The header is the row that names the most columns, under any delimiter or on any sheet."""
    best: dict[str, list[int]] = {}
    for grid in grids:
        top: list[tuple[int, Sequence[Any]]] = []
        failure = None
        try:
            top.extend(islice(grid, HEADER_ROWS))
        except TagimpError as error:  # expected under a wrong delimiter
            failure = error
        for position, (_, values) in enumerate(top):
            places = _match(values, columns)
            if len(places) > len(best) and places.keys() >= set(required):
                best, header, problem = places, values, failure
                body = chain(top[position + 1 :], grid)
    if not best:
        raise TagimpError(f"{path} has no header row with the column {' and '.join(required)}")
    if problem:
        raise problem
    _report_unused(path, header, best)
    named = [i for i, heading in enumerate(header) if str(heading).strip()]
    for line, values in body:
        where = f"{path}, line {line}"
        if any(str(value).strip() for value in values[named[-1] + 1 :]):
            raise TagimpError(
                f"{where}: more cells than the header has names; quote text that holds a separator"
            )
        if values == header or _RULE.fullmatch("".join(map(str, values))):
            continue  # files joined end to end repeat the header
        if any((row := _row(where, values, best)).cells.values()):
            yield row


def _report_unused(path: Path, headings: Sequence[Any], places: dict[str, list[int]]) -> None:
    used = set(chain.from_iterable(places.values()))
    if unused := [str(name) for i, name in enumerate(headings) if name and i not in used]:
        log.info("Columns of %s that are not used: %s", path, ", ".join(unused))


def _delimited(path: Path, text: str, delimiter: str) -> Grid:
    lines = (match[0] for match in re.finditer(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for values in reader:
            yield line, values
            line = reader.line_num + 1
    except csv.Error as error:
        raise TagimpError(f"{path}, line {line}: a quote is out of place ({error})") from None


def _sheets(content: bytes, path: Path) -> Iterator[Grid]:
    """Each visible sheet. A cell that is merged over several rows counts in each of them."""
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        can_merge = b"opendocument" not in content[:100]  # calamine reads no merges from ODS
        for about in book.sheets_metadata:
            if about.visible == calamine.SheetVisibleEnum.Visible:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=can_merge)
                cells = sheet.to_python(skip_empty_area=False)
                for (top, left), (bottom, _) in sheet.merged_cell_ranges if can_merge else ():
                    for row in cells[top + 1 : bottom + 1]:
                        row[left : left + 1] = cells[top][left : left + 1]
                yield enumerate(cells, 1)
    except calamine.CalamineError as error:
        raise TagimpError(f"{path} is not a readable spreadsheet: {error}") from None


def _json_rows(path: Path, text: str, columns: Columns, required: Sequence[str]) -> Iterator[Row]:
    layouts: dict[tuple[str, ...], dict[str, list[int]]] = {}
    for where, item in _json_items(path, text):
        keys = tuple(item) if isinstance(item, dict) else ()
        if keys not in layouts:
            layouts[keys] = _match(keys, columns)
            _report_unused(path, keys, layouts[keys])
        if not layouts[keys].keys() >= set(required):
            raise TagimpError(f"{where}: not an object with the key {' and '.join(required)}")
        yield _row(where, list(item.values()), layouts[keys])


def _json_items(path: Path, text: str) -> Iterator[tuple[str, Any]]:
    """Objects one after another, on a line each or indented, or all in one list."""
    decoder, start, line, counted = json.JSONDecoder(), re.compile(r"\S"), 1, 0
    end = 0
    while found := start.search(text, end):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, found.start())
        except (ValueError, RecursionError) as error:
            raise TagimpError(f"{path} is not valid JSON Lines: {error}") from None
        if isinstance(value, list):
            yield from ((f"{path}, item {number}", item) for number, item in enumerate(value, 1))
        else:
            yield f"{path}, line {line}", value
