import json
import logging
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from tagimp.app.cli import main
from tests.api.fixtures import album, index, model, own_index  # noqa: F401


class Ran(NamedTuple):
    failed: bool
    out: str
    err: str

    @property
    def json(self):
        assert not self.failed, self.err
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def tagimp(monkeypatch, capsys):
    """Run the command in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["tagimp", *map(str, arguments)])
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as ending:  # noqa: PT012
            patch.setattr(logging.root, "handlers", [])  # those that Hydra sets up end with it
            main()
        out, err = capsys.readouterr()
        status = ending.value.code
        return Ran(bool(status), out, err + (f"{status}\n" if isinstance(status, str) else ""))

    return run


@pytest.fixture
def start(model):  # noqa: F811
    """Start the command in another process, with the colour model. None outlives the test."""
    started = []

    def run(*arguments, **options):
        command = [sys.executable, "-m", "tests.api.colours", *arguments, "--model", model]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen(command, cwd=Path(__file__).parents[2], **pipes, **options))
        return started[-1]

    yield run
    for process in started:
        with process:
            process.kill()
