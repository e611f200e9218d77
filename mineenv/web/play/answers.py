"""Hints and verdicts as the page shows them. They work on what the player sees, and nothing else.

Each is a title and a text, with the marks that `Board.draw` puts on the cells that they speak of.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from mineenv.game.codes import FLAG, HIDDEN
from mineenv.game.mechanic.parts.base import Cell
from mineenv.game.rules import Rules
from mineenv.solver.explain.analysis import Analysis, analyze
from mineenv.solver.explain.judge import Judge, Verdict
from mineenv.solver.explain.proofs import Step, prove
from mineenv.solver.explain.sentences import listed

Answer = dict[str, Any]
Texts = Mapping[int, str]  # the clues that have no code, by cell

_MOST_STEPS_TOLD = 3
_TITLES = {
    "trivial": "One clue decides it",
    "domination": "Two clues decide it",
    "gradient": "Two clues decide it",
    "multistep": "A chain of clues decides it",
    "complete": "Every possible layout agrees",
    "model": "Every possible layout agrees",
}


def next_answer(
    rules: Rules, view: np.ndarray, texts: Texts | None = None, rest: Sequence[int] = ()
) -> Answer:
    """The next step toward a safe cell, or else the odds.

    `rest` has the cells of an earlier hint that are still to be played, and those come first.
    """
    if _is_protected(rules, view):
        return {"title": "Start anywhere", "text": "The first click is always safe."}
    if not rules.mechanic.traits.counts_are_true:
        return {"title": "No answer", "text": "A rule of this game may leave its counts wrong."}
    found = analyze(view, rules.mines, rules.mechanic)
    limit = rules.mechanic.flag_limit
    can_flag = limit is None or int(np.count_nonzero(view == FLAG)) < limit
    unflagged = [cell for cell in found.mines if view[cell] == HIDDEN and can_flag]
    unplayed = [cell for cell in found.safe + unflagged if _number(rules, cell) in rest]
    # Where no odds can be given, a mine is the best that is left, and flagging it may be the goal.
    wanted = unplayed or found.safe or (unflagged if _why_no_odds(rules) else [])
    if not wanted:
        return _odds(rules, found)
    proof = prove(found, wanted, texts or {})
    # With flags to note what is proved, one step at a time will do.
    return _hint(rules, view, proof[:1] if can_flag else proof, can_flag)


def loss_verdict(rules: Rules, before: np.ndarray, cell: int) -> Answer:
    """`before` is what the player saw when they clicked, though that click opened several cells."""
    before, place = _without_flag(before, cell), divmod(cell, rules.cols)
    if why_not := _why_no_odds(rules):
        return _loss_without_odds(rules, before, cell, why_not)
    (found,) = Judge(rules, as_advice=True).judge(before, [cell])
    if found.risk is None or found.lowest_risk is None or not (found.exact or found.safe_cells):
        return {"title": "No safe move was found", "text": "This position has no exact count."}
    text = f"{place} {_risk_was(found.risk, found.exact)}"
    if not found.safe_cells:
        text += f", and the safest cell had {_percent(found.lowest_risk)}."
        return {"title": "No safe move existed", "text": text, "last": cell}
    said, safe = _safe_instead(rules, before, found.safe_cells)
    return {"title": "A safe move existed", "text": f"{text}. {said}", "safe": safe, "last": cell}


def move_verdict(rules: Rules, before: np.ndarray, action: int, texts: Texts) -> Answer:
    """What the board said of an agent's move before it was made, whatever the agent thought."""
    if action >= rules.cells or not rules.mechanic.traits.counts_are_true:
        return {}
    before, cell = _without_flag(before, action), divmod(action, rules.cols)
    if _is_protected(rules, before):
        return {"title": "The first click", "text": "It is always safe."}
    found = analyze(before, rules.mines, rules.mechanic)
    if cell in found.safe:
        proof = prove(found, [cell], texts)
        return {
            "title": f"{cell} was provably safe",
            "text": " ".join(["Before this move:", *_told(proof), *_flags(rules, before, proof)]),
            "clues": _numbers(rules, (clue for step in proof for clue in step[0].clues)),
            "mines": _numbers(rules, (e.cell for step in proof for e in step if e.is_mine)),
        }
    if why_not := _why_no_odds(rules):
        return {"title": "Not judged", "text": f"This move cannot be judged: {why_not}."}
    (judged,) = Judge(rules, as_advice=True).judge(before, [action])
    if judged.risk is None or judged.lowest_risk is None:
        return {"title": "Not judged", "text": "No layout fits the clues as they were read."}
    text = f"{cell} {_risk_was(judged.risk, judged.exact)}"
    if judged.safe_cells:
        said, safe = _safe_instead(rules, before, judged.safe_cells)
        return {"title": "A blunder", "text": f"{text}. {said}", "safe": safe}
    text += f", and the safest cell had {'about ' * (not judged.exact)}"
    guess = "A forced guess" if judged.exact else "A guess"
    return {
        "title": "A blunder" if judged.verdict is Verdict.BLUNDER else guess,
        "text": f"{text}{_percent(judged.lowest_risk)}.",
    }


def _loss_without_odds(rules: Rules, before: np.ndarray, cell: int, why_not: str) -> Answer:
    """A cell that the answer sheet would have proved safe is still worth showing."""
    if rules.mechanic.traits.counts_are_true:
        safe_cells = _numbers(rules, analyze(before, rules.mines, rules.mechanic).safe)
        if safe_cells and cell not in safe_cells:  # a user's rule may end a game on a safe cell
            said, safe = _safe_instead(rules, before, safe_cells)
            return {"title": "A safe move existed", "text": said, "safe": safe, "last": cell}
    return {"title": "Not judged", "text": f"This loss cannot be judged: {why_not}."}


def _hint(rules: Rules, view: np.ndarray, proof: list[Step], can_flag: bool) -> Answer:
    proved = [each for step in proof for each in step]
    safe = [each.cell for each in proved if not each.is_mine]
    mines = [each.cell for each in proved if each.is_mine]
    advice = [] if safe else ["Flag what is marked, and ask again."]
    return {
        "title": _TITLES[proof[0][0].rule] if len(proof) == 1 else "A chain of clues decides it",
        "text": " ".join([*_told(proof), *_flags(rules, view, proof), *advice]),
        "clues": _numbers(rules, (clue for step in proof for clue in step[0].clues)),
        "safe": _numbers(rules, safe),
        "mines": _numbers(rules, mines),
        "to_play": _numbers(rules, safe + mines * can_flag),
    }


def _told(proof: list[Step]) -> list[str]:
    """A long proof is cut down to its last step, and what that takes from the others."""
    if len(proof) <= _MOST_STEPS_TOLD:
        return [step[0].sentence for step in proof]
    last = proof[-1][0]
    given = [each for step in proof[:-1] for each in step if each.cell in last.given]
    facts = [
        f"{_cells(cells)} {words[len(cells) > 1]}"
        for is_mine, words in ((True, ("is a mine", "are mines")), (False, ("is safe", "are safe")))
        if (cells := [each.cell for each in given if each.is_mine == is_mine])
    ]
    return [
        f"{len(proof) - 1} earlier steps prove that {', and that '.join(facts)}.",
        last.sentence,
    ]


def _flags(rules: Rules, view: np.ndarray, proof: list[Step]) -> list[str]:
    """Names the flags that the proof's clues touch, but that it does not take for mines."""
    wrong = [e.cell for step in proof for e in step if not e.is_mine and view[e.cell] == FLAG]
    near = {cell for step in proof for clue in step[0].clues for cell in rules.neighbors(*clue)}
    said = [f"The flag at {cell} is wrong." for cell in wrong]
    if flagged := sorted(cell for cell in near if view[cell] == FLAG and cell not in wrong):
        risks = analyze(view, rules.mines, rules.mechanic).probabilities
        if unproved := [cell for cell in flagged if risks[cell] != 1]:
            said.append(f"This ignores the flag{'s' * (len(unproved) > 1)} at {_cells(unproved)},")
            said.append("where no mine is proved.")
    return said


def _odds(rules: Rules, found: Analysis) -> Answer:
    if why_not := _why_no_odds(rules):
        return {"title": "No safe cell was found", "text": f"No chances are given: {why_not}."}
    risks = found.probabilities
    chances = f"Each cell shows its chance of a mine; the lowest is {_percent(np.nanmin(risks))}."
    if not found.exact:
        chances = f"These chances are estimates, and a safe cell may have been missed. {chances}"
    return {
        "title": "A guess is needed" if found.exact else "No safe cell was found",
        "text": chances,
        "risks": [None if np.isnan(risk) else risk for risk in risks.ravel().tolist()],
    }


def _safe_instead(rules: Rules, view: np.ndarray, cells: Sequence[int]) -> tuple[str, list[int]]:
    """The words, and the cells to mark. A wrong flag is named, but not coloured as if right."""
    marked = [cell for cell in cells if view.flat[cell] != FLAG]
    flagged = [divmod(cell, rules.cols) for cell in cells if view.flat[cell] == FLAG]
    said = []
    if marked:
        said.append(f"The marked {'cells were' if len(marked) > 1 else 'cell was'} provably safe.")
    if flagged:
        flags, were = ("flags", "were") if len(flagged) > 1 else ("flag", "was")
        said.append(f"The {flags} at {_cells(flagged)} {were} provably wrong.")
    return " ".join(said), marked


def _risk_was(risk: float, exact: bool) -> str:
    if risk == 1:
        return "was provably a mine"
    return f"had a risk of {'about ' * (not exact)}{_percent(risk)}"


def _percent(risk: float) -> str:
    """Rounded as the board rounds it. Only a proof reads 0% or 100%."""
    if 0 < risk < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= risk < 1 else f"{int(100 * risk + 0.5)}%"


def _why_no_odds(rules: Rules) -> str:
    """Odds take every layout that fits the view as equally likely, and a guess as the only move."""
    traits = rules.mechanic.traits
    if traits.mines_move or traits.warns:
        return "under these rules, earlier positions tell more about the mines than this one does"
    return "" if traits.ends_when_clear else "this goal may be reached without a guess"


def _is_protected(rules: Rules, view: np.ndarray) -> bool:
    return rules.first_click != "any" and bool(np.isin(view, (HIDDEN, FLAG)).all())


def _without_flag(view: np.ndarray, cell: int) -> np.ndarray:
    """An agent may open a cell that the person had flagged."""
    view = view.copy()
    if view.flat[cell] == FLAG:
        view.flat[cell] = HIDDEN
    return view


def _cells(cells: Iterable[Cell]) -> str:
    return listed(map(str, sorted(cells)), "cells")


def _number(rules: Rules, cell: Cell) -> int:
    return cell[0] * rules.cols + cell[1]


def _numbers(rules: Rules, cells: Iterable[Cell]) -> list[int]:
    return sorted({_number(rules, cell) for cell in cells})
