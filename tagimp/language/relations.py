"""How WordNet relates a word to the tags of a vocabulary."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from tagimp.language import senses
from tagimp.language.phrases import spelling_key
from tagimp.language.senses import base_form, kinds, noun_senses, uses
from tagimp.language.tagging import split_words
from tagimp.language.wordnet import ancestors

if TYPE_CHECKING:
    from nltk.corpus.reader.wordnet import Synset

NARROW = 600  # a class with more kinds than this (food, device) points at no tag
COUSIN_STEPS = 3


class Tie(IntEnum):
    """How a word stands to a tag, strongest first."""

    SPELLING = 0  # hotdogs: hot dog
    SYNONYM = 1  # sofa: couch
    KIND = 2  # puppy: dog
    SHORT_NAME = 3  # table: dining table
    CLASS = 4  # fruit: apple
    COUSIN = 5  # stove: oven


class Link(NamedTuple):
    """A way for a word to name a tag. One that is not `likely` needs the captions' support."""

    tie: Tie
    distance: float
    tag: int
    likely: bool = True


def ordinary_spelling(tag: str) -> str:
    """The tag as a dictionary would list it.

    Example:
        >>> [ordinary_spelling(tag) for tag in ("pottedplant", "wine_glass", "GoPro")]
        ['potted plant', 'wineglass', 'gopro']
    """
    words = split_words(tag)
    spaced, joined = " ".join(words), "".join(words)
    splits = [(joined[:at], joined[at:]) for at in range(2, len(joined) - 2)]
    for spelling in (tag, spaced, "-".join(words), joined, *map(" ".join, splits)):
        if noun_senses(spelling) or uses(spelling, "a"):
            return spelling
    for first, last in splits if len(words) == 1 and base_form(joined, "v") == joined else []:
        if min(len(first), len(last)) > 3 and uses(first, "a") and uses(last, "n") > 1:
            return f"{first} {last}"
    return spaced


@cache
def _breadth(sense: "Synset") -> int:
    """The number of kinds of `sense`, counted no further than NARROW needs."""
    total = 0
    for child in sense.hyponyms():
        total += 1 + _breadth(child)
        if total > NARROW:
            break
    return total


def _is_narrow(sense: "Synset") -> bool:
    # Zoology makes `animal` broad, but a caption says it of one beast.
    return sense.name() == "animal.n.01" or (sense.min_depth() > 4 and _breadth(sense) <= NARROW)


class Relations:
    """An index from words to tags, given each tag's spellings and sense."""

    def __init__(
        self, spellings: Sequence[Sequence[str]], tag_senses: Sequence["Synset | None"]
    ) -> None:
        self.spelt: dict[str, list[Link]] = defaultdict(list)
        self.meant: dict[Synset, list[int]] = defaultdict(list)
        self.below: dict[Synset, list[tuple[int, int]]] = defaultdict(list)
        self.heads: dict[int, str] = {}  # of the compounds that borrow their head's sense
        for tag, (names, sense) in enumerate(zip(spellings, tag_senses, strict=True)):
            for name in names:
                self.spelt[spelling_key(name)].append(Link(Tie.SPELLING, 0, tag))
            if sense:
                self.meant[sense].append(tag)
                for ancestor, steps in ancestors(sense).items():
                    self.below[ancestor].append((tag, steps))
            self._add_short_names(tag, names[0], sense)

    def _add_short_names(self, tag: int, name: str, sense: "Synset | None") -> None:
        spelling = ordinary_spelling(name)
        words = split_words(max(name, spelling, key=lambda text: len(split_words(text))))
        if len(words) < 2:
            return
        first, head = words[0], base_form(words[-1])
        if sense and not noun_senses(spelling):
            self.heads[tag] = head
        if senses.is_thing(sense) or (sense is None and uses(head, "n") <= 1):
            self.spelt[head].append(Link(Tie.SHORT_NAME, 0, tag))
        if sense is None and uses(first, "n") <= 1 and not uses(first, "a"):  # Anna Müller
            self.spelt[base_form(first)].append(Link(Tie.SHORT_NAME, 0, tag))
        if sense and not senses.is_mostly(first, "act.n.02"):  # a tv monitor is a tv too
            parents = set(sense.hypernyms()) | {s for p in sense.hypernyms() for s in p.hypernyms()}
            for other in senses.plausible_senses(first)[:1]:
                if any(parent in kinds(other) and _breadth(parent) < 200 for parent in parents):
                    self.meant[other].append(tag)

    def links(self, word: str, cousins: bool = False) -> list[Link]:
        """Every way in which the noun `word` might name a tag, strongest first."""
        found = list(self.spelt.get(spelling_key(word), ()))
        is_a_tag = any(link.tie is Tie.SPELLING for link in found)
        for sense, weight in noun_senses(word).items():
            likely = weight >= senses.PLAUSIBLE
            if is_a_tag:  # it means what that tag means
                likely = any(link.tag in self.meant.get(sense, ()) for link in found)
            found += self._kinds(word, sense, weight, likely)
            if sense in self.below and _is_narrow(sense):
                found += [Link(Tie.CLASS, n, tag, likely) for tag, n in self.below[sense]]
            if cousins and not is_a_tag:
                found += self._cousins(sense)
        return sorted(found)

    def _kinds(self, word: str, sense: "Synset", weight: float, likely: bool) -> Iterator[Link]:
        for kind, steps in kinds(sense).items():
            for tag in self.meant.get(kind, ()):
                if tag not in self.heads:
                    yield Link(Tie.KIND if steps else Tie.SYNONYM, steps - weight, tag, likely)
                else:  # a tennis ball is a sports ball, but a tree is no potted plant
                    same_head = likely and word.endswith(self.heads[tag])
                    yield Link(Tie.SHORT_NAME if same_head else Tie.COUSIN, steps, tag, same_head)

    def _cousins(self, sense: "Synset") -> Iterator[Link]:
        for kind, up in kinds(sense).items():
            if up <= COUSIN_STEPS and kind.min_depth() > 4:
                for tag, down in self.below.get(kind, ()):
                    if down <= COUSIN_STEPS:
                        yield Link(Tie.COUSIN, up + down, tag, False)
