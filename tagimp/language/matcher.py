"""Which tags a sentence names."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import repeat
from typing import TYPE_CHECKING, NamedTuple

from tagimp.language.grammar import is_single
from tagimp.language.lexicon import Lexicon
from tagimp.language.phrases import Phrase, Role, spelling_key
from tagimp.language.relations import Link, Tie
from tagimp.language.senses import base_form, is_thing, kinds, plausible_senses, sort_of, uses
from tagimp.language.tagging import tag_words

if TYPE_CHECKING:
    from nltk.corpus.reader.wordnet import Synset

# The share of a word's captions that must have a tag, for the word alone to imply the tag.
SURE = 0.5
SURE_OF_CLASS = 0.8
RARE = 0.1  # below this, any other tag of the same tie goes first


class Mention(NamedTuple):
    """The words `split_words(sentence)[start:end]` name `tag`.

    Attributes:
        also: Other candidates that the same words fit, being the tag's synonyms, classes or
            kinds: `dog` and `animal` where the tag is `puppy`.
    """

    tag: int
    start: int
    end: int
    also: tuple[int, ...] = ()


class Matcher:
    """Finds the tags of a lexicon in sentences.

    Example:
        >>> matcher = Matcher(Lexicon.choose(["dog", "hot dog", "person"]))
        >>> [mention.tag for mention in matcher(["A man eats a hot dog."])[0]]
        [2, 1]
    """

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._ids = {tag: id_ for id_, tag in enumerate(lexicon.vocabulary)}
        self._senses = lexicon.synsets()
        self._chunker = lexicon.chunker()
        self._relations = lexicon.relations()
        self._links = lru_cache(maxsize=1 << 16)(self._find_links)
        self._stand_ins = self._index_stand_ins()
        # Actions, qualities and proper names are named by any word of their spelling.
        self._anywhere: dict[tuple[str, bool], list[int]] = defaultdict(list)
        for tag, names in enumerate(lexicon.spellings()):
            for name in [] if is_thing(self._senses[tag]) else names:
                self._anywhere[spelling_key(name), False].append(tag)
                self._anywhere[spelling_key(base_form(name, "v")), True].append(tag)

    def __call__(
        self, sentences: Sequence[str], candidates: Iterable[Iterable[int] | None] | None = None
    ) -> list[list[Mention]]:
        """Each sentence's mentions, among its own candidate tags or the whole vocabulary."""
        return list(self.stream(sentences, candidates))

    def stream(
        self, sentences: Sequence[str], candidates: Iterable[Iterable[int] | None] | None = None
    ) -> Iterator[list[Mention]]:
        """The same as a call, one sentence at a time."""
        candidates = repeat(None, len(sentences)) if candidates is None else candidates
        for (words, tags), allowed in zip(tag_words(sentences), candidates, strict=True):
            among = None if allowed is None else set(map(int, allowed))
            yield [
                mention
                for phrase in self._chunker(words, tags)
                for mention in self._mentions(phrase, among, words, tags)
            ]

    def _mentions(
        self, phrase: Phrase, among: Collection[int] | None, words: list[str], word_tags: list[str]
    ) -> list[Mention]:
        span = phrase.start, phrase.end
        if phrase.role is not Role.HEAD:
            if not self._anywhere:
                return []
            tags = self._anywhere.get((spelling_key(phrase.word), phrase.role is Role.VERB), ())
            return [Mention(tag, *span) for tag in tags if among is None or tag in among][:1]
        possible, sure = self._links(phrase.word)
        links = sure if among is None else [link for link in possible if link.tag in among]
        if not links:
            return []
        best, *others = links
        if best.tie is Tie.CLASS and among is not None:
            if self._yields_to_compound(phrase, among, words):
                return []
            is_definite = "the" in words[max(phrase.start - 2, 0) : phrase.start]
            is_one = is_definite or is_single(words, word_tags, phrase.start)
            if phrase.plural or not is_one:  # animals, fruit
                return [Mention(link.tag, *span) for link in links if link.tie is Tie.CLASS]
        also = [link.tag for link in others if self._is_same_thing(best, link)]
        return [Mention(best.tag, *span, tuple(also))]

    def _yields_to_compound(self, phrase: Phrase, among: Collection[int], words: list[str]) -> bool:
        """A computer monitor is part of the laptop only where no candidate is a monitor."""
        first, *rest = words[phrase.start : phrase.end]
        if not rest or first != phrase.word:
            return False
        return any(
            link.tag in among for link in self._links(base_form(" ".join([first, *rest])))[0]
        )

    def _find_links(self, word: str) -> tuple[list[Link], list[Link]]:
        """The tags that a noun can name, best first; and those that it names on its own."""
        shares = {self._ids[tag]: share for tag, share in self.lexicon.usage.get(word, {}).items()}
        links: dict[int, Link] = {}
        for link in self._relations.links(word):
            if link.tie is Tie.SPELLING or (link.likely and shares.get(link.tag, 1)):
                links.setdefault(link.tag, link)
            elif shares.get(link.tag):
                links.setdefault(link.tag, link._replace(tie=max(link.tie, Tie.SHORT_NAME)))
        shares = self._inherited(word) | shares
        for tag, share in shares.items():
            if share:
                links.setdefault(tag, Link(Tie.STAND_IN, 0, tag))
        if word.endswith("ing") and uses(verb := base_form(word, "v"), "v"):  # surfing: surf
            for tag in self._anywhere.get((spelling_key(verb), True), ()):
                links.setdefault(tag, Link(Tie.SYNONYM, 0, tag))

        def rank(link: Link) -> tuple:
            nearest_first = link.distance if link.tie is Tie.KIND else 0
            is_rare = link.tie is not Tie.SPELLING and shares.get(link.tag, 1) < RARE
            return link.tie, is_rare, nearest_first, -shares.get(link.tag, 0), link

        def is_sure(link: Link) -> bool:
            if link.tie is Tie.SPELLING:
                return True
            if link.tag in shares:
                return shares[link.tag] >= (SURE_OF_CLASS if link.tie is Tie.CLASS else SURE)
            return link.tie <= Tie.KIND and self._relations.mostly_names(word, link.tag)

        possible = sorted(links.values(), key=rank)
        return possible, [link for link in possible if is_sure(link)]

    def _index_stand_ins(self) -> dict["Synset", list[tuple[int, float]]]:
        """By sense, the tags that only the captions tie to a word, with their shares."""
        index = defaultdict(list)
        for word, shares in self.lexicon.usage.items():
            linked = {link.tag for link in self._relations.links(word)}
            for name, share in shares.items():
                tag, meant = self._ids[name], self._senses[self._ids[name]]
                for sense in plausible_senses(word) if tag not in linked else ():
                    if meant and sort_of(sense) == sort_of(meant):
                        index[sense].append((tag, share))
        return index

    def _inherited(self, word: str) -> dict[int, float]:
        """If people call the boats ships, a cruise liner is a boat too."""
        above = [kind for sense in plausible_senses(word)[:1] for kind in kinds(sense)]
        return {tag: share for kind in above for tag, share in self._stand_ins.get(kind, ())}

    def _is_same_thing(self, best: Link, other: Link) -> bool:
        if other.tie is Tie.SPELLING:
            return True
        first, second = self._senses[best.tag], self._senses[other.tag]
        if first is None or second is None or other.tag in self._relations.heads:
            return False
        return second in kinds(first) or (other.tie is Tie.CLASS and first in kinds(second))
