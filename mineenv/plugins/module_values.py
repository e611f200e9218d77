"""Carries what a program has set in its modules, as in `config.DEPTH = 3`, to the workers."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from types import ModuleType
from typing import Any

import numpy as np

from mineenv.plugins.content import content_of

Values = dict[str, dict[str, Any]]  # by module, and then by `name` or `name.attribute`


def values_of(modules: Iterable[str]) -> Values:
    """The plain data in these loaded modules, and in their own classes and objects."""
    loaded = {name: sys.modules[name] for name in modules if name in sys.modules}
    values: Values = {}
    for module_name, module in loaded.items():
        found = {name: value for name, value in vars(module).items() if not name.startswith("__")}
        for name, holder in list(found.items()):
            cls = holder if isinstance(holder, type) else type(holder)
            if cls.__module__ in (*loaded, "types", "argparse"):
                members = getattr(holder, "__dict__", {}).items()
                found |= {f"{name}.{key}": v for key, v in members if not key.startswith("_")}
        values[module_name] = {name: value for name, value in found.items() if _is_plain(value)}
    return values


def restore(module: ModuleType, values: dict[str, Any]) -> None:
    for name, value in values.items():
        owner, _, key = name.rpartition(".")
        with suppress(AttributeError):  # a frozen object
            holder = getattr(module, owner) if owner else module
            if content_of(getattr(holder, key, module)) != content_of(value):
                setattr(holder, key, value)


def _is_plain(value: Any, depth: int = 6) -> bool:
    if type(value) in (dict, list, tuple, set, frozenset):
        items = [*value, *value.values()] if type(value) is dict else value
        return depth > 0 and all(_is_plain(item, depth - 1) for item in items)
    if type(value) is np.ndarray or isinstance(value, np.generic):
        return not value.dtype.hasobject
    return type(value) in (bool, int, float, str, type(None))
