import logging
from math import exp

import numpy as np
import pytest

from tagimp.concepts.hierse import hierse_scores, image_vectors, label_vectors, word_weights
from tagimp.concepts.prompts import phrases
from tagimp.concepts.search import naming_tags, resolve
from tagimp.errors import TagimpError
from tagimp.language.lexicon import Lexicon
from tagimp.language.text_vectors import text_encoder
from tagimp.language.wordnet import find_sense

NO_TAGS = Lexicon((), ())


def vectors(*senses):
    encode = text_encoder("sentence-transformers/all-MiniLM-L6-v2").encode
    return label_vectors([find_sense(name) for name in senses], encode)


def test_a_label_is_a_convex_combination_that_fades_with_the_level():
    weights = word_weights(find_sense("zebra.n.01"))
    assert sum(weights.values()) == pytest.approx(1)
    assert weights["equine"] + weights["equid"] == pytest.approx(exp(-1) * weights["zebra"])
    assert "vertebrate" in weights  # six steps up
    assert "chordate" not in weights


@pytest.mark.parametrize(
    ("senses", "imagenet_labels"),
    [
        (("basin.n.01", "basin.n.03"), ("tub.n.02", "valley.n.01")),
        (("mouse.n.01", "mouse.n.04"), ("hamster.n.01", "computer_keyboard.n.01")),
        (("crane.n.04", "crane.n.05"), ("forklift.n.01", "flamingo.n.01")),
    ],
)
def test_real_vectors_tell_two_senses_of_one_word_apart(senses, imagenet_labels):
    two_images = np.array([[0.9, 0.1], [0.1, 0.9]])
    scores = hierse_scores(two_images, vectors(*imagenet_labels), vectors(*senses))
    assert scores.argmax(axis=0).tolist() == scores.argmax(axis=1).tolist() == [0, 1]


def test_an_image_is_the_mean_of_its_ten_likeliest_labels():
    probabilities = np.arange(1.0, 13)[None] / 78
    expected = np.array([0, 0, *range(3, 13)]) / 75
    assert image_vectors(probabilities, np.eye(12))[0] == pytest.approx(expected)


def test_a_search_finds_plurals_synonyms_and_kinds_and_either_sense_of_a_word():
    lexicon = Lexicon.choose(["basin", "cat", "dogs", "puppy", "sofa"])
    concepts = resolve(["Dog", "couch", "basin.n.01", "basin.n.03"], lexicon)
    found = naming_tags(lexicon, concepts).toarray().T
    assert [[lexicon.vocabulary[tag] for tag in np.flatnonzero(row)] for row in found] == [
        ["dogs", "puppy"],
        ["sofa"],
        ["basin"],
        ["basin"],
    ]


def test_what_wordnet_lacks_is_named_and_the_others_go_on(caplog):
    with caplog.at_level(logging.WARNING):
        concepts = resolve(["dog", " DOG", "GoPro", "basin.n.99"], NO_TAGS)
    assert [(c.name, c.sense) for c in concepts] == [("dog", "dog.n.01"), ("gopro", None)]
    assert [line.rpartition(": ")[2] for line in caplog.messages] == ["basin.n.99", "gopro"]
    with pytest.raises(TagimpError, match=r"no sense basin\.n\.99"):
        resolve(["basin.n.99"], NO_TAGS)


def test_a_sense_gets_its_own_phrase_and_a_concept_is_not_its_own_surroundings():
    bowl, hollow, tree, *others = phrases(resolve(["basin.n.01", "basin.n.03", "tree"], NO_TAGS))
    assert ("vessel" in bowl, "depression" in hollow, tree) == (True, True, "tree")
    assert "sky" in others
    assert "a tree" not in others
