"""Finds puzzles: plays a board until its position has the depth that was asked for.

Play takes the proofs that are too short, and where there is none, a lucky guess.
"""

from typing import NamedTuple

import numpy as np

from mineenv.arena.dealer import ProvingDealer
from mineenv.arena.proofs.answers import HIDDEN_PER_ANSWER, are_few, check_depth, list_answers
from mineenv.arena.proofs.one_clue import propagate, read_view
from mineenv.arena.proofs.search import random_bound_cell
from mineenv.arena.proofs.state import (
    CLOSED,
    DEEPEST,
    WORK_PER_CALL,
    Prover,
    enqueue,
    forget,
    is_mine,
    random_below,
    show,
    true_clue,
    undo,
    use_seeds,
)
from mineenv.arena.scattered import scatter_clues, suits_scattering
from mineenv.game.codes import EXPLODED, FLAG, HIDDEN, LATTICE, NO_MOVE, SINGLE
from mineenv.game.engines.classic.moves import flood
from mineenv.game.engines.dealing import candidate_seed, draw_start_cell, scatter
from mineenv.game.engines.extended.state import as_int
from mineenv.game.engines.state import OneBoard
from mineenv.game.rules import Rules
from mineenv.game.tables import Tables
from mineenv.jit.decorators import jit_entry, jit_inline_llvm, jit_internal


class Puzzle(NamedTuple):
    visible: np.ndarray  # int8 (cells,)
    answers: np.ndarray  # bool: the cells that are proved safe
    faces: np.ndarray  # int8: what a click would show


@jit_internal
def _click(tables: Tables, prover: Prover, board: OneBoard, cell: int) -> int:
    """Returns how many cells opened."""
    if board.visible[cell] != HIDDEN:
        return 0
    opened = flood(tables, board, cell)
    for i in range(opened):
        other = as_int(board.queue[i])
        board.visible[other] = true_clue(prover, other)
        show(prover, other, as_int(board.visible[other]))
    return opened


@jit_inline_llvm
def _wake_clues(prover: Prover) -> None:
    for cell in range(len(prover.value)):
        enqueue(prover, cell)


@jit_internal
def _is_fair(tables: Tables, prover: Prover, answers: np.ndarray, found: int) -> bool:
    """Whether a blind guess is unlikely to win, and where floods stopped proves nothing more."""
    grid, counters = tables.grid, prover.counters[0]
    if not are_few(prover, found) or counters.overruns:
        return False
    if tables.flood == SINGLE:
        return True
    for cell in range(len(answers)):
        if prover.shown[cell] != CLOSED:
            prover.is_pinned[cell] = True
            if tables.flood == LATTICE and prover.truth[cell] == 0:
                for i in range(grid.degree[cell]):
                    prover.is_pinned[grid.neighbors[cell, i]] = True
    _wake_clues(prover)
    is_same = list_answers(prover, answers) == found
    prover.is_pinned[:] = False
    return is_same and not counters.overruns


@jit_internal
def _is_easiest_puzzle(
    tables: Tables, prover: Prover, view: np.ndarray, answers: np.ndarray
) -> bool:
    """Leaves known only the open cells and the flags."""
    counters = prover.counters[0]
    counters.overruns = 0
    read_view(prover, view)
    propagate(prover, True)
    base = counters.known
    _wake_clues(prover)
    propagate(prover, False)
    has_safe_cell = counters.known > base  # mines follow only from new safe cells
    undo(prover, base)
    _wake_clues(prover)
    return has_safe_cell and _is_fair(tables, prover, answers, list_answers(prover, answers))


@jit_internal
def _next_click(tables: Tables, prover: Prover, answers: np.ndarray, depth: int) -> int:
    """Where no single clue proves a cell safe: the cell to open, or -1 if this is a puzzle."""
    prover.counters[0].overruns = 0
    found = list_answers(prover, answers)
    if depth > 1 and are_few(prover, found):
        has_depth, easier = check_depth(prover, answers, depth)
        if easier >= 0:
            return easier
        if has_depth and _is_fair(tables, prover, answers, found):
            return -1
    for cell in range(len(answers)):
        if answers[cell]:
            return cell
    return random_bound_cell(prover, True)


@jit_inline_llvm
def _play(
    tables: Tables, prover: Prover, board: OneBoard, answers: np.ndarray, start: int, depth: int
) -> bool:
    """Returns whether it came to a puzzle."""
    grid, counters, cells = tables.grid, prover.counters[0], len(answers)
    board.visible[:] = HIDDEN
    forget(prover)
    opened = _click(tables, prover, board, start)
    for i in range(grid.degree[start]):
        opened += _click(tables, prover, board, as_int(grid.neighbors[start, i]))
    # Nearly every position has depth 1, so those are taken from anywhere in the game.
    safe, done = cells - tables.mines, 0
    next_try = random_below(prover, safe) if depth == 1 else 2 * cells
    while True:
        propagate(prover, False)
        hidden, waiting = cells - opened - counters.mines, counters.known - counters.mines - opened
        if opened == safe or hidden < HIDDEN_PER_ANSWER:
            return False
        if opened >= next_try and 0 < waiting * HIDDEN_PER_ANSWER <= hidden:
            if _is_easiest_puzzle(tables, prover, board.visible, answers):
                return True
            _wake_clues(prover)
            next_try, done = opened + 1 + random_below(prover, 1 + (safe - opened) // 4), 0
            continue
        if waiting and opened < next_try - waiting:  # no position on the way is wanted
            for i in range(done, counters.known):
                if prover.value[prover.trail[i]] == 0:
                    opened += _click(tables, prover, board, as_int(prover.trail[i]))
                done = i
            continue
        if waiting:
            while prover.value[prover.trail[done]] or prover.shown[prover.trail[done]] != CLOSED:
                done += 1
            cell = as_int(prover.trail[done])
        else:
            cell = _next_click(tables, prover, answers, depth)
        if cell < 0:
            return True
        opened += _click(tables, prover, board, cell)


@jit_entry
def _search(
    tables: Tables,
    prover: Prover,
    puzzle: Puzzle,
    seed: np.uint64,
    tried: int,
    depth: int,
    is_scattered: bool,
) -> tuple[int, int]:
    counters = prover.counters[0]
    board = OneBoard(prover.truth, puzzle.visible, counters, prover.trail, prover.flooded)
    stop = counters.work + WORK_PER_CALL
    while counters.work < stop:
        # Each depth has layouts of its own, or one seed would give nearly the same position twice.
        use_seeds(prover, seed, candidate_seed(seed, tried * (DEEPEST + 1) + depth))
        tried += 1
        start = draw_start_cell(tables, counters.candidate)
        scatter(tables, prover.truth, counters.candidate, start, not is_scattered)
        if (
            scatter_clues(prover, puzzle.answers, depth)
            if is_scattered
            else _play(tables, prover, board, puzzle.answers, start, depth)
        ):
            for cell in range(len(puzzle.visible)):
                puzzle.faces[cell] = EXPLODED if is_mine(prover, cell) else true_clue(prover, cell)
                puzzle.visible[cell] = prover.shown[cell]
                if prover.shown[cell] == CLOSED:
                    puzzle.visible[cell] = FLAG if prover.value[cell] == 1 else HIDDEN
            return start, tried
    return NO_MOVE, tried


class PuzzleDealer(ProvingDealer):
    """After `deal`, `puzzle` holds the rest of what was dealt."""

    def __init__(self, rules: Rules, effort: float = 1.0) -> None:
        self._depth = rules.mechanic.puzzle or 1
        self._is_scattered = self._depth > 1 and suits_scattering(rules)
        self.puzzle = Puzzle(*(np.zeros(rules.cells, kind) for kind in (np.int8, bool, np.int8)))
        super().__init__(rules, effort)

    def _search(self, truth: np.ndarray, seed: np.uint64, tried: int) -> tuple[int, int]:
        wanted = self._depth, self._is_scattered
        found = _search(self._tables, self._workspace, self.puzzle, seed, tried, *wanted)
        truth[:] = self._workspace.truth
        return found

    def _words(self) -> tuple[str, str]:
        return f"Puzzles of depth {self._depth}", "Try another depth, board or number of mines"
