"""A model without networks, to which a photo is about its colours, and photos for it.

`python -m tests.api.colours ARGUMENTS` is the `tagimp` command with these networks.
"""

import os
import time
from collections import Counter
from types import SimpleNamespace

import numpy as np
from PIL import Image

from tagimp.api.model import Model
from tagimp.data.images import open_photo
from tagimp.errors import TagimpError
from tagimp.store.saved_model import Part, save_model
from tests.data.builders import xmp

COLOURS = {
    "dog": (230, 20, 20),
    "person": (20, 20, 230),
    "grass": (20, 230, 20),
    "traffic light": (230, 230, 20),
    "wolf": (20, 230, 230),  # not among the tags
}
TAGS = list(COLOURS)[:4]
calls = Counter()


def painted(**shares):
    """Stripes in the given proportions, as in `painted(dog=3, grass=1)`."""
    colours = [COLOURS[tag.replace("_", " ")] for tag, n in shares.items() for _ in range(n)]
    return Image.fromarray(np.array([colours], np.uint8)).resize((128, 96), Image.NEAREST)


def photo(path, keywords=None, caption=None, date=None, **shares):
    path.parent.mkdir(parents=True, exist_ok=True)
    caption = caption and {"x-default": caption}
    fields = {"dc_subject": keywords, "dc_description": caption, "exif_DateTimeOriginal": date}
    packet = xmp(**{name: value for name, value in fields.items() if value})
    painted(**shares).save(path, "JPEG", xmp=packet, quality=95, subsampling=0)
    return path


def save(folder, tags=TAGS, backbone="colours", power=1, any_word=True, parts=("predictor",)):
    config = {"backbone": {"name": [backbone]}, "shape": {"vocabulary": tags}}
    retriever = Part(config | {"power": power, "any_word": any_word})
    save_model(folder, {"retriever": retriever} | dict.fromkeys(parts, Part(config)))
    return folder


class Backbone:
    def encode(self, pictures):
        calls["encoded"] += len(pictures)
        time.sleep(float(os.environ.get("BACKBONE_SECONDS", 0)))
        pixels = np.stack([np.asarray(p.resize((64, 4), Image.NEAREST), int) for p in pictures])
        distances = np.abs(pixels.reshape(len(pictures), -1, 1, 3) - [*COLOURS.values()]).sum(-1)
        shares = np.eye(len(COLOURS), dtype=np.float32)[distances.argmin(-1)].mean(1)
        return shares / np.linalg.norm(shares, axis=1, keepdims=True)

    def features_of(self, pictures):
        return self.encode(list(pictures.values()))

    def features(self, paths):
        return self.encode([open_photo(path) for path in paths])


def _columns(features, words):
    padded = np.pad(features, ((0, 0), (0, 1)))
    return padded[:, [[*COLOURS, word].index(word) for word in words]]


def score_tags(model, features):
    calls["scored"] += len(features)
    return _columns(features, model.tags) ** model.part("retriever").config["power"]


def score_words(model, features, words):
    calls["words"] += 1
    if not model.part("retriever").config["any_word"]:
        raise TagimpError("this model knows only its own tags")
    return _columns(features, words)


def predict(model, collection, features):
    """Each keyword's share of the picture, and a little for any keyword."""
    if features is None:
        raise TagimpError("this predictor needs pixels")
    shares = _columns(features / features.sum(1, keepdims=True), collection.vocabulary)
    return 0.02 + 0.98 * shares[collection.tags.owners, collection.tags.values]


def locate(model, path):
    box = SimpleNamespace(tag="dog", bbox=(0, 24, 64, 48))
    return [SimpleNamespace(boxes=[box], size=(128, 96))]


def describe(model, path):
    return [SimpleNamespace(caption=f"A sentence about {os.path.basename(path)}.")]


def install(set_attribute):
    set_attribute(Model, "backbone", lambda model, part="retriever": Backbone())
    set_attribute(Model, "predictor", SimpleNamespace(needs=("features",)))
    for method in score_tags, score_words, predict, locate, describe:
        set_attribute(Model, method.__name__, method)


if __name__ == "__main__":
    from tagimp.api.index import updating
    from tagimp.app.cli import main

    install(setattr)
    updating.SAVE_SECONDS = 0
    main()
