import numpy as np
import pytest
from scipy import sparse

from tagimp.data.ragged import Ragged
from tagimp.importance.caption_words import CaptionWords
from tagimp.retrieval.retriever import TaggedImages, unit_rows


def generate(images, seed=0, width=24, tags=6):
    """Images whose features are a noisy mix of their tags' text vectors, by importance."""
    random = np.random.default_rng(seed)
    text = unit_rows(np.random.default_rng(99).standard_normal((tags, width))).astype(np.float32)
    carried = random.random((images, tags)) < 0.3
    carried[np.arange(images), random.integers(tags, size=images)] = True
    importance = carried * random.random((images, tags)) ** 3
    importance = (importance / importance.sum(1, keepdims=True)).astype(np.float32)
    features = unit_rows(importance @ text + 0.04 * random.standard_normal((images, width)))
    weights = sparse.csr_array(importance)
    vocabulary = tuple(f"tag {n}" for n in range(tags))
    measured = np.ones(images, bool)
    said = sparse.csr_array((importance > 0.2).astype(np.float32))
    captions = Ragged.of_lengths(np.ones(images, int), np.arange(images))
    no_relatives = sparse.csr_array((tags, tags))
    words = CaptionWords(
        vocabulary, text, said, captions, no_relatives, np.arange(tags), np.ones(tags, bool)
    )
    return TaggedImages(
        vocabulary, features.astype(np.float32), weights, weights, measured, text, True, words
    )


@pytest.fixture(scope="session")
def tagged_images():
    return generate
