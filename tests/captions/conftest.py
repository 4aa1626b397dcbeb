"""A toy world: a photo shows an animal that matters and a thing that matters less."""

import numpy as np
import pytest

from tagimp.captions.corpus import CaptionedImages
from tagimp.captions.guided import Guided
from tagimp.captions.show_and_tell import ShowAndTell
from tagimp.data.ragged import Ragged
from tagimp.learning.fitter import Fitter

TAGS = ("cat", "dog", "person", "bench", "couch", "truck")
NAMES = ("cat", "dog", "man", "bench", "sofa", "truck")
SMALL = {"width": 32, "dropout": 0.0, "fewest_uses": 1, "batch_size": 32, "learning_rate": 0.02}


class World:
    tags = TAGS

    def features(self, pairs, seed=0):
        features = np.random.default_rng(seed).normal(0, 0.05, (len(pairs), 8))
        np.put_along_axis(features, np.array(pairs), [1, 0.7], axis=1)
        return (features / np.linalg.norm(features, axis=1, keepdims=True)).astype(np.float32)

    def images(self, count, seed, verb="sits", pixels=True):
        pairs = np.random.default_rng(seed).integers(3, size=(count, 2)) + np.array([0, 3])
        captions = [
            [f"A {NAMES[a]} {verb} on a {NAMES[b]}."] * 2 + [f"A {NAMES[a]} {verb}."]
            for a, b in pairs
        ]
        features = self.features(pairs, seed) if pixels else None
        importance = np.tile(np.float32([2 / 3, 1 / 3]), count)
        return CaptionedImages(captions, features, TAGS, Ragged.of(pairs, int), importance)

    def untrained(self, kind, **changes):
        options = {"word_width": 16} if kind is Guided else {}
        return kind(**SMALL | {"epochs": 10} | options | changes)

    def trained(self, kind, other=None, fit=None, **changes):
        captioner = self.untrained(kind, **changes)
        captioner.learn(self.images(90, 0), self.images(12, 1), fit or Fitter(), other)
        return captioner


@pytest.fixture(scope="session")
def world():
    return World()


@pytest.fixture(scope="session")
def guided(world):
    return world.trained(Guided)


@pytest.fixture(scope="session")
def lstm(world):
    return world.trained(ShowAndTell)


@pytest.fixture(params=["guided", "lstm"])
def captioner(request):
    return request.getfixturevalue(request.param)
