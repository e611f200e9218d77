"""What a worker is playing, in memory that outlives a crash or a hang."""

import mmap
import time
from pathlib import Path

from mineenv.game.board import MAX_SIDE
from mineenv.game.tables import MOVES_PER_CELL

_FIRST, _COUNT, _SINCE, _PAUSED_AT, _OPENED, _CLICKS, _COMPILED, _MOVES = range(8)
SIZE = 8 * (_MOVES + MOVES_PER_CELL * MAX_SIDE**2)


class WorkerStatus:
    """The worker writes it, and its supervisor reads it. With no file, nobody else can."""

    def __init__(self, file: Path | None = None) -> None:
        if file is None:
            memory = mmap.mmap(-1, SIZE)
        else:
            with file.open("r+b") as opened:
                memory = mmap.mmap(opened.fileno(), SIZE)
        self._words = memoryview(memory).cast("q")

    def begin(self, games: range) -> None:
        words = self._words
        words[_SINCE] = time.monotonic_ns()
        words[_OPENED], words[_CLICKS] = -1, 0
        words[_FIRST], words[_COUNT] = games.start, len(games)

    def end(self) -> None:
        self._words[_COUNT] = 0

    def record_progress(self, opened: int, action: int | None = None) -> None:
        words = self._words
        words[_OPENED] = opened
        if action is not None:
            words[_MOVES + words[_CLICKS]] = action
            words[_CLICKS] += 1

    def stop_clock(self) -> None:
        self._words[_PAUSED_AT] = time.monotonic_ns()

    def restart_clock(self) -> None:
        self._words[_SINCE] += time.monotonic_ns() - self._words[_PAUSED_AT]
        self._words[_PAUSED_AT] = 0

    def note_compiling(self) -> None:
        self._words[_COMPILED] = 1

    @property
    def has_compiled(self) -> bool:
        return bool(self._words[_COMPILED])

    @property
    def games(self) -> range:
        """The games in play; empty between them."""
        return range(self._words[_FIRST], self._words[_FIRST] + self._words[_COUNT])

    @property
    def seconds(self) -> float:
        return ((self._words[_PAUSED_AT] or time.monotonic_ns()) - self._words[_SINCE]) / 1e9

    @property
    def opened(self) -> int:
        """The safe cells open in a game that is played singly; -1 in a batch."""
        return self._words[_OPENED]

    @property
    def moves(self) -> list[int]:
        return self._words[_MOVES : _MOVES + self._words[_CLICKS]].tolist()
