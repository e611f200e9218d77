"""Applies the ladder's rules to one position, simplest first, and keeps each proof's reason."""

from collections.abc import Set
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from mineenv.game.mechanic.parts.base import Cell
from mineenv.solver.deduce import knowledge
from mineenv.solver.deduce.complete import decide_cells
from mineenv.solver.deduce.knowledge import COMPLETE, DOMINATION, GRADIENT, MULTISTEP, SEEN, TRIVIAL
from mineenv.solver.deduce.multistep import NO_GROUP, multistep_stage, new_group_table
from mineenv.solver.deduce.pairs import pair_stage
from mineenv.solver.deduce.sat import TOTAL, Core
from mineenv.solver.explain import sentences
from mineenv.solver.explain.cores import find_core
from mineenv.solver.explain.position import Position

_NAMES = {number: name for name, number in knowledge.LEVELS.items()}
_CLUE_BITS = (1 << 24) - 1


@dataclass(frozen=True)
class Deduction:
    """One proved cell. Cells that one step proves share its sentence.

    Attributes:
        rule: the rule that this step applies. "model" reads what clues and floods say beyond
            their counts.
        level: the lowest level of the ladder that reaches this cell, earlier steps included.
        clues: the clues that the step reads. For `complete` and `model`, none can be left out.
        given: the cells proved earlier that the step takes as known.
        uses_total: whether the step needs the mine total.
    """

    cell: Cell
    is_mine: bool
    rule: str
    level: str
    clues: tuple[Cell, ...]
    given: tuple[Cell, ...]
    uses_total: bool
    sentence: str


def explain(
    position: Position, certain: dict[int, bool], wanted: Set[int] = frozenset()
) -> list[Deduction]:
    """Simplest first. `certain` has every cell that can be proved, and whether it is a mine.

    Once any of the `wanted` cells is proved, the costly rules are left out.
    """
    prover = _Prover(position)
    prover.pairs()
    if wanted.isdisjoint(position.deduced):
        prover.multistep(certain)
    for cell in sorted(
        certain, key=lambda c: (c not in wanted, not prover.clues_touching(c), certain[c])
    ):
        if cell not in position.deduced and wanted.isdisjoint(position.deduced):
            prover.complete(cell, certain)
            prover.pairs()
            prover.multistep(certain)
    return prover.found


class _Prover:
    """Each method applies one level's rules, and adds what they prove to `found`."""

    def __init__(self, position: Position) -> None:
        self.found: list[Deduction] = []
        self._position, self._grid = position, position.grid
        self._known = knowledge.new_knowledge(self._grid, 1, keep_reasons=True)
        self._group_table = new_group_table(self._grid)
        self._scratch = np.zeros((2, len(position.view) + 1), np.uint16)
        self._core = Core([], True)
        self._level, self._read = TRIVIAL, 0
        slots = np.zeros(1, np.int64)
        self._board = (self._grid, self._known, slots, slots.copy())
        knowledge.forget_boards(self._grid, self._known, slots, position.rules.mines)
        knowledge.read_views(*self._board, position.view[None], position.meanings)
        self._record_new_cells(TRIVIAL)

    def pairs(self) -> None:
        for level in (DOMINATION, GRADIENT):
            pair_stage(*self._board, self._scratch, level == GRADIENT)
            self._record_new_cells(level)

    def multistep(self, certain: dict[int, bool]) -> None:
        while len(self.found) < len(certain):
            multistep_stage(*self._board, self._scratch, self._group_table, True)
            if not self._record_new_cells(MULTISTEP):
                return
            self.pairs()

    def complete(self, cell: int, certain: dict[int, bool]) -> None:
        """Cells that the same clues of the core count are alike, so one proof serves them all."""
        position = self._position
        self._core = find_core(position, (cell, certain[cell]))
        core = set(self._core.clues)
        alike = [
            other
            for other in certain
            if other not in position.deduced
            and self.clues_touching(other) & core == self.clues_touching(cell) & core
        ]
        are_mines = np.full(len(alike), certain[cell])
        decide_cells(self._grid, self._known, 0, np.array(alike, np.int64), are_mines)
        self._record_new_cells(COMPLETE)

    def clues_touching(self, cell: int) -> set[int]:
        reverse_neighbors = self._grid.reverse_neighbors[cell, : self._grid.reverse_degree[cell]]
        return set(reverse_neighbors[self._position.view[reverse_neighbors] >= 0].tolist())

    def _record_new_cells(self, level: int) -> bool:
        """Explains what the last stage added to the trail, and returns whether there was any."""
        self._level = max(self._level, level)
        end = int(self._known.solver_state["trail_length"][0])
        fresh, self._read = self._known.trail[0, self._read : end].tolist(), end
        for reason, cells in groupby(fresh, key=lambda cell: int(self._known.reason[0, cell])):
            if reason != SEEN:
                statuses = self._known.status[0]
                self._record_step(
                    reason, {cell: bool(statuses[cell] == knowledge.MINE) for cell in cells}
                )
        return bool(fresh)

    def _record_step(self, reason: int, proved: dict[int, bool]) -> None:
        position = self._position
        rule, first, second = reason & 255, reason >> 8 & _CLUE_BITS, reason >> 32
        if rule == TRIVIAL:
            clues, sentence = [first], sentences.trivial(position, first, proved)
        elif rule == MULTISTEP:
            clues, sentence = self._explain_chain(proved)
        elif rule == COMPLETE:
            clues, sentence = self._core.clues, sentences.complete(position, self._core, proved)
        else:
            clues, sentence = [first, second], sentences.pair(position, first, second, proved)
        uses_total, clues = TOTAL in clues, sorted(set(clues) - {TOTAL})
        near = position.deduced if uses_total else {c for k in clues for c in position.around(k)}
        given = tuple(position.cell(cell) for cell in sorted(near) if cell in position.deduced)
        shared = (_NAMES[rule], _NAMES[self._level], tuple(map(position.cell, clues)), given)
        self.found += [
            Deduction(position.cell(cell), is_mine, *shared, uses_total, sentence)
            for cell, is_mine in proved.items()
        ]
        position.deduced.update(proved)

    def _explain_chain(self, proved: dict[int, bool]) -> tuple[list[int], str]:
        groups, steps = self._group_table.groups, {}

        def visit(number: int, is_part: bool) -> None:
            is_derived = groups[number]["whole"] != NO_GROUP
            if is_derived:
                visit(groups[number]["whole"], False)
                visit(groups[number]["part"], True)
            if is_derived or is_part:
                steps[number] = (groups[number], bool(is_derived))

        visit(self._group_table.search["decisive"][0], True)
        clues = [int(group["home"]) for group, _ in steps.values()]
        return clues, sentences.chain(self._position, list(steps.values()), proved)
