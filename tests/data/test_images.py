import io
import struct
import subprocess
import sys
import zlib

import numpy as np
import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from tagimp.data.images import (
    UnreadablePhotoError,
    check_photo,
    open_photo,
    picture_key,
    upright_size,
)
from tests.data.builders import dng, encoded, exif, jpeg, looks_like, scene, xmp


def heic(picture, **options):
    buffer = io.BytesIO()
    pillow_heif.from_pillow(picture).save(buffer, quality=95, **options)
    return buffer.getvalue()


def turned(picture, orientation):
    """The picture as Pillow shows it under that EXIF orientation."""
    picture.getexif()[274] = orientation
    return ImageOps.exif_transpose(picture)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
def test_exif_rotation(tmp_path, format, orientation):
    path = tmp_path / "photo"
    path.write_bytes(encoded(scene(), format, exif=exif({274: orientation})))
    expected = turned(scene(), orientation)
    assert looks_like(open_photo(path), expected)
    assert looks_like(ImageOps.exif_transpose(open_photo(path)), expected)
    assert upright_size(path) == expected.size


@pytest.mark.parametrize("orientation", [1, 6])
def test_heic_is_turned_once(orientation):
    file = io.BytesIO(heic(scene(), exif=exif({274: orientation})))
    assert looks_like(open_photo(file), turned(scene(), orientation))
    assert upright_size(file) == turned(scene(), orientation).size


@pytest.mark.parametrize("mode", ["RGB", "L"])
@pytest.mark.parametrize("size", [(300, 200), (1501, 1003), (2700, 2100)])
def test_ordinary_jpegs_keep_the_pixels_that_cache_keys_rest_on(mode, size):
    noise = np.random.default_rng(0).integers(0, 256, (50, 50, 3), np.uint8)
    data = encoded(Image.fromarray(noise).convert(mode).resize(size), exif=exif({274: 6}))
    image = Image.open(io.BytesIO(data))
    image.draft("RGB", (320, 320))
    expected = ImageOps.exif_transpose(image).convert("RGB")
    expected = expected.reduce(max(1, min(expected.size) // 320))
    assert picture_key(open_photo(io.BytesIO(data))) == picture_key(expected)


@pytest.mark.parametrize(
    ("mode", "format"),
    [("L", "JPEG"), ("CMYK", "JPEG"), ("CMYK", "TIFF"), ("P", "GIF"), ("P", "PNG"), ("RGB", "BMP")],
)
def test_modes_under_a_wrong_name(tmp_path, mode, format):
    stored = scene().convert(mode, palette=Image.Palette.ADAPTIVE)
    (tmp_path / "a.JPG").write_bytes(encoded(stored, format))
    assert looks_like(open_photo(tmp_path / "a.JPG"), stored if mode == "L" else scene())


@pytest.mark.parametrize("format", ["PPM", "JPEG2000", "MPO"])
def test_rarer_formats(format):
    assert looks_like(open_photo(io.BytesIO(encoded(scene(), format))), scene())


def test_cmyk_with_a_damaged_profile():
    data = encoded(scene().convert("CMYK"), icc_profile=b"not a profile")
    assert looks_like(open_photo(io.BytesIO(data)), scene())


@pytest.mark.parametrize(
    ("dtype", "white", "format"),
    [("<u2", 65535, "PNG"), (">u2", 65535, "TIFF"), ("<i4", 65535, "TIFF"), ("<f4", 1, "TIFF")],
)
def test_deep_grey(dtype, white, format):
    grey = scene().convert("L")
    deep = Image.fromarray((np.asarray(grey) / 255 * white).astype(dtype))
    assert looks_like(open_photo(io.BytesIO(encoded(deep, format))), grey)


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparent_parts_are_white(mode):
    stored = Image.new(mode, (8, 8))
    options = {"transparency": 0} if mode == "P" else {}
    picture = open_photo(io.BytesIO(encoded(stored, "PNG", **options)))
    assert picture.getcolors() == [(64, (255, 255, 255))]


@pytest.mark.parametrize("bitmap", [False, True])
@pytest.mark.parametrize("orientation", [1, 3, 6, 8])
def test_raw_is_read_from_its_preview(tmp_path, orientation, bitmap):
    data = dng(scene(), orientation, bitmap=bitmap)
    (tmp_path / "a.DNG").write_bytes(data)
    for source in tmp_path / "a.DNG", io.BytesIO(data):
        assert looks_like(open_photo(source), turned(scene(), orientation))
        assert upright_size(source) == turned(scene(), orientation).size


def test_raw_without_a_preview_is_developed(tmp_path):
    (tmp_path / "a.dng").write_bytes(dng(orientation=6))
    assert open_photo(tmp_path / "a.dng").size == (48, 64)


def test_a_jpeg_named_as_raw(tmp_path):
    assert looks_like(open_photo(jpeg(tmp_path / "a.dng")), scene())


def test_damaged_exif_does_not_cost_the_photo():
    data = encoded(scene(), exif=b"Exif\0\0not a TIFF header")
    assert looks_like(open_photo(io.BytesIO(data)), scene())


@pytest.mark.parametrize("read", [open_photo, check_photo])
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "HEIC", "empty", "text", "missing"])
def test_broken_files_are_named(tmp_path, read, kind):
    noise = Image.effect_noise((128, 128), 60).convert("RGB")
    others = {"HEIC": lambda: heic(noise), "empty": bytes, "text": lambda: b"<html>404</html>"}
    if kind != "missing":
        data = others[kind]() if kind in others else encoded(noise, kind)
        (tmp_path / "bad.jpg").write_bytes(data[: len(data) * 2 // 3])
    with pytest.raises(UnreadablePhotoError, match=r"^cannot read .*bad\.jpg: [^\n]+$"):
        read(tmp_path / "bad.jpg")


def test_a_jpeg_with_a_video_behind_it_is_whole(tmp_path):
    (tmp_path / "motion.jpg").write_bytes(encoded(scene()) + b"\0\0\0\x18ftypmp42")
    check_photo(tmp_path / "motion.jpg")
    assert looks_like(open_photo(tmp_path / "motion.jpg"), scene())


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.sampled_from(["JPEG", "PNG", "TIFF", "WEBP"]), st.integers(0, 400), st.binary(max_size=8))
def test_any_damage_gives_a_picture_or_one_error(format, position, junk):
    data = bytearray(encoded(scene(), format, exif=exif({274: 6})))
    data[position : position + len(junk)] = junk
    try:
        mode = open_photo(io.BytesIO(data)).mode
    except UnreadablePhotoError:
        return
    assert mode == "RGB"


def png_claiming(width, height):
    data = bytearray(encoded(scene(), "PNG"))
    data[16:24] = struct.pack(">II", width, height)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return io.BytesIO(data)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_the_pixel_limit_is_checked_in_the_header():
    assert upright_size(png_claiming(20_000, 10_000)) == (20_000, 10_000)
    with pytest.raises(UnreadablePhotoError, match="limit of 200 megapixels"):
        open_photo(png_claiming(20_000, 10_001))


def test_keywords_do_not_change_the_key(tmp_path):
    plain = open_photo(jpeg(tmp_path / "a.jpg"))
    tagged = open_photo(jpeg(tmp_path / "b.jpg", [(25, b"dog")], xmp=xmp(dc_subject=["dog"])))
    assert picture_key(plain) == picture_key(tagged) != picture_key(plain.rotate(180))


def test_reading_a_jpeg_imports_nothing_heavy(tmp_path):
    code = f"""
import sys, tagimp.data.rows, tagimp.data.images as i, tagimp.data.metadata as m
i.open_photo(path := {str(jpeg(tmp_path / "a.jpg"))!r}), m.read_metadata(path)
print({{"rawpy", "pi_heif", "python_calamine", "scipy", "torch"}} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
