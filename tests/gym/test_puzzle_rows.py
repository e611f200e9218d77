import json
from itertools import islice

import gymnasium as gym
import pytest

import mineenv


def view_in(row):
    lines = row["prompt"][-1]["content"].splitlines()[1:]
    return [[-1 if word in "#F" else int(word) for word in line.split()[1:]] for line in lines]


def test_the_answer_is_all_that_the_prompts_board_proves():
    mechanics = ["vanilla", "vanilla:neighborhood=knight"]
    rows = list(mineenv.puzzles(mechanics, depth=[1, 2, 3], count=14))
    assert [row["info"]["depth"] for row in rows] == ([1, 2, 3] * 5)[:14]
    assert [row["info"]["index"] for row in rows] == list(range(14))
    assert json.loads(json.dumps(rows)) == rows
    for number, row in enumerate(rows):
        safe = mineenv.analyze(view_in(row), 20, mechanics[number // 3 % 2]).safe
        assert row["answer"] == " ".join(f"{r},{c}" for r, c in safe)
        assert mineenv.score_reply(f"Answer: {safe[-1]}", row["answer"]) == 1


def test_a_seed_gives_the_training_environments_puzzles_however_many_are_asked_for():
    rows = list(mineenv.puzzles(depth=2, count=3, seed=7))
    assert rows == list(islice(mineenv.puzzles(depth=2, count=10**12, seed=7), 3))
    env = gym.make("mineenv/MinesweeperText-v0", board="9x9/20", mechanic="vanilla:puzzle=2")
    for number, row in enumerate(rows):
        assert env.reset(seed=None if number else 7)[1]["messages"] == row["prompt"]
        assert env.step(row["answer"].split()[0])[1:3] == (1, True)
    assert env.reset(seed=7, options={"game": 0})[1]["messages"] != rows[0]["prompt"]


def test_the_prompt_states_the_puzzles_goal_and_not_its_depth():
    easy, hard = (row["prompt"][0]["content"] for row in mineenv.puzzles(depth=[1, 3], count=2))
    assert easy == hard
    assert "provably safe" in easy
    assert "every safe cell is open" not in easy


@pytest.mark.parametrize(
    "options",
    [{"depth": 6}, {"depth": []}, {"count": -1}, {"mechanic": "vanilla:behavior=drifting"}],
)
def test_bad_input_is_refused_before_the_first_row(options):
    with pytest.raises(mineenv.InputError):
        mineenv.puzzles(**options)
