"""spaCy's small English model: the installed one, or a copy fetched into the cache."""

import logging
import subprocess
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from tagimp.errors import TagimpError
from tagimp.store.cache import cached_folder

if TYPE_CHECKING:
    from spacy.language import Language

MODEL = "en_core_web_sm"
VERSION = "3.8.0"
COMPONENTS = {"tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer", "ner"}
FETCH_SECONDS = 300
log = logging.getLogger(__name__)


def _fetch(folder: Path) -> None:
    log.info("Downloading spaCy's %s", MODEL)
    target = str(folder / "packages")
    conda = ["micromamba", "create", "-y", "-p", target, "-c", "conda-forge", "--no-deps"]
    spacy = [sys.executable, "-m", "spacy", "download", f"{MODEL}-{VERSION}", "--direct"]
    for command in (
        [*conda, f"spacy-model-{MODEL}={VERSION}"],
        [*spacy, "--no-deps", "--retries=0", f"--target={target}"],
    ):
        try:
            subprocess.run(command, check=True, capture_output=True, timeout=FETCH_SECONDS)
            next(folder.rglob(f"{MODEL}-{VERSION}")).rename(folder / "model")
            return
        except (OSError, subprocess.SubprocessError, StopIteration) as error:
            log.debug("%s", error)
    raise TagimpError(
        f"spaCy's {MODEL} is not on this machine and could not be downloaded; "
        f"install it with: python -m spacy download {MODEL}"
    )


def locate_model() -> str:
    """What `spacy.load` takes: the installed package's name, or a folder in the cache."""
    return MODEL if find_spec(MODEL) else str(cached_folder(f"{MODEL}-{VERSION}", _fetch) / "model")


@cache
def english(component: str) -> "Language":
    """The model with only its encoder and one `component`: `tagger` or `parser`."""
    import spacy
    from thinc.api import NumpyOps

    nlp = spacy.load(locate_model(), exclude=COMPONENTS - {"tok2vec", component})
    ops = NumpyOps(use_blis=False)  # numpy's matrix products are quicker than spaCy's own
    for layer in nlp.get_pipe("tok2vec").model.walk():  # type: ignore[attr-defined]
        layer.ops = ops
    return nlp
