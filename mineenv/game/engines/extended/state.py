"""A mechanic's parts as numbers, and what the extended kernel keeps beside the shared arrays."""

from typing import Any, NamedTuple

import numpy as np

from mineenv.game.engines.state import Boards
from mineenv.game.seeding import RULE_WORD, SEEDED_SLOTS, draw
from mineenv.game.tables import MAX_NEIGHBORS, ClueTable
from mineenv.jit.decorators import jit_inline_llvm, jit_inline_numba

BY_COUNT, RANKED, BY_TABLE, NOISY, LIAR, DISTANCE, DIRECTION, FLAGS = range(8)
STATIC, DRIFTING, CHAIN_REACTION, TELEGRAPHED = range(4)
CLEAR, QUOTA, FLAG_ALL, SURVIVE = range(4)

CLUES_WORD = RULE_WORD + SEEDED_SLOTS.index("clues")
BEHAVIOR_WORD = RULE_WORD + SEEDED_SLOTS.index("behavior")

# Widens a small or unsigned integer. Numba's `int` leaves its type as it is.
as_int: Any = np.int64

# A game starts with every field at 0.
RULE_STATE = np.dtype(
    [
        ("turn", np.int64),  # how often the behaviour has acted
        ("moves", np.int64),  # the player's safe clicks and flag changes
        ("flags", np.int32),
        ("is_open", np.int32),  # whether a move waits to be settled; the next three describe it
        ("cell", np.int32),
        ("hit_mine", np.int32),
        ("by_player", np.int32),
        ("is_mapped", np.int32),  # whether `nearest` fits the mines as they lie now
    ],
    align=True,
)


class Parts(NamedTuple):
    clues: int
    clue_chance: float
    arrows: np.ndarray  # int8 (3, 3): the code of each, by [down, across]
    table: ClueTable  # empty unless the clue is BY_TABLE
    zero_codes: np.ndarray  # int8 (cells,): spares most cells of a flood a walk down the table
    behavior: int
    behavior_share: float  # of the mines, that drift or warn
    goal: int
    goal_target: int  # the cells to open, or the moves to survive
    damage: int
    flag_limit: int
    rows: int
    cols: int
    wrap: bool


class RuleArrays(NamedTuple):
    """An array that the mechanic has no use for has no columns."""

    state: np.ndarray  # RULE_STATE (boards,)
    warned: np.ndarray  # bool (boards, cells): a warning lasts under a flag, which hides it
    nearest: np.ndarray  # int32 (boards, cells): see `clues.map_nearest_mines`
    cells: np.ndarray  # uint16 (cells + 1,): scratch
    around: np.ndarray  # uint16 (MAX_NEIGHBORS + 1,): scratch


class GameArrays(NamedTuple):
    """One slot of `Boards` and of `RuleArrays`."""

    truth: np.ndarray
    visible: np.ndarray
    game_state: Any
    rule_state: Any
    warned: np.ndarray
    nearest: np.ndarray
    cells: np.ndarray
    around: np.ndarray


def new_rule_arrays(parts: Parts, boards: int) -> RuleArrays:
    cells = parts.rows * parts.cols
    return RuleArrays(
        state=np.zeros(boards, RULE_STATE),
        warned=np.zeros((boards, cells * (parts.behavior == TELEGRAPHED)), bool),
        nearest=np.zeros((boards, cells * (parts.clues in (DISTANCE, DIRECTION))), np.int32),
        cells=np.zeros(cells + 1, np.uint16),
        around=np.zeros(MAX_NEIGHBORS + 1, np.uint16),
    )


@jit_inline_numba
def game_at(boards: Boards, arrays: RuleArrays, slot: int) -> GameArrays:
    return GameArrays(
        boards.truth[slot],
        boards.visible[slot],
        boards.game_state[slot],
        arrays.state[slot],
        arrays.warned[slot],
        arrays.nearest[slot],
        arrays.cells,
        arrays.around,
    )


@jit_inline_llvm
def fraction(seed: np.uint64, index: int) -> float:
    """From 0 up to 1: the number that a part's `_draw(index)` gives."""
    return np.int64(draw(seed, index) >> np.uint64(11)) * 2.0**-53
