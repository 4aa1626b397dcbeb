"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

PhotoPaths = Annotated[list[str], Argument(metavar="PATH...", help="Photos, or folders of them.")]
ModelFolder = Annotated[
    Path | None,
    Option("--model", metavar="DIR", help="A trained model, in place of the one that ships."),
]
IndexFolder = Annotated[
    Path | None,
    Option(
        "--index",
        metavar="DIR",
        envvar="TAGIMP_INDEX",
        help="Where the index is; by default, in your data folder.",
    ),
]
AsJson = Annotated[bool, Option("--json", help="Write JSON Lines.")]
Exclude = Annotated[
    list[str] | None,
    Option("--exclude", metavar="PATTERN", help="Leave out files or folders; may be repeated."),
]
