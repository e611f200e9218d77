"""Replays many stored games side by side and grades each move."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mineenv.arena.arena import Status
from mineenv.game.codes import LOST, WON
from mineenv.game.rules import Rules
from mineenv.replay import replay
from mineenv.solver.explain.difficulty import LevelFinder
from mineenv.solver.explain.judge import Judge, Judgements
from mineenv.solver.levels import NO_LEVEL
from mineenv.storage.stored import Source
from mineenv.support.errors import InputError

Record = dict[str, Any]  # one stored game
BATCH_CELLS = 4_000_000  # in the views of all the moves of one batch, which bounds its memory
CONTRADICTED = "a game showed what the model of its rules says cannot happen"
_BATCH_GAMES = 1_000
_COLUMNS = ("game", "outcome", "opened", "moves", "checksum")
_READ_AT_ONCE = 256


class Turn(NamedTuple):
    """Move `number`, from 0, of each game that lasted so long. Arrays have a row for each."""

    number: int
    places: np.ndarray  # of the games, in the batch
    views: np.ndarray  # (games, cells), before the move
    actions: np.ndarray
    judged: Judgements
    levels: np.ndarray  # places in LEVELS; NO_LEVEL where no cell was proved safe
    after: Status
    contradicts: np.ndarray  # whether the game has shown what the judge's model rules out


def stored_records(source: Source, start: int = 0) -> Iterator[Record]:
    """The games from number `start` on, in order, read only as they are asked for."""
    for shard in source.run.shards[source.place]:
        if shard.games.stop > start:
            table = source.run.read(shard, _COLUMNS).slice(max(start - shard.games.start, 0))
            for part in table.to_batches(_READ_AT_ONCE):
                yield from part.to_pylist()


def batches(records: Iterable[Record], rules: Rules) -> Iterator[list[Record]]:
    """A game that is larger than a batch gets one to itself."""
    batch: list[Record] = []
    cells = 0
    for record in records:
        size = len(record["moves"]) * rules.cells
        if batch and (cells + size > BATCH_CELLS or len(batch) == _BATCH_GAMES):
            yield batch
            batch, cells = [], 0
        batch.append(record)
        cells += size
    if batch:
        yield batch


class GradedGames:
    """A batch of stored games, to be played through once."""

    def __init__(
        self, source: Source, rules: Rules, batch: Sequence[Record], every_safe_cell: bool = False
    ) -> None:
        self._source, self._rules, self._batch = source, rules, batch
        self._arena = replay.dealt(source, rules, [record["game"] for record in batch])
        self._judge = Judge(rules, len(batch), every_safe_cell=every_safe_cell)

    def turns(self) -> Iterator[Turn]:
        """After the last turn, it raises an error if a game did not end as it was stored."""
        arena, rules, batch = self._arena, self._rules, self._batch
        lengths = np.array([len(record["moves"]) for record in batch])
        starts = np.cumsum(lengths) - lengths
        moves = np.array([move for record in batch for move in record["moves"]], np.int64)
        replay.checked_moves(rules, [moves.min(initial=0), moves.max(initial=0)])
        for number in range(lengths.max()):
            places = np.flatnonzero(lengths > number)
            views = arena.observe(places).reshape(len(places), -1)
            actions, before = moves[starts[places] + number], arena.status(places)
            protected = (before.dealt == 0) & (rules.first_click != "any")
            judged = self._judge.judge_many(views, places, actions, protected)
            levels = self._levels(views, places, judged.safe)
            arena.move(places, actions[:, None])
            after = arena.status(places)
            was_hit = (judged.risks == 0) & (after.lives < before.lives)
            contradicts = was_hit | self._judge.contradicted[places]
            yield Turn(number, places, views, actions, judged, levels, after, contradicts)
        for slot, record in enumerate(batch):
            if not replay.ends_as_stored(arena, slot, record):
                agent, why = (
                    self._source.series.agent,
                    replay.cause_of_mismatch(self._source, rules),
                )
                fault = f"Game {record['game']} of {agent} does not replay as it was stored."
                raise InputError(f"{fault} {why}".strip())

    def levels_given_up(self) -> np.ndarray:
        """After the turns: the level of the position in which each game was left undecided.

        That is how a game ends when its agent resigns, fails or stalls. Others have NO_LEVEL.
        """
        levels = np.full(len(self._batch), NO_LEVEL, np.int8)
        status = self._arena.status(np.arange(len(levels)))
        if len(places := np.flatnonzero(~np.isin(status.outcome, (WON, LOST)))):
            views = self._arena.observe(places).reshape(len(places), -1)
            levels[places] = self._levels(views, places, self._judge.safe_cells(views, places))
        return levels

    def _levels(self, views: np.ndarray, places: np.ndarray, safe: np.ndarray) -> np.ndarray:
        levels = np.full(len(places), NO_LEVEL, np.int8)
        if (has_safe := safe.any(axis=1)).any():
            levels[has_safe] = self._finder.levels(views[has_safe], places[has_safe])
        return levels

    @cached_property
    def _finder(self) -> LevelFinder:
        return LevelFinder(self._rules, len(self._batch))
