"""A board as a picture."""

import math
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from mineenv.game.codes import EXPLODED, FLAG, HIDDEN

_MINE = -4  # a hidden mine that the caller wants shown
_CANVAS = 128  # a tile is drawn this large, then shrunk to smooth its edges
_GROUND, _OPEN, _COVER, _COVER_EDGE = "#d9dee7", "#f7f8fb", "#7c93b8", "#61779c"
_INK, _RED, _HIGHLIGHT = "#1f2633", "#e03c3c", "#ffb400"
_CLUE_COLORS = ("#1d63d8", "#1e8a3c", "#d32f2f", "#5b2fb0", "#9a4a10", "#00838f", _INK, "#6b7280")


def board_picture(
    view: np.ndarray,
    highlight: Iterable[tuple[int, int]] = (),
    mines: Iterable[tuple[int, int]] = (),
    *,
    cell_size: int | None = None,
) -> np.ndarray:
    """The int8 (rows, cols) view as RGB: uint8 (rows * cell_size, cols * cell_size, 3).

    Cells in `highlight` get a ring, and those of `mines` that are hidden are shown. A cell is 32
    pixels wide by default, and 16 on boards with a side over 64.
    """
    size = cell_size or (32 if max(view.shape) <= 64 else 16)
    shown = view.astype(int)
    for row, col in mines:
        if shown[row, col] == HIDDEN:
            shown[row, col] = _MINE
    values, which = np.unique(shown, return_inverse=True)
    tiles = np.stack([_tile(value, False, size) for value in values.tolist()])[which]
    for row, col in highlight:
        tiles[row, col] = _tile(int(shown[row, col]), True, size)
    return tiles.swapaxes(1, 2).reshape(len(view) * size, -1, 3)


@lru_cache(maxsize=512)
def _tile(value: int, marked: bool, size: int) -> np.ndarray:
    image = Image.new("RGB", (_CANVAS, _CANVAS), _GROUND)
    pen = ImageDraw.Draw(image)
    if value in (HIDDEN, FLAG):
        pen.rounded_rectangle((4, 4, 123, 123), 16, _COVER_EDGE)
        pen.rounded_rectangle((4, 4, 123, 115), 16, _COVER)
    else:
        pen.rounded_rectangle((4, 4, 123, 123), 16, _RED if value == EXPLODED else _OPEN)
    if value == FLAG:
        _draw_flag(pen)
    elif value in (EXPLODED, _MINE):
        _draw_mine(pen)
    elif value > 0:
        font = ImageFont.load_default({1: 84, 2: 72, 3: 54}[len(str(value))])
        color = _CLUE_COLORS[(value - 1) % len(_CLUE_COLORS)]
        pen.text((64, 64), str(value), color, font, "mm", stroke_width=2)
    if marked:
        pen.rounded_rectangle((0, 0, 127, 127), 20, outline=_HIGHLIGHT, width=13)
    return np.asarray(image.resize((size, size), Image.Resampling.LANCZOS))


def _draw_flag(pen: ImageDraw.ImageDraw) -> None:
    pen.polygon([(48, 20), (102, 44), (48, 68)], _RED)
    pen.rounded_rectangle((41, 18, 50, 96), 4, _OPEN)
    pen.rounded_rectangle((29, 90, 70, 100), 4, _OPEN)


def _draw_mine(pen: ImageDraw.ImageDraw) -> None:
    for eighth in range(4):
        x, y = 43 * math.cos(eighth * math.pi / 4), 43 * math.sin(eighth * math.pi / 4)
        pen.line((64 - x, 64 - y, 64 + x, 64 + y), _INK, 9)
    pen.circle((64, 64), 30, _INK)
    pen.circle((54, 54), 7, _OPEN)
