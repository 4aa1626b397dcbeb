"""A sentence for each photo."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from tagimp.api.photo_paths import Paths, readable_photos
from tagimp.api.query import tag_weights
from tagimp.progress import progress

if TYPE_CHECKING:
    from tagimp.api.model import Model

PHOTOS_AT_ONCE = 16


class Description(NamedTuple):
    image: str
    caption: str


def describe_photos(
    model: "Model",
    paths: Paths,
    focus: str | Mapping[str, float] | None = None,
    exclude: Iterable[str] = (),
) -> Iterator[Description]:
    """`Model.describe`, one photo at a time."""
    weights = None if focus is None else tag_weights(focus)
    photos = readable_photos(paths, exclude)

    from tagimp.captions.corpus import as_sentence

    writer = model.writer
    steer = writer.focus(weights) if weights else None
    for first in progress(range(0, len(photos), PHOTOS_AT_ONCE), "describing", unit="batch"):
        names, files = zip(*photos[first : first + PHOTOS_AT_ONCE], strict=True)
        sentences = writer(model.backbone("captioner").features(files), steer).best
        yield from map(Description, names, map(as_sentence, sentences))
