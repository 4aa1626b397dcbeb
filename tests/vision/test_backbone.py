import numpy as np
import pytest
import torch
import torchvision
from PIL import Image

from tagimp.data.images import open_photo
from tagimp.errors import TagimpError
from tagimp.vision.backbone import Backbone
from tagimp.vision.networks import Network


@pytest.fixture
def photos(tmp_path, request):
    random = np.random.default_rng(list(request.node.name.encode()))
    paths = [tmp_path / f"{n}.png" for n in range(5)]
    for path in paths:
        Image.fromarray(random.integers(256, size=(8, 12, 3), dtype=np.uint8)).save(path)
    return paths


def test_a_places_checkpoint_is_concatenated_and_alone_describes_scenes(photos, tmp_path):
    weights = torchvision.models.resnet18(num_classes=365).state_dict()
    torch.save(
        {"state_dict": {f"module.{k}": v for k, v in weights.items()}}, tmp_path / "places.tar"
    )
    backbone = Backbone(
        "resnet18.a1_in1k", places=str(tmp_path / "places.tar"), places_architecture="resnet18"
    )
    features = backbone.features(photos[:2])
    np.testing.assert_allclose(np.linalg.norm(features, axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(
        features[:, 512:] * np.sqrt(2), backbone.scene_features(photos[:2]), atol=1e-5
    )
    np.testing.assert_allclose(
        features, backbone.encode([open_photo(p) for p in photos[:2]]), atol=1e-5
    )
    with pytest.raises(TagimpError, match="does not hold resnet34 weights"):
        Backbone([], places=str(tmp_path / "places.tar"), places_architecture="resnet34").features(
            photos
        )


def test_an_interrupt_loses_no_finished_batch(photos, monkeypatch):
    backbone, batches, compute = Backbone("resnet18.a1_in1k"), [], Network.__call__

    def interrupted_once(self, pictures):
        batches.append(len(pictures))
        if len(batches) == 2:
            raise KeyboardInterrupt
        return compute(self, pictures)

    monkeypatch.setattr(Network, "batch_size", 3)
    monkeypatch.setattr(Network, "__call__", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        backbone.features(photos)
    first = backbone.features(photos)
    moved = [path.rename(path.with_suffix(".jpg")) for path in photos]
    np.testing.assert_array_equal(backbone.features(moved), first)
    assert batches == [3, 2, 2]
