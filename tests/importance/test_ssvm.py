import logging
from dataclasses import replace

import numpy as np
import pytest
from pytorch_lightning.loggers import CSVLogger

from benchmarks.inference import scores, toulbar2_labels
from benchmarks.ssvm import DlibProblem
from tagimp.data.collection import Box, Collection, Record
from tagimp.errors import TagimpError
from tagimp.importance import cutting_plane
from tagimp.importance.baselines import Equal
from tagimp.importance.context import MOST_LINKED, PAIR_FEATURES
from tagimp.importance.cues import MEAN_TO_CENTRE, visual_cues
from tagimp.importance.cutting_plane import CuttingPlane
from tagimp.importance.mrf import MostViolated
from tagimp.importance.predictor import Evidence
from tagimp.importance.ssvm import Ssvm
from tagimp.learning.fitter import Fitter


def untrained(evidence, importance, **settings):
    model = Ssvm(**settings)
    model.prepare(evidence)
    return model, model.constraints(evidence, importance)


@pytest.mark.parametrize("levels", [2, 11])
@pytest.mark.parametrize("augmented", [False, True])
def test_the_best_score_is_w_psi_plus_the_loss(generated, levels, augmented):
    evidence, importance = generated(60)
    model, oracle = untrained(evidence, importance, levels=levels)
    mrf, weights = oracle.mrf, np.random.default_rng(0).normal(0, 0.1, len(model.weights))
    losses = oracle.losses * augmented
    labels, _ = mrf.infer(weights, losses)

    unary, pairwise = mrf.potentials(weights)
    problem = mrf.cliques.offsets, unary + losses, pairwise
    best = scores(*problem, toulbar2_labels(*problem)[0]) / evidence.tags.lengths
    assert best.mean() == pytest.approx(weights @ mrf.psi(labels) + oracle.loss(labels) * augmented)


def test_the_loss_is_mad(generated):
    evidence, importance = generated(30)
    _, oracle = untrained(evidence, importance)
    mad = evidence.tags.like(np.abs(importance.round(1) - 0.3)).sums() / evidence.tags.lengths
    assert oracle.loss(np.full(len(importance), 3)) == pytest.approx(mad.mean())


def test_edges_follow_equations_2_and_3():
    boxes = [Box("cat", 0, 0, 0.2, 0.5), Box("dog", 0.2, 0.2, 0.8, 0.7)]
    images = Collection.of([Record("a", scene="beach", boxes=boxes)] * 3)
    evidence = Evidence(images.vocabulary, images.tags, images.is_scene, images.boxes)
    model, _ = untrained(evidence, np.zeros(9), extended=False)
    forward, backward = np.hsplit(model.mrf(evidence.take([0])).edges.toarray(), 2)
    _, cat, dog = visual_cues(evidence)[:3, MEAN_TO_CENTRE]

    # The nodes are beach, dog, cat, so each edge runs against its pair's order.
    assert not forward.any()
    by_pair = backward[:, : 3 * PAIR_FEATURES].reshape(3, 3, PAIR_FEATURES) * 2**0.5 / 1.5
    np.testing.assert_allclose(
        by_pair.sum(axis=1), [[0.3, 0, 0], [0.1, 0, 0], [0.1 - 0.3, cat - dog, 0]], atol=1e-6
    )
    assert sorted(by_pair.any(axis=2).argmax(axis=1)) == [0, 1, 2]


@pytest.mark.parametrize("cache_size", [100, 8])
def test_the_objective_equals_dlibs(generated, monkeypatch, cache_size):
    monkeypatch.setattr(cutting_plane, "CACHE_SIZE", cache_size)
    evidence, importance = generated(40, tags=3, most_tags=3, scenes=False)
    model, oracle = untrained(replace(evidence, scene_features=None), importance)
    peer = DlibProblem(oracle, len(model.weights), c=5.0)
    peer.solve()

    solver = CuttingPlane.start(model.weights.numpy(), oracle.mrf.stiffness(), 1)
    for c in (1, 5):
        solver.set_c(c)
        while solver.gap > 0.002 and solver.iterations < 1000:
            solver.iterate(oracle)
    assert solver.gap <= 0.002
    assert solver.lower_bound <= peer.objective == pytest.approx(solver.objective, rel=0.002)


@pytest.mark.parametrize("stop", [3, 8, 20])
def test_a_resumed_fit_equals_an_unbroken_one(generated, tmp_path, monkeypatch, stop):
    data, calls, infer = generated(60), [], MostViolated.__call__

    def counted(oracle, weights):
        calls.append(None)
        if len(calls) == limit:
            raise RuntimeError("power cut")
        return infer(oracle, weights)

    def weights(fitter):
        calls.clear()
        model = Ssvm(iterations=7, tolerance=0.001)
        model.learn(*data, fitter)
        return model.weights.numpy()

    monkeypatch.setattr(MostViolated, "__call__", counted)
    limit = None
    expected, all_calls = weights(Fitter()), len(calls)
    limit = stop
    with pytest.raises(RuntimeError, match="power cut"):
        weights(Fitter(checkpoints=tmp_path, checkpoint_seconds=0))
    limit = None
    np.testing.assert_array_equal(weights(Fitter(checkpoints=tmp_path)), expected)
    assert len(calls) == all_calls - (stop - 1)


def test_logs_the_objective_and_the_gap(generated, tmp_path):
    logger = CSVLogger(tmp_path)
    Ssvm(c=0.1).learn(*generated(60), Fitter(loggers=[logger]))
    table = np.genfromtxt(f"{logger.log_dir}/metrics.csv", delimiter=",", names=True)
    assert (np.diff(table["ssvmobjective"]) <= 0).all()
    assert table["ssvmgap"][-1] <= 0.02 < table["ssvmgap"][-2]


def test_learns_from_scene_features(generated):
    evidence, _ = generated(400)
    openness = np.random.default_rng(0).choice([0.0, 0.8], len(evidence))
    features = np.repeat(evidence.scene_features, 10, axis=1)
    features[:, :100] += openness[:, None]
    evidence = replace(evidence, scene_features=features)
    importance = openness[evidence.tags.owners] * evidence.is_scene
    model, seen = Ssvm(c=0.3), evidence.tags.offsets[300]
    model.learn(evidence.take(np.arange(300)), importance[:seen], Fitter())
    errors = np.abs(model.predict(evidence) - importance)[seen:]
    assert errors[evidence.is_scene[seen:]].mean() < 0.05


def test_many_tags_and_a_large_vocabulary(generated, caplog):
    evidence, _ = generated(30, tags=300, most_tags=100)
    importance = 0.2 * (evidence.tags.values % 20 == 0)
    model = Ssvm(c=10, iterations=60, pairs=5)
    model.learn(evidence, importance, Fitter())
    assert len(model.pair_keys) <= 5
    assert model.mrf(evidence).cliques.lengths.max() == MOST_LINKED
    ours, equal = (np.abs(p.predict(evidence) - importance).mean() for p in (model, Equal()))
    assert ours < equal / 2

    model.weights.normal_()
    model.node_budget = 0
    with caplog.at_level(logging.WARNING):
        model.predict(evidence)
    assert "of 30 images were not proved optimal" in caplog.text


@pytest.mark.parametrize("setting", [{"c": 0}, {"levels": 1}, {"iterations": 0}, {"pairs": -1}])
def test_bad_settings_are_refused(setting):
    with pytest.raises(TagimpError, match="the SSVM needs"):
        Ssvm(**setting)
