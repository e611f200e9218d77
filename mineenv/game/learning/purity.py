"""Holds a clue to being a function of what it reads: it keeps no state, and draws nothing."""

import builtins
import dis
import functools
import gc
import random
import re
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from numbers import Number
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    GetSetDescriptorType,
    MappingProxyType,
    MemberDescriptorType,
    MethodDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

from mineenv.game.learning.diagrams import NotExact

DRAWS = "it draws at random"
KEEPS_STATE = "it keeps state from one call to the next"

_PURE_MODULES = frozenset(
    re.findall(
        r"\w+",
        """abc array bisect builtins cmath collections copy dataclasses enum fractions functools
        graphlib hashlib heapq itertools json logging math mineenv numbers numpy operator re reprlib
        statistics string struct textwrap types typing unicodedata zlib""",
    )
)
_IMPURE_BUILTINS = {"__import__", "eval", "exec", "globals", "id", "input", "open"}
_CONSTANTS = (
    *(type(None), type(...), Number, str, bytes, range, slice, re.Pattern),
    *(GetSetDescriptorType, MemberDescriptorType, MethodDescriptorType),
)
_CACHE = type(functools.cache(len))
_MOST_OBJECTS = 200_000
_UNSET = object()
_HEAP_TYPE = 1 << 9  # the flag of a class that was made at run time


def unseeded(make: Callable[[Any], Any], stop: Callable[[str], Any]) -> Any:
    """The part, with a seed and generators that call `stop` when they are used.

    A constructor may store its seed, and may keep generators that it seeds with it.
    """
    uses: list[str] = []
    is_built = False

    def spy(name: str) -> Callable[..., Any]:
        def use(self: float, *others: Any) -> Any:
            uses.append(name)
            return stop(DRAWS) if is_built else getattr(float, name)(self, *others)

        return use

    names = [name for name, member in vars(float).items() if callable(member)]
    harmless = ("__new__", "__getattribute__", "__bool__", "__getformat__", "fromhex")
    spies: dict[str, Any] = {name: spy(name) for name in names if name not in harmless}
    # Python reads a subclass of int without calling its methods, so this only passes for one.
    seed = type("Seed", (float,), spies | {"__class__": int})(1)
    shared = random.getstate()
    try:
        part = make(seed)
    except Exception:
        raise NotExact(DRAWS) from None
    fresh = random.Random(1.0).getstate()
    generators = [name for name, value in vars(part).items() if isinstance(value, random.Random)]
    seeded = sum(vars(part)[name].getstate() == fresh for name in generators)
    if (
        uses != ["__hash__"] * seeded
        or random.getstate() != shared
        or _has_drawn_from_own_module(part)
    ):
        raise NotExact(DRAWS)
    is_built = True
    vars(part).update(dict.fromkeys([*generators, "_rng", "_seed"], _Tripwire(stop)))
    vars(part).update({name: _Tripwire(stop) for name, v in vars(part).items() if v is seed})
    return part


def _has_drawn_from_own_module(part: Any) -> bool:
    """A rule in a file runs anew for each game, beside a `random` that has the game's seed."""
    found = vars(sys.modules.get(type(part).__module__, builtins)).get("random")
    draw = vars(found).get("random") if isinstance(found, ModuleType) else found
    stream = getattr(draw, "__self__", None)
    if not isinstance(stream, random.Random) or draw is random.random:
        return False
    return stream.getstate()[1][-1] != random.Random(0).getstate()[1][-1]  # its place in a block


class Unwatched:
    """A stand-in that makes its own checks."""


class _Tripwire(Unwatched):
    """Any other use of it raises, which is not exact either."""

    def __init__(self, stop: Callable[[str], Any]) -> None:
        self._stop = stop

    def _trip(self, *_: Any) -> Any:
        return self._stop(DRAWS)

    __getattr__ = __hash__ = __bool__ = __eq__ = __repr__ = __index__ = __add__ = __radd__ = _trip
    __mul__ = __rmul__ = __xor__ = __rxor__ = __mod__ = __and__ = _trip


class StateWatch:
    """Everything changeable that a part's code can reach, with a copy to compare after each run.

    What it cannot see into, such as a clock, a file or an iterator, raises NotExact.
    """

    def __init__(self, part: Any, *others: Any) -> None:
        self._live: list[Any] = []
        self._copies: list[Any] = []
        self._owners: list[Any] = []
        self._names: list[str] = []
        self._caches: list[Any] = []
        self._classes: list[type] = []
        #: The user's own, with the names that each uses.
        self.functions: dict[Any, list[str]] = {}
        self._seen: dict[int, Any] = {}
        self._part_classes = type(part).__mro__
        for cls in self._part_classes:
            for name, member in list(vars(cls).items()):
                if isinstance(member, functools.cached_property) and not _is_pure(cls.__module__):
                    with suppress(Exception):
                        getattr(part, name)
        self._watch([part, *others])

    def has_changed(self) -> bool:
        """Raises NotExact if a closure's variable or a slot has."""
        if self._owners and _differ(self._attributes(), self._values):
            raise NotExact(KEEPS_STATE)
        return _differ(self._live, self._copies)

    def changes(self) -> list[tuple[Any, Any]]:
        """Each container that has changed, with what it held."""
        return [pair for pair in zip(self._live, self._copies, strict=True) if _differ(*pair)]

    def replace(self, old: Any, new: Any, undo: ExitStack) -> None:
        """Puts `new` in the variables, attributes and defaults that hold `old`, until `undo`."""
        spaces = [each for each in self._live if type(each) is dict]
        spaces += [function.__globals__ for function in self.functions]
        for space in spaces:
            for name in [name for name, value in space.items() if value is old]:
                space[name] = new
                undo.callback(space.__setitem__, name, old)
        places = [*zip(self._owners, self._names, strict=True)]
        places += [(function, "__defaults__") for function in self.functions]
        places += [(c, n) for c in self._classes for n, value in vars(c).items() if value is old]
        for owner, name in places:
            value = getattr(owner, name, None)
            if value is old or (name == "__defaults__" and value):
                now = new if value is old else tuple(new if v is old else v for v in value or ())
                setattr(owner, name, now)
                undo.callback(setattr, owner, name, value)

    def watch_cached_results(self) -> bool:
        """Returns whether there is a cache. A result in one could be a list that is changed."""
        held = gc.get_referents(*self._caches)
        held += [result for each in held if type(each) is dict for result in each.values()]
        self._watch([each for each in held if type(each) is not dict and _is_result(each)])
        return bool(self._caches)

    def _attributes(self) -> list[Any]:
        return [getattr(o, name, _UNSET) for o, name in zip(self._owners, self._names, strict=True)]

    def _watch(self, queue: list[Any]) -> None:
        for value in queue:
            if id(value) not in self._seen:
                self._seen[id(value)] = value
                queue += self._reached_from(value)
            if len(self._seen) > _MOST_OBJECTS:
                raise NotExact("it holds too much data to check")
        self._values = self._attributes()

    def _keep(self, live: Any, copy: Any) -> None:
        self._live.append(live)
        self._copies.append(copy)

    def _attribute(self, owner: Any, name: str) -> Any:
        self._owners.append(owner)
        self._names.append(name)
        with suppress(AttributeError, ValueError):
            return getattr(owner, name)

    def _reached_from(self, value: Any) -> Iterator[Any]:
        cls = type(value)
        if issubclass(cls, Unwatched) or cls is object or cls.__module__ == "logging":
            return
        if isinstance(value, random.Random):
            raise NotExact(DRAWS)
        if isinstance(value, type):
            yield from self._class_members(value)
        elif cls is FunctionType:
            yield from self._function_members(value)
        elif cls is ModuleType:
            _check_module(value.__name__)
        elif cls is _CACHE:
            self._caches.append(value)
            yield value.__wrapped__
        elif cls is functools.cached_property:
            yield value.func
        elif cls in (MethodType, property, staticmethod, classmethod, functools.partial):
            yield from gc.get_referents(value)
        elif cls is BuiltinFunctionType:
            yield value.__self__
        else:
            yield from self._instance_members(value)

    def _instance_members(self, value: Any) -> Iterator[Any]:
        cls = type(value)
        base = next(each for each in cls.__mro__ if _is_library(each))
        if isinstance(value, dict | MappingProxyType):
            self._keep(value, dict(value))
            yield from [*value, *value.values(), getattr(value, "default_factory", None)]
        elif isinstance(value, list | set | deque | bytearray):
            self._keep(value, base(value))
            yield from value
        elif isinstance(value, tuple | frozenset):
            yield from value
        elif base.__name__ in ("ndarray", "array"):
            self._keep(memoryview(value), memoryview(copy := value.__copy__()))
            self._seen[id(copy)] = copy
        elif isinstance(value, Iterator) or not _is_pure(base.__module__):
            raise NotExact(f"it uses a {cls.__name__}, which may change from call to call")
        elif isinstance(value, _CONSTANTS) or (callable(value) and cls is base):
            if cls is base:
                return
        elif cls is base and not hasattr(value, "__dict__") and base.__module__ != "numpy":
            yield from gc.get_referents(value)
        yield cls
        if isinstance(value, SimpleNamespace) or hasattr(value, "__dict__"):
            self._keep(vars(value), dict(vars(value)))
            yield from vars(value).values()
        for each in cls.__mro__:
            for name, member in vars(each).items():
                if type(member) is MemberDescriptorType and not _is_library(each):
                    yield self._attribute(value, name)

    def _class_members(self, cls: type) -> Iterator[Any]:
        if _is_library(cls):
            _check_module(cls.__module__)
            return
        self._keep(vars(cls), dict(vars(cls)))
        self._classes.append(cls)
        yield from cls.__bases__
        for name, member in vars(cls).items():
            if name == "__init__" and cls in self._part_classes:
                continue  # it has run, and `unseeded` has seen what it draws
            is_python = name.startswith("__") and not isinstance(member, FunctionType)
            if not (is_python or name.startswith("__annotate")):
                yield member

    def _function_members(self, function: Any) -> Iterator[Any]:
        module = function.__globals__.get("__name__", "")
        yield from (self._attribute(cell, "cell_contents") for cell in function.__closure__ or ())
        if _is_pure(module):
            return
        yield from (function.__defaults__, function.__kwdefaults__, vars(function))
        codes = [function.__code__]
        for code in codes:
            codes += [each for each in code.co_consts if isinstance(each, CodeType)]
        names = self.functions[function] = sorted({n for code in codes for n in code.co_names})
        if "cache_info" in names:
            raise NotExact(KEEPS_STATE)
        for instruction in (each for code in codes for each in dis.get_instructions(code)):
            name = instruction.argval
            if instruction.opname in ("STORE_GLOBAL", "DELETE_GLOBAL"):
                raise NotExact(KEEPS_STATE)
            if instruction.opname == "IMPORT_NAME":
                _check_module(name, names)
            elif instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                value = function.__globals__.get(name, vars(builtins).get(name))
                if name in _IMPURE_BUILTINS and name not in function.__globals__:
                    raise NotExact(f"it calls {name}()")
                yield from self._module_members(value, names)

    def _module_members(self, value: Any, names: list[str]) -> Iterator[Any]:
        """Of a user's own module, only what the code names."""
        if not isinstance(value, ModuleType):
            yield value
        elif _is_standard(value.__name__):
            _check_module(value.__name__, names)
        else:
            self._keep(vars(value), dict(vars(value)))
            for member in (vars(value)[name] for name in names if name in vars(value)):
                is_inside = type(member) is ModuleType and value.__name__ + "." in member.__name__
                yield from self._module_members(member, names) if is_inside else [member]


def _differ(now: Any, before: Any) -> bool:
    try:
        return bool(now != before)
    except Exception:  # only what was replaced is compared by value
        return True


def _package(module: str) -> str:
    return module.partition(".")[0].lstrip("_")


def _is_pure(module: str) -> bool:
    return _package(module) in _PURE_MODULES and "random" not in module


def _is_standard(module: str) -> bool:
    return _package(module) in _PURE_MODULES or _package(module) in sys.stdlib_module_names


def _is_library(cls: type) -> bool:
    """Whether the module that it names really holds it, as that of a class made by exec may not."""
    home = sys.modules.get(cls.__module__)
    is_compiled = not cls.__flags__ & _HEAP_TYPE
    is_home = is_compiled or cls.__module__ != "builtins" or hasattr(home, cls.__name__)
    return _is_standard(cls.__module__) and is_home


def _is_result(value: Any) -> bool:
    return not callable(value) and type(value).__name__ != "_lru_list_elem"


def _check_module(module: str, names: Any = ()) -> None:
    if "random" in module or "random" in names:
        raise NotExact(DRAWS)
    if not _is_pure(module):
        raise NotExact(f"it uses the module {module}")
