"""The commands with real networks, on a few of the demo's pictures."""

import pytest
from PIL import Image

from tagimp.data.coco import read_coco
from tagimp.data.demo import make_demo
from tests.data.builders import xmp


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    make_demo(folder, images=48)
    return read_coco(folder)


def subject(record):
    """The thing with the largest box, and the share of the picture that it takes."""
    areas = [((b.right - b.left) * (b.bottom - b.top), b.tag) for b in record.boxes]
    return max(areas)


def test_the_model_that_ships_needs_no_training_and_no_annotations(tagimp, demo, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for thing in "dog", "boat", "car":
        record = max((r for r in demo.records if subject(r)[1] == thing), key=subject)
        Image.open(record.path).save(folder / f"{thing}.jpg")
    (folder / "dog.xmp").write_bytes(xmp(dc_subject=["grass", "puppy", "dog", "pet", "animal"]))
    assert tagimp("index", folder, "--json").json[0]["added"] == 3

    def first(*arguments):
        return tagimp("search", *arguments, "--json").json[0]["results"][0]["image"]

    assert first("dog:3, boat:1") == "dog.jpg"
    assert first("dog:1, boat:5") == "boat.jpg"
    assert first("yacht") == "boat.jpg"  # not among its tags
    Image.open(folder / "car.jpg").resize((150, 150)).save(tmp_path / "small.png")
    assert first("--image", tmp_path / "small.png") == "car.jpg"
    ranked = {line["image"]: line["tags"] for line in tagimp("rank", folder, "--json").json}
    order = [each["tag"] for each in ranked["dog.jpg"]]
    assert order.index("dog") < order.index("grass")
    (line,) = tagimp("tag", folder / "boat.jpg", "--json").json
    assert "boat" in [each["tag"] for each in line["tags"]]


def test_a_model_trained_on_a_keyworded_folder_serves_it(tagimp, demo, tmp_path, monkeypatch):
    (folder := tmp_path / "photos").mkdir()
    for record in demo.records:
        packet = xmp(dc_subject=[*record.all_tags()], dc_description={"en": record.captions[0]})
        Image.open(record.path).save(folder / record.name, xmp=packet)
    monkeypatch.chdir(tmp_path)
    overrides = "data=folder", "data.root=photos", "backbone=resnet18", "out=mine", "logger=csv"
    trained = tagimp("train", *overrides)
    assert not trained.failed, trained.err

    assert tagimp("index", folder, "--model", "mine/model", "--json").json[0]["added"] == len(demo)
    monkeypatch.chdir(folder)  # the index knows where its model is
    lakes = {record.name for record in demo.records if record.scene == "lake"}
    for options in [], ["--pixels"]:
        (line,) = tagimp("search", "lake", "-k", 3, *options, "--json").json
        assert {each["image"] for each in line["results"]} <= lakes
    assert "by its meaning" in tagimp("search", "pond").err
    ranked = tagimp("rank", folder, "--model", "../mine/model", "--json").json
    assert [{each["tag"] for each in line["tags"]} for line in ranked] == [
        set(record.all_tags()) for record in demo.records
    ]
