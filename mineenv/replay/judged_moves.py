"""Replays many stored games side by side and grades each move."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from mineenv.game.rules import Rules
from mineenv.replay import replay
from mineenv.solver.explain.difficulty import LevelFinder
from mineenv.solver.explain.judge import Judge, Judgements
from mineenv.solver.levels import NO_LEVEL
from mineenv.storage.stored import Source
from mineenv.support.errors import InputError

Record = dict[str, Any]  # one stored game
BATCH_CELLS = 4_000_000  # in the views of all the moves of one batch, which bounds its memory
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


def graded_turns(
    source: Source, rules: Rules, batch: Sequence[Record], every_safe_cell: bool = False
) -> Iterator[Turn]:
    """After the last turn, it raises an error if a game did not end as it was stored."""
    arena = replay.dealt(source, rules, [record["game"] for record in batch])
    judge = Judge(rules, len(batch), every_safe_cell=every_safe_cell)
    finder: LevelFinder | None = None  # not made under rules that cannot be judged
    lengths = np.array([len(record["moves"]) for record in batch])
    starts = np.cumsum(lengths) - lengths
    moves = np.array([move for record in batch for move in record["moves"]], np.int64)
    replay.checked_moves(rules, [moves.min(initial=0), moves.max(initial=0)])
    for number in range(lengths.max()):
        places = np.flatnonzero(lengths > number)
        views = arena.observe(places).reshape(len(places), -1)
        actions = moves[starts[places] + number]
        protected = (arena.status(places).dealt == 0) & (rules.first_click != "any")
        judged = judge.judge_many(views, places, actions, protected)
        levels = np.full(len(places), NO_LEVEL, np.int8)
        if (has_safe := judged.safe.any(axis=1)).any():
            finder = finder or LevelFinder(rules, len(batch))
            levels[has_safe] = finder.levels(views[has_safe], places[has_safe])
        arena.move(places, actions[:, None])
        yield Turn(number, places, views, actions, judged, levels)
    for slot, record in enumerate(batch):
        if not replay.ends_as_stored(arena, slot, record):
            raise InputError(
                f"Game {record['game']} of {source.series.agent} does not replay as it was stored."
            )
