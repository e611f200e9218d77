"""Probes a mechanic once, and keeps its model."""

from functools import lru_cache

import numpy as np

from mineenv.game.rules import Rules, tables_of
from mineenv.solver.model.tables import CODES, IGNORED, RuleModel, sum_tables


@lru_cache(maxsize=64)
def model_of(rules: Rules) -> RuleModel:
    tables, traits = tables_of(rules), rules.mechanic.traits
    likelihood = (np.arange(CODES)[:, None] == tables.shown)[None]
    clues = sum_tables(tables.grid.neighbors, tables.grid.degree, likelihood)
    if traits.clue_is_function_of_count:
        return RuleModel(clues, mines_move=traits.mines_move)
    return RuleModel(
        clues._replace(kind=IGNORED),
        False,
        ("It ignores the clues.",),
        mines_move=traits.mines_move,
    )
