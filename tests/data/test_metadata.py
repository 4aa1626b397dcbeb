import struct
import unicodedata
import zlib
from datetime import datetime

import pillow_heif
import pytest
from PIL import ImageFile

from tagimp.data.metadata import Metadata, read_metadata
from tagimp.data.walk import find_sidecars
from tests.data.builders import dng, encoded, exif, jpeg, scene, xmp

TAGGED = xmp(
    dc_subject=["Zebra", "Washington, D.C.", "2019"], dc_description={"x-default": "A zebra."}
)


def read(path):
    return read_metadata(path, find_sidecars(path))


def embedded(tmp_path, iptc=(), **properties):
    return read(jpeg(tmp_path / "a.jpg", iptc, xmp=xmp(**properties)))


def png_with_late_xmp():
    data, chunk = encoded(scene(), "PNG"), b"iTXtXML:com.adobe.xmp\0\0\0\0\0" + TAGGED
    framed = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return data[:-12] + framed + data[-12:]


WRITERS = {
    "a.jpg": lambda path: jpeg(path, xmp=TAGGED + b"  \n\0"),
    "a.webp": lambda path: scene().save(path, xmp=TAGGED),
    "a.tif": lambda path: scene().save(path, tiffinfo={700: TAGGED}),
    "a.png": lambda path: path.write_bytes(png_with_late_xmp()),
    "a.heic": lambda path: pillow_heif.from_pillow(scene()).save(path, xmp=TAGGED),
    "a.dng": lambda path: path.write_bytes(dng(scene(), packet=TAGGED)),
}


@pytest.mark.parametrize("name", WRITERS)
def test_embedded_xmp_is_read_without_decoding(tmp_path, name, monkeypatch):
    WRITERS[name](tmp_path / name)
    monkeypatch.delattr(ImageFile.ImageFile, "load_prepare")
    found = read(tmp_path / name)
    assert found.keywords == found.exportable == ("Zebra", "Washington, D.C.", "2019")
    assert found.captions == ("A zebra.",)


def test_a_bare_photo(tmp_path):
    assert read(jpeg(tmp_path / "a.jpg")) == Metadata()


def test_both_sidecars_are_read_and_the_longer_name_wins(tmp_path):
    photo = jpeg(tmp_path / "a.JPG", [(25, b"inside"), (5, b"Title inside")])
    (tmp_path / "a.XMP").write_bytes(xmp(dc_subject=["short"], dc_description={"x-default": "Hi"}))
    assert read(photo).keywords == ("short",)
    (tmp_path / "a.JPG.xmp").write_bytes(xmp(dc_subject=["long"]))
    assert read(photo) == Metadata(("long",), ("long",), (), ("Hi",), "Title inside")


def test_a_jpeg_takes_the_keywords_of_its_dng(tmp_path):
    (tmp_path / "a.dng").write_bytes(dng(scene(), packet=TAGGED))
    assert read(jpeg(tmp_path / "a.jpg")).keywords[0] == "Zebra"


@pytest.mark.parametrize(
    "hierarchy",
    [
        {"lr_hierarchicalSubject": ["Animals|Pets|Dog", "Family|Anna Müller"]},
        {"digiKam_TagsList": ["Animals", "Animals/Pets/Dog", "Family/Anna Müller"]},
    ],
)
def test_leaves_rank_ancestors_search_and_private_ones_stay_home(tmp_path, hierarchy):
    found = embedded(tmp_path, dc_subject=["grass", "Animals", "dog"], **hierarchy)
    assert found.keywords == ("grass", "dog", "Anna Müller")
    assert found.ancestors == ("Animals", "Pets", "Family")
    assert found.exportable == ("grass", "Animals", "dog")


def test_a_slash_in_a_name(tmp_path):
    found = embedded(
        tmp_path, lr_hierarchicalSubject=["Bands|AC/DC"], digiKam_TagsList=["Bands/AC/DC"]
    )
    assert (found.keywords, found.ancestors) == (("AC/DC",), ("Bands",))


def test_a_hierarchy_among_plain_keywords(tmp_path):
    assert embedded(tmp_path, dc_subject=["Pets|Dog"])[:3] == (("Dog",), ("Dog",), ("Pets",))


def test_darktables_bookkeeping_is_no_keyword(tmp_path):
    photo = jpeg(tmp_path / "a.jpg", [(25, b"dog")])
    (tmp_path / "a.jpg.xmp").write_bytes(
        xmp(
            dc_subject=["darktable", "format", "jpg"],
            lr_hierarchicalSubject=["darktable|format|jpg"],
        )
    )
    assert read(photo)[:3] == (("dog",), ("dog",), ())


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_zurich_is_one_keyword_in_the_users_spelling(tmp_path, encoding):
    decomposed = unicodedata.normalize("NFD", "Zürich")
    iptc = [(25, "zürich".encode(encoding)), (25, "Café".encode(encoding))]
    assert embedded(tmp_path, iptc, dc_subject=[decomposed]).keywords == (decomposed, "Café")


def test_iptcs_shortened_copy_is_no_second_keyword(tmp_path):
    long = "The Royal Society for the Protection of Birds reserve at Minsmere in Suffolk"
    assert embedded(tmp_path, [(25, long.encode()[:64])], dc_subject=[long]).keywords == (long,)


def test_captions(tmp_path):
    def captions(description, iptc=()):
        return read(jpeg(tmp_path / "a.jpg", iptc, exif=exif({270: description}))).captions

    assert captions("OLYMPUS DIGITAL CAMERA         ") == captions("   ") == ()
    assert captions("A café".encode()) == ("A café",)
    assert captions("An old text", [(120, b"A dog")]) == ("A dog",)
    translated = {"x-default": "Ein Hund", "en-GB": "A dog"}
    assert embedded(tmp_path, dc_description=translated).captions == ("A dog",)


@pytest.mark.parametrize(
    ("options", "taken"),
    [
        (
            {"exif": exif({306: "2024:01:01 00:00:00"}, {36867: "2020:02:03 04:05:06"})},
            (2, 3, 4, 5, 6),
        ),
        ({"xmp": xmp(photoshop_DateCreated="2020-02-03T04:05:06.70+09:00")}, (2, 3, 4, 5, 6)),
        ({"xmp": xmp(photoshop_DateCreated="2020-02")}, (2, 1)),
        ({"iptc": [(55, b"20200203"), (60, b"040506+0100")]}, (2, 3, 4, 5, 6)),
        ({"exif": exif({}, {36867: "0000:00:00 00:00:00"})}, None),
    ],
)
def test_date_taken(tmp_path, options, taken):
    assert read(jpeg(tmp_path / "a.jpg", **options)).taken == (taken and datetime(2020, *taken))


def test_date_of_a_raw(tmp_path):
    (tmp_path / "a.dng").write_bytes(dng(scene()))
    assert read(tmp_path / "a.dng").taken == datetime(2021, 5, 6, 7, 8, 9)


@pytest.mark.parametrize("content", [TAGGED[:200], b'<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>'])
def test_a_damaged_sidecar_is_named_and_the_rest_is_read(tmp_path, caplog, content):
    (tmp_path / "a.xmp").write_bytes(content)
    assert read(jpeg(tmp_path / "a.jpg", [(25, b"dog")])).keywords == ("dog",)
    assert "a.xmp" in caplog.text
