import copy
import pickle
from contextlib import closing

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode

from mineenv import InputError
from mineenv.gym.vector import MinesweeperVectorEnv

pytestmark = pytest.mark.quick

ID = "mineenv:mineenv/Minesweeper-v0"
SETTINGS = {
    "plain": {"board": "5x5/3"},
    "flags": {"board": "4x5/3", "flags": True, "reward": "win", "mechanic": "ripple:clues=ranked"},
    "given": {"board": "4x4/1", "first_click": "given", "mechanic": "vanilla:lives=2"},
    "judged": {"board": "5x5/4", "flags": True, "judge": True},
    "python rule": {"board": "4x4/2", "first_click": "any", "mechanic": "support.rules:DepthFirst"},
}


def native_and_wrapped(mode, kind="sync", size=4, context=None, **keywords):
    extra = {"context": context} if context else {}
    return (
        gym.make_vec(ID, size, autoreset_mode=mode, **keywords),
        gym.make_vec(ID, size, kind, vector_kwargs={"autoreset_mode": mode, **extra}, **keywords),
    )


def alike(pair, call):
    """Makes the call on both, and returns its result if they agree in values, types and dtypes."""
    first, second = map(call, pair)
    assert data_equivalence(first, second, exact=True), (first, second)
    return first


def step_alike(pair, steps):
    """Returns how many games terminated and were truncated. Board 0 repeats one move."""
    rng, ends = np.random.default_rng(0), np.zeros(2, int)
    for _ in range(steps):
        actions = rng.integers(pair[0].single_action_space.n, size=pair[0].num_envs)
        actions[0] = 0
        views, _, terminated, truncated, _ = alike(pair, lambda e, a=actions: e.step(a))
        assert views in pair[0].observation_space
        ends += terminated.sum(), truncated.sum()
        ended = terminated | truncated
        if pair[0].metadata["autoreset_mode"] is AutoresetMode.DISABLED and ended.any():
            alike(pair, lambda e, mask=ended: e.reset(options={"reset_mask": mask}))
    return ends


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("name", SETTINGS)
def test_equals_sync_vector_env(mode, name):
    pair = native_and_wrapped(mode, **SETTINGS[name])
    assert isinstance(pair[0], MinesweeperVectorEnv)
    assert pair[0].observation_space == pair[1].observation_space
    assert pair[0].action_space == pair[1].action_space
    alike(pair, lambda e: e.reset(seed=11))
    assert step_alike(pair, 300).all()


@pytest.mark.parametrize("mode", AutoresetMode)
def test_resets_equal_sync_vector_env(mode):
    pair = native_and_wrapped(mode, board="4x4/2", first_click="given", render_mode="ansi")
    mask = np.array([False, True, True, False])
    for reset in (
        lambda e: e.reset(seed=[5, 5, 0, 2**70]),
        lambda e: e.reset(),
        lambda e: e.reset(seed=[None, 3, None, 4], options={"game": 7}),
        lambda e: e.reset(seed=2, options={"reset_mask": mask}),
        lambda e: e.reset(options={"mines": [(0, 0), (0, 3)]}),
    ):
        alike(pair, reset)
        alike(pair, lambda e: e.render())
        step_alike(pair, 15)


@pytest.mark.slow
def test_equals_async_vector_env_in_fresh_processes():
    pair = native_and_wrapped(AutoresetMode.NEXT_STEP, "async", 2, "spawn", **SETTINGS["plain"])
    with closing(pair[1]):
        alike(pair, lambda e: e.reset(seed=0))
        assert step_alike(pair, 120).all()
        assert (pair[0].action_masks() == pair[1].call("action_masks")).all()


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_plays_on_alone_and_alike(clone):
    envs = gym.make_vec(ID, 3, **SETTINGS["plain"])
    envs.reset()
    envs.step([1, 2, 3])
    assert step_alike((envs, clone(envs)), 50).any()


def test_gymnasiums_episode_statistics_give_the_progress():
    envs = gym.wrappers.vector.RecordEpisodeStatistics(gym.make_vec(ID, 8, board="beginner"))
    envs.reset(seed=0)
    envs.action_space.seed(0)
    for _ in range(60):
        *_, info = envs.step(envs.action_space.sample())
        if (ended := info.get("_episode")) is not None:
            assert info["episode"]["r"][ended] == pytest.approx(info["progress"][ended])
    assert envs.episode_count > 8


@pytest.mark.parametrize("actions", [[0], [[0, 1]], [0, 25], [0, -1], [0, True], np.zeros(2), None])
def test_one_bad_action_moves_no_board(actions):
    envs = gym.make_vec(ID, 2, board="5x5/3")
    envs.reset()
    with pytest.raises(InputError):
        envs.step(actions)
    assert envs.action_masks().all()


@pytest.mark.parametrize(
    "keywords", [{"seed": [1]}, {"seed": -1}, {"options": {"reset_mask": [0, 1]}}]
)
def test_bad_resets(keywords):
    with pytest.raises(InputError):
        gym.make_vec(ID, 2).reset(**keywords)


def test_nothing_works_before_a_full_reset():
    envs = gym.make_vec(ID, 2)
    with pytest.raises(gym.error.ResetNeeded):
        envs.step([0, 0])
    with pytest.raises(gym.error.ResetNeeded):
        envs.reset(options={"reset_mask": np.array([True, False])})
