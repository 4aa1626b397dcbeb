"""Merge trained models into the one that ships: `python -m tagimp.experiments.ship MODEL...`."""

import sys
from pathlib import Path

import numpy as np

from tagimp.api.model import SHIPPED
from tagimp.store.saved_model import Part, SavedModel, save_model

SMALLEST_HALVED = 4096  # scales and offsets keep their precision


def halved(part: Part) -> Part:
    """`part` with its large arrays in float16. Learners load them back as float32."""
    arrays = {
        name: array.astype(np.float16)
        if array.dtype == np.float32 and array.size >= SMALLEST_HALVED
        else array
        for name, array in part.arrays.items()
    }
    return Part(part.config, arrays)


if __name__ == "__main__":
    models = [SavedModel(Path(folder)) for folder in reversed(sys.argv[1:])]  # the first one wins
    save_model(SHIPPED, {name: halved(model[name]) for model in models for name in model.digests})
