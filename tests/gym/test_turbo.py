import copy

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from mineenv import FLAG, HIDDEN
from support.positions import cells_of
from support.rules import DepthFirst

ID = "mineenv/Minesweeper-v0"


def by_hand(env, view):
    """Applies the two trivial rules, a click at a time. Returns the view with its mines flagged."""
    rules, mines, before = env.unwrapped.rules, set(), None
    while before != (before := (view.tobytes(), len(mines))):
        for clue in cells_of(view >= 0):
            closed = {cell for cell in rules.neighbors(*clue) if view[cell] < 0}
            mines |= closed if len(closed) == view[clue] else set()
            for row, col in closed - mines if len(closed & mines) == view[clue] else ():
                view = env.step(row * rules.cols + col)[0]
    flagged = view.copy()
    for cell in mines:
        flagged[cell] = FLAG
    return flagged


@pytest.mark.parametrize(
    "mechanic", ["vanilla", "single", "lattice:neighborhood=knight", DepthFirst]
)
def test_turbo_is_the_trivial_rules_to_a_fixed_point(mechanic):
    plain, turbo = (
        gym.make(ID, board="9x9/14", mechanic=mechanic, turbo=on) for on in (False, True)
    )
    for seed in range(25):
        plain.reset(seed=seed)
        turbo.reset(seed=seed)
        expected = by_hand(plain, plain.step(40)[0])
        view, reward, won, _, _ = turbo.step(40)
        assert reward == (expected >= 0).sum() / 67
        assert won or (view == expected).all()


def test_turbo_trusts_proofs_and_not_flags():
    env = gym.make(ID, board="1x7/2", mechanic="single:turbo=true", flags=True)
    env.reset(options={"mines": [(0, 3), (0, 5)]})
    env.step(7 + 1)
    assert env.step(0)[0].tolist() == [[0, 0, 1, FLAG, HIDDEN, HIDDEN, HIDDEN]]


@pytest.mark.parametrize(
    "mechanic", ["vanilla:turbo=true", "checkerboard:no_guess=true,turbo=true"]
)
def test_they_pass_gymnasiums_check_and_can_be_copied_and_batched(mechanic):
    env = gym.make(ID, mechanic=mechanic)
    check_env(env.unwrapped, skip_render_check=True)
    env.reset(seed=3)
    twin, envs = copy.deepcopy(env), gym.make_vec(ID, 2, mechanic=mechanic)
    envs.reset(seed=2)
    view = env.step(100)[0]
    assert (view == twin.step(100)[0]).all()
    assert (view == envs.step(np.array([5, 100]))[0][1]).all()
