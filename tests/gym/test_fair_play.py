"""Two layouts that look alike to the player give identical observations, info and rules."""

import pickle

import gymnasium as gym
import pytest
from gymnasium.utils.env_checker import data_equivalence

from mineenv import Mechanic
from support.engines import MECHANICS
from support.reference import ReferenceGame, neighbors_by_name

ID = "mineenv/Minesweeper-v0"
# Two columns of mines stop every flood, and hide the far side from every neighbourhood.
WALL = [(row, col) for row in range(5) for col in (5, 6)]


def all_that_a_player_gets(mines, seed, actions, *, vector=False, **keywords):
    env = (gym.make_vec if vector else gym.make)(ID, flags=True, render_mode="ansi", **keywords)
    seen = [env.reset(seed=seed, options={"mines": mines})]
    for action in actions:
        seen += [env.step([action] if vector else action), env.render()]
        seen.append(env.unwrapped.action_masks())
    return [*seen, pickle.dumps(env.unwrapped.rules), str(env.observation_space)]


@pytest.mark.parametrize("mechanic", MECHANICS)
@pytest.mark.parametrize("vector", [False, True])
def test_mines_out_of_sight_and_the_seed_leave_no_trace(mechanic, vector):
    near_side = [row * 10 + col for row in range(5) for col in range(5)]
    flag_on_the_far_side, wall = 50 + 9, [5, 6]  # one layout has a mine under the flag
    actions = [flag_on_the_far_side, *near_side, *wall]
    settings = {"board": "5x10/12", "mechanic": f"{mechanic},lives=2", "vector": vector}
    first = all_that_a_player_gets([*WALL, (0, 9), (0, 7)], 1, actions, **settings)
    second = all_that_a_player_gets([*WALL, (4, 8), (2, 7)], 2, actions, **settings)
    assert data_equivalence(first, second, exact=True)
    assert first[-5][2]  # the game was played to its loss, which shows no other mine


@pytest.mark.parametrize("clues", ["parity", "ranked"])
def test_the_true_counts_behind_disguised_clues_leave_no_trace(clues):
    layouts = ([(0, 0), (0, 5), (2, 5)], [(0, 0), (1, 0), (2, 0)])
    around = neighbors_by_name("moore", 3, 6)
    assert [ReferenceGame(around, mines).count[1, 1] for mines in layouts] == [1, 3]
    # A lone cell shows its plain count under `ranked`, so a zero beside it opens first.
    actions = [1 * 6 + 2, 1 * 6 + 1]
    settings = {"board": "3x6/3", "mechanic": Mechanic("single", clues=clues)}
    first, second = (all_that_a_player_gets(mines, 0, actions, **settings) for mines in layouts)
    assert data_equivalence(first, second, exact=True)
    settings["mechanic"] = "single"
    first, second = (all_that_a_player_gets(mines, 0, actions, **settings) for mines in layouts)
    assert not data_equivalence(first, second, exact=True)
