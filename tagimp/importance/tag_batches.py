"""From evidence to the padded tensors that `TagNetwork` reads."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from tagimp.data.ragged import Ragged
from tagimp.importance.cues import CUE_NAMES, NO_BOX, visual_cues
from tagimp.importance.predictor import Evidence
from tagimp.importance.word_cues import WordCues

BOX_CUES = len(CUE_NAMES)
VECTOR_SCALE, CUE_SCALE = 8, 1 / 3  # bring the inputs near unit size


class TagBatch(NamedTuple):
    """All but `text` and `features` are `(images, tags, ...)`.

    Attributes:
        text: The centred text vectors of the batch's words.
        words: Each tag's row in `text`.
        real: False for padding.
        known: Whether training saw the word. If not, what was learned word by word is left out.
        boxes: Standardised box cues; zeros for a tag that is not `boxed`.
    """

    text: Tensor
    words: Tensor
    real: Tensor
    is_scene: Tensor
    known: Tensor
    word_cues: Tensor
    features: Tensor
    boxes: Tensor
    boxed: Tensor


def box_cues(evidence: Evidence) -> np.ndarray:
    """The paper's cues for each slot, with the log of its number of boxes in place of saliency."""
    count = 0 if evidence.boxes is None else len(evidence.boxes.values)
    cues = visual_cues(replace(evidence, saliency=np.ones(count)))  # saliency adds over boxes
    cues[:, -1] = np.log1p(cues[:, -1])
    return cues


class Batcher(nn.Module):
    """Holds what centres and scales the inputs."""

    box_mean: Tensor
    box_spread: Tensor

    def __init__(self, image_width: int, text_width: int, aligned: bool) -> None:
        super().__init__()
        self.word_cues = WordCues(image_width, text_width, aligned)
        self.register_buffer("box_mean", torch.zeros(BOX_CUES))
        self.register_buffer("box_spread", torch.ones(BOX_CUES))

    def learn(self, evidence: Evidence, cues: np.ndarray) -> Tensor | None:
        """Fit, and give the training images' probes, if they have pixels."""
        if len(boxed := cues[cues[:, NO_BOX] == 0]):
            self.box_mean = torch.from_numpy(boxed.mean(0))
            self.box_spread = torch.from_numpy(boxed.std(0).clip(min=0.05))
        if evidence.features is None or evidence.words is None:
            self.word_cues.word_mean = torch.tensor(evidence.text).mean(0)
            return None
        return self.word_cues.learn(evidence.features, evidence.words)

    def forward(
        self, images: Evidence, probes: Tensor | None, cues: np.ndarray, known_slots: np.ndarray
    ) -> TagBatch:
        assert images.text is not None
        used, words = np.unique(images.tags.values, return_inverse=True)
        text = self.tensor(images.text[used]) - self.word_cues.word_mean
        word_rows, real = map(self.tensor, images.tags.like(words).padded())
        known = self.padded(images.tags.like(known_slots))
        word_cues = text.new_zeros(*real.shape, WordCues.COUNT)
        features = text.new_zeros(len(images), 1)
        if probes is not None:
            word_cues = CUE_SCALE * text[word_rows] @ probes.to(text.device).mT
            word_cues[..., -1] *= known
            features = VECTOR_SCALE * (self.tensor(images.features) - self.word_cues.image_mean)
        table = self.padded(images.tags.like(cues))
        boxed = real & (table[..., NO_BOX] == 0)
        boxes = (table - self.box_mean) / self.box_spread * boxed[..., None]
        is_scene = self.padded(images.tags.like(images.is_scene))
        text = VECTOR_SCALE * text
        return TagBatch(text, word_rows, real, is_scene, known, word_cues, features, boxes, boxed)

    def tensor(self, array: np.ndarray | None) -> Tensor:
        return torch.as_tensor(array, device=self.box_mean.device)

    def padded(self, rows: Ragged) -> Tensor:
        return self.tensor(rows.padded()[0])
