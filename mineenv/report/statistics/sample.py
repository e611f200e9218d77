"""A sample: the games of one agent under one set of rules, at three bytes a game."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any, Literal, NamedTuple

import numpy as np

from mineenv.game.codes import OUTCOMES, PLAYING, WON
from mineenv.report.statistics import stats
from mineenv.report.statistics.stats import Moments
from mineenv.storage.stored import Source

ABSENT = PLAYING  # the outcome of a game that the sample does not hold
BINS = 20
ENOUGH_GAMES = 500  # a sample of this size is never too small to lead
_CHUNK = 1 << 18

Setting = tuple[str, str]  # a board and a mechanic
Measure = Literal["progress", "win_rate"]


class Block(NamedTuple):
    """The games of one seed, by their numbers."""

    outcome: np.ndarray
    opened: np.ndarray


class Games(NamedTuple):
    outcome: np.ndarray
    progress: np.ndarray


class Tally(NamedTuple):
    wins: int = 0
    progress: Moments = Moments()

    def plus(self, games: Games) -> "Tally":
        wins = self.wins + int(np.count_nonzero(games.outcome == WON))
        return Tally(wins, stats.merge(self.progress, stats.moments(games.progress)))

    def estimate(self, measure: Measure, confidence: float = stats.CONFIDENCE) -> stats.Estimate:
        if measure == "progress":
            return stats.bounded_mean(self.progress, 0, 1, confidence)
        return stats.wilson(self.wins, self.progress.count, confidence)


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
    unlisted: int = 0  # the clue texts that reached the agent as OTHER_CLUE
    ends_early: bool = False  # whether the goal can end a game before the board is clear
    usage: Counter[str] = field(default_factory=Counter)
    failure: Failure | None = None
    first_blunder: tuple[Source, int] | None = None  # a game, once its losses are judged
    sweep: dict[str, int | float | str] = field(default_factory=dict)
    templates: tuple[str, str, str] | None = None  # the labels with each {NAME} left unfilled
    description: str = ""  # of the agent
    by_run: dict[str, Tally] = field(default_factory=dict)
    replicate: str | None = None  # the name in `sweep` that numbers this repeat of an agent
    repeats: list["Sample"] = field(default_factory=list)  # which then hold the blocks

    @property
    def members(self) -> list["Sample"]:
        return self.repeats or [self]

    @property
    def setting(self) -> Setting:
        return self.board, self.mechanic

    @property
    def headline(self) -> Measure:
        """Progress says little where the goal is not to clear the board."""
        return "win_rate" if self.ends_early else "progress"

    def score(self, measure: Measure) -> float:
        return self.mean_progress if measure == "progress" else self.win_rate

    @cached_property
    def runs(self) -> list[str]:
        return list(dict.fromkeys(run for each in self.members for run in each.by_run if run))

    @property
    def games_each(self) -> int:
        return max(member.games for member in self.members)

    @property
    def games(self) -> int:
        return self.progress.count

    @property
    def prepared(self) -> dict[str, Any]:
        return (self.sources[0].series.prepared if self.sources else None) or {}

    @property
    def wins(self) -> int:
        return self.outcomes["won"]

    @property
    def win_rate(self) -> float:
        """Repeats weigh equally, however many games each played."""
        return sum(each.wins / each.games for each in self.members) / len(self.members)

    @property
    def mean_progress(self) -> float:
        return sum(each.progress.mean for each in self.members) / len(self.members)

    @cached_property
    def outcomes(self) -> dict[str, int]:
        counts = np.zeros(len(OUTCOMES), np.int64)
        for part in self._parts():
            counts += np.bincount(part.outcome, minlength=len(OUTCOMES))
        return {name: int(counts[code]) for code, name in enumerate(OUTCOMES) if code != ABSENT}

    @cached_property
    def progress(self) -> Moments:
        parts = (stats.moments(part.progress) for part in self._parts())
        return reduce(stats.merge, parts, Moments())

    @cached_property
    def cleared_without_win(self) -> int:
        """The games in which every safe cell was open, and the goal still asked for more."""
        if not self.ends_early:
            return 0
        return sum(
            int(np.count_nonzero((progress == 1) & (outcome != WON)))
            for outcome, progress in self._parts()
        )

    @cached_property
    def histogram(self) -> np.ndarray:
        """The share of games in each of BINS steps of progress, and last, of those won."""
        counts = np.zeros(BINS + 1)
        for outcome, progress in self._parts():
            # A game on the edge of a step must not slip below it by a rounding error.
            bins = np.minimum((progress * BINS + 1e-9).astype(int), BINS - 1)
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

    def room(self, seed: Hashable, games: int) -> Block:
        """The block of this seed, grown to hold that many games."""
        kind = float if self.safe_cells == 1 else np.uint16
        held = self.blocks.get(seed, Block(np.zeros(0, np.int8), np.zeros(0, kind)))
        extra = max(games - len(held.outcome), 0)
        self.blocks[seed] = Block(*(np.pad(array, (0, extra)) for array in held))
        return self.blocks[seed]

    def hold_progress(self) -> None:
        """Makes `opened` hold progress itself, for games with no fixed count of safe cells."""
        for seed, block in self.blocks.items():
            self.blocks[seed] = Block(block.outcome, block.opened / self.safe_cells)
        self.safe_cells = 1

    def chunk(self, seed: Hashable, span: slice) -> Games:
        outcome, opened = self.blocks[seed]
        return Games(outcome[span], opened[span] / self.safe_cells)

    def _parts(self) -> Iterator[Games]:
        for member in self.members:
            yield from (part for part, _ in shared_games(member, member))


def spans(games: int) -> Iterator[slice]:
    return (slice(start, min(start + _CHUNK, games)) for start in range(0, games, _CHUNK))


def shared_games(a: Sample, b: Sample) -> Iterator[tuple[Games, Games]]:
    """The games that both samples hold, side by side, a chunk at a time."""
    for seed in (seed for seed in a.blocks if seed in b.blocks):
        for span in spans(min(len(a.blocks[seed].outcome), len(b.blocks[seed].outcome))):
            ours, theirs = a.chunk(seed, span), b.chunk(seed, span)
            both = (ours.outcome != ABSENT) & (theirs.outcome != ABSENT)
            yield (
                Games(ours.outcome[both], ours.progress[both]),
                Games(theirs.outcome[both], theirs.progress[both]),
            )


def well_played(samples: Sequence[Sample]) -> list[Sample]:
    """Leaves out those from a run that is small beside the largest, since luck could put them top.

    Within one run, counts differ only by design, as when each agent stops at a precision.
    """
    largest = max(samples, key=lambda sample: sample.games_each)
    enough, runs = min(largest.games_each / 4, ENOUGH_GAMES), set(largest.runs)
    if len(runs) > 1:
        runs = {max(largest.members[0].by_run.items(), key=lambda run: run[1].progress.count)[0]}
    return [each for each in samples if each.games_each >= enough or runs.intersection(each.runs)]
