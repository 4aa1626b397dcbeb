"""Outcomes as tables."""

from collections import defaultdict
from collections.abc import Sequence

from tagimp.experiments.outcome import Outcome


def by_task(outcomes: Sequence[Outcome]) -> dict[str, list[Outcome]]:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[outcome.task].append(outcome)
    return groups


def table_of(task: str, outcomes: Sequence[Outcome]) -> list[list[str]]:
    """A header, then a row for each outcome."""
    names = dict.fromkeys(n for each in outcomes for n in each.metrics if not n.endswith("_std"))
    rows = [[each.system, *(_cell(each, name) for name in names)] for each in outcomes]
    return [[task, *names], *rows]


def text_table(table: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)
    return "\n".join(["", *lines])


def _cell(outcome: Outcome, name: str) -> str:
    value, spread = outcome.metrics.get(name), outcome.metrics.get(f"{name}_std")
    if value is None:
        return ""
    if isinstance(value, int):
        return str(value)
    return f"{value:.3f}" + ("" if spread is None else f" ± {spread:.3f}")
