"""The redundant keywords that people add to a tag."""

from tagimp.language.lexicon import Lexicon
from tagimp.language.wordnet import ancestors, synonyms


def relatives(lexicon: Lexicon, steps: int) -> list[dict[str, int]]:
    """For each tag, its synonyms (0 steps up) and its ancestors' names, with their steps up."""
    found = []
    for tag, sense in zip(lexicon.vocabulary, lexicon.synsets(), strict=True):
        words = dict.fromkeys(synonyms(sense)[:4], 0) if sense else {}
        for ancestor, distance in ancestors(sense).items() if sense else ():
            if distance <= steps:
                words.setdefault(synonyms(ancestor)[0], distance)
        found.append({word: distance for word, distance in words.items() if word != tag})
    return found
