"""The files and the table that a run, or a sweep, ends with."""

import json
import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from tagimp.experiments.outcome import Outcome, mean_and_spread
from tagimp.experiments.reporting.page import render_report
from tagimp.experiments.reporting.tables import by_task, table_of, text_table
from tagimp.store.atomic import write_text

OUTCOMES = "outcomes.json"
log = logging.getLogger(__name__)


def write_run(
    out: Path, outcomes: Sequence[Outcome], paths: Mapping[str, Path], images: int, command: str
) -> None:
    """Write `metrics.json`, and all that a report needs so that a sweep can gather it."""
    examples = [example for outcome in outcomes for example in outcome.examples]
    shown = {name for e in examples for name in (e.image, *(result.name for result in e.results))}
    used = {name: str(path) for name, path in paths.items() if name in shown}
    record = {"outcomes": [asdict(outcome) for outcome in outcomes], "paths": used}
    write_text(out / OUTCOMES, json.dumps(record))
    write_summary(out, outcomes, used, command, {"images": images})


def write_summary(
    out: Path,
    outcomes: Sequence[Outcome],
    paths: Mapping[str, str],
    command: str,
    counts: Mapping[str, float],
) -> None:
    write_text(out / "metrics.json", json.dumps({**flat_metrics(outcomes), **counts}, indent=1))
    write_text(out / "report.html", render_report(command, outcomes, paths))
    for note in dict.fromkeys(note for outcome in outcomes for note in outcome.notes):
        log.info("%s", note)
    for task, rows in by_task(outcomes).items():
        print(text_table(table_of(task, rows)), flush=True)
    log.info("Report: %s", out / "report.html")


def flat_metrics(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """The first outcome's metrics by name; with several outcomes, all as `task/system/name`."""
    metrics = dict(outcomes[0].metrics) if outcomes else {}
    for outcome in outcomes if len(outcomes) > 1 else ():
        metrics |= {f"{outcome.task}/{outcome.system}/{k}": v for k, v in outcome.metrics.items()}
    return metrics


def over_seeds(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """Merge the outcomes of one task and system into their mean and spread."""
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[outcome.task, outcome.system].append(outcome)
    return [_merged(group) if len(group) > 1 else group[0] for group in groups.values()]


def _merged(group: Sequence[Outcome]) -> Outcome:
    first = group[0]
    names = [
        n for n in first.metrics if not n.endswith("_std") and all(n in o.metrics for o in group)
    ]
    return replace(
        first,
        metrics=mean_and_spread({name: [o.metrics[name] for o in group] for name in names}),
        curves={n: np.mean([o.curves[n] for o in group], axis=0).tolist() for n in first.curves},
        notes=[*first.notes, f"Mean ± standard deviation over {len(group)} seeds."],
    )
