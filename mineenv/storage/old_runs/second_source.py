"""The digest of a class's code that runs of format 2 hold.

Moves cannot replace it: those runs played no fixed games, and a paid agent plays no check.
"""

import dis
import inspect
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, partial
from types import CodeType, MethodType, ModuleType
from typing import Any

from mineenv.plugins.content import closure_of, content_of, digest_of
from mineenv.plugins.sources import class_spec, file_digests, own_bases, users_source


def second_source(cls: type, options: Mapping[str, Any]) -> str:
    revised, unrevised = own_bases(cls)
    neutral = getattr(cls, "neutral_options", ())
    walk = _Walk([*unrevised, *(v for key, v in options.items() if key not in neutral)])
    revisions = {base.__name__: [class_spec(base), vars(base)["revision"]] for base in revised}
    digests = [
        *map(content_of, revisions.values()),
        *file_digests(unrevised, walk.modules).values(),
        *(digest_of(repr(sorted(each)).encode()) for each in walk.definitions.values()),
    ]
    return digest_of(repr(sorted(digests)).encode())


class _Walk:
    """What some values lead to: modules, and the definitions that no module's file holds."""

    def __init__(self, values: Iterable[Any]) -> None:
        self.definitions: dict[str, set[str]] = {}
        self.modules: set[str] = set()
        seen: dict[int, Any] = {}  # keeps each alive, since a freed object's id is given out again
        unread = list(values)
        while unread:
            value = unread.pop()
            if not isinstance(value, str | int | float) and id(value) not in seen:
                seen[id(value)] = value
                unread += self._inside(value)

    def _inside(self, value: Any) -> Iterator[Any]:
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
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
            self.modules.add(value.__module__ or "")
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
            self.modules.update(_operands(value.__code__, "IMPORT_NAME"))

    def _define(self, name: str, value: Any) -> None:
        self.definitions.setdefault(name.rpartition("<locals>.")[2], set()).add(content_of(value))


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
    return "<locals>" in definition.__qualname__ and users_source(module) is not None
