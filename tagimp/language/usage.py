"""What a collection's captions show about which words go with which tags."""

from array import array
from collections import Counter
from collections.abc import Iterator

import numpy as np
from scipy import sparse

from tagimp.data.collection import Collection
from tagimp.language.phrases import Chunker, Role, spelling_key
from tagimp.language.relations import Link, Relations, Tie
from tagimp.language.tagging import tag_words
from tagimp.progress import progress

MIN_IMAGES = 4  # a rarer word is judged by WordNet alone
SUPPORTING_RISK = 4.0  # how much more often a word is said with the tag than without it
REFUTING_RISK = 1.5
COUSIN_PRECISION = 0.4
COMPANION = 0.5


class Usage:
    """Counts of the head nouns in a collection's captions, against its images' tags."""

    def __init__(self, collection: Collection, chunker: Chunker) -> None:
        captions = [caption for record in collection.records for caption in record.captions]
        self.words: dict[str, int] = {}
        columns, offsets = array("i"), array("i", [0])
        for words, tags in progress(tag_words(captions), "Reading captions", len(captions)):
            heads = dict.fromkeys(p.word for p in chunker(words, tags) if p.role is Role.HEAD)
            columns.extend(self.words.setdefault(word, len(self.words)) for word in heads)
            offsets.append(len(columns))
        shape = (len(captions), len(self.words))
        said = sparse.csr_array((np.ones(len(columns), np.float32), columns, offsets), shape)
        counts = [len(record.captions) for record in collection.records]
        image_of = np.repeat(np.arange(len(collection)), counts)
        tagged = collection.matrix()[image_of]

        # Which captions spell out which of their image's tags.
        tag_of = {spelling_key(tag): id_ for id_, tag in enumerate(collection.vocabulary)}
        word_tags = np.array([tag_of.get(spelling_key(word), -1) for word in self.words], int)
        spellings = _indicator(word_tags, len(collection.vocabulary))
        spelt = (said @ spellings).multiply(tagged).minimum(1)

        self.captions = len(captions)
        self.word_images = ((_indicator(image_of, len(collection)).T @ said) > 0).sum(axis=0)
        self.word_captions = said.sum(axis=0)
        self.tag_captions = tagged.sum(axis=0)
        self.spelt_captions = spelt.sum(axis=0)
        self._with_tag = _rows(tagged.T @ said)
        self._with_spelling = _rows(spelt.T @ said)

    def excess(self, tag: int) -> Iterator[tuple[str, float, bool]]:
        """Words typical of `tag`: the share of its captions that they add, and if as companions."""
        names = list(self.words)
        for word, count in self._with_tag[tag].most_common(100):
            share = count / self.tag_captions[tag] - self.word_captions[word] / self.captions
            if share > 0 and self._risk(word, tag, -1) > REFUTING_RISK:
                yield names[word], share, self._is_companion(word, tag)

    def verdicts(self, relations: Relations) -> Iterator[tuple[str, int, float]]:
        """Words and tags, with the share of the word's captions that have the tag; 0 if refuted."""
        for name, word in self.words.items():
            if self.word_images[word] < MIN_IMAGES:
                continue
            links = [x for x in relations.links(name, cousins=True) if x.tie is not Tie.SPELLING]
            held = {link.tag: link for link in reversed(links) if self._holds(word, link)}
            best = max(held, key=lambda tag: self._precision(word, tag, 0), default=None)
            for tag, link in held.items():
                if link.tie is not Tie.COUSIN or tag == best:
                    yield name, tag, max(round(self._precision(word, tag, 0), 2), 0.01)
            for tag in {link.tag for link in links if link.likely} - set(held):
                yield name, tag, 0.0

    def _holds(self, word: int, link: Link) -> bool:
        tag = link.tag
        if link.tie not in (Tie.CLASS, Tie.SHORT_NAME) and self._is_companion(word, tag):
            return False
        if link.likely:
            return self._risk(word, tag, +1) >= REFUTING_RISK
        if link.tie is Tie.COUSIN and self._precision(word, tag, -1) < COUSIN_PRECISION:
            return False
        return self._risk(word, tag, -1) >= SUPPORTING_RISK

    def _precision(self, word: int, tag: int, side: int) -> float:
        """The share of the word's captions that have the tag, or its lower or upper bound."""
        share = self._with_tag[tag][word] / self.word_captions[word]
        n, z = self.word_images[word], 1.64 * side  # Wilson; an image's captions count as one
        spread = z * np.sqrt(share * (1 - share) / n + z * z / (4 * n * n))
        return float((share + z * z / (2 * n) + spread) / (1 + z * z / n))

    def _risk(self, word: int, tag: int, side: int) -> float:
        """A bound on P(word | tag) / P(word | no tag)."""
        share, base = self._precision(word, tag, side), self.tag_captions[tag] / self.captions
        if not 0 < base < 1 or share >= 1:
            return np.inf if side > 0 else 0.0
        return share / (1 - share) * (1 - base) / base

    def _is_companion(self, word: int, tag: int) -> bool:
        """Whether captions say the word beside the tag's name (bathroom, toilet), not for it."""
        expected = self._with_tag[tag][word] * self.spelt_captions[tag]
        expected /= max(self.tag_captions[tag], 1)
        beside = self._with_spelling[tag][word]
        return beside >= MIN_IMAGES and beside - np.sqrt(beside) > COMPANION * expected


def _indicator(columns: np.ndarray, width: int) -> sparse.csr_array:
    """A row for each of `columns`, with a one in that column unless it is negative."""
    rows = np.flatnonzero(columns >= 0)
    ones = np.ones(len(rows), np.float32)
    return sparse.csr_array((ones, (rows, columns[rows])), shape=(len(columns), width))


def _rows(matrix: sparse.sparray) -> list[Counter]:
    table = matrix.tolil()
    return [
        Counter(dict(zip(*row, strict=True))) for row in zip(table.rows, table.data, strict=True)
    ]
