"""The small networks of `retriever=learned`, which turn estimates into expected values.

Their weights are shared by all tags, so a rare tag learns from the common ones.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import silu

from tagimp.importance.word_cues import WordCues
from tagimp.retrieval.tag_regression import TARGETS

HIDDEN = 32
RIVALS = 8
TAG_CUES = TARGETS + 7


def tag_cues(
    estimates: Tensor, similarity: Tensor, mean_similarity: Tensor, priors: Tensor
) -> Tensor:
    """`(images, tags, TAG_CUES)`, each of about unit size; the estimated importance first."""
    centred = (similarity - mean_similarity) / 0.06
    guesses = (50 * similarity).log_softmax(1)
    zero_shot = [centred, centred - centred.amax(1, keepdim=True), guesses / 4 + 1, guesses.exp()]
    logarithm = (estimates[..., 0].clamp(min=0) + 0.01).log() / 3
    others = torch.stack([logarithm, *zero_shot], dim=-1)
    return torch.cat([estimates, others, priors.expand(len(estimates), -1, -1)], dim=-1)


class TagCalibration(nn.Module):
    """A tag's logit, from its own cues and those of the image's strongest tags."""

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Linear(TAG_CUES, HIDDEN)
        self.own, self.rivals = nn.Linear(HIDDEN, HIDDEN), nn.Linear(HIDDEN, HIDDEN)
        self.read = nn.Linear(HIDDEN, 1)

    def forward(self, cues: Tensor) -> Tensor:
        hidden = silu(self.embed(cues))
        strength, strongest = cues[..., 0].topk(min(RIVALS, cues.shape[1]))
        rivals = strength.clamp(min=0)[:, None] @ hidden.take_along_dim(strongest[..., None], 1)
        return self.read(silu(self.own(hidden) + self.rivals(rivals)))[..., 0] - 3


class WordCalibration(nn.Module):
    """The logit of the chance that a caption names a word, from `WordCues` and its text vector."""

    def __init__(self, text_width: int) -> None:
        super().__init__()
        self.commonness = nn.Linear(text_width, 2)
        self.read = nn.Sequential(
            nn.Linear(WordCues.COUNT + 2, HIDDEN), nn.SiLU(), nn.Linear(HIDDEN, 1)
        )

    def forward(self, cues: Tensor, commonness: Tensor) -> Tensor:
        return (
            self.read(torch.cat([cues / 3, commonness.expand(len(cues), -1, -1)], -1))[..., 0] - 4
        )
