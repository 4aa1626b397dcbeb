import json

import numpy as np
import torch
from PIL import Image
from torchvision.models.detection import fasterrcnn_resnet50_fpn

from tagimp.api.boxes import DetrBoxes, FasterRcnnBoxes, FileBoxes
from tagimp.api.class_names import tag_ids_of_classes
from tagimp.data.coco import read_coco
from tagimp.data.collection import Collection, Record


def test_a_results_file_gives_boxes_for_the_images_own_tags_only(tmp_path):
    records = [
        Record("a", tags=["dog", "cat"], size=(100, 100), source_id=1),
        Record("b", size=(9, 9), source_id=2),
    ]
    collection = Collection.of(records, {"cat": 5, "dog": 6, "car": 7})
    found = [(6, 0.9, 10), (6, 0.8, 20), (6, 0.1, 30), (7, 0.99, 40), (5, 0.2, 50), (5, 0.1, 60)]
    rows = [
        {"image_id": 1, "category_id": c, "score": s, "bbox": [x, 0, 10, 10]} for c, s, x in found
    ]
    (tmp_path / "found.json").write_text(json.dumps(rows))
    boxes = FileBoxes(str(tmp_path / "found.json"))(collection)
    kept = [(collection.vocabulary[int(tag)], round(left * 100)) for tag, left, *_ in boxes[0]]
    assert kept == [("dog", 10), ("dog", 20), ("cat", 50)]
    assert len(boxes[1]) == 0


def test_a_detectors_classes_find_tags_that_are_spelt_otherwise():
    vocabulary = ["aeroplane", "diningtable", "dog", "motorbike", "sofa"]
    classes = ["airplane", "dining table", "hot dog", "motorcycle", "couch", "N/A", "dog"]
    assert tag_ids_of_classes(classes, vocabulary).tolist() == [0, 1, -1, 3, 4, -1, 2]


def test_faster_rcnn_runs_from_a_checkpoint(tmp_path):
    torch.manual_seed(0)
    model = fasterrcnn_resnet50_fpn(weights=None, weights_backbone=None)
    model.roi_heads.box_predictor.cls_score.bias.data[18] = 100  # COCO's dog
    for name, value in model.state_dict().items():
        if name.endswith("bn3.weight"):
            value.zero_()  # untrained residual blocks would overflow
    torch.save(model.state_dict(), tmp_path / "weights.pt")
    Image.new("RGB", (200, 30), "red").save(tmp_path / "a.png")
    collection = Collection.of([Record("a", tmp_path / "a.png", ["cat", "dog"])])
    boxes = FasterRcnnBoxes(str(tmp_path / "weights.pt"))(collection).values
    assert set(boxes[:, 0]) == {1}
    assert ((boxes[:, 1:] >= 0) & (boxes[:, 1:] <= 1)).all()


def test_detr_finds_the_true_boxes(real_data):
    from torchvision.ops import box_iou

    photos = read_coco(real_data / "coco-photos").take([0, 1])
    found = DetrBoxes()(photos)
    for row in range(2):
        true, ours = (torch.tensor(each[row]) for each in (photos.boxes, found))
        overlap = box_iou(true[:, 1:], ours[:, 1:]) * (true[:, :1] == ours[:, 0])
        assert overlap.max() > 0.7
        assert np.isin(found[row][:, 0], photos.tags[row]).all()
