"""A tagged sentence as phrases: compounds whole, and heads told from their modifiers."""

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from tagimp.language import senses
from tagimp.language.grammar import is_noun, is_verb
from tagimp.language.senses import base_form, per_word, uses
from tagimp.language.tagging import split_words
from tagimp.language.word_lists import LIKENESSES, PARTS, SIZES

CONTENT_TAGS = ("NN", "JJ", "VB")


class Role(Enum):
    HEAD = "a noun that the sentence speaks of"
    MODIFIER = "a noun or adjective that describes another word"
    VERB = "a verb"


class Phrase(NamedTuple):
    """The base form of the words from `start` up to `end`."""

    word: str
    start: int
    end: int
    role: Role
    plural: bool = False


@per_word
def spelling_key(text: str) -> str:
    """One form for `hot dogs`, `Hot-dog` and `hotdog`."""
    *first, last = split_words(text) or [text]
    return "".join(first) + (_singular(last) if first else base_form(last))


def _singular(word: str) -> str:
    """As `base_form`, but `glasses` is a plural too: in a compound it is no pair of spectacles."""
    return base_form(word).removesuffix("es") if word.endswith("sses") else base_form(word)


class Chunker:
    """Finds phrases. `names` are kept whole, like WordNet's compounds."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self.names = {spelling_key(name): name for name in names}
        self.prefixes = {key[:end] for key in self.names for end in range(1, len(key))}

    def __call__(self, words: list[str], tags: list[str]) -> list[Phrase]:
        phrases: list[Phrase] = []
        start = 0
        while start < len(words):
            phrase = self._name(words, start)
            compound = _compound(words, tags, start)
            if compound and (not phrase or compound.end > phrase.end):
                phrase = compound
                # Its first word may count too: `toilet` in `toilet seat`.
                if tags[start].startswith("NN"):
                    whole = base_form(words[start])
                    owns = _is_part(phrase.word, whole) and not whole.endswith("ing")
                    role = Role.HEAD if owns else Role.MODIFIER
                    phrases.append(Phrase(whole, start, phrase.end, role))
            phrase = phrase or _single(words, tags, start)
            if phrase:
                phrases.append(phrase)
            start = phrase.end if phrase else start + 1
        _mark_modifiers(phrases, words, tags)
        return phrases

    def _name(self, words: list[str], start: int) -> Phrase | None:
        """The longest name of two or more words that begins at `start`."""
        found, joined = None, words[start]
        for last in range(start + 1, len(words)):
            if joined not in self.prefixes:
                break
            base = _singular(words[last])
            name = self.names.get(joined + base)
            if name and (words[start] != "a" or name.startswith("a ")):  # "a corn" is no acorn
                found = Phrase(name, start, last + 1, Role.HEAD, base != words[last])
            joined += words[last]
        return found


def _compound(words: list[str], tags: list[str], start: int) -> Phrase | None:
    """The WordNet compound of three or two words that begins at `start`."""
    longest = start
    while longest < min(start + 3, len(tags)) and tags[longest].startswith(CONTENT_TAGS):
        longest += 1
    for end in range(longest, start + 1, -1):
        word = _known_compound(" ".join(words[start : end - 1]), words[end - 1])
        if word and is_noun(words, tags, end - 1):
            is_action = tags[start].startswith("VB") or words[start].endswith("ing")
            if is_action and start > 0 and senses.is_animate(words[start - 1]):
                return None  # a bird drinking water
            is_counted = start > 0 and tags[start - 1] in ("DT", "JJ")
            if is_counted and words[end - 1].endswith("ing") and not senses.names_a_thing(word):
                return None  # an airplane landing
            inflected = base_form(words[end - 1], "v") != words[end - 1]
            if inflected and words[end - 1][-1] == "s" and is_verb(words, tags, start, end - 1):
                return None  # a bus stops
            return Phrase(word, start, end, Role.HEAD, not word.endswith(words[end - 1]))
    return None


@per_word
def _known_compound(first: str, last: str) -> str | None:
    head = _singular(last)
    spellings = [f"{first} {head}", f"{first} {last}", f"{first}-{head}".replace(" ", "-")]
    is_plain = first in SIZES or senses.is_colour(first)
    if len(first) > 2 and len(head) > 2 and uses(head, "n") and not is_plain:
        spellings.append(first + head)  # surf board
    word = next((spelling for spelling in spellings if uses(spelling, "n")), None)
    # A black bear is a bear, but a black cat is hardly ever WordNet's marten.
    return None if word and is_plain and not senses.is_kind_of(word, head) else word


def _single(words: list[str], tags: list[str], at: int) -> Phrase | None:
    word, tag = words[at], tags[at]
    if is_noun(words, tags, at):
        noun = base_form(word)
        return Phrase(noun, at, at + 1, Role.HEAD, noun != word)
    if tag.startswith("VB"):
        return Phrase(base_form(word, "v"), at, at + 1, Role.VERB)
    if tag.startswith("JJ"):
        return Phrase(base_form(word, "a"), at, at + 1, Role.MODIFIER)
    return None if tag == "MD" else Phrase(word, at, at + 1, Role.MODIFIER)  # will, may


def _mark_modifiers(phrases: list[Phrase], words: list[str], tags: list[str]) -> None:
    """In each run of nouns only the last is a head, once any mistagged verb is set aside."""
    for index, phrase in enumerate(phrases):
        if phrase.role is not Role.HEAD:
            continue
        following = phrases[index + 1] if index + 1 < len(phrases) else None
        if following and following.start == phrase.start:
            continue  # the first word of a compound
        if following and following.role is Role.HEAD:
            single = following.end == following.start + 1
            if single and is_verb(words, tags, phrase.start, following.start):
                verb = base_form(words[following.start], "v")
                phrases[index + 1] = following._replace(word=verb, role=Role.VERB)
                continue
            if _modifies(phrase, following):
                phrases[index] = phrase._replace(role=Role.MODIFIER)
                continue
        if _is_quantity_or_quality(phrase, words):
            phrases[index] = phrase._replace(role=Role.MODIFIER)


def _modifies(noun: Phrase, head: Phrase) -> bool:
    if noun.plural or noun.word == "people":  # a list without its commas
        return False
    is_typing_error = not uses(head.word, "n") and " " not in head.word
    return not is_typing_error and not _is_part(head.word, noun.word)


def _is_part(part: str, whole: str) -> bool:
    last = part.split()[-1]
    return last in PARTS or last in senses.part_names(whole)


def _is_quantity_or_quality(noun: Phrase, words: list[str]) -> bool:
    after = words[noun.end : noun.end + 2]
    if after[:1] == ["of"]:  # a couple of dogs
        return senses.is_mostly(noun.word, "group.n.01") and noun.word != "people"
    if LIKENESSES.intersection(after[:1]):
        return True
    if senses.is_colour(noun.word) and not noun.plural:  # orange and white; dressed in orange
        neighbours = words[max(noun.start - 2, 0) : noun.start] + after
        return any(map(senses.is_colour, neighbours)) or neighbours[1:2] in (["in"], ["is"])
    # Playing baseball names no ball.
    bare = noun.start > 0 and words[noun.start - 1] in ("playing", "play", "plays", "of")
    return bare and not noun.plural and senses.is_mostly(noun.word, "game.n.01")
