"""The mean absolute difference between predicted and measured importance (Eq. 6)."""

import torch
from torch import Tensor
from torchmetrics import Metric


def mad_per_image(predicted: Tensor, measured: Tensor, images: Tensor) -> Tensor:
    """Eq. 6 for each image that has a tag. The three have a value for each tag of each image."""
    counts = torch.bincount(images)
    errors = torch.bincount(images, (predicted - measured).abs().double())
    return errors[counts > 0] / counts[counts > 0]


class Mad(Metric):
    """Eq. 6, averaged over the images that have a tag."""

    higher_is_better = False
    full_state_update = False
    total: Tensor
    images: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.add_state("total", torch.tensor(0.0), dist_reduce_fx="sum")
        self.add_state("images", torch.tensor(0), dist_reduce_fx="sum")

    def update(self, predicted: Tensor, measured: Tensor, images: Tensor) -> None:
        errors = mad_per_image(predicted, measured, images)
        self.total += errors.sum()
        self.images += len(errors)

    def compute(self) -> Tensor:
        return self.total / self.images
