"""Quick judgements of a word by its spelling, which load no tagger and no network."""

import unicodedata
from collections.abc import Iterable

SUGGESTIONS = 3
_PLURALS = ("s", ""), ("es", ""), ("ies", "y")
_LAST_ACCENT = "\u036f"  # the marks of other scripts are parts of their letters


def bare(word: str) -> str:
    """Without accents, spaces and hyphens.

    Example:
        >>> bare("crème-brûlée")
        'cremebrulee'
    """
    letters = unicodedata.normalize("NFD", word)
    return "".join(c for c in letters if c not in " -_.'" and not "\u0300" <= c <= _LAST_ACCENT)


def forms(word: str) -> list[str]:
    """The word, and what its singular or plural may be."""
    singulars = [word.removesuffix(end) + stem for end, stem in _PLURALS if word.endswith(end)]
    return [word, *singulars, f"{word}s"]


def is_plural_pair(first: str, second: str) -> bool:
    """For two `forms` of each other: `dogs` are a `dog`, but `glasses` are not `glass`."""
    from tagimp.language.wordnet import entries

    singular, plural = sorted((first, second), key=len)
    return not entries(plural) and is_english(singular)


def is_english(phrase: str) -> bool:
    """Whether WordNet has each word of a lower-case phrase, apart from the shortest."""
    from tagimp.language.wordnet import entries, wordnet

    def known(word: str) -> bool:
        return any(map(entries, forms(word))) or bool(wordnet().morphy(word))

    words = phrase.replace("-", " ").split()
    return all(
        known(word) for word in words if len(word) > 3 - (len(words) == 1) and word.isalpha()
    )


def close_spellings(word: str, among: Iterable[str], cutoff: float = 0.8) -> list[str]:
    from difflib import get_close_matches

    return get_close_matches(word, among, SUGGESTIONS, cutoff)
