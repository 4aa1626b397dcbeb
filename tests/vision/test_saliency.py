import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw

from tagimp.data.coco import read_coco
from tagimp.data.images import open_photo
from tagimp.data.ragged import Ragged
from tagimp.vision.saliency import Saliency, box_saliency


def photo(path, spot=None):
    picture = Image.new("RGB", (300, 200), "grey")
    if spot:
        grain = np.random.default_rng(0).normal(120, 8, (200, 300))
        picture = Image.fromarray(grain.astype(np.uint8))
        ImageDraw.Draw(picture).ellipse(spot, "white")
    picture.save(path)
    return path


def test_an_object_draws_the_saliency(tmp_path):
    paths = [tmp_path / "has no box, so is not read", photo(tmp_path / "a.png", (220, 30, 250, 60))]
    rows = [(0, 0.65, 0, 0.95, 0.4), (0, 0.05, 0, 0.35, 0.4), (0, 0, 0, 1, 1), (0, 0.8, 0, 0.8, 1)]
    spot, elsewhere, whole, flat = box_saliency(paths, Ragged.of([[], rows], np.float32, 5))
    assert spot > 5 * elsewhere
    assert (whole, flat) == pytest.approx((1, 0))


def test_in_a_blank_photo_a_share_is_the_area(tmp_path):
    boxes = Ragged.of([[(0, 0.1, 0.2, 0.43, 0.9), (0, 0.5, 0.5, 0.501, 0.501)]], np.float32, 5)
    shares = box_saliency([photo(tmp_path / "a.png")], boxes)
    assert shares == pytest.approx([0.33 * 0.7, 1e-6], rel=1e-3)


def test_agrees_with_opencv_on_real_photos(real_data):
    pictures = [open_photo(path) for path in read_coco(real_data / "coco-photos").paths[:20]]
    peer = cv2.saliency.StaticSaliencySpectralResidual_create()
    agreement = []
    for picture, ours in zip(pictures, Saliency()(pictures)["saliency"], strict=True):
        grey = np.array(picture.convert("L").resize(ours.shape, Image.Resampling.BOX))
        agreement.append(np.corrcoef(ours.ravel(), peer.computeSaliency(grey)[1].ravel())[0, 1])
    assert np.mean(agreement) > 0.9
