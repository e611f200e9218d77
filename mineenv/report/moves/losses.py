"""Why games were lost: by a blunder, or by a guess that could not be avoided."""

from collections.abc import Mapping
from itertools import islice

import numpy as np

from mineenv.game.codes import LOST, NO_MOVE
from mineenv.game.rules import Rules
from mineenv.replay import replay
from mineenv.replay.judged_moves import CONTRADICTED
from mineenv.report.moves import commands
from mineenv.report.moves.access import JudgedRules, first_games, lost_records
from mineenv.report.statistics import rows, stats
from mineenv.report.statistics.sample import Sample, Setting
from mineenv.report.summary import Row, Summary
from mineenv.solver.explain import limits
from mineenv.solver.explain.judge import Judge, Verdict
from mineenv.storage.stored import Source
from mineenv.support.errors import InputError, RuleError

SAMPLE = 200  # an agent's first losses; fewer on boards past 1,000 cells
_SAMPLE_CELLS = 200_000
_REPORT_LOSSES = 20_000  # shared equally, so that a report of many series stays quick
# Under a probed model a loss costs about as much to judge as it did to play, so fewer are taken.
_MODEL_SAMPLE, _MODEL_REPORT_LOSSES = 50, 1_000
_MOST_LEFT_OUT = 0.1  # only guesses are ever left out, so more would overstate the blunders
_EXAMPLES = 2
_KEYS = {Verdict.BLUNDER: "blunder", Verdict.FORCED_GUESS: "forced_guess"}


def judge_losses(
    summary: Summary, trust_code: bool = False, played: Mapping[Setting, Rules] | None = None
) -> list[Row]:
    losers = [sample for sample in summary.samples if sample.outcomes["lost"]]
    judged_rules = JudgedRules(trust_code, played)
    return [_row(sample, len(losers), judged_rules) for sample in losers]


def _sample_size(rules: Rules, series: int) -> int:
    most, shared = SAMPLE, _REPORT_LOSSES
    if limits.needs_model(rules):
        most, shared = _MODEL_SAMPLE, _MODEL_REPORT_LOSSES
    return max(1, min(most, shared // series, _SAMPLE_CELLS // rules.cells))


def _row(sample: Sample, series: int, judged_rules: JudgedRules) -> Row:
    verdicts: dict[tuple[Source, int], Verdict] = {}
    try:
        rules, why_not = judged_rules.of(sample), ""
        chosen: dict[Source, dict[int, list[int]]] = {}
        for source, lost in islice(first_games(sample, lost_records), _sample_size(rules, series)):
            if lost["moves"]:
                chosen.setdefault(source, {})[lost["game"]] = lost["moves"]
        for source, games in chosen.items():
            judged = _last_move_verdicts(source, rules, games)
            verdicts |= {(source, game): verdict for game, verdict in judged.items()}
        if len(verdicts) < (1 - _MOST_LEFT_OUT) * sum(map(len, chosen.values())):
            verdicts, why_not = {}, "too many of them could not be counted exactly"
    except (InputError, RuleError) as error:
        verdicts, why_not = {}, str(error).rstrip(".")
    row = rows.labels(sample) | {"lost": sample.outcomes["lost"], "judged": len(verdicts)}
    row |= {"not_judged": why_not, "runs": list(sample.runs)}
    sample.first_blunder = next((g for g, v in verdicts.items() if v is Verdict.BLUNDER), None)
    for cause, kind in _KEYS.items():
        found = [game for game, verdict in verdicts.items() if verdict is cause]
        share = stats.wilson(len(found), len(verdicts)) if verdicts else (None, None, None)
        row |= {kind: share[0], f"{kind}_ci": list(share[1:])}
        examples = found if len(found) <= _EXAMPLES else [found[0], found[-1]]
        row[f"{kind}_replays"] = [commands.replay(*game) for game in examples]
        row[f"{kind}_in_browser"] = [commands.watch(*game) for game in examples]
    return row


def _last_move_verdicts(
    source: Source, rules: Rules, losses: dict[int, list[int]]
) -> dict[int, Verdict]:
    """Leaves out a guess that counting could not show to be forced."""
    arena, slots = replay.dealt(source, rules, list(losses)), np.arange(len(losses))
    plans = np.full((len(losses), max(map(len, losses.values()))), NO_MOVE, np.int64)
    for plan, moves in zip(plans, losses.values(), strict=True):
        plan[: len(moves) - 1] = replay.checked_moves(rules, moves)[:-1]
    judge = Judge(rules, len(losses))
    if limits.needs_model(rules):
        for turn in plans.T:
            going = np.flatnonzero(turn != NO_MOVE)
            if len(going):
                judge.follow(arena.observe(going), going, turn[going])
                arena.move(going, turn[going, None])
    else:
        arena.move(slots, plans)
    last_moves = [moves[-1] for moves in losses.values()]
    judgements = judge.judge(arena.observe(slots), last_moves)
    if judge.contradicted.any() or any(each.verdict is Verdict.SAFE for each in judgements):
        raise InputError(CONTRADICTED)
    arena.move(slots, np.array(last_moves)[:, None])
    if (arena.status(slots).outcome != LOST).any():
        raise InputError("its games do not replay as they were stored")
    return {
        game: found.verdict
        for game, found in zip(losses, judgements, strict=True)
        if found.verdict is Verdict.BLUNDER or found.exact
    }
