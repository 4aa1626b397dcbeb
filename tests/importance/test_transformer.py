from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from tagimp.data.ragged import Ragged
from tagimp.importance.baselines import Equal
from tagimp.importance.caption_words import CaptionWords
from tagimp.importance.predictor import Evidence, Predictor
from tagimp.importance.transformer import Transformer
from tagimp.learning.fitter import Fitter

WORDS, WIDTH = 60, 16
TEXT = np.random.default_rng(0).standard_normal((WORDS, WIDTH), np.float32) / 4


def photos(count, seed, words):
    """Photos with three of `words` each. The pixels show one, and only that one matters."""
    random = np.random.default_rng(seed)
    chosen = np.array([np.sort(random.choice(words, 3, replace=False)) for _ in range(count)])
    subject = chosen[np.arange(count), random.integers(3, size=count)]
    features = TEXT[subject] + random.standard_normal((count, WIDTH), np.float32) / 20
    vocabulary, tags = tuple(map(str, range(WORDS))), Ragged.of(chosen, int)
    said = sparse.csr_array(
        (np.ones(2 * count), subject.repeat(2), np.arange(2 * count + 1)), (2 * count, WORDS)
    )
    captions = Ragged.of_lengths([2] * count, np.arange(2 * count))
    spoken = CaptionWords(
        vocabulary,
        TEXT,
        said,
        captions,
        sparse.csr_array((WORDS, WORDS)),
        np.arange(WORDS),
        np.ones(WORDS, bool),
    )
    evidence = Evidence(
        vocabulary, tags, tags.values < 0, features=features, text=TEXT, aligned=True, words=spoken
    )
    return evidence, (chosen == subject[:, None]).ravel().astype(np.float32)


@pytest.fixture(scope="module")
def predictor():
    predictor = Transformer(width=16, layers=1, learning_rate=0.01)
    predictor.learn(*photos(600, 0, np.arange(40)), Fitter({"max_epochs": 12}))
    return Predictor.from_part(predictor.to_part())


def test_weighs_tags_that_it_never_saw_from_pixels(predictor):
    evidence, importance = photos(100, 1, np.arange(40, WORDS))
    assert np.abs(predictor.predict(evidence) - importance).mean() < 0.15


@given(st.sets(st.integers(0, WORDS - 1), min_size=1, max_size=50), st.integers(0, 99))
def test_more_keywords_never_reorder_the_others(predictor, more, seed):
    evidence, _ = photos(1, seed, np.arange(WORDS))
    tags = Ragged.of([sorted(more.union(evidence.tags.values))], int)
    after = predictor.predict(replace(evidence, tags=tags, is_scene=tags.values < 0))
    kept = after[np.isin(tags.values, evidence.tags.values)]
    assert (np.diff(kept[np.argsort(predictor.predict(evidence))]) >= -1e-6).all()


def test_an_image_does_not_depend_on_the_others_and_may_have_no_tag(predictor):
    evidence, _ = photos(5, 1, np.arange(WORDS))
    tags = evidence.tags.where(np.arange(15) > 3)
    evidence = replace(evidence, tags=tags, is_scene=tags.values < 0)
    alone = predictor.predict(evidence.take(np.array([1])))
    np.testing.assert_allclose(alone, predictor.predict(evidence)[:2], atol=1e-5)


def test_learns_from_boxes_where_there_are_no_pixels(generated):
    (train, labels), (test, truth) = generated(400), generated(100, seed=1)
    text = TEXT[: len(train.vocabulary)]
    predictor = Transformer(width=16, layers=1, learning_rate=0.01)
    predictor.learn(
        replace(train, text=text), labels.astype(np.float32), Fitter({"max_epochs": 20})
    )
    ours, equal = (
        np.abs(p.predict(replace(test, text=text)) - truth).mean() for p in (predictor, Equal())
    )
    assert ours < 0.6 * equal


def test_a_words_label_comes_from_the_captions_that_did_not_supply_it():
    # person, man (a person), kite. One caption has all three, and the other only the kite.
    said = sparse.csr_array(np.array([[1.0, 1, 1], [0, 0, 1]]))
    words = CaptionWords(
        ("person", "man", "kite"),
        TEXT[:3],
        said,
        Ragged.of([[0, 1]], int),
        sparse.csr_array((1, 3)),
        np.array([0, 0, 2]),
        np.ones(3, bool),
    )
    seen = set()
    for seed in range(30):
        lists = words.keyword_lists(Ragged.of([[0]], int), np.random.default_rng(seed))
        if len(lists.importance) == 3:
            seen.add(tuple(lists.importance.tolist()))
    assert seen == {(0, 0, 1), (0.5, 0.5, 0.5)}
