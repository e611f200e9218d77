"""The summary's graded moves: safe-move rate, excess risk and the rate at each level."""

from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np

from mineenv.arena.arena import Arena
from mineenv.game.rules import Rules
from mineenv.replay.judged_moves import CONTRADICTED, GradedGames, Record, batches, stored_records
from mineenv.report.moves.access import JudgedRules, first_games
from mineenv.report.statistics import rows, stats
from mineenv.report.statistics.contrast import mean_of_repeats
from mineenv.report.statistics.sample import Sample, Setting
from mineenv.report.summary import Row, Summary
from mineenv.solver.explain.judge import Verdict
from mineenv.solver.explain.limits import needs_model
from mineenv.solver.levels import LEVELS, NO_LEVEL
from mineenv.storage.stored import Source
from mineenv.support.errors import InputError, RuleError

# An agent's first games are taken whole, until they reach either of these.
SAMPLE_GAMES, SAMPLE_MOVES = 1_000, 10_000
_SAMPLE_CELLS = 5_000_000  # in the views of those moves, so a large board gets fewer
_REPORT_MOVES = 400_000  # shared equally, so that a report of many series stays quick
_SLOW_SHARE = 10  # a move costs about this much more under weighted counting or the plain engine
_LONGEST_GAME = 50_000_000  # in moves times cells
_LEFT_OUT = {
    "flags": Verdict.FLAG,
    "dead_clicks": Verdict.DEAD_CLICK,
    "unreadable_moves": Verdict.NOT_JUDGED,
}


class Marks(NamedTuple):
    """Sums over the moves of each game. Every array has a row a game."""

    verdicts: np.ndarray  # (games, verdicts): the moves with each, by its value
    chances: np.ndarray  # (games, levels): the turns at which that level first proved a safe cell
    taken: np.ndarray  # (games, levels): those of them that opened a safe cell
    weighed: np.ndarray  # the moves that have an excess risk
    excess: np.ndarray
    approximate: np.ndarray


def grade_moves(
    summary: Summary, trust_code: bool = False, played: Mapping[Setting, Rules] | None = None
) -> list[Row]:
    """A row for each board, mechanic and agent. Where none could be graded, it says why."""
    judged_rules, found = JudgedRules(trust_code, played), []
    series = sum(len(sample.members) for sample in summary.samples)
    marks: dict[Sample, list[Marks]] = {}  # agents that played alike are graded once
    for sample in summary.samples:
        try:
            rules = judged_rules.of(sample)
            moves = _sample_moves(rules, series)
            if (twin := summary.first_twin(sample)) not in marks:
                marks[twin] = [_marks(each, rules, moves) for each in twin.members]
            repeats, why_not = marks[twin], ""
        except (InputError, RuleError) as error:
            repeats, why_not = [_no_marks(0)], str(error).rstrip(".")
        found.append(
            rows.labels(sample)
            | _measures(repeats)
            | {"games_played": sample.games, "not_graded": why_not}
            | rows.origin(sample)
        )
    return found


def _sample_moves(rules: Rules, series: int) -> int:
    is_slow = needs_model(rules) or Arena(rules).is_plain
    moves = min(SAMPLE_MOVES, _REPORT_MOVES // series, _SAMPLE_CELLS // rules.cells)
    return moves // _SLOW_SHARE if is_slow else moves


def _first_games(sample: Sample, moves: int) -> dict[Source, list[Record]]:
    chosen: dict[Source, list[Record]] = {}
    for source, record in islice(first_games(sample, stored_records), SAMPLE_GAMES):
        chosen.setdefault(source, []).append(record)
        if (moves := moves - len(record["moves"])) <= 0:
            break
    return chosen


def _no_marks(games: int) -> Marks:
    widths = len(Verdict) + 1, len(LEVELS), len(LEVELS)
    return Marks(*(np.zeros((games, width), int) for width in widths), *np.zeros((3, games)))


def _marks(sample: Sample, rules: Rules, moves: int) -> Marks:
    chosen = _first_games(sample, moves)
    lengths = [len(record["moves"]) for records in chosen.values() for record in records]
    if max(lengths, default=0) * rules.cells > _LONGEST_GAME:
        raise InputError("its games are too long to grade here, though `mineenv export` can")
    marks, done = _no_marks(len(lengths)), 0
    for source, records in chosen.items():
        for batch in batches(records, rules):
            graded = GradedGames(source, rules, batch)
            for turn in graded.turns():
                if turn.contradicts.any():
                    raise InputError(CONTRADICTED)
                games, judged = done + turn.places, turn.judged
                marks.verdicts[games, judged.verdicts] += 1
                is_judged = judged.verdicts != Verdict.NOT_JUDGED.value
                has_safe = is_judged & (turn.levels != NO_LEVEL)
                where = games[has_safe], turn.levels[has_safe]
                marks.chances[where] += 1
                marks.taken[where] += judged.risks[has_safe] == 0
                weighed = (
                    is_judged & ~np.isnan(judged.risks) & (judged.verdicts != Verdict.OPENING.value)
                )
                marks.weighed[games] += weighed
                marks.excess[games] += np.where(weighed, judged.risks - judged.lowest_risks, 0)
                marks.approximate[games] += weighed & ~judged.exact
            levels = graded.levels_given_up()
            missed = np.flatnonzero(levels != NO_LEVEL)
            marks.chances[done + missed, levels[missed]] += 1
            done += len(batch)
    return marks


def _measures(repeats: list[Marks]) -> Row:
    whole = Marks(*map(np.concatenate, zip(*repeats, strict=True)))
    chances = dict(zip(LEVELS, whole.chances.sum(axis=0).tolist(), strict=True))
    levels = {
        name: _rate([(each.taken[:, i], each.chances[:, i]) for each in repeats])
        for i, name in enumerate(LEVELS)
        if chances[name]
    }
    safe = _rate([(each.taken.sum(axis=1), each.chances.sum(axis=1)) for each in repeats])
    excess = _rate([(each.excess, each.weighed) for each in repeats])
    return {
        "safe_move_rate": safe[0],
        "safe_move_rate_ci": safe[1:],
        "excess_risk": excess[0],
        "excess_risk_ci": excess[1:],
        "by_level": {name: rate[0] for name, rate in levels.items()},
        "by_level_ci": {name: rate[1:] for name, rate in levels.items()},
        "by_level_moves": {name: chances[name] for name in levels},
        "games": len(whole.weighed),
        "moves": int(whole.weighed.sum()),
        "moves_with_safe_cell": sum(chances.values()),
        "approximate_moves": int(whole.approximate.sum()),
    } | {key: int(whole.verdicts[:, verdict.value].sum()) for key, verdict in _LEFT_OUT.items()}


def _rate(repeats: list[tuple[np.ndarray, np.ndarray]]) -> list[float | None]:
    """The value and the ends of its interval, from each game's sum and its count of moves."""
    each = [stats.pooled_mean(sums, counts) for sums, counts in repeats if counts.any()]
    return [*mean_of_repeats(each)] if each else [None] * 3
