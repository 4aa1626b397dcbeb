"""A tagged sentence as phrases: compounds whole, and heads told from their modifiers."""

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from tagimp.language import senses
from tagimp.language.senses import base_form, per_word, uses
from tagimp.language.tagging import split_words

# Heads that leave the phrase about its modifier: a pizza slice, an oven door, a beach scene.
PARTS = frozenset(
    "slice piece half chunk wedge segment section portion floret spear bunch pile stack herd flock"
    " top side front interior head face body door handle lid screen display engine wheel window"
    " area scene setting set type combo".split()
)
SIZES = frozenset("big small little large long short tall old young new open full".split())
ONE = frozenset("a an one another each every this".split())
BEFORE_NOUN = frozenset(["DT", "CD", "JJ", "JJR", "JJS", "PRP$", "POS", "IN"])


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
    return "".join(first) + base_form(last)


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
                if tags[start].startswith("NN") and not words[start].endswith("ing"):
                    whole = base_form(words[start])
                    role = Role.HEAD if _is_part(phrase.word, whole) else Role.MODIFIER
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
            base = base_form(words[last])
            name = self.names.get(joined + base)
            if name and (words[start] != "a" or name.startswith("a ")):  # "a corn" is no acorn
                found = Phrase(name, start, last + 1, Role.HEAD, base != words[last])
            joined += words[last]
        return found


def _compound(words: list[str], tags: list[str], start: int) -> Phrase | None:
    if tags[start][:2] not in ("NN", "JJ", "VB"):
        return None
    for end in (start + 3, start + 2):
        if end > len(words) or tags[end - 1][:2] not in ("NN", "JJ", "VB"):
            continue
        if word := _known_compound(" ".join(words[start : end - 1]), words[end - 1]):
            plural = base_form(words[end - 1]) != words[end - 1]
            after_subject = start > 0 and tags[start - 1].startswith("NN")
            if tags[start].startswith("VB") and after_subject and _is_animate(words[start - 1]):
                return None  # a man riding horses
            if plural and _is_verb(words, tags, start, end - 1):
                return None  # a bus stops
            return Phrase(word, start, end, Role.HEAD, plural)
    return None


@per_word
def _known_compound(first: str, last: str) -> str | None:
    head = base_form(last)
    spellings = [f"{first} {head}", f"{first} {last}", f"{first}-{head}".replace(" ", "-")]
    if len(first) > 2 and len(head) > 2 and uses(head, "n"):
        spellings.append(first + head)  # surf board
    word = next((spelling for spelling in spellings if uses(spelling, "n")), None)
    if word and (first in SIZES or senses.is_colour(first)) and not uses(first + " " + head, "a"):
        # A black bear is a bear, but a black cat is hardly ever WordNet's marten.
        kinds = senses.kinds(senses.plausible_senses(word)[0])
        is_literal = any(sense in kinds for sense in senses.plausible_senses(head))
        return word if is_literal else None
    return word


def _single(words: list[str], tags: list[str], at: int) -> Phrase | None:
    word, tag = words[at], tags[at]
    if tag.startswith("NN") or _is_mistagged_noun(words, tags, at):
        noun = base_form(word)
        return Phrase(noun, at, at + 1, Role.HEAD, noun != word)
    if tag.startswith("VB"):
        return Phrase(base_form(word, "v"), at, at + 1, Role.VERB)
    if tag.startswith("JJ"):
        return Phrase(base_form(word, "a"), at, at + 1, Role.MODIFIER)
    return Phrase(word, at, at + 1, Role.MODIFIER)


def _is_mistagged_noun(words: list[str], tags: list[str], at: int) -> bool:
    word, tag = words[at], tags[at]
    noun = base_form(word)
    if tag[:2] not in ("JJ", "VB", "RB", "FW", "UH") or not uses(noun, "n"):
        return False
    if not (uses(base_form(word, "v"), "v") or uses(base_form(word, "a"), "a") or uses(word, "r")):
        return True
    if tag not in ("JJ", "VB", "VBP", "VBZ") or not senses.is_thing(
        senses.plausible_senses(noun)[0]
    ):
        return False
    before = tags[at - 1] if at else ""
    after = tags[at + 1] if at + 1 < len(tags) else "."
    if tag == "JJ":  # holding a remote
        closes = after in (".", "IN", "TO", "VBZ", "VBG") and uses(word, "a") < 20
        return closes and (before in BEFORE_NOUN or before.startswith("NN"))
    if uses(noun, "n") > 4 * uses(base_form(word, "v"), "v") and before in ("CC", "VBG", "VBN", ""):
        return True
    return before in BEFORE_NOUN and words[at - 1] not in ("that", "other", "one")  # on skis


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
            if single and _is_verb(words, tags, phrase.start, following.start):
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
    if after[:1] in (["shaped"], ["themed"], ["colored"], ["coloured"], ["sized"]):
        return True
    if senses.is_colour(noun.word) and not noun.plural:  # orange and white; dressed in orange
        neighbours = words[max(noun.start - 2, 0) : noun.start] + after
        return any(map(senses.is_colour, neighbours)) or neighbours[1:2] in (["in"], ["is"])
    # Playing baseball names no ball.
    bare = noun.start > 0 and words[noun.start - 1] in ("playing", "play", "plays", "of")
    return bare and not noun.plural and senses.is_mostly(noun.word, "game.n.01")


def _is_verb(words: list[str], tags: list[str], subject: int, at: int) -> bool:
    """Whether the word `at`, which looks like a noun, is the verb of the noun before it."""
    word, previous = words[at], words[at - 1]
    verb = base_form(word, "v")
    as_verb, as_noun = uses(verb, "v"), uses(base_form(word), "n")
    if not as_verb:
        return False
    if word.endswith("ing"):
        return not senses.is_mostly(word, "artifact.n.01") or _is_animate(previous)
    if base_form(previous) != previous or previous == "people":  # men ride
        return word == verb and (as_verb >= as_noun or _is_animate(previous))
    if word == verb or not word.endswith("s"):
        return as_verb > 3 * as_noun and (word != verb or _is_animate(previous))
    while subject > 0 and tags[subject - 1][:2] in ("JJ", "NN", "CC", "RB"):
        subject -= 1
    determiner = words[subject - 1] if subject else ""
    if determiner in ONE and words[subject] not in ("few", "couple", "dozen"):
        return True  # "a" cannot go with a plural
    is_counted = subject > 0 and tags[subject - 1] == "CD"
    return not is_counted and _is_animate(previous) and (subject <= 1 or as_verb > as_noun)


@per_word
def _is_animate(word: str) -> bool:
    likeliest = senses.plausible_senses(base_form(word))[:1]
    names = {kind.name() for sense in likeliest for kind in senses.kinds(sense)}
    return word != "baby" and bool(names & {"person.n.01", "animal.n.01"})
