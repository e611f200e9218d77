import gymnasium as gym
import numpy as np
import pytest

import mineenv
from mineenv_agents.pafg import Pafg

ID = "mineenv/Minesweeper-v0"


class Erratic(mineenv.Agent):
    """Each game goes wrong in a way that its random stream picks."""

    uses_flags = True

    def prepare(self, rules):
        return {"cells": (rules.cells,)}

    def reset(self, rules, rng):
        super().reset(rules, rng)
        self.way, self.left = rng.integers(5), 2

    def act(self, observation):
        assert self.prepared == {"cells": [observation.size]}
        self.left -= 1
        if self.left >= 0 or self.way == 0:
            return self.rng.integers(2 * observation.size)
        if self.way == 1:
            raise KeyError("no move")
        return {2: None, 3: -5, 4: observation.size}[self.way]


@pytest.mark.parametrize(
    ("agent", "board", "mechanic", "first_click", "outcomes"),
    [
        ("random", "4x4/1", "vanilla", "safe", {"won", "lost"}),
        ("pafg", "beginner", "checkerboard:lives=2", "zero", {"won"}),
        (Pafg, "5x5/1", "vanilla:turbo=true", "given", {"won"}),
        (Erratic, "5x5/6", "vanilla", "any", {"lost", "resigned", "illegal", "error", "stalled"}),
    ],
)
def test_an_episode_is_the_stored_game(tmp_path, agent, board, mechanic, first_click, outcomes):
    asked = {"games": 30, "seed": 7, "first_click": first_click, "jobs": 1, "out": tmp_path}
    mineenv.evaluate([agent], [mechanic], [board], **asked)
    stored = mineenv.load(tmp_path, details=True)
    assert outcomes <= set(stored["outcome"])
    assert (stored["clicks"] == 0).any() or first_click != "given"
    env = gym.make(ID, board=board, mechanic=mechanic, first_click=first_click, flags=True)
    for row in stored[::-1].itertuples():
        got = mineenv.run_episode(env, agent, seed=7, game=row.game)
        assert (got.outcome, got.progress, got.moves) == (row.outcome, row.progress, [*row.moves])


def test_a_batch_agent_keeps_its_plans_behind_an_observation_wrapper():
    class FromPlanes(Pafg):
        def act_batch(self, observations, games):
            return super().act_batch(observations.argmax(axis=1).astype(np.int8) - 3, games)

    env, agent = gym.make(ID, board="beginner"), FromPlanes()
    for game in range(5):
        wrapped = mineenv.run_episode(mineenv.OneHotObservation(env), agent, game=game)
        assert wrapped == mineenv.run_episode(env, Pafg(), game=game)


def test_a_time_limit_ends_the_episode():
    whole = mineenv.run_episode(gym.make(ID), "pafg")
    cut = mineenv.run_episode(gym.make(ID, max_episode_steps=3), "pafg")
    assert (cut.outcome, cut.moves) == ("stalled", whole.moves[:3])
    assert mineenv.run_episode(gym.make(ID, max_episode_steps=len(whole.moves)), "pafg") == whole


def test_a_wrappers_fault_is_not_scored_against_the_agent():
    env = gym.wrappers.TransformReward(gym.make(ID), lambda reward: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        mineenv.run_episode(env, "random")


def test_what_cannot_be_played_is_refused():
    for env, agent, seed, cure in [
        (gym.make(ID), Erratic(), 0, "flags=True"),
        (gym.make_vec(ID, 2), "random", 0, "vector environment"),
        (gym.make("CartPole-v1"), "random", 0, "no mineenv environment"),
        (gym.make(ID), "random", None, "whole number"),
    ]:
        with pytest.raises(mineenv.InputError, match=cure):
            mineenv.run_episode(env, agent, seed)
