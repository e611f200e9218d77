"""The compiled engine against the plain one, game for game."""

import copy
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mineenv import FLAG, HIDDEN, Mechanic, Rules
from mineenv.game.codes import FIRST_CLICKS, NO_MOVE
from mineenv.game.compiled.known import is_compiled
from support.engines import NEIGHBORHOODS, REVEALS, dealt_arena, pick, statuses, views
from support.positions import true_mines

GAMES = 4


def some_plans(rng, arena):
    """Mostly safe clicks, so that games last; the rest are flags, mines and dead clicks."""
    cells, shown = arena.rules.cells, views(arena).reshape(GAMES, -1)
    is_safe = np.isin(shown, (HIDDEN, FLAG)) & ~true_mines(arena).reshape(GAMES, -1)
    plans = np.stack([pick(rng, is_safe) for _ in range(3)], axis=1)
    is_wild = rng.random(plans.shape) < 0.25
    return np.where(is_wild, rng.integers(NO_MOVE, 2 * cells, plans.shape), plans)


def assert_alike(a, b):
    assert views(a).tolist() == views(b).tolist()
    assert np.array_equal(statuses(a), statuses(b))
    assert np.array_equal(true_mines(a), true_mines(b))


@pytest.mark.parametrize("reveal", REVEALS)
@settings(max_examples=60)
@given(
    neighborhood=st.sampled_from(list(NEIGHBORHOODS)),
    clues=st.sampled_from(["count", "parity", "ranked"]),
    lives=st.integers(1, 4),
    turbo=st.booleans(),
    first_click=st.sampled_from(FIRST_CLICKS),
    board=st.sampled_from(["7x7/3", "6x9/8", "8x8/14", "1x12/2"]),
    seed=st.integers(0, 2**32),
)
def test_the_engines_agree(reveal, neighborhood, clues, lives, turbo, first_click, board, seed):
    mechanic = Mechanic(reveal, neighborhood=neighborhood, clues=clues, lives=lives, turbo=turbo)
    rules, rng = Rules(board, mechanic, first_click), np.random.default_rng(seed)
    usual, plain = (
        dealt_arena(rules, GAMES, seed, keep_moves=True, plain=is_plain) for is_plain in (0, 1)
    )
    slots = np.arange(GAMES)
    for _ in range(14):
        assert_alike(usual, plain)
        plans = some_plans(rng, usual)
        for arena in (usual, plain):
            arena.move(slots, plans)
    assert usual.moves(slots).tolist() == plain.moves(slots).tolist()


@pytest.mark.parametrize("reveal", ["vanilla", "checkerboard", "lattice", "ripple", "single"])
def test_the_compiled_engine_is_the_default_where_it_knows_the_mechanic(reveal):
    assert is_compiled(Mechanic(reveal, neighborhood="knight", clues="ranked"))
    assert not is_compiled(Mechanic(type("Own", (REVEALS[reveal],), {})))


@pytest.mark.parametrize("plain", [False, True])
def test_both_engines_stall_a_game_at_the_cap_and_deal_no_guess_boards_alike(plain):
    rules = Rules("4x5/3", "single:no_guess=true")
    arena, usual = dealt_arena(rules, GAMES, plain=plain), dealt_arena(rules, GAMES)
    for each in (arena, usual):
        each.move(np.arange(GAMES), np.full((GAMES, 100), rules.cells + 19))
    assert_alike(arena, usual)
    assert statuses(arena).clicks.tolist() == [80] * GAMES


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("copied", [copy.deepcopy, lambda arena: pickle.loads(pickle.dumps(arena))])
def test_a_copy_plays_on_alone(plain, copied):
    rules = Rules("8x8/9", "ripple:turbo=true,clues=ranked,lives=9")
    arena, rng = dealt_arena(rules, GAMES, plain=plain), np.random.default_rng(0)
    arena.move(np.arange(GAMES), some_plans(rng, arena))
    twin, before, plans = copied(arena), views(arena), some_plans(rng, arena)
    twin.move(np.arange(GAMES), plans)
    assert views(twin).tolist() != views(arena).tolist() == before.tolist()
    arena.move(np.arange(GAMES), plans)
    assert_alike(arena, twin)
