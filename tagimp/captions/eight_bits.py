"""Matrices in a byte a value, with a scale for each row."""

from collections.abc import Mapping

import numpy as np
from torch import Tensor

SCALE = ".row_scale"
FEWEST_VALUES = 20_000  # smaller arrays are left as they are


def compress(arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    small = dict(arrays)
    for name, array in arrays.items():
        if array.ndim == 2 and array.size >= FEWEST_VALUES:
            scale = np.abs(array).max(axis=1, keepdims=True).astype(np.float32).clip(1e-12) / 127
            small |= {name: np.rint(array / scale).astype(np.int8), name + SCALE: scale}
    return small


def expand(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {
        name: tensor * tensors.get(name + SCALE, 1)
        for name, tensor in tensors.items()
        if not name.endswith(SCALE)
    }
