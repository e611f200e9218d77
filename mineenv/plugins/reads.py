"""Watches which of a user's files some code opens, through Python's audit events."""

import os
import re
import sys
import sysconfig
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.util import source_from_cache
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from mineenv.plugins.content import digest_of, file_digest
from mineenv.support.clock import off_the_clock

OURS = ("mineenv", "mineenv_agents")
_SYSTEM = "/proc /sys /dev /etc /bin /lib /usr/bin /usr/lib /usr/share /usr/local/share /System"
_WRITES = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_SPAWNS = {"subprocess.Popen", "os.system", "os.posix_spawn"}
_EVENTS = {"open", "os.rename", "sqlite3.connect", "ctypes.dlopen", "socket.connect", *_SPAWNS}
_EVENTS.add("http.client.send")  # on a connection that is open already


class Offline(BaseException):
    """Raised in place of a connection. It is no Exception, so that no client tries again."""


@dataclass
class Reads:
    files: set[tuple[str, str]] = field(default_factory=set)  # each path with what it held
    written: set[str] = field(default_factory=set)
    writable: set[str] = field(default_factory=set)  # opened for both, as a database is
    spawned: bool = False  # whether it started a process, whose files cannot be seen
    connected: bool = False

    def update(self, other: "Reads") -> None:
        for name, value in vars(other).items():
            vars(self)[name] |= value


class _Watch(NamedTuple):
    thread: int
    reads: Reads
    is_offline: bool
    spawns: list[int | None]  # the machine's count of connections as each process was started


_watches: dict[object, _Watch] = {}


@contextmanager
def watching(reads: Reads, offline: bool = False) -> Iterator[Reads]:
    """Records what this thread does, and what helper threads with no watch of their own do."""
    _add_hook()
    spawns: list[int | None] = []
    _watches[key := object()] = _Watch(threading.get_ident(), reads, offline, spawns)
    try:
        yield reads
    finally:
        del _watches[key]
        if spawns:  # such as `curl`, whose connections only the system can count
            before, now = spawns[0], _connections_made()
            reads.connected |= before is None or now is None or now - before >= len(spawns)


def _connections_made() -> int | None:
    with suppress(OSError):
        found = re.search(rb"Tcp:(?: -?\d+){4} (\d+)", Path("/proc/net/snmp").read_bytes())
        return int(found[1]) if found else None
    return None


@cache
def _add_hook() -> None:
    sys.addaudithook(_hear)


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or not (watches := list(_watches.values())):
        return
    thread = threading.get_ident()
    own = [watch for watch in watches if watch.thread == thread]
    if not own and thread == threading.main_thread().ident:
        return
    _, reads, offline, spawns = (own or watches)[-1]
    if event in ("socket.connect", "http.client.send"):
        if event != "socket.connect" or isinstance(arguments[1], tuple):  # not a local pipe
            reads.connected = True
            if offline and own:
                arguments[0].close()
                raise Offline("A check may not reach a server")
    elif _is_users_doing(frame := sys._getframe(1)):
        if event in _SPAWNS:
            reads.spawned = True
            spawns.append(spawns[0] if spawns else _connections_made())
            with suppress(TypeError):
                for word in _words(arguments):
                    with suppress(OSError, ValueError):
                        _note_file(reads, event, (word,), False)
        else:
            with suppress(OSError, TypeError, ValueError):  # no file, as the caller will find
                _note_file(reads, event, arguments, _is_importer(frame))


def _note_file(reads: Reads, event: str, arguments: tuple[Any, ...], is_import: bool) -> None:
    path = os.fsdecode(arguments[event == "os.rename"])
    if is_import and path.endswith(".pyc"):
        path = source_from_cache(path)
    if not is_users_file(path := os.path.abspath(path)):  # noqa: PTH100
        return
    flags = arguments[2] if event == "open" else 0
    if flags & _WRITES or event == "os.rename":
        reads.written.add(path)
    elif path not in reads.written:
        reads.files.add((path, digest_now(path)))
        if flags & os.O_RDWR or event == "sqlite3.connect":
            reads.writable.add(path)


def _words(arguments: tuple[Any, ...]) -> list[str]:
    """Of a command. Those that name files count as read."""
    command = arguments[len(arguments) > 1]
    words = map(os.fsdecode, command if isinstance(command, list | tuple) else [command])
    return [part for word in words for part in (word, *re.split(r"[\s=]", word))]


def _is_importer(frame: FrameType) -> bool:
    return frame.f_code.co_filename.startswith("<frozen importlib")


def _is_users_doing(innermost: FrameType) -> bool:
    """Not what we open ourselves, what a traceback quotes, or what a library's import opens."""
    if _is_importer(innermost):
        return True
    frame: FrameType | None = innermost
    through_library = False
    while frame is not None:
        top = str(frame.f_globals.get("__name__")).partition(".")[0]
        if top == "linecache" or _is_importer(frame):
            return False
        if top in OURS:
            return through_library
        if top not in sys.stdlib_module_names:
            if not is_library(frame.f_code.co_filename):
                return True
            through_library = True
        frame = frame.f_back
    return True


@lru_cache(maxsize=4096)
def is_library(path: str | Path) -> bool:
    installed = {"site-packages", "dist-packages"}.intersection(Path(path).parts)
    return bool(installed) or Path(path).is_relative_to(sysconfig.get_path("stdlib"))


@lru_cache(maxsize=4096)
def is_users_file(name: str) -> bool:
    """Not one that differs between machines: the system's, a library's, a cache or a secret."""
    from platformdirs import user_cache_path

    path = Path(name)
    if is_library(path) or path.name.startswith(".") or path.suffix in (".pyc", ".nbi", ".nbc"):
        return False
    system = [
        *map(Path, _SYSTEM.split()),
        *(Path(prefix, "bin") for prefix in (sys.prefix, sys.base_prefix)),
    ]
    system += [Path(__file__).parents[1], *(Path.home() / each for each in (".cache", ".config"))]
    system.append(user_cache_path("mineenv"))
    return "__pycache__" not in path.parts and not any(map(path.is_relative_to, system))


def digest_now(name: str | Path) -> str:
    """What a regular file holds, or OSError."""
    if not (path := Path(name)).is_file():
        raise OSError(f"{path} is no file")
    with off_the_clock():
        return source_digest(path.read_bytes()) if path.suffix == ".py" else file_digest(path)


def source_digest(text: bytes) -> str:
    return digest_of(text.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n"))


def changed_files(reads: Reads) -> list[str]:
    """Those that now hold something else than was read."""
    changed = []
    for path, digest in sorted(reads.files):
        with suppress(OSError):
            if path not in reads.written and digest_now(path) != digest:
                changed.append(path)
    return changed
