"""What is certain of a mechanic: built-in parts, the clues' table, and what the engine enforces.

Nothing here rests on samples, so every proof from this model is true.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from mineenv.game.codes import SINGLE
from mineenv.game.mechanic.mechanic import is_built_in
from mineenv.game.mechanic.parts import behaviors, clues
from mineenv.game.rules import Rules, clue_table, tables_of, why_no_table
from mineenv.solver.model import by_count
from mineenv.solver.model.nearest import fit_nearest
from mineenv.solver.model.samples import Sampler
from mineenv.solver.model.tables import (
    CODES,
    ClueArrays,
    RuleModel,
    count_arrays,
    silent_arrays,
    table_arrays,
)

MINES_MOVE = "It reads each view afresh, and ignores where the mines are likely to have moved."
OPENED_CELLS = "It ignores part of what can be told from which cells a move opens."
SHOWN_MINES = "It ignores what can be told from which mines a move shows."


def certain_model(rules: Rules) -> RuleModel:
    # Kept by identity: all rules on one board have the same hash, and comparing them is slow.
    return _kept_model(id(rules), rules)


@lru_cache(maxsize=64)
def _kept_model(identity: int, rules: Rules) -> RuleModel:
    mechanic = rules.mechanic
    if not mechanic.traits.counts_are_true:
        gap = "It proves nothing, since a user's part may change the mines or the counts."
        return RuleModel(silent_arrays(rules), (gap,), mines_move=True, total_holds=False)
    model = certain_clues(rules) or RuleModel(
        silent_arrays(rules), (f"It ignores the clue, since {why_no_table(rules)}.",)
    )
    if mechanic.traits.mines_move:
        pins = type(mechanic.behavior) is behaviors.Drifting
        return replace(model.ignoring(MINES_MOVE), mines_move=True, flags_pin=pins)
    if not has_known_moves(rules):
        return model.ignoring(OPENED_CELLS)
    model = replace(model, flood=int(tables_of(rules).flood))
    if type(mechanic.behavior) is behaviors.ChainReaction and mechanic.lives > mechanic.damage:
        return model.ignoring(SHOWN_MINES)
    takes_layouts = rules.first_click == "given" and not (mechanic.no_guess or mechanic.puzzle)
    if takes_layouts and model.flood == SINGLE and not model.clues.tell_zero:
        return model.ignoring("It ignores that the start is a zero, as in a layout it may not be.")
    return model


def has_known_moves(rules: Rules) -> bool:
    """Whether no user's part decides what a move does."""
    mechanic = rules.mechanic
    is_ours = is_built_in(mechanic, "reveal") and is_built_in(mechanic, "behavior")
    return is_ours and mechanic.traits.counts_are_true


def certain_clues(rules: Rules) -> RuleModel | None:
    """A model of the clues alone, as they are while the counts are true."""
    return _kept_clues(id(rules), rules)


@lru_cache(maxsize=64)
def _kept_clues(identity: int, rules: Rules) -> RuleModel | None:
    if arrays := _built_in_clues(rules):
        return RuleModel(arrays)
    if (table := clue_table(rules)) is not None:
        return RuleModel(table_arrays(rules, table))
    if type(rules.mechanic.clues) in (clues.Distance, clues.Direction):
        return fit_nearest(Sampler(rules))  # the board is too large for their tables
    return None


def _built_in_clues(rules: Rules) -> ClueArrays | None:
    """Those that need no table. The engine shows a function of the count from its own list."""
    part = rules.mechanic.clues
    if part.is_function_of_count:
        return count_arrays(rules, np.arange(CODES)[:, None] == tables_of(rules).shown)
    if type(part) in (clues.Noisy, clues.Liar):
        return count_arrays(rules, by_count.declared_chances(rules))
    if type(part) is clues.Ranked:
        return by_count.compared_arrays(rules, np.array([1, 1, 0, 0], np.int8), True)
    return silent_arrays(rules) if type(part) is clues.Flags else None
