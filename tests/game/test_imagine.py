"""The forward model, against real games."""

import numpy as np
import pytest

import mineenv
from mineenv.support.errors import InputError

pytestmark = pytest.mark.quick

MINES = [(0, 0), (0, 2), (4, 4), (7, 1)]


@pytest.mark.parametrize("mechanic", ["checkerboard:clues=ranked", "ripple:clues=split,lives=9"])
def test_an_imagined_game_goes_as_the_real_one_on_its_mines(mechanic):
    from mineenv.arena.arena import Arena

    rules, slots = mineenv.Rules("beginner", mechanic), np.array([0])
    arena = Arena(rules, 1)
    arena.deal(slots, np.array([5], np.uint64), slots)
    arena.move(slots, np.array([[40]]))
    mines = [divmod(int(cell), 9) for cell in arena.layout(0).mines]
    game = rules.imagine(mines)
    game.open(4, 4)
    for cell in np.random.default_rng(0).permutation(81).tolist():
        view = arena.observe(slots)[0].reshape(9, 9)
        assert (game.observation == view).all()
        assert (rules.imagine(mines, view).observation == view).all()
        if game.outcome == "playing" and divmod(cell, 9) not in mines[2 * (game.lives > 1) :]:
            arena.move(slots, np.array([[cell]]))
            game.open(*divmod(cell, 9))
    assert game.outcome == "won"


def test_the_seed_alone_decides_what_the_rules_draw():
    rules = mineenv.Rules("beginner", "single:behavior=drifting,behavior.chance=1")

    def mines_after(seed):
        game = rules.imagine(MINES, seed=seed)
        game.flag(4, 4)
        return tuple(game.mines)

    assert mines_after(1) == mines_after(1)
    assert len({mines_after(seed) for seed in range(5)}) > 1
    assert (4, 4) in mines_after(2)


def test_mines_may_be_a_grid_and_a_finished_game_takes_no_move():
    grid = np.zeros((9, 9), bool)
    grid[tuple(np.transpose(MINES))] = True
    game = mineenv.Rules("beginner").imagine(grid)
    assert game.mines == MINES
    assert game.open(0, 0)[0, 0] == mineenv.EXPLODED
    assert (game.outcome, game.lives) == ("lost", 0)
    with pytest.raises(InputError, match="is lost"):
        game.open(1, 1)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (([(9, 0)],), "off the 9x9 board"),
        (([(1, 1), (1, 1)],), "listed twice"),
        (([(0.5, 1)],), "whole numbers"),
        ((10,), "pairs"),
        ((np.zeros((3, 3), bool),), "9x9 grid of booleans"),
        ((MINES, np.zeros((9, 9))), r"\(0, 0\) is open"),
        (([], np.full((9, 9), -3)), "shows a mine"),
        ((MINES, [[0]]), "must be an observation"),
        ((MINES, None, -1), "seed"),
    ],
)
def test_bad_input_is_named(given, words):
    with pytest.raises(InputError, match=words):
        mineenv.Rules("beginner").imagine(*given)
