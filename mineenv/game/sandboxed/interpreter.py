"""Monty interpreters: their limits, their errors, and the few processes that they share.

A live interpreter holds a process, so only the latest few are live. The others wait as dumps, in
memory. A dump is never read from a file, except inside a pickle, which is trusted code anyway.
"""

import atexit
import builtins
import os
import re
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from functools import cache
from importlib.resources import files
from typing import Any

from mineenv.errors import MineenvError, RuleError
from mineenv.game.sandboxed.program import Program, unsupported

SECONDS_A_CALL = 2.0
MEGABYTES = 128
DEEPEST_CALLS = 1000
MOST_LIVE = 8

_COUNTS_CPU = sys.platform == "linux"  # elsewhere Monty has only a wall clock
_POLICY = {"sleep": "zero", "datetime": datetime(2000, 1, 1), "random_start": {"seed": 0}}
_OUTSIDE = re.compile("PermissionError|not supported in this environment")
_GAP = re.compile("monty.* support|ModuleNotFoundError|ImportError", re.IGNORECASE)
_MISSING = re.compile(r"name '(\w+)' is not defined|'(\w+)' object has no attribute '(\w+)'")

#: Held for the whole of a call. A behaviour's call may hold one to the reveal rule.
LOCK = threading.RLock()
_live: dict["Interpreter", Any] = {}  # each one's session, the least recently used first
_inherited: list[Any] = []


class Interpreter:
    """One program's globals. After an error, it only repeats that error."""

    def __init__(self, program: Program, seed: int) -> None:
        self.program, self._seed = program, seed
        self.calls, self.seconds = 0, 0.0
        self.failure = ""
        self._dump: bytes | None = None

    def run(
        self,
        code: str,
        inputs: dict[str, Any] | None = None,
        functions: Mapping[str, Callable[..., Any]] | None = None,
    ) -> Any:
        import pydantic_monty as monty

        with LOCK:
            if self.failure:
                raise RuleError(self.failure)
            try:
                session = self._session()
                pid, self.calls = session.worker_pid, self.calls + 1
                began = _seconds(pid)
                value = session.feed_run(
                    code, inputs=inputs, external_lookup=functions, print_callback=_discard
                )
                self.seconds += _seconds(pid) - began
                return value
            except monty.MontyError as error:
                self.close(_explained(error, self.program))
                raise RuleError(self.failure) from None
            except BaseException:
                self.close(f"Rule {self.program.name} was interrupted. Start a new game.")
                raise

    def close(self, failure: str = "This interpreter is closed.") -> None:
        with LOCK:
            self.failure, self._dump = failure, None
            if (session := _live.pop(self, None)) is not None:
                session.__exit__(None, None, None)

    def __getstate__(self) -> dict[str, Any]:
        with LOCK:
            return vars(self) | ({"_dump": _live[self].dump()} if self in _live else {})

    def _session(self) -> Any:
        if self in _live:
            session = _live[self] = _live.pop(self)
            return session
        while len(_live) >= MOST_LIVE:
            next(iter(_live))._put_away()
        limits = {
            "max_feed_duration_secs": SECONDS_A_CALL,
            "max_memory": MEGABYTES << 20,
            "max_recursion_depth": DEEPEST_CALLS,
            "max_suspensions": 1 << 31,  # the limits on time bound these
        }
        session = _live[self] = _pool().checkout(limits=limits, os_policy=_POLICY).__enter__()
        if self._dump is not None:
            session.load_session(self._dump)
            self._dump = None
        else:
            # The module's stream must differ from that of the part's own generator.
            code = f"{_prelude()}random.seed({self._seed + (1 << 64)})\n{self.program.code}\nNone"
            session.feed_run(code, print_callback=_discard)
        return session

    def _put_away(self) -> None:
        import pydantic_monty as monty

        try:
            self._dump = _live[self].dump()
        except monty.MontyError as error:  # it is this rule's fault, not that of the one waiting
            self.close(_explained(error, self.program))
        else:
            _live.pop(self).__exit__(None, None, None)


@cache
def _prelude() -> str:
    return files(__package__).joinpath("inside.py").read_text(encoding="utf-8")


@cache
def _pool() -> Any:
    import pydantic_monty as monty

    try:
        return monty.Monty(
            max_processes=MOST_LIVE + 1,
            request_timeout=(150 if _COUNTS_CPU else 5) * SECONDS_A_CALL,
            execution_clock="cpu" if _COUNTS_CPU else "wall",
        ).__enter__()
    except (OSError, RuntimeError, monty.MontyError) as error:
        raise MineenvError(
            f"Cannot start the sandbox: {error}. Install pydantic-monty again."
        ) from None


@atexit.register
def _shut_down() -> None:
    if _pool.cache_info().currsize:
        _pool().__exit__(None, None, None)


def _before_fork() -> None:
    """A child must not talk to its parent's processes, so it inherits dumps alone."""
    LOCK.acquire()
    for interpreter in list(_live):
        interpreter._put_away()


def _in_child() -> None:
    if _pool.cache_info().currsize:
        _inherited.append(_pool())  # freeing it would end the parent's processes
        _pool.cache_clear()
    LOCK.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=LOCK.release, after_in_child=_in_child)


def _seconds(pid: int) -> float:
    """The number is Linux's name for a process's CPU clock, as clock_getcpuclockid gives it."""
    if _COUNTS_CPU:
        with suppress(OSError):  # the process has gone, which the next call reports
            return time.clock_gettime(~pid << 3 | 2)
        return 0.0
    return time.monotonic()


def _discard(stream: str, text: str) -> None:
    pass


def _explained(error: Exception, program: Program) -> str:
    import pydantic_monty as monty

    # The rule wrote this text, and it goes to a terminal.
    text = "".join(each if each.isprintable() else " " for each in str(error)[:200]).rstrip(". ")
    first = _prelude().count("\n") + 1
    frames = error.traceback() if isinstance(error, monty.MontyRuntimeError) else []
    lines = [program.lines[f.line - first] for f in frames if f.line - first in program.lines]
    place, rule = f" (line {lines[-1]})" if lines else "", f"Rule {program.name}"
    if text.startswith("TimeoutError") or getattr(error, "timed_out", False):
        return f"{rule} ran for over {SECONDS_A_CALL:g} s in one call{place}. Look for a loop."
    if text.startswith("MemoryError"):
        return f"{rule} needed over {MEGABYTES} MB{place}. Look for something that only grows."
    if text.startswith("RecursionError"):
        return f"{rule} went over {DEEPEST_CALLS:,} calls deep{place}. Use a loop and a queue."
    if isinstance(error, monty.MontyCrashedError):
        return f"{rule} lost its sandbox: {text}."
    if _OUTSIDE.search(text):
        return f"{rule} reached for a file or the system{place}, which no rule may do: {text}."
    if _is_gap(text):
        return str(unsupported(program.name, text + place))
    return f"{rule} failed with {text}{place}."


def _is_gap(text: str) -> bool:
    """Whether Python itself would have run it."""
    if missing := _MISSING.search(text):
        name, owner, member = missing.groups()
        return hasattr(builtins, name) if name else member in dir(vars(builtins).get(owner))
    return bool(_GAP.search(text))
