"""Mean average precision of image-level scores."""

import torch
from torch import Tensor
from torchmetrics import Metric
from torchmetrics.utilities import dim_zero_cat


def average_precisions(scores: Tensor, truth: Tensor) -> Tensor:
    """Each column's mean precision at its positives; NaN without one. Ties share their last rank.

    Example:
        >>> average_precisions(torch.tensor([[3.0], [2], [1]]), torch.tensor([[0], [1], [0]]))
        tensor([0.5000])
    """
    losses, order = (-scores.T.contiguous()).sort()
    hits = truth.T.gather(1, order).float()
    ranks = torch.searchsorted(losses, losses, right=True)
    return (hits * hits.cumsum(1).gather(1, ranks - 1) / ranks).sum(1) / hits.sum(1)


class MeanAveragePrecision(Metric):
    """The mean over the concepts that have `fewest` positives or more."""

    higher_is_better = True
    full_state_update = False
    scores: list[Tensor]
    truth: list[Tensor]

    def __init__(self, fewest: int = 1) -> None:
        super().__init__()
        self.fewest = fewest
        self.add_state("scores", [], dist_reduce_fx="cat")
        self.add_state("truth", [], dist_reduce_fx="cat")

    def update(self, scores: Tensor, truth: Tensor) -> None:
        """Both are `(images, concepts)`."""
        self.scores.append(scores)
        self.truth.append(truth)

    def compute(self) -> Tensor:
        scores, truth = dim_zero_cat(self.scores), dim_zero_cat(self.truth)
        return average_precisions(scores, truth)[truth.sum(0) >= self.fewest].mean()
