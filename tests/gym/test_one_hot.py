import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from mineenv import InfoStrategy, InputError, Mechanic, OneHotObservation

ID = "mineenv/Minesweeper-v0"


@pytest.mark.parametrize(
    ("mechanic", "channels"),
    [
        ("vanilla:clues=count", 12),
        ("vanilla:clues=parity", 6),
        ("vanilla:neighborhood=radius-2", 28),
    ],
)
def test_each_cell_lights_the_channel_of_its_value(mechanic, channels):
    plain = gym.make(ID, board="6x7/12", mechanic=f"{mechanic},lives=13", flags=True)
    env = OneHotObservation(copy.deepcopy(plain))
    assert env.observation_space.shape == (channels, 6, 7)
    for each in (plain, env):
        each.reset(seed=0)
    for action in (42 + 41, *range(35)):
        view, encoded = plain.step(action)[0], env.step(action)[0]
        assert encoded in env.observation_space
        assert (encoded == np.eye(channels)[view + 3].transpose(2, 0, 1)).all()
    assert {-3, -2, -1, 0, 2} <= set(view.ravel().tolist())
    assert (env.action_masks() == plain.unwrapped.action_masks()).all()


def test_the_wrapper_survives_a_pickle_and_its_spec():
    env = OneHotObservation(gym.make(ID), channels=20)
    twins = [env, pickle.loads(pickle.dumps(env)), gym.make(env.spec)]
    views = [(twin.reset(seed=0), twin.step(0)[0].tobytes())[1] for twin in twins]
    assert len(set(views)) == 1


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_wrapping_a_vector_equals_wrapping_each_board(mode):
    whole = OneHotObservation(gym.make_vec(ID, 3, board="5x5/5", autoreset_mode=mode))
    each = gym.make_vec(ID, 3, "sync", {"autoreset_mode": mode}, [OneHotObservation], board="5x5/5")
    assert whole.observation_space == each.observation_space
    assert data_equivalence(whole.reset(seed=0), each.reset(seed=0), exact=True)
    for actions in np.random.default_rng(0).integers(25, size=(30, 3)):
        assert data_equivalence(whole.step(actions), each.step(actions), exact=True)
    assert (whole.action_masks() == each.call("action_masks")).all()


def test_masks_pass_through_from_gymnasiums_vector_environments():
    envs = OneHotObservation(gym.make_vec(ID, 2, "sync"))
    envs.reset(seed=0)
    mask = envs.step([0, 1])[4]["action_mask"]
    assert data_equivalence(envs.action_masks(), mask.astype(bool), exact=True)


class Doubled(InfoStrategy):
    """It reads flags, so what it may show cannot be listed."""

    def encode(self, board, r, c):
        return 2 * board.grid[r][c].adjacent_mines + board.grid[0][0].is_flagged


MIXED = ["vanilla", "clues=parity", "behavior=telegraphed", Mechanic(clues=Doubled)]


def test_one_vector_environment_holds_several_mechanics():
    def maker(mechanic, wrap=lambda env: env):
        return lambda: wrap(gym.make(ID, board="7x7/6", mechanic=mechanic))

    def stacked(*wrap, **keywords):
        return gym.vector.SyncVectorEnv([maker(each, *wrap) for each in MIXED], **keywords)

    plain = stacked(observation_mode="different")
    each = stacked(lambda env: OneHotObservation(env, channels=40))
    whole = OneHotObservation(stacked(observation_mode="different"), channels=40)
    assert each.single_observation_space.shape == (40, 7, 7)
    assert each.observation_space == whole.observation_space
    lit = set()
    for envs in (plain, each, whole):
        envs.reset(seed=0)
    for actions in np.random.default_rng(0).integers(49, size=(30, 4)):
        channels = plain.step(actions)[0] + 3  # a warning's -1 is the last
        for envs in (each, whole):
            assert (envs.step(actions)[0] == np.eye(40)[channels].transpose(0, 3, 1, 2)).all()
        lit |= set(channels.ravel().tolist())
    assert {-1, 2, 3, 4, 7} <= lit


def test_a_clue_without_a_channel_is_refused():
    with pytest.raises(InputError, match="channels=12 or more"):
        OneHotObservation(gym.make(ID), channels=11)
    env = OneHotObservation(gym.make(ID, board="1x3/1", mechanic=MIXED[-1]), channels=5)
    env.reset(options={"mines": [(0, 0)]})
    with pytest.raises(InputError, match="channels=6 or more"):
        env.step(1)


def test_wrapping_twice_is_refused():
    with pytest.raises(InputError, match="Apply it once"):
        OneHotObservation(OneHotObservation(gym.make(ID)))
