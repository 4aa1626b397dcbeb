"""Ranked tags for photos: their own keywords in order, or tags from their pixels alone."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagimp.api.aliases import Aliases, english_names
from tagimp.api.files import real_location
from tagimp.api.index.database import FILE, default_folder
from tagimp.api.index.index_model import as_model
from tagimp.api.index.photo_index import PhotoIndex
from tagimp.api.index.rescoring import same_backbone
from tagimp.api.keyword_importance import Keyworded, keyword_importance
from tagimp.api.model import Model
from tagimp.api.photo_files import PhotoFile, list_collection
from tagimp.api.photo_paths import Paths, readable_photos, report_skipped
from tagimp.api.spelling import is_english
from tagimp.api.strongest_tags import strongest_tags
from tagimp.data.images import UnreadablePhotoError, check_photo
from tagimp.data.metadata import Metadata
from tagimp.data.tags import tag_key
from tagimp.errors import TagimpError
from tagimp.progress import progress

log = logging.getLogger(__name__)

PHOTOS_AT_ONCE = 256


class RankedTags(NamedTuple):
    """A photo's tags with their importance, the greatest first.

    Attributes:
        image: Its path within the collection, or as it was given.
        metadata: What the user wrote about it, where that was read.
    """

    image: str
    tags: dict[str, float]
    metadata: Metadata = Metadata()


def rank_keywords(
    collection: Path | str,
    model: Model | Path | str | None = None,
    *,
    aliases: Aliases = None,
    exclude: Iterable[str] = (),
    table: Path | str | None = None,
    index: Path | str | None = None,
) -> Iterator[RankedTags]:
    """Order the keywords that each photo of a folder or a table has. Ties keep the user's order.

    Ranking is for English keywords. The arguments are those of `PhotoIndex.update`, and `index`
    is the folder of an index whose features spare the backbone.
    """
    model, english = as_model(model), english_names(aliases)
    model.part("predictor")  # a model that lacks one is refused before any photo is read
    photos = _with_metadata(list_collection(collection, exclude, table).photos)
    if not any(photo.path or about.captions for photo, about in photos):
        _check_without_pixels(model, photos[0][0])
    _report(photos, english)
    for start in progress(range(0, len(photos), PHOTOS_AT_ONCE), "ranking", unit="batch"):
        batch = photos[start : start + PHOTOS_AT_ONCE]
        importance = _importance(model, batch, english, index)
        for place, (photo, about) in enumerate(batch):
            pairs = zip(about.keywords, importance.get(place, ()), strict=True)
            yield RankedTags(photo.name, dict(sorted(pairs, key=lambda pair: -pair[1])), about)


def tag_photos(
    paths: Paths,
    model: Model | Path | str | None = None,
    k: int = 10,
    *,
    exclude: Iterable[str] = (),
    index: Path | str | None = None,
) -> Iterator[RankedTags]:
    """The `k` tags that matter most to each photo, by its pixels alone.

    `paths` are photos, folders of them, or tables that name them.
    """
    model = as_model(model)
    tags = model.tags
    photos = readable_photos(paths, exclude)
    for start in progress(range(0, len(photos), PHOTOS_AT_ONCE), "tagging", unit="batch"):
        names, files = zip(*photos[start : start + PHOTOS_AT_ONCE], strict=True)
        scores = model.score_tags(_features(model, "retriever", files, index))
        yield from map(RankedTags, names, strongest_tags(tags, scores, k))


def _check_without_pixels(model: Model, photo: PhotoFile) -> None:
    """Some predictors can rank by the words alone. With the others, nothing would be ranked."""
    from tagimp.data.collection import Collection, Record

    try:
        model.predict(Collection.of([Record(photo.name, tags=["dog"])]), None)
    except TagimpError as error:
        raise TagimpError(
            f"{error}: {photo.name} is not beside the table; "
            "give their folder, with --table for the keywords"
        ) from None


def _with_metadata(photos: Sequence[PhotoFile]) -> list[tuple[PhotoFile, Metadata]]:
    """A table's image whose file is missing or damaged is still ranked, without its pixels."""
    found = []
    for photo in progress(photos, "keywords", unit="photo"):
        try:
            if photo.path:
                check_photo(Path(photo.path))
            found.append((photo, photo.metadata()))
        except UnreadablePhotoError as error:
            if photo.given:
                log.warning("Cannot read %s: %s", photo.name, error.reason)
                found.append((photo._replace(path=""), photo.given))
            else:
                log.warning("Skipped %s: %s", photo.name, error.reason)
    report_skipped(len(photos), len(found))
    return found


def _report(photos: Sequence[tuple[PhotoFile, Metadata]], english: Mapping[str, str]) -> None:
    if bare := sum(not about.keywords for _, about in photos):
        log.warning("%d of %d photos have no keywords; tagimp tag finds some", bare, len(photos))
    if blind := [photo.name for photo, about in photos if about.keywords and not photo.path]:
        log.warning("%d images have no file (the first is %s)", len(blind), blind[0])
    spellings = {tag_key(word): word for _, about in photos for word in about.keywords}
    foreign = [word for key, word in spellings.items() if not (key in english or is_english(key))]
    if foreign:
        log.warning(
            "Ranking is for English, and %d of %d keywords are not English words (%s); "
            "--aliases FILE can translate them",
            *(len(foreign), len(spellings), ", ".join(foreign[:5])),
        )


def _importance(
    model: Model,
    batch: Sequence[tuple[PhotoFile, Metadata]],
    english: Mapping[str, str],
    index: Path | str | None,
) -> dict[int, list[float]]:
    """The importance of each keyword, for each place in `batch` that has any."""
    groups: dict[bool, dict[int, Keyworded]] = {}
    for place, (photo, about) in enumerate(batch):
        if about.keywords:
            keyworded = Keyworded(photo.path, about.keywords, about.captions)
            groups.setdefault(bool(photo.path), {})[place] = keyworded
    importance: dict[int, list[float]] = {}
    for has_pixels, group in groups.items():
        photos, features = list(group.values()), None
        if has_pixels and "features" in model.predictor.needs:
            features = _features(model, "predictor", [Path(each.path) for each in photos], index)
        importance |= zip(group, keyword_importance(model, photos, features, english), strict=True)
    return importance


def _features(
    model: Model, part: str, paths: Sequence[Path], folder: Path | str | None
) -> np.ndarray:
    """From the index where it has them, else from the cache or the backbone."""
    known = {}
    if folder or (default_folder().expanduser() / FILE).exists():
        with PhotoIndex(folder).snapshot() as index:
            for path in paths if same_backbone(index.db, model, part) else ():
                if (row := index.unchanged_row(real_location(path))) is not None:
                    known[path] = index.features(row)
    if new := [path for path in paths if path not in known]:
        known |= zip(new, model.backbone(part).features(new), strict=True)
    return np.stack([known[path] for path in paths])
