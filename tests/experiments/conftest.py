import json
import logging
import sys

import pytest
from hydra import compose, initialize_config_dir
from hydra.core.hydra_config import HydraConfig

from tagimp.data.demo import make_demo
from tagimp.experiments import main
from tagimp.experiments.config_folder import CONF
from tagimp.experiments.job import Job


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The overrides for a small collection in COCO's layout, with pixels and scenes."""
    folder = tmp_path_factory.mktemp("demo")
    make_demo(folder, images=60)
    return ["data=coco", f"data.root={folder}", "backbone=resnet18"]


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run `train` or `evaluate` as typed, in this process, and give its `metrics.json`."""
    monkeypatch.chdir(tmp_path)
    loggers = [logging.getLogger(name) for name in ("", "tagimp", "hydra")]
    before = [(logger.level, logger.handlers[:]) for logger in loggers]

    def run(command, *arguments, out="out", logger="csv"):
        monkeypatch.setattr(sys, "argv", [command, *arguments, f"out={out}", f"logger={logger}"])
        getattr(main, command)()
        return json.loads((tmp_path / out / "metrics.json").read_text())

    yield run
    for logger, (level, handlers) in zip(loggers, before, strict=True):
        logger.setLevel(level)
        logger.handlers[:] = handlers


@pytest.fixture(scope="session")
def make_job():
    def make_job(*overrides):
        with initialize_config_dir(str(CONF), version_base="1.3"):
            config = compose("config", list(overrides), return_hydra_config=True)
        HydraConfig.instance().set_config(config)
        return Job(config)

    return make_job
