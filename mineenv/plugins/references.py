"""What some values refer to, as cloudpickle finds it when it sends them to a worker."""

import dis
import io
from collections import defaultdict
from contextlib import suppress
from enum import Enum
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from mineenv.plugins.content import closure_of, content_of, digest_of, is_plain
from mineenv.plugins.reads import is_library

_NOTHING = str, ()


class References(cloudpickle.Pickler):
    """`modules` go by name. `named` holds what goes whole, as a script's classes and globals do."""

    def __init__(self, values: Any) -> None:
        super().__init__(io.BytesIO())
        self.modules: set[str] = set()
        self.named: defaultdict[str, list[Any]] = defaultdict(list)
        with suppress(RecursionError):
            self.dump(values)

    def definitions(self) -> dict[str, str]:
        """Digests of the code and the numbers. Text and objects, such as a log, may be no part."""
        certain = {
            name: {
                content_of(v)
                for v in values
                if isinstance(v, CodeType | type) or is_plain(v, text=False)
            }
            for name, values in self.named.items()
        }
        return {
            name: digest_of(repr(sorted(each)).encode()) for name, each in certain.items() if each
        }

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type | FunctionType):
            self.modules.add(value.__module__ or "")
            reduced = super().reducer_override(value)
            if reduced is not NotImplemented and len(reduced) > 2:
                self._note_definition(value, reduced[2][isinstance(value, FunctionType)])
            return reduced
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
        elif isinstance(value, CodeType):
            steps = dis.get_instructions(value)
            self.modules.update(step.argval for step in steps if step.opname == "IMPORT_NAME")
            return *_NOTHING, value.co_consts
        elif "__wrapped__" in getattr(value, "__dict__", ()):  # by functools.cache or numba.njit
            return *_NOTHING, value.__wrapped__
        elif not isinstance(value, np.ndarray):
            with suppress(Exception):  # such as a lock, which is fine for an agent that stays here
                reduce = self.dispatch_table.get(type(value), lambda _: value.__reduce_ex__(4))
                if not isinstance(reduced := reduce(value), str):
                    return reduced
        return _NOTHING

    def _note_definition(self, value: Any, state: dict[str, Any]) -> None:
        name = value.__qualname__.rpartition("<locals>.")[2]
        if isinstance(value, type):
            members = state | {m.name: m.value for m in (value if issubclass(value, Enum) else ())}
            found = {
                f"{name}.{k}": v for k, v in members.items() if not k.startswith(("__", "_abc"))
            }
        elif is_library(value.__code__.co_filename):
            return
        else:
            found = dict(zip(value.__code__.co_freevars, closure_of(value), strict=True))
            found |= {k: v for k, v in state["__globals__"].items() if not k.startswith("__")}
            defaults = [value.__defaults__, [*(value.__kwdefaults__ or {}).values()]]
            found |= {name: value, f"{name}'s defaults": defaults}
        for key, each in found.items():
            if not isinstance(each, ModuleType):
                each = getattr(each, "__dict__", {}).get("__wrapped__", each)
                self.named[key].append(each.__code__ if isinstance(each, FunctionType) else each)
