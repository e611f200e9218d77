from itertools import islice

import ms_toollib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mineenv import HIDDEN, Rules
from mineenv.solver.solver import Solver
from support.positions import (
    NEIGHBORHOODS,
    all_layouts,
    cells_of,
    grid,
    scattered_position,
    small_position,
    stuck_positions,
)

seeded = settings(derandomize=True, deadline=None, max_examples=250)
seeds = st.integers(0, 2**32)


def risks_of(rules, view, **options):
    solver = Solver(rules, **options)
    solver.observe(view, [0])
    return solver.probabilities([0])[0], solver


def assert_equals_brute_force(risks, layouts):
    if not len(layouts):
        assert np.isnan(risks).all()
        return
    expected = layouts.mean(axis=0)
    np.testing.assert_allclose(risks, expected, atol=1e-12)
    assert ((risks == 0) == (expected == 0)).all()
    assert ((risks == 1) == (expected == 1)).all()


def assert_sound(risks, mines):
    assert ((risks >= 0) & (risks <= 1)).all()
    assert not mines[risks == 0].any()
    assert mines[risks == 1].all()


@seeded
@given(seeds, st.sampled_from(NEIGHBORHOODS), st.sampled_from(["count", "parity"]))
def test_probabilities_equal_brute_force(seed, neighborhood, clues):
    rules, view, _ = small_position(seed, neighborhood, clues)
    risks, solver = risks_of(rules, view)
    assert_equals_brute_force(risks, all_layouts(rules, view))
    assert solver.approximations[0] == 0


@seeded
@given(seeds, st.sampled_from(NEIGHBORHOODS))
def test_any_sets_of_counts_equal_brute_force_even_when_nothing_fits(seed, neighborhood):
    rules, view, _ = small_position(seed, neighborhood)
    rng = np.random.default_rng(seed)
    allowed = {
        cell: [n for n in range(25) if rng.random() < (0.95 if n == view[cell] else 0.4)]
        for cell in cells_of(view >= 0)
    }
    solver = Solver(rules, counts={})
    solver.observe(view, [0])
    solver.restrict(0, allowed)
    if seed % 2:
        solver.pairs([0])
        solver.eliminate([0])
    layouts = all_layouts(rules, view, allowed)
    assert_equals_brute_force(solver.probabilities([0])[0], layouts)
    assert solver.contradicted[0] == (len(layouts) == 0)


@seeded
@given(seeds, st.integers(0, 12))
def test_a_wrong_mine_total_is_never_clamped(seed, mines):
    rules, view, _ = small_position(seed)
    rules = Rules(f"{rules.rows}x{rules.cols}/{mines % rules.cells}", first_click="any")
    assert_equals_brute_force(risks_of(rules, view)[0], all_layouts(rules, view))


def test_probabilities_equal_ms_toollib_on_expert_mid_games():
    rules = Rules("expert", first_click="given")
    views = [view for view, _ in stuck_positions(rules, 6)][::3]
    assert len(views) > 50
    for view in views:
        risks, solver = risks_of(rules, view)
        theirs, _ = ms_toollib.cal_probability_onboard(np.where(view < 0, 10, view).tolist(), 99)
        np.testing.assert_allclose(risks[view < 0], np.array(theirs)[view < 0], atol=1e-9)
        assert solver.approximations[0] == 0


@seeded
@given(seeds, st.sampled_from(NEIGHBORHOODS), st.integers(1, 12))
def test_a_tiny_budget_proves_only_what_is_so_and_says_when_it_is_off(seed, neighborhood, budget):
    rules, view, _ = small_position(seed, neighborhood)
    risks, solver = risks_of(rules, view, budget=budget)
    layouts = all_layouts(rules, view)
    for layout in layouts:
        assert_sound(risks, layout)
    if solver.approximations[0] == 0:
        assert_equals_brute_force(risks, layouts)


def test_past_the_budget_the_estimates_are_still_useful():
    rules = Rules("expert", first_click="given")
    errors = []
    for view, mines in islice(stuck_positions(rules, 10), 100):
        exact, _ = risks_of(rules, view)
        rough, solver = risks_of(rules, view, budget=8)
        assert_sound(rough, mines)
        assert (exact[rough == 0] == 0).all()
        if solver.approximations[0]:
            errors.append(np.abs(rough - exact)[view == HIDDEN].mean())
    assert len(errors) > 50
    assert np.mean(errors) < 0.03


@pytest.mark.parametrize(
    ("board", "neighborhood", "opened"),
    [
        ("255x255/13000", "moore", 0.002),
        ("255x255/13000", "moore", 0.05),
        ("255x255/13000", "moore", 0.3),
        ("255x255/13000", "moore", 0.7),
        ("255x255/60000", "von-neumann", 0.5),
        ("255x255/3", "knight", 0.1),
        ("100x100/2000", "radius-2", 0.3),
        ("1x255/80", "moore", 0.4),
    ],
)
def test_large_boards_neither_overflow_nor_hang(board, neighborhood, opened):
    rules = Rules(board, f"vanilla:neighborhood={neighborhood}", "any")
    view, mines = scattered_position(rules, opened)
    risks, solver = risks_of(rules, view)
    assert_sound(risks, mines)
    tolerance = 0.05 if solver.approximations[0] else 1e-9
    assert risks.sum() == pytest.approx(rules.mines, rel=tolerance)


def test_a_long_frontier_is_counted_exactly():
    rules = Rules("3x255/170", first_click="any")
    view = grid(" ".join(["." * 255, "2" * 255, "." * 255]))
    risks, solver = risks_of(rules, view)
    assert solver.approximations[0] == 0
    # Each end forces every third column clear, which leaves two mines in every other third.
    assert risks[0].tolist() == [0, 1, 0] * 85


def test_the_safest_cell_has_the_lowest_exact_risk():
    rules = Rules("intermediate", first_click="given")
    guesses = 0
    for view, _ in stuck_positions(rules, 40):
        risks, solver = risks_of(rules, view)
        if len(solver.count([0])):
            (cell,), (risk,) = solver.safest([0])
            assert view.flat[cell] == HIDDEN
            assert risk == pytest.approx(risks[view == HIDDEN].min())
            assert risk == pytest.approx(risks.flat[cell])
            guesses += 1
    assert guesses > 5
