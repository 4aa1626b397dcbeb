"""train.py, evaluate.py and tagimp describe, on a small generated collection."""

import json
import re
import shutil
import sys

import numpy as np
import pytest
from PIL import Image

from tagimp.api.model import Model
from tagimp.app import cli
from tagimp.captions.guided import Guided
from tagimp.data.coco import read_coco
from tagimp.data.collection import Collection, Record
from tagimp.data.demo import make_demo
from tagimp.data.splits import random_split
from tagimp.errors import TagimpError
from tagimp.experiments import main
from tagimp.experiments.stages import concepts_hierse
from tagimp.experiments.stages.captioner_training import without_copies

PHOTOS = 40
SMALL = ["captioner.width=32", "captioner.batch_size=16", "captioner.learning_rate=0.01"]


def run(entry, *arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", ["tagimp", *map(str, arguments)])
        # Without Java, which would take longer to start than all the rest takes.
        which = shutil.which
        patch.setattr(shutil, "which", lambda name, **_: None if name == "java" else which(name))
        entry()


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    make_demo(folder := tmp_path_factory.mktemp("demo"), PHOTOS)
    return folder


@pytest.fixture(scope="module")
def data(root):
    return ["data=coco", f"data.root={root}", "backbone=resnet18", "logger=csv"]


@pytest.fixture(scope="module")
def trained(root, data, tmp_path_factory):
    """The run's folder, and every caption that its captioner was given to train on."""
    out, seen, learn = tmp_path_factory.mktemp("run"), [], Guided.learn
    copies = [f"{r.name},{r.captions[0]}" for r in read_coco(root).records]
    more = [f"new{n}.jpg,A dog naps under a tree." for n in range(8)]
    (table := tmp_path_factory.mktemp("more") / "captions.csv").write_text(
        "\n".join(["image,caption", *(line.replace(", ", " ") for line in copies), *more])
    )

    def spy(self, photos, validation, fit, other):
        seen.extend([photos, other])
        learn(self, photos, validation, fit, other)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Guided, "learn", spy)
        second = [f"pretrain.data={table}", "pretrain.format=table"]
        run(main.train, "stage=captioner", *data, *SMALL, *second, f"out={out}")
    return out, seen


def test_training_reports_every_measure_but_meteor_without_java(trained):
    metrics = json.loads((trained[0] / "metrics.json").read_text())
    assert {"cider", "precision", "recall", "f1", "absent", "distinct"} <= metrics.keys()
    assert "meteor" not in metrics
    assert metrics["cider"] > 0
    assert "METEOR is left out: it needs Java" in (trained[0] / "report.html").read_text()


def test_no_held_out_caption_is_trained_on(trained, root):
    photos, other = trained[1]
    train = read_coco(root).take(random_split(PHOTOS, 0, 0.1, 0.1).train)
    assert photos.captions == [record.captions for record in train.records]
    assert other.captions == [["A dog naps under a tree."]] * 8


def test_a_copy_under_another_name_is_left_out():
    ours = Collection.of([Record("val/1.jpg", captions=["A dog.", "Two cats"])])
    theirs = [
        Record("train/1.png", captions=["Other words."]),
        Record("2.jpg", captions=["two cats", "a dog"]),
        Record("3.jpg"),
        Record("4.jpg", captions=["A dog."]),
    ]
    assert [r.name for r in without_copies(Collection.of(theirs), ours).records] == ["4.jpg"]


def test_the_papers_comparison_has_its_eight_rows(data, tmp_path, monkeypatch):
    vectors = np.random.default_rng(0).normal(size=(1000, 384))  # the real ones take 10 seconds
    monkeypatch.setattr(concepts_hierse, "imagenet_vectors", lambda words: vectors)
    small = [setting.replace("captioner", "comparison.lstm") for setting in SMALL]
    options = ["comparison=paper", "comparison.small_set=10", "comparison.lstm.epochs=3", *small]
    run(main.evaluate, "task=captions", *data, *options, f"out={tmp_path}")
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    for model in ("small set", "fine-tuned"):
        assert f"captions/{model}/cider" in metrics
        for way in ("hierse", "svm", "clean track"):
            assert 0 <= metrics[f"captions/{model}, {way}/theta"] <= 1
        assert metrics[f"captions/{model}, clean track/f1"] >= metrics[f"captions/{model}/f1"]
        assert metrics[f"captions/{model}, clean track/f1"] > 0


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("pretrain=paper", "below the 32 training photos"),
        ("captioner.decoding.width=0", "decoding.width"),
        ("+captioner.decoding.beam=3", "'beam'"),
        ("pretrain.data=${data.root}", "no captioned image that the data lacks"),
    ],
)
def test_bad_settings_are_one_line(data, tmp_path, override, message):
    with pytest.raises(SystemExit, match=f"^error: .*{message}.*$"):
        run(main.train, "stage=captioner", *data, override, f"out={tmp_path}")


def test_describe_writes_a_line_for_each_readable_photo(trained, root, tmp_path, capsys):
    for path in read_coco(root).paths[:2]:
        shutil.copy(path, tmp_path)
    (tmp_path / "broken.jpg").write_bytes(b"")
    with pytest.raises(SystemExit) as ended:
        run(cli.main, "describe", tmp_path, "--model", trained[0] / "model", "--json")
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert ended.value.code == 0
    assert [list(line) for line in lines] == [["image", "caption"]] * 2
    assert all(re.fullmatch(r"[A-Z][a-z ]+\.", line["caption"]) for line in lines)
    alone = Model(trained[0] / "model").describe(tmp_path / lines[1]["image"])
    assert alone[0].caption == lines[1]["caption"]


def test_describe_follows_a_focus(trained, root):
    model, path = Model(trained[0] / "model"), read_coco(root).paths[0]
    assert " tree" in model.describe(path, "Tree:3")[0].caption
    assert " tree" not in model.describe(path, {"tree": -1})[0].caption
    with pytest.raises(TagimpError, match="knows no word"):
        model.describe(path, "zeppelin")


def test_the_shipped_captioner_names_what_is_in_real_photos(real_data):
    photos = read_coco(real_data / "coco-photos")
    test = photos.take(random_split(len(photos), 0, 0.1).test[:6])
    model = Model()
    found = model.writer.matcher([each.caption for each in model.describe(test.paths)])
    named = [{mention.tag for mention in mentions} for mentions in found]
    assert sum(bool(tags & set(test.tags[row])) for row, tags in enumerate(named)) >= 4


def test_the_shipped_captioner_writes_a_sentence_and_can_be_steered(tmp_path):
    Image.new("RGB", (64, 48), "skyblue").save(path := tmp_path / "sky.png")
    (sky,) = Model().describe(path, "kite:3")
    assert "kite" in sky.caption
    assert len(sky.caption.split()) > 3
