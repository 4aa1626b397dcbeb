import csv
import json
import unicodedata
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagimp.data import rows
from tagimp.data.table import read_table, split_tags
from tagimp.errors import TagimpError
from tests.data.builders import jpeg

CLEAN = [("b.jpg", ["Dog", "2019"], ["A dog, wet."]), ("x/a.jpg", ["Zürich"], [])]
CSV = 'image,tags,caption\nb.jpg,"Dog, 2019","A dog, wet."\nx/a.jpg,Zürich,\n'
FIRST = {"image": "b.jpg", "tags": ["Dog", 2019], "caption": ["A dog, wet."]}
SECOND = {"Image": "x/a.jpg", "tags": "Zürich", "caption": None}


def read(tmp_path, content):
    (tmp_path / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(str(tmp_path / "t.csv"))


def summary(collection):
    return [(record.name, record.tags, record.captions) for record in collection.records]


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        "Image\n\n,,\n" + CSV.replace("\n", "\n,,\n\n"),
        CSV + CSV.splitlines()[0],
        "sep=;\n Image ;TAGS;Caption;;\nb.jpg;Dog, 2019;A dog, wet.;;\nx\\a.jpg;Zürich;#N/A",
        "\tFile_Name\tKeywords\tDescription\n0\t./b.jpg\tDog;2019\tA dog, wet.\n1\tx/a.jpg\tZürich",
        'image,tag,caption\nb.jpg,Dog,"A dog, wet."\nx/a.jpg,Zürich\nb.jpg,2019,"A dog, wet."',
        'image,tag 1,tag 2,caption\nb.jpg, Dog, 2019, "A dog, wet."\nx/a.jpg,Zürich',
        CSV.replace("Dog, 2019", "Dog, dog,2019,  dog,"),
        CSV.replace("Dog, 2019", "['Dog', '2019']"),
        CSV.replace("tags", "tag"),
        CSV.replace("Dog, 2019", "Dog\0, do\u200bg\n2019"),
        f"```csv\n{CSV}```\n",
        f"{json.dumps(FIRST)}\r\n\r\n{json.dumps(SECOND)}\r\n",
        json.dumps([FIRST, SECOND], indent=1),
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    assert summary(read(tmp_path, content)) == CLEAN


def test_a_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on this export"])
    sheet = book.create_sheet()
    body = [("b.jpg", "Dog", "A dog, wet."), ("b.jpg", 2019), (), ("x/a.jpg", "Zürich")]
    for row in [("My photos",), (), ("Image", "Tags", "Caption"), *body]:
        sheet.append([None, *row])
    book.save(tmp_path / "t.xlsx")
    assert summary(read_table(tmp_path / "t.xlsx")) == CLEAN


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header row with the column image"),
        ("a.jpg,dog\n", "no header row"),
        ("image,tags\n", "no rows"),
        ("image,tags\na.jpg,dog,cat\n", "line 2: more cells"),
        ("image,tags,\na.jpg,dog,cat\n", "line 2: more cells"),
        ('image,tags\na.jpg,"dog\nb.jpg,cat\n', "line 2: a quote"),
        ("image,tags\na.jpg,dog\n,cat\n", "line 3: the image is missing"),
        ("image,split\na.jpg,holdout\n", "line 2: the split 'holdout'"),
        ("image,split\na.jpg,train\na.jpg,test\n", "line 3: .*'test' here, but 'train'"),
        ("image,scene\na.jpg,park\na.jpg,beach\n", "line 3: .*scene"),
        (CSV.encode("cp1252"), "line 3: not UTF-8"),
        ('{"image": "a"}\n\n{"tags": "b"}', "line 3: .*key image"),
        ('{"image": "a"}\n{"image": }', "not valid JSON Lines.*line 2"),
        ('{"image": "a", "tags": {"dog": 1}}', "line 1: expected text"),
        (b"PK\x03\x04 cut short", "not a readable spreadsheet"),
    ],
)
def test_ambiguous_tables_name_the_cause(tmp_path, content, message):
    with pytest.raises(TagimpError, match=rf"t\.csv.*{message}"):
        read(tmp_path, content)


def test_an_opendocument_sheet(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    lines = [("image", "tags"), ("a.jpg", "dog, ball")]
    body = "".join(f"<table:table-row>{(cell * 2).format(*r)}</table:table-row>" for r in lines)
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="a">{body}</table:table>')
    assert summary(read_table(tmp_path / "t.ods")) == [("a.jpg", ["dog", "ball"], [])]


def test_merged_cells_count_in_each_of_their_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in ("image", "tags", "scene"), ("a", "dog", "park"), (None, "cat"), ("b", "ball"):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.active.merge_cells("C2:C4")
    book.save(tmp_path / "t.xlsx")
    found = [(r.name, r.tags, r.scene) for r in read_table(tmp_path / "t.xlsx").records]
    assert found == [("a", ["dog", "cat"], "park"), ("b", ["ball"], "park")]


def test_composed_and_decomposed_names_are_one_image(tmp_path):
    collection = read(tmp_path, "image,tags\ne\u0301.jpg,men's\n\u00e9.jpg,men’s; dog")
    assert summary(collection) == [("e\u0301.jpg", ["men's", "dog"], [])]


def test_the_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "MAX_TABLE_MEGABYTES", 1)
    with pytest.raises(TagimpError, match="limit of 1 MB"):
        read(tmp_path, CSV + "\n" * 10**6)


def test_scenes_splits_and_equal_captions(tmp_path):
    content = "image,scene,split,caption\na,Beach,Validation,Sand.\na,beach,,Sand.\n"
    (record,) = read(tmp_path, content).records
    assert (record.scene, record.split, record.captions) == ("Beach", "val", ["Sand.", "Sand."])


def test_with_a_tag_a_row_commas_belong_to_the_tag(tmp_path):
    collection = read(tmp_path, 'image,tag\na,"Washington, D.C."\na,GoPro\n')
    assert collection.records[0].tags == ["Washington, D.C.", "GoPro"]


def test_pixels_are_relative_to_the_table(tmp_path, caplog):
    assert not read(tmp_path, CSV).has_pixels
    photos = [jpeg(tmp_path / unicodedata.normalize("NFD", name)) for name in ("x/a.jpg", "é.jpg")]
    assert read(tmp_path, CSV + "é.jpg\n").paths[1:] == photos
    assert "no file for 1 images (the first is b.jpg)" in caplog.text


@given(st.lists(st.text("ab ,;|'é", min_size=1).map(lambda text: f"x{text}x"), max_size=5))
def test_quotes_protect_any_tag(tags):
    assert split_tags(", ".join(f'"{tag}"' for tag in tags)) == tags


@given(st.text('a ,;|\t"\n\ré').map(lambda text: f"x{text}x"), st.sampled_from(",;\t"))
def test_any_caption_survives_the_csv_module(tmp_path_factory, caption, delimiter):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows([("image", "caption"), ("a", caption)])
    assert read_table(path).records[0].captions == [caption]
