"""The 15 visual cues of a tag (section V-A): size, location and saliency of its boxes."""

from itertools import product

import numpy as np

from tagimp.importance.predictor import Evidence, box_slots

LANDMARKS = ("centre", "vertical mid-line", "horizontal mid-line", "thirds box")
DISTANCES = tuple(f"{kind} to {mark}" for mark in LANDMARKS for kind in ("max", "min", "mean"))
CUE_NAMES = ("area", "log area", *DISTANCES, "no box", "saliency")
AREA, MEAN_TO_CENTRE, NO_BOX = map(CUE_NAMES.index, ("area", "mean to centre", "no box"))
SMALLEST_AREA = 1e-5  # about three pixels of a 640×480 photo
SAMPLES_A_SIDE = 6


def visual_cues(evidence: Evidence) -> np.ndarray:
    """A row of `CUE_NAMES` for each slot; the last is left out if `evidence` has no saliency."""
    slots = len(evidence.tags.values)
    if evidence.boxes is None:
        return pooled_cues(np.zeros((0, 4)), evidence.saliency, np.zeros(0, int), slots)
    return pooled_cues(evidence.boxes.values[:, 1:], evidence.saliency, box_slots(evidence), slots)


def pooled_cues(
    corners: np.ndarray, saliency: np.ndarray | None, groups: np.ndarray, count: int
) -> np.ndarray:
    """The cues of `count` groups of boxes: sizes and saliency add, distances take the minimum.

    A group with no box has the flag, and zeros.
    """
    boxed = np.bincount(groups, minlength=count) > 0
    area = np.bincount(groups, box_areas(corners), count)
    distances = np.full((count, len(DISTANCES)), np.inf, np.float32)
    np.minimum.at(distances, groups, box_distances(corners))
    distances[~boxed] = 0
    columns = [area, np.log(area.clip(SMALLEST_AREA)) * boxed, distances, ~boxed]
    if saliency is not None:
        columns.append(np.bincount(groups, saliency, count))
    return np.column_stack(columns).astype(np.float32)


def box_areas(corners: np.ndarray) -> np.ndarray:
    return np.abs(corners[:, 2:] - corners[:, :2]).prod(axis=1)


def box_distances(corners: np.ndarray) -> np.ndarray:
    """The `DISTANCES` from the points of each box. Means are taken over a grid of points."""
    start, end = corners[:, :2].T - 0.5, corners[:, 2:].T - 0.5
    # Each signed distance grows with |x| and |y|, so these two points give its range.
    least = _signed_distances(*np.maximum(np.maximum(start, -end), 0))
    most = _signed_distances(*np.maximum(np.abs(start), np.abs(end)))
    steps = (np.arange(SAMPLES_A_SIDE, dtype=np.float32) + 0.5) / SAMPLES_A_SIDE
    xs, ys = np.abs(start[:, None] + steps[:, None] * (end - start)[:, None])
    mean = sum(np.abs(_signed_distances(x, y)) for x, y in product(xs, ys)) / SAMPLES_A_SIDE**2
    table = np.stack([np.maximum(-least, most), np.maximum(least, -most).clip(0), mean], axis=1)
    return table.reshape(len(DISTANCES), len(corners)).T.astype(np.float32)


def _signed_distances(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """To each landmark, from points at (±x, ±y) from the centre; negative in the thirds box."""
    past_x, past_y = x - 1 / 6, y - 1 / 6
    outside = np.sqrt(past_x.clip(0) ** 2 + past_y.clip(0) ** 2)
    inside = np.maximum(past_x, past_y).clip(max=0)
    return np.stack([np.sqrt(x * x + y * y), x, y, outside + inside])
