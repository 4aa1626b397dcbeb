import numpy as np
import pytest

from tagimp.data.collection import Box, Collection, Record
from tagimp.importance.cues import AREA, visual_cues
from tagimp.importance.predictor import Evidence


def generate(images, seed=0, tags=8, most_tags=4, scenes=True):
    """Evidence and its importance, which follows a tag's size and its own appeal."""
    random = np.random.default_rng(seed)
    records = []
    for image in range(images):
        boxes = []
        for tag in random.choice(tags, random.integers(1, most_tags + 1), replace=False):
            for _ in range(random.integers(1, 3)):
                corners = np.sort(random.random((2, 2)), axis=0).ravel()
                boxes.append(Box(f"tag {tag}", *corners))
        scene = random.choice(["beach", "street", ""]) if scenes else None
        records.append(Record(str(image), boxes=boxes, scene=scene))
    collection = Collection.of(records)
    features = random.standard_normal((images, 40)).astype(np.float32)
    evidence = Evidence(
        collection.vocabulary,
        collection.tags,
        collection.is_scene,
        collection.boxes,
        saliency=random.random(len(collection.boxes.values)) / 4,
        scene_features=features / np.linalg.norm(features, axis=1, keepdims=True),
    )
    liked = np.array([tag[-1] in "0246h" for tag in evidence.vocabulary])[evidence.tags.values]
    pull = (visual_cues(evidence)[:, AREA] + 0.1) * np.where(liked, 3, 0.3)
    pull *= random.uniform(0.8, 1.2, len(pull)) * (pull > 0.1)
    return evidence, pull / (evidence.tags.like(pull).sums() + 0.05)[evidence.tags.owners]


@pytest.fixture(scope="session")
def generated():
    return generate
