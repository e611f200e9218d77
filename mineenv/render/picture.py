"""A board as a picture."""

import math
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from mineenv.game.codes import EXPLODED, FLAG, HIDDEN, WARNING
from mineenv.game.mechanic.parts.base import Cell
from mineenv.game.rules import Rules
from mineenv.render.faces import SHOWN_MINE, Face, faces_of, is_hexagonal

_WIDEST_TEXT = 108
_CANVAS = 128  # a tile is drawn this large, then shrunk to smooth its edges
_GROUND, _OPEN, _COVER, _COVER_EDGE = "#d9dee7", "#f7f8fb", "#7c93b8", "#61779c"
_INK, _RED, _HIGHLIGHT = "#1f2633", "#e03c3c", "#ffb400"
_CLUE_COLORS = ("#1d63d8", "#1e8a3c", "#d32f2f", "#5b2fb0", "#9a4a10", "#00838f", _INK, "#6b7280")
_FILLS = {HIDDEN: _COVER, FLAG: _COVER, EXPLODED: _RED, WARNING: "#ffd75e"}


def board_picture(
    view: np.ndarray,
    highlight: Iterable[Cell] = (),
    mines: Iterable[Cell] = (),
    *,
    cell_size: int | None = None,
    rules: Rules | None = None,
    texts: Mapping[Cell, str] | None = None,
) -> np.ndarray:
    """The int8 (rows, cols) view as RGB: for squares, uint8 (rows * size, cols * size, 3).

    Cells in `highlight` get a ring, and those of `mines` that are hidden are shown. A cell is 32
    pixels wide by default, and 16 on boards with a side over 64. `rules` and `texts` are as for
    `faces_of`.
    """
    size = cell_size or (32 if max(view.shape) <= 64 else 16)
    marked = {(row, col) for row, col in highlight}
    draw = _hexagon if is_hexagonal(rules) else _square
    tiles: list[list[Any]] = [
        [draw(face, (row, col) in marked, size) for col, face in enumerate(line)]
        for row, line in enumerate(faces_of(view, mines, rules, texts))
    ]
    if draw is _square:
        return np.array(tiles).swapaxes(1, 2).reshape(len(view) * size, -1, 3)
    pitch = round(tiles[0][0].height * 3 / 4)
    height = pitch * (len(view) - 1) + tiles[0][0].height
    width = size * view.shape[1] + size // 2
    board = Image.new("RGB", (width + width % 2, height + height % 2), _GROUND)  # even, for video
    for row, line in enumerate(tiles):
        for col, tile in enumerate(line):
            board.paste(tile, (col * size + row % 2 * (size // 2), row * pitch), tile)
    return np.array(board)


@lru_cache(maxsize=512)
def _square(face: Face, marked: bool, size: int) -> np.ndarray:
    image = Image.new("RGB", (_CANVAS, _CANVAS), _GROUND)
    pen = ImageDraw.Draw(image)
    if face[0] in (HIDDEN, FLAG):
        pen.rounded_rectangle((4, 4, 123, 123), 16, _COVER_EDGE)
        pen.rounded_rectangle((4, 4, 123, 115), 16, _COVER)
    else:
        pen.rounded_rectangle((4, 4, 123, 123), 16, _FILLS.get(face[0], _OPEN))
    _draw_face(pen, face)
    if marked:
        pen.rounded_rectangle((0, 0, 127, 127), 20, outline=_HIGHLIGHT, width=13)
    return np.asarray(image.resize((size, size), Image.Resampling.LANCZOS))


@lru_cache(maxsize=512)
def _hexagon(face: Face, marked: bool, size: int) -> Image.Image:
    """With a corner at the top, and clear outside its edges."""
    height = round(_CANVAS * 2 / math.sqrt(3))
    image = Image.new("RGBA", (_CANVAS, height))
    pen, centre = ImageDraw.Draw(image), (_CANVAS / 2, height / 2)
    if marked:
        pen.regular_polygon((*centre, 74), 6, 30, _HIGHLIGHT)
    pen.regular_polygon((*centre, 60 if marked else 69), 6, 30, _FILLS.get(face[0], _OPEN))
    drawing = Image.new("RGBA", (_CANVAS, _CANVAS))
    _draw_face(ImageDraw.Draw(drawing), face)
    image.alpha_composite(drawing.resize((108, 108)), (10, (height - 108) // 2))
    return image.resize((size, round(size * height / _CANVAS)), Image.Resampling.LANCZOS)


def _draw_face(pen: ImageDraw.ImageDraw, face: Face) -> None:
    code, text = face
    if code == FLAG:
        _draw_flag(pen)
    elif code in (EXPLODED, SHOWN_MINE):
        _draw_mine(pen)
    elif code == WARNING:
        pen.text((64, 64), "!", _INK, ImageFont.load_default(96), "mm", stroke_width=4)
    elif text not in ("", "0"):
        text = " ".join(text.split())
        font = _font(text, {1: 84, 2: 72}.get(len(text), 54))
        if (length := font.getlength(text)) > _WIDEST_TEXT:
            font = _font(text, max(int(font.size * _WIDEST_TEXT / length), 1))
        color = _CLUE_COLORS[(code - 1) % len(_CLUE_COLORS)]
        pen.text((64, 64), text, color, font, "mm", stroke_width=2 if font.size > 40 else 1)


def _font(text: str, size: int) -> Any:
    """Pillow's own font has no arrows or other symbols, and Matplotlib's has."""
    if text.isascii():
        return ImageFont.load_default(size)
    import matplotlib

    return ImageFont.truetype(f"{matplotlib.get_data_path()}/fonts/ttf/DejaVuSans-Bold.ttf", size)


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
