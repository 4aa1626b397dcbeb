"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

PhotoPaths = Annotated[list[str], Argument(metavar="PATH...", help="Photos, folders or tables.")]
ModelFolder = Annotated[
    Path | None,
    Option("--model", metavar="DIR", help="A trained model, in place of the one that ships."),
]
IndexFolder = Annotated[
    Path | None,
    Option(
        "--index",
        metavar="DIR",
        help="Where the index is; by default, $TAGIMP_INDEX or in your data folder.",
    ),
]
AsJson = Annotated[bool, Option("--json", help="Write JSON Lines.")]
Exclude = Annotated[
    list[str] | None,
    Option("--exclude", metavar="PATTERN", help="Leave out files or folders; may be repeated."),
]
Table = Annotated[
    Path | None,
    Option("--table", metavar="FILE", help="Keywords and captions for the folder's photos."),
]
AliasesFile = Annotated[
    Path | None,
    Option("--aliases", metavar="FILE", help="A table with the columns keyword and english."),
]
