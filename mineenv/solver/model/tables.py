"""The model of a mechanic: what a player may conclude from a view, as data."""

from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from mineenv.game.clue_tables import packed
from mineenv.game.codes import SINGLE
from mineenv.game.learning.diagrams import Diagrams
from mineenv.game.mechanic.parts.base import Cell
from mineenv.game.pickling import OwnsArrays
from mineenv.game.rules import Rules, tables_of
from mineenv.game.tables import ClueTable

IGNORED, COUNT, TABLE, NEAREST, COMPARED = range(5)  # kinds of clue
OPEN, FLAG_MINES, PASS_TURNS = range(3)  # goals

CODES = 128


class ClueArrays(NamedTuple):
    """What a shown code says of the mines. Every kind has arrays of the same types.

    COUNT: `likelihood[code, count]` is the chance of the code. A code that says nothing has 1 at
    every count.

    TABLE: `table` gives the code.

    NEAREST: a table in which the first mine decides the code. A code of -1 stands for any.

    COMPARED: a cell with no open safe neighbour shows its count. Any other shows `compared[0]`,
    plus `compared[1]`, `[2]` and `[3]` for each of those neighbours whose count is lower than its
    own, equal and higher. With `distinct`, neighbours that have the same count are taken once.
    """

    kind: int
    table: ClueTable
    reach: np.ndarray  # int32 (cells, codes): NEAREST, the node past the last that can give a code
    likelihood: np.ndarray  # float64 (CODES, counts)
    counts: np.ndarray  # int64 (CODES,): a bit for each count whose likelihood is not 0
    zero_code: np.ndarray  # int8 (cells,): what a zero is sure to show there, or -1
    tell_zero: bool  # whether no other cell shows that
    stay_as_shown: bool  # while no mine moves
    compared: np.ndarray  # int8 (4,)
    distinct: bool


class Decoder(NamedTuple):
    """Turns clues that depend on the open cells and flags around them into codes that do not."""

    neighbors: np.ndarray  # (cells, widest)
    is_neighbor: np.ndarray  # alike; false for padding
    weights: np.ndarray  # by the code that a neighbour shows: what it adds to the tally
    codes: np.ndarray  # int8 (tallies, CODES)

    def decode(self, views: np.ndarray) -> np.ndarray:
        tallies = (self.weights[views][:, self.neighbors] * self.is_neighbor).sum(2)
        return np.where(views < 0, views, self.codes[tallies, np.maximum(views, 0)])


@dataclass(frozen=True, eq=False)
class RuleModel(OwnsArrays):
    clues: ClueArrays
    #: What it leaves out of all that play can tell of the mines, in sentences.
    ignores: tuple[str, ...] = ()
    #: Whether it takes something for true only because no sample said otherwise.
    is_sampled: bool = False
    #: If there is one, `clues` is about the codes that it gives.
    decoder: Decoder | None = None
    #: The built-in reveal rule whose floods are read.
    flood: int = SINGLE
    #: Steps from a clicked safe cell. Past the cells that it opened, a hidden one is a mine.
    mine_if_hidden: tuple[Cell, ...] = ()
    mines_move: bool = False
    #: Where they do, whether a mine under a flag stays there.
    flags_pin: bool = False
    #: Whether the board always holds `rules.mines` mines, shown ones included.
    total_holds: bool = True
    goal: int = OPEN
    goal_gap: str = ""

    def ignoring(self, *gaps: str) -> Self:
        return replace(self, ignores=self.ignores + gaps)


def count_arrays(rules: Rules, likelihood: np.ndarray, stay_as_shown: bool = True) -> ClueArrays:
    is_possible = likelihood > 0
    (zero_codes,) = np.nonzero(is_possible[:, 0])
    is_sure = len(zero_codes) == 1
    return ClueArrays(
        kind=COUNT,
        table=_empty_table(rules.cells),
        reach=np.zeros((rules.cells, 0), np.int32),
        likelihood=np.array(likelihood, np.float64, order="C"),
        counts=is_possible @ (1 << np.arange(likelihood.shape[1])),
        zero_code=np.full(rules.cells, zero_codes[0] if is_sure else -1, np.int8),
        tell_zero=bool(is_sure and is_possible[zero_codes].sum() == 1),
        stay_as_shown=stay_as_shown,
        compared=np.zeros(4, np.int8),
        distinct=False,
    )


def silent_arrays(rules: Rules) -> ClueArrays:
    return count_arrays(rules, np.ones((CODES, rules.max_count + 1)), False)._replace(kind=IGNORED)


def table_arrays(rules: Rules, table: ClueTable) -> ClueArrays:
    grid, nodes, codes = tables_of(rules).grid, table.nodes.tolist(), table.code.tolist()

    @cache
    def zero_of(root: int, end: int, size: int) -> tuple[int, bool]:
        """The code of a scope with no mine, and whether every mine changes it."""
        path, at = [], root
        while at >= 0:
            path.append(at)
            at = nodes[at][1]
        reaches = {~i: code == codes[~at] for i, code in enumerate(codes)}
        for n in range(end - 1, root - 1, -1):
            reaches[n] = reaches[nodes[n][1]] or reaches[nodes[n][2]]
        return codes[~at], len(path) == size and not any(reaches[nodes[n][2]] for n in path)

    zero_code, tell_zero = np.full(rules.cells, -1, np.int8), True
    for cell, degree in enumerate(grid.degree.tolist()):
        scope = table.scope[table.scope_start[cell] : table.scope_start[cell + 1]]
        is_told = False
        if len(scope) <= degree and {*scope.tolist()} <= {*grid.neighbors[cell, :degree].tolist()}:
            zero_code[cell], is_told = zero_of(int(table.root[cell]), int(table.end[cell]), degree)
        tell_zero &= is_told
    arrays = silent_arrays(rules)._replace(
        kind=TABLE, table=table, zero_code=zero_code, tell_zero=tell_zero, stay_as_shown=True
    )
    is_chain = (table.nodes[:, 2] < 0).all()
    return arrays._replace(kind=NEAREST, reach=_reach(table)) if is_chain else arrays


def _reach(table: ClueTable) -> np.ndarray:
    roots, first, shape = np.unique(table.root, return_index=True, return_inverse=True)
    reach = np.repeat(roots[:, None], CODES, axis=1)
    for row, root, end in zip(reach, roots.tolist(), table.end[first].tolist(), strict=True):
        if root >= 0:
            np.maximum.at(row, table.code[~table.nodes[root:end, 2]], np.arange(root, end) + 1)
            last = table.code[~table.nodes[end - 1, 1]]
            row[last if last >= 0 else slice(None)] = end
    return np.ascontiguousarray(reach[shape])


def _empty_table(cells: int) -> ClueTable:
    return packed(Diagrams([""], [], [~0] * cells, [[]] * cells), [0])
