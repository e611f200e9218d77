"""Stops a call to a user's part that never returns, while a mechanic is checked."""

import ctypes
import inspect
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import CodeType, FrameType

SECONDS_A_CALL = 10.0
_SECONDS_A_LOOK = 0.1


class EndlessCall(Exception):
    def __str__(self) -> str:
        return f"one call ran for over {SECONDS_A_CALL:g} s, so look for an endless loop"


@contextmanager
def stopping_endless_calls(parts: Iterable[object]) -> Iterator[None]:
    """Raises EndlessCall inside the call. Only the parts' own methods are timed, not compiling."""
    methods = {
        member.__code__
        for part in parts
        for cls in type(part).__mro__
        if not cls.__module__.startswith("mineenv.")
        for member in vars(cls).values()
        if inspect.isfunction(member)
    }
    thread, is_done = threading.get_ident(), threading.Event()

    def watch() -> None:
        running, looks = None, 0
        while not is_done.wait(_SECONDS_A_LOOK):
            call = _outermost_call(sys._current_frames().get(thread), methods)
            running, looks = call, looks + 1 if call is not None and call is running else 0
            if looks * _SECONDS_A_LOOK > SECONDS_A_CALL:
                # Unlike a signal, this works on Windows and in any thread.
                raise_in = ctypes.pythonapi.PyThreadState_SetAsyncExc
                raise_in(ctypes.c_ulong(thread), ctypes.py_object(EndlessCall))

    watchdog = threading.Thread(target=watch, daemon=True)
    watchdog.start()
    try:
        yield
    finally:
        is_done.set()
        watchdog.join()


def _outermost_call(frame: FrameType | None, methods: set[CodeType]) -> FrameType | None:
    found = None
    while frame is not None:
        found = frame if frame.f_code in methods else found
        frame = frame.f_back
    return found
