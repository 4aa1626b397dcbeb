import numpy as np
import pytest
import torch
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from tagimp.learning.ridge import ridge_with_left_out


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_equals_refitting_without_each_row(container):
    random = np.random.default_rng(0)
    x, y = (random.standard_normal((30, width), np.float32) + 1 for width in (8, 3))
    rows = np.array([2, 5, 29])
    weights, left_out = ridge_with_left_out(torch.tensor(x), container(y), 2, rows)
    oracle, centred = Ridge(2, fit_intercept=False), y - y.mean(0)
    np.testing.assert_allclose(weights.T, oracle.fit(x, centred).coef_, atol=1e-4)
    refitted = cross_val_predict(oracle, x, centred, cv=LeaveOneOut())
    np.testing.assert_allclose(left_out, refitted[rows], atol=1e-4)
