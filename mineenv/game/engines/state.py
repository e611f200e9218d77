"""The engine's state: the ground truth and the player's view, for many boards at once."""

from typing import Any, NamedTuple

import numpy as np

from mineenv.jit.decorators import jit_inline_numba

# Added to a cell's count in the ground truth if the cell holds a mine.
MINE = 64

GAME_STATE = np.dtype(
    [
        ("opened", np.int32),  # safe cells
        ("outcome", np.int32),
        ("lives", np.int32),
        ("acted", np.int32),  # whether a move has changed the board
        ("clicks", np.int32),
        ("dealt", np.int32),  # whether the mines are placed
        ("safe", np.int32),  # the safe cells on the board, which a rule may change
        ("unlisted", np.int32),  # how often a cell came to show a text that has no code
        ("start", np.int32),  # the cell that is clicked for the player, or NO_MOVE
        ("seed", np.uint64),
    ],
    align=True,
)


class Boards(NamedTuple):
    truth: np.ndarray  # int8 (boards, cells): the count, plus MINE under a mine
    visible: np.ndarray  # int8 (boards, cells): what the player sees
    game_state: np.ndarray  # GAME_STATE (boards,)
    moves: np.ndarray  # uint32 (boards, move cap), or (boards, 0) if moves are not kept
    queue: np.ndarray  # uint16 (cells + 1,): the cells that the current click opened


class OneBoard(NamedTuple):
    truth: np.ndarray
    visible: np.ndarray
    game_state: Any
    moves: np.ndarray
    queue: np.ndarray


def new_boards(boards: int, cells: int, moves_kept: int) -> Boards:
    return Boards(
        truth=np.zeros((boards, cells), np.int8),
        visible=np.zeros((boards, cells), np.int8),
        game_state=np.zeros(boards, GAME_STATE),
        moves=np.zeros((boards, moves_kept), np.uint32),
        queue=np.zeros(cells + 1, np.uint16),
    )


@jit_inline_numba
def board_at(boards: Boards, slot: int) -> OneBoard:
    return OneBoard(
        boards.truth[slot],
        boards.visible[slot],
        boards.game_state[slot],
        boards.moves[slot],
        boards.queue,
    )
