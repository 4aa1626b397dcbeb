import json

import pytest

from tagimp.data.karpathy import read_karpathy
from tagimp.errors import TagimpError
from tests.data.builders import jpeg

IMAGES = [
    {
        "filename": "b.jpg",
        "split": "restval",
        "cocoid": 0,
        "imgid": 5,
        "sentences": [{"raw": "Hi. "}],
    },
    {"filename": "a.jpg", "split": "test", "imgid": 6, "sentences": [{"tokens": ["a", "cat"]}]},
]


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "dataset_coco.json"
    path.write_text(json.dumps({"images": [image | {"filepath": "val2014"} for image in IMAGES]}))
    return path


def test_splits_and_captions(file):
    collection = read_karpathy(file.parent)
    assert [(r.name, r.split, r.source_id, r.captions) for r in collection.records] == [
        ("val2014/a.jpg", "test", 6, ["a cat"]),
        ("val2014/b.jpg", "train", 0, ["Hi."]),
    ]
    assert (collection.vocabulary, collection.has_pixels) == ((), False)


def test_pixels_are_found_nearby_or_where_told(file, tmp_path):
    far = jpeg(tmp_path / "far/away/val2014/a.jpg")
    near = jpeg(tmp_path / "images/val2014/a.jpg")
    assert read_karpathy(file).paths[0] == near
    assert read_karpathy(file, tmp_path / "far/away").paths[0] == far
    with pytest.raises(TagimpError, match="far holds no image"):
        read_karpathy(file, tmp_path / "far")


def test_several_data_sets_or_another_format(file):
    file.with_name("dataset_flickr8k.json").write_text('{"images": [{"file_name": "a.jpg"}]}')
    with pytest.raises(TagimpError, match="give the file itself"):
        read_karpathy(file.parent)
    with pytest.raises(TagimpError, match=r"not in the Karpathy format.*filename"):
        read_karpathy(file.with_name("dataset_flickr8k.json"))
