"""Found boxes as COCO results, and drawn on copies of the photos."""

import logging
from itertools import count
from pathlib import Path
from typing import Any

from PIL import ImageDraw, ImageFont

from tagimp.api.locating import Located
from tagimp.data.coco import read_coco
from tagimp.data.images import open_photo
from tagimp.errors import TagimpError
from tagimp.store.atomic import atomic

DRAWING_SIDE = 1024
COLOURS = ("#ffd21e", "#4fd1ff", "#7dff6b", "#ff8ad8", "#ff9d45", "#c2a3ff")
log = logging.getLogger(__name__)


class CocoResults:
    """Ids are those of the COCO data at `root`; without one, the photos' and concepts' names."""

    def __init__(self, root: Path | None = None) -> None:
        self.root = root
        self.data = read_coco(root) if root else None
        records = self.data.records if self.data else ()
        self.records = {record.path.resolve(): record for record in records if record.path}
        self.results: list[dict[str, Any]] = []
        self.unknown: set[str] = set()

    def add(self, photo: Located) -> None:
        image_id: int | str | None = photo.image
        size: tuple[float, float] = photo.size
        if self.data:
            if (record := self.records.get(photo.path.resolve())) is None:
                raise TagimpError(f"{photo.image} is not one of the images of {self.root}")
            image_id, size = record.source_id, record.size or size
        scales = [size[0] / photo.size[0], size[1] / photo.size[1]] * 2
        for tag, score, bbox in photo.boxes:
            category = self.data.category_ids.get(tag) if self.data else tag
            if category is None:
                self.unknown.add(tag)
                continue
            scaled = [round(side * scale, 1) for side, scale in zip(bbox, scales, strict=True)]
            result = {"image_id": image_id, "category_id": category, "bbox": scaled}
            self.results.append(result | {"score": score})

    def finish(self) -> list[dict[str, Any]]:
        if self.unknown:
            log.warning("Left out, as no category's name: %s", ", ".join(sorted(self.unknown)))
        return self.results


def save_drawing(photo: Located, folder: Path) -> Path:
    """Write a JPEG of the photo with its boxes, under its name, in `folder` and over no file."""
    picture = open_photo(photo.path, DRAWING_SIDE)
    scale, unit = picture.width / photo.size[0], max(1, round(max(picture.size) / 300))
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(max(11, 7 * unit))
    tags = list(dict.fromkeys(box.tag for box in photo.boxes))
    for tag, score, bbox in reversed(photo.boxes):
        x, y, width, height = (side * scale for side in bbox)
        colour, label = COLOURS[tags.index(tag) % len(COLOURS)], f"{tag} {score:.2f}"
        pen.rectangle((x, y, x + width, y + height), outline=colour, width=unit + 1)
        pen.rectangle((x, y, *pen.textbbox((x + unit, y), label, font)[2:]), colour)
        pen.text((x + unit, y), label, "black", font)
    name = Path(photo.image)
    parents = [] if name.is_absolute() else [part for part in name.parent.parts if part != ".."]
    names = (f"{name.stem}-{n}.jpg" if n > 1 else f"{name.stem}.jpg" for n in count(1))
    path = next(p for p in (folder.joinpath(*parents, each) for each in names) if not p.exists())
    with atomic(path) as scratch:
        picture.save(scratch, quality=90)
    return path
