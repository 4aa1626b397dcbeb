"""What each concept means, and the tag search that finds its candidate images."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tagimp.data.tags import tag_key
from tagimp.errors import TagimpError
from tagimp.language.lexicon import Lexicon
from tagimp.language.phrases import spelling_key
from tagimp.language.senses import kinds
from tagimp.language.wordnet import SENSE_NAME, find_sense, synonyms

MOST_NAMED = 12
log = logging.getLogger(__name__)


class Concept(NamedTuple):
    """`name` is as the user gave it, `word` is how a tag spells it, and `sense` is WordNet's."""

    name: str
    word: str
    sense: str | None


def resolve(names: Sequence[str] | None, lexicon: Lexicon) -> list[Concept]:
    """The concepts called `names`, which are words or senses; by default, the lexicon's tags.

    Example:
        >>> resolve(["Basin.n.03"], Lexicon((), ()))
        [Concept(name='basin.n.03', word='basin', sense='basin.n.03')]
    """
    known = dict(zip(lexicon.vocabulary, lexicon.senses, strict=True))
    concepts, unknown = [], []
    for name in known if names is None else filter(None, dict.fromkeys(map(tag_key, names))):
        if name in known:
            concepts.append(Concept(name, name, known[name]))
        elif not SENSE_NAME.fullmatch(name):
            concepts.append(Concept(name, name, Lexicon.choose([name]).senses[0]))
        elif sense := find_sense(name):
            concepts.append(Concept(name, name.rsplit(".", 2)[0].replace("_", " "), sense.name()))
        else:
            unknown.append(name)
    if not concepts:
        raise TagimpError(
            f"WordNet 3.0 has no sense {listed(unknown)}" if unknown else "no concept is named"
        )
    if unknown:
        log.warning("Left out, since WordNet 3.0 has no such sense: %s", listed(unknown))
    if lacking := [concept.name for concept in concepts if concept.sense is None]:
        log.warning("Known by spelling alone, since WordNet has no such noun: %s", listed(lacking))
    return concepts


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more


def naming_tags(lexicon: Lexicon, concepts: Sequence[Concept]) -> sparse.csr_array:
    """Which tags a search for each concept finds: its word, synonyms and kinds. `(tags, concepts)`.

    Two senses of one word both find that word: telling them apart is left to the pixels.
    """
    by_word, by_kind = defaultdict(set), defaultdict(set)
    for tag, (names, sense) in enumerate(zip(lexicon.spellings(), lexicon.synsets(), strict=True)):
        for name in names:
            by_word[spelling_key(name)].add(tag)
        for kind in kinds(sense) if sense else ():
            by_kind[kind.name()].add(tag)
    found = sparse.lil_array((len(lexicon.vocabulary), len(concepts)), dtype=np.float32)
    for column, concept in enumerate(concepts):
        sense = find_sense(concept.sense) if concept.sense else None
        words = [concept.word, *(synonyms(sense) if sense and concept.word != concept.name else ())]
        tags = by_kind[concept.sense].union(*(by_word[spelling_key(word)] for word in words))
        found[sorted(tags), column] = 1
    return found.tocsr()


def add_false_tags(
    tagged: np.ndarray, truth: np.ndarray, wrong_share: float, rng: np.random.Generator
) -> np.ndarray:
    """Tag random negatives until `wrong_share` of a concept's candidates are wrong.

    At most a quarter of its negatives are used. All three arrays are `(images, concepts)`.
    """
    right, wrong = (tagged & truth).sum(axis=0), (tagged & ~truth).sum(axis=0)
    wanted = np.minimum(right * wrong_share / (1 - wrong_share), (~truth).sum(axis=0) / 4)
    return tagged | top(rng.random(tagged.shape), ~tagged & ~truth, np.floor(wanted) - wrong)


def top(scores: np.ndarray, among: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Mark the `counts` highest scores in each column, of those that `among` marks."""
    marked = np.zeros(among.shape, bool)
    for column, count in enumerate(np.maximum(counts, 0).astype(int)):
        rows = np.flatnonzero(among[:, column])
        marked[rows[np.argsort(-scores[rows, column], kind="stable")[:count]], column] = True
    return marked
