"""What happens around Numba's compiling. Its events are global, so they include others' code."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numba
from numba.core import event

from mineenv.support.clock import off_the_clock
from mineenv.support.memory import collecting_rarely
from mineenv.support.notices import tell_compiling

_switching = threading.RLock()


@contextmanager
def _jit_enabled() -> Iterator[None]:
    """NUMBA_DISABLE_JIT is left to hold for the user's code. Ours is correct only when compiled."""
    with _switching:
        disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, 0
        try:
            yield
        finally:
            numba.config.DISABLE_JIT = disabled


class _WhileCompiling(event.Listener, threading.local):
    """The time that Numba takes to compile or load code does not count against a game."""

    def __init__(self) -> None:
        self._entered: list[ExitStack] = []

    def on_start(self, started: Any) -> None:
        self._entered.append(stack := ExitStack())
        stack.enter_context(off_the_clock())
        stack.enter_context(_jit_enabled())
        stack.enter_context(collecting_rarely())

    def on_end(self, ended: Any) -> None:
        if self._entered:
            self._entered.pop().close()


class _CompileNotice(event.Listener):
    """Explains the wait of a first start. A worker replaces `tell`, so that its parent speaks."""

    def __init__(self) -> None:
        self.tell: Callable[[], None] = tell_compiling

    def on_start(self, started: Any) -> None:
        function = getattr(started.data["dispatcher"], "py_func", None)
        if str(getattr(function, "__module__", "")).startswith("mineenv."):
            self.tell()

    def on_end(self, ended: Any) -> None:
        pass


compile_notice = _CompileNotice()
event.register("numba:compile", compile_notice)
event.register("numba:compiler_lock", _WhileCompiling())
