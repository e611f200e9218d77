"""Weighted counting, against every layout of a small board played out."""

import pickle
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mineenv
from mineenv import FLAG, HIDDEN, Odds, Rules
from mineenv.game.mechanic.parts.clues import CLUES
from mineenv.solver.explain.analysis import analyze_game
from support.positions import grid
from support.variants import VARIANTS

SEEDS = st.integers(0, 2**32)
REVEALS = ["vanilla", "checkerboard", "lattice", "ripple", "single"]


class Invented(mineenv.InfoStrategy):
    """Looks up a weighted sum of the mines in a few cells near by, in a random table."""

    symbols = range(4)

    def __init__(self, recipe: int = 0):
        rng = np.random.default_rng(recipe)
        terms = rng.integers((-2, -2, 1), (3, 3, 4), (rng.integers(2, 9), 3))
        self.terms, self.table = terms.tolist(), rng.integers(0, 4, 30).tolist()

    def encode(self, board, r, c):
        cells = [(r + a, c + b, w) for a, b, w in self.terms if board.in_bounds(r + a, c + b)]
        return self.table[(r + c) % 2 + sum(w * board.grid[a][b].is_mine for a, b, w in cells)]


def move(game, cell, is_flag):
    return (game.flag if is_flag else game.open)(*cell)


def some_moves(rules, seed):
    """Clicks, mines included, and flags placed and removed: each with the view after it."""
    rng = np.random.default_rng(seed)
    order = [divmod(int(cell), rules.cols) for cell in rng.permutation(rules.cells)]
    game, steps = rules.imagine(order[: rules.mines], seed=seed), []
    zeros = [c for c in order if not {c, *rules.neighbors(*c)} & {*order[: rules.mines]}]
    for turn in range(rng.integers(3, 7)):
        flags = [tuple(cell) for cell in np.argwhere(game.observation == FLAG).tolist()]
        is_flag = rng.random() < (0.8 if turn < 2 else 0.3)
        choices = (flags if is_flag and turn > 1 else zeros if turn == 2 else []) or order
        cell = choices[rng.integers(len(choices))]
        if game.observation[cell] == HIDDEN or (is_flag and cell in flags):
            view = move(game, cell, is_flag)
            if game.outcome != "playing":
                break
            steps.append((cell, is_flag, view))
    return steps


def brute_force(rules, steps):
    """Each layout that plays out alike counts once, or by the chance of the noise that it needs."""
    last, chances = steps[-1][2], getattr(rules.mechanic.clues, "chances", None)
    closed = [tuple(cell) for cell in np.argwhere(last < 0).tolist()]
    risks, total = np.zeros(last.shape), 0.0
    shape = (lambda view: np.minimum(view, 0)) if chances else (lambda view: view)
    for mines in combinations(closed, rules.mines):
        game = rules.imagine(mines)
        if all(
            game.outcome == "playing" and (shape(move(game, cell, is_flag)) == shape(view)).all()
            for cell, is_flag, view in steps
        ):
            weight = float(game.outcome == "playing")
            for cell in np.argwhere(last >= 0).tolist() if chances else ():
                weight *= chances(len({*rules.neighbors(*cell)} & {*mines})).get(last[*cell], 0)
            risks[*np.transpose(mines)] += weight
            total += weight
    return risks / total


def check(rules, seed):
    if not (steps := some_moves(rules, seed)):
        return
    odds, past, before = Odds(rules), [], np.full((rules.rows, rules.cols), HIDDEN, np.int8)
    for (row, col), is_flag, view in steps:
        cell = row * rules.cols + col
        odds.observe(view[None], [0], [-1 if is_flag else cell])
        past.append((before, cell + is_flag * rules.cells))
        before = view
    expected = brute_force(rules, steps)
    assert odds.probabilities([0])[0] == pytest.approx(expected, abs=1e-9)
    safe, mines = odds.proved([0])
    assert (safe[0] == (expected == 0)).all()
    assert (mines[0] == (expected > 1 - 1e-12)).all()
    assert (odds.exact, odds.approximations[0], odds.contradicted[0]) == (True, 0, False)

    is_closed = np.isin(view, (HIDDEN, FLAG))
    for found in (analyze_game(rules, view, past), analyze_game(rules, view, None)):
        assert all(safe[0][cell] for cell in found.safe)
        assert all(mines[0][cell] for cell in found.mines)
        assert sorted(each.cell for each in found.deductions) == sorted(found.safe + found.mines)
        assert all(each.clues or each.uses_total for each in found.deductions)
    found = analyze_game(rules, view, past)
    assert found.exact
    assert found.probabilities[is_closed] == pytest.approx(expected[is_closed], abs=1e-9)


@pytest.mark.parametrize("reveal", REVEALS)
@pytest.mark.parametrize("clues", CLUES)
def test_odds_equal_brute_force_under_built_in_clues(reveal, clues):
    rules = Rules("4x4/2", f"{reveal}:clues={clues},lives=3", "any")
    for seed in range(3):
        check(rules, seed)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(SEEDS, SEEDS, st.sampled_from(REVEALS))
def test_odds_equal_brute_force_under_invented_clues(recipe, seed, reveal):
    rules = Rules("3x5/2", mineenv.Mechanic(reveal, clues=Invented(recipe), lives=3), "any")
    check(rules, seed)
    check(rules, seed + 1)


@pytest.mark.parametrize("clues", VARIANTS)
def test_odds_equal_brute_force_under_the_variants(clues):
    rules = Rules("3x4/3", mineenv.Mechanic(clues=clues, lives=4), "any")
    for seed in range(2):
        check(rules, seed)


def test_a_copy_goes_on_as_the_original():
    rules = Rules("4x4/2", "vanilla:clues=noisy", "any")
    odds, view = Odds(rules), rules.imagine([(0, 0), (2, 3)]).open(1, 1)[None]
    odds.observe(view, [0])
    copy = pickle.loads(pickle.dumps(odds))
    copy.observe(view, [0])
    assert (copy.probabilities([0]) == odds.probabilities([0])).all()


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
