"""The fewest clues that prove a cell safe."""

from mineenv.arena.proofs.search import FITS, FOUND, NO_LAYOUT, check_clue, is_changed, search
from mineenv.arena.proofs.state import CLOSED, Prover, undo
from mineenv.game.engines.extended.state import as_int
from mineenv.jit.decorators import jit_inline_llvm, jit_internal


@jit_inline_llvm
def _list_broken_clues(prover: Prover, base: int, size: int) -> None:
    table, listed = prover.table, prover.options[size]
    for i in range(base, prover.counters[0].known):
        cell = as_int(prover.trail[i])
        if not is_changed(prover, cell):
            continue
        for j in range(table.reader_start[cell], table.reader_start[cell + 1]):
            clue = as_int(table.readers[j])
            is_new = prover.shown[clue] != CLOSED
            for k in range(1, listed[0] + 1):
                is_new &= listed[k] != clue
            if is_new and check_clue(prover, clue) != FITS:
                listed[0] += 1
                listed[listed[0]] = clue


@jit_internal
def has_proof(prover: Prover, cell: int, most: int, budget: int) -> bool:
    """Whether `most` clues or fewer prove the cell safe. No clue may be in use when it is called.

    If the chosen clues allow a layout with a mine on the cell, then any proof that has them also
    has a clue which that layout breaks. Row n of `options` is the number of such clues that are
    left to try after n were chosen, and then the clues.
    """
    options, base, size, is_proved = prover.options, prover.counters[0].known, 0, False
    while True:
        result = search(prover, cell, False, budget)
        is_proved |= result == NO_LAYOUT
        options[size, 0] = 0
        if result == FOUND and size < most:
            _list_broken_clues(prover, base, size)
        undo(prover, base)
        while is_proved or options[size, 0] == 0:
            if size == 0:
                return is_proved
            size -= 1
            prover.is_used[options[size, options[size, 0] + 1]] = False
        prover.is_used[options[size, options[size, 0]]] = True
        options[size, 0] -= 1
        size += 1
