import numpy as np
import pytest

from tagimp.captions.writer import Decoding, Writer
from tagimp.errors import TagimpError
from tagimp.language.lexicon import Lexicon
from tagimp.metrics.cider import Cider

DOG_ON_SOFA, MAN_ON_TRUCK = (1, 4), (2, 5)


@pytest.fixture(scope="module")
def write(world):
    lexicon = Lexicon.choose(world.tags)

    def write(captioner, pairs, focus=None, **decoding):
        writer = Writer(captioner, Decoding(**{"width": 8} | decoding), lexicon, Cider({}, 1))
        found = writer(world.features(pairs), writer.focus(focus) if focus else None)
        return [" ".join(words) for words in found.best]

    return write


@pytest.mark.parametrize("decoding", [{}, {"samples": 30, "repeat_penalty": 3, "width": 300}])
def test_it_says_what_is_there(write, captioner, decoding):
    sentences = write(captioner, [DOG_ON_SOFA, MAN_ON_TRUCK], **decoding)
    assert sentences == ["a dog sits on a sofa", "a man sits on a truck"]


def test_the_word_bonus_sets_the_length(write, captioner):
    assert write(captioner, [DOG_ON_SOFA], word_bonus=-1) == ["a dog sits"]


def test_a_doubtful_object_is_left_out(write, guided, monkeypatch, world):
    guides = guided.look(world.features([DOG_ON_SOFA]))
    guides[:, guided.presence] = [0, 1, 0, 0, 0.7, 0]
    monkeypatch.setattr(guided, "look", lambda features: guides)
    assert write(guided, [DOG_ON_SOFA]) == ["a dog sits on a sofa"]
    assert write(guided, [DOG_ON_SOFA], absent_penalty=10) == ["a dog sits"]


def test_focus_names_what_is_wanted_and_the_heavier_of_two(write, captioner):
    assert "cat" in write(captioner, [DOG_ON_SOFA], {"cat": 1})[0]
    assert "cat" in write(captioner, [MAN_ON_TRUCK], {"cat": 3, "dog": 1})[0]
    assert "dog" in write(captioner, [MAN_ON_TRUCK], {"cat": 1, "dog": 3})[0]


def test_a_tag_that_is_left_out_takes_its_other_names_along(write, captioner):
    assert "man" not in write(captioner, [MAN_ON_TRUCK], {"person": -1})[0]
    assert "sofa" not in write(captioner, [DOG_ON_SOFA], {"couch": -1, "unheard of": -1})[0]


@pytest.mark.parametrize("term", ["dogs", "puppy"])
def test_an_unknown_word_stands_for_its_tag(write, guided, term):
    assert "dog" in write(guided, [MAN_ON_TRUCK], {term: 1})[0]


def test_a_tag_is_said_by_the_name_that_the_captions_use(write, guided):
    assert "sofa" in write(guided, [MAN_ON_TRUCK], {"couch": 1})[0]


def test_a_focus_of_zero_changes_nothing(write, guided):
    assert write(guided, [DOG_ON_SOFA], {"cat": 0}) == write(guided, [DOG_ON_SOFA])


def test_what_cannot_be_said_is_refused(write, guided):
    with pytest.raises(TagimpError, match="cannot focus on 'zeppelin'"):
        write(guided, [DOG_ON_SOFA], {"zeppelin": 1})


@pytest.mark.parametrize(
    "settings", [{"width": 0}, {"width": 2.5}, {"samples": 10**6}, {"temperature": np.nan}]
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(TagimpError, match="decoding"):
        Decoding(**{"width": 3} | settings)
