"""The ladder and the answer sheet, against brute force."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mineenv
from mineenv.solver.deduce.complete import prove_by_sat
from mineenv.solver.deduce.sat import Formula, total_constraint
from mineenv.solver.explain.position import Position
from support.positions import (
    NEIGHBORHOODS,
    all_layouts,
    allowed_counts,
    cells_of,
    grid,
    is_closed,
    scattered_position,
    small_position,
    stuck_positions,
)

LEVELS = ["trivial", "domination", "gradient", "multistep", "complete"]
POSITIONS = st.builds(
    small_position,
    st.integers(0, 10**6),
    st.sampled_from(NEIGHBORHOODS),
    st.sampled_from(["count", "parity"]),
)


def proved_at(level, rules, view):
    """The closed cells that a level decides, each with whether it is a mine."""
    solver, game = mineenv.Solver(rules), [0]
    solver.observe(view, game)
    if level != "trivial":
        solver.pairs(game, gradient=level != "domination")
    if level in ("multistep", "complete"):
        getattr(solver, level)(game)
    safe, mines = (proved[0] & is_closed(view) for proved in solver.proved(game))
    return {cell: bool(mines[cell]) for cell in cells_of(safe | mines)}


def forced(layouts, view):
    agreed = (layouts == layouts[0]).all(axis=0) & is_closed(view)
    return {cell: bool(layouts[0][cell]) for cell in cells_of(agreed)}


@pytest.mark.parametrize(
    ("level", "text", "mines", "cell", "is_mine"),
    [
        pytest.param("trivial", "*1. ... ...", 2, (1, 1), False, id="a saturated clue"),
        pytest.param("trivial", "3.. ... ...", 4, (1, 1), True, id="a clue that needs every cell"),
        pytest.param("domination", "..... 11... .....", 3, (0, 2), False, id="the rest are safe"),
        pytest.param("domination", "..... 14... .....", 5, (0, 2), True, id="the rest are mines"),
        pytest.param("gradient", "..... .14.. .....", 5, (1, 0), False, id="gradient, safe"),
        pytest.param("gradient", "..... .14.. .....", 5, (1, 3), True, id="gradient, mines"),
        pytest.param("multistep", ".1... 12... ..1..", 4, (0, 0), False, id="two exact steps"),
        pytest.param("multistep", "..... 1.43. ....1", 4, (0, 4), False, id="at least"),
        pytest.param("multistep", "..3.. ...2. .2..1", 4, (0, 4), False, id="at most"),
        pytest.param("multistep", "1.1.. .232. .....", 4, (2, 0), False, id="two groups at once"),
        pytest.param("complete", "1.... ..1.. .1...", 4, (2, 2), False, id="no chain suffices"),
        pytest.param("complete", "1... .... ....", 1, (2, 3), False, id="the mine total"),
    ],
)
def test_a_level_proves_what_the_one_below_cannot(level, text, mines, cell, is_mine):
    view = grid(text)
    rules = mineenv.Rules("{}x{}/{}".format(*view.shape, mines), first_click="any")
    assert forced(all_layouts(rules, view), view)[cell] == is_mine
    assert proved_at(level, rules, view)[cell] == is_mine
    assert all(cell not in proved_at(lower, rules, view) for lower in LEVELS[: LEVELS.index(level)])
    step = next(each for each in mineenv.analyze(view, mines).deductions if each.cell == cell)
    assert (step.rule, step.level, step.is_mine) == (level, level, is_mine)
    assert str(cell) in step.sentence


@settings(max_examples=250)
@given(POSITIONS)
def test_no_level_is_ever_wrong_and_sat_and_counting_find_all_that_brute_force_does(position):
    rules, view, _ = position
    truth = forced(all_layouts(rules, view), view)
    found = [proved_at(level, rules, view).items() for level in LEVELS]
    assert all(lower <= higher for lower, higher in pairwise(found))
    assert found[-1] == truth.items()
    closed = np.flatnonzero(is_closed(view)).tolist()
    total = total_constraint(closed, rules.mines - int((view == mineenv.EXPLODED).sum()), 0)
    with Formula([*Position(rules, view).constraints(), total]) as formula:
        assert {divmod(cell, rules.cols): mine for cell, mine in formula.forced()} == truth


def follows(rules, view, step, clues, known):
    allowed = {
        clue: counts for clue, counts in allowed_counts(rules, view).items() if clue in clues
    }
    layouts = all_layouts(rules, view, allowed, use_total=step.uses_total)
    for cell in step.given:
        layouts = layouts[layouts[:, cell[0], cell[1]] == known[cell]]
    return (layouts[:, step.cell[0], step.cell[1]] == step.is_mine).all()


@settings(max_examples=120)
@given(
    st.builds(
        small_position,
        st.integers(0, 10**6),
        st.sampled_from(NEIGHBORHOODS),
        st.sampled_from(["count", "parity"]),
        st.just(10),
    )
)
def test_each_step_follows_from_what_it_cites_and_complete_cites_no_more(position):
    rules, view, _ = position
    found, known = mineenv.analyze(view, rules.mines, rules.mechanic), {}
    for step in found.deductions:
        assert follows(rules, view, step, step.clues, known)
        for spare in step.clues if step.rule == "complete" else ():
            assert not follows(rules, view, step, set(step.clues) - {spare}, known)
        below = LEVELS[: LEVELS.index(step.level)]
        assert all(step.cell not in proved_at(level, rules, view) for level in below)
        known[step.cell] = step.is_mine
    assert known == forced(all_layouts(rules, view), view)
    assert found.wrong_flags == [
        c for c in sorted(known) if view[c] == mineenv.FLAG and not known[c]
    ]


def test_every_rule_turns_up_on_expert_boards_and_is_right():
    rules_used = set()
    for view, mines in stuck_positions(mineenv.Rules("expert", first_click="given"), 8):
        found = mineenv.analyze(view, 99)
        assert sorted(step.cell for step in found.deductions) == sorted(found.safe + found.mines)
        assert all(mines[step.cell] == step.is_mine for step in found.deductions)
        rules_used |= {step.rule for step in found.deductions}
    assert rules_used == set(LEVELS)


def test_sat_proves_what_counting_gave_up_on():
    rules = mineenv.Rules("12x12/30")
    view, _ = scattered_position(rules, 0.45)
    solver = mineenv.Solver(rules, budget=4)
    solver.observe(view, [0])
    solver.count([0])
    assert solver.approximations[0]
    prove_by_sat(solver._grid, solver._known, 0)
    assert cells_of(solver.proved([0])[0][0] & is_closed(view)) == mineenv.analyze(view, 30).safe


def test_a_true_fifty_fifty_needs_a_guess():
    found = mineenv.analyze(grid("1. 1."), 1)
    assert (found.guess_needed, found.deductions) == (True, [])
    assert found.probabilities[:, 1].tolist() == [0.5, 0.5]


@pytest.mark.parametrize(
    ("text", "mines", "named", "unnamed"),
    [
        ("0.... .7... ....1", 9, ["0 at (0, 0)", "7 at (1, 1)"], ["(2, 4)", "total"]),
        ("10 00", 0, ["1 at (0, 0) cannot be met"], ["0 at"]),
        ("1...1 .....", 1, ["total of 1 mine", "(0, 0)", "(0, 4)"], []),
    ],
)
def test_a_contradiction_names_its_clues(text, mines, named, unnamed):
    with pytest.raises(mineenv.InputError) as raised:
        mineenv.analyze(grid(text), mines)
    assert [words for words in named + unnamed if words in str(raised.value)] == named
