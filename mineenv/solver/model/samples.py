"""Imagined boards, and the clues that the rules show on them."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mineenv.game.imagined import OpenGame
from mineenv.game.rules import Rules, tables_of

CASES = 200  # how many cases, with no exception, it takes to believe a rule
_CELLS_SAMPLED = 12_000
ASKED_A_BOARD = 600


class Sample(NamedTuple):
    mines: np.ndarray  # a mask, as are the next two
    opened: np.ndarray
    flags: np.ndarray
    cells: np.ndarray  # the open safe cells that were asked
    codes: np.ndarray  # what they showed


class Question(NamedTuple):
    """What does `cell` show, if the cells of `scope` hold these `mines`?"""

    cell: int
    scope: np.ndarray
    mines: np.ndarray


class Sampler:
    """Its randomness has a fixed seed, so a mechanic has the same model in every process."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.game = rules, OpenGame(rules)
        self.rng = np.random.default_rng(0)
        self.density = rules.mines / rules.cells
        grid = tables_of(rules).grid
        self.neighbors, self.degree = grid.neighbors.astype(int), grid.degree.astype(int)
        self.is_neighbor = np.arange(self.neighbors.shape[1]) < self.degree[:, None]

    def mask(self, share: float) -> np.ndarray:
        return self.rng.random(self.rules.cells) < share

    def counts(self, mask: np.ndarray) -> np.ndarray:
        """For each cell, how many of its neighbours are in the mask."""
        return (mask[self.neighbors] & self.is_neighbor).sum(1)

    def offsets(self, start: np.ndarray | int, end: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows and columns between cells, the shorter way where edges join."""
        rows, cols = self.rules.rows, self.rules.cols
        down, across = end // cols - start // cols, end % cols - start % cols
        if not self.rules.mechanic.wrap:
            return down, across
        return (down + rows // 2) % rows - rows // 2, (across + cols // 2) % cols - cols // 2

    def corners(self) -> list[int]:
        cols, cells = self.rules.cols, self.rules.cells
        return [0, cols - 1, cells - cols, cells - 1]

    def start(
        self, mines: np.ndarray, opened: np.ndarray, flags: np.ndarray, spare_lives: int = 0
    ) -> None:
        """Starts a game with a seed of its own."""
        self.game.start(mines, opened, flags, int(self.rng.integers(2**62)), spare_lives)

    def ask(self, cells: np.ndarray) -> np.ndarray:
        return np.array(self.game.clue_codes(cells.tolist()), int)

    def marks(self, mines: np.ndarray, asked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Open cells, shown mines and flags at random. The cells to be asked are open."""
        opened = self.mask(self.rng.choice([1, 0.9, 0.6, 0.3])) & (~mines | self.mask(0.15))
        opened[asked] = True
        return opened, ~opened & self.mask(self.rng.choice([0, 0, 0.3, 0.9]))

    def sample(self, mines: np.ndarray, cells: np.ndarray | None = None) -> Sample:
        """What `cells` show on these mines; by default, all that happen to be open."""
        opened, flags = self.marks(mines, np.empty(0, int) if cells is None else cells)
        if cells is None:
            is_asked = self.mask(ASKED_A_BOARD / self.rules.cells)
            is_asked[self.corners()] = True
            cells = np.flatnonzero(opened & ~mines & is_asked)
        self.start(mines, opened, flags)
        return Sample(mines, opened, flags, cells, self.ask(cells))

    @cached_property
    def samples(self) -> list[Sample]:
        """Sparser and denser boards than the real ones bring out cases that are rare in play."""
        densities = (self.density, 0.3, 0.08, 0.5, self.density, 0.02, 0.3, 0.7)
        boards = min(max(_CELLS_SAMPLED // self.rules.cells, 32), 400)
        return [self.sample(self.mask(densities[i % len(densities)])) for i in range(boards)]

    def answers(self, questions: list[Question]) -> np.ndarray:
        """Questions whose cells lie apart share a board, and the rest of it is random."""
        waiting = defaultdict(list)
        for number, question in enumerate(questions):
            waiting[question.cell].append(number)
        needs = {cell: {cell, *questions[of[0]].scope.tolist()} for cell, of in waiting.items()}
        codes = np.zeros(len(questions), int)
        while waiting:
            mines, chosen, taken = self.mask(self.density), [], set[int]()
            for cell in [*waiting]:
                if taken.isdisjoint(needs[cell]):
                    taken |= needs[cell]
                    chosen.append(waiting[cell].pop())
                    mines[questions[chosen[-1]].scope] = questions[chosen[-1]].mines
                    mines[cell] = False
                    if not waiting[cell]:
                        del waiting[cell]
            codes[chosen] = self.sample(mines, np.array([questions[n].cell for n in chosen])).codes
        return codes


def is_function(keys: np.ndarray, codes: np.ndarray) -> bool:
    """Whether equal keys always go with equal codes."""
    order = np.argsort(keys, kind="stable")
    keys, codes = keys[order], codes[order]
    return not ((keys[1:] == keys[:-1]) & (codes[1:] != codes[:-1])).any()
