import os
import shutil
import sqlite3
from pathlib import Path

import pytest
from PIL import Image

from tagimp import PhotoIndex, TagimpError
from tagimp.api.index import reading
from tagimp.api.index.updating import Counts
from tests.api import colours
from tests.api.colours import calls, painted, photo
from tests.api.fixtures import names
from tests.data.builders import dng, encoded, exif, xmp


def everything(index, query="dog:3, person:2, grass"):
    return sorted((m.image, m.score, m.photo.keywords) for m in index.search(query, k=10_000))


def test_an_unchanged_folder_is_not_opened(index, album, monkeypatch):
    (album / "broken.jpg").write_bytes(b"no picture")
    assert index.update(album) == Counts(unchanged=5, skipped=1)
    stored = (index.folder / "index.sqlite").read_bytes()
    monkeypatch.setattr(Image, "open", None)
    assert PhotoIndex().update(album) == Counts(unchanged=5, skipped=1)
    assert not calls
    assert (index.folder / "index.sqlite").read_bytes() == stored


def test_nothing_is_written_among_the_photos(model, album):
    def listing():
        return {path: path.stat().st_ctime_ns for path in [album, *album.rglob("*")]}

    before = listing()
    assert PhotoIndex().update(album) == Counts(added=5)
    assert listing() == before


def test_edits_moves_and_deletions_end_as_a_fresh_index_would(index, album, tmp_path):
    photo(album / "walk.jpg", grass=1)
    (album / "dog.jpg").rename(album / "trip/Rex.jpg")
    (album / "trip/street.jpg").unlink()
    assert index.update(album) == Counts(added=1, updated=1, unchanged=2, removed=2)
    assert calls["encoded"] == 1
    photo(album / "new.jpg", dog=1, person=1)  # takes a vacant row
    assert index.update(album) == Counts(added=1, unchanged=4)
    fresh = PhotoIndex(tmp_path / "fresh")
    fresh.update(album)
    assert everything(index) == everything(fresh)
    assert len(index) == 5


def test_new_keywords_cost_no_features(index, album):
    photo(album / "dog.jpg", ["Rex"], dog=7, grass=1)
    (album / "walk.xmp").write_bytes(xmp(dc_subject=["Rex"]))
    assert index.update(album) == Counts(updated=2, unchanged=3)
    assert sorted(names(index.search("rex"))) == ["dog.jpg", "walk.jpg"]
    (album / "walk.jpg.xmp").write_bytes(xmp(dc_subject=["Anna"]))  # the longer name wins
    assert index.update(album) == Counts(updated=1, unchanged=4)
    assert names(index.search("rex")) == ["dog.jpg"]
    assert calls["encoded"] == 0


def test_an_edit_that_keeps_the_size_and_the_date_is_seen(index, album):
    path = photo(album / "dog.jpg", ["Rex"], date="2020", dog=1)
    index.update(album)
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"Rex", b"Max"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert index.update(album).updated == 1
    assert names(index.search("Max")) == ["dog.jpg"]


def test_a_touched_photo_is_unchanged(index, album):
    (album / "dog.jpg").touch()
    assert index.update(album) == Counts(unchanged=5)
    assert not calls


def test_every_kind_of_file(model, tmp_path, caplog):
    import pillow_heif

    folder, dog = tmp_path / "all", painted(dog=1)
    files = {
        "png named.jpg": encoded(dog, "PNG"),
        "UPPER.JPG": encoded(dog),
        "cmyk.jpg": encoded(dog.convert("CMYK")),
        "palette.gif": encoded(dog, "GIF"),
        "clear.png": encoded(dog.convert("RGBA"), "PNG"),
        "web.webp": encoded(dog, "WEBP"),
        "turned.jpg": encoded(dog, exif=exif({274: 6})),
        "raw.dng": dng(dog),
        "pair.jpg": encoded(dog),
        "a/same.jpg": encoded(dog),
        "b/same.jpg": encoded(dog),
        "写真 1.jpg": encoded(dog),
        os.fsdecode(b"latin-\xe9.jpg"): encoded(dog),
    }
    huge = bytearray(encoded(dog, "BMP"))
    huge[18:26] = (20_000).to_bytes(4, "little") * 2
    bad = {"empty.jpg": b"", "cut.jpg": encoded(dog)[:-60], "huge.bmp": bytes(huge)}
    passed = ["pair.dng", ".hidden.jpg", "@eaDir/t.jpg", "x.lrdata/p.jpg", "film.mp4"]
    for name, content in (files | bad | dict.fromkeys(passed, encoded(dog))).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    pillow_heif.from_pillow(dog).save(folder / "phone.heic")
    index = PhotoIndex()
    with caplog.at_level("INFO"):
        assert index.update(folder) == Counts(added=len(files) + 1, skipped=3)
    found = index.search("dog", k=99, min_score=0.99)
    assert set(names(found)) == {*files, "phone.heic"}
    assert all(os.path.isfile(match.path) for match in found)
    for text in [*(f"Skipped {name}" for name in bad), "200 megapixels", "1 .mp4"]:
        assert text in caplog.text


def test_a_photo_that_breaks_leaves_and_one_that_is_mended_returns(index, album):
    whole = (album / "dog.jpg").read_bytes()
    (album / "dog.jpg").write_bytes(whole[:300])
    assert index.update(album) == Counts(unchanged=4, skipped=1)
    assert "dog.jpg" not in names(index.search("dog"))
    (album / "dog.jpg").write_bytes(whole)
    assert index.update(album) == Counts(added=1, unchanged=4)


def test_exclude(index, album):
    assert index.update(album, exclude=["trip", "w*.jpg"]) == Counts(unchanged=1, removed=4)
    assert names(index.search("dog")) == ["dog.jpg"]


def test_several_folders_share_an_index(index, album, tmp_path):
    photo(tmp_path / "other/dog.jpg", dog=1)
    assert index.update(tmp_path / "other") == Counts(added=1)
    assert index.update(album) == Counts(unchanged=5)
    assert len({match.path for match in index.search("dog", k=2)}) == 2
    assert index.forget(album / "trip") == 2
    assert index.forget(tmp_path / "other") == 1
    assert len(index) == 3
    with pytest.raises(TagimpError, match="has no photo of"):
        index.forget(tmp_path / "other")


def test_a_folder_within_another_is_indexed_once(model, album):
    index = PhotoIndex()
    index.update(album / "trip")
    assert names(index.search("person", k=1)) == ["portrait.jpg"]
    assert index.update(album) == Counts(added=3, unchanged=2)
    (album / "trip/street.jpg").unlink()
    (album.parent / "link").symlink_to(album)
    assert index.update(album.parent / "link/trip/") == Counts(unchanged=1, removed=1)
    assert names(index.search("person", k=1)) == ["trip/portrait.jpg"]
    assert len(index) == 4


def test_a_renamed_folder_is_followed(index, album):
    moved = album.rename(album.with_name("pictures"))
    assert index.update(moved) == Counts(unchanged=5)
    assert all(Path(match.path).is_relative_to(moved) for match in index.search("dog"))
    assert not calls


@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_an_unplugged_drive_loses_nothing(index, album, mount_point_stays):
    before = everything(index)
    album.rename(album.with_name("away"))
    if mount_point_stays:
        album.mkdir()
    with pytest.raises(TagimpError, match="plugged"):
        index.update(album)
    assert everything(index) == before


def test_a_drive_mounted_inside_the_folder_may_be_away(index, album, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "ismount", lambda path: path == str(album / "trip"))
        index.update(album)
    shutil.move(album / "trip", album.parent)
    (album / "trip").mkdir()
    for _ in range(2):
        assert index.update(album) == Counts(unchanged=3)
    assert "Kept 2 photos" in caplog.text
    assert len(index) == 5


def test_a_drive_pulled_midway_keeps_what_was_done(index, album, monkeypatch):
    for number in range(6):
        photo(album / f"z{number}.jpg", dog=number + 1, wolf=1)
    encode, away = colours.Backbone.encode, album.with_name("away")

    def pull(backbone, pictures):
        if album.exists():
            album.rename(away)
        return encode(backbone, pictures)

    with monkeypatch.context() as patch:
        patch.setattr(reading, "BATCH", 2)
        patch.setattr(colours.Backbone, "encode", pull)
        with pytest.raises(TagimpError, match="unplugged"):
            index.update(album)
    kept = len(index)
    assert 7 <= kept < 11
    away.rename(album)
    assert index.update(album) == Counts(added=11 - kept, unchanged=kept)


@pytest.mark.parametrize(
    "text",
    [
        "image,tags\ndog.jpg,Rex\ntrip/street.jpg,Zürich\n",
        "\ufeffMy photos\n\n Image ;Keywords\n./dog.jpg;Rex\n;\ntrip\\street.jpg;Zu\u0308rich\n",
        "image,tag\nalbum/dog.jpg,Rex\nalbum/trip/street.jpg,zürich\n",
    ],
)
def test_a_table_gives_a_folder_its_keywords(index, album, text):
    table = album.with_name("keywords.csv")
    table.write_text(text, encoding="utf-8")
    assert index.update(album, table=table) == Counts(updated=2, unchanged=3)
    assert names(index.search("Zürich")) == ["trip/street.jpg"]
    assert calls["encoded"] == 0


def test_a_table_alone_is_a_collection(model, album):
    table, index = album / "list.csv", PhotoIndex()
    table.write_text("image,tags\ndog.jpg,Rex\nwalk.jpg,Rex\nlost.jpg,Rex\n")
    assert index.update(table) == Counts(added=2, skipped=1)
    table.write_text("image,tags\ndog.jpg,Max\n")
    assert index.update(table) == Counts(updated=1, removed=1)
    assert names(index.search("Max")) == ["dog.jpg"]


def test_a_table_about_other_photos_is_refused(index, album):
    (table := album / "other.csv").write_text("image,tags\ncat.jpg,cat\n")
    with pytest.raises(TagimpError, match=r"names no photo .* cat\.jpg"):
        index.update(album, table=table)


@pytest.mark.parametrize("through_search", [False, True])
def test_a_new_model_on_the_same_backbone_only_rescores(index, album, tmp_path, through_search):
    other = colours.save(tmp_path / "other", ["wolf", *colours.TAGS], power=2)
    fresh = PhotoIndex(tmp_path / "fresh", other)
    fresh.update(album)
    calls.clear()
    if through_search:
        PhotoIndex(model=other).search("wolf")
    else:
        assert PhotoIndex(model=other).update(album) == Counts(unchanged=5)
    assert calls == {"scored": 5}
    assert everything(index, "wolf, dog:2") == everything(fresh, "wolf, dog:2")
    assert index.model().saved.folder == other


def test_another_backbone_reads_the_photos_again(index, album, tmp_path):
    other = PhotoIndex(model=colours.save(tmp_path / "other", backbone="other"))
    with pytest.raises(TagimpError, match="another backbone"):
        other.search("dog")
    other.update(album)
    assert calls["encoded"] == 5
    assert names(other.search("dog", k=1)) == ["dog.jpg"]


def test_a_model_without_a_predictor_weighs_keywords_equally(model, album, tmp_path):
    photo(album / "dog.jpg", ["Rex", "dog"], dog=1)
    index = PhotoIndex(model=colours.save(tmp_path / "plain", parts=()))
    index.update(album)
    assert index.search("Rex")[0].photo.keywords == {"Rex": 0.5, "dog": 0.5}


def test_a_missing_damaged_or_newer_index_is_named(index, album, tmp_path):
    with pytest.raises(TagimpError, match="tagimp index FOLDER"):
        PhotoIndex(tmp_path / "none").search("dog")
    assert not (tmp_path / "none").exists()
    file = index.folder / "index.sqlite"
    whole = file.read_bytes()
    with sqlite3.connect(file) as db:
        db.execute("PRAGMA user_version = 99")
    for content, cause in [
        (file.read_bytes(), "newer tagimp"),
        (whole[:20_000], "damaged"),
        (b"text" * 99, "damaged"),
        (b"", "not a tagimp index"),
    ]:
        file.write_bytes(content)
        for use in (lambda: index.search("dog"), lambda: index.update(album)):
            with pytest.raises(TagimpError, match=cause):
                use()
        assert file.read_bytes() == content
