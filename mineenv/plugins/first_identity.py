"""Version 1 of a class's fingerprint, which is all that a run of format 1 holds. It is frozen."""

import ast
import hashlib
import inspect
import sys
from collections.abc import Iterable
from pathlib import Path
from types import CodeType, MethodType
from typing import Any

import numpy as np

from mineenv.plugins.snapshot import FILE_MODULE, PRIVATE, public_name
from mineenv.plugins.sources import closure_of, module_source, names_used

# Python writes these into a class as it is defined, copied or inspected. They are not its code.
_BOOKKEEPING = ("__firstlineno__", "__slotnames__", "__annotations__", "__annotations_cache__")


def _first_name(module: str) -> str:
    """What the module was called before plug-ins had private packages."""
    if public_name(module) == FILE_MODULE and (found := module_source(module)) and found.text:
        return PRIVATE + hashlib.sha256(bytes(found.path) + found.text).hexdigest()[:12]
    return public_name(module)


def files_beside(path: Path, source: bytes) -> dict[str, bytes]:
    """The modules and packages in the folder of `path` that it imports, directly or not."""
    found: dict[str, bytes] = {}
    unread = [source]
    while unread:
        for name in _imported_names(unread.pop()):
            package = path.parent / name
            members = package.rglob("*.py") if (package / "__init__.py").is_file() else []
            for file in [path.parent / f"{name}.py", *members]:
                key = file.relative_to(path.parent).as_posix()
                if key not in found and file != path and file.is_file():
                    found[key] = file.read_bytes()
                    unread.append(found[key])
    return found


def _imported_names(source: bytes) -> set[str]:
    names: set[str] = set()
    try:
        tree = ast.parse(source)
    except SyntaxError:  # never imported, or the plug-in would have failed to load
        return names
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names.update([node.module] if node.module else [alias.name for alias in node.names])
    return {name.split(".")[0] for name in names} - {"mineenv"}


def first_fingerprint(cls: type) -> str:
    """Changes when the code of the class, or of a class that it inherits from, changes.

    A class that sets `revision` vouches for itself: the number stands in for its source.
    """
    digest = hashlib.sha256()
    for base in cls.__mro__:
        if base.__module__.split(".")[0] in ("mineenv", *sys.stdlib_module_names):
            continue
        digest.update(base.__qualname__.encode())
        if vars(base).get("revision") is not None:
            digest.update(f"{_first_name(base.__module__)} {vars(base)['revision']}".encode())
        elif (found := module_source(base.__module__)) and found.text:
            beside = files_beside(found.path, found.text)
            for source in [found.text, *(beside[name] for name in sorted(beside))]:
                digest.update(source.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n"))
        else:
            digest.update(_describe_code(_members(base), {}).encode())
    return digest.hexdigest()[:16]


def _describe_code(value: Any, visited: dict[int, Any]) -> str:
    """Stands in for the source of a class typed into a notebook or a script.

    `visited` keeps what it has met alive, since a freed object's id is given out again.
    """
    if isinstance(value, str | bytes | int | float | Path | range | None):
        return repr(value)
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        return f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
    if isinstance(value, set | frozenset):
        return repr(sorted(_describe_code(item, dict(visited)) for item in value))
    contents = None if id(value) in visited else _contents(value)
    if contents is None:
        return type(value).__name__
    if not isinstance(value, tuple):  # whether equal tuples are one object is up to Python
        visited[id(value)] = value
    return "(" + ",".join(_describe_code(item, visited) for item in contents) + ")"


def _contents(value: Any) -> Iterable[Any] | None:
    """What decides how `value` behaves, if it is a kind of thing that can be looked into."""
    if isinstance(value, staticmethod | classmethod | MethodType):
        return [value.__func__]
    if isinstance(value, property):
        return [value.fget, value.fset]
    if inspect.isclass(value):
        if value.__module__ != "__main__" and "<locals>" not in value.__qualname__:
            return [_first_name(value.__module__), value.__qualname__]
        return [value.__bases__, _members(value)]
    if inspect.isfunction(value):
        if module_source(value.__module__):
            return [value.__code__]
        used = {name: value.__globals__.get(name) for name in names_used(value.__code__)}
        closure = closure_of(value)
        return [value.__code__, value.__defaults__, value.__kwdefaults__, used, closure]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_consts, value.co_names]
    if isinstance(value, dict):
        return value.items()
    return value if isinstance(value, list | tuple) else None


def _members(cls: type) -> list[tuple[str, Any]]:
    return sorted(item for item in vars(cls).items() if item[0] not in _BOOKKEEPING)
