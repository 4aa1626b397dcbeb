import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagimp import TagimpError
from tagimp.api.query import Term, parse_query, tag_weights
from tagimp.data.tags import tag_key


@pytest.mark.parametrize(
    "query",
    [
        "dog:3, traffic light:1, person:-1",
        " dog : 3 ,traffic light,  -person, ",
        "dog:+3.0; traffic light; person:−1",
        "dog:3 traffic light:1 person:-1",
        '"dog":3, “traffic light”, person:-1.',
        "dog：3，traffic light\tperson:-1,0",
    ],
)
def test_ways_to_type_one_query(query):
    assert parse_query(query) == [Term("dog", 3), Term("traffic light"), Term("person", -1)]


@pytest.mark.parametrize(
    ("query", "terms"),
    [
        ('"Washington, D.C.":2', [Term("Washington, D.C.", 2)]),
        ('"16:9", t-shirt, 12" pizza', [Term("16:9"), Term("t-shirt"), Term('12" pizza')]),
        ("@my photo.jpg:0.5, dog", [Term("my photo.jpg", 0.5, True), Term("dog")]),
        (r"@C:\photos\a.jpg", [Term(r"C:\photos\a.jpg", 1, True)]),
        ('@"a, b.jpg", "@home"', [Term("a, b.jpg", 1, True), Term("@home")]),
        ("dog:0,5", [Term("dog", 0.5)]),
    ],
)
def test_quotes_and_photos(query, terms):
    assert parse_query(query) == terms


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("", "empty"),
        ('dog, ""', "empty"),
        ("dog:", "a number for a weight"),
        ("dog:three", "dog:three"),
        ("dog:nan", "a number for a weight"),
        ("dog:1e999", "must lie within"),
        ("caf\udce9", "not UTF-8"),
        (":3", "cannot read"),
        ('"dog', "cannot read"),
        ("a," * 101, "limit is 100"),
        ("a" * 10_001, "limit of 10000"),
    ],
)
def test_a_bad_query_names_its_fault(query, cause):
    with pytest.raises(TagimpError, match=cause):
        parse_query(query)


words = st.text('ab ,;:"@-.1é', min_size=1).filter(tag_key)
terms = st.builds(Term, words, st.integers(-40, 40).map(lambda n: n / 4), st.booleans())


@given(st.lists(terms, min_size=1, max_size=4))
def test_written_terms_are_read_back(terms):
    assert parse_query(", ".join(map(str, terms))) == terms


def test_tag_weights_add_up_and_refuse_a_photo():
    assert tag_weights("Dog, dog:2") == tag_weights({"DOG": 3}) == {"dog": 3}
    with pytest.raises(TagimpError, match=r"not the photo a\.jpg"):
        tag_weights("@a.jpg")
