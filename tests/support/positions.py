"""Positions for the solver's tests, and answers found without the solver."""

from itertools import combinations

import numpy as np

from mineenv import EXPLODED, FLAG, HIDDEN, Rules
from mineenv.arena.arena import Arena
from mineenv.game.seeding import stream_key
from mineenv.solver.solver import Solver

NEIGHBORHOODS = ["moore", "von-neumann", "knight", "radius-2"]


def grid(text):
    """Rows split by spaces: digits, `.` hidden, `F` a flag and `*` an exploded mine."""
    codes = {".": HIDDEN, "F": FLAG, "*": EXPLODED}
    return np.array([[int(codes.get(c, c)) for c in row] for row in text.split()], np.int8)


def cells_of(mask):
    return [tuple(cell) for cell in np.argwhere(mask).tolist()]


def is_closed(view):
    return (view == HIDDEN) | (view == FLAG)


def small_position(seed, neighborhood="moore", clues="count", most_hidden=13):
    """Rules, a view with exploded mines and right and wrong flags, and the mines behind it."""
    rng = np.random.default_rng(seed)
    rows, cols = rng.integers(1, 6), rng.integers(3, 7)
    hidden = rng.permutation(rows * cols)[: rng.integers(2, most_hidden + 1)]
    mines = np.zeros((rows, cols), bool)
    mines.flat[hidden[: rng.integers(0, len(hidden))]] = True
    mechanic = f"vanilla:neighborhood={neighborhood},clues={clues}"
    rules = Rules(f"{rows}x{cols}/{mines.sum()}", mechanic, "any")
    view = np.empty((rows, cols), np.int8)
    for cell in np.ndindex(rows, cols):
        view[cell] = rules.mechanic.clues.encode(sum(int(mines[n]) for n in rules.neighbors(*cell)))
    view.flat[hidden] = rng.choice([HIDDEN, FLAG], len(hidden), p=[0.85, 0.15])
    view[mines & (rng.random((rows, cols)) < 0.1)] = EXPLODED
    return rules, view, mines


def allowed_counts(rules, view):
    encode = rules.mechanic.clues.encode
    return {
        cell: [n for n in range(rules.max_count + 1) if encode(n) == view[cell]]
        for cell in cells_of(view >= 0)
    }


def all_layouts(rules, view, allowed=None, use_total=True):
    """Every layout that fits, as bool (layouts, rows, cols), by trying them all."""
    closed = np.flatnonzero(is_closed(view)).tolist()
    left = rules.mines - int((view == EXPLODED).sum())
    sizes = [left] * (left >= 0) if use_total else range(len(closed) + 1)
    choices = [choice for size in sizes for choice in combinations(closed, size)]
    layouts = np.tile(view == EXPLODED, (len(choices), 1, 1))
    for layout, choice in zip(layouts, choices, strict=True):
        layout.flat[list(choice)] = True
    for cell, counts in (allowed_counts(rules, view) if allowed is None else allowed).items():
        around = np.zeros(len(layouts), int)
        for row, col in rules.neighbors(*cell):
            around += layouts[:, row, col]
        layouts = layouts[np.isin(around, list(counts))]
    return layouts


def started(rules, games, seed=0):
    arena, slots = Arena(rules, games), np.arange(games)
    arena.deal(slots, np.full(games, stream_key(seed, "board")), slots)
    return arena, slots


def true_mines(arena):
    mines = np.zeros((arena.size, arena.rules.cells), bool)
    for slot, row in enumerate(mines):
        row[arena.layout(slot).mines] = True
    return mines.reshape(-1, arena.rules.rows, arena.rules.cols)


def stuck_positions(rules, games, seed=0):
    """Yields (view, mines) wherever the trivial rules stall. A lucky guess then moves on."""
    arena, slots = started(rules, games, seed)
    solver, rng = Solver(rules, games), np.random.default_rng(seed)
    while len(slots := arena.playing(slots)):
        stuck = solver.observe(arena.observe(slots), slots)
        plans = solver.safe_cells(slots)
        for slot in stuck.tolist():
            view, mines = arena.observe(slot), true_mines(arena)[slot]
            yield view, mines
            plans[slots == slot, 0] = rng.choice(np.flatnonzero((view == HIDDEN) & ~mines))
        arena.move(slots, plans)


def scattered_position(rules, opened, seed=0):
    """A share of the safe cells open at random, which makes the widest frontiers."""
    arena, _ = started(Rules(rules.board, rules.mechanic, "given"), 1, seed)
    mines = true_mines(arena)[0]
    counts = [sum(mines[near] for near in rules.neighbors(*c)) for c in np.ndindex(mines.shape)]
    is_open = ~mines & (np.random.default_rng(seed).random(mines.shape) < opened)
    return np.where(is_open, np.reshape(counts, mines.shape), HIDDEN).astype(np.int8), mines
