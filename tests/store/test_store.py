import json

import numpy as np
import pytest

from tagimp.errors import TagimpError
from tagimp.store.atomic import atomic
from tagimp.store.cache import digest
from tagimp.store.classes import find_class
from tagimp.store.saved_model import Part, SavedModel, save_model

PART = Part({"words": ["Zürich"]}, {"weights": np.arange(6.0).reshape(2, 3).T})


def write_half(path):
    with atomic(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_half(tmp_path / "a")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"a": "old"}


def test_digests_tell_apart_what_has_the_same_bytes():
    values = [("ab", "c"), ("a", "bc"), (np.zeros(2, np.int32),), (np.zeros(1, np.int64),)]
    assert len({digest(*each) for each in values}) == len(values)


def test_a_model_is_read_as_it_was_saved(tmp_path):
    save_model(tmp_path / "model", {"old": PART})
    save_model(tmp_path / "model", {"retriever": PART})
    model = SavedModel(tmp_path / "model")
    assert list(model.digests) == ["retriever"]
    assert model["retriever"].config == PART.config
    np.testing.assert_array_equal(model["retriever"].arrays["weights"], PART.arrays["weights"])
    with pytest.raises(TagimpError, match="stage=captioner"):
        model["captioner"]


def test_saving_never_replaces_other_files(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(TagimpError, match="not a tagimp model"):
        save_model(tmp_path, {"retriever": PART})
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_damaged_or_newer_model_is_refused(tmp_path):
    save_model(tmp_path, {"retriever": PART})
    weights = tmp_path / "retriever.safetensors"
    weights.write_bytes(weights.read_bytes()[:-1] + b"!")
    with pytest.raises(TagimpError, match="damaged"):
        SavedModel(tmp_path)["retriever"]
    (tmp_path / "manifest.json").write_text(json.dumps({"format_version": 99, "parts": {}}))
    with pytest.raises(TagimpError, match="newer tagimp"):
        SavedModel(tmp_path)


def test_a_model_cannot_name_any_code():
    with pytest.raises(TagimpError, match="is not a Part"):
        find_class("subprocess.Popen", Part)
