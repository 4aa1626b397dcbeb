"""The JSON of Karpathy and Fei-Fei's splits of Flickr8k, Flickr30k and COCO: captions, no tags."""

from pathlib import Path

from msgspec import Struct

from tagimp.data.annotations import attach_pixels, collector_paused, image_name, split_name
from tagimp.data.collection import Collection, Record
from tagimp.data.json_file import read_json
from tagimp.errors import TagimpError


class _Sentence(Struct):
    raw: str | None = None
    tokens: tuple[str, ...] = ()


class _Image(Struct):
    filename: str
    sentences: list[_Sentence | str]
    filepath: str | None = None
    split: str | None = None
    cocoid: int | str | None = None
    imgid: int | str | None = None


class _Dataset(Struct):
    images: list[_Image]


def read_karpathy(root: Path | str, images: Path | str | None = None) -> Collection:
    """Read the file `root`, or the one `dataset*.json` in that folder. `restval` is `train`.

    Args:
        images: The folder of the pixels; by default the JSON's own folder, or one inside it.
    """
    path = _find_file(Path(root))
    with collector_paused():
        dataset = read_json(path, _Dataset, "the Karpathy format")
        records = sorted((_record(image, path) for image in dataset.images), key=lambda r: r.name)
        if not records:
            raise TagimpError(f"{path} lists no images")
        nearby = [path.parent, *sorted(path.parent.glob("*/"))]
        attach_pixels(records, [Path(images)] if images else nearby)
        if images and records[0].path is None:
            raise TagimpError(f"{images} holds no image of {path}, such as {records[0].name}")
        return Collection.of(records)


def _find_file(root: Path) -> Path:
    if not root.is_dir():
        return root
    found = sorted(root.glob("dataset*.json")) or sorted(root.glob("[!.]*.json"))
    if len(found) != 1:
        names = " and ".join(path.name for path in found) or "no dataset*.json"
        raise TagimpError(f"{root} holds {names}; give the file itself")
    return found[0]


def _record(image: _Image, path: Path) -> Record:
    name = image_name(f"{image.filepath}/{image.filename}" if image.filepath else image.filename)
    texts = (s if isinstance(s, str) else s.raw or " ".join(s.tokens) for s in image.sentences)
    return Record(
        name,
        captions=list(filter(None, map(str.strip, texts))),
        source_id=image.imgid if image.cocoid is None else image.cocoid,
        split=split_name(image.split, f"{path}, {name}"),
    )
