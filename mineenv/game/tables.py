"""The rules as arrays, for compiled code. Cells are numbered row * cols + col."""

from typing import NamedTuple

import numpy as np

MAX_NEIGHBORS = 48  # a set of counts must fit one 64-bit word
# Loops over rows of this width are unrolled. They take in the padding, as a branch would cost more.
USUAL_WIDTH = 8
MOVES_PER_CELL = 4  # room to flag, unflag and open every cell


class Grid(NamedTuple):
    """A row that is shorter than the widest is padded with its own cell."""

    neighbors: np.ndarray  # uint16 (cells, widest): the cells that a cell counts, ascending
    degree: np.ndarray  # uint8 (cells,)
    reverse_neighbors: np.ndarray  # uint16 (cells, widest): the cells that count a cell, ascending
    reverse_degree: np.ndarray  # uint8 (cells,)


class Tables(NamedTuple):
    grid: Grid
    shown: np.ndarray  # int8 (widest + 1,): what each count shows
    color: np.ndarray  # uint8 (cells,): (row + col) % 2
    cumulative_zero_weight: (
        np.ndarray
    )  # float64 (cells,): running sum of each cell's chance to be a zero
    mines: int
    flood: int  # this and `ranked` are read by the compiled engine alone
    first_click: int
    ranked: bool
    lives: int
    move_cap: int


class ClueTable(NamedTuple):
    """What each cell shows, as a reduced, ordered decision diagram over the cells in its scope.

    A root or a branch is the index of a node or, if negative, the leaf `~i` for text number i.
    Cells whose diagrams have one shape share their nodes. All but `code` are int32.
    """

    root: np.ndarray  # (cells,)
    end: np.ndarray  # (cells,): a cell's nodes are nodes[root:end], in order of position
    nodes: np.ndarray  # (n, 3): a position in the scope, the branch if safe, and that if a mine
    scope_start: np.ndarray  # (cells + 1,)
    scope: np.ndarray  # the cell at position k for cell c is scope[scope_start[c] + k]
    reader_start: np.ndarray  # (cells + 1,)
    readers: np.ndarray  # the cells that have a cell in their scope, ascending
    code: np.ndarray  # int8 (texts,): what an observation holds for each text
