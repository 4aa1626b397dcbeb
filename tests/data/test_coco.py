import gc
import json

import numpy as np
import pytest
from PIL import Image

from tagimp.data.coco import read_coco, read_coco_results
from tagimp.data.demo import make_demo
from tagimp.data.images import open_photo
from tagimp.errors import TagimpError
from tests.data.builders import exif, jpeg

DOG = {"category_id": 1, "bbox": [10, 20, 30, 40]}


def write(root, boxes=(DOG,), captions=("A dog.",), ids=(1, 2), ending="", **image):
    """Two images, `b.jpg` with the annotations and `a.jpg` with none."""
    images = [
        {"id": id_, "file_name": name, "width": 100, "height": 200} | image
        for id_, name in zip(ids, (f"b{ending}.jpg", f"a{ending}.jpg"), strict=True)
    ]
    categories = [{"id": 1, "name": "dog"}, {"id": 10**12, "name": "Traffic Light"}]
    notes = {"instances": boxes, "captions": [{"caption": text} for text in captions]}
    (root / "annotations").mkdir(parents=True, exist_ok=True)
    for kind, items in notes.items():
        annotations = [{"image_id": ids[0]} | item for item in items]
        content = {"images": images, "annotations": annotations, "categories": categories}
        (root / f"annotations/{kind}{ending}.json").write_text(json.dumps(content), "utf-8-sig")
    return root


@pytest.mark.parametrize("ids", [(1, 2), (0, 10**12), ("x", "007")])
def test_any_ids(tmp_path, ids):
    collection = read_coco(str(write(tmp_path, ids=ids)))
    assert [(r.name, r.source_id, r.path) for r in collection.records] == [
        ("a.jpg", ids[1], None),
        ("b.jpg", ids[0], None),
    ]
    assert collection.category_ids == {"dog": 1, "traffic light": 10**12}
    np.testing.assert_allclose(collection.boxes[1], [[0, 0.1, 0.1, 0.4, 0.3]])
    assert gc.isenabled()


def test_numbers_and_ids_in_quotes(tmp_path):
    quoted = {"image_id": "1", "category_id": "1", "bbox": ["10", "20", "30", "40.0"]}
    assert read_coco(write(tmp_path, [quoted])).digest == read_coco(write(tmp_path)).digest


def test_images_keep_their_own_number_of_captions(tmp_path):
    collection = read_coco(write(tmp_path, [], ["A dog.\n"] * 7 + [" ", None]))
    assert [record.captions for record in collection.records] == [[], ["A dog."] * 7]


def test_crowd_boxes_and_annotations_without_a_box_give_their_tags(tmp_path):
    crowd = DOG | {"iscrowd": 1, "segmentation": {"counts": [1, 2], "size": [200, 100]}}
    collection = read_coco(write(tmp_path, [crowd, {"category_id": 10**12, "bbox": []}]))
    assert (collection.tags[1].tolist(), len(collection.boxes[1])) == ([0, 1], 1)


@pytest.mark.parametrize(
    ("bbox", "corners"),
    [
        ([10, 20, 30, 0], [0.1, 0.1, 0.4, 0.1]),
        ([-5.5, 100.5, 500, 500], [0, 0.5025, 1, 1]),
        ([40, 60, -30, -40], [0.1, 0.1, 0.4, 0.3]),
    ],
)
def test_odd_boxes(tmp_path, bbox, corners):
    collection = read_coco(write(tmp_path, [DOG | {"bbox": bbox}]))
    np.testing.assert_allclose(collection.boxes[1], [[0, *corners]])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"boxes": [DOG | {"image_id": 99}]}, "unknown image id 99"),
        ({"boxes": [DOG | {"category_id": 98}]}, "unknown category id 98"),
        ({"boxes": [DOG | {"bbox": [1, 2, 3]}]}, "bbox of image 1"),
        ({"boxes": [DOG | {"bbox": [1, 2, 3, "nan"]}]}, r"annotations\[0\].bbox\[3\]"),
        ({"boxes": [{"bbox": [1, 2, 3, 4]}]}, "category_id"),
        ({"ids": (5, 5)}, "id 5 is b.jpg and a.jpg"),
        ({"width": 0}, "no size"),
    ],
)
def test_errors_name_the_file_and_the_cause(tmp_path, change, message):
    with pytest.raises(TagimpError, match=rf"instances\.json.*{message}"):
        read_coco(write(tmp_path, **change))


def test_missing_folders_and_broken_json(tmp_path):
    with pytest.raises(TagimpError, match="nowhere does not exist"):
        read_coco(tmp_path / "nowhere")
    with pytest.raises(TagimpError, match=r"instances_val2017\.json"):
        read_coco(tmp_path)
    (write(tmp_path) / "annotations/captions.json").write_text('{"images": [')
    with pytest.raises(TagimpError, match=r"captions\.json is not valid JSON"):
        read_coco(tmp_path)
    (tmp_path / "annotations/captions.json").write_text('{"é":\n NaN}', "utf-8")
    with pytest.raises(TagimpError, match="line 2, at 'NaN"):
        read_coco(tmp_path)


def test_either_file_is_enough(tmp_path):
    (write(tmp_path) / "annotations/instances.json").unlink()
    assert read_coco(tmp_path).records[1].captions == ["A dog."]
    (write(tmp_path) / "annotations/captions.json").unlink()
    assert read_coco(tmp_path).tags[1].tolist() == [0]


def test_a_missing_size_comes_from_the_picture(tmp_path):
    jpeg(tmp_path / "images/b.jpg")
    assert read_coco(write(tmp_path, width=None)).records[1].size == (96, 64)


def test_the_official_layout_pools_its_parts(tmp_path):
    for part, ids in ("train", (1, 2)), ("val", (3, 4)):
        write(tmp_path, ids=ids, ending=f"_{part}2017")
        jpeg(tmp_path / f"{part}2017/a_{part}2017.jpg")
    assert [record.source_id for record in read_coco(tmp_path).records] == [4, 3]
    pooled = read_coco(tmp_path, ["val", "train"]).records
    assert [record.source_id for record in pooled] == [2, 4, 1, 3]
    assert [(r.split, r.path.is_file()) for r in pooled[:2]] == [("train", True), ("val", True)]


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
@pytest.mark.parametrize("drawn_upright", [False, True])
def test_boxes_agree_with_exif_rotation(tmp_path, orientation, drawn_upright):
    stored = Image.new("RGB", (100, 200))
    stored.paste("white", (10, 20, 40, 60))
    (tmp_path / "images").mkdir()
    stored.save(tmp_path / "images/b.jpg", exif=exif({274: orientation}), quality=95)
    seen = open_photo(tmp_path / "images/b.jpg").point(lambda value: value > 128).getbbox()
    if drawn_upright:
        bbox = [*seen[:2], seen[2] - seen[0], seen[3] - seen[1]]
        write(tmp_path, [DOG | {"bbox": bbox}], width=200, height=100)
    else:
        write(tmp_path)
    box = read_coco(tmp_path).boxes[1][0, 1:]
    np.testing.assert_allclose(box * [200, 100, 200, 100], seen, atol=1e-3)


def test_results(tmp_path):
    collection, path = read_coco(write(tmp_path)), tmp_path / "results.json"
    found = {"image_id": "1", "category_id": 10**12, "bbox": [50, 50, 80, 50], "score": 0.5}
    path.write_text(json.dumps([found, found | {"image_id": 77}]))
    detections = read_coco_results(path, collection)
    assert [detections[0].tolist(), detections[1].tolist()] == [[], [[1, 0.5, 0.5, 0.25, 1, 0.5]]]
    for key in "image", "category":
        path.write_text(json.dumps([found | {f"{key}_id": 77}]))
        with pytest.raises(TagimpError, match=rf"results\.json.*{key} id 77"):
            read_coco_results(path, collection)


def test_the_demo_is_seeded_and_agrees_with_pycocotools(tmp_path):
    from pycocotools.coco import COCO

    for name, seed in ("a", 0), ("b", 0), ("c", 1):
        make_demo(tmp_path / name, 12, seed)
    a, b, c = (read_coco(tmp_path / name) for name in "abc")
    assert a.digest == b.digest != c.digest
    assert a.paths[0].read_bytes() == b.paths[0].read_bytes()
    oracle = COCO(tmp_path / "a/annotations/instances.json")
    for record in a.records:
        notes = oracle.imgToAnns[record.source_id]
        expected = [(oracle.cats[note["category_id"]]["name"], note["bbox"][0]) for note in notes]
        assert [(box.tag, box.left * 256) for box in record.boxes] == expected
        assert len(set(record.captions)) == 5
        assert record.scene


def test_the_demos_captions_follow_size(tmp_path):
    make_demo(tmp_path, 80)
    areas, mentions = zip(
        *(
            (
                (b.right - b.left) * (b.bottom - b.top),
                sum(b.tag in text for text in record.captions),
            )
            for record in read_coco(tmp_path).records
            for b in record.boxes
        ),
        strict=True,
    )
    assert np.corrcoef(areas, mentions)[0, 1] > 0.5


def test_real_photos(real_data):
    collection = read_coco(real_data / "coco-photos")
    captions = sum(len(record.captions) for record in collection.records)
    assert (len(collection), captions, len(collection.boxes.values)) == (3977, 19892, 32946)
    assert collection.paths[0].is_file()
