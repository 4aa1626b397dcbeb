"""`tagimp index`."""

from typing import Annotated

from typer import Argument, Option

from tagimp.app.options import AliasesFile, AsJson, Exclude, IndexFolder, ModelFolder, Table
from tagimp.app.output import print_json


def index(
    folder: Annotated[str, Argument(metavar="FOLDER", help="A folder of photos, or a table.")],
    index: IndexFolder = None,
    exclude: Exclude = None,
    table: Table = None,
    aliases: AliasesFile = None,
    forget: Annotated[bool, Option("--forget", help="Take FOLDER out of the index.")] = False,
    model: ModelFolder = None,
    as_json: AsJson = False,
) -> None:
    """Add a folder to the index, or bring it up to date."""
    from tagimp.api.index.photo_index import PhotoIndex
    from tagimp.api.index.updating import Counts

    photos = PhotoIndex(index, model)
    if forget:
        counts = Counts(removed=photos.forget(folder))
    else:
        counts = photos.update(folder, exclude or (), table, aliases)
    if as_json:
        print_json(vars(counts))
    else:
        print(", ".join(f"{count} {kind}" for kind, count in vars(counts).items()))
