"""`tagimp locate`."""

import json
import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from tagimp.app import options
from tagimp.app.output import check_new, print_json
from tagimp.errors import TagimpError

log = logging.getLogger(__name__)


def locate(
    paths: options.PhotoPaths,
    tags: Annotated[
        list[str] | None,
        Option("--tag", metavar="TAG", help="Look only for this concept; may be repeated."),
    ] = None,
    threshold: Annotated[
        float | None, Option(metavar="SCORE", help="The least score of a box, from 0 to 1.")
    ] = None,
    draw: Annotated[
        Path | None, Option(metavar="DIR", help="Write copies with boxes into a new folder.")
    ] = None,
    coco: Annotated[
        Path | None, Option(metavar="FILE", help="Write a new COCO results file.")
    ] = None,
    ids: Annotated[
        Path | None, Option(metavar="DIR", help="The COCO data whose ids that file is to use.")
    ] = None,
    exclude: options.Exclude = None,
    model: options.ModelFolder = None,
    as_json: options.AsJson = False,
) -> None:
    """Put boxes round the concepts in each photo."""
    from tagimp.api.locating import locate_photos
    from tagimp.api.locating_output import CocoResults, save_drawing
    from tagimp.api.model import Model
    from tagimp.store.atomic import write_text

    if ids and not coco:
        raise TagimpError("--ids goes with --coco FILE")
    if coco:
        check_new(coco, "--coco")
    if draw and draw.exists() and (not draw.is_dir() or any(draw.iterdir())):
        raise TagimpError(f"{draw} is not an empty folder; choose another --draw")
    results = CocoResults(ids)
    for photo in locate_photos(Model(model), paths, tags, threshold, exclude or ()):
        if coco:
            results.add(photo)
        if draw:
            save_drawing(photo, draw)
        if as_json:
            print_json({"image": photo.image, "boxes": [box._asdict() for box in photo.boxes]})
        else:
            boxes = (f"{tag} {score:.2f} {list(map(round, at))}" for tag, score, at in photo.boxes)
            print(photo.image, "; ".join(boxes), sep="\t", flush=True)
    if coco:
        write_text(coco, json.dumps(results.finish()))
    for written in filter(None, (coco, draw)):
        log.info("Wrote %s", written)
