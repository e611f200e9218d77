"""What the page is told about a board. All of it follows from the rules and what a player sees."""

from functools import partial
from typing import Any

import numpy as np

from mineenv.arena.arena import Arena
from mineenv.game.codes import EXPLODED, FLAG, HIDDEN
from mineenv.game.files.saved_mechanic import name_to_save
from mineenv.game.mechanic.parts.reveal import Checkerboard
from mineenv.game.mechanic.slots import SLOTS
from mineenv.game.rules import Rules, clue_table, tables_of
from mineenv.game.tables import ClueTable
from mineenv.solver.clues import true_meanings

_MOST_OUTLINED = 64  # a clue that looks for the nearest mine reads most of the board


def board_facts(rules: Rules) -> dict[str, Any]:
    """What the page needs to draw a board and explain it."""
    reads = (cells_read(rules, cell) for cell in range(rules.cells))
    return {
        "rows": rules.rows,
        "cols": rules.cols,
        "mine_total": rules.mines,
        "mechanic": rules.mechanic.name,
        "saved_as": name_to_save(rules.mechanic),
        "description": rules.describe().split("\n"),
        "symbols": rules.symbols,
        "is_puzzle": bool(rules.mechanic.puzzle),
        "wrapped": rules.mechanic.wrap,
        "reads": [cells if len(cells) <= _MOST_OUTLINED else None for cells in reads],
    } | look_of(rules)


def look_of(rules: Rules) -> dict[str, bool]:
    return {
        "hexagonal": rules.mechanic.neighborhood.is_hexagonal,
        "checkered": isinstance(rules.mechanic.reveal, Checkerboard),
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

    Flags are taken for mines. A cell opens if this clue alone then leaves no room for a mine there.
    """
    place, read = divmod(cell, rules.cols), cells_read(rules, cell)
    hidden = [near for near in read if view[near] == HIDDEN]
    if not hidden:
        return [], ""
    is_mine = {near: bool(view[near] < 0) for near in read if view[near] != HIDDEN}
    if table := _table(rules):
        can_show = partial(_can_show, table, cell, view[cell])
        fits = can_show(is_mine)
        safe = [near for near in hidden if not can_show(is_mine | {near: True})]
    else:
        more_mines = int(true_meanings(rules)[view[cell]]) >> sum(is_mine.values())
        more_mines &= (2 << len(hidden)) - 1  # bit n says that n of the hidden cells may be mines
        fits, safe = more_mines > 0, hidden if more_mines == 1 else []
    if not fits:
        return [], f"Nothing opened: the flags around {place} do not fit its clue."
    if not safe:
        return [], f"Nothing opened: the clue at {place} does not rule out another mine."
    return safe, ""


def cells_read(rules: Rules, cell: int) -> list[int]:
    """The cells that decide a clue. Without a table to tell, they are taken for its neighbours."""
    if table := _table(rules):
        return sorted({*table.scope[slice(*table.scope_start[cell : cell + 2])].tolist()} - {cell})
    grid = tables_of(rules).grid
    return grid.neighbors[cell, : grid.degree[cell]].tolist()


def _table(rules: Rules) -> ClueTable | None:
    return None if rules.mechanic.traits.clue_is_function_of_count else clue_table(rules)


def _can_show(table: ClueTable, cell: int, code: int, is_mine: dict[int, bool]) -> bool:
    """Whether some layout that agrees with `is_mine` has this cell show this code."""
    scope = table.scope[table.scope_start[cell] :]
    waiting, met = [int(table.root[cell])], set()
    while waiting:
        if (node := waiting.pop()) < 0:
            if table.code[~node] == code:
                return True
        elif node not in met:
            met.add(node)
            position, *branches = table.nodes[node].tolist()
            known = False if scope[position] == cell else is_mine.get(scope[position])
            waiting += branches if known is None else [branches[known]]
    return False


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
