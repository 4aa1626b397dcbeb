"""The network of `predictor=transformer`."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad, softplus

from tagimp.importance.tag_batches import BOX_CUES, TagBatch
from tagimp.importance.word_cues import WordCues

HEADS = 4
NEW_WORD_RANK = 2  # too narrow to learn the training words by heart


class TagNetwork(nn.Module):
    """Scores each tag alone, then lets the image's tags attend to one another.

    Without boxes, attention sets only what the whole image shares: how its scores turn into
    importance. So no keyword, however redundant, can change the order of two others.
    """

    def __init__(self, text_width: int, image_width: int, width: int, layers: int, dropout: float):
        super().__init__()
        self.embed_word = nn.Sequential(nn.Dropout(dropout), nn.Linear(text_width, width))
        self.embed_new_word = nn.Sequential(
            nn.Dropout(10 * dropout / 3),
            nn.Linear(text_width, NEW_WORD_RANK),
            nn.Linear(NEW_WORD_RANK, width),
        )
        self.embed_image = nn.Sequential(nn.Dropout(3 * dropout), nn.Linear(image_width, width))
        self.embed_cues = nn.Linear(WordCues.COUNT + BOX_CUES + 2, width)
        self.alone = nn.Sequential(
            nn.GELU(), nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )
        self.own_score = nn.Linear(width, 1)
        layer = nn.TransformerEncoderLayer(
            width, HEADS, 2 * width, dropout=0, batch_first=True, norm_first=True
        )
        self.together = nn.TransformerEncoder(layer, layers, enable_nested_tensor=False)
        self.whole_image = nn.Parameter(torch.zeros(width))
        self.read = nn.Linear(width, 3)

    def forward(self, batch: TagBatch) -> tuple[Tensor, Tensor]:
        """Each tag's importance, and the logit of the chance that a caption names it."""
        flags = torch.stack([batch.boxed, batch.is_scene], dim=-1)
        tokens = self.embed_cues(torch.cat([batch.word_cues, batch.boxes, flags], dim=-1))
        seen, new = (
            embed(batch.text)[batch.words] for embed in (self.embed_word, self.embed_new_word)
        )
        tokens = tokens + torch.where(batch.known[..., None], seen, new)
        tokens = tokens + self.alone(tokens + self.embed_image(batch.features)[:, None])
        together = torch.cat([self.whole_image.expand(len(tokens), 1, -1), tokens], dim=1)
        padding = pad(~batch.real, (1, 0), value=False)
        mixed = self.read(self.together(together, src_key_padding_mask=padding))
        shift, ceiling, steepness = mixed[:, :1].unbind(-1)
        own = mixed[:, 1:] * batch.boxed.any(dim=1)[:, None, None]
        score = self.own_score(tokens)[..., 0] + own[..., 0]
        share = torch.sigmoid(softplus(steepness + 1) * score + shift)
        return torch.sigmoid(ceiling + own[..., 1]) * share, score
