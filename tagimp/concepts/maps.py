"""From a map of each concept over an image's patches to its presence and its boxes."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor, nn

BATCH = 32
TOP_PATCHES = 3
ZERO_SHOT_SCALE = 30
FINE_SIDE = 56
WITHIN_A_MAP = np.stack(
    [np.zeros((3, 3)), ndimage.generate_binary_structure(2, 1), np.zeros((3, 3))]
)
Patches = Callable[[np.ndarray], Tensor]
"""Gives the unit patch vectors of the images at some rows, `(images, rows, columns, d)`."""


def blocks(count: int) -> list[np.ndarray]:
    """The rows of `count` images, in batches whose patches fit in memory."""
    return np.array_split(np.arange(count), -(-count // BATCH))


def zero_shot_presence(patches: Patches, count: int, text: np.ndarray) -> np.ndarray:
    """`presence` with a class for each `text` vector, `(count, classes)`."""
    classes = ZERO_SHOT_SCALE * torch.from_numpy(text).T
    return torch.cat([presence(patches(rows) @ classes) for rows in blocks(count)]).numpy()


def presence(logits: Tensor) -> Tensor:
    """Each class's mean probability in its best patches. `logits`: `(images, ..., classes)`."""
    shares = logits.flatten(1, -2).softmax(-1)
    return shares.topk(min(TOP_PATCHES, shares.shape[1]), dim=1).values.mean(1)


def smoothing(vectors: Tensor, reach: float, likeness: float) -> Tensor:
    """How much each patch borrows from each other: more if near and alike. Rows sum to 1.

    Args:
        vectors: Centred patch vectors, `(images, rows, columns, d)`.
        reach: The Gaussian's deviation, as a share of the picture's side.
    """
    places = torch.cartesian_prod(*(torch.arange(side) / side for side in vectors.shape[1:3]))
    units = nn.functional.normalize(vectors.flatten(1, 2), dim=-1)
    distances = torch.cdist(places, places).to(vectors.device)
    return (likeness * units @ units.mT - (distances / reach) ** 2 / 2).softmax(-1)


def boxes_of_maps(maps: Tensor, levels: Sequence[float]) -> tuple[np.ndarray, np.ndarray]:
    """Boxes round the connected parts of `(maps, rows, columns)` above each share of their peak.

    Returns:
        Each box's map, and rows of quality (0 to 1) and corners. The quality grows with the
        part's share of the mass above its level, and with the box's area, since a small box
        is seldom exact. After the first level, it is a third as much.
    """
    fine = nn.functional.interpolate(maps[None], FINE_SIDE, mode="bilinear")[0]
    heights = (fine / fine.amax((1, 2), keepdim=True)).nan_to_num(1).numpy()
    found = []
    for rank, level in enumerate(levels):
        above = heights > level
        parts, _ = ndimage.label(above, WITHIN_A_MAP)
        spans = np.array(
            [(m.start, x.start, y.start, x.stop, y.stop) for m, y, x in ndimage.find_objects(parts)]
        )
        owners, mass = spans[:, 0], np.bincount(parts[above], heights[above])[1:]
        corners = spans[:, 1:] / FINE_SIDE
        areas = (corners[:, 2:] - corners[:, :2]).prod(axis=1)
        quality = (mass / np.bincount(owners, mass)[owners]) ** 0.5 * areas**0.25
        found.append(np.column_stack([owners, quality / (3 if rank else 1), corners]))
    rows = np.concatenate(found)
    return rows[:, 0].astype(int), rows[:, 1:]
