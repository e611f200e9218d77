"""The environments under every part."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import mineenv
from mineenv import Mechanic
from support.engines import PARTS_BOARD, RULE_SPACE, pick
from support.wild_rules import Address, Breeding

ID = "mineenv/Minesweeper-v0"
ALL = [*RULE_SPACE, Mechanic(behavior=Breeding, lives=3), Mechanic(clues=Address)]


def make(mechanic, board=PARTS_BOARD, **keywords):
    return gym.make(ID, board=board, mechanic=mechanic, **keywords).unwrapped


@pytest.mark.parametrize("mechanic", ALL, ids=str)
def test_masks_rewards_spaces_and_copies_hold(mechanic):
    env, rng = make(mechanic, flags=True), np.random.default_rng(0)
    rules_at_first = pickle.dumps(env.rules)
    view, info = env.reset(seed=3)
    total, twins = 0.0, []
    for turn in range(40):
        if turn == 2:
            twins = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
        is_live = turn % 3 < 2 and info["action_mask"].any()
        action = int(pick(rng, info["action_mask"] == is_live))
        is_live = info["action_mask"][action]
        before, step = view, env.step(action)
        assert all(data_equivalence(twin.step(action), step, exact=True) for twin in twins)
        view, reward, terminated, truncated, info = step
        total += reward
        assert view in env.observation_space
        assert total == pytest.approx(info["progress"])
        if not is_live:
            assert (view == before).all()
        elif not env.rules.mechanic.turbo:  # which may undo a flag at once
            assert (view != before).any()
        if terminated or truncated:
            break
    assert pickle.dumps(env.rules) == rules_at_first  # play leaves no trace in an agent's rules


@pytest.mark.parametrize("mechanic", ALL, ids=str)
def test_the_vector_environment_equals_single_ones(mechanic):
    settings = {"board": PARTS_BOARD, "mechanic": mechanic, "flags": True}
    ours = gym.make_vec(ID, 2, **settings)
    theirs = gym.make_vec(ID, 2, vectorization_mode="sync", **settings)
    rng, (_, info) = np.random.default_rng(1), ours.reset(seed=5)
    theirs.reset(seed=5)
    for _ in range(15):
        actions = pick(rng, info["action_mask"])
        *step, info = ours.step(actions)
        *wanted, wanted_info = theirs.step(actions)
        assert all((a == b).all() for a, b in zip(step, wanted, strict=True))
        assert all((info[key] == wanted_info[key]).all() for key in info)


def test_mines_that_drift_out_of_sight_leave_no_trace():
    def seen(mines, seed):
        env = make("single:behavior=drifting,behavior.chance=1", "5x16/2", render_mode="ansi")
        env.reset(seed=seed, options={"mines": mines})
        steps = [env.step(row * 16) for row in range(5)]
        return [*steps, env.render(), pickle.dumps(env.rules)]

    assert data_equivalence(seen([(0, 15), (4, 12)], 1), seen([(2, 13), (3, 14)], 2), exact=True)


def test_a_win_pays_one_though_the_board_is_not_clear():
    env = make("single:goal=quota", "1x5/1", reward="win")
    env.reset(options={"mines": [(0, 4)]})
    assert [env.step(action)[1:3] for action in (0, 1)] == [(0, False), (1, True)]


def test_a_goal_that_needs_flags_has_them():
    env = make("vanilla:goal=flag-all", "1x5/1")
    env.reset(options={"mines": [(0, 4)]})
    assert [env.step(action)[4]["won"] for action in (0, 5 + 4)] == [False, True]
    with pytest.raises(mineenv.InputError, match="cannot be won without flags"):
        make("vanilla:goal=flag-all", flags=False)


def test_a_warning_is_drawn_and_has_the_last_channel():
    env = make("single:behavior=telegraphed,behavior.share=1", "1x4/1", render_mode="ansi")
    planes = mineenv.OneHotObservation(env)
    planes.reset(options={"mines": [(0, 2)]})
    view = planes.step(1)[0]
    assert (view.sum(axis=0) == 1).all()
    assert (view[-1].tolist(), view[3 + 1].tolist()) == ([[0, 0, 1, 0]], [[0, 1, 0, 0]])
    assert env.render().splitlines()[1] == "0  #  1  !  #"


@pytest.mark.parametrize(
    ("clues", "texts", "line"),
    [
        ("split", ["0|0", "1|0"], "0 0|0 1|0 # #"),
        ("direction", ["→", "→"], "0 → → # #"),
        (Address, ["F", "r0c1"], "0 'F' r0c1 # #"),
    ],
)
def test_clues_are_read_as_text(clues, texts, line):
    env = make(Mechanic(clues=clues), "1x4/1", render_mode="ansi")
    env.reset(options={"mines": [(0, 2)]})
    env.step(0)
    assert [env.clue_text(0, col) for col in range(3)] == [*texts, None]
    assert env.render().splitlines()[1].split() == line.split()
    with pytest.raises(mineenv.InputError, match="off the"):
        env.clue_text(0, -1)


def test_odd_rows_of_hexagons_sit_half_a_cell_to_the_right():
    env = make("vanilla:neighborhood=hex", "2x3/1", first_click="any", render_mode="ansi")
    env.reset()
    assert env.render().splitlines()[1:] == ["0   #   #   #", "1     #   #   #"]
    env.render_mode = "rgb_array"
    is_cover = (env.render()[[18, 46]] == (0x7C, 0x93, 0xB8)).all(axis=-1)
    assert is_cover[1].argmax() - is_cover[0].argmax() == 16
