"""The cells that a position proves safe, and how many clues that takes."""

import numpy as np

from mineenv.arena.proofs.depth import has_proof
from mineenv.arena.proofs.one_clue import propagate
from mineenv.arena.proofs.search import prove_safe_cells
from mineenv.arena.proofs.state import CLOSED, DEEPEST, Prover, random_below, undo
from mineenv.game.engines.extended.state import as_int
from mineenv.jit.decorators import jit_inline_llvm, jit_internal

#: A puzzle has at least this many hidden cells without a flag for each cell that is proved safe.
HIDDEN_PER_ANSWER = 8
_BUDGET = 1_000  # of steps in one search. A position where one gives up is passed over.


@jit_internal
def list_answers(prover: Prover, answers: np.ndarray) -> int:
    """Marks all that can be proved safe, and returns its number. What is known stays as it was."""
    counters = prover.counters[0]
    base, found = counters.known, 0
    propagate(prover, False)
    prove_safe_cells(prover, as_int(_BUDGET), as_int(0))
    for cell in range(len(answers)):
        answers[cell] = prover.value[cell] == 0 and prover.shown[cell] == CLOSED
        found += answers[cell]
    undo(prover, base)
    return found


@jit_inline_llvm
def are_few(prover: Prover, found: int) -> bool:
    """Whether there are answers, but so few that a blind guess is unlikely to win."""
    return 0 < found * HIDDEN_PER_ANSWER <= len(prover.value) - prover.counters[0].known


@jit_internal
def _first_proved(prover: Prover, answers: np.ndarray, most: int) -> int:
    """An answer that `most` clues prove, or -1."""
    found, cells = -1, len(answers)
    prover.is_used[:] = False
    first = random_below(prover, cells)
    for i in range(cells):
        cell = (first + i) % cells
        if answers[cell] and has_proof(prover, cell, most, as_int(_BUDGET)):
            found = cell
            break
    for cell in range(cells):
        prover.is_used[cell] = prover.shown[cell] != CLOSED
    return found


@jit_internal
def check_depth(prover: Prover, answers: np.ndarray, depth: int) -> tuple[bool, int]:
    """Whether the answers have this depth, of 2 or more; and one with a shorter proof, or -1."""
    for most in range(2, depth):  # short proofs are common, and far cheaper to find
        cell = _first_proved(prover, answers, most)
        if cell >= 0:
            return False, cell
    return depth > DEEPEST or _first_proved(prover, answers, depth) >= 0, as_int(-1)
