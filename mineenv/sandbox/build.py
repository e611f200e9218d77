"""Builds CPython as a WebAssembly component, once for each user of a machine.

The component holds the standard library alone, and takes mineenv's own code as its first message.
So a build outlasts upgrades, and with it the seed of text hashes, which each build draws anew.
"""

import atexit
import hashlib
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import zlib
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from mineenv.support.clock import off_the_clock
from mineenv.support.errors import MineenvError
from mineenv.support.files import write_atomically
from mineenv.support.notices import tell

#: What untrusted code is promised.
MODULES = (
    *("abc", "array", "bisect", "cmath", "collections", "contextlib", "copy", "dataclasses"),
    *("decimal", "enum", "fractions", "functools", "graphlib", "hashlib", "heapq", "itertools"),
    *("json", "math", "numbers", "operator", "queue", "random", "re", "statistics", "string"),
    *("struct", "textwrap", "types", "typing", "unicodedata"),
)
# What those import only when they need it, what mineenv uses, and what code imports out of habit.
_OTHER_MODULES = (
    "__future__, annotationlib, ast, _ast_unparse, base64, binascii, collections.abc, copyreg, "
    "datetime, difflib, dis, encodings.ascii, encodings.latin_1, encodings.unicode_escape, "
    "encodings.utf_16, encodings.utf_32, gc, inspect, io, keyword, linecache, logging, marshal, "
    "os, pathlib, pickle, pprint, _pylong, reprlib, sys, time, traceback, warnings, weakref"
)
_WORLD = """package mineenv:sandbox;
world sandbox {
    import ask: func(text: string) -> string;
    export call: func(text: string) -> string;
}"""
_APP = f"""import {", ".join(MODULES)}, {_OTHER_MODULES}, wit_world
names = {{"ask_host": wit_world.ask}}
names["answer"] = lambda code: exec(code, names) or ""
class WitWorld(wit_world.WitWorld):
    def call(self, text):
        return names["answer"](text)
gc.collect()
gc.freeze()
"""
_FOR_WORKERS = "MINEENV_TEMPORARY_SANDBOX"  # or each would make a build of its own
_adopted: list[bytes] = []


@cache
def engine() -> Any:
    import wasmtime

    # Its finalizers fail noisily once Python has begun to take its modules apart.
    atexit.register(setattr, vars(wasmtime)["Managed"], "__del__", lambda self: None)
    config = wasmtime.Config()
    config.consume_fuel, config.max_wasm_stack = True, 1 << 20
    if sys.platform == "darwin":
        config.macos_use_mach_ports = False  # they do not survive a fork
    return wasmtime.Engine(config)


@cache
def component() -> Any:
    """It is machine code, so it is only ever loaded from this user's own cache."""
    from wasmtime.component import Component

    portable, compiled = _paths(_folder())
    try:
        with off_the_clock():
            if loaded := _load(compiled):
                return loaded
            with FileLock(portable.with_suffix(".lock")):
                if loaded := _load(compiled):  # another process had the lock
                    return loaded
                if _adopted and not _is_whole(portable):
                    _keep(portable, _adopted[0])
                tell(f"Building the sandbox in {_folder()}, which takes about half a minute.")
                # The compiler leaves threads, and hundreds of megabytes, in its process.
                command = [sys.executable, "-P", "-m", __name__, str(portable), str(compiled)]
                subprocess.run(command, check=True, capture_output=True, text=True)
            return Component.deserialize_file(engine(), str(compiled))
    except (OSError, subprocess.CalledProcessError) as error:
        cause = (getattr(error, "stderr", "").strip() or str(error)).splitlines()[-1].rstrip(".")
        raise MineenvError(f"Cannot build the sandbox: {cause}. It needs 60 MB free.") from None


def build_in_use() -> bytes | None:
    """What another machine must `adopt` to order sets of texts as this process does."""
    portable = _paths(_folder())[0] if component.cache_info().currsize else None
    return portable.read_bytes() if portable and _is_whole(portable) else None


def adopt(build: bytes | None) -> None:
    """Call it before the sandbox's first use."""
    _adopted[:] = [build] if build else []


def _load(compiled: Path) -> Any:
    from wasmtime import WasmtimeError
    from wasmtime.component import Component

    with suppress(WasmtimeError):  # it was compiled for another processor
        return _is_whole(compiled) and Component.deserialize_file(engine(), str(compiled))
    return None


def _paths(folder: Path) -> tuple[Path, Path]:
    """Of the component, and of its machine code."""
    inputs = _adopted[0] if _adopted else f"{version('componentize-py')}{_WORLD}{_APP}".encode()
    portable = folder / f"{hashlib.sha256(inputs).hexdigest()[:16]}.wasm"
    return portable, portable.with_suffix(f".{version('wasmtime')}-{platform.machine()}")


@cache
def _folder() -> Path:
    """A cache that can neither be used nor written gives way to a temporary one."""
    folder = Path(os.environ.get(_FOR_WORKERS) or user_cache_path("mineenv") / "sandbox")
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        return folder
    if _load(_paths(folder)[1]):
        return folder
    atexit.register(shutil.rmtree, name := tempfile.mkdtemp(), ignore_errors=True)
    os.environ[_FOR_WORKERS] = name
    return Path(name)


def _checksum_file(path: Path) -> Path:
    return path.with_name(f"{path.name}.crc")


def _is_whole(path: Path) -> bool:
    with suppress(OSError):
        return _checksum_file(path).read_bytes() == b"%d" % zlib.crc32(path.read_bytes())
    return False


def _keep(path: Path, data: bytes) -> None:
    write_atomically(path, data)
    write_atomically(_checksum_file(path), b"%d" % zlib.crc32(data))


def _build(portable: Path, compiled: Path) -> None:
    import componentize_py
    from wasmtime.component import Component

    if not _is_whole(portable):
        with tempfile.TemporaryDirectory() as name:
            world, app, built = (Path(name, file) for file in ("world.wit", "app.py", "app.wasm"))
            world.write_text(_WORLD)
            app.write_text(_APP)
            sys.argv[1:] = ["-d", str(world), "componentize", "--stub-wasi", "app"]
            sys.argv += ["-p", name, "-o", str(built)]
            componentize_py.script()
            _keep(portable, built.read_bytes())
    _keep(compiled, bytes(Component(engine(), portable.read_bytes()).serialize()))


if __name__ == "__main__":
    _build(*map(Path, sys.argv[1:]))
