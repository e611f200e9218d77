"""Writes a Parquet row for each stored move, a batch of games at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mineenv.game.codes import LOST, WON
from mineenv.game.rules import Rules
from mineenv.replay import judged_moves as graded
from mineenv.replay.judged_moves import GradedGames, Record, Turn
from mineenv.solver.explain.judge import Judgements, Verdict
from mineenv.solver.levels import LEVELS, NO_LEVEL
from mineenv.storage.stored import Source

FORMAT = 2  # 1 lacks seed, reward, terminated and truncated
SCHEMA = pa.schema(
    {
        **dict.fromkeys(("board", "mechanic", "agent"), pa.string()),
        "game": pa.int64(),
        **dict.fromkeys(("move", "rows", "cols", "mines"), pa.int32()),
        "view": pa.list_(pa.int8()),
        **dict.fromkeys(("action", "row", "col"), pa.int32()),
        "verdict": pa.string(),
        **dict.fromkeys(("risk", "lowest_risk"), pa.float64()),
        "safe_cells": pa.list_(pa.int32()),
        "level": pa.string(),
        "exact": pa.bool_(),
        "outcome": pa.string(),
        "seed": pa.int64(),
        "reward": pa.float64(),
        **dict.fromkeys(("terminated", "truncated"), pa.bool_()),
    },
    metadata={"mineenv_moves_format": str(FORMAT)},
)
_VERDICTS = ["", *(verdict.name.lower() for verdict in Verdict)]  # by value


def export_moves(
    series: Mapping[Source, Rules],
    file: BinaryIO,
    games: int | None = None,
    on_games: Callable[[int], object] = lambda _: None,
) -> int:
    """Writes the first `games` games of each series, or all. Returns the number of moves."""
    moves = 0
    with pq.ParquetWriter(file, SCHEMA, compression="zstd") as writer:
        for source, rules in series.items():
            for batch in graded.batches(islice(graded.stored_records(source), games), rules):
                turns = GradedGames(source, rules, batch, every_safe_cell=True).turns()
                earned = np.zeros(len(batch))
                for part in _parts(turns):
                    writer.write_table(table := _table(source, rules, batch, part, earned))
                    moves += len(table)
                on_games(len(batch))
    return moves


def _parts(turns: Iterator[Turn]) -> Iterator[list[Turn]]:
    """Only a batch of one very long game is split, so rows stay in order of game and move."""
    part: list[Turn] = []
    cells = 0
    for turn in turns:
        part.append(turn)
        cells += turn.views.size
        if cells > graded.BATCH_CELLS:
            yield part
            part, cells = [], 0
    if part:
        yield part


def _reward(turn: Turn, earned: np.ndarray) -> np.ndarray:
    """As the environment gives it. `earned` has each game's return, and is brought up to date."""
    before, after = earned[turn.places], turn.after
    earned[turn.places] = after.progress * (after.acted | (after.outcome == WON))
    return earned[turn.places] - before


def _table(
    source: Source, rules: Rules, batch: Sequence[Record], turns: list[Turn], earned: np.ndarray
) -> pa.Table:
    order = np.argsort(np.concatenate([turn.places for turn in turns]), kind="stable")

    def joined(arrays: Sequence[np.ndarray]) -> np.ndarray:
        return np.concatenate(arrays)[order]

    def field(name: str) -> list[Any]:
        return [getattr(turn, name) for turn in turns]

    places, views, actions, levels = map(
        joined, map(field, ("places", "views", "actions", "levels"))
    )
    judged = Judgements(*map(joined, zip(*field("judged"), strict=True)))
    has_no_risk = np.isnan(judged.risks)
    is_unweighed = has_no_risk | (judged.verdicts == Verdict.OPENING.value)
    row, col = np.divmod(actions % rules.cells, rules.cols)
    same = dict(zip(("board", "mechanic", "agent"), source.series.labels, strict=True))
    move = joined([np.full(len(turn.places), turn.number) for turn in turns])
    is_last = move + 1 == np.array([len(record["moves"]) for record in batch])[places]
    is_decided = np.isin(joined([turn.after.outcome for turn in turns]), (WON, LOST))
    numbers = {"rows": rules.rows, "cols": rules.cols, "mines": rules.mines}
    numbers["seed"] = source.run.manifest.seed
    columns = {name: pa.repeat(value, len(order)) for name, value in (same | numbers).items()} | {
        "game": np.array([record["game"] for record in batch])[places],
        "move": move,
        "view": _lists(np.full(len(order), rules.cells), views.ravel()),
        "action": actions,
        "row": row,
        "col": col,
        "verdict": pa.array(_VERDICTS).take(judged.verdicts),
        "risk": pa.array(judged.risks, mask=has_no_risk),
        "lowest_risk": pa.array(judged.lowest_risks, mask=has_no_risk),
        "safe_cells": _lists(judged.safe.sum(axis=1), judged.safe.nonzero()[1], is_unweighed),
        "level": pa.array(LEVELS).take(pa.array(levels, mask=levels == NO_LEVEL)),
        "exact": pa.array(judged.exact, mask=has_no_risk),
        "outcome": pa.array([record["outcome"] for record in batch]).take(places),
        "reward": joined([_reward(turn, earned) for turn in turns]),
        "terminated": is_last & is_decided,
        "truncated": is_last & ~is_decided,
    }
    return pa.table({name: columns[name] for name in SCHEMA.names}).cast(SCHEMA)


def _lists(lengths: np.ndarray, values: np.ndarray, is_null: np.ndarray | None = None) -> pa.Array:
    offsets = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
    mask = None if is_null is None else pa.array(is_null)
    return pa.ListArray.from_arrays(offsets, values, mask=mask)
