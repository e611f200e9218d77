"""A puzzle of lucky clicks all over the board: many clues that prove nothing, and one that does.

Each safe cell has a *witness*: a layout that fits the open clues and has a mine there. A new clue
can break only a witness that differs from the truth in a cell that it reads, so `prover.witness`
keeps the cells in which each differs.
"""

import numpy as np

from mineenv.arena.proofs.answers import are_few, check_depth, list_answers
from mineenv.arena.proofs.one_clue import propagate
from mineenv.arena.proofs.search import FOUND, GAVE_UP, is_changed, search
from mineenv.arena.proofs.state import (
    CLOSED,
    UNKNOWN,
    Prover,
    forget,
    is_mine,
    random_below,
    show,
    true_clue,
    undo,
)
from mineenv.game.engines.extended.state import as_int
from mineenv.game.mechanic.parts.clues import Formula
from mineenv.game.mechanic.parts.reveal import Single
from mineenv.game.rules import Rules
from mineenv.jit.decorators import jit_inline_llvm, jit_internal

# Steps in one search. Were a proof allowed many more, its clues would stand out as the tightest.
_FILL_BUDGET, _PROOF_BUDGET = 25, 40
_MOST_ANSWERS = 3
_MOST_COLUMNS = 12  # on a wider board, too few positions can be settled
_NO_USE = -1
#: Holds a set of cells, and perhaps more: the first, the last, and a bit for each modulo 64.
_Cells = tuple[int, int, int]


def suits_scattering(rules: Rules) -> bool:
    """Rules like the exam's, where play from one start leaves a strong model little to search."""
    is_alike = type(rules.mechanic.clues) is Formula and type(rules.mechanic.reveal) is Single
    return is_alike and rules.cols <= _MOST_COLUMNS


@jit_inline_llvm
def _width(prover: Prover, clue: int) -> int:
    """How many unknown cells it reads."""
    table, width = prover.table, 0
    for i in range(table.scope_start[clue], table.scope_start[clue + 1]):
        width += prover.value[table.scope[i]] == UNKNOWN
    prover.counters[0].work += width
    return width


@jit_inline_llvm
def _bit(cell: int) -> int:
    return as_int(1) << (cell & 63)


@jit_inline_llvm
def _joined(cells: _Cells, cell: int) -> _Cells:
    return min(cells[0], cell), max(cells[1], cell), cells[2] | _bit(cell)


@jit_inline_llvm
def _keep_witness(prover: Prover, base: int) -> None:
    """The layout that a search has just found serves every safe cell that it mines."""
    target, known = as_int(prover.trail[base]), prover.counters[0].known
    changed = target, target, _bit(target)
    for i in range(base, known):
        cell = as_int(prover.trail[i])
        if is_changed(prover, cell):
            changed = _joined(changed, cell)
    for i in range(base, known):
        cell = as_int(prover.trail[i])
        if prover.value[cell] == 1:
            prover.is_doubtful[cell] = True
            prover.witness[cell] = changed


@jit_internal
def _open(prover: Prover, clue: int, answers: np.ndarray, may_prove: bool) -> int:
    """Marks the cells that are then proved safe without the total, and returns their number.

    It is _NO_USE if one clue proves any, if a search gives up, or if there may be no proof.
    """
    table, witness, counters, found = prover.table, prover.witness, prover.counters[0], 0
    safe, read = counters.known - counters.mines, (clue, clue, _bit(clue))
    show(prover, clue, true_clue(prover, clue))
    propagate(prover, False)
    if counters.known - counters.mines > safe + 1:
        return as_int(_NO_USE)
    for i in range(table.scope_start[clue], table.scope_start[clue + 1]):
        read = _joined(read, as_int(table.scope[i]))
    counters.work += len(answers) // 4
    for cell in range(len(answers)):
        is_apart = (witness[cell, 1] < read[0]) | (witness[cell, 0] > read[1])
        prover.is_doubtful[cell] = is_apart | (witness[cell, 2] & read[2] == 0)
        answers[cell] = False
    for cell in range(len(answers)):
        if prover.is_doubtful[cell] or prover.value[cell] != UNKNOWN or is_mine(prover, cell):
            continue
        base = counters.known
        result = search(prover, cell, False, as_int(_PROOF_BUDGET if may_prove else _FILL_BUDGET))
        if result == FOUND:
            _keep_witness(prover, base)
        undo(prover, base)
        if result == GAVE_UP or (result != FOUND and not may_prove):
            return as_int(_NO_USE)
        answers[cell] = result != FOUND
        found += answers[cell]
    return found


@jit_inline_llvm
def _shuffle_safe_cells(prover: Prover, order: np.ndarray) -> int:
    safe = 0
    for cell in range(len(prover.value)):
        if not is_mine(prover, cell):
            other = random_below(prover, safe + 1)
            order[safe] = order[other]
            order[other] = cell
            safe += 1
    return safe


@jit_inline_llvm
def _has_depth(prover: Prover, answers: np.ndarray, found: int, depth: int) -> bool:
    is_hidden = found <= _MOST_ANSWERS and are_few(prover, found)
    return is_hidden and check_depth(prover, answers, depth)[0]


@jit_internal
def scatter_clues(prover: Prover, answers: np.ndarray, depth: int) -> bool:
    """Returns whether it came to a puzzle of this depth, which is 2 or more.

    A player looks first at the corners, and where clues read few unknown cells. So such clues are
    opened first, and the proof is kept away from the board's first and last cells. It is the first
    that turns up, so that the clues elsewhere go on to become as tight, or tighter.
    """
    counters, order, cells = prover.counters[0], prover.flooded, len(answers)
    forget(prover)
    for cell in range(cells):
        prover.witness[cell] = cell, cell, _bit(cell)
    safe, tried, has_proof = _shuffle_safe_cells(prover, order), 0, False
    for widest in range(len(prover.support) + 1):
        if has_proof and 2 * tried > safe:  # the widest cost most, and can seldom be opened
            break
        for i in range(tried, safe):
            cell, base = as_int(order[i]), counters.known
            if _width(prover, cell) > widest:
                continue
            order[i] = order[tried]
            tried += 1
            may_prove = not has_proof and min(cell, cells - cell) > cells // 16
            found = _open(prover, cell, answers, may_prove)
            if _has_depth(prover, answers, found, depth):
                has_proof = True
            elif found:
                undo(prover, base)
                prover.shown[cell], prover.is_used[cell] = CLOSED, False
    if not has_proof:
        return False
    counters.overruns = 0  # later clues, or the total, may have proved more
    found = list_answers(prover, answers)
    return _has_depth(prover, answers, found, depth) and not counters.overruns
