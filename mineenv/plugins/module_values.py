"""Carries what a program has set in its modules, as in `config.DEPTH = 3`, to the workers."""

import pickle
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import IOBase
from types import ModuleType
from typing import Any

from mineenv.plugins.content import PRIVATE, content_of

Values = dict[str, dict[str, bytes]]  # pickles, by module, and then by `name` or `Class.name`


def pickled_values(modules: Iterable[str]) -> Values:
    import cloudpickle

    values: Values = {}
    for module, name, value in module_values(modules):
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


def module_values(modules: Iterable[str]) -> Iterator[tuple[str, str, Any]]:
    """The data in those modules that the program imported itself, and in their classes."""
    for module in sorted(m for m in modules if m in sys.modules and not m.startswith(PRIVATE)):
        found = {k: v for k, v in vars(sys.modules[module]).items() if not k.startswith("__")}
        for name, cls in list(found.items()):
            if isinstance(cls, type) and cls.__module__ == module:
                found |= {f"{name}.{k}": v for k, v in vars(cls).items() if not k.startswith("_")}
        for name, value in found.items():
            is_code = isinstance(value, ModuleType | type) or hasattr(type(value), "__get__")
            is_patch = is_code and getattr(value, "__module__", "") == "__main__"
            if is_patch or not (is_code or isinstance(value, IOBase)):
                yield module, name, value
