import json
from pathlib import Path
from pprint import pformat

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from mineenv import InputError, analyze
from mineenv.game.files.position_file import parse_position
from mineenv.text.board import board_text

pytestmark = pytest.mark.quick

CASES = (Path(__file__).parents[1] / "data" / "boards.jsonl").read_text("utf-8").splitlines()
VIEW = [[0, 1, -1], [0, 1, -2]]
FRAME = pd.DataFrame(VIEW)


@pytest.mark.parametrize("case", [json.loads(line) for line in CASES])
def test_a_pasted_board_gives_the_right_answer(case):
    try:
        view, mines = parse_position(case["text"], "a", case["mines"])
    except InputError as error:
        assert case.get("or_refused") and ("could" in str(error) or "empty cell" in str(error))
        return
    found = analyze(view, mines)
    assert list(view.shape) == case.get("shape", list(view.shape))
    for cell, chance in case.get("chance", {}).items():
        row, col = map(int, cell.split(","))
        assert found.probabilities[row, col] == pytest.approx(chance, abs=1e-4)
    if "mine_cells" in case:
        assert set(found.mines) == set(map(tuple, case["mine_cells"]))
        assert set(found.safe) == set(map(tuple, case["safe_cells"]))


@given(
    arrays(np.int8, array_shapes(min_dims=2, max_dims=2, max_side=31), elements=st.integers(-2, 8))
)
def test_any_view_is_read_as_python_prints_it(view):
    view[0, 0] = -1
    texts = [repr(view), str(view), repr(view.astype(float)), board_text(view, color=True)]
    texts += [str(view.tolist()), pformat(view.tolist()), json.dumps(view.tolist(), indent=2)]
    for text in [*texts, str([list(row) for row in view])]:
        assert parse_position(text, "a", 0)[0].tolist() == view.tolist(), text


@pytest.mark.parametrize(
    "text",
    [
        "board = np.array([[0, 1, -1],\n    [0, 1, -2]], dtype=np.int8)",
        "tensor([[ 0.,  1., -1.],\n        [ 0.,  1., -2.]], device='cuda:0')",
        "((0, 1, -1), (0, 1, -2))",
        "[0, 1, -1]\n[0, 1, -2]",
        "[['0', '1', '?'], ['0', '1', 'F']]",
        "[[0, 1, None], [0, 1, 'F']]",
        "['01#', '01F']",
        "0 1 #\n\n0 1 F",
        'grid = [\n  "0 1 #",\n  "0 1 F",\n]',
        'board = """\n01#\n01F\n"""',
        repr("01#\n01F\n"),
        str(FRAME),
        FRAME.to_csv(),
        FRAME.to_csv(sep="\t"),
        '"0","1","#"\n"0","1","F"',
        "0e+00 1.0e+00 -1.0e+00\n0.0e+00 1.0e+00 -2.0e+00",
        "| A | B | C |\n|:-:|:-:|:-:|\n| 0 | 1 | ? |\n| 0 | 1 | F |",
        "| 0 | 1 | ? |\n|---|---|---|\n| 0 | 1 | F |",
        "| | | |\n|-|-|-|\n| 0 | 1 | ? |\n| 0 | 1 | F |",
        "| row | 1 | 2 | 3 |\n|---|---|---|---|\n| 1 | 0 | 1 | ? |\n| 2 | 0 | 1 | F |",
        "    a   b   c\n  +---+---+---+\n1 | 0 | 1 | - |\n  +---+---+---+\n2 | 0 | 1 | F |",
        "  012\n0 01#\n1 01F",
        "   0 1 2\n   -----\n0: . 1 ■\n1: . 1 ⚑",
        "0️⃣1️⃣⬜\n0️⃣1️⃣🚩",
        "0 1 −1\n0 1 −2",
    ],
)
def test_other_tools_boards(text):
    assert parse_position(text, "a", 1)[0].tolist() == VIEW


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (repr(np.full((40, 40), -1)), "left out"),
        ("0 1 #\n0 1 #\n\n0 1 F\n0 1 #", "line 4 could begin another grid"),
        (str([VIEW, VIEW]), "several grids"),
        ("[['1', ' ', '?'], ['1', ' ', '?']]", "empty cell"),
        ("[[0, 1, -1],\n [0, 1]]", "line 2 has 2 cells"),
        ("\t1\t#\n\t1\t#", "line 1 has an empty cell"),
        ("#\t1\t\n#\t1\t", "line 1 has an empty cell"),
        ("? 1   1 ?\n? 1   1 ?", "line 1 has an empty cell"),
        ("[ ][1][#]\n[ ][1][#]", "line 1 has an empty cell"),
        (FRAME.to_csv(index=False), "column numbers"),
        ("0 0 1 #\n1 0 1 #\n2 0 1 #", "row numbers"),
        ("| 1 | ? |\n|-|-|\n| 1 | ? |", "a rule or hidden"),
        ("1#..\n##..", "'.' could mean"),
        ("1X..\n....", "'.' could mean"),
        (". 1 *\n. 1 1", "'.' could mean"),
        ("1 # " * 200_000, "255"),
    ],
    ids=lambda value: value[:20],
)
def test_a_board_that_could_mean_two_things_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        parse_position(text, "a", 1)


def test_our_own_rendering_with_an_exploded_mine_reads_back():
    view = np.array([[0, 1, -3, -1], [0, 1, 2, -1], [0, 0, 1, -2]])
    assert parse_position(board_text(view), "board", 2)[0].tolist() == view.tolist()
