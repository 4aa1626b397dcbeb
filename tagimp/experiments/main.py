"""The Hydra entry points behind `train.py` and `evaluate.py`."""

import os
import sys
from collections.abc import Callable

import hydra
from hydra.errors import HydraException, InstantiationException
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException

from tagimp.errors import TagimpError
from tagimp.experiments.config_folder import CONF


def train() -> None:
    """Train `stage=`, with the overrides in `sys.argv`."""
    _launch(_train)


def evaluate() -> None:
    """Evaluate `task=`, with the overrides in `sys.argv`."""
    _launch(_evaluate)


def _train(config: DictConfig) -> None:
    from tagimp.experiments.run import train_stage

    train_stage(config)


def _evaluate(config: DictConfig) -> None:
    from tagimp.experiments.run import evaluate_task

    evaluate_task(config)


def _launch(job: Callable[[DictConfig], None]) -> None:
    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then leaves errors to us
    try:
        hydra.main(str(CONF), "config", version_base="1.3")(job)()
    except KeyboardInterrupt:
        sys.exit("interrupted; the same command goes on from here")
    except (TagimpError, HydraException, OmegaConfBaseException, OSError) as error:
        cause = error.__cause__ if isinstance(error, InstantiationException) else None
        lines = str(cause or error).strip().splitlines()
        sys.exit(f"error: {_one_line(lines)}")


def _one_line(lines: list[str]) -> str:
    """Hydra's first line, with the options that it lists under it."""
    options = [line.strip() for line in lines if line.startswith("\t") and "=" not in line]
    return lines[0] + (f"; choose from {', '.join(options)}" if options else "")
