import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import ndcg_score

from tagimp.metrics.ndcg import Ndcg, ndcg_curves


@given(
    st.integers(0, 10_000), st.integers(2, 30), st.integers(1, 40), st.sampled_from([2, 5, 1000])
)
def test_equals_scikit_learn_with_and_without_ties(seed, items, k, levels):
    random = np.random.default_rng(seed)
    scores = random.integers(levels, size=(4, items)).astype(np.float32)
    relevance = random.random((4, items)).astype(np.float32)
    curves = ndcg_curves(torch.from_numpy(scores), torch.from_numpy(relevance), k)
    for depth in {1, (k + 1) // 2, k}:
        expected = ndcg_score(2**relevance - 1, scores, k=depth)
        assert curves[:, depth - 1].mean() == pytest.approx(expected, abs=1e-4)


@given(st.integers(0, 10_000))
def test_the_order_of_the_database_changes_nothing(seed):
    generator = torch.Generator().manual_seed(seed)
    scores = torch.randint(3, (5, 40), generator=generator).float()
    relevance, order = (
        torch.rand(5, 40, generator=generator),
        torch.randperm(40, generator=generator),
    )
    shuffled = ndcg_curves(scores[:, order], relevance[:, order], 10)
    torch.testing.assert_close(ndcg_curves(scores, relevance, 10), shuffled)


def test_a_query_with_nothing_relevant_is_left_out_and_counted():
    metric = Ndcg(2)
    metric.update(torch.tensor([[2.0, 1.0]]), torch.tensor([[0.0, 0.0]]))
    metric.update(torch.tensor([[2.0, 1.0]]), torch.tensor([[0.0, 1.0]]))
    assert metric.compute().tolist() == pytest.approx([0, 1 / np.log2(3)])
    assert (metric.queries, metric.left_out) == (1, 1)
