import pytest
import torch

from tagimp.metrics.mad import Mad


def test_each_image_with_a_tag_counts_once():
    metric = Mad()
    metric.update(torch.tensor([0.5, 0.5, 1]), torch.tensor([1, 0.2, 1]), torch.tensor([0, 0, 2]))
    metric.update(torch.tensor([0.2]), torch.tensor([1.0]), torch.tensor([0]))
    assert metric.compute() == pytest.approx((0.4 + 0 + 0.8) / 3)
