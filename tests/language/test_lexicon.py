import json

import pytest

from tagimp.data.coco import read_coco
from tagimp.data.collection import Collection, Record
from tagimp.errors import TagimpError
from tagimp.language.lexicon import Lexicon
from tagimp.language.matcher import Matcher

SCENES = [
    (["mouse", "keyboard"], ["A computer mouse on a desk", "A mouse by a computer and a keyboard"]),
    (["boat"], ["A ship at sea", "A boat at sea"]),
    (["toilet"], ["A bathroom with a toilet", "A toilet in a bathroom"]),
    (["person"], ["A man in a park", "A woman in a park"]),
    (["car"], ["A car with its hood up", "A car on a road"]),
    (["bicycle"], ["A bike by a wall", "A bicycle by a wall"]),
    (["motorcycle"], ["A motorcycle on a road", "A red motorcycle"]),
]


@pytest.fixture(scope="module")
def lexicon():
    records = [Record("photo", tags=tags, captions=captions) for tags, captions in SCENES * 12]
    collection = Collection.of(records)
    return Lexicon.choose(collection.vocabulary, collection)


def names(lexicon, sentence, among=None):
    among = among and [lexicon.vocabulary.index(tag) for tag in among]
    return [lexicon.vocabulary[m.tag] for m in Matcher(lexicon)([sentence], [among])[0]]


def test_without_captions_a_tag_takes_its_picturable_sense():
    expected = {
        "kite": "kite.n.03",
        "toilet": "toilet.n.02",
        "microwave": "microwave.n.02",
        "toaster": "toaster.n.02",
        "cake": "cake.n.03",
        "cow": "cattle.n.01",
        "skis": "ski.n.01",
        "mouse": "mouse.n.01",
        "gopro": None,
    }
    assert Lexicon.choose(list(expected)).senses == tuple(expected.values())


def test_captions_choose_the_sense(lexicon):
    assert lexicon.senses[lexicon.vocabulary.index("mouse")] == "mouse.n.04"


def test_a_word_said_in_place_of_a_tag_names_it_and_so_do_its_kinds(lexicon):
    assert names(Lexicon.choose(lexicon.vocabulary), "A ship", ["boat"]) == []
    assert names(lexicon, "A ship") == names(lexicon, "A cruise liner") == ["boat"]


def test_a_word_said_beside_a_tag_does_not(lexicon):
    assert names(lexicon, "A bathroom at sea", ["toilet", "boat"]) == []


def test_captions_refute_a_sense_and_break_a_tie(lexicon):
    assert names(Lexicon.choose(lexicon.vocabulary), "A hood", ["person"]) == ["person"]
    assert names(lexicon, "A hood", ["person"]) == []
    assert names(lexicon, "A bike", ["bicycle", "motorcycle"]) == ["bicycle"]


def test_json_round_trip(lexicon):
    saved = json.loads(json.dumps(lexicon.to_json()))
    assert Lexicon.from_json(saved) == lexicon
    with pytest.raises(TagimpError, match="newer tagimp"):
        Lexicon.from_json(saved | {"format_version": 99})


@pytest.mark.parametrize(
    "records",
    [
        [],
        [Record("a", captions=["A dog"])],
        [Record("a", tags=["dog"])],
        [Record("a", tags=["dog"], captions=["", "..."])],
        [Record("a", tags=["dog"], captions=["A puppy"])] * 9,
    ],
)
def test_collections_without_evidence_give_the_prior(records):
    collection = Collection.of(records, {"dog": 1} if len(records) > 1 else {})
    lexicon = Lexicon.choose(collection.vocabulary, collection)
    assert lexicon.senses == Lexicon.choose(collection.vocabulary).senses
    assert all(share > 0 for shares in lexicon.usage.values() for share in shares.values())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"senses": {"dog": "dog.n.99"}}, "no sense 'dog.n.99'"),
        ({"senses": {"dog": "dog.n.00"}}, "no sense 'dog.n.00'"),
        ({"senses": {"dog": "hound"}}, "written like mouse.n.04"),
        ({"senses": {"cat": "cat.n.01"}}, "sense for 'cat'"),
        ({"aliases": {"cat": ["kitty"]}}, "alias for 'cat'"),
    ],
)
def test_a_wrong_choice_is_named(options, message):
    with pytest.raises(TagimpError, match=message):
        Lexicon.choose(["dog"], **options)


def test_senses_agree_with_the_lvis_map(real_data):
    published = json.loads((real_data / "vocab" / "coco-synsets.json").read_bytes())
    collection = read_coco(real_data / "coco-photos").take(range(400))
    lexicon = Lexicon.choose(collection.vocabulary, collection)
    pairs = zip(lexicon.vocabulary, lexicon.senses, strict=True)
    # The rest are near senses, such as carrot the food for carrot the root.
    assert sum(sense == published[tag]["synset"] for tag, sense in pairs) >= 65
