"""Which tag each class of a detector stands for."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from tagimp.language.lexicon import Lexicon
from tagimp.language.matcher import Matcher


def tag_ids_of_classes(classes: Sequence[str], vocabulary: Sequence[str]) -> np.ndarray:
    """Each class's tag id, or -1: `airplane` finds `aeroplane`, and `dog` finds `animal`."""
    return _tag_ids(tuple(classes), tuple(vocabulary))


@cache
def _tag_ids(classes: tuple[str, ...], vocabulary: tuple[str, ...]) -> np.ndarray:
    mentions = Matcher(Lexicon.choose(vocabulary))([f"There is a {name}." for name in classes])
    return np.array(
        [
            vocabulary.index(name) if name in vocabulary else named[-1].tag if named else -1
            for name, named in zip(classes, mentions, strict=True)
        ]
    )
