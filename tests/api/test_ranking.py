import csv
import io

import pytest

from tagimp import TagimpError, rank_keywords, tag_photos
from tagimp.api.adobe import adobe_files
from tagimp.api.aliases import english_names
from tagimp.api.ranking import RankedTags
from tagimp.data.metadata import Metadata
from tests.api import colours
from tests.api.colours import calls, photo
from tests.data.builders import xmp


def ranked(collection, **options):
    return {each.image: each.tags for each in rank_keywords(collection, **options)}


def test_keywords_keep_their_spelling_and_ties_their_order(model, tmp_path, caplog):
    path = photo(tmp_path / "a/x.jpg", ["Zürich", "grass", "autumn", "Dog", " dog"], dog=3, grass=1)
    photo(tmp_path / "a/bare.jpg", dog=1)
    (tmp_path / "a/cut.jpg").write_bytes(path.read_bytes()[:-99])
    found = ranked(tmp_path / "a")
    assert list(found) == ["bare.jpg", "x.jpg"]
    assert list(found["x.jpg"]) == ["Dog", "grass", "Zürich", "autumn"]
    assert ranked(path) == {str(path): found["x.jpg"]}
    for text in "Skipped cut.jpg", "1 of 2 photos have no keywords", "is for English, and 1 of 4":
        assert text in caplog.text


def test_captions_are_blended_in_by_their_number(model, tmp_path):
    keywords = ", ".join(["dog", "person", *(f"word{n}" for n in range(38))])
    captions = {"none": [""], "camera": ["OLYMPUS DIGITAL CAMERA"], "vague": ["What a day."]}
    captions |= {"one": ["A man."], "five": ["A man."] * 5, "one+vague": ["A man.", "What a day."]}
    rows = [(f"{name}.jpg", keywords, text) for name, texts in captions.items() for text in texts]
    for name in captions:
        photo(tmp_path / f"{name}.jpg", dog=1, person=1)
    with open(tmp_path / "table.csv", "w", newline="") as file:
        csv.writer(file).writerows([("image", "tags", "caption"), *rows])
    found = {name[:-4]: tags for name, tags in ranked(tmp_path / "table.csv").items()}
    assert found["camera"] == found["vague"] == found["none"]
    assert found["one+vague"] == found["one"]
    assert found["none"]["person"] < found["one"]["person"] < found["five"]["person"] < 1
    assert found["none"]["dog"] > found["one"]["dog"] > found["five"]["dog"]
    assert len(found["one"]) == 40
    assert min(found["one"].values()) > 0


def test_a_table_is_ranked_with_or_without_its_files(model, album, caplog):
    (table := album / "t.csv").write_text("image,tags\ndog.jpg,grass;dog\nlost.jpg,grass;dog\n")
    found = ranked(table)
    assert list(found["dog.jpg"]) == ["dog", "grass"]
    assert found["lost.jpg"] == {"grass": 0.5, "dog": 0.5}
    assert "1 images have no file (the first is lost.jpg)" in caplog.text
    table.write_text("image,tags,caption\nlost.jpg,grass;dog,A dog.\n")
    assert ranked(table) == {"lost.jpg": {"dog": 0.625, "grass": 0.375}}
    table.write_text("image,tags\nlost.jpg,grass;dog\n")
    with pytest.raises(TagimpError, match="give their folder, with --table"):
        ranked(table)


def test_keywords_past_the_limit_come_last(model, tmp_path):
    path = photo(tmp_path / "a.jpg", [f"k{n}" for n in range(510)], dog=1)
    (tags,) = ranked(path).values()
    assert [value > 0 for value in tags.values()] == [True] * 500 + [False] * 10


def test_indexed_features_are_reused_until_the_photo_changes(index, album):
    photo(album / "a.jpg", ["grass", "dog"], dog=3, grass=1)
    index.update(album)
    calls.clear()
    assert list(ranked(album)["a.jpg"]) == ["dog", "grass"]
    assert len(list(tag_photos(album))) == 6
    assert calls["encoded"] == 0
    photo(album / "a.jpg", ["grass", "dog"], dog=1, grass=3)
    assert list(ranked(album)["a.jpg"]) == ["grass", "dog"]


def test_tags_from_pixels_are_named_as_they_were_asked_for(model, album, monkeypatch):
    monkeypatch.chdir(album)
    (album / "t.csv").write_text("image\nwalk.jpg\n")
    assert [each.image for each in tag_photos("trip")] == ["portrait.jpg", "street.jpg"]
    assert {
        each.image: list(each.tags) for each in tag_photos(["./dog.jpg", "trip", "t.csv"], k=2)
    } == {
        "./dog.jpg": ["dog", "grass"],
        "trip/portrait.jpg": ["person", "dog"],
        "trip/street.jpg": ["traffic light", "person"],
        "walk.jpg": ["dog", "person"],
    }
    with pytest.raises(TagimpError, match=r"none\.jpg does not exist"):
        list(tag_photos("none.jpg"))


def test_a_model_without_a_predictor_names_the_stage(model, album, tmp_path):
    with pytest.raises(TagimpError, match="stage=predictor"):
        ranked(album, model=colours.save(tmp_path / "plain", parts=()))


def test_aliases_serve_the_pixels_and_the_captions(model, tmp_path, caplog):
    path = photo(tmp_path / "a.jpg", ["Wiese", "Hund"], "A photo of our Hund.", dog=1, grass=1)
    (aliases := tmp_path / "a.csv").write_text("Keyword;English\nhund;Dog\nWiese;grass\nRex;\n")
    (tags,) = ranked(path, aliases=aliases).values()
    assert list(tags) == ["Hund", "Wiese"]
    assert tags["Hund"] > 0.6
    assert "English" not in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Hund,dog\n", "no header row with the column keyword and english"),
        ("keyword,english\nHund,dog\nhund,cat\n", "line 3: 'hund' is 'cat' here, but 'dog' above"),
        ("keyword,english\n,dog\n", "line 2: 'dog' has no keyword"),
    ],
)
def test_bad_aliases_name_their_fault(tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(TagimpError, match=cause):
        english_names(tmp_path / "a.csv")


def rows_of(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def stock(name, keywords, title="A title"):
    return RankedTags(
        name, dict.fromkeys(keywords, 0.1), Metadata(exportable=keywords, title=title)
    )


def test_adobe_gets_only_the_keywords_meant_for_export(model, tmp_path):
    photo(tmp_path / "shoot/a.jpg", dog=3, grass=1)
    packet = xmp(
        dc_subject=["Animals", "grass", "Washington, D.C.", "dog"],
        lr_hierarchicalSubject=["Animals|dog", "Clients|Acme"],
        dc_title={"x-default": "=A dog, resting"},
    )
    (tmp_path / "shoot/a.xmp").write_bytes(packet)
    (text,) = adobe_files(rank_keywords(tmp_path))
    assert rows_of(text) == [
        ["Filename", "Title", "Keywords"],
        ["a.jpg", "'=A dog resting", "dog, grass, Washington D.C., Animals"],
    ]


def test_adobes_own_table_keeps_its_titles(model, album):
    (album / "a.csv").write_text('Filename,Title,Keywords\ndog.jpg,Our dog,"grass, dog"\n')
    (text,) = adobe_files(rank_keywords(album / "a.csv"))
    assert rows_of(text)[1] == ["dog.jpg", "Our dog", "dog, grass"]


def test_adobes_limits(caplog):
    many = tuple(f"kéyword{number}" for number in range(60))
    files = adobe_files(stock(f"{n}.jpg", many, "word " * 20) for n in range(2000))
    rows = [row for text in files for row in rows_of(text)[1:]]
    assert [row[0] for row in rows] == [f"{n}.jpg" for n in range(2000)]
    assert rows[0][1:] == [" ".join(["word"] * 14), ", ".join(many[:49])]
    assert 999_000 < len(files[0].encode()) <= 1_000_000
    assert "2000 photos have over 49 keywords" in caplog.text
    files = adobe_files(stock(f"{n}.jpg", ("dog",), None) for n in range(5001))
    assert [len(rows_of(text)) for text in files] == [5000, 3]
    assert "5001 photos have no title" in caplog.text


def test_adobe_cannot_tell_two_files_of_one_name_apart():
    with pytest.raises(TagimpError, match=r"a/x\.jpg and b/x\.jpg have one file name"):
        adobe_files([stock("a/x.jpg", ()), stock("b/x.jpg", ())])
