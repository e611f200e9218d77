"""Weighted counting, against every layout of a small board played out."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mineenv
from mineenv import FLAG, HIDDEN, Odds, Rules
from support.positions import grid

SEEDS = st.integers(0, 2**32)


class Invented(mineenv.InfoStrategy):
    """Looks up a weighted sum of the neighbouring mines in a random table."""

    symbols = range(4)

    def __init__(self, recipe: int = 0):
        rng = np.random.default_rng(recipe)
        self.weights = rng.integers(0, rng.integers(2, 5), (3, 3)).tolist()
        self.table = rng.integers(0, 4, 40).tolist()

    def encode(self, board, r, c):
        mines = [(a, b) for a, b in board.neighbors(r, c) if board.grid[a][b].is_mine]
        return self.table[sum(self.weights[a - r + 1][b - c + 1] for a, b in mines)]


def some_clicks(rules, seed):
    """Up to four clicks in a random layout, mines included, and the view after each."""
    rng = np.random.default_rng(seed)
    order = [divmod(int(cell), rules.cols) for cell in rng.permutation(rules.cells)]
    game, steps = rules.imagine(order[: rules.mines], seed=seed), []
    for cell in rng.permutation(order).tolist()[: rng.integers(2, 5)]:
        if game.observation[*cell] == HIDDEN:
            view = game.open(*cell)
            if game.outcome != "playing":
                break
            steps.append((tuple(cell), view))
    return steps


def brute_force(rules, steps):
    """Each layout that plays out alike counts once, or by the chance of the noise that it needs."""
    last, chances = steps[-1][1], getattr(rules.mechanic.clues, "chances", None)
    closed = [tuple(cell) for cell in np.argwhere(last < 0).tolist()]
    risks, total = np.zeros(last.shape), 0.0
    shape = (lambda view: np.minimum(view, 0)) if chances else (lambda view: view)
    for mines in combinations(closed, rules.mines):
        game = rules.imagine(mines)
        if all(
            game.outcome == "playing" and (shape(game.open(*cell)) == shape(view)).all()
            for cell, view in steps
        ):
            weight = float(game.outcome == "playing")
            for cell in np.argwhere(last >= 0).tolist() if chances else ():
                weight *= chances(len({*rules.neighbors(*cell)} & {*mines})).get(last[*cell], 0)
            risks[*np.transpose(mines)] += weight
            total += weight
    return risks / total


def check(rules, seed):
    if not (steps := some_clicks(rules, seed)):
        return
    odds = Odds(rules)
    for (row, col), view in steps:
        odds.observe(view[None], [0], [row * rules.cols + col])
    expected = brute_force(rules, steps)
    assert odds.probabilities([0])[0] == pytest.approx(expected, abs=1e-9)
    safe, mines = odds.proved([0])
    assert (safe[0] == (expected == 0)).all()
    assert (mines[0] == (expected > 1 - 1e-12)).all()
    assert (odds.approximations[0], odds.contradicted[0]) == (0, False)


@pytest.mark.parametrize("reveal", ["vanilla", "single"])
@pytest.mark.parametrize(
    "clues", ["count", "parity", "ranked", "split", "noisy", "liar", "distance", "direction"]
)
def test_odds_equal_brute_force_under_built_in_clues(reveal, clues):
    rules = Rules("3x4/3", f"{reveal}:clues={clues},lives=4", "any")
    for seed in range(4):
        check(rules, seed)


@settings(max_examples=6, deadline=None, derandomize=True)
@given(SEEDS, SEEDS)
def test_odds_equal_brute_force_under_invented_clues(recipe, seed):
    rules = Rules("3x4/3", mineenv.Mechanic(clues=Invented(recipe), lives=4), "any")
    check(rules, seed)
    check(rules, seed + 1)


def test_past_its_budget_it_says_so_and_proves_nothing_false():
    rules = Rules("8x8/14", "single:clues=parity", "any")
    mines = np.random.default_rng(3).permutation(64).reshape(8, 8) < 14
    opened = (np.indices((8, 8)).sum(axis=0) % 3 == 0) & ~mines
    view = rules.imagine(mines, np.where(opened, 0, HIDDEN)).observation
    narrow, wide = Odds(rules, budget=2), Odds(rules)
    for odds in (narrow, wide):
        odds.observe(view[None], [0])
        assert np.isfinite(odds.probabilities([0])).all()
        safe, proved_mines = odds.proved([0])
        assert not (safe[0] & mines).any()
        assert not (proved_mines[0] & ~mines).any()
    assert (narrow.approximations[0], wide.approximations[0]) == (1, 0)


@pytest.mark.parametrize("text", ["3. 1.", "1.. ... ..1 ... 1.."])
def test_a_view_that_no_layout_fits_is_reported(text):
    view = grid(text)
    odds = Odds(Rules(f"{view.shape[0]}x{view.shape[1]}/1", first_click="any"))
    odds.observe(view[None], [0])
    assert np.isfinite(odds.probabilities([0])).all()
    assert odds.contradicted[0]


def test_a_flag_pins_a_proved_mine_only_if_it_came_at_once():
    rules = Rules("beginner", "single:behavior=drifting,lives=2", "any")
    for far_corner, is_pinned in ((HIDDEN, True), (0, False)):
        odds, view = Odds(rules), np.full((1, 9, 9), HIDDEN)
        view[0, 0, :2], view[0, 1, :2] = (1, HIDDEN), 1
        odds.observe(view, [0])
        view[0, 0, 0], view[0, 0, 1], view[0, 8, 8] = HIDDEN, FLAG, far_corner
        view[0, 1, :2] = HIDDEN  # so that only the pin can tell
        odds.observe(view, [0])
        assert odds.proved([0])[1][0, 0, 1] == is_pinned


@pytest.mark.parametrize(("games", "clicked"), [([1], None), ([0], [81]), ([0], [1, 2])])
def test_bad_games_and_clicks_are_refused(games, clicked):
    with pytest.raises(mineenv.InputError):
        Odds(Rules("beginner")).observe(np.full((1, 9, 9), HIDDEN), games, clicked)
