"""The model of a mechanic: what a player may conclude from a view, as data."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mineenv.game.mechanic.parts.base import Cell

IGNORED, SUM, NEAREST, COMPARED = range(4)  # kinds of clue
NEVER, CLICKED, ALWAYS = range(3)  # which zeros open all their neighbours
OPEN, FLAG_MINES, PASS_TURNS = range(3)  # goals

CODES = 128
WIDEST_TABLE = 14  # the most cells that a clue may tell apart one by one


class ClueTables(NamedTuple):
    """What a shown code says of the mines. Every kind has arrays of the same types.

    SUM: the weights of the mines in a cell's scope add up to an index, and
    `likelihood[table_of[cell], code, index]` is the chance of the code. A code that says nothing
    has 1 at every index.

    NEAREST: the scope is in order of precedence, and its first mine decides the code. The code for
    no mine in scope is -1 where mines further off would decide it.

    COMPARED: the scope is the neighbours. A cell with no open safe neighbour shows its count.
    Any other shows `compared[0]`, plus `compared[1]`, `[2]` and `[3]` for each of those neighbours
    whose count is lower than its own, equal and higher. With `distinct`, neighbours that have the
    same count are taken once. `likelihood` holds what a code says of the count when read alone.
    """

    kind: int
    scope: np.ndarray  # uint16 (cells, widest): the cells that a clue depends on
    size: np.ndarray  # int32 (cells,)
    weight: np.ndarray  # int32 (cells, widest)
    table_of: np.ndarray  # int32 (cells,)
    likelihood: np.ndarray  # float64 (tables, CODES, indices)
    shows: np.ndarray  # int8 (cells, widest + 1): the code if scope[i] is first; last, if none is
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
class RuleModel:
    clues: ClueTables
    #: Whether the mines stay put, and the model holds all that the clues in a view say of them.
    is_exact: bool = True
    #: What it leaves out, in sentences.
    ignores: tuple[str, ...] = ()
    #: Whether a clue's noise is drawn anew at each look.
    redrawn: bool = False
    #: If there is one, `clues` is about the codes that it gives.
    decoder: Decoder | None = None
    #: A zero that floods leaves no neighbour hidden, unless that one had a flag at the time.
    zero_floods: int = NEVER
    #: Steps from a clicked safe cell. Past the cells that it opened, a hidden one is a mine.
    mine_if_hidden: tuple[Cell, ...] = ()
    mines_move: bool = False
    #: Whether a mine under a flag stays there.
    flags_pin: bool = True
    #: Whether the board always holds `rules.mines` mines, shown ones included.
    total_holds: bool = True
    goal: int = OPEN


def sum_tables(
    scope: np.ndarray,
    size: np.ndarray,
    likelihood: np.ndarray,
    weight: np.ndarray | None = None,
    table_of: np.ndarray | None = None,
) -> ClueTables:
    """By default the index is the count, and all cells share one table."""
    in_scope = np.arange(scope.shape[1]) < size[:, None]
    return ClueTables(
        kind=SUM,
        scope=np.array(scope, np.uint16, order="C"),
        size=np.array(size, np.int32),
        weight=np.array(in_scope if weight is None else weight, np.int32, order="C"),
        table_of=np.array(np.zeros(len(size)) if table_of is None else table_of, np.int32),
        likelihood=np.array(likelihood, np.float64, order="C"),
        shows=np.zeros((len(size), scope.shape[1] + 1), np.int8),
        compared=np.zeros(4, np.int8),
        distinct=False,
    )
