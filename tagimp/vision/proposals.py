"""Selective Search proposals (Uijlings et al., 2013), and a network's view of each."""

from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image

from tagimp.vision.extraction import Extractor
from tagimp.vision.networks import Network

PROPOSALS = 20
SAME_REGION = 0.7
SMALLEST_SIDE, LONGEST_SIDE = 16, 384


def selective_search(picture: Image.Image) -> np.ndarray:
    """All regions of the fast mode, as rows of left, top, right, bottom in shares of the size."""
    import cv2

    scale = min(1, LONGEST_SIDE / max(picture.size))
    size = [max(SMALLEST_SIDE, round(side * scale)) for side in picture.size]
    search = cv2.ximgproc.segmentation.createSelectiveSearchSegmentation()
    search.setBaseImage(np.array(picture.resize((size[0], size[1])))[..., ::-1].copy())
    search.switchToSelectiveSearchFast()
    boxes = np.array(search.process(), np.float32)
    boxes[:, 2:] += boxes[:, :2]
    return boxes / np.array(size * 2, np.float32)


def largest_distinct(boxes: np.ndarray, count: int = PROPOSALS) -> np.ndarray:
    """The `count` largest boxes left after suppression, whatever order they came in."""
    from torchvision.ops import box_area, nms

    corners = torch.from_numpy(np.unique(boxes, axis=0))
    return corners[nms(corners, box_area(corners), SAME_REGION)[:count]].numpy()


class Regions(Extractor):
    """`boxes`, and a row for each of them in the network's `features` and `probabilities`."""

    batch_size = 1

    def __init__(self, network: Network) -> None:
        self.network = network

    @property
    def identity(self) -> str:
        return f"regions {PROPOSALS} {SAME_REGION} {LONGEST_SIDE} {self.network.identity}"

    def __call__(self, pictures: Sequence[Image.Image]) -> dict[str, list[np.ndarray]]:
        found: dict[str, list[np.ndarray]] = {"boxes": [], "features": [], "probabilities": []}
        for picture in pictures:
            boxes = largest_distinct(selective_search(picture))
            pixels = boxes.astype(float) * np.array(picture.size * 2)
            pixels = np.hstack([np.floor(pixels[:, :2] + 0.01), np.ceil(pixels[:, 2:] - 0.01)])
            outputs = self.network([picture.crop(tuple(box)) for box in pixels])
            found["boxes"].append(boxes)
            for name in ("features", "probabilities"):
                found[name].append(np.stack(outputs[name]))
        return found
