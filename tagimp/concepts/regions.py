"""From scored proposals to detections (section 2.2).

Detections are a `Ragged` with, for each image, rows of concept, score, left, top, right, bottom.
"""

import numpy as np
import torch
from torchvision.ops import batched_nms

from tagimp.data.ragged import Ragged

OVERLAP = 0.3
IMAGES_AT_ONCE = 32


def label_regions(
    boxes: Ragged, scores: np.ndarray, minimum: int = 1, thresholds: np.ndarray | None = None
) -> Ragged:
    """Label each of the `boxes` with its strongest concept, and refine the result.

    Args:
        scores: `(boxes, concepts)`.
        minimum: The paper's md: a concept with fewer proposals in an image is dropped there.
        thresholds: For each concept, the least score that a detection of it may have.
    """
    concepts, best = scores.argmax(axis=1), scores.max(axis=1)
    pairs = boxes.owners * scores.shape[1] + concepts
    _, group, sizes = np.unique(pairs, return_inverse=True, return_counts=True)
    keep = sizes[group] >= minimum
    if thresholds is not None:
        keep &= best >= thresholds[concepts]
    return suppress(boxes.like(np.column_stack([concepts, best, boxes.values])).where(keep))


def suppress(found: Ragged, overlap: float = OVERLAP) -> Ragged:
    """Keep a box if it has under `overlap` with each better kept box of its concept. Best first."""
    rows = torch.from_numpy(found.values.astype(np.float64))
    groups = torch.from_numpy(found.owners) * (int(found.values[:, 0].max(initial=0)) + 1)
    groups += rows[:, 0].long()
    kept = np.concatenate(
        [
            batched_nms(rows[own, 2:], rows[own, 1], groups[own], overlap - 1e-6).numpy()
            + own.start
            for own in _blocks(found)
        ]
    )
    kept = kept[np.argsort(found.owners[kept], kind="stable")]
    lengths = np.bincount(found.owners[kept], minlength=len(found))
    return Ragged.of_lengths(lengths, found.values[kept].astype(np.float32))


def _blocks(found: Ragged) -> list[slice]:
    """Suppression is quadratic, so it takes a few images at a time."""
    starts = found.offsets[:-1:IMAGES_AT_ONCE].tolist()
    return list(map(slice, starts, [*starts[1:], len(found.values)]))


def whole_images(scores: np.ndarray) -> Ragged:
    """The baseline: each concept, with its image-level score, in a box as large as the image."""
    images, concepts = scores.shape
    corners = np.tile([0, 0, 1, 1], (scores.size, 1))
    rows = np.column_stack([np.tile(np.arange(concepts), images), scores.ravel(), corners])
    return Ragged.of_lengths([concepts] * images, rows.astype(np.float32))
