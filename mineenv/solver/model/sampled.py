"""Fills the gaps of the certain model from imagined games. That guides play, and proves nothing."""

from dataclasses import replace
from functools import lru_cache
from typing import cast

from mineenv.game.codes import SINGLE
from mineenv.game.mechanic.mechanic import is_default
from mineenv.game.rules import Rules, why_no_table
from mineenv.solver.model import certain
from mineenv.solver.model.clues import sample_clues, unread
from mineenv.solver.model.moves import probe_goal, probe_moves, wins_by_share
from mineenv.solver.model.samples import Sampler
from mineenv.solver.model.tables import OPEN, RuleModel
from mineenv.support.errors import RuleError

_UNPROVED = "It knows these rules from samples, so it proves nothing."


def sampled_model(rules: Rules) -> RuleModel:
    """It is kept on the rules, so that workers get it with them and need not sample again."""
    if "_sampled_model" not in vars(rules):
        # All rules on one board have the same hash, and comparing users' code is slow.
        vars(rules)["_sampled_model"] = _kept_model(rules.mechanic.name, rules)
    return cast(RuleModel, vars(rules)["_sampled_model"])


@lru_cache(maxsize=64)
def _kept_model(name: str, rules: Rules) -> RuleModel:
    return probe(rules)


def probe(rules: Rules) -> RuleModel:
    """A rule may fail on a board that no real game has. The model then says what it lacks."""
    model = certain.certain_model(rules)
    known_clues = certain.certain_clues(rules)
    if not (known_clues and certain.has_known_moves(rules)):
        model = _with_moves(rules, known_clues or _sampled_clues(rules))
        model = model.ignoring(_UNPROVED) if model.is_sampled else model
    return _with_goal(rules, model)


def _sampled_clues(rules: Rules) -> RuleModel:
    try:
        model = replace(sample_clues(Sampler(rules)), is_sampled=True)
        return model.ignoring(f"The clue has no table, since {why_no_table(rules)}.")
    except RuleError as error:
        return unread(rules, f"which failed on an imagined board: {str(error).rstrip('.')}")


def _with_moves(rules: Rules, model: RuleModel) -> RuleModel:
    traits = rules.mechanic.traits
    if certain.has_known_moves(rules):
        known = certain.certain_model(rules)
        model = model.ignoring(*known.ignores[1:])  # the first is about the clue
        model = replace(model, flood=known.flood, mines_move=known.mines_move)
        return replace(model, flags_pin=known.flags_pin)
    model = replace(model, is_sampled=model.is_sampled or not traits.counts_are_true)
    try:
        seen = probe_moves(Sampler(rules))
    except RuleError as error:
        gap = f"It ignores what a move does, since an imagined one failed: {error}"
        return replace(model.ignoring(gap), mines_move=traits.mines_move)
    gaps = {
        certain.MINES_MOVE: seen.mines_move,
        "It ignores the number of mines, which changes.": seen.total_changes,
        "It ignores that the rules can leave a count wrong or out of date.": seen.counts_go_wrong,
        certain.OPENED_CELLS: not seen.mines_move,
    }
    # Where clues tell a zero apart, a flood like a built-in one says nothing more.
    flood = SINGLE if model.clues.tell_zero else seen.flood
    # A built-in part moves mines whether or not the samples saw it.
    mines_move = seen.mines_move or (traits.mines_move and traits.counts_are_true)
    return replace(
        model.ignoring(*(gap for gap, applies in gaps.items() if applies)),
        is_sampled=model.is_sampled or flood != SINGLE or bool(seen.mine_if_hidden),
        flood=flood,
        mine_if_hidden=seen.mine_if_hidden,
        mines_move=mines_move,
        flags_pin=seen.flags_pin,
        total_holds=not seen.total_changes,
    )


def _with_goal(rules: Rules, model: RuleModel) -> RuleModel:
    """The goal has no bearing on where the mines are, so the model stays as exact as it was."""
    if is_default(rules.mechanic, "goal"):
        return model
    try:
        goal = probe_goal(Sampler(rules))
        asks_more = goal == OPEN and not wins_by_share(Sampler(rules))
    except RuleError as error:
        return replace(
            model, goal_gap=f"It ignores the goal, since an imagined game failed: {error}"
        )
    if goal is None:
        gap = "It found no way to meet the goal, and plays to open every cell."
        return replace(model, goal_gap=gap)
    if asks_more:
        return replace(
            model, goal_gap="It ignores what the goal asks beyond a number of open cells."
        )
    return replace(model, goal=goal)
