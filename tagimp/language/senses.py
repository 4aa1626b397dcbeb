"""What a word is likely to mean when it is said of a photo."""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from tagimp.language.wordnet import Entry, ancestors, count_hyponyms, entries, synonyms, wordnet

if TYPE_CHECKING:
    from nltk.corpus.reader.wordnet import Synset

per_word = lru_cache(maxsize=1 << 17)

# How much likelier a sense is in a caption than in WordNet's corpus, by its class.
THINGS = {
    "noun.Tops": 1.0,
    "noun.animal": 1.0,
    "noun.artifact": 1.0,
    "noun.food": 2.0,
    "noun.object": 1.0,
    "noun.plant": 0.5,
    "noun.location": 0.5,
    "noun.body": 0.5,
    "noun.person": 0.4,
}
NARROW = 600  # a class with more kinds than this (food, device) points at no tag
PREMISES = 0.25
ABSTRACT = 0.1
PLAUSIBLE = 0.3  # of the likeliest sense's weight

# Links that WordNet lacks, from a sense (and all its kinds) to what it shows.
MISSING_LINKS = {
    "motor_scooter.n.01": "motorcycle.n.01",
    **dict.fromkeys(
        ("people.n.01", "crowd.n.01", "family.n.01", "family.n.02", "team.n.01", "audience.n.01"),
        "person.n.01",
    ),
}


@per_word
def uses(word: str, pos: str) -> int:
    """How often WordNet's corpus has `word` as this part of speech, plus one; 0 if it is none."""
    counts = [entry.uses for entry in entries(word) if entry.pos == pos]
    return sum(counts) + bool(counts)


@per_word
def base_form(word: str, pos: str = "n") -> str:
    """The dictionary form of a word, or the word itself.

    Example:
        >>> [base_form(word) for word in ("geese", "buses", "glasses", "grass")]
        ['goose', 'bus', 'glasses', 'grass']
    """
    if word.endswith("ss"):
        return word
    forms = wordnet()._morphy(word, pos)
    if not forms:
        is_unknown_plural = pos == "n" and len(word) > 3 and not entries(word)
        return word.removesuffix("s") if is_unknown_plural and not word.endswith("us") else word
    base = max(reversed(forms), key=lambda form: uses(form, pos))
    if pos != "n" or base == word or not is_mostly(word, "artifact.n.01"):
        return base
    has_no_singular = entries(word)[0].uses or uses(base, "n") <= max(uses(base, "a"), 1)
    return word if has_no_singular else base  # glasses, shorts


@per_word
def noun_senses(word: str) -> Mapping["Synset", float]:
    """The senses of a noun, likeliest first, each with its weight relative to the first."""
    weights: dict[Synset, float] = {}
    for form in wordnet()._morphy(word.replace(" ", "_"), "n") if word.endswith("s") else [word]:
        nouns = [entry for entry in entries(form) if entry.pos == "n"]
        last_rank = 1 + sum(entry.uses > 0 for entry in nouns)  # unseen senses are in no order
        for entry in nouns:
            frequency = (entry.uses + 1) ** 0.75 / min(entry.rank, last_rank) ** 0.5
            weight = frequency * _visibility(entry, form)
            weights.setdefault(entry.sense, weight if form == word else weight / 10)
    top = max(weights.values(), default=1)
    return {sense: weights[sense] / top for sense in sorted(weights, key=lambda s: -weights[s])}


def _visibility(entry: Entry, word: str) -> float:
    sense = entry.sense
    if f"{word}_person" in sense.lemma_names():  # male, female
        return 4.0
    if sense.lexname() == "noun.person" and not entry.uses:  # mug, ostrich, stroller
        others = {other.sense.lexname() for other in entries(word) if other.pos == "n"}
        if others & {"noun.artifact", "noun.animal", "noun.food"}:
            return ABSTRACT / 2
    if word.replace(" ", "_") not in sense.lemma_names():  # a proper name: Bush, Black
        return ABSTRACT
    if is_a(sense, "room.n.01") or is_a(sense, "building_complex.n.01"):  # toilet, plant
        return PREMISES
    if sense.lexname() == "noun.animal" and not entry.uses:  # kite, scooter
        return 0.8
    everyday = (1 + count_hyponyms(sense)) ** 0.25  # WordNet lists many kinds of everyday things
    return THINGS.get(sense.lexname(), ABSTRACT) * everyday


def plausible_senses(word: str) -> list["Synset"]:
    return [sense for sense, weight in noun_senses(word).items() if weight >= PLAUSIBLE]


@cache
def kinds(sense: "Synset") -> Mapping["Synset", int]:
    """`sense` and its ancestors by distance, with the links that WordNet lacks."""
    steps = {sense: 0, **ancestors(sense)}
    shown = [wordnet().synset(MISSING_LINKS[s.name()]) for s in steps if s.name() in MISSING_LINKS]
    if is_a(sense, "young.n.01"):  # filed apart from their species: kitten, "young domestic cat"
        named = [s for word in sense.definition().split() for s in plausible_senses(word)[:1]]
        shown += [s for s in named if is_a(s, "chordate.n.01")]
    for other in shown:
        steps = {other: 1, **{s: n + 1 for s, n in ancestors(other).items()}, **steps}
    return steps


@cache
def breadth(sense: "Synset") -> int:
    """The number of kinds of `sense`, counted until it passes NARROW."""
    total = 0
    for child in sense.hyponyms():
        total += 1 + breadth(child)
        if total > NARROW:
            break
    return total


def is_a(sense: "Synset", name: str) -> bool:
    return name in _ancestor_names(sense)


@cache
def _ancestor_names(sense: "Synset") -> frozenset[str]:
    return frozenset(kind.name() for kind in (sense, *ancestors(sense)))


def is_thing(sense: "Synset | None") -> bool:
    """Whether a photo can hold one, unlike an action, a quality or a proper name."""
    return sense is not None and sort_of(sense) in THINGS and not sense.instance_hypernyms()


def sort_of(sense: "Synset") -> str:
    """WordNet's broad class, except that signs and lights are artifacts, not messages."""
    is_sign = is_a(sense, "visual_signal.n.01") or is_a(sense, "sign.n.02")
    return "noun.artifact" if is_sign else sense.lexname()


@per_word
def names_a_thing(word: str) -> bool:
    return any(map(is_thing, plausible_senses(word)[:1]))


@per_word
def is_animate(word: str) -> bool:
    likeliest = plausible_senses(base_form(word))[:1]
    names = {kind.name() for sense in likeliest for kind in kinds(sense)}
    # `baby` too often describes the next noun.
    return word != "baby" and bool(names & {"person.n.01", "animal.n.01"})


def is_kind_of(word: str, other: str) -> bool:
    """Whether the noun's likeliest sense is, or is a kind of, a sense of `other`."""
    return any(noun_senses(other).keys() & kinds(sense) for sense in plausible_senses(word)[:1])


@per_word
def is_mostly(word: str, name: str) -> bool:
    """Whether the noun's first sense in WordNet is a kind of the sense `name`."""
    return uses(word, "n") > 0 and is_a(entries(word)[0].sense, name)


@per_word
def is_colour(word: str) -> bool:
    return uses(word, "a") > 0 and any(is_a(sense, "color.n.01") for sense in noun_senses(word))


@per_word
def part_names(word: str) -> frozenset[str]:
    """The last words of the names of a noun's parts: `seat` and `bowl` for `toilet`."""
    wholes = {kind for sense in plausible_senses(word) for kind in kinds(sense)}
    parts = [part for whole in wholes for part in whole.part_meronyms() + whole.member_meronyms()]
    return frozenset(name.split()[-1] for part in parts for name in synonyms(part))
