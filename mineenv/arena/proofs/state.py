"""What the prover knows of one board, and its working memory."""

import zlib
from typing import Any, NamedTuple

import numpy as np

from mineenv.game.codes import OTHER_CLUE
from mineenv.game.engines.extended.clues import leaf_of
from mineenv.game.engines.extended.state import CLUES_WORD, as_int, fraction
from mineenv.game.engines.state import MINE
from mineenv.game.mechanic.parts.clues import Formula
from mineenv.game.rules import Rules, clue_table, count_table, tables_of
from mineenv.game.seeding import draw, draw_below
from mineenv.game.tables import ClueTable, Grid
from mineenv.jit.decorators import jit_inline_llvm, jit_internal

# Work is counted in cells, nodes and partial layouts visited, never in time.
WORK_PER_CALL = 5_000_000  # Ctrl-C is noticed only between calls of compiled code
UNKNOWN = CLOSED = -1
DEEPEST = 4  # the most clues in a proof that are counted

_COUNTERS = np.dtype(
    [
        ("known", np.int64),  # the length of the trail
        ("mines", np.int64),  # in the trail
        ("waiting", np.int64),  # clues in the queue
        ("work", np.int64),  # in nodes and cells visited, never in time
        ("overruns", np.int64),  # searches that gave up
        ("free_safe", np.int64),
        ("free_mines", np.int64),
        ("word", np.int64),  # the next of the candidate's stream
        ("candidate", np.uint64),  # the seed of the layout that is being tried
        ("clue_seed", np.uint64),  # that of the game's wrong clues
    ],
    align=True,
)


class Prover(NamedTuple):
    """Arrays have an entry for each cell, unless they say otherwise."""

    table: ClueTable
    grid: Grid
    total: int  # of mines
    error_chance: float
    salt: np.uint64  # of every layout's seed
    shows: np.ndarray  # int8 (leaves, 3): the code with an error upward, downward, and none
    allows: np.ndarray  # bool (128, leaves): whether a code can stand for a leaf
    counters: np.ndarray  # _COUNTERS (1,)
    truth: np.ndarray  # int8, as in the engine
    value: np.ndarray  # int8: UNKNOWN, or whether it is a mine
    shown: np.ndarray  # int8: an open cell's code, or CLOSED
    is_used: np.ndarray  # bool: an open clue that proofs may use
    is_pinned: np.ndarray  # bool: other layouts must agree on whether it is a zero
    is_free: np.ndarray  # bool: unknown, and bound by the mine total alone
    is_doubtful: np.ndarray  # bool: a mine in some layout that fits
    trail: np.ndarray  # int32: the known cells, in order
    queue: np.ndarray  # int32: the clues to look at again
    is_queued: np.ndarray
    flooded: np.ndarray  # uint16 (cells + 1,): as the engine's `queue`
    choices: np.ndarray  # int32 (cells, 2): a search's open choices, as a trail length and a cell
    witness: np.ndarray  # int64 (cells, 3): see `scattered`
    options: np.ndarray  # int32 (DEEPEST + 1, cells + 1): see `depth`
    marks: np.ndarray  # uint8, for each node of one diagram
    reached: np.ndarray  # int32, likewise
    support: np.ndarray  # int32 (widest scope, 2): see `one_clue`


def new_prover(rules: Rules) -> Prover:
    clues: Any = rules.mechanic.clues
    table, chance = clue_table(rules), 0.0
    if table is not None:
        shows = np.repeat(table.code[:, None], 3, axis=1)
    else:  # a count that may be off by one
        table, chance = count_table(rules), float(clues.chance)
        rows = [[clues.shown(count, e) for e in (1, -1, 0)] for count in table.code.tolist()]
        shows = np.array(rows, np.int8)
    allows = np.zeros((OTHER_CLUE + 1, len(shows)), bool)
    for column, is_possible in enumerate((chance > 0, chance > 0, chance < 1)):
        allows[shows[:, column], np.arange(len(shows))] |= is_possible
    # An exam takes its rules for independent draws, so no two may share their layouts.
    salt = (
        zlib.crc32(table.scope.tobytes() + table.nodes.tobytes()) if type(clues) is Formula else 0
    )
    cells, nodes = rules.cells, int((table.end - table.root).max())
    return Prover(
        table=table,
        grid=tables_of(rules).grid,
        total=rules.mines,
        error_chance=chance,
        salt=np.uint64(salt),
        shows=shows,
        allows=allows,
        counters=np.zeros(1, _COUNTERS),
        truth=np.zeros(cells, np.int8),
        value=np.zeros(cells, np.int8),
        shown=np.zeros(cells, np.int8),
        is_used=np.zeros(cells, bool),
        is_pinned=np.zeros(cells, bool),
        is_free=np.zeros(cells, bool),
        is_doubtful=np.zeros(cells, bool),
        trail=np.zeros(cells, np.int32),
        queue=np.zeros(cells, np.int32),
        is_queued=np.zeros(cells, bool),
        flooded=np.zeros(cells + 1, np.uint16),
        choices=np.zeros((cells, 2), np.int32),
        witness=np.zeros((cells, 3), np.int64),
        options=np.zeros((DEEPEST + 1, cells + 1), np.int32),
        marks=np.zeros(nodes, np.uint8),
        reached=np.zeros(nodes, np.int32),
        support=np.zeros((int(np.diff(table.scope_start).max()), 2), np.int32),
    )


@jit_inline_llvm
def is_mine(prover: Prover, cell: int) -> int:
    return as_int(prover.truth[cell] >= MINE)


@jit_inline_llvm
def use_seeds(prover: Prover, game_seed: np.uint64, candidate: np.uint64) -> None:
    counters = prover.counters[0]
    counters.clue_seed, counters.candidate = draw(game_seed, CLUES_WORD), candidate ^ prover.salt
    counters.word = 1 << 42  # past the words that lay its mines


@jit_inline_llvm
def random_below(prover: Prover, limit: int) -> int:
    counters = prover.counters[0]
    counters.word += 1
    return draw_below(counters.candidate, counters.word, limit)


@jit_inline_llvm
def true_clue(prover: Prover, cell: int) -> int:
    leaf = leaf_of(prover.table, prover.truth, cell)
    drawn, chance = fraction(prover.counters[0].clue_seed, cell), prover.error_chance
    return as_int(prover.shows[leaf, 0 if drawn < chance / 2 else 1 if drawn < chance else 2])


@jit_inline_llvm
def enqueue(prover: Prover, clue: int) -> None:
    if prover.is_used[clue] and not prover.is_queued[clue]:
        counters = prover.counters[0]
        prover.is_queued[clue] = True
        prover.queue[counters.waiting] = clue
        counters.waiting += 1


@jit_inline_llvm
def assign(prover: Prover, cell: int, value: int) -> None:
    table, counters = prover.table, prover.counters[0]
    prover.value[cell] = value
    prover.trail[counters.known] = cell
    counters.known += 1
    counters.mines += value
    counters.work += table.reader_start[cell + 1] - table.reader_start[cell]
    for i in range(table.reader_start[cell], table.reader_start[cell + 1]):
        enqueue(prover, as_int(table.readers[i]))


@jit_inline_llvm
def show(prover: Prover, cell: int, code: int) -> None:
    if prover.value[cell] == UNKNOWN:
        assign(prover, cell, as_int(0))
    prover.shown[cell], prover.is_used[cell] = code, True
    enqueue(prover, cell)


@jit_inline_llvm
def undo(prover: Prover, length: int) -> None:
    """Shortens the trail, and empties the queue."""
    counters = prover.counters[0]
    for i in range(length, counters.known):
        counters.mines -= prover.value[prover.trail[i]]
        prover.value[prover.trail[i]] = UNKNOWN
    for i in range(counters.waiting):
        prover.is_queued[prover.queue[i]] = False
    counters.known, counters.waiting = length, 0


@jit_internal
def forget(prover: Prover) -> None:
    counters = prover.counters[0]
    counters.known = counters.mines = counters.waiting = 0
    counters.work += len(prover.value)
    for cell in range(len(prover.value)):
        prover.value[cell], prover.shown[cell] = UNKNOWN, CLOSED
        prover.is_used[cell] = prover.is_queued[cell] = prover.is_pinned[cell] = False
