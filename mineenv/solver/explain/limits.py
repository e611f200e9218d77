"""What can be said of a game under some rules: proofs, odds, verdicts and grades."""

from typing import NamedTuple

from mineenv.game.codes import LATTICE
from mineenv.game.mechanic.mechanic import is_built_in, is_default
from mineenv.game.rules import Rules, tables_of, why_no_table


class Limits(NamedTuple):
    """Each is a clause that says why not, or is empty. Each rules out those after it as well."""

    no_proofs: str
    no_odds: str  # not even as estimates
    no_verdicts: str  # on single moves
    no_grades: str  # which need verdicts that are exact


def limits_of(rules: Rules) -> Limits:
    mechanic, traits = rules.mechanic, rules.mechanic.traits
    no_proofs = no_odds = no_verdicts = no_grades = ""
    if not traits.counts_are_true:
        no_proofs = "a user's part may change its mines or its counts"
    elif traits.mines_move:
        no_odds = "its mines move, so one view does not decide the odds"
    elif traits.warns:
        no_odds = "its warnings tell more over time than one view does"
    elif not is_default(mechanic, "behavior"):
        no_verdicts = "what its mines do can tell a player more than the clues"
    elif not is_default(mechanic, "goal"):
        no_verdicts = "its goal is not to clear the board, so a guess may not be forced"
    elif not counts_are_known(rules) and (why_not := why_no_table(rules)):
        no_verdicts = f"its clue is not known exactly, since {why_not}"
    elif not is_built_in(mechanic, "reveal"):
        no_grades = "which cells a user's reveal rule opens can tell a player more than the clues"
    elif needs_model(rules):
        from mineenv.solver.model.certain import certain_model  # classic games never load it

        if gaps := " ".join(certain_model(rules).ignores):
            no_grades = f"the model of its rules is not exact ({gaps.rstrip('.')})"
    no_odds = no_proofs or no_odds
    no_verdicts = no_odds or no_verdicts
    return Limits(no_proofs, no_odds, no_verdicts, no_verdicts or no_grades)


def counts_are_known(rules: Rules) -> bool:
    """Whether the counts that a clue allows are certain, and not only what a user declared."""
    return rules.mechanic.traits.clue_is_function_of_count or is_built_in(rules.mechanic, "clues")


def needs_model(rules: Rules) -> bool:
    """Whether play can tell more than a set of counts for each clue, which `Solver` holds.

    Where a zero looks like some other count, only the flood tells the two apart. Under `lattice`,
    the cells that a flood leaves hidden are zeros.
    """
    tables = tables_of(rules)
    if not rules.mechanic.traits.clue_is_function_of_count or tables.flood == LATTICE:
        return True
    return bool((tables.shown[1:] == tables.shown[0]).any())
