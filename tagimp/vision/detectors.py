"""Object detectors. Their output `boxes` has rows of class, score, left, top, right, bottom."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from tagimp.errors import TagimpError
from tagimp.hardware import best_device, fastest_precision
from tagimp.store.cache import file_digest
from tagimp.store.hub import load_pretrained
from tagimp.vision.extraction import Extractor
from tagimp.vision.networks import IMAGENET_MEAN, IMAGENET_STD

LOWEST_SCORE = 0.05


class Detector(Extractor):
    """Finds boxes of its own `classes`, with corners as shares of the picture's size."""

    batch_size = 4
    decode_size = 480

    @property
    @abstractmethod
    def classes(self) -> Sequence[str]: ...

    @abstractmethod
    def detect(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Classes, scores and corners for one picture of shape (3, height, width) in [0, 1]."""

    @torch.inference_mode()
    def __call__(self, pictures: Sequence[Image.Image]) -> dict[str, list[np.ndarray]]:
        found = []
        for picture in pictures:
            scale = min(480 / min(picture.size), 640 / max(picture.size))
            size = (max(32, round(picture.width * scale)), max(32, round(picture.height * scale)))
            pixels = torch.from_numpy(np.array(picture.resize(size, Image.Resampling.BICUBIC)))
            classes, scores, corners = self.detect(pixels.permute(2, 0, 1).to(best_device()) / 255)
            rows = torch.column_stack([classes, scores, corners.clamp(0, 1)])
            found.append(rows[scores >= LOWEST_SCORE].float().cpu().numpy())
        return {"boxes": found}


class Detr(Detector):
    def __init__(self, name: str = "facebook/detr-resnet-50") -> None:
        self.name = name

    @property
    def identity(self) -> str:
        return f"{self.name} 480x640 {fastest_precision()}"

    @cached_property
    def classes(self) -> Sequence[str]:
        from transformers import AutoConfig

        names = load_pretrained(AutoConfig.from_pretrained, self.name).id2label
        return [names.get(index, "") for index in range(max(names) + 1)]

    @cached_property
    def model(self) -> Any:
        from transformers import AutoModelForObjectDetection

        model = load_pretrained(AutoModelForObjectDetection.from_pretrained, self.name)
        dtype = getattr(torch, fastest_precision())
        return model.eval().to(best_device(), dtype, memory_format=torch.channels_last)

    def detect(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        from torchvision.ops import box_convert
        from torchvision.transforms.functional import normalize

        pixels = normalize(pixels, IMAGENET_MEAN, IMAGENET_STD)[None].to(self.model.dtype)
        output = self.model(pixel_values=pixels)
        scores, classes = output.logits[0].float().softmax(-1)[:, :-1].max(-1)  # last: no object
        return classes, scores, box_convert(output.pred_boxes[0].float(), "cxcywh", "xyxy")


class FasterRcnn(Detector):
    """torchvision's Faster R-CNN with its COCO weights, or with those in the file `checkpoint`."""

    def __init__(self, checkpoint: str | None = None) -> None:
        self.checkpoint = checkpoint

    @cached_property
    def identity(self) -> str:
        weights = file_digest(Path(self.checkpoint)) if self.checkpoint else "COCO_V1"
        return f"fasterrcnn_resnet50_fpn {weights} 480x640 float32"

    @property
    def classes(self) -> Sequence[str]:
        from torchvision.models.detection import FasterRCNN_ResNet50_FPN_Weights

        return FasterRCNN_ResNet50_FPN_Weights.COCO_V1.meta["categories"]

    @cached_property
    def model(self) -> Any:
        from torchvision.models.detection import fasterrcnn_resnet50_fpn

        sizes = {"min_size": 480, "max_size": 640}
        try:
            if self.checkpoint:
                model = fasterrcnn_resnet50_fpn(weights=None, weights_backbone=None, **sizes)
                model.load_state_dict(torch.load(self.checkpoint, "cpu", weights_only=True))
            else:
                model = fasterrcnn_resnet50_fpn(weights="COCO_V1", **sizes)
        except OSError as error:
            raise TagimpError(
                f"Faster R-CNN's weights could not be fetched ({error}); "
                "give a file with detector.checkpoint="
            ) from None
        return model.eval().to(best_device())

    def detect(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        (found,) = self.model([pixels])
        height, width = pixels.shape[1:]
        corners = found["boxes"] / pixels.new_tensor([width, height, width, height])
        return found["labels"], found["scores"], corners
