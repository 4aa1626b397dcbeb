import pytest

from tagimp.language.wordnet import ancestors, count_hyponyms, find_sense, synonyms, wordnet


@pytest.mark.parametrize(
    ("name", "sense"),
    [
        ("basin.n.01", "basin.n.01"),
        ("Geese", "goose.n.01"),
        ("hot dog.n.02", "hotdog.n.02"),
        ("sunny", "cheery.s.01"),
        ("gopro", None),
        ("gopro.n.01", None),
        ("dog.n.99", None),
        ("dog.a.01", None),
        ("100%", None),
        ("", None),
    ],
)
def test_find_sense(name, sense):
    found = find_sense(name)
    assert (found and found.name()) == sense


def test_offsets_are_imagenets_ids():
    assert synonyms(wordnet().synset_from_pos_and_offset("n", 1440764)) == ["tench", "tinca tinca"]


@pytest.mark.parametrize("name", ["dog.n.01", "paris.n.01", "person.n.01", "entity.n.01"])
def test_ancestors_and_hyponyms_agree_with_nltk(name):
    sense = find_sense(name)
    expected = {}
    for other, steps in sorted(sense.hypernym_distances(), key=lambda pair: -pair[1]):
        expected[other] = steps
    assert {sense: 0, **ancestors(sense)} == expected
    assert list(ancestors(sense).values()) == sorted(ancestors(sense).values())
    assert count_hyponyms(sense) == len(sense.hyponyms())
