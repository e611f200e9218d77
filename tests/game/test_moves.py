import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mineenv import FLAG, HIDDEN, Mechanic, Rules
from mineenv.game.codes import LOST, NO_MOVE, PLAYING, STALLED, WON
from support.engines import (
    click,
    dealt_arena,
    fixed_arena,
    flag,
    pick,
    play,
    statuses,
    views,
)
from support.reference import NEAR, ReferenceGame, neighbors_by_name

pytestmark = pytest.mark.quick

CASES = (Path(__file__).parents[1] / "data" / "reveal.jsonl").read_text().splitlines()
REFERENCE_REVEALS = ("vanilla", "checkerboard", "lattice", "ripple", "single")


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("line", range(len(CASES)))
def test_recorded_case(line, plain):
    case = json.loads(CASES[line])
    arena = fixed_arena(case["rows"], case["cols"], case["mines"], case["mechanic"], plain=plain)
    for step in case["steps"]:
        {"flag": flag, "reveal": click}[step["action"]](arena, *step["cell"])
        symbols = {HIDDEN: "H", FLAG: "F"}
        rows = ["".join(symbols.get(v, str(v)) for v in row) for row in arena.observe(0).tolist()]
        assert rows == step["board"]


@pytest.mark.parametrize(("reveal", "neighborhood"), list(product(REFERENCE_REVEALS, NEAR)))
@settings(derandomize=True, deadline=None, max_examples=20)
@given(
    rows=st.integers(1, 9),
    cols=st.integers(1, 9),
    density=st.sampled_from([0.04, 0.1, 0.2, 0.6]),
    lives=st.integers(1, 3),
    flag_rate=st.sampled_from([0, 0.3]),
    seed=st.integers(0, 2**32),
)
def test_equals_the_reference(reveal, neighborhood, rows, cols, density, lives, flag_rate, seed):
    rng = np.random.default_rng(seed)
    around = neighbors_by_name(neighborhood, rows, cols)
    cells = [divmod(cell, cols) for cell in rng.permutation(rows * cols).tolist()]
    mines = cells[: int(density * len(cells))]
    for clues in ("count", "parity", "ranked"):
        mechanic = Mechanic(reveal, neighborhood=neighborhood, clues=clues, lives=lives)
        arena = fixed_arena(rows, cols, mines, mechanic)
        game = ReferenceGame(around, mines, reveal, clues, lives)
        for _ in range(min(25, 3 * len(cells))):
            # Mostly sound moves, so that games last; the rest hit mines, flags and open cells.
            choices = sorted(game.hidden & game.safe if rng.random() < 0.7 else ()) or cells
            cell = choices[rng.integers(len(choices))]
            if rng.random() < flag_rate:
                game.flag(cell)
                flag(arena, *cell)
            else:
                game.click(cell)
                click(arena, *cell)
            status = arena.status(0)
            assert arena.observe(0).tolist() == game.view().tolist()
            assert (status.opened, status.lives) == (len(game.open), game.lives)
            assert status.outcome == (WON if game.won else LOST if game.over else PLAYING)


@pytest.mark.parametrize(
    ("mechanic", "progress", "clicks"),
    [
        ("vanilla", 0.355, 5.48),
        ("checkerboard", 0.247, 6.07),
        ("lattice", 0.203, 6.30),
        ("ripple", 0.114, 6.79),
        ("single", 0.029, 7.26),
    ],
)
def test_random_play_matches_an_independent_implementation(mechanic, progress, clicks):
    games, rng = 20_000, np.random.default_rng(0)
    arena = dealt_arena(Rules("intermediate", mechanic), games)
    while len(slots := arena.playing(np.arange(games))):
        arena.move(
            slots, pick(rng, arena.observe(slots).reshape(len(slots), -1) == HIDDEN).reshape(-1, 1)
        )
    status = statuses(arena)
    for sample, expected in (
        (status.opened / 216, progress),
        (status.clicks, clicks),
    ):
        assert sample.mean() == pytest.approx(expected, abs=3.5 * sample.std() / games**0.5 + 5e-4)


def test_a_flood_fills_the_largest_board():
    arena = fixed_arena(255, 255, [(0, 0)])
    click(arena, 254, 254)
    assert arena.status(0)[:2] == (255 * 255 - 1, WON)


def test_a_plan_skips_cells_that_it_opened_and_ends_at_no_move():
    arena = fixed_arena(1, 7, [(0, 3)])
    play(arena, 0, 1, 4, NO_MOVE, 6)
    assert views(arena)[0, 0].tolist() == [0, 0, 1, -1, 1, -1, -1]
    assert arena.moves(np.arange(1)).tolist() == [0, 4]


@pytest.mark.parametrize(("last", "outcome"), [(0, STALLED), (1, LOST), (2, WON)])
def test_the_last_move_before_the_cap_still_counts(last, outcome):
    arena = fixed_arena(1, 3, [(0, 1)])
    for action in [0] * 11 + [last, 2]:
        play(arena, action)
    assert (arena.status(0).clicks, arena.status(0).outcome) == (12, outcome)
