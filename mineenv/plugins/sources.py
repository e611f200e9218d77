"""The source files behind a user's class: to tell when it changed, and to send it to workers."""

import ast
import hashlib
import inspect
import sys
from pathlib import Path
from types import CodeType
from typing import Any


def module_source(module_name: str) -> tuple[Path, bytes] | None:
    module = sys.modules.get(module_name)
    file = getattr(module, "__file__", None)
    if module_name == "__main__" or not file or not file.endswith(".py"):
        return None
    return Path(file), getattr(module, "__plugin_source__", None) or Path(file).read_bytes()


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


def fingerprint(cls: type) -> str:
    """Changes when the code of the class, or of a class that it inherits from, changes.

    A class that sets `revision` vouches for itself: the number stands in for its source.
    """
    digest = hashlib.sha256()
    for base in cls.__mro__:
        if base.__module__.split(".")[0] in ("mineenv", *sys.stdlib_module_names):
            continue
        digest.update(base.__qualname__.encode())
        if vars(base).get("revision") is not None:
            digest.update(f"{base.__module__} {vars(base)['revision']}".encode())
        elif found := module_source(base.__module__):
            beside = files_beside(*found)
            for source in [found[1], *(beside[name] for name in sorted(beside))]:
                digest.update(source.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n"))
        else:
            members = {k: v for k, v in vars(base).items() if k != "__firstlineno__"}
            digest.update(_describe_code(members, set()).encode())
    return digest.hexdigest()[:16]


def _describe_code(value: Any, visited: set[int]) -> str:
    """Stands in for the source of a class typed into a notebook or a script."""
    value = getattr(value, "__func__", value)
    if inspect.isfunction(value) and id(value) not in visited:
        visited.add(id(value))
        if module_source(value.__module__):
            return _describe_code(value.__code__, visited)
        used = {name: value.__globals__.get(name) for name in value.__code__.co_names}
        closure = [cell.cell_contents for cell in value.__closure__ or ()]
        return _describe_code([value.__code__, value.__defaults__, used, closure], visited)
    if isinstance(value, CodeType):
        return value.co_code.hex() + _describe_code([value.co_consts, value.co_names], visited)
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        return "(" + ",".join(_describe_code(item, visited) for item in value) + ")"
    return repr(value) if isinstance(value, str | int | float | None) else type(value).__name__
