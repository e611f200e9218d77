"""Which of a sample's games a report replays, and whether it may."""

import heapq
from collections.abc import Callable, Iterator, Mapping
from itertools import repeat

import numpy as np

from mineenv.game.codes import LOST
from mineenv.game.rules import Rules
from mineenv.replay import replay
from mineenv.replay.judged_moves import Record
from mineenv.report.statistics.sample import Sample, Setting
from mineenv.solver.explain.limits import limits_of
from mineenv.storage.shard import outcome_codes
from mineenv.storage.stored import Source
from mineenv.support.errors import InputError


class JudgedRules:
    """`played` has the rules that this process has just run, whose code needs no further trust."""

    def __init__(self, trust_code: bool, played: Mapping[Setting, Rules] | None) -> None:
        self._trust_code, self._known = trust_code, dict(played or {})

    def of(self, sample: Sample) -> Rules:
        """Raises an error whose text is a clause, if the sample's moves cannot be judged."""
        setting = sample.board, sample.mechanic
        if setting not in self._known:
            if not self._trust_code and any(map(replay.names_users_code, sample.sources)):
                raise InputError("replaying it would run a user's code, which needs --trust-code")
            self._known[setting] = replay.stored_rules(sample.sources[0], self._trust_code)
        rules = self._known[setting]
        if why_not := limits_of(rules).no_grades:
            raise InputError(why_not)
        return rules


def first_games(
    sample: Sample, read: Callable[[Source], Iterator[Record]]
) -> Iterator[tuple[Source, Record]]:
    """The games with the lowest numbers over all runs. A game stored twice counts once."""
    each = [zip(repeat(source), read(source)) for source in sample.sources]
    seen = set()
    for source, record in heapq.merge(*each, key=lambda pair: pair[1]["game"]):
        if (game := (deal_of(source), record["game"])) not in seen:
            seen.add(game)
            yield source, record


def deal_of(source: Source) -> tuple[object, ...]:
    manifest = source.run.manifest
    return manifest.seed, manifest.layouts, manifest.replicates and source.series.agent_spec


def lost_records(source: Source, column: str = "moves") -> Iterator[Record]:
    for games, table in source.run.tables(source.place, ("outcome", column)):
        for row in np.flatnonzero(outcome_codes(table["outcome"]) == LOST).tolist():
            yield {"game": games[row], column: table[column][row].as_py()}
