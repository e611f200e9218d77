"""Layouts as `.mbf` files: width, height, a two-byte mine count, then (column, row) pairs."""

import struct

import numpy as np

from mineenv.game.board import MAX_SIDE, Board, make_board
from mineenv.support.errors import InputError

_HEADER = struct.Struct(">BBH")
LARGEST = _HEADER.size + 2 * MAX_SIDE**2


def parse_mbf(data: bytes, name: str) -> tuple[Board, np.ndarray]:
    """The board and the cells of its mines. `name` is what an error calls the file."""

    def fault(byte: int, what: str) -> InputError:
        return InputError(f"{name}, byte {byte}: {what}. Check that it is a whole .mbf file.")

    if len(data) < _HEADER.size:
        raise fault(len(data), f"it ends inside its {_HEADER.size}-byte header")
    cols, rows, count = _HEADER.unpack_from(data)
    if not (rows and cols):
        raise fault(int(cols > 0), "a side of the board is 0")
    if count >= rows * cols:
        raise fault(2, f"{count:,} mines leave no safe cell among {rows * cols:,}")
    size = _HEADER.size + 2 * count
    if len(data) != size:
        found = "it ends there" if len(data) < size else "it goes on"
        raise fault(min(len(data), size), f"{count:,} mines take {size:,} bytes, but {found}")
    mines: dict[int, None] = {}
    for byte in range(_HEADER.size, size, 2):
        col, row = data[byte], data[byte + 1]
        if col >= cols or row >= rows:
            raise fault(byte, f"the mine at ({row}, {col}) is off the {rows}x{cols} board")
        if row * cols + col in mines:
            raise fault(byte, f"the mine at ({row}, {col}) is listed twice")
        mines[row * cols + col] = None
    return make_board(rows, cols, count), np.array(sorted(mines), np.int64)


def mbf_bytes(board: Board, mines: np.ndarray) -> bytes:
    pairs = np.stack([mines % board.cols, mines // board.cols], axis=1).astype(np.uint8)
    return _HEADER.pack(board.cols, board.rows, len(mines)) + pairs.tobytes()
