"""The identities that runs of formats 1 and 2 hold.

Each new run stores these too, so that it can be compared with an old one.
"""

import ast
import hashlib
import inspect
import os
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import is_dataclass
from pathlib import Path
from types import CodeType, MethodType
from typing import Any

import numpy as np

from mineenv.agent.registry import ResolvedAgent
from mineenv.game.mechanic.identity import imported_parts, settings_of
from mineenv.game.mechanic.mechanic import Mechanic
from mineenv.game.mechanic.parts.options import options_of
from mineenv.game.mechanic.specs import label_of
from mineenv.plugins.content import PRIVATE, closure_of, content_of, file_digest, public_name
from mineenv.plugins.snapshot import FILE_MODULE
from mineenv.plugins.sources import is_built_in, module_source
from mineenv.plugins.specs import deciding_options, format_value, join_spec, parameters, split_spec
from mineenv.storage.folders import files_in
from mineenv.storage.manifest import StoredSeries
from mineenv.storage.old_runs.second_source import second_source

_FILES_OF = "the files of option "
# Python writes these into a class as it is defined, copied or inspected. They are not its code.
_BOOKKEEPING = ("__firstlineno__", "__slotnames__", "__annotations__", "__annotations_cache__")


def old_identities(agent: ResolvedAgent, mechanic: Mechanic) -> dict[str, Any]:
    """The fields of a `StoredSeries` that hold them."""
    known = parameters(agent.cls)
    options = {
        key: f"file {file_digest(v)}" if isinstance(v, Path) and v.is_file() else format_value(v)
        for key, v in agent.options.items()
        if key not in agent.cls.neutral_options
        and (key not in known or format_value(v) != format_value(known[key].default))
    }
    name, source = agent.cls.__qualname__, second_source(agent.cls, agent.options)
    files = _file_contents(agent.cls, agent.options)
    return {
        "agent_identity": {
            "class": name,
            "source": _first_fingerprint(agent.cls),
            "options": options,
        },
        "agent_parts": agent.settings(content_of) | {"source": source} | files,
        "mechanic_identity": _first_identity(mechanic),
        "mechanic_parts": _second_identity(mechanic),
    }


def old_agent_change(old: StoredSeries, new: StoredSeries) -> str:
    before, now = old.agent_parts, new.agent_parts
    if before is None or now is None:
        before, now = (
            {f"option {key}": value for key, value in first["options"].items()}
            | {"source": first["source"]}
            for first in (old.agent_identity, new.agent_identity)
        )
    for key in sorted(before | now):
        if (was := before.get(key, "unset")) == (to := now.get(key, "unset")):
            continue
        if key == "source":
            return "its source has changed"
        if not key.startswith(_FILES_OF):
            return f"it has changed in its {key}, from {was} to {to}"
        if key in before:  # files that were not there at the start are the agent's output
            return f"{key} have changed"
    return ""


def take_source(old: StoredSeries, new: StoredSeries) -> bool:
    """Whether it was another."""
    was, old.agent_identity["source"] = old.agent_identity["source"], new.agent_identity["source"]
    if old.agent_parts and new.agent_parts:
        old.agent_parts["source"] = new.agent_parts["source"]
    return bool(was != new.agent_identity["source"])


def old_mechanic_change(old: StoredSeries, mechanic: Mechanic) -> str:
    if (before := old.mechanic_parts) is None:
        is_same = old.mechanic_identity == _first_identity(mechanic)
        return "" if is_same else "its source or options have changed"
    now = _second_identity(mechanic)
    keys = [key for key in before | now if before.get(key) != now.get(key)]
    return f"its {', '.join(keys)} has changed" if keys else ""


def current_spec(series: StoredSeries) -> str:
    """Its mechanic's. In a run of format 1, quotes belong to their value."""
    spec = series.mechanic_spec
    return spec if series.mechanic_parts else join_spec(*split_spec(spec, quotes=False))


def stored_label(agent: ResolvedAgent, stored: Collection[str], asked: Collection[str]) -> str:
    """In a run of format 1, agents with one name are labelled by their whole specs."""
    is_by_spec = agent.label not in stored and agent.spec in stored and agent.spec not in asked
    return agent.spec if is_by_spec else agent.label


def _second_identity(mechanic: Mechanic) -> dict[str, str]:
    identity = settings_of(mechanic)
    for key, part in imported_parts(mechanic).items():
        owner = type(part), options_of(part)
        identity[f"{key} source"] = second_source(*owner)
        identity |= {f"{key} ({what})": held for what, held in _file_contents(*owner).items()}
    return identity


def _file_contents(cls: type, options: Mapping[str, Any]) -> dict[str, str]:
    kinds = os.PathLike if is_built_in(cls) else os.PathLike | str
    named = {
        name: files
        for name, value in deciding_options(cls, options).items()
        if (files := [file for path in _paths(value, kinds) for file in files_in(path)])
    }
    to_run = cls.files_to_run(options) if hasattr(cls, "files_to_run") else {}
    named |= {name: list(files_in(path)) for name, path in to_run.items()}
    return {_FILES_OF + name: content_of(files) for name, files in named.items()}


def _paths(value: Any, kinds: Any, depth: int = 4) -> Iterator[Path]:
    if isinstance(value, kinds):
        with suppress(OSError, RuntimeError):  # most text is no path
            if (path := Path(value).expanduser()).exists():
                yield path
    elif depth:
        if is_dataclass(value) and not inspect.isclass(value):
            value = getattr(value, "__dict__", {})
        items = value.values() if isinstance(value, Mapping) else value
        for item in items if isinstance(value, Mapping | list | tuple) else ():
            yield from _paths(item, kinds, depth - 1)


def _first_identity(mechanic: Mechanic) -> str:
    """The label, with fingerprints."""
    revised = [
        f"{key} {n}" for key, n in settings_of(mechanic).items() if key.endswith(" revision")
    ]
    label = label_of(mechanic, lambda cls: f"{cls.__name__}@{_first_fingerprint(cls)}")
    return ", ".join([label, *revised])


def _first_name(module: str) -> str:
    """What the module was called before plug-ins had private packages."""
    if public_name(module) == FILE_MODULE and (found := module_source(module)) and found.text:
        return PRIVATE + hashlib.sha256(bytes(found.path) + found.text).hexdigest()[:12]
    return public_name(module)


def _files_beside(path: Path, source: bytes) -> dict[str, bytes]:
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


def _first_fingerprint(cls: type) -> str:
    """Changes when the code of the class, or of a class that it inherits from, changes.

    A class's `revision` replaces its source.
    """
    digest = hashlib.sha256()
    for base in cls.__mro__:
        if base.__module__.split(".")[0] in ("mineenv", *sys.stdlib_module_names):
            continue
        digest.update(base.__qualname__.encode())
        if vars(base).get("revision") is not None:
            digest.update(f"{_first_name(base.__module__)} {vars(base)['revision']}".encode())
        elif (found := module_source(base.__module__)) and found.text:
            beside = _files_beside(found.path, found.text)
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
        used = {name: value.__globals__.get(name) for name in _names_used(value.__code__)}
        closure = closure_of(value)
        return [value.__code__, value.__defaults__, value.__kwdefaults__, used, closure]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_consts, value.co_names]
    if isinstance(value, dict):
        return value.items()
    return value if isinstance(value, list | tuple) else None


def _members(cls: type) -> list[tuple[str, Any]]:
    return sorted(item for item in vars(cls).items() if item[0] not in _BOOKKEEPING)


def _names_used(code: CodeType) -> list[str]:
    nested = [each for each in code.co_consts if isinstance(each, CodeType)]
    return [*code.co_names, *(name for each in nested for name in _names_used(each))]
