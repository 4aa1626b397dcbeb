"""`tagimp describe`."""

from typing import Annotated

from typer import Option

from tagimp.app import options
from tagimp.app.output import print_json


def describe(
    paths: options.PhotoPaths,
    focus: Annotated[
        str | None,
        Option(metavar="TAGS", help='What to name, or to leave out: "dog:3, sofa:1, person:-1".'),
    ] = None,
    exclude: options.Exclude = None,
    model: options.ModelFolder = None,
    as_json: options.AsJson = False,
) -> None:
    """Write a sentence for each photo."""
    from tagimp.api.describing import describe_photos
    from tagimp.api.model import Model

    for photo in describe_photos(Model(model), paths, focus, exclude or ()):
        if as_json:
            print_json(photo._asdict())
        else:
            print(*photo, sep="\t", flush=True)
