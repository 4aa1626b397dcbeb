"""How much each of a photo's own keywords matters: predicted, and measured from its captions."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tagimp.data.tags import MAX_TAGS_PER_IMAGE, tag_key
from tagimp.errors import TagimpError

if TYPE_CHECKING:
    from tagimp.api.model import Model
    from tagimp.data.collection import Collection

log = logging.getLogger(__name__)

PREDICTION_WEIGHT = 3.0  # a prediction is worth this many captions
MAX_CAPTION_CHARACTERS = 5000


class Keyworded(NamedTuple):
    """A photo with keywords. `path` is empty if it has no file."""

    path: str
    keywords: Sequence[str]
    captions: Sequence[str] = ()


def keyword_importance(
    model: "Model",
    photos: Sequence[Keyworded],
    features: np.ndarray | None,
    english: Mapping[str, str],
) -> list[list[float]]:
    """For each photo, the importance of each keyword. Those past the limit on tags get 0."""
    from tagimp.data.collection import Collection, Record

    names = [[english.get(key, key) for key in map(tag_key, p.keywords)] for p in photos]
    collection = Collection.of(
        Record(
            photo.path,
            Path(photo.path) if photo.path else None,
            tags[:MAX_TAGS_PER_IMAGE],
            captions=[caption[:MAX_CAPTION_CHARACTERS] for caption in photo.captions],
        )
        for photo, tags in zip(photos, names, strict=True)
    )
    importance = _predicted(model, collection, features)
    if collection.captioned.any():
        importance = blend(importance, *_measured(model, collection, english))
    tags = np.array(collection.vocabulary, object)[collection.tags.values]
    slots = zip(collection.tags.owners.tolist(), tags, strict=True)
    by_slot = dict(zip(slots, (float(f"{value:.4g}") for value in importance), strict=True))
    return [[by_slot.get((row, tag), 0.0) for tag in own] for row, own in enumerate(names)]


def blend(predicted: np.ndarray, measured: np.ndarray, captions: np.ndarray) -> np.ndarray:
    """The mean over the captions, with the prediction counted as some more of them.

    Example:
        >>> blend(np.array([0.4, 0.2]), np.array([1.0, 0.0]), np.array([1, 1])).round(2).tolist()
        [0.55, 0.15]
    """
    return (captions * measured + PREDICTION_WEIGHT * predicted) / (captions + PREDICTION_WEIGHT)


def _predicted(model: "Model", collection: "Collection", features: np.ndarray | None) -> np.ndarray:
    """Equal shares if the model has no predictor, or one that needs pixels where there are none."""
    try:
        if "predictor" in model.saved:
            return model.predict(collection, features)
    except TagimpError as error:
        if collection.has_pixels:
            raise
        log.warning("Only captions can order the keywords of %d images: %s", len(collection), error)
    return 1 / collection.tags.lengths[collection.tags.owners]


def _measured(
    model: "Model", collection: "Collection", english: Mapping[str, str]
) -> tuple[np.ndarray, np.ndarray]:
    """Each slot's measured importance, and how many captions that name a keyword it rests on."""
    from tagimp.importance.measure import caption_shares
    from tagimp.language.lexicon import Lexicon
    from tagimp.language.matcher import Matcher

    present = set(collection.vocabulary)
    learnt = Lexicon((), ())
    if "vocabulary" in model.saved:
        learnt = Lexicon.from_json(model.part("vocabulary").config)
    senses = dict(zip(learnt.vocabulary, learnt.senses, strict=True))
    aliases = {tag: list(names) for tag, names in learnt.aliases.items() if tag in present}
    for keyword, name in english.items():
        if name in present:
            aliases.setdefault(name, []).append(keyword)
    lexicon = Lexicon.choose(
        collection.vocabulary, None, {tag: senses[tag] for tag in present & set(senses)}, aliases
    )
    usage = {
        word: {tag: share for tag, share in shares.items() if tag in present}
        for word, shares in learnt.usage.items()
    }
    shares = caption_shares(collection, Matcher(replace(lexicon, usage=usage)))
    useful = shares.names_a_tag
    return shares.importance(useful), shares.counts(useful)[collection.tags.owners]
