"""Hints and verdicts as the page shows them. They work on what the player sees, and nothing else.

Each is a title and a text, with the marks that `Board.draw` puts on the cells that they speak of.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from mineenv.game.codes import FLAG, HIDDEN
from mineenv.game.mechanic.parts.base import Cell
from mineenv.game.rules import Rules
from mineenv.solver.explain.analysis import Analysis, analyze_game
from mineenv.solver.explain.judge import Verdict, judge_move
from mineenv.solver.explain.limits import limits_of
from mineenv.solver.explain.proofs import Step, prove
from mineenv.solver.explain.sentences import listed
from mineenv.web.board_view import cells_read
from mineenv.web.play.live_game import Seen

Answer = dict[str, Any]

_MOST_STEPS_TOLD = 3
_TITLES = {
    "trivial": "One clue decides it",
    "domination": "Two clues decide it",
    "gradient": "Two clues decide it",
    "multistep": "A chain of clues decides it",
    "complete": "Every possible layout agrees",
    "model": "Every possible layout agrees",
}


def next_answer(seen: Seen, rest: Sequence[int] = ()) -> Answer:
    """The next step toward a safe cell, or else the odds.

    `rest` has the cells of an earlier hint that are still to be played, and those come first.
    """
    rules, view, limits = seen.rules, seen.view, limits_of(seen.rules)
    if _is_protected(rules, view):
        return {"title": "Start anywhere", "text": "The first click is always safe."}
    if limits.no_proofs:
        return {"title": "No answer", "text": f"Nothing can be proved: {limits.no_proofs}."}
    found = analyze_game(rules, view, seen.past)
    limit = rules.mechanic.flag_limit
    has_a_flag = limit is None or int(np.count_nonzero(view == FLAG)) < limit
    can_flag = has_a_flag and not rules.mechanic.puzzle
    unflagged = [cell for cell in found.mines if view[cell] == HIDDEN and can_flag]
    unplayed = [cell for cell in found.safe + unflagged if _number(rules, cell) in rest]
    # A mine may be all that is left to prove, and flagging it may be the goal.
    is_cleared = not (found.safe or found.guess_needed)
    wants_mines = limits.no_odds or rules.mechanic.goal.needs_flags
    wanted = unplayed or found.safe or (unflagged if wants_mines else [])
    if wanted:
        proof = prove(found, wanted, seen.texts or {})
        # With flags to note what is proved, one step at a time will do.
        return _hint(seen, found, proof[:1] if can_flag else proof, can_flag)
    if is_cleared:
        text = "Every safe cell is open, and the rest are mines."
        return {"title": "Solved", "text": text, "mines": _numbers(rules, unflagged)}
    if limits.no_odds:
        return {
            "title": "No safe cell was found",
            "text": f"No chances are given: {limits.no_odds}.",
        }
    return _odds(found, is_forced=not limits.no_verdicts)


def loss_verdict(seen: Seen, cell: int) -> Answer:
    """`seen` is what the player knew when they clicked, though that click opened several cells."""
    rules, limits = seen.rules, limits_of(seen.rules)
    not_judged = {"title": "Not judged", "text": f"This loss cannot be judged: {limits.no_odds}."}
    if limits.no_proofs:
        return not_judged
    found, place = analyze_game(rules, seen.view, seen.past), divmod(cell, rules.cols)
    if place in found.safe:
        return {"title": "Lost by the rules", "text": f"{place} was provably safe.", "last": cell}
    risk = "" if limits.no_odds else f"{place} {_risk_was(found.probabilities[place], found.exact)}"
    if found.safe:
        said, safe = _safe_instead(rules, seen.view, _numbers(rules, found.safe))
        text = f"{risk}. {said}" if risk else said
        return {"title": "A safe move existed", "text": text, "safe": safe, "last": cell}
    if limits.no_odds:
        return not_judged
    if not found.exact:
        return {"title": "No safe move was found", "text": "This position has no exact count."}
    text = f"{risk}, and the safest cell had {_percent(np.nanmin(found.probabilities))}."
    return {"title": "No safe move existed", "text": text, "last": cell}


def puzzle_verdict(seen: Seen, cell: int) -> Answer:
    """The proof of the cell that was opened or, if it has none, of one that would have won."""
    found = analyze_game(seen.rules, seen.view, seen.past)
    if (place := divmod(cell, seen.rules.cols)) in found.safe:
        return move_verdict(seen, cell) | {"last": cell}
    hint = _hint(seen, found, prove(found, found.safe, seen.texts or {}), can_flag=False)
    title = f"{place} {_risk_was(found.probabilities[place], found.exact)}, and only a proof wins"
    return hint | {"title": title, "last": cell}


def move_verdict(seen: Seen, opened: int) -> Answer:
    """What the board said of a cell before it was opened, whatever the player thought."""
    rules, limits, cell = seen.rules, limits_of(seen.rules), divmod(opened, seen.rules.cols)
    if limits.no_proofs:
        return {}
    if _is_protected(rules, seen.view):
        return {"title": "The first click", "text": "It is always safe."}
    found = analyze_game(rules, seen.view, seen.past)
    if cell in found.safe:
        proof = prove(found, [cell], seen.texts or {})
        return {
            "title": f"{cell} was provably safe",
            "text": " ".join(["Before this move:", *_told(proof), *_flags(seen, found, proof)]),
            "clues": _numbers(rules, (clue for step in proof for clue in step[0].clues)),
            "mines": _numbers(rules, (e.cell for step in proof for e in step if e.is_mine)),
        }
    if limits.no_odds:
        return {"title": "Not judged", "text": f"This move cannot be judged: {limits.no_odds}."}
    judged = judge_move(found, opened)
    if judged.risk is None or judged.lowest_risk is None:
        return {"title": "Not judged", "text": "No layout fits the clues as they were read."}
    text = f"{cell} {_risk_was(judged.risk, judged.exact)}"
    if judged.safe_cells:
        said, safe = _safe_instead(rules, seen.view, judged.safe_cells)
        title = "A blunder" if judged.verdict is Verdict.BLUNDER else "A safe move existed"
        return {"title": title, "text": f"{text}. {said}", "safe": safe}
    guess = "A forced guess" if judged.exact and not limits.no_verdicts else "A guess"
    return {
        "title": "A blunder" if judged.verdict is Verdict.BLUNDER else guess,
        "text": f"{text}, and the safest cell had {_percent(judged.lowest_risk, judged.exact)}.",
    }


def _hint(seen: Seen, found: Analysis, proof: list[Step], can_flag: bool) -> Answer:
    rules = seen.rules
    proved = [each for step in proof for each in step]
    safe = [each.cell for each in proved if not each.is_mine]
    mines = [each.cell for each in proved if each.is_mine]
    advice = [] if safe else ["Flag what is marked, and ask again."]
    return {
        "title": _title(proof),
        "text": " ".join([*_told(proof), *_flags(seen, found, proof), *advice]),
        "clues": _numbers(rules, (clue for step in proof for clue in step[0].clues)),
        "safe": _numbers(rules, safe),
        "mines": _numbers(rules, mines),
        "to_play": _numbers(rules, safe + mines * can_flag),
    }


def _title(proof: list[Step]) -> str:
    step = proof[0][0]
    if len(proof) > 1:
        return _TITLES["multistep"]
    return _TITLES["trivial" if step.rule == "model" and len(step.clues) == 1 else step.rule]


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


def _flags(seen: Seen, found: Analysis, proof: list[Step]) -> list[str]:
    """Names the flags that the proof's clues touch, but that it does not take for mines."""
    rules, view = seen.rules, seen.view
    wrong = [e.cell for step in proof for e in step if not e.is_mine and view[e.cell] == FLAG]
    clues = _numbers(rules, (clue for step in proof for clue in step[0].clues))
    near = {divmod(cell, rules.cols) for clue in clues for cell in cells_read(rules, clue)}
    said = [f"The flag at {cell} is wrong." for cell in wrong]
    flagged = [cell for cell in near if view[cell] == FLAG and cell not in wrong]
    if unproved := [cell for cell in flagged if found.probabilities[cell] != 1]:
        flags = "flags" if len(unproved) > 1 else "flag"
        said.append(f"This ignores the {flags} at {_cells(unproved)}, where no mine is proved.")
    return said


def _odds(found: Analysis, is_forced: bool) -> Answer:
    """`is_forced` says that the rules leave no way on but to open a cell."""
    risks = found.probabilities
    lowest = _percent(np.nanmin(risks))
    chances = f"Each cell shows its chance of a mine, in per cent; the lowest is {lowest}."
    if not found.exact:
        chances = f"These chances are estimates, and a safe cell may have been missed. {chances}"
    title = "A guess is needed" if is_forced else "No cell is provably safe"
    return {
        "title": title if found.exact else "No safe cell was found",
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
    return f"had a risk of {_percent(risk, exact)}"


def _percent(risk: float, exact: bool = True) -> str:
    """Rounded as the board rounds it. Only a proof reads 0% or 100%."""
    if 0 < risk < 0.005:
        return "under 1%"
    if 0.995 <= risk < 1:
        return "over 99%"
    return f"{'' if exact else 'about '}{int(100 * risk + 0.5)}%"


def _is_protected(rules: Rules, view: np.ndarray) -> bool:
    return rules.first_click != "any" and bool(np.isin(view, (HIDDEN, FLAG)).all())


def _cells(cells: Iterable[Cell]) -> str:
    return listed(map(str, sorted(cells)), "cells")


def _number(rules: Rules, cell: Cell) -> int:
    return cell[0] * rules.cols + cell[1]


def _numbers(rules: Rules, cells: Iterable[Cell]) -> list[int]:
    return sorted({_number(rules, cell) for cell in cells})
