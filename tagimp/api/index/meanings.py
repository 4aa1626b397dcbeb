"""What a word of a query stands for: a keyword, one of the model's tags, or something new."""

from typing import TYPE_CHECKING, Literal, NamedTuple

from tagimp.api.index.snapshot import Snapshot
from tagimp.api.spelling import (
    SUGGESTIONS,
    bare,
    close_spellings,
    forms,
    is_english,
    is_plural_pair,
)
from tagimp.data.tags import tag_key
from tagimp.errors import TagimpError

if TYPE_CHECKING:
    from tagimp.api.model import Model


class Meaning(NamedTuple):
    """How a word is searched.

    Attributes:
        kind: A `tag` has stored scores, and a `keyword` only its carriers; a new `word` is scored
            from the features.
        notice: What the user should know of this choice.
    """

    word: str
    kind: Literal["tag", "keyword", "word"]
    notice: str = ""


def meaning_of(text: str, index: Snapshot, use_keywords: bool) -> Meaning:
    """Decide by spelling alone. A `word` is still to be checked against the model."""

    def known(word: str, notice: str = "") -> Meaning | None:
        if word in index.tags:
            return Meaning(word, "tag", notice)
        if use_keywords and index.has_keyword(word):
            only = f"{word!r} is matched as a keyword, so only in the photos that carry it"
            return Meaning(word, "keyword", notice or only)
        return None

    word = tag_key(text)
    if exact := known(word):
        return exact
    keywords = index.keywords if use_keywords else {}
    spellings = {bare(other): other for other in (*index.tags, *keywords)}
    for form in forms(bare(word)):
        if (other := spellings.get(form)) and (form == bare(word) or is_plural_pair(word, other)):
            return known(other, f"Searching for {other!r} in place of {text!r}")  # type: ignore[return-value]
    # Scoring the pixels for a misspelt name would show strangers.
    near = close_spellings(word, keywords) + [
        other for other in keywords if f" {word} " in f" {other} "
    ]
    if near and not is_english(word):
        close = _either([keywords[other][0] for other in dict.fromkeys(near)])
        raise TagimpError(f"{text!r} is not a tag or keyword; did you mean {close}?")
    notice = f"{text!r} is not a known tag or keyword, so it is searched by its meaning"
    if (near := near + close_spellings(word, index.tags)) and not is_english(word):
        notice += f"; or did you mean {_either(near)}?"
    return Meaning(word, "word", notice)


def nearest_tag(text: str, model: "Model", refusal: TagimpError) -> Meaning:
    """For a model that scores only its own tags, the one that WordNet takes `text` for."""
    from tagimp.api.class_names import tag_ids_of_classes

    if (place := tag_ids_of_classes([tag_key(text)], model.tags)[0]) < 0:
        close = _either(close_spellings(tag_key(text), model.tags, 0.0))
        raise TagimpError(f"cannot search for {text!r} ({refusal}); did you mean {close}?")
    tag = model.tags[place]
    return Meaning(tag, "tag", f"Searching for {tag!r}, the nearest tag to {text!r}")


def _either(words: list[str]) -> str:
    return " or ".join(map(repr, words[:SUGGESTIONS]))
