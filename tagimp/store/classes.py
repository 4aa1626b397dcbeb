"""Naming a class in a saved model, and finding it again."""

from importlib import import_module
from typing import TypeVar

from tagimp.errors import TagimpError

T = TypeVar("T")


def class_path(cls: type) -> str:
    return f"{cls.__module__}.{cls.__qualname__}"


def find_class(path: str, base: type[T]) -> type[T]:
    """The class at `path`. Only subclasses of `base` are given, so a model cannot name any code."""
    module, _, name = path.rpartition(".")
    try:
        found = getattr(import_module(module), name)
    except (ImportError, AttributeError, ValueError):
        raise TagimpError(f"the model needs the class {path}, which cannot be imported") from None
    if not (isinstance(found, type) and issubclass(found, base)):
        raise TagimpError(f"the model names {path}, which is not a {base.__name__}")
    return found
