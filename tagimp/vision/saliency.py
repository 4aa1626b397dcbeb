"""Spectral-residual saliency (Hou and Zhang, 2007), and each box's share of it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import fft, ndimage

from tagimp.data.ragged import Ragged
from tagimp.vision.extraction import Extractor

SIDE = 64
BLUR = 2.5


class Saliency(Extractor):
    """`saliency`: a 64×64 map of the stretched picture, from 0 to 255."""

    batch_size = 64

    @property
    def identity(self) -> str:
        return f"spectral residual {SIDE} blur {BLUR} uint8"

    def __call__(self, pictures: Sequence[Image.Image]) -> dict[str, list[np.ndarray]]:
        small = [
            picture.convert("L").resize((SIDE, SIDE), Image.Resampling.BOX) for picture in pictures
        ]
        return {"saliency": list(spectral_residual(np.array(small, np.float32)))}


def spectral_residual(greys: np.ndarray) -> np.ndarray:
    """Keep each picture's phases, and what stands out in its log spectrum."""
    spectrum = fft.fft2(greys)
    log_amplitude = np.log1p(np.abs(spectrum))
    residual = log_amplitude - ndimage.uniform_filter(log_amplitude, (1, 3, 3), mode="wrap")
    # Frequencies that the picture lacks have no phase, so a blank picture gets an even map.
    phase = spectrum / np.abs(spectrum).clip(1)
    maps = ndimage.gaussian_filter(
        np.abs(fft.ifft2(np.exp(residual) * phase)) ** 2, (0, BLUR, BLUR)
    )
    maps += 1e-12
    return np.rint(255 * maps / maps.max(axis=(1, 2), keepdims=True)).astype(np.uint8)


def box_saliency(paths: Sequence[Path], boxes: Ragged) -> np.ndarray:
    """Each box's share of its photo's saliency. Rows of `boxes` end in left, top, right, bottom."""
    shares = np.zeros(len(boxes.values), np.float32)
    boxed = np.flatnonzero(boxes.lengths).tolist()
    # How much of each column and row of the map lies before each corner, and so in each box.
    before = (boxes.values[:, -4:, None] * SIDE - np.arange(SIDE, dtype=np.float32)).clip(0, 1)
    columns, rows = np.abs(before[:, 2:] - before[:, :2]).swapaxes(0, 1)
    maps = Saliency().extract([paths[photo] for photo in boxed], "saliency")
    for photo, saliency in zip(boxed, maps, strict=True):
        own = slice(*boxes.offsets[photo : photo + 2])
        shares[own] = (rows[own] @ saliency * columns[own]).sum(axis=1) / saliency.sum()
    return shares
