"""Runs a model's code in Monty, a Python interpreter with no files, network or environment.

Every call gets a new interpreter, so nothing can pass from one call, or one game, to the next.
"""

import atexit
import re
import threading
from datetime import datetime
from functools import cache
from typing import Any

import mineenv

SECONDS_A_CALL = 2.0
MEGABYTES = 64
_LIMITS = {"max_feed_duration_secs": SECONDS_A_CALL, "max_memory": MEGABYTES << 20}
_POLICY = {"sleep": "zero", "datetime": datetime(2000, 1, 1), "random_start": {"seed": 0}}
_OUTSIDE_SUBSET = re.compile(
    r"NotImplementedError|ModuleNotFoundError|ImportError|'super' is not|has no attribute 'get'"
)
_FORBIDDEN = re.compile(r"PermissionError|not supported in this environment")
_STARTING = threading.Lock()


class HookError(Exception):
    """The code failed. `kind` tells a limit or a gap in Monty from wrong logic."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


def evaluate(setup: str, code: str, call: str, inputs: dict[str, Any]) -> Any:
    """Runs `setup`, then `code`, and returns the value of `call`."""
    import pydantic_monty as monty

    with _STARTING:
        pool = _pool()
    try:
        with pool.checkout(script_name="adapted.py", limits=_LIMITS, os_policy=_POLICY) as session:
            session.feed_run(setup, inputs=inputs, print_callback=_discard)
            return session.feed_run(f"{code}\n{call}", print_callback=_discard)
    except monty.MontyError as error:
        raise _explained(error) from None


def _explained(error: Exception) -> HookError:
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
    return HookError("unsupported" if _OUTSIDE_SUBSET.search(text) else "wrong", text + place)


@cache
def _pool() -> Any:
    import pydantic_monty as monty

    try:
        pool = monty.Monty(request_timeout=5 * SECONDS_A_CALL).__enter__()
    except (OSError, RuntimeError, monty.MontyError) as error:
        raise mineenv.MineenvError(
            f"Cannot start the sandbox: {error}. Install pydantic-monty again."
        ) from None
    atexit.register(pool.__exit__, None, None, None)
    return pool


def _discard(stream: str, text: str) -> None:
    pass
