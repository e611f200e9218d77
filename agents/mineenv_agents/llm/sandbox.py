"""Runs a model's code in Monty, a Python interpreter with no files, network or environment.

Every call gets a new interpreter, so nothing can pass from one call, or one game, to the next.
"""

import atexit
import re
import sys
import threading
import time
from datetime import datetime
from functools import cache
from typing import Any

import mineenv
from mineenv_agents.llm.gaps import is_gap

SECONDS_A_CALL = 2.0
MEGABYTES = 64
_LIMITS = {"max_feed_duration_secs": SECONDS_A_CALL, "max_memory": MEGABYTES << 20}
_POLICY = {"sleep": "zero", "datetime": datetime(2000, 1, 1), "random_start": {"seed": 0}}
_COUNTS_CPU = sys.platform == "linux"  # elsewhere Monty has only a wall clock
_FORBIDDEN = re.compile(r"PermissionError|not supported in this environment")
_STARTING = threading.Lock()


class HookError(Exception):
    """The code failed. `kind` tells a limit or a gap in Monty from wrong logic."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


def evaluate(setup: str, code: str, call: str, inputs: dict[str, Any]) -> tuple[Any, float]:
    """Runs `setup`, then `code`, and returns the value of `call`, and the seconds that it took."""
    import pydantic_monty as monty

    try:
        try:
            return _run(setup, f"{code}\n{call}", inputs)
        except monty.MontyCrashedError:  # it may have been killed from outside, or long stalled
            return _run(setup, f"{code}\n{call}", inputs)
    except monty.MontyError as error:
        raise _explained(error, code) from None


def _run(setup: str, code: str, inputs: dict[str, Any]) -> tuple[Any, float]:
    with _STARTING:
        pool = _pool()
    with pool.checkout(script_name="adapted.py", limits=_LIMITS, os_policy=_POLICY) as session:
        session.feed_run(setup, inputs=inputs, print_callback=_discard)
        began = _seconds(session.worker_pid)
        value = session.feed_run(code, print_callback=_discard)
        return value, _seconds(session.worker_pid) - began


def _seconds(pid: int) -> float:
    """The number is Linux's name for a process's CPU clock, as clock_getcpuclockid gives it."""
    return time.clock_gettime(~pid << 3 | 2) if _COUNTS_CPU else time.monotonic()


def _explained(error: Exception, code: str) -> HookError:
    """Without times or sizes, which vary, and would keep the next prompt from the cache."""
    import pydantic_monty as monty

    text = str(error)[:500]
    if isinstance(error, monty.MontyCrashedError) or text.startswith(("Timeout", "MemoryError")):
        limits = f"{SECONDS_A_CALL:g} s or {MEGABYTES} MB"
        return HookError("over_limit", f"A call needed more than {limits}.")
    frames = error.traceback() if hasattr(error, "traceback") else []
    place = (
        f" (line {frames[-1].line}: {(frames[-1].source_line or '').strip():.100})"
        if frames
        else ""
    )
    if isinstance(error, monty.MontySyntaxError):
        return HookError("wrong", f"SyntaxError: {text}{place}")
    if _FORBIDDEN.search(text):
        return HookError("forbidden", text + place)
    places = [(frame.line, frame.column) for frame in frames]
    return HookError("unsupported" if is_gap(text, code, places) else "wrong", text + place)


@cache
def _pool() -> Any:
    import pydantic_monty as monty

    try:
        pool = monty.Monty(
            request_timeout=(30 if _COUNTS_CPU else 5) * SECONDS_A_CALL,
            execution_clock="cpu" if _COUNTS_CPU else "wall",
        ).__enter__()
    except (OSError, RuntimeError, monty.MontyError) as error:
        raise mineenv.MineenvError(
            f"Cannot start the sandbox: {error}. Install pydantic-monty again."
        ) from None
    atexit.register(pool.__exit__, None, None, None)
    return pool


def _discard(stream: str, text: str) -> None:
    pass
