"""The one clock that times a game. It is paused for whatever is not the agent's own doing."""

import math
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic_ns


class _ThisThread(threading.local):
    clock: "GameClock | None" = None


_this_thread = _ThisThread()
if hasattr(os, "register_at_fork"):  # a child shares the clock's memory, but plays no game
    os.register_at_fork(after_in_child=lambda: setattr(_this_thread, "clock", None))


class GameClock:
    """Its state is one 64-bit word, so another process can read it whole from shared memory.

    While the clock runs, the word is the time at which it read zero. Otherwise it is minus the
    time that the clock shows.
    """

    def __init__(self, word: memoryview | None = None) -> None:
        self._word = memoryview(bytearray(8)).cast("q") if word is None else word
        self._outer: GameClock | None = None
        self.limit: float | None = None  # the run's timeout

    def start(self) -> None:
        """Starts from zero, as the clock that `off_the_clock` pauses in this thread."""
        self._word[0] = monotonic_ns()
        if _this_thread.clock is not self:
            self._outer, _this_thread.clock = _this_thread.clock, self

    def stop(self) -> None:
        """Keeps its time, and hands this thread back to the clock that it had before."""
        self.pause()
        if _this_thread.clock is self:
            _this_thread.clock = self._outer

    def pause(self) -> bool:
        """Returns whether it was running."""
        if was_running := self._word[0] > 0:
            self._word[0] -= monotonic_ns()
        return was_running

    def resume(self) -> None:
        if self._word[0] <= 0:
            self._word[0] += monotonic_ns()

    def add(self, seconds: float) -> None:
        self._word[0] -= int(seconds * 1e9)

    @property
    def seconds(self) -> float:
        word = self._word[0]
        return (monotonic_ns() - word if word > 0 else -word) / 1e9


def seconds_left() -> float:
    """The time until the game that this thread plays passes the run's timeout, or infinity."""
    clock = _this_thread.clock
    return math.inf if clock is None or clock.limit is None else clock.limit - clock.seconds


def charge(seconds: float) -> None:
    """Counts time that was spent off the clock, and has turned out to be the agent's own."""
    if _this_thread.clock is not None:
        _this_thread.clock.add(seconds)


@contextmanager
def off_the_clock() -> Iterator[None]:
    """Pauses the clock of the game that this thread is playing, if there is one. It may nest."""
    clock = _this_thread.clock
    was_running = clock is not None and clock.pause()
    try:
        yield
    finally:
        if clock is not None and was_running:
            clock.resume()
