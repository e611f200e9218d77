"""Replies as models write them. They are model-written, and model-labelled."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mineenv
from mineenv.text.reply import read_moves
from support.commands import ROOT

pytestmark = pytest.mark.quick

CASES = [json.loads(line) for line in (ROOT / "tests/data/replies.jsonl").read_text().splitlines()]
MARKED = [
    "Answer: 2,4",
    "(1,1) is a mine.\n**Final Answer:** `(2, 4)`.",
    "**Answer**: [2, 4]\r\nConfidence: 95%",
    "Answer:\n\n2,4. Good luck!",
    "answer\uff1a\uff082\uff0c4\uff09",
    "Move: row 2, column 4",
    'The form is "Answer: ROW,COLUMN" or {"row": ROW}.\nAnswer: 2,4',
    r"Answer: $\boxed{\text{row } 2, \text{column } 4}$",
    r"\[ \boxed{\left(2, 4\right)} \]",
    r'\boxed{{"cell": "2,4"}}',
    "<answer>\n2,4\n</answer>",
    '```json\n{"col": 4, "row": 2}\n```',
    '{"cell": [2, 4], "why": "not {1,1}.\nAnswer: 1,1"}',
    '{"mines": [{"cell": "1,1"}], "cell": "2,4", "action": "open"}',
    '{"cell": "1,1"}\nWait, that is a mine.\n{"cell": "2,4"}',
    '[THINK]{"cell": "1,1"}[/THINK]Answer: 2,4',
]
BARE = ["(2, 4)", " 2,4.\n", "**R2C4**", 'maybe {"cell": "1,1"}</think>2,4']
UNREAD = [
    "",
    "I open (2,4).",
    "The answer is (2,4).",
    "Answer: not (1,1)",
    "Answer: (1,1) is a mine",
    "Answer: (2,4) or (1,1)",
    "Answer: 1,2,3",
    "Answer: 2,4.5",
    "Answer: 1,1\nBut (1,1) is a mine.",
    "Answer: 1,1\nNo: row 2, column 4.",
    "Answer: 1,1\nNo: column 4 and row 2.",
    r"Answer: 1,1. No, $(2,\,4)$.",
    r"Answer: 1,1. No, \boxed{E3}",
    r"\boxed{1,1} is wrong, so \boxed{2,",
    "<answer>1,1",
    '<think>{"cell": "1,1"}',
    "<think>Answer: 1,1</think>I resign.",
    '◁think▷{"cell": "1,1"}◁/think▷2,4',
    '{"reasoning": "Answer: 1,1"}',
    '{"cell": "2,4", "row": 1, "col": 1}',
    '{"row": 3.5, "col": 4}',
    '{"row": true, "col": 4}',
    '[{"cell": "2,4"}, {"cell": "1,1"}]',
    '{"moves": [{"cell": "1,2"}, {"cell": "0,',
    '{"moves": []}',
    '{"a":' * 100_000,
    "Answer: 1" + " " * 1_000_000 + "x",
    "Answer: 1," + "1" * 10_000,
]


@pytest.mark.parametrize(
    ("text", "cell"),
    [(case["reply"], case["cell"]) for case in CASES]
    + [(text, [2, 4]) for text in MARKED + BARE]
    + [(text, None) for text in UNREAD],
    ids=lambda value: f"{value!s:.40}",
)
def test_a_reply_counts_only_if_its_last_cell_is_marked_or_is_all_of_it(text, cell):
    assert read_moves(text) == ([(*cell, False)] if cell else [])
    assert mineenv.score_reply(text, "1,1 2,4") == bool(cell)
    assert mineenv.score_reply(text, "1,1 12,4 2,41") == 0


@pytest.mark.parametrize(
    "text",
    [
        "Answer: 1,2; flag 0,3",
        "Answer: (1, 2), flag (0, 3)",
        '{"moves": ["1,2", {"row": 0, "col": 3, "action": "flag"}]}',
    ],
)
def test_a_list_of_moves(text):
    assert read_moves(text) == [(1, 2, False), (0, 3, True)]


@pytest.mark.parametrize("text", ["Answer: 2,4 3,1", "2,4 3,1", "Answer: flag 2,4"])
def test_neither_several_cells_nor_a_flag_scores(text):
    assert mineenv.score_reply(text, "2,4 3,1") == 0


@pytest.mark.parametrize(("reply", "answer"), [([{"content": "2,4"}], "2,4"), ("2,4", "(2, 4)")])
def test_a_mistaken_call_is_not_scored_as_a_wrong_reply(reply, answer):
    with pytest.raises(mineenv.InputError):
        mineenv.score_reply(reply, answer)


REASONING = st.lists(st.sampled_from(MARKED + UNREAD[:15]) | st.text(), max_size=4).map("\n".join)


@given(REASONING)
def test_no_reasoning_changes_the_answer_and_a_later_cell_voids_it(reasoning):
    assert read_moves(f"{reasoning}\nAnswer: 7,8") == [(7, 8, False)]
    assert read_moves(json.dumps({"cell": "7,8", "reasoning": reasoning})) == [(7, 8, False)]
    assert read_moves(f"{reasoning}\nAnswer: 7,8\nOr else (5, 6).") == []


def test_code_is_the_last_closed_block_with_the_class():
    blocks = ["class Adapted: a", "class Adapted: b", "class Other: c"]
    reply = "".join(f"```python\r\n  {block}\r\n```\r\n" for block in blocks)
    assert mineenv.read_code(f"{reply}```python\nclass Adapted: d", "Adapted") == f"{blocks[1]}\n"
    assert mineenv.read_code(reply) == f"{blocks[2]}\n"
    assert mineenv.read_code(f"<think>{reply}</think>No.") is None


def test_a_cell_named_twice_is_one_move():
    assert mineenv.score_reply("Answer: 2,4; 2,4", "2,4") == 1
