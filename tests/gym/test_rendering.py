import re

import gymnasium as gym
import numpy as np
import pytest

from mineenv.render.picture import board_picture
from mineenv.text.board import board_text

TEXT = "   0  1  2  3  4  5\n0  0  0  1  X  F  #\n"


def played(render_mode):
    env = gym.make(
        "mineenv/Minesweeper-v0",
        board="1x6/1",
        mechanic="vanilla:lives=2",
        flags=True,
        render_mode=render_mode,
    )
    env.reset(options={"mines": [(0, 3)]})
    for action in (0, 3, 6 + 4):
        env.step(action)
    return env


def test_ansi():
    assert played("ansi").render() == TEXT


def test_human_prints_the_board_after_the_reset_and_every_step(capsys):
    played("human")
    assert capsys.readouterr().out.split("\n\n")[3:] == [TEXT.rstrip(), ""]


def test_no_render_mode_warns():
    with pytest.warns(UserWarning, match="Pass render_mode"):
        assert played(None).render() is None


def test_text_keeps_its_columns_with_wide_clues_marks_and_colour():
    view = np.array([[12, -1], [-1, 3]], np.int8)
    marks = {"highlight": [(1, 1)], "mines": [(0, 1), (0, 0)]}
    assert board_text(view, **marks) == "    0   1\n0  12   *\n1   # [ 3]\n"
    colored = board_text(view, **marks, color=True)
    assert re.subn("\x1b.*?m", "", colored) == (board_text(view, **marks), 8)


def test_rgb_array_draws_each_cell_in_its_place():
    picture = played("rgb_array").render()
    assert (picture.shape, picture.dtype) == ((32, 6 * 32, 3), np.uint8)
    tiles = [board_picture(np.array([[value]])) for value in (0, 0, 1, -3, -2, -1)]
    assert (picture == np.hstack(tiles)).all()
    column = board_picture(np.array([[0], [0], [1], [-3], [-2], [-1]]))
    assert (column == np.vstack(tiles)).all()


def test_every_kind_of_cell_looks_different():
    hidden = np.array([[-1]], np.int8)
    tiles = [board_picture(np.array([[value]], np.int8)) for value in range(-3, 128)]
    tiles += [board_picture(hidden, highlight=[(0, 0)]), board_picture(hidden, mines=[(0, 0)])]
    assert len({tile.tobytes() for tile in tiles}) == len(tiles)
    assert hidden[0, 0] == -1
