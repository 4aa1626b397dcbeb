"""Is this word under a preposition? (Algorithm I, lines 3 to 5.)"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from tagimp.errors import TagimpError
from tagimp.language.spacy_model import english
from tagimp.store.cache import cached_folder

log = logging.getLogger(__name__)

WINDOW = 40  # words either side of the one asked about; a chart parser's time is cubic


class Parser(Protocol):
    def under_preposition(
        self, sentences: Sequence[list[str]], positions: Sequence[int]
    ) -> list[bool]:
        """For each sentence, whether the word at its position lies in a prepositional phrase."""
        ...


class SpacyParser:
    """Looks for a preposition above the word in spaCy's dependency tree."""

    def under_preposition(
        self, sentences: Sequence[list[str]], positions: Sequence[int]
    ) -> list[bool]:
        from spacy.tokens import Doc

        nlp = english("parser")
        docs = nlp.pipe(Doc(nlp.vocab, words) for words in sentences)
        return [
            any(token.dep_ in ("pobj", "pcomp") for token in (doc[at], *doc[at].ancestors))
            for doc, at in zip(docs, positions, strict=True)
        ]


class BeneparParser:
    """Looks for a PP node above the word in the constituency tree, as the paper does.

    Args:
        model: A model's folder or file, or the name of a published one, which is downloaded.
    """

    def __init__(self, model: str = "benepar_en3") -> None:
        self.model = str(model)

    def under_preposition(
        self, sentences: Sequence[list[str]], positions: Sequence[int]
    ) -> list[bool]:
        windows = [
            words[max(at - WINDOW, 0) : at + WINDOW]
            for words, at in zip(sentences, positions, strict=True)
        ]
        answers = []
        for tree, at in zip(self._parser.parse_sents(windows), positions, strict=True):
            path = tree.leaf_treeposition(min(at, WINDOW))
            answers.append(any(tree[path[:depth]].label() == "PP" for depth in range(len(path))))
        return answers

    @cached_property
    def _parser(self) -> Any:
        import benepar

        folder = self._locate()
        try:
            with _t5_special_tokens():
                return benepar.Parser(folder)
        except Exception as error:  # torch and transformers raise many kinds on a wrong file
            reason = (str(error).strip() or repr(error)).splitlines()[0]
            raise TagimpError(f"{folder} is not a benepar model ({reason})") from None

    def _locate(self) -> str:
        from benepar.integrations.downloader import locate_model

        try:
            return locate_model(self.model)
        except LookupError:
            if not self.model.isidentifier():
                raise TagimpError(f"the benepar model {self.model} does not exist") from None
        return str(cached_folder(f"benepar/{self.model}", self._download) / "models" / self.model)

    def _download(self, folder: Path) -> None:
        import benepar

        log.info("Downloading %s", self.model)
        try:
            benepar.download(self.model, download_dir=str(folder), quiet=True, raise_on_error=True)
        except (OSError, ValueError):
            raise TagimpError(
                f"the benepar model {self.model} is not on this machine and could not be "
                "downloaded; give its folder, or use parser=spacy"
            ) from None


@contextmanager
def _t5_special_tokens() -> Iterator[None]:
    """Lend T5's tokenizer a method that benepar calls on loading and transformers 5 dropped."""
    from transformers import T5Tokenizer

    name = "build_inputs_with_special_tokens"
    if hasattr(T5Tokenizer, name):
        yield
        return
    setattr(T5Tokenizer, name, lambda self, ids: [*ids, self.eos_token_id])
    try:
        yield
    finally:
        delattr(T5Tokenizer, name)
