"""Replies as models write them. They are model-written, and model-labelled."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mineenv.llm.cache import Reply
from mineenv_agents.llm.replies import read_cell
from support.commands import ROOT

CASES = [json.loads(line) for line in (ROOT / "tests/data/replies.jsonl").read_text().splitlines()]
MEANT = [
    '{"cell": "2,4"}',
    '```json\n{"col": 4, "row": 2}\n```',
    "{'row': '2', 'column': 4.0}",
    '{"Cell": "(2, 4)"}',
    '{"cell": {"row": 2, "col": 4}, "avoid": {"row": 1, "col": 1}}',
    '{"mines": [{"cell": "1,1"}], "cell": "2,4"}',
    '{"cell": "2,4", "why": "not {1,1}, as row 1, column 1 is a mine"}',
    '{"thought": "Wait, (1,1) is a mine", "move": [2, 4]}',
    '{"action": "reveal", "row": 2, "column": 4}',
    '{"name": "open", "arguments": {"cell": "2,4"}}',
    '{"cell": "row 2, column 4"}',
    '{"cell": "R2C4"}',
    '{"cell": ["2,4"]}',
    '{"cell": 2,4}',
    "{cell: [2, 4]}",
    "{row: 2, col: 4}",
    '{"cell": "2,4",}',
    '{"cell": "2,4" // (1,1) is a mine\n}',
    "{\u201ccell\u201d: \u201c2,4\u201d}",
    '{"reasoning": "the "1" at (1,1)\nis done", "cell": "2,4"}',
    'The form is {"cell": "ROW,COLUMN"}, so {"cell": "2,4"}',
    '(0, 0) is a mine. {"row": 2, "col": 4} since (1, 1) shows 1',
    '{"cell": "1,1"}\nWait, that is a mine.\n{"cell": "2,4"}',
    'One of {(1,1), (1,2)} is a mine.\n{"cell": "2,4"}',
    '{"cell": "2,4"}\n\nNext I would open (3,3).',
    'maybe {"cell": "1,1"}</think>(2, 4)',
    "<thinking>open (1,1)</thinking>2,4",
    "<answer>2,4</answer><reasoning>(1,1) is a mine</reasoning>",
    '<|channel|>analysis<|message|>{"cell":"1,1"}<|end|><|channel|>final<|message|>(2,4)',
    "<|begin_of_box|>2,4<|end_of_box|> as (1,1) is a mine",
    r"$\boxed{\text{row } 2, \text{column } 4}$",
    r'\boxed{{"cell": "2,4"}}',
    r'\[ \boxed{\{"cell": "2,4"\}} \]',
    r"\boxed{\left(2, 4\right)}",
    "**Answer:** (2,4)\n\nThe 1 at (0,0) means that (1,1) is a mine.",
    "I could open (3,3).\n\n### Final answer\n2,4",
    "Answer: since (1,1) is a mine, open (2,4).",
    "Move: (2,4) - (1,1) is a mine",
    "2 4",
    "[2, 4]",
    "Row: 2\nColumn: 4",
    "Column 4, row 2",
    "(2,4), because (1,1) is a mine.",
    "(2,4)\n\nThe clue at (0,0) puts a mine at (1,1).",
    "I open (2,4) because (1,1) is a mine.",
    "I'll click on the cell at (2, 4), not (1, 1).",
    "Don't open (1,1). Open (2,4).",
    "Opening (1,1) would lose, so I choose (2,4).",
    "If I open (1,1), I lose. I will open (2,4).",
    "I pick (2,4) instead of (1,1).",
    "(1, 1) looks bad, so I open **Row 2, Column 4**.",
    "Row 1, column 1 is a mine, so: (2,4).",
    "(2,4) is safe, since the 1 at (1,3) already touches the mine at (1,2).",
    "I open (1,1). Wait, that is a mine. I open (2,4).",
    "The safest move is `2,4`. Avoid (1,1).",
    "The mine is at (1,1).\n\n**(2, 4)**",
    "Opening (1,1) is a bad idea. (2,4) is safe.",
    "Opening (1,1) revealed a 2. (2,4) is safe.",
    "Clicking (1,1) will lose the game. The safe cell is (2,4).",
    "Opening (2,4) because (1,1) is a mine.",
    "Opening (2,4) is safe.",
    "Let's try (1,1) as a mine. Then (2,4) is safe.",
    "Suppose we open (1,1). That hits a mine. (2,4) is safe.",
    "I open (1,1). Hmm, that is a mine. (2,4) is safe.",
    '{"cell": "2,4"}\n\nThis is actually the safest cell.',
    '{"cell": "2,4"}\nIf (2,4) is a mine, the 1 has two. (2,4) and (3,3) are safe.',
    '{"cell": "2,4"}\nThe 1 touches only (1,1), a cell that is a mine.',
    '```json\n{"reasoning": "of {(1,1), open (1,2)", "cell": "2,4"}\n```',
    'Here: {"step-1": {"cell": "1,1"}, "cell": "2,4"}',
    '{"reasoning": "a } b, open (1,1)", "cell": "2,4"} Good luck!',
    'Here: {"reasoning": "of {(1,1), open (1,2)", "cell": "2,4"}',
    "I will open the cell in row 2, column 4.",
    "**Final Answer**\n\n```\n2,4\n```",
]
UNSURE = [
    '{"cell": "2,4", "row": 1, "col": 1}',
    '{"answer": "2,4", "cell": "1,1"}',
    "Action: flag\nCell: (1,1)",
    "Opening (1,1) is not an option.",
    "Assume (1,1) is safe. Then the 1 has no mine, a contradiction.",
    "Neither (1,2) nor (1,1) is safe.",
    "I open (4,2) (column, row)",
    "Answer: (1,1) is mined",
    "Answer: (1,1)\nBut (1,1) is a mine. So I open (2,4).",
    '{"cell": "1,1"}\nBut that cell is a mine.',
    '{"cell": "1,1"}\nHowever, (1,1) must contain a mine.',
    'The mine is at {"row": 1, "col": 1}, so I open (2,4).',
    'For example {"cell": "0,0"}. I choose (2,4).',
    '{"cell": "1,1", "action": "mark"}',
    '{"cell": "1,1", "flag": true}',
    "",
    "I resign.",
    "<think>maybe (1, 1)",
    '[THINK]{"cell": "1,1"}',
    '{"row": 3.5, "col": 4}',
    '{"reasoning": "open (1,1)"}',
    '{"reasoning": "open (1,1)", "cell": null}',
    '{"reasoning": "I open (1,1)", "cell": "',
    '{"cell": "1,2,3"}',
    '{"cell": "1,1 or 2,4"}',
    '{"x": 4, "y": 2}',
    '{"action": "flag", "cell": "1,1"}',
    '[{"cell": "2,4"}, {"cell": "1,1"}]',
    '{"cell": "2,4"} and not {"cell": "1,1"}',
    '{"cell": "1,1"} Wait, that is a mine.',
    '{"cell": "1,1"} is a mine.\nAnswer: (2,4)',
    r"I open (1,1). \boxed{E3}",
    "I open (1,1).\nAnswer: none",
    "(1,1) is a mine.",
    "There is a mine at (1,1).",
    "Flag (1,1).",
    "Do not open (1,1).",
    "It is unsafe to open (1,1).",
    "Should I open (1,1)?",
    "Open (2,4) or (1,1).",
    "The mines:\n(0,1)\n(1,1)",
    "Avoid this cell:\n\n(1,1)",
    "The clues are 1, 2, 1.",
    "I open (1,1). No, that is wrong.",
]


def read(text, is_cut_off=False):
    return read_cell(Reply(text, is_cut_off, {}))


@pytest.mark.parametrize(
    ("text", "cell"),
    [(case["reply"], case["cell"] and tuple(case["cell"])) for case in CASES]
    + [(text, (2, 4)) for text in MEANT]
    + [(text, None) for text in UNSURE],
)
def test_a_reply_is_read_as_it_was_meant_or_not_at_all(text, cell):
    assert read(text) == cell


def test_a_reply_that_was_cut_off_counts_only_if_it_began_with_its_answer():
    assert read('{"cell": "2,4"} because the', is_cut_off=True) == (2, 4)
    assert read('Suppose {"cell": "1,1"}. Then the', is_cut_off=True) is None


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(MEANT + UNSURE) | st.text(), st.booleans())
def test_no_reasoning_in_an_object_changes_its_answer(reasoning, is_first):
    entries = [("reasoning", reasoning), ("cell", "7,8")]
    assert read(json.dumps(dict(entries if is_first else entries[::-1]))) == (7, 8)
