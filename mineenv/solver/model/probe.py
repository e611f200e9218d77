"""Probes a mechanic once, on imagined boards, and keeps its model."""

from dataclasses import replace
from functools import lru_cache

from mineenv.game.rules import Rules
from mineenv.solver.model.clues import probe_clues, unread
from mineenv.solver.model.moves import probe_goal, probe_moves, wins_by_share
from mineenv.solver.model.samples import Sampler
from mineenv.solver.model.tables import OPEN, RuleModel
from mineenv.support.errors import RuleError


def model_of(rules: Rules) -> RuleModel:
    # All rules on one board have the same hash, and comparing users' code is slow.
    return _kept_model(rules.mechanic.name, rules)


@lru_cache(maxsize=64)
def _kept_model(name: str, rules: Rules) -> RuleModel:
    return probe(rules)


def probe(rules: Rules) -> RuleModel:
    """A rule may fail on a board that no real game has. The model then says what it lacks."""
    sampler = Sampler(rules)
    try:
        clues = probe_clues(sampler)
    except RuleError as error:
        clues = unread(sampler, f"which failed on an imagined board: {str(error).rstrip('.')}")
    model = RuleModel(
        clues.tables, ignores=clues.ignores, redrawn=clues.redrawn, decoder=clues.decoder
    )
    try:
        model = _with_moves(model, Sampler(rules))
    except RuleError as error:
        gap = f"It ignores what a move does, since an imagined one failed: {error}"
        may_move = rules.mechanic.traits.mines_move
        model = replace(_ignoring(model, gap), mines_move=may_move, flags_pin=not may_move)
    # The goal has no bearing on where the mines are.
    model = replace(model, is_exact=not model.ignores)
    try:
        goal = probe_goal(Sampler(rules))
        asks_more = goal == OPEN and not wins_by_share(Sampler(rules))
    except RuleError as error:
        return _ignoring(model, f"It ignores the goal, since an imagined game failed: {error}")
    if goal is None:
        return _ignoring(model, "It found no way to meet the goal, and plays to open every cell.")
    if asks_more:
        return _ignoring(model, "It ignores what the goal asks beyond a number of open cells.")
    return replace(model, goal=goal)


def _ignoring(model: RuleModel, *gaps: str) -> RuleModel:
    return replace(model, ignores=model.ignores + gaps)


def _with_moves(model: RuleModel, sampler: Sampler) -> RuleModel:
    seen = probe_moves(sampler)
    is_still = not seen.mines_move
    gaps = {
        "It reads each view afresh, and ignores where the mines are likely to have moved.": (
            seen.mines_move
        ),
        "It ignores the number of mines, which changes.": seen.total_changes,
        "It ignores that the rules can leave a count wrong or out of date.": seen.counts_go_wrong,
        "It ignores part of what can be told from which cells a move opens.": (
            is_still and seen.opens_beyond_floods
        ),
        "It ignores what can be told from which mines a move shows.": is_still and seen.shows_mines,
    }
    return replace(
        _ignoring(model, *(gap for gap, applies in gaps.items() if applies)),
        zero_floods=seen.zero_floods,
        mine_if_hidden=seen.mine_if_hidden,
        mines_move=seen.mines_move,
        flags_pin=seen.flags_pin,
        total_holds=not seen.total_changes,
    )
