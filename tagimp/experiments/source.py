"""A hash of the source that some code runs, so that an edit never returns an old result."""

import ast
import importlib.util
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from tagimp.store.cache import digest


def source_digest(names: Iterable[str]) -> str:
    """Hash the modules that define the dotted `names`, and all that they import of their packages.

    Nothing is imported. Comments and layout do not count.
    """
    todo = list(names)
    packages = {name.partition(".")[0] for name in todo} | {"tagimp"}
    digests: dict[Path, str] = {}
    while todo:
        name = todo.pop()
        path = _defining_file(name) if name.partition(".")[0] in packages else None
        if path and path not in digests:
            digests[path], imports = _scan(path, path.stat().st_mtime_ns)
            todo += [_absolute(each, name, path) for each in imports]
    return digest(sorted(digests.values()))


def _defining_file(name: str) -> Path | None:
    """The file of the longest prefix of `name` that is a module."""
    package, *rest = name.split(".")
    spec = getattr(sys.modules.get(package), "__spec__", None) or importlib.util.find_spec(package)
    if spec is None:
        return None
    for root in spec.submodule_search_locations or ():
        for length in range(len(rest), 0, -1):
            module = Path(root, *rest[:length])
            for path in (module.with_suffix(".py"), module / "__init__.py"):
                if path.is_file():
                    return path
    return Path(spec.origin) if spec.origin and spec.origin.endswith(".py") else None


def _absolute(name: str, importer: str, path: Path) -> str:
    """Resolve a relative import, made in the file `path` that defines `importer`."""
    if not name.startswith("."):
        return name
    parts = importer.split(".")
    package = parts[: parts.index(path.parent.name) + 1]
    return importlib.util.resolve_name(name, ".".join(package))


@cache
def _scan(path: Path, modified: int) -> tuple[str, list[str]]:
    tree = ast.parse(path.read_bytes())
    imports = []
    todo: list[ast.AST] = [tree]
    while todo:
        node = todo.pop()
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            prefix = "." * node.level + (f"{node.module}." if node.module else "")
            imports += [prefix + alias.name for alias in node.names]
        elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
            todo += [
                child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr)
            ]
    return digest(ast.dump(tree)), imports
