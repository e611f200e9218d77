"""The answer sheet as the page shows it. It works on what the player sees, and on nothing else."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from mineenv.game.codes import FLAG, HIDDEN
from mineenv.game.parts.base import Cell
from mineenv.game.rules import Rules
from mineenv.solver.explain.analysis import analyze
from mineenv.solver.explain.deductions import Deduction
from mineenv.solver.explain.judge import Judge


def next_answer(rules: Rules, view: np.ndarray) -> dict[str, Any]:
    """The next step toward a safe cell, or else the odds."""
    if rules.first_click != "any" and np.isin(view, (HIDDEN, FLAG)).all():
        return {"title": "Start anywhere", "text": "The first click is always safe."}
    if not rules.mechanic.traits.counts_are_true:
        return {"title": "No answer", "text": "A rule of this game may leave its counts wrong."}
    found = analyze(view, rules.mines, rules.mechanic)
    if found.safe:
        first = _next_step(found.deductions, view)
        step = [each for each in found.deductions if each.sentence == first.sentence]
        safe = [each.cell for each in step if not each.is_mine]
        advice = [f"The flag at {cell} is wrong." for cell in safe if view[cell] == FLAG]
        advice += [] if safe else ["Flag what is marked, and ask again."]
        return {
            "title": f"{first.rule.capitalize()} rule",
            "text": " ".join([first.sentence, *advice]),
            "clues": _numbers(rules, first.clues),
            "safe": _numbers(rules, safe),
            "mines": _numbers(rules, (each.cell for each in step if each.is_mine)),
        }
    if why_not := _why_no_odds(rules):
        return {"title": "No safe cell was found", "text": f"No chances are given: {why_not}."}
    risks = found.probabilities
    chances = f"Each cell shows its chance of a mine; the lowest is {np.nanmin(risks):.1%}."
    if not found.exact:
        chances = f"These chances are estimates, and a safe cell may have been missed. {chances}"
    return {
        "title": "A guess is needed" if found.exact else "No safe cell was found",
        "text": chances,
        "risks": [None if np.isnan(risk) else risk for risk in risks.ravel().tolist()],
    }


def loss_verdict(rules: Rules, before: np.ndarray, cell: int) -> dict[str, Any]:
    if why_not := _why_no_odds(rules):
        return {"title": "Not judged", "text": f"This loss cannot be judged: {why_not}."}
    (found,) = Judge(rules, as_advice=True).judge(before, [cell])
    if not (found.exact or found.safe_cells):
        return {"title": "No safe move was found", "text": "This position has no exact count."}
    was = "was provably a mine" if found.risk == 1 else f"had a {found.risk:.0%} chance of a mine"
    if safe := list(found.safe_cells):
        count = "The marked cell was" if len(safe) == 1 else "The marked cells were"
        text = f"That cell {was}. {count} provably safe."
        return {"title": "A safe move existed", "text": text, "safe": safe}
    text = f"That cell {was}, and the safest had {found.lowest_risk:.0%}."
    return {"title": "No safe move existed", "text": text}


def _why_no_odds(rules: Rules) -> str:
    """Odds take every layout that fits the view as equally likely, and a guess as the only move."""
    traits = rules.mechanic.traits
    if traits.mines_move or traits.warns:
        return "under these rules, earlier positions tell more about the mines than this one does"
    return "" if traits.ends_when_clear else "this goal may be reached without a guess"


def _next_step(deductions: list[Deduction], view: np.ndarray) -> Deduction:
    """The first safe cell; or before it, an unflagged mine that its proof takes as known."""
    step = next(each for each in deductions if not each.is_mine)
    while unflagged := [e for e in deductions if e.cell in step.given and view[e.cell] != FLAG]:
        step = unflagged[0]
    return step


def _numbers(rules: Rules, cells: Iterable[Cell]) -> list[int]:
    return [row * rules.cols + col for row, col in cells]
