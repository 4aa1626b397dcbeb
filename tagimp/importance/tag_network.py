"""The network of `predictor=transformer`, over padded batches of images' tags."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from tagimp.importance.word_cues import WordCues


class TagBatch(NamedTuple):
    """All but `text` and `features` are `(images, tags, ...)`.

    Attributes:
        text: The centred text vectors of the batch's words.
        words: Each tag's row in `text`.
        real: False for padding.
        boxes: Standardised box cues; zeros for an image without boxes.
        boxed: Whether each image has boxes, `(images,)`.
    """

    text: Tensor
    words: Tensor
    real: Tensor
    is_scene: Tensor
    word_cues: Tensor
    features: Tensor
    boxes: Tensor
    boxed: Tensor


class TagNetwork(nn.Module):
    """Scores each tag alone, then lets the image's tags attend to one another.

    Without boxes, attention sets only what the whole image shares: how its scores turn into
    importance. So no keyword, however redundant, can change the order of two others.
    """

    def __init__(
        self,
        text_width: int,
        image_width: int,
        box_cues: int,
        width: int,
        layers: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.embed_word = nn.Sequential(nn.Dropout(dropout), nn.Linear(text_width, width))
        self.embed_image = nn.Sequential(
            nn.Dropout(3 * dropout), nn.Linear(max(image_width, 1), width)
        )
        self.embed_cues = nn.Linear(WordCues.COUNT + box_cues + 2, width)
        self.alone = nn.Sequential(
            nn.GELU(), nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )
        self.own_score = nn.Linear(width, 1)
        layer = nn.TransformerEncoderLayer(
            width, 4, 2 * width, 0, batch_first=True, norm_first=True
        )
        self.together = nn.TransformerEncoder(layer, layers, enable_nested_tensor=False)
        self.whole = nn.Parameter(torch.zeros(width))
        self.read = nn.Linear(width, 4)

    def forward(self, batch: TagBatch) -> tuple[Tensor, Tensor]:
        """Each tag's importance, and the logit of the chance that a caption names it."""
        boxed = batch.boxed[:, None].expand_as(batch.real)
        flags = torch.stack([boxed, batch.is_scene], dim=-1)
        tokens = self.embed_cues(torch.cat([batch.word_cues, batch.boxes, flags], dim=-1))
        tokens = tokens + self.embed_word(batch.text)[batch.words]
        tokens = tokens + self.alone(tokens + self.embed_image(batch.features)[:, None])
        whole = self.whole.expand(len(tokens), 1, -1)
        padding = ~nn.functional.pad(batch.real, (1, 0), value=True)
        mixed = self.read(
            self.together(torch.cat([whole, tokens], 1), src_key_padding_mask=padding)
        )
        shift, steepness, ceiling, _ = mixed[:, :1].unbind(-1)
        score = self.own_score(tokens)[..., 0] + boxed * mixed[:, 1:, 0]
        ceiling = torch.sigmoid(ceiling + boxed * mixed[:, 1:, 1])
        return ceiling * torch.sigmoid(nn.functional.softplus(steepness + 1) * score + shift), score
