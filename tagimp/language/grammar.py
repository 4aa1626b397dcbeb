"""Repairs to the tagger, which learnt from news and takes "on skis" for a verb."""

from tagimp.language.senses import base_form, is_animate, is_mostly, names_a_thing, uses
from tagimp.language.word_lists import PORTIONS, SINGULAR_DETERMINERS

WORDNET_POS = {"JJ": "a", "VB": "v", "RB": "r", "FW": "", "UH": ""}
BEFORE_NOUN = frozenset(["DT", "CD", "JJ", "JJR", "JJS", "PRP$", "POS", "IN"])
BEGINS_OBJECT = frozenset(["DT", "PRP", "PRP$", "RP"])


def is_noun(words: list[str], tags: list[str], at: int) -> bool:
    """Whether the word `at` is a noun, whatever its tag says."""
    word, tag = words[at], tags[at]
    if tag.startswith("NN"):
        return True
    pos = WORDNET_POS.get(tag[:2])
    if pos is None or not uses(noun := base_form(word), "n"):
        return False
    if not pos or not uses(base_form(word, pos), pos):
        return not word.endswith(("ing", "ed"))
    if pos == "r" or word.endswith("ing") or not names_a_thing(noun):
        return False
    if pos == "a":
        return _stands_alone(words, tags, at)
    if uses(base_form(word, "v"), "v") > 25 * uses(noun, "n"):  # have
        return False
    before, after = tags[at - 1] if at else "", tags[at + 1] if at + 1 < len(tags) else "."
    if tag in ("VBN", "VBD"):  # a moped
        return uses(noun, "n") >= uses(base_form(word, "v"), "v")
    if before in BEFORE_NOUN:  # on skis
        return words[at - 1] not in ("that", "other", "one")
    if after in BEGINS_OBJECT:
        return False
    if before in ("CC", ","):  # a suit and tie
        return at > 1 and tags[at - 2].startswith("NN")
    if before == "NN":  # a bathroom sink
        return tag != "VBZ" and not is_animate(words[at - 1])
    return before in ("VBG", "VBN", "")


def _stands_alone(words: list[str], tags: list[str], at: int) -> bool:
    """Whether an adjective has no noun to describe: "holding a remote"."""
    before = tags[at - 1] if at else ""
    next_word = "".join(words[at + 1 : at + 2])
    after, later, *_ = [*tags[at + 1 : at + 3], ".", "."]
    if uses(words[at], "a") > 20:
        return False
    if base_form(next_word) in PORTIONS:  # orange slices
        return True
    is_listed = after in ("CC", ",") and later != "JJ"
    closes = is_listed or after in (".", "IN", "TO", "VBZ", "RB") or next_word.endswith("ing")
    return closes and (before in BEFORE_NOUN or before in ("NN", "NNP", "CC", ",", ""))


def _phrase_start(tags: list[str], at: int) -> int:
    while at > 0 and tags[at - 1].startswith(("JJ", "NN", "CC", "RB", "VBN")):
        at -= 1
    return at


def is_single(words: list[str], tags: list[str], at: int) -> bool:
    """Whether the noun `at` has a determiner such as `a`, which makes it one thing."""
    start = _phrase_start(tags, at)
    is_few = words[start] in ("few", "couple", "dozen")
    return start > 0 and words[start - 1] in SINGULAR_DETERMINERS and not is_few


def is_verb(words: list[str], tags: list[str], subject: int, at: int) -> bool:
    """Whether the word `at`, tagged as a noun, is the verb of the noun that starts at `subject`."""
    word, previous = words[at], words[at - 1]
    verb = base_form(word, "v")
    as_verb, as_noun = uses(verb, "v"), uses(base_form(word), "n")
    if not as_verb:
        return False
    if word.endswith("ing") and word != verb:
        moves = is_animate(previous) or is_mostly(previous, "vehicle.n.01")
        return moves or as_noun < 3 or not is_mostly(word, "artifact.n.01")  # a brick building
    if base_form(previous) != previous or previous == "people":  # men ride
        return word == verb and (as_verb >= as_noun or is_animate(previous))
    if word == verb and is_animate(previous) and tags[at + 1 : at + 2] == ["IN"]:
        return as_verb > 5  # zebra feed on grass
    if word == verb or not word.endswith("s"):  # a sandwich cut in half
        return as_verb > 3 * as_noun and (is_animate(previous) or not names_a_thing(word))
    subject = _phrase_start(tags, subject)
    if is_single(words, tags, subject):
        return True  # "a" cannot go with a plural
    if subject > 0 and tags[subject - 1] == "CD":
        return False
    if is_animate(previous):
        return subject <= 1 or as_verb > as_noun
    return subject <= 1 and as_verb > 3 * as_noun and not names_a_thing(base_form(word))
