"""What a worker is doing, in memory that outlives a crash or a hang."""

import mmap
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from pathlib import Path

from mineenv.game.board import MAX_SIDE
from mineenv.game.tables import MOVES_PER_CELL
from mineenv.support.clock import GameClock, off_the_clock

_FIRST, _COUNT, _IS_FIRST, _OPENED, _SAFE, _UNLISTED, _CLICKS, _OUTCOME = range(8)
_CLOCK, _ASIDE, _ASIDE_CLOCK, _COMPILED, _MOVES = range(8, 13)
SIZE = 8 * (_MOVES + MOVES_PER_CELL * MAX_SIDE**2)


class Aside(IntEnum):
    """Code that runs off the game's clock, but may hang or crash all the same."""

    NONE = 0
    MECHANIC = 1
    ON_END = 2


class WorkerStatus:
    """The worker writes it, and its supervisor reads it. With no file, nobody else can."""

    def __init__(self, file: Path | None = None) -> None:
        if file is None:
            memory = mmap.mmap(-1, SIZE)
        else:
            with file.open("r+b") as opened:
                memory = mmap.mmap(opened.fileno(), SIZE)
        self._use(memory)

    def _use(self, memory: mmap.mmap | bytearray) -> None:
        self._words = memoryview(memory).cast("q")
        self.clock = GameClock(self._words[_CLOCK:])
        self.aside_clock = GameClock(self._words[_ASIDE_CLOCK:])

    def let_go_of_file(self) -> None:
        """Keeps a copy. Windows cannot remove a file that is mapped."""
        self._use(bytearray(self._words))

    def begin(self, games: range, is_first: bool) -> None:
        words = self._words
        self.clock.start()
        words[_OPENED], words[_CLICKS], words[_IS_FIRST] = -1, 0, is_first
        words[_FIRST], words[_COUNT] = games.start, len(games)

    def end(self) -> None:
        self._words[_COUNT] = 0
        self.clock.stop()

    def record_progress(self, opened: int, safe: int, unlisted: int, action: int | None) -> None:
        words = self._words
        words[_SAFE], words[_UNLISTED], words[_OPENED] = safe, unlisted, opened
        if action is not None:
            words[_MOVES + words[_CLICKS]] = action
            words[_CLICKS] += 1

    @contextmanager
    def pause_agent_clock(self, aside: Aside, outcome: int = 0) -> Iterator[None]:
        with off_the_clock():
            self.aside_clock.start()
            self._words[_OUTCOME], self._words[_ASIDE] = outcome, aside
            try:
                yield
            finally:
                self._words[_ASIDE] = Aside.NONE
                self.aside_clock.stop()

    def note_compiling(self) -> None:
        self._words[_COMPILED] = 1

    @property
    def has_compiled(self) -> bool:
        return bool(self._words[_COMPILED])

    @property
    def games(self) -> range:
        """The games in play. Between games it is empty, and starts where the last ones did."""
        return range(self._words[_FIRST], self._words[_FIRST] + self._words[_COUNT])

    @property
    def is_first(self) -> bool:
        """Whether this instance of the agent has played nothing before."""
        return bool(self._words[_IS_FIRST])

    @property
    def aside(self) -> Aside:
        return Aside(self._words[_ASIDE])

    @property
    def outcome(self) -> int:
        """That of the game whose `on_end` is running."""
        return self._words[_OUTCOME]

    @property
    def cells(self) -> tuple[int, int, int]:
        """`opened`, `safe` and `unlisted` of a game played singly. In a batch, `opened` is -1."""
        return self._words[_OPENED], self._words[_SAFE], self._words[_UNLISTED]

    @property
    def moves(self) -> list[int]:
        return self._words[_MOVES : _MOVES + self._words[_CLICKS]].tolist()

    def why_late(self, timeout: float) -> str:
        why = f"The game took more than {timeout:g} s."
        if self.is_first:
            why += (
                " It was the agent's first since it was built. If it loads or warms up on first "
                "use, do that in its constructor, which is off the clock."
            )
        return why
