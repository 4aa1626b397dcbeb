"""`report.html`: one file with no script, that needs no network."""

import base64
import io
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tagimp.data.images import open_photo
from tagimp.experiments.outcome import Example, Outcome
from tagimp.experiments.reporting import charts
from tagimp.experiments.reporting.tables import by_task, table_of

THUMBNAIL = 224
TITLES = {
    "measure": "Measured importance",
    "importance": "Predicted importance: mean absolute difference, lower is better",
    "binary": "Binary importance: accuracy over object instances",
    "keywords": "Ranking long keyword lists",
    "i2i": "Image to image",
    "t2i": "Tags to image",
    "i2t": "Image to tags",
}


def render_report(command: str, outcomes: Sequence[Outcome], paths: Mapping[str, str]) -> str:
    @cache
    def thumbnail(name: str | None) -> str | None:
        if name is None or name not in paths:
            return None
        picture, jpeg = open_photo(Path(paths[name]), THUMBNAIL), io.BytesIO()
        picture.thumbnail((THUMBNAIL, THUMBNAIL))
        picture.save(jpeg, "JPEG", quality=75)
        return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"

    sections = [
        {
            "title": TITLES.get(task, task.capitalize()),
            "table": table_of(task, rows),
            "notes": dict.fromkeys(note for row in rows for note in row.notes),
            "bars": charts.bar_charts(rows),
            "lines": charts.line_charts(rows),
            "queries": _side_by_side(rows),
        }
        for task, rows in by_task(outcomes).items()
    ]
    loader = FileSystemLoader(Path(__file__).parent)
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    return environment.get_template("report.html").render(
        command=command,
        sections=sections,
        thumbnail=thumbnail,
        width=charts.WIDTH,
        height=charts.HEIGHT,
    )


def _side_by_side(outcomes: Sequence[Outcome]) -> list[list[tuple[str, Example]]]:
    """For each query, every system's answer."""
    queries = defaultdict(list)
    for outcome in outcomes:
        for example in outcome.examples:
            queries[example.query, example.image].append((outcome.system, example))
    return list(queries.values())
