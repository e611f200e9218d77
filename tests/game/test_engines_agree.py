"""The compiled engine against the plain one, game for game."""

import copy
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mineenv import FLAG, HIDDEN, Mechanic, Neighborhood, Rules
from mineenv.game.codes import FIRST_CLICKS, NO_MOVE, WON
from mineenv.game.engines.extended.known import is_classic, is_compiled
from mineenv.game.layout import Layout
from mineenv.game.mechanic.slots import SLOTS
from support.engines import (
    EVERY_PART,
    FORMULA,
    NEIGHBORHOODS,
    PARTS_BOARD,
    REVEALS,
    dealt_arena,
    pick,
    random_mechanics,
    statuses,
    views,
)
from support.positions import true_mines
from support.variants import VARIANTS

pytestmark = pytest.mark.quick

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


def plans_that_flag_mines_too(rng, arena):
    plans, cells = some_plans(rng, arena), arena.rules.cells
    is_hidden_mine = true_mines(arena).reshape(GAMES, -1) & (
        views(arena).reshape(GAMES, -1) != FLAG
    )
    on_mines = pick(rng, is_hidden_mine) + cells * (rng.random(GAMES) < 0.8)
    plans[:, 0] = np.where(rng.random(GAMES) < 0.5, on_mines, plans[:, 0])
    return plans


def play_both(rules, seed, turns=12):
    """Two games in each slot, the second on a fixed layout. Returns the outcomes that it met."""
    rng, slots, outcomes = np.random.default_rng(seed), np.arange(GAMES), set()
    usual, plain = arenas = [
        dealt_arena(rules, GAMES, seed, keep_moves=True, plain=is_plain) for is_plain in (0, 1)
    ]
    can_lay = rules.first_click != "given"
    for _ in range(2):
        for _ in range(turns):
            assert_alike(usual, plain)
            plans = plans_that_flag_mines_too(rng, usual)
            for arena in arenas:
                arena.move(slots, plans)
        assert_alike(usual, plain)
        assert usual.moves(slots).tolist() == plain.moves(slots).tolist()
        outcomes |= set(statuses(usual).outcome.tolist())
        layouts = [Layout(np.sort(rng.permutation(rules.cells)[: rules.mines])) for _ in slots]
        for arena in arenas:
            arena.deal(slots, seed, slots + GAMES, layouts if can_lay else None)
    return outcomes


@pytest.mark.parametrize("first_click", ["zero", "given"])
def test_the_engines_agree_on_every_part(first_click):
    for seed, spec in enumerate([*EVERY_PART, FORMULA]):
        play_both(Rules(PARTS_BOARD, spec, first_click), seed)


@settings(max_examples=60)
@given(
    first_click=st.sampled_from(FIRST_CLICKS),
    board=st.sampled_from(["6x7/3", "6x9/12", "7x6/9", "1x26/2", "6x5/0"]),
    seed=st.integers(0, 2**32),
)
def test_the_engines_agree_on_random_combinations(first_click, board, seed):
    [spec] = random_mechanics(1, seed, board)
    play_both(Rules(board, spec, first_click), seed)


@pytest.mark.parametrize("goal", SLOTS["goal"].built_in)
@pytest.mark.parametrize("behavior", SLOTS["behavior"].built_in)
def test_the_engines_agree_to_the_end_of_a_won_game(behavior, goal):
    moves = ",goal.moves=8" * (goal == "survive")
    rules = Rules("5x5/3", f"behavior={behavior},goal={goal}{moves},lives=9,damage=2")
    assert any(WON in play_both(rules, seed, turns=20) for seed in range(5))


def test_each_mechanic_gets_the_smallest_kernel_that_knows_it():
    assert all(is_compiled(Rules(PARTS_BOARD, spec)) for spec in EVERY_PART + random_mechanics(20))
    assert is_classic(Mechanic("checkerboard", neighborhood="hex", wrap=True, lives=3))
    assert not is_classic(Mechanic(damage=2))
    for key, name in {"clues": "noisy", "behavior": "drifting", "goal": "quota"}.items():
        assert not is_compiled(
            Rules("9x9/9", Mechanic(**{key: type("Own", (SLOTS[key].built_in[name],), {})}))
        )


@pytest.mark.parametrize("clues", VARIANTS)
@pytest.mark.parametrize(
    "more", [{}, {"behavior": "drifting"}, {"turbo": True, "lives": 3}, {"no_guess": True}]
)
def test_the_engines_agree_on_a_users_clue_with_a_table(clues, more):
    rules = Rules("6x7/7", Mechanic("checkerboard", clues=clues, **more))
    assert is_compiled(rules)
    play_both(rules, 0)


class Lopsided(Neighborhood):
    offsets = ((0, 1), (0, 2), (1, 0), (-1, -1), (2, 1))


@pytest.mark.parametrize("clues", ["count", "ranked", "flags", "liar"])
@pytest.mark.parametrize("behavior", ["drifting", "chain-reaction"])
def test_the_engines_agree_where_neighbours_are_not_mutual(behavior, clues):
    mechanic = Mechanic(neighborhood=Lopsided, clues=clues, behavior=behavior, lives=9)
    assert is_compiled(Rules("7x7/10", mechanic))
    play_both(Rules("7x7/10", mechanic), 0)


@pytest.mark.parametrize("reveal", ["vanilla", "checkerboard", "lattice", "ripple", "single"])
def test_the_compiled_engine_is_the_default_where_it_knows_the_mechanic(reveal):
    assert is_compiled(Rules("9x9/9", Mechanic(reveal, neighborhood="knight", clues="ranked")))
    assert not is_compiled(Rules("9x9/9", type("Own", (REVEALS[reveal],), {})))


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("more", ["", ",behavior=telegraphed"])
def test_both_engines_stall_a_game_at_the_cap_and_deal_no_guess_boards_alike(plain, more):
    rules = Rules("4x5/3", f"single:no_guess=true{more}")
    arena, usual = dealt_arena(rules, GAMES, plain=plain), dealt_arena(rules, GAMES)
    for each in (arena, usual):
        each.move(np.arange(GAMES), np.full((GAMES, 100), rules.cells + 19))
    assert_alike(arena, usual)
    assert statuses(arena).clicks.tolist() == [80] * GAMES


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("copied", [copy.deepcopy, lambda arena: pickle.loads(pickle.dumps(arena))])
@pytest.mark.parametrize(
    "parts",
    ["turbo=true,clues=ranked", "behavior=drifting,clues=direction", "behavior=telegraphed"],
)
def test_a_copy_plays_on_alone(plain, copied, parts):
    rules = Rules("8x8/9", f"ripple:{parts},lives=9")
    arena, rng = dealt_arena(rules, GAMES, plain=plain), np.random.default_rng(0)
    arena.move(np.arange(GAMES), some_plans(rng, arena))
    twin, before, plans = copied(arena), views(arena), some_plans(rng, arena)
    twin.move(np.arange(GAMES), plans)
    assert views(twin).tolist() != views(arena).tolist() == before.tolist()
    arena.move(np.arange(GAMES), plans)
    assert_alike(arena, twin)
