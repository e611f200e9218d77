"""The code behind a user's class: to tell when it changed, and to send it to workers."""

import dis
import inspect
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property, partial
from pathlib import Path
from types import CodeType, MethodType, ModuleType
from typing import Any

from mineenv.plugins.content import PRIVATE, content_of, digest_of, public_name
from mineenv.plugins.reads import OURS, is_library, source_digest
from mineenv.plugins.snapshot import (
    FILE_MODULE,
    IMPORTER,
    Snapshot,
    Source,
    gather,
    home_of,
    imports_of,
    source_in,
)
from mineenv.support.notices import tell

IN_SCRIPT, REVISION_OF = "the definition of ", "the revision of "
# For each module that Python itself imported: its spec, which a reload replaces, and its source.
_first_seen: dict[str, tuple[Any, Source]] = {}


def module_source(name: str) -> Source | None:
    """The text that a loaded module runs, which its file may no longer hold."""
    if name in IMPORTER.sources:
        return IMPORTER.sources[name]
    module = sys.modules.get(name)
    file = getattr(module, "__file__", None)
    if name == "__main__" or not file or not file.endswith(".py"):
        return None
    spec, path = getattr(module, "__spec__", None), Path(file)
    now = Source(path, path.read_bytes()) if path.is_file() else None
    if name not in _first_seen or _first_seen[name][0] is not spec:
        if now is None:
            return None
        _first_seen[name] = spec, now
    if now and now != _first_seen[name][1]:
        _tell_stale(now)
    return _first_seen[name][1]


@cache
def _tell_stale(source: Source) -> None:
    tell(f"{source.path} has changed since Python imported it. The old code plays until a reload.")


def class_spec(cls: type) -> str:
    """The `file.py:Class` or `module:Class` that loads a class again."""
    name = public_name(cls.__module__)
    where = IMPORTER.sources[cls.__module__].path if name == FILE_MODULE else name
    return f"{where}:{cls.__qualname__}"


def is_built_in(cls: type) -> bool:
    return cls.__module__.partition(".")[0] in OURS


def code_of(
    cls: type, options: Mapping[str, Any] | None = None, movable: bool = False
) -> dict[str, str]:
    """A digest of each file and definition that the class and its options run, by a plain name.

    A class's `revision` replaces its source. Unless `movable`, its file's path then counts too.
    """
    code, unrevised = {}, []
    for base in cls.__mro__:
        if base.__module__.partition(".")[0] in ("mineenv", *sys.stdlib_module_names):
            continue
        if (revision := vars(base).get("revision")) is not None:
            where = base.__name__ if movable else class_spec(base)
            code[REVISION_OF + base.__name__] = content_of([where, revision])
        else:
            unrevised.append(base)
    neutral = getattr(cls, "neutral_options", ())
    reach = _Reach([*unrevised, *(v for key, v in (options or {}).items() if key not in neutral)])
    installed = {base.__module__: module_source(base.__module__) for base in unrevised}
    for name, source in sorted((installed | reach.snapshot).items()):
        if source and source.text is not None:
            depth = public_name(name).count(".") + (2 if source.folder else 1)
            shown = "/".join(source.path.parts[-depth:])
            code[f"{shown} ({name})" if shown in code else shown] = source_digest(source.text)
    for name, contents in reach.definitions.items():
        code[IN_SCRIPT + name] = digest_of(repr(sorted(contents)).encode())
    return code


def fingerprint(code: Mapping[str, str]) -> str:
    """One digest for all of `code_of`. A file may be renamed or moved."""
    return digest_of(repr(sorted(code.values())).encode())


def snapshot_of(values: Iterable[Any]) -> Snapshot:
    """The user's modules that these classes and objects need in another process."""
    return _Reach(values).snapshot


class _Reach:
    """What some values lead to: modules, and the definitions that no module's file holds.

    Those come from a script, a notebook or a function's body, and are known by their content.
    Moves cannot stand in for that: a paid agent plays no check, and runs of format 2 hold this.
    """

    def __init__(self, values: Iterable[Any]) -> None:
        self.definitions: dict[str, set[str]] = {}
        self._modules: set[str] = set()
        seen: dict[int, Any] = {}  # keeps each alive, since a freed object's id is given out again
        unread = list(values)
        while unread:
            value = unread.pop()
            if not isinstance(value, str | int | float) and id(value) not in seen:
                seen[id(value)] = value
                unread += self._inside(value)

    @cached_property
    def snapshot(self) -> Snapshot:
        packages = {name.partition(".")[0] for name in self._modules if name.startswith(PRIVATE)}
        private = {k: v for k, v in IMPORTER.sources.items() if k.partition(".")[0] in packages}
        names = {name for name in self._modules if not name.startswith(PRIVATE)}
        for name, source in private.items():
            package = name.partition(".")[0]
            imported = imports_of(public_name(name), source)
            names |= {n for n in imported if f"{package}.{n.partition('.')[0]}" not in private}
        found = gather(names, _users_source)
        for name in list(found):  # a module can be loaded without its package, as pytest's are
            while (name := name.rpartition(".")[0]) and name not in found:
                found[name] = Source(Path(name), None)
        return private | found

    def _inside(self, value: Any) -> Iterator[Any]:
        if isinstance(value, ModuleType):
            self._modules.add(value.__name__)
        elif isinstance(value, Mapping):
            yield from value.values()
        elif isinstance(value, list | tuple | set | frozenset):
            yield from (type(value), *value)
        elif isinstance(value, staticmethod | classmethod | MethodType):
            yield from (value.__func__, getattr(value, "__self__", None))
        elif isinstance(value, property):
            yield from (value.fget, value.fset)
        elif isinstance(value, partial | cached_property):
            yield from (value.func, getattr(value, "args", ()), getattr(value, "keywords", ()))
        elif inspect.isclass(value) or inspect.isfunction(value):
            self._modules.add(value.__module__ or "")
            yield from self._inside_definition(value)
        else:
            yield type(value)
            held = getattr(value, "__dict__", {})
            if "__wrapped__" in held:  # by functools.cache or numba.njit
                yield held["__wrapped__"]
            elif _in_script(type(value)):
                yield held

    def _inside_definition(self, value: Any) -> Iterator[Any]:
        if inspect.isclass(value):
            yield from value.__bases__
        if not _in_script(value):
            return
        if inspect.isclass(value):
            members = {k: v for k, v in vars(value).items() if _is_behaviour(k, v)}
            self._define(value.__qualname__, [value.__bases__, sorted(members.items())])
            yield members
            return
        self._define(value.__qualname__, value)
        yield from (value.__defaults__, value.__kwdefaults__, closure_of(value))
        if not _has_file(value.__module__):
            for name in _operands(value.__code__, "LOAD_GLOBAL", "LOAD_NAME"):
                if name in value.__globals__ and not name.startswith("__"):
                    self._define(name, value.__globals__[name])
                    yield value.__globals__[name]
            self._modules.update(_operands(value.__code__, "IMPORT_NAME"))

    def _define(self, name: str, value: Any) -> None:
        self.definitions.setdefault(name.rpartition("<locals>.")[2], set()).add(content_of(value))


def closure_of(function: Any) -> list[Any]:
    return [cell.cell_contents for cell in function.__closure__ or ()]


def _operands(code: CodeType, *operations: str) -> Iterator[str]:
    """Unlike `co_names`, this tells the global `rng` from the attribute in `self.rng`."""
    for step in dis.get_instructions(code):
        if step.opname in operations:
            yield step.argval
        elif isinstance(step.argval, CodeType):
            yield from _operands(step.argval, *operations)


def _is_behaviour(name: str, member: Any) -> bool:
    """Python writes other names with underscores into a class as it is defined, copied or used."""
    is_method = inspect.isfunction(member) or isinstance(member, staticmethod | classmethod)
    return is_method or not name.startswith(("__", "_abc_"))


def _has_file(module: str | None) -> bool:
    if module in sys.builtin_module_names:
        return True
    return module != "__main__" and hasattr(sys.modules.get(module or ""), "__file__")


def _in_script(definition: Any) -> bool:
    module = definition.__module__
    if not _has_file(module):
        is_compiled = inspect.isclass(definition) and not definition.__flags__ & (1 << 9)
        return not is_compiled
    return "<locals>" in definition.__qualname__ and _users_source(module) is not None


def _users_source(name: str) -> Source | None:
    top = name.partition(".")[0]
    if top in (*OURS, "__main__") or not top.isidentifier():
        return None
    if file := getattr(sys.modules.get(name), "__file__", None):
        return None if is_library(file) else module_source(name)
    home = home_of(top)
    return source_in(home, name) if home else None


def shared_modules(snapshot: Snapshot) -> list[str]:
    """Those that the user's program imported itself, and so may have changed."""
    return [name for name in snapshot if not name.startswith(PRIVATE)]
