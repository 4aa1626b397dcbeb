"""One report for a whole sweep."""

import json
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from hydra.experimental.callback import Callback
from omegaconf import DictConfig, OmegaConf


class SweepReport(Callback):
    """Gathers the jobs' outcomes when the last has ended, whichever launcher ran them."""

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        self.started = time.time()

    def on_multirun_end(self, config: DictConfig, **_: Any) -> None:
        from tagimp.experiments.outcome import Outcome
        from tagimp.experiments.reporting.summary import OUTCOMES, over_seeds, write_summary

        folder = Path(config.hydra.sweep.dir)
        # An earlier, longer sweep into the same folder leaves jobs that are not this one's.
        files = [f for f in folder.glob(f"*/{OUTCOMES}") if f.stat().st_mtime >= self.started - 1]
        files.sort(key=lambda file: (len(file.parent.name), file.parent.name))
        overrides: list[Any] = [OmegaConf.load(f.parent / ".hydra/overrides.yaml") for f in files]
        outcomes: list[Outcome] = []
        paths: dict[str, str] = {}
        for file, own in zip(files, overrides, strict=True):
            varied = [each for each in own if not all(each in other for other in overrides)]
            record = json.loads(file.read_bytes())
            paths |= record["paths"]
            for outcome in map(Outcome.from_json, record["outcomes"]):
                outcomes.append(replace(outcome, system=_row_name(outcome.system, varied)))
        if outcomes:
            print("\nThe sweep:", flush=True)
            write_summary(folder, over_seeds(outcomes), paths, " ".join(sys.argv[1:]), {})


def _row_name(system: str, varied: list[str]) -> str:
    """The system, with the overrides that tell its job from the others."""
    said = system.split(", ")
    implied = {"mir", "predictor", "retriever", "detector", "positives", "negatives"}
    others = [
        f"{key}={value}"
        for key, _, value in (each.partition("=") for each in varied)
        if key not in {"seed", "task"}
        and not (key in implied and value in {*said, "cca", "true_boxes"})
    ]
    return ", ".join([system, *others])
