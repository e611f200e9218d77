import gymnasium as gym
import numpy as np

import mineenv
from mineenv_agents.llm.playing.turn import Turn
from support.commands import play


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
    turn = Turn(rules, np.array([[clue, -4, -1], [-1, -1, -1]], np.int8))
    assert turn.board().splitlines()[1:] == ["  0 1|0   !   #", "  1     #   #   #"]
    assert "! is a warning" in turn.messages()[0]["content"]
    assert "0,1" not in turn.schema()["properties"]["cell"]["enum"]
