"""What each tag of a vocabulary means, and what else it is called."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

from tagimp.data.collection import Collection
from tagimp.data.tags import tag_key
from tagimp.errors import TagimpError
from tagimp.language.phrases import Chunker, spelling_key
from tagimp.language.relations import Relations, ordinary_spelling
from tagimp.language.senses import base_form, breadth, is_a, is_thing, kinds, noun_senses, uses
from tagimp.language.usage import Usage
from tagimp.language.wordnet import SENSE_NAME, find_sense, synonyms

if TYPE_CHECKING:
    from nltk.corpus.reader.wordnet import Synset

FORMAT_VERSION = 1
FEW_KINDS = 6
EVIDENCE_WEIGHT = 12.0  # against the log of a sense's prior weight


@dataclass(frozen=True)
class Lexicon:
    """A vocabulary with its meanings. A tag's id is its position in `vocabulary`.

    Attributes:
        senses: Each tag's WordNet sense, by name; None where WordNet has no noun for it.
        aliases: The user's other names for some tags.
        usage: For a word and a tag that WordNet relates, the share of the word's captions
            whose image has the tag; 0 where the captions refute the relation.
    """

    vocabulary: tuple[str, ...]
    senses: tuple[str | None, ...]
    aliases: dict[str, list[str]] = field(default_factory=dict)
    usage: dict[str, dict[str, float]] = field(default_factory=dict)

    @classmethod
    def choose(
        cls,
        vocabulary: Sequence[str],
        captions: Collection | None = None,
        senses: Mapping[str, str | None] | None = None,
        aliases: Mapping[str, Sequence[str] | str] | None = None,
    ) -> "Lexicon":
        """Give each tag its likeliest sense.

        Args:
            captions: A collection with this vocabulary, whose captions serve as evidence.
            senses: The user's choices, such as `{"mouse": "mouse.n.04"}`; None for no sense.
            aliases: The user's other names, such as `{"tv": ["telly"]}`.

        Raises:
            TagimpError: A tag is not in the vocabulary, or a sense is not in WordNet.
        """
        vocabulary = tuple(vocabulary)
        if captions is not None and captions.vocabulary != vocabulary:
            raise ValueError("the captions' collection has another vocabulary")
        given = {t: _checked(name) for t, name in _by_tag(senses, vocabulary, "sense").items()}
        other_names = {
            tag: [tag_key(str(name)) for name in ([names] if isinstance(names, str) else names)]
            for tag, names in _by_tag(aliases, vocabulary, "alias").items()
        }
        lexicon = cls(vocabulary, (), other_names)
        usage = None
        if captions is not None and captions.captioned.any():
            usage = Usage(captions, lexicon.chunker())
        chosen = [
            given[tag] if tag in given else _choose_sense(tag, id_, usage)
            for id_, tag in enumerate(vocabulary)
        ]
        lexicon = replace(lexicon, senses=tuple(chosen))
        for word, tag_id, share in sorted(usage.verdicts(lexicon.relations())) if usage else ():
            lexicon.usage.setdefault(word, {})[vocabulary[tag_id]] = share
        return lexicon

    def spellings(self) -> list[list[str]]:
        """Each tag's name and aliases."""
        return [[tag, *self.aliases.get(tag, ())] for tag in self.vocabulary]

    def synsets(self) -> list["Synset | None"]:
        return [find_sense(name) if name else None for name in self.senses]

    def chunker(self) -> Chunker:
        return Chunker(name for names in self.spellings() for name in names)

    def relations(self) -> Relations:
        return Relations(self.spellings(), self.synsets())

    def to_json(self) -> dict[str, Any]:
        lists = {"vocabulary": list(self.vocabulary), "senses": list(self.senses)}
        return {"format_version": FORMAT_VERSION, **asdict(self), **lists}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "Lexicon":
        if saved["format_version"] > FORMAT_VERSION:
            raise TagimpError("this model's vocabulary needs a newer tagimp")
        vocabulary, senses = tuple(saved["vocabulary"]), tuple(saved["senses"])
        return cls(vocabulary, senses, saved["aliases"], saved["usage"])


def _by_tag(given: Mapping[str, Any] | None, vocabulary: Sequence[str], what: str) -> dict:
    tags = {tag_key(tag): tag for tag in vocabulary}
    for tag in given or {}:
        if tag_key(str(tag)) not in tags:
            raise TagimpError(f"the {what} for {tag!r} cannot be used: there is no such tag")
    return {tags[tag_key(str(tag))]: value for tag, value in (given or {}).items()}


def _checked(name: str | None) -> str | None:
    if name is None:
        return None
    sense = find_sense(str(name)) if SENSE_NAME.fullmatch(str(name).strip()) else None
    if sense is None:
        raise TagimpError(f"WordNet 3.0 has no sense {name!r}; a sense is written like mouse.n.04")
    return sense.name()


def _choose_sense(tag: str, tag_id: int, usage: Usage | None) -> str | None:
    """The sense that best fits the prior and the words typical of the tag's captions."""
    spelling = ordinary_spelling(tag)
    priors = noun_senses(spelling)
    if not priors and " " in spelling:  # a sports ball is some ball, but Anna Baker is no baker
        priors = noun_senses(base_form(spelling.split()[-1]))
        likeliest = next(iter(priors), None)
        if not is_thing(likeliest) or is_a(likeliest, "person.n.01"):
            return None
    if not priors:
        return None
    own = {spelling_key(tag), *spelling.split()}
    typical = usage.excess(tag_id) if usage and len(priors) > 1 else ()
    evidence = [entry for entry in typical if spelling_key(entry[0]) not in own]
    sense = max(priors, key=lambda s: math.log(priors[s]) + EVIDENCE_WEIGHT * _fit(s, evidence))
    if uses(spelling, "a") > 5 * uses(spelling, "n") and sense.lexname() != "noun.artifact":
        return None  # young, wild
    wider = (parent for parent in sense.hypernyms() if _is_meant(parent, sense, spelling))
    return next(wider, sense).name()


def _is_meant(parent: "Synset", sense: "Synset", spelling: str) -> bool:
    """Whether everyday speech uses the word for the parent of the sense that WordNet gives it."""
    if f"{spelling}s" in synonyms(parent):  # WordNet's cow is a female, and its cows are cattle
        return True
    # Its motorbike is just another name for the minibike, among a few kinds of bike.
    is_nickname = synonyms(sense)[0] != spelling and spelling.endswith(tuple(synonyms(parent)))
    return is_nickname and breadth(parent) < FEW_KINDS


def _fit(sense: "Synset", typical: list[tuple[str, float, bool]]) -> float:
    """The share of the tag's captions that name this sense, or use the words that define it."""
    defining = {base_form(word) for word in re.findall(r"\w+", sense.definition())}
    defining.update(word for name in synonyms(sense) if " " in name for word in name.split())
    fit = 0.0
    for word, share, is_companion in typical:
        meanings = noun_senses(word)
        if sense in meanings and is_companion:
            fit -= share
        elif any(sense in kinds(other) or 0 < kinds(sense).get(other, 9) < 3 for other in meanings):
            fit += share
        elif word in defining:
            fit += share / 2
        elif any(other.lexname() == sense.lexname() for other in list(meanings)[:1]):
            fit += share / 5  # a mouse among desks and keyboards is an artifact
    return fit
