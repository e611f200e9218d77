"""All that follows from one clue at a time."""

import numpy as np

from mineenv.arena.proofs.state import UNKNOWN, Prover, assign, forget, show
from mineenv.game.codes import EXPLODED, WARNING
from mineenv.game.engines.extended.state import as_int
from mineenv.jit.decorators import jit_inline_llvm, jit_internal

_REACHED, _LEADS_TO_CLUE = 1, 2


@jit_inline_llvm
def _reach(prover: Prover, clue: int, top: int) -> int:
    """Lists the nodes that the known cells leave within reach, and returns their number."""
    table, marks = prover.table, prover.marks
    first, found, at, last = table.scope_start[clue], 0, top, top
    marks[0] = _REACHED
    while at <= last:
        if marks[at - top]:
            prover.reached[found] = at
            found += 1
            value = prover.value[table.scope[first + table.nodes[at, 0]]]
            for side in range(2):
                below = as_int(table.nodes[at, 1 + side])
                if value != 1 - side and below >= 0:
                    marks[below - top] = _REACHED
                    last = max(last, below)
        at += 1
    prover.counters[0].work += 4 * found + (last - top) // 4
    return found


@jit_inline_llvm
def _apply_clue(prover: Prover, clue: int, only_mines: bool) -> bool:
    """Decides each cell on which all the paths to the clue's text agree. False if there is none."""
    table, marks, support = prover.table, prover.marks, prover.support
    top, first, code = as_int(table.root[clue]), table.scope_start[clue], prover.shown[clue]
    prover.counters[0].work += 8
    while top >= 0 and prover.value[table.scope[first + table.nodes[top, 0]]] != UNKNOWN:
        value = prover.value[table.scope[first + table.nodes[top, 0]]]
        top = as_int(table.nodes[top, 1 + value])
    if top < 0:
        return prover.allows[code, ~top]
    found, width = _reach(prover, clue, top), table.scope_start[clue + 1] - first
    # For each position: the values that some path gives it, and the furthest that one skips to.
    for i in range(found - 1, -1, -1):
        at = prover.reached[i]
        position = table.nodes[at, 0]
        value = prover.value[table.scope[first + position]]
        for side in range(2):
            below = table.nodes[at, 1 + side]
            if value == 1 - side:
                continue
            if prover.allows[code, ~below] if below < 0 else marks[below - top] == _LEADS_TO_CLUE:
                marks[at - top] = _LEADS_TO_CLUE
                support[position, 0] |= 1 << side
                following = width if below < 0 else table.nodes[below, 0]
                support[position, 1] = max(support[position, 1], following)
    is_possible, skipped_to = marks[0] == _LEADS_TO_CLUE, 0
    for position in range(table.nodes[top, 0], table.nodes[prover.reached[found - 1], 0] + 1):
        sides, cell = support[position, 0], as_int(table.scope[first + position])
        is_forced = skipped_to <= position and (sides == 2 or (sides == 1 and not only_mines))
        if is_forced and prover.value[cell] == UNKNOWN:
            assign(prover, cell, as_int(sides - 1))
        skipped_to = max(skipped_to, support[position, 1])
        support[position, 0] = support[position, 1] = 0
    for i in range(found):
        marks[prover.reached[i] - top] = 0
    return is_possible


@jit_internal
def propagate(prover: Prover, only_mines: bool) -> bool:
    """Applies the waiting clues until nothing follows. Returns False if one cannot hold."""
    counters = prover.counters[0]
    while counters.waiting:
        counters.waiting -= 1
        clue = as_int(prover.queue[counters.waiting])
        holds = _apply_clue(prover, clue, only_mines)
        prover.is_queued[clue] = False  # only now, since its own conclusions tell it nothing
        if not holds:
            return False
    return True


@jit_internal
def read_view(prover: Prover, view: np.ndarray) -> None:
    """Starts afresh from what a player sees. A flag proves nothing."""
    forget(prover)
    for cell in range(len(view)):
        if view[cell] >= 0:
            show(prover, cell, as_int(view[cell]))
        elif view[cell] == EXPLODED or view[cell] == WARNING:
            assign(prover, cell, as_int(1))
