import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from mineenv import InputError, Rules, run_episode
from mineenv.game.codes import FIRST_CLICKS
from support.engines import MECHANICS, click, dealt_arena, pick

pytestmark = pytest.mark.quick

ID = "mineenv/Minesweeper-v0"
IDS = [name for name in gym.registry if name.startswith("mineenv/") and "Text" not in name]


def strip(**keywords):
    """A row that reads 0 0 1 * 1 0 when open."""
    env = gym.make(ID, board="1x6/1", **keywords)
    env.reset(options={"mines": [(0, 3)]})
    return env


def play_out(env, seed=0):
    """Random live moves to the end of the game; returns every step's result."""
    rng, steps = np.random.default_rng(seed), []
    while not (steps and any(steps[-1][2:4])):
        steps.append(env.step(pick(rng, env.get_wrapper_attr("action_masks")())))
    return steps


@pytest.mark.parametrize("name", IDS)
def test_every_id_passes_check_env(name):
    env = gym.make(name).unwrapped
    check_env(env)  # a warning is an error in this suite
    family, *board = name.removeprefix("mineenv/").lower().split("-")[:-1]
    assert env.rules == Rules(*board, mechanic=family.replace("minesweeper", "vanilla"))


def test_every_preset_has_an_id_on_both_main_mechanics():
    assert len(IDS) == 1 + 4 * 2


@pytest.mark.parametrize(("index", "mechanic"), list(enumerate(MECHANICS)))
def test_every_mechanic_passes_check_env_and_returns_its_progress(index, mechanic):
    env = gym.make(
        ID,
        board="7x8/9",
        mechanic=f"{mechanic},lives=8",
        first_click=FIRST_CLICKS[index % 4],
        flags=index % 7 == 0,
    )
    check_env(env.unwrapped, skip_render_check=True)
    env.reset(seed=index)
    steps = play_out(env)
    assert all(step[0] in env.observation_space for step in steps)
    assert sum(step[1] for step in steps) == pytest.approx((steps[-1][0] >= 0).sum() / 47)
    assert sum(step[1] for step in steps) == pytest.approx(steps[-1][4]["progress"])


@pytest.mark.parametrize(("reward", "pay"), [("progress", [0.6, 0.2, 0.2]), ("win", [0, 0, 1])])
def test_a_win(reward, pay):
    env = strip(reward=reward)
    steps = [env.step(action) for action in (0, 4, 5)]
    assert [step[1] for step in steps] == pay
    assert [step[2:4] for step in steps] == [(False, False), (False, False), (True, False)]
    assert [step[4]["won"] for step in steps] == [False, False, True]
    assert steps[0][0].tolist() == [[0, 0, 1, -1, -1, -1]]  # later steps left this copy alone
    assert env.step(0)[1:3] == (0, True)


@pytest.mark.parametrize("lives", [1, 2])
def test_a_mine_costs_a_life_and_a_fixed_layout_is_never_altered(lives):
    view, reward, terminated, _, info = strip(mechanic=f"vanilla:lives={lives}").step(3)
    assert view.tolist() == [[-1, -1, -1, -3, -1, -1]]
    assert (reward, terminated, info["lives"], info["won"]) == (0, lives == 1, lives - 1, False)


def test_dead_clicks_change_nothing_until_the_cap_truncates():
    env = strip(flags=True, mechanic="vanilla:lives=2")
    for action in (0, 3, 6 + 4):
        view, _, _, _, info = env.step(action)
    assert info["action_mask"].tolist() == [0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1]
    assert env.unwrapped.action_masks().tolist() == info["action_mask"].astype(bool).tolist()
    dead = np.flatnonzero(info["action_mask"] == 0)
    for move in range(4, 25):
        step = env.step(dead[move % len(dead)])
        assert data_equivalence(step, (view, 0.0, False, move == 24, info), exact=True)


def test_what_a_given_start_opened_is_paid_with_the_first_live_move():
    env = gym.make(ID, board="1x6/1", first_click="given")
    view, info = env.reset(options={"mines": [(0, 3)], "start": (0, 0)})
    assert (view.tolist(), info["progress"]) == ([[0, 0, 1, -1, -1, -1]], 0.6)
    assert [env.step(action)[1] for action in (0, 4)] == [0, 0.8]


def test_a_game_won_by_its_given_start_ends_on_the_first_step():
    env = gym.make(ID, board="3x3/0", first_click="given")
    assert env.reset()[1]["won"]
    assert env.step(0)[1:3] == (1, True)


def test_training_never_meets_the_boards_of_a_run():
    scored = set()
    for seed in range(4):
        run = dealt_arena(Rules(), 50, seed=seed)
        click(run, 0, 0)
        scored |= {run.observe(game).tobytes() for game in range(50)}
    scored = {view for view in scored if view.count(255) < 230}  # small openings recur by chance
    assert len(scored) > 50
    env, envs = gym.make(ID), gym.make_vec(ID, 4)
    env.reset(seed=0, options={"game": 0})
    env.reset(seed=0), envs.reset(seed=0)
    for turn in range(50):
        views = [env.step(0)[0], *envs.step([0] * 4)[0]]
        assert not scored & {view.tobytes() for view in views}
        assert (views[0] == views[1]).all()
        run_episode(env, "random", game=turn)  # scoring on the way leaves training where it was
        env.reset(), envs.reset()


def test_resets_go_on_from_the_game_of_a_run_that_was_asked_for():
    run = dealt_arena(Rules(), 4, seed=9)
    click(run, 0, 0)
    env = gym.make(ID)
    env.reset(seed=9)
    for game, keywords in [
        (0, {"options": {"game": 0}}),
        (1, {}),
        (2, {"options": {}}),
        (3, {"seed": np.int64(9), "options": {"game": 3}}),
        (0, {"options": {"game": 0}}),
    ]:
        env.reset(**keywords)
        assert (env.step(0)[0] == run.observe(game)).all()


def test_unseeded_environments_differ():
    def first_games():
        env = gym.make(ID)
        return [(env.reset(), env.step(136)[0].tolist())[1] for _ in range(5)]

    assert first_games() != first_games()


def test_a_board_too_full_to_deal_plays_only_fixed_layouts():
    env = gym.make(ID, board="2x2/1").unwrapped
    with pytest.raises(InputError, match="do not fit"):
        env.reset()
    env.reset(options={"mines": [(0, 0)]})
    assert env.step(3)[0][1, 1] == 1


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("mechanic", ["checkerboard:lives=3", "support.rules:DepthFirst:lives=3"])
@pytest.mark.parametrize("moves", [0, 2])
def test_a_copy_plays_on_alone_and_alike(clone, mechanic, moves):
    env = gym.make(ID, mechanic=mechanic, flags=True)
    env.reset(seed=3)
    for action in range(moves):
        env.step(action)
    games = []
    for each in (clone(env), env):
        games.append([play_out(each), each.reset(), play_out(each)])
    assert data_equivalence(*games, exact=True)


@pytest.mark.parametrize("action", [-1, 6, 2**70, 1.0, True, None, "1", (0, 1), np.array([1, 2])])
def test_an_action_outside_the_space_raises_and_changes_nothing(action):
    env = strip().unwrapped
    with pytest.raises(InputError, match="integer from 0 to 5"):
        env.step(action)
    assert env.action_masks().all()


@pytest.mark.parametrize("action", [np.uint8(2), np.array(2)])
def test_numpy_actions(action):
    assert strip().step(action)[0][0, 2] == 1


@pytest.mark.parametrize(
    "keywords", [{"flags": "false"}, {"reward": "wins"}, {"render_mode": "gif"}, {"board": "0x1/0"}]
)
def test_bad_settings(keywords):
    with pytest.raises(InputError):
        type(strip().unwrapped)(**keywords)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"seed": -1}, "seed must be"),
        ({"seed": 1.5}, "seed must be"),
        ({"options": [1]}, "must be a dict"),
        ({"options": {"mine": []}}, "Did you mean 'mines'"),
        ({"options": {"game": -1}}, "whole number"),
        ({"options": {"start": (0, 0)}}, "Give 'mines' too"),
        ({"options": {"game": 1, "mines": [(0, 1)]}}, "Give one"),
        ({"options": {"mines": [(0, 0)], "start": (0, 0)}}, "is a mine"),
        ({"options": {"mines": [(0, 1)]}}, "no zero"),
    ],
)
def test_a_bad_reset_leaves_no_game_to_play(keywords, message):
    env = gym.make(ID, board="1x3/1", first_click="given").unwrapped
    env.reset()
    with pytest.raises(InputError, match=message):
        env.reset(**keywords)
    with pytest.raises(gym.error.ResetNeeded):
        env.step(0)
