"""The games of one series that are still to be played, handed out in tasks of a second or two."""

import math
from bisect import insort
from collections.abc import Iterable
from operator import attrgetter

from mineenv.storage.shard import Shard

EARLY_STOP_GAMES = 20  # an agent that fails all of these first games is stopped
_TASK_SECONDS = 1.5
_SHORTEST_SECONDS = 0.2
_FIRST_TASK = 4
_MOST_GAMES = 1 << 16


class Backlog:
    def __init__(
        self, games: int, done: Iterable[range] = (), early_failures: int | None = 0
    ) -> None:
        """`early_failures` counts the failures among the first games; None if one did not fail."""
        self._missing: list[range] = []
        next_game = 0
        for stored in [*done, range(games, games)]:
            self._put_back(range(next_game, min(stored.start, games)))
            next_game = stored.stop
        self._early_failures = early_failures
        self._games_a_second = 0.0

    def __len__(self) -> int:
        return sum(map(len, self._missing))

    @property
    def failed_all_first_games(self) -> bool:
        return self._early_failures == EARLY_STOP_GAMES and len(self) > 0

    def take(self, workers: int, one_game: bool) -> range | None:
        if not self._missing:
            return None
        gap = self._missing[0]
        if self._early_failures is not None:
            gap = range(gap.start, min(gap.stop, EARLY_STOP_GAMES))
        # Toward the end tasks shrink, so that the workers finish together.
        fair_share = max(len(self) / workers, self._games_a_second * _SHORTEST_SECONDS)
        size = min(self._games_a_second * _TASK_SECONDS, fair_share, _MOST_GAMES)
        games = gap[: 1 if one_game else math.ceil(size) or _FIRST_TASK]
        if not games:
            return None
        self._put_back(range(games.stop, self._missing.pop(0).stop))
        return games

    def finish(self, taken: range, shard: Shard) -> None:
        self._put_back(range(taken.start, shard.games.start))
        self._put_back(range(shard.games.stop, taken.stop))
        self._games_a_second = len(shard.games) / max(shard.seconds, 1e-6)
        if self._early_failures is not None:
            all_failed = shard.failures == len(shard.games)
            self._early_failures = self._early_failures + shard.failures if all_failed else None

    def _put_back(self, games: range) -> None:
        if games:
            insort(self._missing, games, key=attrgetter("start"))
