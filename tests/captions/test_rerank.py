import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tagimp.captions.rerank import best_detected, concept_scores, rank_scores, replace_nearest


def test_equation_1_by_hand():
    detected = best_detected(np.array([[0.8, 0.4, 0.3]]), 2)
    named = np.array([[[0, 0, 1], [1, 1, 1], [1, 0, 0], [0, 0, 0]]], bool)
    concept = concept_scores(named, detected)
    np.testing.assert_allclose(concept, [[0, 0.6, 0.8, 0]])
    scores = rank_scores(concept, np.array([[-2, -3, -6, -np.inf]]), 0.4)
    np.testing.assert_allclose(scores, [[0.6, 0.4 * 0.75 + 0.6 * 0.75, 0.4, -np.inf]])


@given(st.integers(0, 1000), st.integers(1, 6))
def test_theta_runs_from_the_sentence_score_to_the_concept_score(seed, width):
    concept, sentence = np.random.default_rng(seed).normal(size=(2, 3, width))
    assert (rank_scores(concept, sentence, 0).argmax(1) == sentence.argmax(1)).all()
    assert (rank_scores(concept, sentence, 1).argmax(1) == concept.argmax(1)).all()
    assert (rank_scores(0 * concept, sentence, 0.9).argmax(1) == sentence.argmax(1)).all()


def test_the_nearest_word_is_replaced():
    angles = {"a": 3.0, "cat": 0.2, "sleeps": 1.5, "teddy bear": 0.0, "car": 2.2}

    def encode(words):
        return np.array([[np.cos(angles[word]), np.sin(angles[word])] for word in words])

    replaced = replace_nearest(["a", "cat", "sleeps"], ["car", "teddy bear"], encode)
    assert replaced == ["a", "teddy", "bear", "sleeps"]
