from collections import Counter
from itertools import combinations

import ms_toollib
import numpy as np
import pytest
from scipy.stats import chisquare

import mineenv
from mineenv.arena.generation import no_guess_layouts
from support.commands import play
from support.positions import all_layouts, started

pytestmark = pytest.mark.quick

LEVELS = ["trivial", "domination", "gradient", "multistep", "complete"]


def counts_of(rules, mines):
    cells = np.ndindex(rules.rows, rules.cols)
    counts = [sum(r * rules.cols + c in mines for r, c in rules.neighbors(*cell)) for cell in cells]
    counts = np.array(counts)
    counts[list(mines)] = -1
    return counts.reshape(rules.rows, rules.cols)


def clears_by_brute_force(rules, counts, start):
    view = np.full(counts.shape, mineenv.HIDDEN)
    view.flat[start] = 0
    while (safe := ~all_layouts(rules, view).any(axis=0) & (view == mineenv.HIDDEN)).any():
        view[safe] = counts[safe]
    return (view == counts).all()


def test_boards_are_uniform_among_all_that_brute_force_clears():
    rules = mineenv.Rules("2x6/2", first_click="given")
    every = [(mines, counts_of(rules, mines)) for mines in combinations(range(12), 2)]
    starts = [(m, counts, start) for m, counts in every for start in np.flatnonzero(counts == 0)]
    good = {
        (mines, start)
        for mines, counts, start in starts
        if clears_by_brute_force(rules, counts, start)
    }
    assert len(good) < len(starts)
    drawn = Counter(
        (tuple(m.tolist()), start) for m, start in no_guess_layouts(rules, 20_000, 0, None)
    )
    assert set(drawn) == good
    assert chisquare(list(drawn.values())).pvalue > 0.001


def test_ms_toollib_clears_the_simpler_ones_too():
    rules = mineenv.Rules("intermediate", first_click="given")
    for mines, start in no_guess_layouts(rules, 20, 0, "gradient"):
        assert ms_toollib.is_solvable(
            counts_of(rules, set(mines.tolist())).tolist(), *divmod(start, 16)
        )


@pytest.mark.parametrize("level", LEVELS)
def test_a_board_needs_its_level_and_no_higher(cli, level):
    assert cli("generate", "--needs", level, "--count", 15, "--out", "boards").code == 0
    agents = [f"ladder:level={each},guess=false" for each in LEVELS]
    games = play(agents, "vanilla", layouts="boards")
    wins = (games["outcome"] == "won").groupby(games["agent"], sort=False).sum()
    assert wins.tolist() == [15 * (i >= LEVELS.index(level)) for i in range(5)]


def test_generated_boards_are_the_games_of_a_run_under_any_reveal_rule():
    generated = list(no_guess_layouts(mineenv.Rules(first_click="given"), 5, 7, None))
    for reveal in ("vanilla", "single"):
        arena = started(mineenv.Rules(mechanic=f"{reveal}:no_guess=true"), 5, 7)[0]
        for slot, (mines, start) in enumerate(generated):
            assert mines.tolist() == arena.layout(slot).mines.tolist()
            assert arena.observe(slot).item(start) == 0


def test_a_hopeless_density_is_refused(cli, tmp_path):
    cli("generate", "--no-guess", "--board", "16x30/220", "--out", "x").refused("fewer mines")
    cli("run", "--mechanic", "vanilla:no_guess=true", "--board", "16x30/220").refused("fewer mines")
    assert not list(tmp_path.iterdir())
