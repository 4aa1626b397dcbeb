"""The geometry of the report's charts, which its template draws as SVG."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from tagimp.experiments.outcome import Outcome

WIDTH, HEIGHT = 520, 280
# Okabe and Ito's colours, which readers with colour blindness can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
DASHES = ("", "7 4", "2 3")
BASELINES = {"mad_equal": "equal", "accuracy_always_yes": "always yes"}


class Bar(NamedTuple):
    """`length` and `spread` are shares of the chart's width."""

    label: str
    value: float
    length: float
    spread: float
    colour: str


class Line(NamedTuple):
    label: str
    points: str
    colour: str
    dashes: str


class LineChart(NamedTuple):
    """A tick is a position and its label."""

    name: str
    lines: list[Line]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def bar_charts(outcomes: Sequence[Outcome]) -> dict[str, list[Bar]]:
    """Bars of the headline metric and, as in Fig. 9c, of its object and scene tags alone."""
    first = outcomes[0].metrics
    headline = next(iter(first))
    charts = {}
    for kind in ("", "_objects", "_scenes"):
        name = headline + kind
        rows = [(each.system, each.metrics, name) for each in outcomes if name in each.metrics]
        systems = {each.system for each in outcomes}
        rows[:0] = [
            (label, first, key + kind)
            for key, label in BASELINES.items()
            if key + kind in first and label not in systems
        ]
        if len(rows) < 2:
            continue
        values = [(label, m[key], m.get(f"{key}_std", 0), key == name) for label, m, key in rows]
        most = max(value + spread for _, value, spread, _ in values) or 1
        charts[name] = [
            Bar(label, value, value / most, spread / most, COLOURS[0] if is_system else "#9aa3ad")
            for label, value, spread, is_system in values
        ]
    return charts


def line_charts(outcomes: Sequence[Outcome]) -> list[LineChart]:
    names = dict.fromkeys(name for outcome in outcomes for name in outcome.curves)
    return [
        _line_chart(
            name, {each.system: each.curves[name] for each in outcomes if name in each.curves}
        )
        for name in names
    ]


def _line_chart(name: str, curves: dict[str, list[float]]) -> LineChart:
    values = [value for curve in curves.values() for value in curve]
    step = next(
        (s for s in (0.005, 0.01, 0.02, 0.05, 0.1) if max(values) - min(values) <= 6 * s), 0.2
    )
    low = math.floor(min(values) / step)
    high = max(math.ceil(max(values) / step), low + 1)
    length = max(map(len, curves.values()))

    def x(k: int) -> float:
        return round(WIDTH * (k - 1) / max(length - 1, 1), 1)

    def y(value: float) -> float:
        return round(HEIGHT * (high - value / step) / (high - low), 1)

    lines = [
        Line(
            label,
            " ".join(f"{x(k)},{y(value)}" for k, value in enumerate(curve, 1)),
            COLOURS[index % len(COLOURS)],
            DASHES[index // len(COLOURS) % len(DASHES)],
        )
        for index, (label, curve) in enumerate(curves.items())
    ]
    every = 10 if length > 20 else 1
    x_ticks = [(x(k), str(k)) for k in sorted({1, *range(every, length + 1, every)})]
    y_ticks = [(y(tick * step), f"{tick * step:.3g}") for tick in range(low, high + 1)]
    return LineChart(name, lines, x_ticks, y_ticks)
