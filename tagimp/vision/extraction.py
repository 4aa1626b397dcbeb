"""Per-image work, cached under the picture's content and shared by all stages and commands."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image

from tagimp.data.images import WORKING_SIZE, UnreadablePhotoError, open_photo, picture_key
from tagimp.progress import progress
from tagimp.store.cache import ArrayCache, file_digest


class Extractor(ABC):
    """Turns pictures into named arrays, such as `features` or `boxes`."""

    batch_size = 16
    decode_size = WORKING_SIZE

    @property
    @abstractmethod
    def identity(self) -> str:
        """The model, its preprocessing and its precision: all that changes the arrays."""

    @abstractmethod
    def __call__(self, pictures: Sequence[Image.Image]) -> Mapping[str, Sequence[np.ndarray]]:
        """For each output's name, one array for each picture."""

    def cache(self, output: str) -> ArrayCache:
        return ArrayCache(f"{output} {self.identity}")

    def missing(self, keys: Sequence[str], outputs: Sequence[str]) -> list[int]:
        """The positions of the `keys` for which some output is not cached."""
        caches = [self.cache(output) for output in outputs]
        return [row for row, key in enumerate(keys) if any(key not in cache for cache in caches)]

    def store(
        self, pictures: Sequence[Image.Image], keys: Sequence[str], outputs: Sequence[str]
    ) -> None:
        """Compute one batch and cache its `outputs`."""
        results = self(pictures)
        for output in outputs:
            cache = self.cache(output)
            for key, array in zip(keys, results[output], strict=True):
                cache[key] = array

    def extract(
        self, paths: Sequence[Path], output: str, also: Sequence[str] = ()
    ) -> Iterator[np.ndarray]:
        """Each photo's `output`. What is missing is computed now, and cached with `also`."""
        keys = picture_keys(paths)
        todo = self.missing(keys, [output, *also])
        with progress(None, output, len(todo), "photo") as bar:
            for start in range(0, len(todo), self.batch_size):
                rows = todo[start : start + self.batch_size]
                pictures = [open_photo(paths[row], self.decode_size) for row in rows]
                self.store(pictures, [keys[row] for row in rows], [output, *also])
                bar.update(len(rows))
        cache = self.cache(output)
        return (cache[key] for key in keys)


def picture_keys(paths: Sequence[Path]) -> list[str]:
    """Each photo's `picture_key`. A file whose bytes were seen before is not decoded again."""
    keys = []
    for path in progress(paths, "reading", unit="photo"):
        try:
            status = path.stat()
            keys.append(_picture_key(path, status.st_size, status.st_ctime_ns))
        except OSError as error:
            raise UnreadablePhotoError(f"cannot read {path}: {error.strerror}") from None
    return keys


@lru_cache(maxsize=1 << 18)
def _picture_key(path: Path, size: int, changed: int) -> str:
    known = ArrayCache(f"picture keys {WORKING_SIZE}")
    file_key = file_digest(path)
    if file_key not in known:
        known[file_key] = np.array(picture_key(open_photo(path)))
    return str(known[file_key])
