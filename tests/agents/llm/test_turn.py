import gymnasium as gym
import numpy as np

import mineenv
from support.commands import play
from support.rules import DepthFirst


def test_the_model_can_flag_where_the_goal_needs_it(server):
    flag = '{"cell": "0,%d", "action": "flag"}'
    server.script = ['{"cell": "0,0", "action": "open"}', flag % 0, flag % 1]
    agent, mechanic = f"llm:{server.options}", "single:goal=flag-all"
    env = gym.make("mineenv/Minesweeper-v0", board="1x2/1", mechanic=mechanic, first_click="safe")
    result = mineenv.run_episode(env, agent)
    assert (result.outcome, result.moves) == ("won", [0, 2 + 1])
    assert "Cell (0, 0) is not hidden" in server.requests[-1]["messages"][-1]["content"]
    stored = play(agent, mechanic, "1x2/1", games=1, first_click="safe")
    assert list(stored["outcome"]) == ["won"]


def test_the_prompt_shows_text_clues_warnings_and_hexagons():
    rules = mineenv.Rules(
        "2x3/1", "single:neighborhood=hex,clues=split,behavior=telegraphed", "any"
    )
    clue = rules.symbols.index("1|0")
    prompt, view = mineenv.Prompt(), np.array([[clue, -4, -1], [-1, -1, -1]], np.int8)
    instructions, board = (message["content"] for message in prompt.messages(rules, view))
    assert board.splitlines()[1:] == ["0 1|0   !   #", "1     #   #   #"]
    assert "! is a warning" in instructions
    assert prompt.read(rules, view, "0,1").fault == "Cell (0, 1) shows a warning."


def test_a_users_rule_is_given_in_words_alone():
    rules = mineenv.Rules("3x3/1", DepthFirst, "safe")
    instructions = mineenv.Prompt().messages(rules, np.full((3, 3), -1, np.int8))[0]["content"]
    assert DepthFirst().describe() in instructions
    assert "def " not in instructions
