"""Shows a model the position where its code was wrong, or lost, beside the true mines."""

from collections.abc import Iterator

import numpy as np

import mineenv
from mineenv_agents.llm.hooks import Cell
from mineenv_agents.llm.writing.trial import Claim, Game

_MOST_ROWS, _MOST_COLS = 20, 30
_LEGEND = (
    "Here # is a hidden safe cell, * a hidden mine, F a flag, X an exploded mine and ! a warning. "
    "Any other cell shows the text of its clue. Your code sees only the view, never the mines."
)


def explain(game: Game, rules: mineenv.Rules, is_fault: bool) -> str:
    """The first false answer of a hook in this game, or else the game's last position."""
    view, mines = game.view, game.mines
    if view is None or mines is None:
        return ""
    # The mines are those at the game's end, and a move that hits none gives them a turn to move.
    is_stale = rules.mechanic.traits.mines_move and not (is_fault or game.hit_mine)
    for claim in [] if is_stale else game.claims:
        for cell, error in _errors(claim, mines, rules):
            said = f"In this position {claim.hook} was wrong: {error}."
            return f"{said}\n{_drawn(claim.view, mines, cell, rules)}"
    if is_fault and game.opened is None:
        said = "It failed in this position."
    elif game.hit_mine:
        said = f"It lost in this position by opening {game.opened}, a mine. {game.reason}"
    else:
        said = f"A game that it did not win ended after this position. {game.reason}"
    if game.safer and game.risks[1] == 0:
        said += f" Under these rules {game.safer} was provably safe."
    elif game.safer:
        said += f" Under these rules the risk of {game.opened} was {game.risks[0]:.1%}, and that"
        said += f" of {game.safer} only {game.risks[1]:.1%}."
    if is_stale:
        said += " The mines are drawn where they were at the end."
    return f"{said}\n{_drawn(view, mines, game.safer or game.opened or (0, 0), rules)}"


def _errors(claim: Claim, mines: np.ndarray, rules: mineenv.Rules) -> Iterator[tuple[Cell, str]]:
    hook, view, answer = claim
    if hook == "known_cells":
        yield from ((c, f"it called {c} safe, and that is a mine") for c in answer[0] if mines[c])
        yield from (
            (c, f"it called {c} a mine, and that is safe") for c in answer[1] if not mines[c]
        )
        return
    if hook == "allowed_counts":
        shown = {(row, col): view.item(row, col) for row, col in np.argwhere(view >= 0).tolist()}
        answer = {cell: answer[code] for cell, code in shown.items() if code in answer}
    elif hook != "read_view":
        return
    for cell, allowed in answer.items():
        if (count := sum(bool(mines[near]) for near in rules.neighbors(*cell))) not in allowed:
            code = view.item(cell)
            text = rules.symbols[code]
            clue = text if text == str(code) else f"{text!r} (code {code})"
            facts = f"{cell} shows {clue} and its true count is {count}"
            yield cell, f"{facts}, but the hook allowed only {allowed}"


def _drawn(view: np.ndarray, mines: np.ndarray, centre: Cell, rules: mineenv.Rules) -> str:
    """A large board is cut to the part around `centre`, so that the prompt stays short."""
    rows = _around(centre[0], rules.rows, _MOST_ROWS)
    cols = _around(centre[1], rules.cols, _MOST_COLS)
    shown = [(row, col) for row, col in np.argwhere(mines).tolist()]
    board = mineenv.board_text(view, mines=shown, rules=rules, window=(rows, cols), compact=True)
    notes = ["The top line and the left edge number the cells.", _LEGEND]
    if len(rows) * len(cols) < rules.cells:
        notes.append("This is a part of the board.")
    if wrong := np.argwhere((view == mineenv.FLAG) & ~mines).tolist():
        notes.append(f"These flags are on safe cells: {[*map(tuple, wrong[:20])]}.")
    return f"```\n{board}```\n{' '.join(notes)}"


def _around(centre: int, size: int, most: int) -> range:
    start = max(0, min(centre - most // 2, size - most))
    return range(start, min(start + most, size))
