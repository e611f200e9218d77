"""Monty interpreters: their limits, their errors, and the few processes that they share.

A live interpreter holds a process, so only the latest few are live. The others wait as dumps, in
memory. A dump is never read from a file, except inside a pickle, which is trusted code anyway.
"""

import atexit
import builtins
import ctypes
import os
import re
import sys
import threading
from functools import cache
from importlib.resources import files
from typing import Any

from mineenv.game.mechanic.sandboxed.program import Program, unsupported
from mineenv.game.mechanic.sandboxed.sessions import Failure, Relay, Reveal, Sessions
from mineenv.support.errors import MineenvError, RuleError

SECONDS_A_CALL = 2.0
MEGABYTES = 128
DEEPEST_CALLS = 1000
MOST_LIVE = 8

_OUTSIDE = re.compile("PermissionError|not supported in this environment")
_GAP = re.compile(
    "monty.* support|ModuleNotFoundError|ImportError|attribute '__dict__'"
    "|type object '_me_(heapq|operator|string)'|cannot create 'object'",
    re.IGNORECASE,
)
_MISSING = re.compile(r"name '(\w+)' is not defined|'(\w+)' object has no attribute '(\w+)'")

#: Held for the whole of a call. A behaviour's call may hold one to the reveal rule.
LOCK = threading.RLock()
_live: dict["Interpreter", None] = {}  # the least recently used first
_needs_relay = False


class Interpreter:
    """One program's globals. After an error, it only repeats that error."""

    def __init__(self, program: Program, seed: int) -> None:
        self.program, self._seed = program, seed
        self.calls, self.seconds = 0, 0.0
        self.failure = ""
        self._dump: bytes | None = None

    def run(self, code: str, inputs: dict[str, Any] | None = None, reveal: Reveal = None) -> Any:
        with LOCK:
            if self.failure:
                raise RuleError(self.failure)
            try:
                self._make_live()
                value, seconds = _sessions().request("run", id(self), code, inputs, reveal=reveal)
            except Failure as failure:
                self.close(_explained(failure, self.program))
                raise RuleError(self.failure) from None
            except BaseException:
                self.close(f"Rule {self.program.name} was interrupted. Start a new game.")
                raise
            self.calls += 1
            self.seconds += seconds
            return value

    def close(self, failure: str = "This interpreter is closed.") -> None:
        with LOCK:
            self.failure, self._dump = failure, None
            self._release()

    def __getstate__(self) -> dict[str, Any]:
        with LOCK:
            if self in _live:
                self._put_away()
            return vars(self).copy()

    def _make_live(self) -> None:
        if self in _live:
            _live[self] = _live.pop(self)
            return
        while len(_live) >= MOST_LIVE:
            next(iter(_live))._put_away()
        limits = {
            "max_feed_duration_secs": SECONDS_A_CALL,
            "max_memory": MEGABYTES << 20,
            "max_recursion_depth": DEEPEST_CALLS,
            "max_suspensions": 1 << 31,  # the limits on time bound these
        }
        sessions, dump = _sessions(), self._dump
        _live[self] = self._dump = None
        sessions.request("open", id(self), limits, dump)
        if dump is None:
            # The module's stream must differ from that of the part's own generator.
            code = f"{_prelude()}random.seed({self._seed + (1 << 64)})\n{self.program.code}\nNone"
            sessions.request("run", id(self), code, None)

    def _put_away(self) -> None:
        try:
            self._dump = _sessions().request("dump", id(self))
        except Failure as failure:  # it is this rule's fault, not that of the one waiting
            self.failure = _explained(failure, self.program)
        self._release()

    def _release(self) -> None:
        if self in _live:
            del _live[self]
            _sessions().request("close", id(self))


@cache
def _prelude() -> str:
    return files(__package__).joinpath("inside.py").read_text(encoding="utf-8")


@cache
def _sessions() -> Sessions | Relay:
    try:
        return (Relay if _needs_relay else Sessions)(MOST_LIVE)
    except Exception as error:
        raise MineenvError(
            f"Cannot start the sandbox: {error}. Install pydantic-monty again."
        ) from None


@atexit.register
def _shut_down() -> None:
    if _sessions.cache_info().currsize:
        _sessions().shut_down()


def _before_fork() -> None:
    """A child must not talk to its parent's processes, so it inherits dumps alone."""
    LOCK.acquire()
    for interpreter in list(_live):
        interpreter._put_away()


def _in_child() -> None:
    global _needs_relay
    _needs_relay = "pydantic_monty" in sys.modules
    if _sessions.cache_info().currsize:
        # It is never freed, even at exit, since that would end the parent's processes.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(_sessions()))
        _sessions.cache_clear()
    LOCK.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=LOCK.release, after_in_child=_in_child)


def _explained(failure: Failure, program: Program) -> str:
    text, frames, has_crashed = failure.args
    # The rule wrote this text, and it goes to a terminal.
    is_gap = _is_gap(text)
    text = text.replace("type object '_me_", "module '")
    text = "".join(each if each.isprintable() else " " for each in text).rstrip(". ")
    first = _prelude().count("\n") + 1
    lines = [program.lines[line - first] for line in frames if line - first in program.lines]
    place, rule = f" (line {lines[-1]})" if lines else "", f"Rule {program.name}"
    if text.startswith("TimeoutError"):
        return f"{rule} ran for over {SECONDS_A_CALL:g} s in one call{place}. Look for a loop."
    if text.startswith("MemoryError"):
        return f"{rule} needed over {MEGABYTES} MB{place}. Look for something that only grows."
    if text.startswith("RecursionError"):
        return f"{rule} went over {DEEPEST_CALLS:,} calls deep{place}. Use a loop and a queue."
    if has_crashed:
        return f"{rule} lost its sandbox: {text}."
    if _OUTSIDE.search(text):
        return f"{rule} reached for a file or the system{place}, which no rule may do: {text}."
    if is_gap:
        return str(unsupported(program.name, text + place))
    return f"{rule} failed with {text}{place}."


def _is_gap(text: str) -> bool:
    """Whether Python itself would have run it."""
    if _GAP.search(text):
        return True
    if missing := _MISSING.search(text):
        name, owner, member = missing.groups()
        return hasattr(builtins, name) if name else member in dir(vars(builtins).get(owner))
    return False
