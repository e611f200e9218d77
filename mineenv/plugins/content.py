"""Tells options apart by what they hold."""

import enum
import hashlib
import inspect
from collections.abc import Mapping
from dataclasses import is_dataclass
from functools import lru_cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np

PRIVATE = "_mineenv_plugin_"  # starts the name of a plug-in's own package
_LONGEST_SHOWN = 60


def public_name(module: str) -> str:
    return module.partition(".")[2] if module.startswith(PRIVATE) else module


def content_of(value: Any) -> str:
    """Equal for two values only if they hold the same. A short value stands for itself."""
    text = _spelled_out(value, ())
    return (
        text
        if len(text) <= _LONGEST_SHOWN
        else f"{type(value).__name__} {digest_of(text.encode())}"
    )


def _spelled_out(value: Any, within: tuple[int, ...]) -> str:
    """`within` holds the containers around `value`, so that one which holds itself has an end."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, str | bytes | int | float | enum.Enum | None):
        return repr(value)
    if isinstance(value, Path):
        return f"file {file_digest(value)}" if value.is_file() else f"path {value}"
    if hasattr(type(value), "detach") and hasattr(type(value), "__array__"):  # a PyTorch tensor
        value = value.detach().cpu().double().numpy()
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return f"array {value.dtype} {value.shape} {digest_of(value.tobytes())}"
    if id(value) in within:
        return "itself"
    within = (*within, id(value))
    if isinstance(value, Mapping):
        pairs = (f"{_spelled_out(k, within)}: {_spelled_out(v, within)}" for k, v in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, set | frozenset):
        return "{" + ", ".join(sorted(_spelled_out(item, within) for item in value)) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(_spelled_out(item, within) for item in value) + "]"
    if value is inspect.Parameter.empty:
        return "no value"
    return _object(value, within)


def _object(value: Any, within: tuple[int, ...]) -> str:
    """By its kind and its state. A pickle's bytes would differ from one process to the next."""
    if inspect.isfunction(value):
        parts: Any = [value.__code__, value.__defaults__, value.__kwdefaults__, closure_of(value)]
    elif isinstance(value, CodeType):
        parts = [value.co_code, value.co_consts, value.co_names]
    elif isinstance(value, type | ModuleType):
        return public_name(value.__name__)
    elif isinstance(value, staticmethod | classmethod):
        parts = [value.__func__]
    elif isinstance(value, property):
        parts = [value.fget, value.fset]
    elif "__wrapped__" in getattr(value, "__dict__", ()):  # by functools.cache or numba.njit
        parts = [value.__wrapped__]
    else:
        try:
            reduced = value.__reduce_ex__(4)
        except Exception:  # such as a lock or an open file, which holds nothing to tell apart
            return type(value).__name__
        if isinstance(reduced, str):  # a global, such as a NumPy function
            return reduced
        parts = [*reduced[1:3], *(list(items) for items in reduced[3:5] if items)]
    return f"{type(value).__name__}{_spelled_out(parts, within)}"


def closure_of(function: Any) -> list[Any]:
    return [cell.cell_contents for cell in function.__closure__ or ()]


def is_plain(value: Any, text: bool = True, depth: int = 6) -> bool:
    """Numbers, arrays and perhaps text, in containers or in simple objects."""
    if isinstance(value, np.ndarray | np.generic):
        return not value.dtype.hasobject
    if isinstance(value, int | float | str | enum.Enum | None):
        return text or not isinstance(value, str)
    if is_dataclass(type(value)) or type(value).__name__.endswith("Namespace"):
        value = getattr(value, "__dict__", value)
    items = value.values() if isinstance(value, dict) else value
    is_container = isinstance(value, dict | list | tuple | set | frozenset)
    return is_container and depth > 0 and all(is_plain(item, text, depth - 1) for item in items)


def option_content(value: Any) -> str:
    """A path stands for its name alone, since its folder may move. Its file counts as one read."""
    return f"path {value.name}" if isinstance(value, Path) else content_of(value)


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def file_digest(path: Path) -> str:
    """A large file is read again only once it has been touched."""
    status = path.stat()
    # Times are too coarse to tell two quick writes apart, and small files are the quick ones.
    digest = _file_digest.__wrapped__ if status.st_size < 1 << 16 else _file_digest
    return digest(path.absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=4096)
def _file_digest(path: Path, *stamp: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
