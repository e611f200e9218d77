"""The answer sheet of a position, as text."""

import textwrap

import numpy as np

from mineenv.game.codes import FLAG, HIDDEN, WARNING
from mineenv.solver.explain.analysis import Analysis
from mineenv.solver.explain.sentences import listed
from mineenv.text.board import board_text

_WIDTH = 100


def answer_sheet(view: np.ndarray, mines: int, found: Analysis, color: bool = False) -> str:
    unflagged = view.copy()
    for cell in found.mines:
        unflagged[cell] = HIDDEN
    parts = [
        board_text(unflagged, found.safe, found.mines, color=color, rules=found._rules)
        + "Cells are (row, column). [ ] is proved safe, * a proved mine, # hidden and F a flag.",
        f"{len(view)} rows, {view.shape[1]} columns and {mines} mines. "
        f"Proved safe: {len(found.safe)}. Proved mines: {len(found.mines)}.",
    ]
    if found.wrong_flags:
        parts.append(f"Wrong flags, on safe cells: {listed(map(str, found.wrong_flags), 'cells')}.")
    steps = {step.sentence: step for step in found.deductions}
    lines = [f"{n}. {step.rule}: {step.sentence}" for n, step in enumerate(steps.values(), 1)]
    parts.append("\n".join(textwrap.fill(line, _WIDTH, subsequent_indent="    ") for line in lines))
    if found.guess_needed:
        parts += _odds(view, found)
    elif not found.safe:
        is_won = found._rules.mechanic.traits.ends_when_clear
        parts.append(f"Every safe cell is open{': the game is won' if is_won else ''}.")
    elif not found.exact:
        parts.append("This position could not be counted exactly, so more may be provable.")
    return "\n\n".join(filter(None, parts)) + "\n"


def _odds(view: np.ndarray, found: Analysis) -> list[str]:
    risks = found.probabilities
    lowest = np.nanmin(risks)
    safest = (str((row, col)) for row, col in np.argwhere(risks < lowest + 1e-9).tolist())
    verdict = "No cell can be proved safe: a guess is objectively needed. Exact"
    if not found.exact:
        verdict = "No safe cell was found, but this position could not be counted exactly. Rough"
    margin = len(str(len(view) - 1))
    lines = [" " * margin + "".join(f"{col:>5}" for col in range(view.shape[1]))]
    for row, (shown, chances) in enumerate(zip(view.tolist(), risks.tolist(), strict=True)):
        lines.append(f"{row:>{margin}}" + "".join(f"{t:>5}" for t in map(_chance, shown, chances)))
    return [
        f"{verdict} chances of a mine, in per cent:",
        "\n".join(lines),
        textwrap.fill(f"Safest, at {lowest:.2%}: {listed(safest, 'cells')}.", _WIDTH),
    ]


def _chance(shown: int, risk: float) -> str:
    if shown not in (HIDDEN, FLAG, WARNING):
        return "."
    return "*" if risk == 1 else f"{min(max(100 * risk, 0.1), 99.9):.1f}"
