"""The `tagimp` command. Its modules import their libraries only when they run."""

import atexit
import gc
import io
import logging
import sys

import typer

from tagimp.app import describe, download, indexing, locate, ranking, search, serve, training
from tagimp.errors import TagimpError

app = typer.Typer(
    help="Search, tag, localize and describe photos by how much each tag matters.",
    context_settings={"help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(indexing.index)
app.command()(search.search)
app.command()(serve.serve)
app.command()(ranking.rank)
app.command()(ranking.tag)
app.command()(locate.locate)
app.command()(describe.describe)
app.command()(download.download)
app.command(**training.HYDRA_ARGUMENTS)(training.train)
app.command(**training.HYDRA_ARGUMENTS)(training.evaluate)


def main() -> None:
    """Run the command in `sys.argv`. A failure is one line on stderr, and a non-zero status."""
    # Imports make many objects and no garbage, and collecting among them slows a short command.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a file's name prints as the bytes that it is
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    log = logging.getLogger("tagimp")
    handler = logging.StreamHandler()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        app(prog_name="tagimp")
    except TagimpError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"error: {place}{error.strerror or error}")
    finally:
        log.removeHandler(handler)
