"""Which tags are linked, and the context features of each link (Eq. 2 and 3)."""

import numpy as np
from scipy import sparse

from tagimp.data.ragged import Ragged
from tagimp.importance.cues import AREA, MEAN_TO_CENTRE, NO_BOX
from tagimp.importance.design import one_hot
from tagimp.importance.mrf import edge_ends
from tagimp.importance.predictor import Evidence

MOST_LINKED = 18  # the most tags that an image of COCO has
FEWEST_SIGHTINGS = 3
PAIR_FEATURES, SHARED_FEATURES = 3, 6
OPT = dict(shared=1, pairbias=1, pair=1, tag=1, norm=0.5, size=3)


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
    return SHARED_FEATURES + tags + PAIR_FEATURES * pairs


def edge_features(
    evidence: Evidence,
    cues: np.ndarray,
    ids: np.ndarray,
    cliques: Ragged,
    tags: int,
    pairs: np.ndarray,
) -> sparse.csr_array:
    """`Mrf.edges` for the graphs of `link_tags`."""
    ends = edge_ends(cliques)
    first, second = (cliques.values[end] for end in ends)
    scene = evidence.is_scene[first]
    both_boxed = (cues[first, NO_BOX] == 0) & (cues[second, NO_BOX] == 0) & ~scene
    area, distance = OPT["size"] * cues[:, AREA], OPT["size"] * cues[:, MEAN_TO_CENTRE]
    size = np.where(scene, area[second], area[first] - area[second])  # Eq. 3 and Eq. 2
    place = (distance[first] - distance[second]) * both_boxed
    links = cliques.lengths[cliques.owners[ends[0]]] - 1
    scale = links ** -OPT["norm"]

    keys = pair_keys(evidence, ids, first, second)
    pair = np.where(np.isin(keys, pairs), np.searchsorted(pairs, keys), -1)
    backward = scene | (ids[first] > ids[second])  # a pair's own weights go by tag id
    sign = np.where(backward & ~scene, -1, 1)
    width = edge_width(tags, len(pairs))
    # Objects of one size have no order, and then the shared weights count both ways alike.
    tied = (size == 0) & ~scene
    terms = [
        (3 * scene, OPT["shared"] * np.where(tied, 0.5, 1)),
        (np.where(tied, width, -1), OPT["shared"] * 0.5),
        (3 * scene + 1, OPT["shared"] * size),
        (3 * scene + 2, OPT["shared"] * place),
        (np.where(ids[first] < 0, -1, SHARED_FEATURES + ids[first]), OPT["tag"]),
        (np.where(ids[second] < 0, -1, width + SHARED_FEATURES + ids[second]), OPT["tag"]),
    ]
    own = SHARED_FEATURES + tags + PAIR_FEATURES * pair + width * backward
    for offset, value in enumerate(
        (OPT["pairbias"], OPT["pair"] * sign * size, OPT["pair"] * sign * place)
    ):
        terms.append((np.where(pair < 0, -1, own + offset), value))
    features = sum(one_hot(columns, 2 * width, values * scale) for columns, values in terms)
    return features.astype(np.float64)
