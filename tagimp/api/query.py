"""The query language: `dog:3, traffic light, person:-1, @photo.jpg, "Washington, D.C."`."""

import math
import re
from collections.abc import Mapping
from typing import NamedTuple

from tagimp.data.tags import tag_key
from tagimp.errors import TagimpError

MAX_TERMS = 100
MAX_CHARACTERS = 10_000
MAX_WEIGHT = 1e6

_COMMAS = ",;，、\t"
_BETWEEN = re.compile(rf"[\s{_COMMAS}]*")
_WORD = rf'[^\s{_COMMAS}"“”„:：](?:[^{_COMMAS}:：]*[^\s{_COMMAS}:：])?'
_PATH = r"[^,\t]*?[^\s,]"
_NUMBER = r"[-−–+]?(?:\d+(?:[.,]\d+)?|\.\d+)(?:e[-+]?\d+)?"
_TERM = re.compile(
    rf"""(?P<minus>[-−–])? (?P<photo>@)?
    (?: ["“„](?P<quoted>(?:[^"“”]|"")*)["”“] | (?P<bare>(?(photo){_PATH}|{_WORD})) )
    (?: \ *[:：]\ *(?P<weight>{_NUMBER})\.?(?=[\s{_COMMAS}]|$) | \ *(?=[{_COMMAS}]|$) )""",
    re.VERBOSE,
)


class Term(NamedTuple):
    """A word or, with `is_photo`, a photo's path; and how much it counts."""

    text: str
    weight: float = 1.0
    is_photo: bool = False

    def __str__(self) -> str:
        plain = not re.search(r'^[-−–@\s]|[,;，、:："“”„\t]|\s$', self.text)
        text = self.text if plain else '"{}"'.format(self.text.replace('"', '""'))
        return "@" * self.is_photo + text + (f":{self.weight:g}" if self.weight != 1 else "")


def parse_query(query: str) -> list[Term]:
    """The terms of `query`. A missing weight is 1, and `-person` is `person:-1`.

    Example:
        >>> [str(term) for term in parse_query('dog:3, -cat, "Washington, D.C.", @a.jpg:0.5')]
        ['dog:3', 'cat:-1', '"Washington, D.C."', '@a.jpg:0.5']

    Raises:
        TagimpError: It is empty, too long or malformed.
    """
    if len(query) > MAX_CHARACTERS:
        raise TagimpError(f"the query is longer than the limit of {MAX_CHARACTERS} characters")
    query, terms, position = " ".join(query.splitlines()), [], 0
    while (position := _BETWEEN.match(query, position).end()) < len(query):  # type: ignore[union-attr]
        if not (found := _TERM.match(query, position)):
            raise TagimpError(
                f"cannot read the query at {query[position:][:40]!r}: write terms such as "
                'dog:3, with a number for a weight, and "quotes" around a comma or colon in a word'
            )
        text = found["bare"] or found["quoted"].replace('""', '"')
        weight = float(re.sub("[−–]", "-", found["weight"] or "1").replace(",", "."))
        terms.append(Term(text, -abs(weight) if found["minus"] else weight, bool(found["photo"])))
        position = found.end()
    return checked(terms)


def tag_weights(query: str | Mapping[str, float]) -> dict[str, float]:
    """Each tag's weight in a query that may name no photo.

    Example:
        >>> tag_weights("Dog:3, traffic light")
        {'dog': 3.0, 'traffic light': 1.0}
    """
    weights: dict[str, float] = {}
    for term in as_terms(query):
        if term.is_photo:
            raise TagimpError(f"only tags can be given here, not the photo {term.text}")
        weights[tag_key(term.text)] = weights.get(tag_key(term.text), 0.0) + term.weight
    return weights


def as_terms(query: str | Mapping[str, float]) -> list[Term]:
    if isinstance(query, str):
        return parse_query(query)
    return checked([Term(tag, float(weight)) for tag, weight in query.items()])


def checked(terms: list[Term]) -> list[Term]:
    if not terms or not all(tag_key(term.text) for term in terms):
        raise TagimpError('the query has an empty term; write one such as "dog:3, bicycle"')
    if len(terms) > MAX_TERMS:
        raise TagimpError(f"the query has {len(terms)} terms; the limit is {MAX_TERMS}")
    for term in terms:
        if not term.is_photo and re.search("[\ud800-\udfff]", term.text):
            raise TagimpError(f"the word {term.text!a} is not UTF-8 text")
        if not (math.isfinite(term.weight) and abs(term.weight) <= MAX_WEIGHT):
            raise TagimpError(f"the weight of {term.text} must lie within ±{MAX_WEIGHT:.0f}")
    return terms
