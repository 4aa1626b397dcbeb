import subprocess

import pytest

from tagimp.errors import TagimpError
from tagimp.language import spacy_model


@pytest.fixture(autouse=True)
def bare_machine(monkeypatch, tmp_path):
    monkeypatch.setenv("TAGIMP_CACHE", str(tmp_path))
    monkeypatch.setattr(spacy_model, "find_spec", lambda name: None)


def test_without_a_download_there_is_one_clear_line_and_no_folder(monkeypatch, tmp_path):
    def fail(command, **options):
        raise subprocess.CalledProcessError(1, command)

    monkeypatch.setattr(subprocess, "run", fail)
    with pytest.raises(TagimpError, match="python -m spacy download en_core_web_sm"):
        spacy_model.locate_model()
    assert not [path for path in tmp_path.iterdir() if path.is_dir()]


def test_spacys_downloader_serves_where_micromamba_is_missing(monkeypatch, tmp_path):
    calls = []

    def run(command, **options):
        calls.append(command)
        if command[0] == "micromamba":
            raise FileNotFoundError(command[0])
        target = tmp_path / command[-1].removeprefix("--target=")
        (target / "en_core_web_sm" / "en_core_web_sm-3.8.0" / "tagger").mkdir(parents=True)

    monkeypatch.setattr(subprocess, "run", run)
    assert spacy_model.locate_model() == spacy_model.locate_model()
    assert (tmp_path / spacy_model.locate_model() / "tagger").is_dir()
    assert len(calls) == 2
