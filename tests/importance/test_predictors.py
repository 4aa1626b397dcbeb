"""The contract that every predictor in conf/predictor keeps."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hydra.utils import instantiate
from omegaconf import OmegaConf

from tagimp.data.ragged import Ragged
from tagimp.errors import TagimpError
from tagimp.importance.baselines import Equal
from tagimp.importance.predictor import Predictor, box_slots
from tagimp.learning.fitter import Fitter
from tagimp.store.saved_model import Part

CONFIGS = sorted((Path(__file__).parents[2] / "conf/predictor").glob("*.yaml"))
NAMES = {path.stem: path for path in CONFIGS if not path.stem.startswith("transformer")}


def train(name, evidence, importance):
    predictor = instantiate(OmegaConf.load(NAMES[name]))
    predictor.learn(evidence, importance, Fitter({"max_epochs": 20} if "ssvm" in name else {}))
    return predictor


def checked(predictor, evidence):
    predicted = predictor.predict(evidence)
    assert predicted.shape == evidence.tags.values.shape
    assert ((predicted >= 0) & (predicted <= 1)).all()
    if evidence.boxes is not None:
        important = predictor.important(evidence)
        assert (important.dtype, len(important)) == (bool, len(evidence.boxes.values))
        assert (predicted[box_slots(evidence)[important]] > 0).all()
    return predicted


@pytest.fixture(scope="module", params=NAMES)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def predictor(name, generated):
    return train(name, *generated(200))


@pytest.fixture(scope="module")
def unseen(generated):
    evidence, importance = generated(100, seed=1)
    return replace(evidence, measured=importance)


def test_beats_equal_importance(name, predictor, unseen):
    ours, equal = (
        np.abs(checked(p, unseen) - unseen.measured).mean() for p in (predictor, Equal())
    )
    assert ours < equal or name == "equal"


def test_survives_saving(predictor, unseen, tmp_path):
    predictor.to_part().write(tmp_path, "predictor")
    loaded = Predictor.from_part(Part.read(tmp_path, "predictor"))
    np.testing.assert_array_equal(loaded.predict(unseen), predictor.predict(unseen))


def test_an_image_does_not_depend_on_the_others(predictor, unseen):
    for rows in ([7, 3], []):
        expected = predictor.predict(unseen)[unseen.tags.positions(rows)]
        np.testing.assert_allclose(checked(predictor, unseen.take(rows)), expected, atol=1e-6)


def test_tags_are_known_by_name_not_by_id(predictor, unseen):
    shifted = replace(
        unseen,
        vocabulary=("aardvark", *unseen.vocabulary),
        tags=unseen.tags.like(unseen.tags.values + 1),
        boxes=unseen.boxes.like(unseen.boxes.values + np.float32([1, 0, 0, 0, 0])),
    )
    np.testing.assert_array_equal(predictor.predict(shifted), predictor.predict(unseen))


def test_unknown_tags_are_all_alike(predictor, unseen):
    one, other = (
        checked(
            predictor, replace(unseen, vocabulary=tuple(f"{mark}{t}" for t in unseen.vocabulary))
        )
        for mark in "az"
    )
    np.testing.assert_array_equal(one, other)


def test_images_without_tags_change_nothing(predictor, unseen):
    def padded(rows):
        return Ragged.of_lengths([0, *rows.lengths, 0], rows.values)

    scenes = np.pad(unseen.scene_features, ((1, 1), (0, 0)))
    more = replace(
        unseen, tags=padded(unseen.tags), boxes=padded(unseen.boxes), scene_features=scenes
    )
    np.testing.assert_array_equal(checked(predictor, more), predictor.predict(unseen))


@pytest.mark.parametrize(
    ("lacking", "change"),
    [(["saliency"], 0.05), (["scene_features"], 0.05), (["boxes", "saliency"], 0.25)],
)
def test_predicts_with_less_evidence_than_in_training(predictor, unseen, lacking, change):
    less = checked(predictor, replace(unseen, **dict.fromkeys(lacking)))
    assert np.abs(less - predictor.predict(unseen)).mean() < change


def test_ignores_evidence_that_training_lacked(name, generated, unseen):
    evidence, importance = generated(10)
    nothing = dict.fromkeys(["boxes", "saliency", "scene_features"])
    predictor = train(name, replace(evidence, **nothing), importance)
    np.testing.assert_array_equal(
        checked(predictor, unseen), predictor.predict(replace(unseen, **nothing))
    )


@pytest.mark.parametrize("images", [1, 10])
def test_trains_on_a_tiny_collection(name, generated, unseen, images):
    checked(train(name, *generated(images)), unseen)


def test_other_scene_features_are_refused(generated, unseen):
    predictor = train("ridge_visual", *generated(20))
    with pytest.raises(TagimpError, match="learnt with 40 scene features, but these images have 7"):
        predictor.predict(replace(unseen, scene_features=unseen.scene_features[:, :7]))
