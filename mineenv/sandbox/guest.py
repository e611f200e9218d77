"""Runs inside an instance, where it answers the host's messages. The host never imports it."""

import ast
import binascii
import builtins
import functools
import gc
import json
import marshal
import random
import sys
import warnings
from collections.abc import Callable
from types import ModuleType, SimpleNamespace
from typing import Any

_ask_host: Callable[[str], str] = globals()["ask_host"]
_FILE = "<source\ud800>"  # no file can have this name, so a syntax error does not try to open one
_objects: dict[int, Any] = {}
_running: list[str] = []
_make: Any = None
_is_watched = False
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_compiled = functools.cache(lambda source: compile(source, _FILE, "exec"))


def answer(text: str) -> str:
    """The first message sets the instance up. Each later one is a list of calls."""
    try:
        message = json.loads(text)
        if _make is None:
            _set_up(*message)
            return "[]"
        answers = []
        for seat, *calls in message:
            for method, arguments in calls:
                if method is None:
                    _objects[seat] = _make(*arguments)
                else:
                    value = getattr(_objects[seat], method)(*arguments)
            answers.append(value)
        return _encode(answers)
    except BaseException as error:
        is_ours = type(error).__module__.startswith("mineenv")
        told = str(error) if is_ours else explain(error)
        return _encode({"type": type(error).__name__, "text": told[:1000]})


def _set_up(modules: dict[str, str], factory: list[str], constants: Any, is_watched: bool) -> None:
    global _make, _is_watched
    _is_watched = is_watched
    sys.path.clear()
    sys.stdout = sys.stderr = SimpleNamespace(write=len, flush=lambda: None)
    warnings.simplefilter("ignore")  # showing one would read a file
    for name, code in modules.items():
        module = sys.modules[name] = ModuleType(name)
        exec(marshal.loads(binascii.a2b_base64(code)), vars(module))
    guest = SimpleNamespace(load=load, parse=parse, ask=ask, watched=watched, explain=explain)
    _make = getattr(sys.modules[factory[0]], factory[1])(guest, *constants)
    gc.freeze()


def load(source: str, names: dict[str, Any], seed: int) -> dict[str, Any]:
    """Runs untrusted source as a new module that starts with `names`, and returns its globals.

    A module among the names is what importing that name gives. `random` starts from `seed`.
    """
    given = {"random": _own_random(seed), **names}

    def own_import(name: str, *rest: Any, **more: Any) -> Any:
        is_given = isinstance(given.get(name), ModuleType)
        return given[name] if is_given else __import__(name, *rest, **more)

    module = sys.modules["source"] = ModuleType("source")  # dataclasses look their module up
    own = vars(builtins).copy()
    own["__import__"], own["hash"] = own_import, _hash
    vars(module).update(given, __builtins__=own)
    exec(_compiled(source), vars(module))
    return vars(module)


def parse(source: str) -> ast.Module:
    return ast.parse(source, _FILE)


def _own_random(seed: int) -> ModuleType:
    module = ModuleType("random")

    def fill(name: str) -> Any:
        """On first use, since most code draws nothing."""

        class Random(random.Random):
            __module__ = "random"

            def seed(self, a: Any = None, version: int = 2) -> None:
                super().seed(stream.getrandbits(64) if a is None else a, version)

        stream = Random(seed)
        del module.__getattr__
        vars(module).update({n: getattr(stream, n) for n in random.__all__ if n.islower()})
        vars(module)["Random"] = Random
        return getattr(module, name)

    vars(module)["__getattr__"] = fill
    return module


def _hash(value: Any) -> int:
    """Rules seed generators with it, so it is a 64-bit CPython's, and a text's never varies."""
    method: Any = type(value).__hash__
    if method is str.__hash__:
        return binascii.crc32(value.encode(errors="replace"))
    if method is int.__hash__:
        size = abs(value) % ((1 << 61) - 1)
        return size if value >= 0 else -2 if size == 1 else -size
    if method is not tuple.__hash__:
        return hash(value)
    mask, word = (1 << 64) - 1, 2870177450012600261  # the constants are xxHash's
    for each in value:
        word = (word + _hash(each) * 14029467366897019727) & mask
        word = (word << 31 & mask | word >> 33) * 11400714785074694791 & mask
    word = (word + (len(value) ^ 2870177450012600261 ^ 3527539)) & mask
    return word - (word >> 63 << 64)


def ask(*arguments: Any) -> Any:
    """Calls the `serve` of the host's call."""
    return json.loads(_ask_host(_encode(["serve", *arguments])))


def watched(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """Each outermost call of the result gets a call's fuel, and `name` is blamed for a failure."""
    if not _is_watched:
        return function

    def call(*arguments: Any, **keywords: Any) -> Any:
        _ask_host(_encode(["run", name, not _running]))
        _running.append(name)
        try:
            return function(*arguments, **keywords)
        finally:
            _running.pop()
            if _running:
                _ask_host(_encode(["run", _running[-1], False]))

    return call


def explain(error: BaseException) -> str:
    """The error on one line, with the line of the untrusted source that raised it."""
    line, frame = getattr(error, "lineno", None), error.__traceback__
    while frame:
        line = frame.tb_lineno if frame.tb_frame.f_code.co_filename == _FILE else line
        frame = frame.tb_next
    text = error.msg if isinstance(error, SyntaxError) else str(error)
    text = "it needed more memory than the sandbox has" if isinstance(error, MemoryError) else text
    text = " ".join(f"{type(error).__name__}: {text[:500]}".split()).rstrip(":.")
    return f"{text} (line {line})" if line else text
