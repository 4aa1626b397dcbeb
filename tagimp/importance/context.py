"""Context features: which tags are linked, and what describes each link (Eq. 2 and 3)."""

import numpy as np
from scipy import sparse

from tagimp.data.ragged import Ragged
from tagimp.importance.cues import AREA, MEAN_TO_CENTRE, NO_BOX, SMALLEST_AREA
from tagimp.importance.design import one_hot
from tagimp.importance.mrf import edge_ends
from tagimp.importance.predictor import Evidence

MOST_LINKED = 18  # the most tags that an image of COCO has
FEWEST_SIGHTINGS = 3
PAIR_FEATURES = 3  # relative size, relative location, and a constant
MOST_COUNTED = 6
COMPANY_FEATURES = MOST_COUNTED + 2


def link_tags(evidence: Evidence, cues: np.ndarray, ids: np.ndarray) -> Ragged:
    """Each graph's slots: an image's scene and its objects from the largest down.

    Past `MOST_LINKED`, a tag is a graph of its own.
    """
    tags = evidence.tags
    slots = np.lexsort((ids, ids < 0, -cues[:, AREA], ~evidence.is_scene, tags.owners))
    places = np.arange(len(slots)) - tags.offsets[tags.owners]
    starts = np.flatnonzero((places == 0) | (places >= MOST_LINKED))
    return Ragged(np.append(starts, len(slots)), slots)


def pair_keys(
    evidence: Evidence, ids: np.ndarray, first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    """A number for the type of each pair of slots, in either order; -1 if a tag is unknown."""
    scene = evidence.is_scene[first]
    a, b = ids[first], ids[second]
    low, high = np.where(scene, b, np.minimum(a, b)), np.where(scene, a, np.maximum(a, b))
    return np.where((a < 0) | (b < 0), -1, (low << 32) + (high << 1) + scene)


def frequent_pairs(evidence: Evidence, cues: np.ndarray, ids: np.ndarray, most: int) -> np.ndarray:
    """The sorted keys of the pair types that get weights of their own."""
    cliques = link_tags(evidence, cues, ids)
    first, second = (cliques.values[end] for end in edge_ends(cliques))
    keys, counts = np.unique(pair_keys(evidence, ids, first, second), return_counts=True)
    leading = np.argsort(-counts, kind="stable")[:most]
    return np.sort(keys[leading[counts[leading] >= FEWEST_SIGHTINGS]])


def edge_width(tags: int, pairs: int) -> int:
    return PAIR_FEATURES * pairs + tags


def edge_features(
    evidence: Evidence,
    cues: np.ndarray,
    ids: np.ndarray,
    cliques: Ragged,
    pairs: np.ndarray,
    tags: int,
    extended: bool,
) -> sparse.csr_array:
    """`Mrf.edges` for the graphs of `link_tags`, given the `pairs` of `frequent_pairs`."""
    ends = edge_ends(cliques)
    first, second = (cliques.values[end] for end in ends)
    keys = pair_keys(evidence, ids, first, second)
    scene = evidence.is_scene[first]
    # A pair's weights run from the lower tag id to the higher, or from the object to the scene.
    backward = scene | (ids[first] > ids[second])
    i, j = np.where(backward, second, first), np.where(backward, first, second)
    size, distance, boxed = cues[:, AREA], cues[:, MEAN_TO_CENTRE], cues[:, NO_BOX] == 0
    relative_size = np.where(scene, size[i], size[i] - size[j])  # Eq. 3 and Eq. 2
    relative_location = (distance[i] - distance[j]) * (boxed[i] & boxed[j] & ~scene)

    width = edge_width(tags, len(pairs))
    damping = (cliques.lengths[cliques.owners[ends[0]]] - 1) ** -0.5

    def term(columns: np.ndarray, known: np.ndarray, value: np.ndarray | float) -> sparse.csr_array:
        return one_hot(np.where(known, columns, -1), 2 * width, value * damping)

    own, known = (
        PAIR_FEATURES * np.searchsorted(pairs, keys) + width * backward,
        np.isin(keys, pairs),
    )
    # The factors bring the features to like spreads, and halve a pair's against a tag's.
    features = term(own, known, 1.5 * relative_size) + term(own + 1, known, 1.5 * relative_location)
    if extended:
        features += term(own + 2, known, 0.5)
        features += term(width - tags + ids[first], ids[first] >= 0, 1)
        features += term(2 * width - tags + ids[second], ids[second] >= 0, 1)
    return features.astype(np.float64)


def company_features(evidence: Evidence, cues: np.ndarray) -> np.ndarray:
    """For each slot, its image's number of tags and its share of their area.

    Importance is a share of the whole, which neither a tag's own cues nor a pair's can tell.
    """
    tags = evidence.tags
    counts = tags.lengths.clip(max=MOST_COUNTED)[tags.owners, None] == 1 + np.arange(MOST_COUNTED)
    share = cues[:, AREA] / tags.like(cues[:, AREA]).sums().clip(SMALLEST_AREA)[tags.owners]
    sizes = np.column_stack([share - 0.4, np.sqrt(share) - 0.55])  # about centred
    return np.column_stack([counts, 3 * sizes * (1 - cues[:, [NO_BOX]])])
