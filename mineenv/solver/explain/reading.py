"""Old names, until their callers use `limits`."""

from mineenv.game.rules import Rules
from mineenv.solver.explain.limits import limits_of
from mineenv.solver.explain.limits import needs_model as needs_model


def model_gap(rules: Rules) -> str:
    return limits_of(rules).no_grades
