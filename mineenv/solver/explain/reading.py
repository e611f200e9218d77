"""Which solver reads a mechanic for the judge and the answer sheet, and how far it can be trusted.

The classic solver holds a set of allowed counts for each clue. Where that is all that a view says,
it is used, since it needs no probing. Everywhere else the mechanic's probed model is.
"""

from typing import TYPE_CHECKING

import numpy as np

from mineenv.game.codes import EXPLODED, FLAG
from mineenv.game.mechanic.mechanic import is_built_in, is_default
from mineenv.game.rules import Rules, tables_of

if TYPE_CHECKING:
    from mineenv.solver.model.tables import RuleModel
    from mineenv.solver.weighted.odds import Odds


def needs_model(rules: Rules) -> bool:
    # Where a zero looks like some other count, only the flood tells the two apart.
    return not (_zero_is_plain(rules) and is_built_in(rules.mechanic, "reveal"))


def new_odds(rules: Rules, games: int) -> "Odds":
    from mineenv.solver.weighted.odds import Odds  # classic games never load or compile it

    return Odds(rules, games)


def model_gap(rules: Rules) -> str:
    """What the model leaves out, as a clause; empty if it is exact, or is not needed."""
    if not needs_model(rules) or (model := _model(rules)).is_exact:
        return ""
    detail = f" ({' '.join(model.ignores).rstrip('.')})" * bool(model.ignores)
    return f"the model of its rules is not exact{detail}"


def earlier_views_matter(rules: Rules) -> bool:
    """Whether a player who remembers the game knows more of fixed mines than the last view says."""
    if not needs_model(rules):
        return False
    from mineenv.solver.model.tables import CLICKED, COMPARED

    model = _model(rules)
    # A flood that only some zeros start is evidence only to one who saw which cell was clicked.
    is_click_evidence = model.zero_floods == CLICKED and not _zero_is_plain(rules)
    return (
        model.clues.kind == COMPARED
        or model.redrawn
        or bool(model.mine_if_hidden)
        or is_click_evidence
    )


def behavior_adds_nothing(rules: Rules, view: np.ndarray) -> bool:
    """Whether what the mines have done so far tells a player nothing that this view does not."""
    mechanic = rules.mechanic
    if mechanic.traits.mines_move:
        return False
    if is_default(mechanic, "behavior"):
        return True
    # Warnings pass over flagged mines, and a mine that is hit may have set off its neighbours.
    return is_built_in(mechanic, "behavior") and not np.isin(view, (FLAG, EXPLODED)).any()


def _zero_is_plain(rules: Rules) -> bool:
    """Whether a clue alone tells a count of zero from every other."""
    shown = tables_of(rules).shown
    is_by_count = rules.mechanic.traits.clue_is_function_of_count
    return is_by_count and not (shown[1:] == shown[0]).any()


def _model(rules: Rules) -> "RuleModel":
    from mineenv.solver.model.probe import model_of

    return model_of(rules)
