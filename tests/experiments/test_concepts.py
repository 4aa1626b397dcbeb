import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tagimp.api.model import Model
from tagimp.app import cli
from tagimp.data.coco import read_coco, read_coco_results
from tagimp.errors import TagimpError
from tagimp.experiments.stages.concepts import ConceptStage
from tagimp.experiments.stages.localizer import LocalizerStage
from tagimp.experiments.stages.predictor import PredictorStage
from tagimp.store.saved_model import save_model


@pytest.fixture(scope="module")
def root(demo):
    return Path(demo[1].partition("=")[2])


@pytest.fixture(scope="module")
def model(demo, make_job, tmp_path_factory):
    folder = tmp_path_factory.mktemp("concepts") / "model"
    save_model(folder, LocalizerStage(make_job(*demo, "positives=labels")).model_parts())
    return folder


@pytest.fixture
def locate(model, monkeypatch, capsys):
    def locate(*arguments):
        words = ["tagimp", "locate", *arguments, "--model", model, "--json"]
        monkeypatch.setattr(sys, "argv", list(map(str, words)))
        with pytest.raises(SystemExit) as ended:
            cli.main()
        return ended.value.code or list(map(json.loads, capsys.readouterr().out.splitlines()))

    return locate


def test_one_sweep_makes_table_1(demo, run):
    selections = "positives=none,tagrel,hierse,hierse_svm,mined,labels"
    metrics = run("evaluate", "-m", *demo, "task=concepts", selections, "negatives.rounds=2")
    maps = [value for name, value in metrics.items() if name.startswith("concepts/")]
    assert len(maps) == 6
    assert maps[-1] > maps[0]
    assert 0 < run("evaluate", *demo, "task=concepts", "task.classifier=hierse")["map"] < 1


def test_one_command_makes_the_eight_runs_and_ours(demo, run, tmp_path):
    metrics = run("evaluate", *demo, "task=localize", "task.show=null", "task.photos=2")
    assert len([name for name in metrics if name.startswith("localize/")]) == 10
    assert 'class="box"' in (tmp_path / "out/report.html").read_text()


def test_concepts_that_cannot_be_learned_are_named_and_the_others_go_on(
    demo, run, tmp_path, capsys
):
    names = "concepts.names=[dog.n.01,vehicle,zebra,Xqzzy,basin.n.99]"
    run("train", *demo, "stage=concepts", "positives=none", names)
    said = "".join(capsys.readouterr())
    assert said.count("basin.n.99") == said.count("zebra, xqzzy") == 1
    learned = Model(tmp_path / "out/model").localizer.shape["concepts"]
    assert learned == ["dog.n.01", "vehicle"]
    with pytest.raises(SystemExit, match=r"nothing to learn.*zebra"):
        run("train", *demo, "stage=concepts", "positives=none", "concepts.names=zebra")


def test_training_reads_no_box_and_no_test_photo(demo, make_job, model):
    job = make_job(*demo, "positives=labels")
    stage = LocalizerStage(job)
    _ = stage.key
    job.collection.boxes.values[:, 1:] = np.nan
    for row in job.protocol.split(job.collection, 0.25).test:
        job.collection.records[row].path = None
    stage.run()
    assert stage.result.digest() == Model(model).part("localizer").digest()


def test_another_source_adds_its_concepts_but_not_its_copies_of_test_photos(
    demo, make_job, root, tmp_path
):
    photos = read_coco(root).paths
    rows = (f"{path},{'kite' if n % 2 else 'puppies'}" for n, path in enumerate(photos))
    (tmp_path / "more.csv").write_text("\n".join(["image,tags", *rows]))
    options = *demo, "positives=none", "concepts.names=[dog,kite,boat]"
    alone = ConceptStage(make_job(*options))
    both = ConceptStage(make_job(*options, f"concepts.sources=[{tmp_path / 'more.csv'}]"))
    assert sorted(both.others[0].paths) == sorted(photos[row] for row in both.rows)
    assert both.classifier.learned.all()
    same = np.isclose(alone.scores(alone.rows), both.scores(both.rows)).all(axis=0)
    assert same.tolist() == [False, False, True]


def test_the_localizer_is_a_detector_for_the_predictor(demo, make_job, tmp_path):
    job = make_job(*demo, "detector=localizer", "positives=labels", "predictor=ridge_visual")
    stage, rows = PredictorStage(job), np.arange(5)
    images = job.collection.take(rows)
    boxes = stage.boxes(images)
    assert [set(boxes[row][:, 0]) for row in rows] == [set(images.tags[row]) for row in rows]
    save_model(tmp_path / "model", stage.model_parts())
    assert Model(tmp_path / "model").predict(images) == pytest.approx(stage.predict(rows))


def test_boxes_are_in_the_upright_photos_own_pixels(model, root, tmp_path):
    picture = Image.open(read_coco(root).paths[0]).resize((1400, 700))
    picture.save(tmp_path / "upright.png")
    exif = Image.Exif()
    exif[274] = 6
    picture.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "turned.png", exif=exif)
    turned, upright = Model(model).locate(tmp_path, threshold=0)
    assert [box.bbox for box in turned.boxes] == [box.bbox for box in upright.boxes]
    corners = np.array([(x + width, y + height) for _, _, (x, y, width, height) in upright.boxes])
    assert corners.max(axis=0) == pytest.approx([1400, 700], abs=0.2)
    assert {box.tag for box in Model(model).locate(tmp_path, ["Dog"], 0)[0].boxes} == {"dog"}
    with pytest.raises(TagimpError, match="did you mean dog"):
        Model(model).locate(tmp_path, ["dogs"])


def test_locate_writes_coco_results_that_read_back(locate, root, tmp_path):
    images, results = read_coco(root), tmp_path / "results.json"
    (line,) = locate(images.paths[3], "--coco", results, "--ids", root, "--threshold", 0.05)
    found = read_coco_results(results, images)
    assert found.lengths[3] == len(found.values) == len(line["boxes"]) > 0
    assert [images.vocabulary[int(tag)] for tag in found[3][:, 0]] == [
        box["tag"] for box in line["boxes"]
    ]
    assert "already exists" in locate(images.paths[3], "--coco", results)


def test_drawings_go_over_no_file_and_a_broken_photo_is_skipped(locate, root, tmp_path):
    photos, drawn = tmp_path / "photos", tmp_path / "drawn"
    photos.mkdir()
    original = shutil.copy(read_coco(root).paths[0], photos / "a.jpg")
    Image.open(original).save(photos / "a.png")
    (photos / "broken.jpg").write_bytes(b"")
    assert "not an empty folder" in locate(photos, "--draw", photos)
    assert len(locate(photos, "--draw", drawn, "--threshold", 0)) == 2
    assert sorted(file.name for file in drawn.iterdir()) == ["a-2.jpg", "a.jpg"]
    change = np.asarray(Image.open(drawn / "a.jpg"), int) - np.asarray(Image.open(original))
    assert np.abs(change).max() > 100
    assert "from 0 to 1" in locate(photos, "--threshold", 50)
