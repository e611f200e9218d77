import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mineenv import HIDDEN, InputError, Rules
from mineenv.game.codes import WON
from mineenv.solver.solver import Solver
from support.positions import (
    NEIGHBORHOODS,
    all_layouts,
    grid,
    small_position,
    started,
    true_mines,
)

pytestmark = pytest.mark.quick

STAGES = {
    "domination": lambda solver, games: solver.pairs(games, gradient=False),
    "gradient": Solver.pairs,
    "elimination": Solver.eliminate,
    "counting": Solver.count,
}


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.integers(0, 2**32),
    st.sampled_from(NEIGHBORHOODS),
    st.sampled_from(["count", "parity"]),
    st.permutations(list(STAGES)),
)
def test_no_stage_makes_a_false_deduction(seed, neighborhood, clues, order):
    rules, view, _ = small_position(seed, neighborhood, clues)
    layouts = all_layouts(rules, view)
    solver = Solver(rules)
    solver.observe(view, [0])
    for stage in order:
        stuck = STAGES[stage](solver, [0])
        (safe,), (mines,) = solver.proved([0])
        assert not layouts[:, safe].any()
        assert layouts[:, mines].all()
        assert len(stuck) == (not (safe & (view == HIDDEN)).any())
    assert (safe == ~layouts.any(axis=0)).all()
    assert (mines == layouts.all(axis=0)).all()


@pytest.mark.parametrize("neighborhood", NEIGHBORHOODS)
@pytest.mark.parametrize("clues", ["count", "parity", "ranked"])
def test_whole_games_are_followed_without_a_false_deduction(neighborhood, clues):
    mechanic = f"checkerboard:neighborhood={neighborhood},clues={clues},lives=12"
    rules = Rules("9x9/12", mechanic, "given")
    arena, slots = started(rules, 12)
    solver = Solver(rules, 12, budget=2000)
    while len(slots := arena.playing(slots)):
        stuck = solver.observe(arena.observe(slots), slots)
        for stage in STAGES.values():
            stuck = stage(solver, stuck)
        safe, mines = solver.proved(slots)
        assert not true_mines(arena)[slots][safe].any()
        assert true_mines(arena)[slots][mines].all()
        plans = solver.safe_cells(slots)
        plans[np.isin(slots, stuck), 0] = solver.safest(stuck)[0]
        assert (plans[:, 0] >= 0).all()
        arena.move(slots, plans)
    assert not solver.contradicted.any()
    assert (arena.status(np.arange(arena.size)).outcome == WON).any()


def test_elimination_finds_what_the_pair_rules_miss():
    rules = Rules("expert", first_click="given")
    arena, slots = started(rules, 100)
    solver, rescued = Solver(rules, 100), 0
    while len(slots := arena.playing(slots)):
        unpaired = solver.pairs(solver.observe(arena.observe(slots), slots))
        stuck = solver.eliminate(unpaired)
        rescued += len(unpaired) - len(stuck)
        assert not true_mines(arena)[slots][solver.proved(slots)[0]].any()
        arena.move(slots := np.setdiff1d(slots, stuck), solver.safe_cells(slots))
    assert rescued > 10


def test_a_flag_proves_nothing_and_a_zero_is_read():
    solver = Solver(Rules("1x5/1", first_click="any"))
    assert len(solver.observe(grid("F1..."), [0])) == 1
    assert len(solver.observe(grid("F1..0"), [0])) == 0
    assert solver.safe_cells([0])[0, :2].tolist() == [3, -1]


def test_forget_starts_a_game_afresh():
    solver = Solver(Rules("1x3/1", first_click="any"))
    solver.observe(grid("1.."), [0])
    solver.observe(grid("0.."), [0])
    assert solver.contradicted[0]
    solver.forget([0])
    solver.observe(grid("0.."), [0])
    assert solver.probabilities([0]).tolist() == [[[0, 0, 1]]]


@pytest.mark.parametrize(
    "misuse",
    [
        lambda solver: solver.pairs([2]),
        lambda solver: solver.count([-1]),
        lambda solver: solver.observe(grid(".. .."), [0]),
        lambda solver: solver.observe(grid(".. .. .."), [0]),
        lambda solver: solver.observe(np.full((2, 3), -4), [0]),
        lambda solver: solver.observe(np.full((2, 3), 256), [0]),
        lambda solver: solver.observe(np.full((2, 3), 0.5), [0]),
        lambda solver: solver.restrict(0, {(2, 0): [1]}),
        lambda solver: solver.restrict(0, {(0, 0): [-1]}),
    ],
)
def test_misuse_is_refused(misuse):
    with pytest.raises(InputError):
        misuse(Solver(Rules("2x3/1", first_click="any"), 2))
