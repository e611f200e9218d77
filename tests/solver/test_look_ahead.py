"""Guesses, against the best play that an exhaustive search in plain Python finds."""

from collections import defaultdict
from functools import cache

import numpy as np
import pytest

import mineenv
from support.positions import all_layouts, cells_of, grid, scattered_position, small_position


def wins_by_cell(rules, view):
    """For each hidden cell, how many layouts perfect play wins after opening it."""
    layouts, hidden = all_layouts(rules, view), cells_of(view == mineenv.HIDDEN)
    shows = [
        {c: None if mines[c] else sum(mines[n] for n in rules.neighbors(*c)) for c in hidden}
        for mines in layouts.astype(int)
    ]

    def after(possible, cell):
        groups = defaultdict(list)
        for layout in possible:
            groups[shows[layout][cell]].append(layout)
        if len(groups) == 1:
            return 0
        return sum(best(tuple(group)) for shown, group in groups.items() if shown is not None)

    @cache
    def best(possible):
        return 1 if len(possible) == 1 else max(after(possible, cell) for cell in hidden)

    return {cell: after(range(len(layouts)), cell) for cell in hidden}


def guess(rules, view, effort=4):
    solver = mineenv.Solver(rules)
    if not len(solver.count(solver.observe(view, [0]))):
        return None, None
    cells, _, methods = solver.look_ahead([0], effort)
    return divmod(int(cells[0]), rules.cols), methods[0]


@pytest.mark.parametrize("neighborhood", ["moore", "knight"])
def test_in_an_endgame_the_guess_is_the_best_there_is(neighborhood):
    mattered = 0
    for seed in range(500):
        rules, view, mines = small_position(seed, neighborhood, most_hidden=10)
        view[view == mineenv.FLAG] = mineenv.HIDDEN
        cell, _ = guess(rules, view) if ((view == mineenv.HIDDEN) & ~mines).any() else (None, None)
        if cell:
            wins = wins_by_cell(rules, view)
            assert wins[cell] == max(wins.values()), seed
            mattered += len(set(wins.values()) - {0}) > 1
    assert mattered > 15


def test_an_unavoidable_fifty_fifty_is_taken_before_a_safer_guess():
    view = np.full((9, 12), mineenv.HIDDEN, np.int8)
    view[:3, :4] = grid(".3*. .6*. ***.")
    assert guess(mineenv.Rules("9x12/15"), view) == ((0, 0), "coin flip")


def test_past_the_budget_it_falls_back_to_the_safest_cell_and_counts_that():
    rules = mineenv.Rules("30x30/250")
    view, _ = scattered_position(rules, 0.2)
    view[mineenv.analyze(view, 250).probabilities == 0] = mineenv.FLAG
    solver = mineenv.Solver(rules, budget=8)
    solver.count(solver.observe(view, [0]))
    assert (solver.look_ahead([0], 4)[2], solver.approximations[0] > 0) == (["safest"], True)
