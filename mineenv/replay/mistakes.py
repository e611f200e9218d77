"""Finds the stored games in which an agent blundered or failed."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from mineenv.game.codes import FAILURES
from mineenv.game.rules import Rules
from mineenv.replay.judged_moves import CONTRADICTED, GradedGames, batches, stored_records
from mineenv.solver.explain.judge import Verdict
from mineenv.solver.explain.limits import limits_of
from mineenv.storage.shard import outcome_codes
from mineenv.storage.stored import Source
from mineenv.support.errors import InputError


def games_with_blunders(
    source: Source, rules: Rules, start: int = 0, games: int | None = None
) -> Iterator[int]:
    """In order, among so many `games` from game `start`. It grades only those it must."""
    if why_not := limits_of(rules).no_verdicts:
        raise InputError(
            f"No move under {source.series.mechanic} can be called a blunder: {why_not}. "
            "Choose a game with --game alone."
        )
    for batch in batches(islice(stored_records(source, start), games), rules):
        has_blunder = np.zeros(len(batch), bool)
        for turn in GradedGames(source, rules, batch).turns():
            if turn.contradicts.any():
                raise InputError(f"No move can be called a blunder: {CONTRADICTED}.")
            has_blunder[turn.places] |= turn.judged.verdicts == Verdict.BLUNDER.value
        yield from (batch[place]["game"] for place in np.flatnonzero(has_blunder))


def failed_games(source: Source, start: int = 0) -> Iterator[int]:
    """In order, from game `start`: those that the summary lists under `failures`."""
    for games, table in source.run.tables(source.place, ("outcome",)):
        failed = np.flatnonzero(np.isin(outcome_codes(table["outcome"]), FAILURES))
        yield from (games[row] for row in failed.tolist() if games[row] >= start)
