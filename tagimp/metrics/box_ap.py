"""Mean average precision of boxes at an overlap of 0.5, by pycocotools."""

import io
from contextlib import redirect_stdout
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torchmetrics import Metric
from torchmetrics.utilities import dim_zero_cat


def box_average_precisions(found: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The AP@0.5 of each tag that has a true box, in the order of their ids.

    `found` has rows of image, tag, score, left, top, right, bottom; `truth` lacks the score.
    Overlap is the same in pixels and in shares of the picture's size.
    """
    from pycocotools.cocoeval import COCOeval

    with redirect_stdout(io.StringIO()):
        evaluation = COCOeval(_as_coco(truth), _as_coco(found), "bbox")
        options = evaluation.params
        options.imgIds = np.union1d(found[:, 0], truth[:, 0]).astype(int).tolist()
        options.iouThrs, options.maxDets = np.array([0.5]), [100]
        options.areaRng, options.areaRngLbl = options.areaRng[:1], ["all"]
        evaluation.evaluate()
        evaluation.accumulate()
    return evaluation.eval["precision"][0, :, :, 0, 0].mean(axis=0)


def _as_coco(rows: np.ndarray) -> Any:
    from pycocotools.coco import COCO

    coco = COCO()
    coco.dataset["categories"] = [{"id": int(tag)} for tag in np.unique(rows[:, 1])]
    coco.dataset["annotations"] = [
        {"id": id_, "image_id": int(image), "category_id": int(tag), "iscrowd": 0, "area": 1}
        | {"bbox": [left, top, right - left, bottom - top], "score": sum(score)}
        for id_, (image, tag, *score, left, top, right, bottom) in enumerate(rows.tolist(), 1)
    ]
    coco.createIndex()
    return coco


class BoxAp(Metric):
    """The mean of `box_average_precisions`. An image keeps its number across updates."""

    higher_is_better = True
    full_state_update = False
    found: list[Tensor]
    truth: list[Tensor]

    def __init__(self) -> None:
        super().__init__()
        self.add_state("found", [], dist_reduce_fx="cat")
        self.add_state("truth", [], dist_reduce_fx="cat")

    def update(self, found: Tensor, truth: Tensor) -> None:
        self.found.append(found)
        self.truth.append(truth)

    def compute(self) -> Tensor:
        found, truth = (dim_zero_cat(each).cpu().numpy() for each in (self.found, self.truth))
        return torch.tensor(box_average_precisions(found, truth).mean())
