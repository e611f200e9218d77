"""Minesweeper from its definitions, on sets of cells. Shares no code with the engine."""

from itertools import product

import numpy as np

NEAR = {
    "moore": lambda dr, dc: max(dr, dc) == 1,
    "von-neumann": lambda dr, dc: dr + dc == 1,
    "knight": lambda dr, dc: {dr, dc} == {1, 2},
    "radius-2": lambda dr, dc: max(dr, dc) in (1, 2),
    "diagonal": lambda dr, dc: dr == dc == 1,
}


def _are_near(name, a, b):
    down = abs(a[0] - b[0])
    if name == "hex":  # centres are one cell apart, where odd rows sit half a cell to the right
        across = abs(a[1] + a[0] % 2 / 2 - b[1] - b[0] % 2 / 2)
        return (down, across) in ((0, 1), (1, 0.5))
    return NEAR[name](down, abs(a[1] - b[1]))


def neighbors_by_name(name, rows, cols):
    cells = list(product(range(rows), range(cols)))
    return {a: {b for b in cells if _are_near(name, a, b)} for a in cells}


class ReferenceGame:
    """`around` maps each cell to the set of cells that its clue counts."""

    def __init__(self, around, mines, reveal="vanilla", clues="count", lives=1):
        self.around, self.mines = around, set(mines)
        self.reveal, self.clues, self.lives = reveal, clues, lives
        self.count = {cell: len(near & self.mines) for cell, near in around.items()}
        self.safe = set(around) - self.mines
        self.open, self.flags, self.exploded = set(), set(), set()

    @property
    def won(self):
        return self.open == self.safe

    @property
    def over(self):
        return self.won or self.lives == 0

    @property
    def hidden(self):
        return set(self.around) - self.open - self.flags - self.exploded

    def flag(self, cell):
        if not self.over and cell not in self.open | self.exploded:
            self.flags ^= {cell}

    def click(self, cell):
        if self.over or cell not in self.hidden:
            return
        if cell in self.mines:
            self.exploded.add(cell)
            self.lives -= 1
        else:
            self.open |= self._flood(cell)

    def view(self):
        view = np.full([last + 1 for last in max(self.around)], -1, np.int8)
        for cell in self.open:
            view[cell] = self._clue(cell)
        for cells, code in ((self.flags, -2), (self.exploded, -3)):
            for cell in cells:
                view[cell] = code
        return view

    def _flood(self, clicked):
        def same_color(cell):
            return (sum(cell) - sum(clicked)) % 2 == 0

        opened, ring = {clicked}, {clicked}
        while ring and self.reveal != "single":
            if self.reveal == "ripple" and any(self.count[cell] for cell in ring):
                break
            spreading = [cell for cell in ring if self.count[cell] == 0]
            if self.reveal in ("checkerboard", "lattice"):
                spreading = filter(same_color, spreading)
            ring = {near for cell in spreading for near in self.around[cell]} & self.hidden - opened
            if self.reveal == "lattice":
                ring = {cell for cell in ring if same_color(cell) or self.count[cell]}
            opened |= ring
        return opened

    def _clue(self, cell):
        count = self.count[cell]
        if self.clues == "parity" and count:
            return 1 if count % 2 else 2
        if self.clues == "ranked" and (others := self.around[cell] & self.open):
            return sorted({count, *(self.count[other] for other in others)}).index(count) + 1
        return count
