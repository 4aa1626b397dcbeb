"""Reading a text file that a user gave."""

from pathlib import Path

from tagimp.errors import TagimpError


def read_bytes(path: Path, max_megabytes: int) -> bytes:
    try:
        if path.stat().st_size > max_megabytes * 10**6:
            raise TagimpError(f"{path} is larger than the limit of {max_megabytes} MB")
        return path.read_bytes()
    except OSError as error:
        raise TagimpError(f"cannot read {path}: {error.strerror}") from None


def decode(content: bytes, path: Path) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise TagimpError(f"{path}, line {line}: not UTF-8 text; save it as UTF-8") from None
