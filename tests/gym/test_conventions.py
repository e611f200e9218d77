"""What works on Gymnasium's own environments works on ours."""

import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode

ID = "mineenv:mineenv/Minesweeper-v0"
MAKERS = {
    "single": lambda **keywords: gym.make(ID, **keywords),
    "vector": lambda **keywords: gym.make_vec(ID, 3, **keywords),
}
each_kind = pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)


@pytest.mark.parametrize("mode", AutoresetMode)
def test_max_episode_steps_truncates_as_time_limit_does(mode):
    keywords = {"board": "4x4/3", "max_episode_steps": 3}
    ours = gym.make_vec(ID, 4, autoreset_mode=mode, **keywords)
    theirs = gym.make_vec(ID, 4, "sync", vector_kwargs={"autoreset_mode": mode}, **keywords)
    ours.reset(seed=0), theirs.reset(seed=0)
    truncations = 0
    for actions in np.random.default_rng(0).integers(16, size=(60, 4)):
        got, wanted = ours.step(actions), theirs.step(actions)
        assert data_equivalence(got[:4], wanted[:4], exact=True)
        truncations += got[3].sum()
        if mode is AutoresetMode.DISABLED and (ended := got[2] | got[3]).any():
            ours.reset(options={"reset_mask": ended}), theirs.reset(options={"reset_mask": ended})
    assert truncations > 10


@each_kind
def test_np_random_seed_replays_unseeded_episodes(make):
    env = make(first_click="given")
    first, second = env.reset()[0], env.reset()[0]
    assert not np.array_equal(first, second)
    assert np.array_equal(env.reset(seed=env.np_random_seed)[0], first)
    assert np.array_equal(env.reset()[0], second)


@each_kind
def test_an_assigned_generator_deals_the_boards(make):
    env = make(first_click="given")

    def boards(seed):
        env.np_random = np.random.default_rng(seed)
        return [env.reset()[0].tolist() for _ in range(2)]

    assert boards(1) == boards(1) != boards(2)
    assert boards(1)[0] != boards(1)[1]
    assert np.array_equal(env.reset(seed=5)[0], make(first_click="given").reset(seed=5)[0])


@each_kind
@pytest.mark.parametrize(
    "mechanic",
    [
        "vanilla",
        "turbo=true",
        pytest.param("no_guess=true", marks=pytest.mark.slow),
        "support.rules:DepthFirst",
    ],
)
def test_a_copy_whose_arrays_arrive_read_only_plays_on(make, mechanic):
    env = make(board="6x6/5", mechanic=mechanic, first_click="given")
    env.reset(seed=0)
    buffers = []
    data = pickle.dumps(env, 5, buffer_callback=buffers.append)
    twin = pickle.loads(data, buffers=[bytes(each.raw()) for each in buffers])
    env.action_space.seed(0)
    for step in range(30):
        action = env.action_space.sample()
        assert data_equivalence(twin.step(action), env.step(action), exact=True)
        if step % 5 == 0:
            assert data_equivalence(twin.reset(), env.reset(), exact=True)


@pytest.mark.filterwarnings("ignore:.*precision lowered")  # by the wrapper's own bounds
def test_the_wrappers_that_need_another_beneath():
    timed = wrappers.TimeAwareObservation(wrappers.TimeLimit(gym.make(ID), 200))
    timed.reset(seed=0)
    assert timed.step(0)[0][-1] == 1
    plain = gym.make(ID, first_click="given")
    view = plain.reset(seed=0)[0]
    scaled = wrappers.RescaleObservation(wrappers.DtypeObservation(plain, "float32"), 0.0, 1.0)
    assert scaled.reset(seed=0)[0] == pytest.approx((view + 3) / 11, abs=1e-6)
