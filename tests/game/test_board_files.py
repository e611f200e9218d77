import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mineenv import InputError
from mineenv.game.board import make_board
from mineenv.game.files.layout_file import mbf_bytes, parse_mbf
from mineenv.game.files.position_file import mine_text, parse_position
from mineenv.text.board import board_text

pytestmark = pytest.mark.quick

VIEW = [[0, 1, -1], [0, 1, -2]]


def test_an_mbf_has_width_first_and_columns_before_rows():
    board, mines = parse_mbf(bytes([200, 2, 0, 2, 199, 1, 130, 0]), "a")
    assert (board.rows, board.cols, mines.tolist()) == (2, 200, [130, 399])


@given(st.integers(1, 255), st.integers(1, 255), st.floats(0, 0.99))
def test_a_layout_survives_being_written(rows, cols, density):
    mines = np.sort(np.random.default_rng(0).permutation(rows * cols)[: int(density * rows * cols)])
    board = make_board(rows, cols, len(mines))
    read_board, read_mines = parse_mbf(mbf_bytes(board, mines), "a")
    assert (read_board, read_mines.tolist()) == (board, mines.tolist())


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ([3, 3], "byte 2: it ends"),
        ([3, 0, 0, 0], "byte 1: a side"),
        ([3, 3, 0, 9], "byte 2: 9 mines"),
        ([3, 3, 0, 2, 1, 1, 2], "byte 7: 2 mines take 8 bytes"),
        ([3, 3, 0, 1, 1, 1, 0], "byte 6: .* goes on"),
        ([3, 2, 0, 1, 0, 2], "byte 4: .* off the 2x3"),
        ([3, 3, 0, 2, 1, 1, 1, 1], "byte 6: .* twice"),
    ],
)
def test_a_bad_layout_names_its_byte(data, words):
    with pytest.raises(InputError, match=words):
        parse_mbf(bytes(data), "a.mbf")


@pytest.mark.parametrize(
    "text",
    [
        "3x2x1\n01H\n01F\n",
        "\n3 X 2 X 1 \n\n01?\n01f\nA comment\n123",
        "3x2x1\n01m\n01F",
        "01#\n01F",
        "```text\n01#\n01F\n```",
        "[[0, 1, -1],\n [0, 1, -2]]",
        "0 1 .\n0 1 *",
        ".1?\n.1F",
        "  0,1,x\n  0,1,F\n,,",
        "|0|1|_|\n|0|1|!|",
        "[[ 0  1 -1]\n [ 0  1 -2]]",
        board_text(np.array(VIEW), highlight=[(0, 2)]),
    ],
)
def test_a_position_as_people_write_it(text):
    view, mines = parse_position(text, "a", 1)
    assert (view.tolist(), mines) == (VIEW, 1)


def test_a_position_is_written_with_digits_h_and_f():
    assert mine_text(np.array([[0, 1, -1], [-3, 8, -2]]), 4) == "3x2x4\n01H\nF8F\n"


@pytest.mark.parametrize(
    ("text", "mines", "words"),
    [
        ("", 1, "empty"),
        ("3x2x1\n01H", None, "line 2, after 1 of its 2 rows"),
        ("3x2x1\n01H\n\n01", None, "line 4 has 2 cells, not 3"),
        ("3x2x1\n01H\n09H", None, "line 3 has '9'"),
        ("3x2x1\n01H\n01H", 2, "says 1 mines"),
        ("3x2x6\n01H\n01H", None, "from 0 to 5"),
        ("300x2x6\n", None, "255"),
        ("01#\n01#", None, "--mines"),
        ("01#\n01##", 1, "line 2 has 4 cells"),
        ("1,,#\n1,,#", 1, "line 1 has an empty cell"),
        ("1;#;\n1;#;", 1, "line 1 has an empty cell"),
        ("1,#\n,\n1,#", 1, "line 2 has an empty cell"),
        ("01#\n.1#", 1, "line 2: '.' could mean"),
        ("01#\n01X", 1, "line 2: 'X' could mean"),
    ],
)
def test_a_bad_position_names_its_line(text, mines, words):
    with pytest.raises(InputError, match=words):
        parse_position(text, "a.mine", mines)


@given(st.text('0123x#.HF -,\n[]|\t*?"(', max_size=25))
def test_any_text_gives_a_position_or_a_clear_error(text):
    try:
        view, _ = parse_position(text, "a", 0)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert view.ndim == 2
