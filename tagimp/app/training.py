"""`tagimp train` and `tagimp evaluate`, which hand their arguments to Hydra."""

import logging
import sys
from typing import Any

HYDRA_ARGUMENTS: dict[str, Any] = {
    "context_settings": {"allow_extra_args": True, "ignore_unknown_options": True},
    "add_help_option": False,
}


def train() -> None:
    """Train a stage, as in: train data=folder data.root=Photos"""
    from tagimp.experiments import main

    _hand_over()
    main.train()


def evaluate() -> None:
    """Evaluate a task, as in: evaluate task=t2i"""
    from tagimp.experiments import main

    _hand_over()
    main.evaluate()


def _hand_over() -> None:
    """Hydra reads all of `sys.argv`, and sets up logging itself."""
    del sys.argv[1]
    logging.getLogger("tagimp").handlers.clear()
