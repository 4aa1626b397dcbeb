from collections import Counter
from itertools import product

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from tagimp.captions.search import Biased, beam_search, sample
from tagimp.captions.show_and_tell import ShowAndTell

WORDS, LONGEST = 4, 3


def tiny(seed, photos):
    model = ShowAndTell(width=6)
    model.seed = seed
    model.set_shape(words=list("abcd"), feature_width=3)
    model.eval().requires_grad_(False).output.weight.mul_(8)
    features = 3 * torch.randn(photos, 3, generator=torch.Generator().manual_seed(seed))
    return model, model.start(features)


def one(state, photo):
    return tuple(each[photo : photo + 1] for each in state)


def score(step, state, sentence):
    total = 0
    for before, word in zip((0, *sentence), (*sentence, 0), strict=True):
        scores, state = step(state, torch.tensor([before]))
        total += float(scores[0, word])
    return total


def every_sentence():
    return [s for n in range(1, LONGEST + 1) for s in product(range(1, WORDS), repeat=n)]


def unpadded(rows):
    return [tuple(word for word in row if word) for row in rows.tolist()]


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_a_wide_beam_equals_exhaustive_search(seed):
    model, state = tiny(seed, 2)
    count = len(every_sentence())
    beams = beam_search(model.step, state, count + 3, LONGEST)
    for photo in range(2):
        scores = {s: score(model.step, one(state, photo), s) for s in every_sentence()}
        found = unpadded(beams.words[photo, :count])
        assert sorted(found) == sorted(scores)
        assert beams.scores[photo, :count].tolist() == pytest.approx(
            sorted(scores.values(), reverse=True), abs=1e-4
        )
        assert beams.scores[photo, :count].tolist() == pytest.approx(
            [scores[s] for s in found], abs=1e-4
        )
        assert beams.scores[photo, count:].isneginf().all()


@settings(max_examples=20)
@given(st.integers(0, 1000), st.integers(1, 7))
def test_batched_equals_one_at_a_time(seed, width):
    model, state = tiny(seed, 4)
    beams, drawn = beam_search(model.step, state, width, 5), sample(model.step, state, 3, 5, 1)
    for photo in range(4):
        alone = beam_search(model.step, one(state, photo), width, 5)
        assert torch.equal(alone.words[0], beams.words[photo])
        torch.testing.assert_close(alone.scores[0], beams.scores[photo])
        assert torch.equal(sample(model.step, one(state, photo), 3, 5, 1)[0], drawn[photo])


def test_samples_follow_the_model():
    model, state = tiny(3, 1)
    counts = Counter(unpadded(sample(model.step, state, 20_000, LONGEST + 1, 1)[0]))
    for sentence in every_sentence():
        chance = torch.tensor(score(model.step, state, sentence)).exp()
        assert counts[sentence] / 20_000 == pytest.approx(float(chance), abs=0.01)


def test_a_bias_changes_once_its_word_is_said():
    model, state = tiny(0, 1)
    step = Biased(model.step, torch.tensor([0, 2.0, 0, 0]), torch.tensor([0, -5.0, 0, 0]))
    biased = score(step, step.start(state), (1, 2, 1))
    assert biased == pytest.approx(score(model.step, state, (1, 2, 1)) + 2 - 5, abs=1e-4)
