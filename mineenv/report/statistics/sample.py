"""A sample: the games of one agent under one set of rules, at three bytes a game."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np

from mineenv.game.codes import OUTCOMES, PLAYING, WON
from mineenv.report.statistics import stats
from mineenv.report.statistics.stats import Moments
from mineenv.storage.manifest import StoredSeries
from mineenv.storage.stored import StoredRun

ABSENT = PLAYING  # the outcome of a game that the sample does not hold
BINS = 20
_CHUNK = 1 << 18


class Block(NamedTuple):
    """The games of one seed, by their numbers."""

    outcome: np.ndarray
    opened: np.ndarray


class Source(NamedTuple):
    run: StoredRun
    place: int

    @property
    def series(self) -> StoredSeries:
        return self.run.manifest.series[self.place]


class Failure(NamedTuple):
    source: Source
    game: int
    outcome: str
    detail: str


@dataclass(eq=False)
class Sample:
    board: str
    mechanic: str
    agent: str
    spec: str  # the agent's, whatever its label
    safe_cells: int  # 1 where `opened` holds progress itself
    blocks: dict[Hashable, Block] = field(default_factory=dict)
    sources: list[Source] = field(default_factory=list)
    clicks: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))  # games by clicks
    seconds: Moments = field(default_factory=Moments)
    approximate_games: int = 0
    usage: Counter[str] = field(default_factory=Counter)
    failure: Failure | None = None

    @property
    def games(self) -> int:
        return self.progress.count

    @property
    def prepared(self) -> dict[str, Any]:
        return (self.sources[0].series.prepared if self.sources else None) or {}

    @property
    def wins(self) -> int:
        return self.outcomes["won"]

    @cached_property
    def outcomes(self) -> dict[str, int]:
        counts = np.zeros(len(OUTCOMES), np.int64)
        for part in self._parts():
            counts += np.bincount(part.outcome, minlength=len(OUTCOMES))
        return {name: int(counts[code]) for code, name in enumerate(OUTCOMES) if code != ABSENT}

    @cached_property
    def progress(self) -> Moments:
        parts = (stats.moments(part.opened) for part in self._parts())
        return stats.scaled(reduce(stats.merge, parts, Moments()), 1 / self.safe_cells)

    @cached_property
    def histogram(self) -> np.ndarray:
        """The share of games in each of BINS steps of progress, and last, of those won."""
        counts = np.zeros(BINS + 1)
        for outcome, opened in self._parts():
            bins = np.minimum((opened * float(BINS) / self.safe_cells).astype(int), BINS - 1)
            counts += np.bincount(np.where(outcome == WON, BINS, bins), minlength=BINS + 1)
        return counts / self.games

    @property
    def click_moments(self) -> Moments:
        """From whole counts, so that no figure depends on how the games were shared out."""
        values = np.arange(len(self.clicks))
        mean = float(self.clicks @ values) / self.games
        return Moments(self.games, mean, float(self.clicks @ np.square(values - mean)))

    def add_clicks(self, clicks: np.ndarray) -> None:
        counts = np.bincount(clicks, minlength=len(self.clicks))
        counts[: len(self.clicks)] += self.clicks
        self.clicks = counts

    def _parts(self) -> Iterator[Block]:
        return (part for part, _ in shared_games(self, self))


def shared_games(a: Sample, b: Sample) -> Iterator[tuple[Block, Block]]:
    """The games that both samples hold, side by side, a chunk at a time."""
    for seed in (seed for seed in a.blocks if seed in b.blocks):
        ours, theirs = a.blocks[seed], b.blocks[seed]
        length = min(len(ours.outcome), len(theirs.outcome))
        for start in range(0, length, _CHUNK):
            span = slice(start, min(start + _CHUNK, length))
            both = (ours.outcome[span] != ABSENT) & (theirs.outcome[span] != ABSENT)
            yield (
                Block(ours.outcome[span][both], ours.opened[span][both]),
                Block(theirs.outcome[span][both], theirs.opened[span][both]),
            )
