"""Carries what a program has set in its modules, as in `config.DEPTH = 3`, to the workers."""

import pickle
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import IOBase
from types import ModuleType
from typing import Any

import numpy as np

from mineenv.plugins.content import content_of

Values = dict[str, dict[str, bytes]]  # pickles, by module, and then by `name` or `Class.name`


def pickled_values(modules: Iterable[str]) -> Values:
    import cloudpickle

    values: Values = {}
    for module, name, value in _values(modules):
        with suppress(Exception):  # such as a lock, which the worker's own import makes
            values.setdefault(module, {})[name] = cloudpickle.dumps(value)
    return values


def restore(module: ModuleType, values: dict[str, bytes]) -> None:
    """Sets only what differs from the fresh import, since other code may hold on to the rest."""
    for name, pickled in values.items():
        owner, _, key = name.rpartition(".")
        with suppress(Exception):
            holder, value = getattr(module, owner) if owner else module, pickle.loads(pickled)
            if content_of(vars(holder).get(key, module)) != content_of(value):
                setattr(holder, key, value)


def plain_values(modules: Iterable[str]) -> dict[str, Any]:
    """Numbers, text, arrays and containers of them, by their dotted names."""
    return {f"{module}.{name}": v for module, name, v in _values(modules) if _is_plain(v)}


def _values(modules: Iterable[str]) -> Iterator[tuple[str, str, Any]]:
    """All in these loaded modules and their classes, but what `def`, `class` and `import` made."""
    for module in sorted(sys.modules.keys() & set(modules)):
        found = {k: v for k, v in vars(sys.modules[module]).items() if not k.startswith("__")}
        for name, cls in list(found.items()):
            if isinstance(cls, type) and cls.__module__ == module:
                found |= {f"{name}.{k}": v for k, v in vars(cls).items() if not k.startswith("_")}
        for name, value in found.items():
            is_code = isinstance(value, ModuleType | type) or hasattr(type(value), "__get__")
            is_patch = is_code and getattr(value, "__module__", "") == "__main__"
            if is_patch or not (is_code or isinstance(value, IOBase)):
                yield module, name, value


def _is_plain(value: Any, depth: int = 6) -> bool:
    if type(value) in (dict, list, tuple, set, frozenset):
        items = [*value, *value.values()] if type(value) is dict else value
        return depth > 0 and all(_is_plain(item, depth - 1) for item in items)
    if type(value) is np.ndarray or isinstance(value, np.generic):
        return not value.dtype.hasobject
    return type(value) in (bool, int, float, str, type(None))
