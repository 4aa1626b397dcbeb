from dataclasses import replace

import numpy as np
import pytest
from sklearn import linear_model

from tagimp.data.ragged import Ragged
from tagimp.errors import TagimpError
from tagimp.importance.baselines import BinaryTrue, Equal, Measured, Prior
from tagimp.importance.berg import Berg
from tagimp.importance.predictor import Evidence, box_slots
from tagimp.importance.ridge import Ridge
from tagimp.learning.fitter import Fitter

TAGS = Ragged.of([[0, 1, 2], [0], [0, 1]], int)
MEASURED = np.array([0.7, 0.2, 0, 0, 0.1, 0.6])
IMAGES = Evidence(("cat", "dog", "sofa", "unused"), TAGS, np.zeros(6, bool), measured=MEASURED)


def test_worked_examples():
    assert Equal().predict(IMAGES) == pytest.approx([1 / 3, 1 / 3, 1 / 3, 1, 0.5, 0.5])
    assert BinaryTrue().predict(IMAGES) == pytest.approx([0.5, 0.5, 0, 0, 0.5, 0.5])
    assert Measured().predict(IMAGES) == pytest.approx(MEASURED)


def test_prior_is_the_median_of_the_tag_or_of_all():
    prior = Prior()
    prior.learn(IMAGES, MEASURED, Fitter())
    renamed = replace(IMAGES, vocabulary=("cat", "dog", "unused"))
    assert prior.predict(renamed) == pytest.approx([0.1, 0.4, 0.15, 0.1, 0.1, 0.4])


def test_upper_bounds_need_captions():
    with pytest.raises(TagimpError, match="upper bound that reads captions"):
        BinaryTrue().predict(replace(IMAGES, measured=None))


@pytest.mark.parametrize("semantic", [False, True])
def test_ridge_equals_scikit_learn(generated, semantic):
    evidence, importance = generated(100)
    model = Ridge(semantic, penalty=2)
    model.learn(evidence, importance, Fitter())
    design = model.design(evidence, *model.rows(evidence)).toarray()
    shares = 1 / evidence.tags.lengths[evidence.tags.owners]
    peer = linear_model.Ridge(2, fit_intercept=False).fit(design, importance, shares)
    np.testing.assert_allclose(model.predict(evidence), peer.predict(design).clip(0, 1), atol=1e-8)


def test_berg_equals_scikit_learn_on_each_instance(generated):
    evidence, importance = generated(100, scenes=False)
    model = Berg(penalty=2)
    model.learn(evidence, importance, Fitter())
    design = model.design(evidence, *model.rows(evidence)).toarray()
    peer = linear_model.LogisticRegression(C=1 / 2, fit_intercept=False, tol=1e-8)
    peer.fit(design, importance[box_slots(evidence)] > 0)
    np.testing.assert_allclose(model.weights, peer.coef_[0], atol=1e-3)
    np.testing.assert_array_equal(model.important(evidence), peer.predict(design))

    named = np.isin(np.arange(len(importance)), box_slots(evidence)[peer.predict(design)])
    expected = BinaryTrue().predict(replace(evidence, measured=named))
    np.testing.assert_allclose(model.predict(evidence), expected)
