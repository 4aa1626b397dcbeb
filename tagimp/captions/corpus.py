"""Captions as a captioner reads them: words, and then word ids."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagimp.data.ragged import Ragged
from tagimp.language.tagging import split_words

BOUNDARY, UNKNOWN = 0, 1  # the first both begins and ends a sentence
MARKS = ("<boundary>", "<unknown>")


def plain_words(sentence: str) -> list[str]:
    """Lower-case words, without punctuation.

    Example:
        >>> plain_words("A man's hot-dog, uneaten.")
        ['a', 'man', "'s", 'hot', 'dog', 'uneaten']
    """
    return [word for word in split_words(sentence) if word[-1].isalnum()]


def as_sentence(words: Sequence[str]) -> str:
    """Example:
    >>> as_sentence(["a", "man", "'s", "dog"])
    "A man's dog."
    """
    text = " ".join(words).replace(" 's", "'s")
    return f"{text[:1].upper()}{text[1:]}."


@dataclass(frozen=True, eq=False)
class CaptionedImages:
    """What a captioner learns from.

    Attributes:
        captions: Each image's captions.
        features: The backbone's unit vectors, `(images, d)`; None where there are no pixels.
        vocabulary: The tags.
        tags: Each image's tag ids.
        importance: Each slot's measured importance, if the captioner needs it.
        text: Gives words' vectors in the space of `features`, if the backbone has such.
    """

    captions: Sequence[Sequence[str]]
    features: np.ndarray | None
    vocabulary: tuple[str, ...]
    tags: Ragged
    importance: np.ndarray | None = None
    text: Callable[[Sequence[str]], np.ndarray] | None = None

    @cached_property
    def sentences(self) -> list[list[str]]:
        """The words of every caption, image after image."""
        return [plain_words(caption) for image in self.captions for caption in image]

    @cached_property
    def owners(self) -> np.ndarray:
        """The image of each of `sentences`."""
        return np.repeat(np.arange(len(self.captions)), [len(each) for each in self.captions])


def choose_words(sentences: Iterable[Sequence[str]], fewest_uses: int, most: int) -> list[str]:
    """The marks, and then the commonest words. A word's id is its position."""
    counts = Counter(word for words in sentences for word in words).most_common(most)
    return [*MARKS, *(word for word, count in counts if count >= fewest_uses)]


def encode(sentences: Sequence[Sequence[str]], words: Sequence[str], longest: int) -> Ragged:
    """The ids to predict: a sentence's first `longest` words and, if that is all, its end."""
    ids = {word: index for index, word in enumerate(words)}
    rows = [
        [ids.get(word, UNKNOWN) for word in each[:longest]] + [BOUNDARY] * (len(each) <= longest)
        for each in sentences
    ]
    return Ragged.of(rows, np.int64)
