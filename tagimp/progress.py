"""Progress bars, on stderr and only for work that lasts."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(
    items: Iterable[T] | None, label: str, total: int | None = None, unit: str = "it"
) -> "tqdm[T]":
    """Wrap `items` in a bar that appears after a second, when stderr is a terminal."""
    return tqdm(items, desc=label, total=total, unit=unit, delay=1, leave=False, disable=None)
