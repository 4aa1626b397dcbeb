"""How WordNet relates a word to the tags of a vocabulary."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

from tagimp.language import senses
from tagimp.language.phrases import spelling_key
from tagimp.language.senses import NARROW, base_form, breadth, kinds, noun_senses, sort_of, uses
from tagimp.language.tagging import split_words
from tagimp.language.wordnet import ancestors

if TYPE_CHECKING:
    from nltk.corpus.reader.wordnet import Synset

SMALL = 200  # a class with fewer kinds holds things that are much alike
COUSIN_STEPS = 3  # from the tag up to the class that it shares with a cousin
POSSIBLE = 0.05  # the least weight of a sense that captions can vouch for
LONGEST_WORD = 40


class Tie(IntEnum):
    """How a word stands to a tag, strongest first."""

    SPELLING = 0  # hotdogs: hot dog
    SYNONYM = 1  # sofa: couch
    KIND = 2  # puppy: dog
    SHORT_NAME = 3  # table: dining table
    CLASS = 4  # fruit: apple
    STAND_IN = 5  # locomotive: train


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
    for spelling in (base_form(tag), spaced, "-".join(words), joined, *map(" ".join, splits)):
        if noun_senses(spelling) or uses(spelling, "a"):
            return spelling
    for first, last in splits if len(words) == 1 and base_form(joined, "v") == joined else []:
        if min(len(first), len(last)) > 3 and uses(first, "a") and uses(last, "n") > 1:
            return f"{first} {last}"
    return spaced


def _is_narrow(sense: "Synset") -> bool:
    # Zoology makes `animal` broad, but a caption says it of one beast.
    return sense.name() == "animal.n.01" or (sense.min_depth() > 4 and breadth(sense) <= NARROW)


def _is_place(sense: "Synset") -> bool:
    return any(senses.is_a(sense, name) for name in ("structure.n.01", "facility.n.01", "way.n.06"))


class Relations:
    """An index from words to tags, given each tag's spellings and sense."""

    def __init__(
        self, spellings: Sequence[Sequence[str]], tag_senses: Sequence["Synset | None"]
    ) -> None:
        self.senses = tag_senses
        self.spelt: dict[str, list[Link]] = defaultdict(list)
        self.meant: dict[Synset, list[int]] = defaultdict(list)
        self.below: dict[Synset, list[Link]] = defaultdict(list)
        self.misspelt: dict[tuple[str, int], list[Link]] = defaultdict(list)
        self.heads: dict[int, str] = {}  # of the compounds that borrow their head's sense
        for tag, (names, sense) in enumerate(zip(spellings, tag_senses, strict=True)):
            for name in names:
                self.spelt[spelling_key(name)].append(Link(Tie.SPELLING, 0, tag))
            if sense:
                self.meant[sense].append(tag)
                for ancestor, steps in ancestors(sense).items():
                    self.below[ancestor].append(Link(Tie.CLASS, steps, tag))
            if senses.is_thing(sense):
                key = spelling_key(names[0])
                for length in range(max(len(key) - 1, 4), len(key) + 2):
                    self.misspelt[_letters(key), length].append(Link(Tie.SHORT_NAME, 0, tag))
            self._add_short_names(tag, names[0], sense)

    def _add_short_names(self, tag: int, name: str, sense: "Synset | None") -> None:
        spelling = ordinary_spelling(name)
        words = split_words(max(name, spelling, key=lambda text: len(split_words(text))))
        if len(words) < 2:
            return
        first, head = words[0], base_form(words[-1])
        if sense and not noun_senses(spelling):
            self.heads[tag] = head
        if senses.is_thing(sense) or (sense is None and not uses(head, "n")):
            self.spelt[head].append(Link(Tie.SHORT_NAME, 0, tag))
        if sense is None and uses(first, "n") <= 1 and not uses(first, "a"):  # Anna Müller
            self.spelt[base_form(first)].append(Link(Tie.SHORT_NAME, 0, tag))
        if sense and not senses.is_mostly(first, "act.n.02"):  # a tv monitor is a tv too
            parents = set(sense.hypernyms()) | {s for p in sense.hypernyms() for s in p.hypernyms()}
            for other in senses.plausible_senses(first)[:1]:
                if any(parent in kinds(other) and breadth(parent) < SMALL for parent in parents):
                    self.meant[other].append(tag)

        for other in senses.plausible_senses(head)[:1]:  # a teddy bear is a stuffed animal
            for ancestor, steps in ancestors(other).items():
                self.below[ancestor].append(Link(Tie.CLASS, steps, tag, False))

    def links(self, word: str) -> list[Link]:
        """Every way in which the noun `word` might name a tag, strongest first."""
        found = list(self.spelt.get(spelling_key(word), ()))
        if not found and not noun_senses(word):
            return self._guess(word)
        spelt = {link.tag for link in found if link.tie is Tie.SPELLING}
        for sense, weight in noun_senses(word).items():
            likely = weight >= senses.PLAUSIBLE
            if spelt:  # the word means what its tag means
                likely = bool(spelt.intersection(self.meant.get(sense, ())))
            # Nearly any word has a sense that is a person, and people are in most photos.
            if senses.is_a(sense, "person.n.01"):
                counts = likely and not senses.is_colour(word)
            else:
                counts = likely or weight >= POSSIBLE
            if counts:
                found += self._kinds(word, sense, weight, likely)
                if sense in self.below and _is_narrow(sense):
                    found += [x._replace(likely=x.likely and likely) for x in self.below[sense]]
        if " " in word and not spelt:  # WordNet files the toaster oven beside the oven
            by_head = self.spelt.get(spelling_key(word.split()[-1]), ())
            for tag in (link.tag for link in by_head):
                is_cousin = self.is_cousin(word, tag)
                if is_cousin or senses.is_kind_of(word, word.split()[-1]):
                    found.append(Link(Tie.SHORT_NAME, 1, tag, is_cousin))
        return sorted(found)

    def mostly_names(self, word: str, tag: int) -> bool:
        """Whether the word names the tag in its likeliest sense, or one nearly as likely."""
        likeliest = [sense for sense, weight in noun_senses(word).items() if weight > 0.5]
        return any(self._covers(tag, sense) for sense in likeliest)

    def always_names(self, word: str, tag: int) -> bool:
        """Whether the word has no plausible sense but the tag or a kind of it."""
        plausible = senses.plausible_senses(word)
        return bool(plausible) and all(self._covers(tag, sense) for sense in plausible)

    def _covers(self, tag: int, sense: "Synset") -> bool:
        return any(tag in self.meant.get(kind, ()) for kind in kinds(sense))

    def may_stand_in(self, word: str, tag: int) -> bool:
        """Whether the word is the tag's sort of thing (food, animal, artifact, place)."""
        sense = self.senses[tag]
        if sense is None or any(x.tag == tag for w in word.split()[:-1] for x in self.links(w)):
            return False  # a modifier names nothing: clock tower
        return any(
            sort_of(other) == sort_of(sense) and _is_place(other) == _is_place(sense)
            for other, weight in noun_senses(word).items()
            if weight >= POSSIBLE
        )

    def is_cousin(self, word: str, tag: int) -> bool:
        """Whether the word's parent is a small class that holds the tag: stove and oven."""
        above = ancestors(sense) if (sense := self.senses[tag]) else {}
        parents = [p for other in senses.plausible_senses(word) for p in other.hypernyms()]
        return any(p in above and above[p] <= COUSIN_STEPS and breadth(p) < SMALL for p in parents)

    def _kinds(self, word: str, sense: "Synset", weight: float, likely: bool) -> Iterator[Link]:
        for kind, steps in kinds(sense).items():
            for tag in self.meant.get(kind, ()):
                if tag not in self.heads:
                    yield Link(Tie.KIND if steps else Tie.SYNONYM, steps - weight, tag, likely)
                else:  # a houseplant is a potted plant; a cactus may be
                    same_head = word.endswith(self.heads[tag])
                    yield Link(Tie.SHORT_NAME, steps, tag, likely and same_head)

    def _guess(self, word: str) -> list[Link]:
        """Links for a word that WordNet lacks: a misspelt tag, or words run together."""
        misspelt = self.misspelt.get((_letters(word), len(word)), [])
        if misspelt or len(word) > LONGEST_WORD:
            return misspelt
        endings = [word[at:] for at in range(1, len(word) - 4)]  # smartphone
        known = (text for text in (ordinary_spelling(word), *endings) if noun_senses(text))
        links = self.links(text) if (text := next(known, None)) else []
        return [
            x._replace(tie=max(x.tie, Tie.SHORT_NAME)) for x in links if x.tie <= Tie.SHORT_NAME
        ]


def _letters(word: str) -> str:
    """A key that doubling or swapping letters does not change: brocolli, toliet."""
    return word[:1] + "".join(sorted(set(word)))
