"""What the page is told about a board. All of it follows from the rules and what a player sees."""

from typing import Any

import numpy as np

from mineenv.arena.arena import Arena
from mineenv.game.codes import EXPLODED, FLAG, HIDDEN, WARNING
from mineenv.game.files.saved_mechanic import name_to_save
from mineenv.game.mechanic.parts.reveal import Checkerboard
from mineenv.game.mechanic.slots import SLOTS
from mineenv.game.rules import Rules, tables_of
from mineenv.solver.clues import true_meanings


def board_facts(rules: Rules) -> dict[str, Any]:
    """What the page needs to draw a board and explain it."""
    grid = tables_of(rules).grid
    around = zip(grid.neighbors.tolist(), grid.degree.tolist(), strict=True)
    return {
        "rows": rules.rows,
        "cols": rules.cols,
        "mine_total": rules.mines,
        "mechanic": rules.mechanic.name,
        "saved_as": name_to_save(rules.mechanic),
        "description": rules.describe().split("\n"),
        "symbols": rules.symbols,
        "hexagonal": rules.mechanic.neighborhood.is_hexagonal,
        "is_puzzle": bool(rules.mechanic.puzzle),
        "wrapped": rules.mechanic.wrap,
        "checkered": isinstance(rules.mechanic.reveal, Checkerboard),
        "neighbors": [cells[:degree] for cells, degree in around],
    }


def goal_progress(arena: Arena) -> dict[str, Any]:
    """What the goal counts in slot 0. `needed` is None for a user's goal, which does not say."""
    goal: Any = arena.rules.mechanic.goal
    status, view = arena.status(0), arena.observe(0)
    if arena.rules.mechanic.puzzle:
        return {"counts": "Safe cells found", "done": int(status.progress), "needed": 1}
    counts, done, needed = "Cells open", status.opened, None
    match SLOTS["goal"].name_of(goal):
        case "clear":
            needed = status.safe
        case "quota":
            needed = goal.needed(status.safe)
        case "survive":
            counts, done, needed = "Moves survived", arena.safe_moves(0), goal.moves
        case "flag-all":  # right or wrong: to count only the right ones would give mines away
            counts, done = "Flags placed", int((view == FLAG).sum())
            needed = view.size - status.safe - int((view == EXPLODED).sum())
    return {"counts": counts, "done": done, "needed": needed}


def chord(rules: Rules, view: np.ndarray, cell: int) -> tuple[list[int], str]:
    """The cells that a click on a clue opens; or none, and why. `view` is flat.

    Flags are taken for mines. The rest open if no count that the clue can mean leaves a mine there.
    """
    place = divmod(cell, rules.cols)
    around = [row * rules.cols + col for row, col in rules.neighbors(*place)]
    hidden = [near for near in around if view[near] == HIDDEN]
    if not hidden:
        return [], ""
    marked = [near for near in around if view[near] in (FLAG, EXPLODED, WARNING)]
    meaning = int(true_meanings(rules)[view[cell]])
    left = [mines for mines in range(len(hidden) + 1) if meaning >> (len(marked) + mines) & 1]
    if left == [0] and _reads_as_shown(rules, view, cell, marked):
        return hidden, ""
    if any(left):
        return [], f"Nothing opened: the clue at {place} does not rule out another mine."
    return [], f"Nothing opened: the flags around {place} do not fit its clue."


def _reads_as_shown(rules: Rules, view: np.ndarray, cell: int, mines: list[int]) -> bool:
    """A clue may say where its mines are, besides how many."""
    if not mines or rules.mechanic.traits.clue_is_function_of_count:
        return True
    alone = np.full(rules.cells, HIDDEN)
    alone[cell] = view[cell]
    places = [divmod(mine, rules.cols) for mine in mines]
    imagined = rules.imagine(places, alone.reshape(rules.rows, rules.cols))
    return bool(imagined.observation.flat[cell] == view[cell])


def move_notice(rules: Rules, action: int, before: np.ndarray, had: int, left: int) -> str:
    """Words for a move that cost lives or met the flag limit. `had` and `left` are lives."""
    is_flag, cell = divmod(action, rules.cells)
    place = divmod(cell, rules.cols)
    if 0 < left < had:
        cost = "a life" if had - left == 1 else f"{had - left} lives"
        return f"The move at {place} cost {cost}, which leaves {left}."
    limit = rules.mechanic.flag_limit
    if is_flag and limit is not None and before[cell] != FLAG and (before == FLAG).sum() >= limit:
        return f"No flag was placed: the limit is {limit}."
    return ""
