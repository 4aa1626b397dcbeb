import numpy as np
import pytest

from tagimp.data.voc import read_voc
from tagimp.errors import TagimpError
from tests.data.builders import jpeg

XML = """<annotation><filename>a.jpg</filename><size><width>96</width><height>64</height></size>
<object>
  <part><name>head</name>
    <bndbox><xmin>2</xmin><ymin>2</ymin><xmax>3</xmax><ymax>3</ymax></bndbox></part>
  <name> person </name>
  <bndbox><xmin>1</xmin><ymin>33.0</ymin><xmax>48</xmax><ymax>99</ymax></bndbox>
</object>
<object><name>tvmonitor</name></object></annotation>"""
BOX = [[0, 0, 0.5, 0.5, 1]]


def write(root, xml=XML, captions="image,caption,split\na.jpg,A man.,test\n", name="a"):
    (root / "Annotations").mkdir(exist_ok=True)
    (root / f"Annotations/{name}.xml").write_text(xml)
    (root / "captions.csv").write_text(captions)
    return root


def test_parts_are_neither_tags_nor_boxes(tmp_path):
    (write(tmp_path) / "Annotations/._a.xml").write_bytes(b"\0\5")
    collection = read_voc(str(tmp_path))
    (record,) = collection.records
    assert collection.vocabulary == ("person", "tvmonitor")
    assert (record.name, record.path, record.captions) == ("a.jpg", None, ["A man."])
    assert record.split == "test"
    np.testing.assert_allclose(collection.boxes[0], BOX)


def test_a_size_of_zero_comes_from_the_picture(tmp_path):
    write(tmp_path, XML.replace(">96<", ">0<").replace(">64<", ">0<"))
    with pytest.raises(TagimpError, match=r"a\.xml.*no size"):
        read_voc(tmp_path)
    jpeg(tmp_path / "JPEGImages/a.jpg")
    np.testing.assert_allclose(read_voc(tmp_path).boxes[0], BOX)


def test_a_renamed_photo_is_found_by_its_xml_files_name(tmp_path):
    photo = jpeg(tmp_path / "JPEGImages/new.JPG")
    (record,) = read_voc(write(tmp_path, captions="Image;Caption\nnew;A man.", name="new")).records
    assert (record.name, record.path, record.captions) == ("new.JPG", photo, ["A man."])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"xml": XML[:80]}, r"a\.xml is not valid XML"),
        ({"xml": "<annotations/>"}, r"a\.xml is not in VOC"),
        ({"xml": XML.replace("33.0", "NaN")}, r"a\.xml: <ymin> is 'NaN'"),
        ({"xml": XML.replace("tvmonitor", "")}, r"a\.xml.*no <name>"),
        ({"captions": "image,caption\nz.jpg,A cat."}, r"captions\.csv.*z\.jpg"),
    ],
)
def test_errors_name_the_file_and_the_cause(tmp_path, change, message):
    with pytest.raises(TagimpError, match=message):
        read_voc(write(tmp_path, **change))


def test_uiuc(real_data):
    collection = read_voc(real_data / "uiuc")
    assert (len(collection), len(collection.vocabulary)) == (1000, 20)
    assert collection.captioned.all()
