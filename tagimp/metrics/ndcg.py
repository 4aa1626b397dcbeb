"""Normalised discounted cumulative gain, with the paper's gain of 2^r − 1."""

import torch
from torch import Tensor
from torchmetrics import Metric


def ndcg_curves(scores: Tensor, relevance: Tensor, k: int) -> Tensor:
    """NDCG@1 to NDCG@k of each query, `(queries, k)`; NaN for a query with nothing relevant.

    Items with equal scores share their gains, so the order of the items changes nothing.

    Example:
        >>> ndcg_curves(torch.tensor([[0.5, 0.5]]), torch.tensor([[1.0, 0.0]]), 1)
        tensor([[0.5000]])
    """
    depth = min(k, scores.shape[1])
    discounts = 1 / torch.log2(torch.arange(depth, device=scores.device) + 2.0)
    found = (_ranked_gains(scores, relevance, depth) * discounts).cumsum(1)
    ideal = (_gain(relevance.topk(depth).values) * discounts).cumsum(1)
    return (found / ideal)[:, torch.arange(k).clamp(max=depth - 1)]


def _gain(relevance: Tensor) -> Tensor:
    return torch.exp2(relevance.float()) - 1


def _ranked_gains(scores: Tensor, relevance: Tensor, depth: int) -> Tensor:
    """The gain at each of the first ranks: the mean over all the items that tie there."""
    top, items = scores.topk(min(depth + 1, scores.shape[1]))
    gains = _gain(relevance.gather(1, items))
    ties = torch.cat([torch.zeros_like(items[:, :1]), (top[:, 1:] != top[:, :-1]).cumsum(1)], 1)
    means = gains.scatter_reduce(1, ties, gains, "mean", include_self=False).gather(1, ties)
    if top.shape[1] > depth:
        # A tie that runs past the last rank takes in items that topk did not return.
        cut = top[:, -1] == top[:, -2]
        tied = scores[cut] == top[cut, -1:]
        whole_mean = (_gain(relevance[cut]) * tied).sum(1, keepdim=True) / tied.sum(1, keepdim=True)
        means[cut] = torch.where(top[cut] == top[cut, -1:], whole_mean, means[cut])
    return means[:, :depth]


class Ndcg(Metric):
    """Mean NDCG@1 to NDCG@k. A query with nothing relevant is left out, and counted."""

    higher_is_better = True
    full_state_update = False
    total: Tensor
    queries: Tensor
    left_out: Tensor

    def __init__(self, k: int) -> None:
        super().__init__()
        self.k = k
        self.add_state("total", torch.zeros(k), dist_reduce_fx="sum")
        self.add_state("queries", torch.tensor(0), dist_reduce_fx="sum")
        self.add_state("left_out", torch.tensor(0), dist_reduce_fx="sum")

    def update(self, scores: Tensor, relevance: Tensor) -> None:
        """Both are `(queries, items)`."""
        curves = ndcg_curves(scores, relevance, self.k)
        answerable = ~curves[:, -1].isnan()
        self.total += curves[answerable].sum(0)
        self.queries += answerable.sum()
        self.left_out += (~answerable).sum()

    def compute(self) -> Tensor:
        return self.total / self.queries
