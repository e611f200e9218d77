from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import chisquare

from mineenv import InputError, Mechanic, Rules
from mineenv.arena.arena import Arena
from mineenv.game.codes import LOST
from mineenv.game.seeding import draws, stream_key
from support.engines import NEIGHBORHOODS, REVEALS, click, dealt_arena, flag, statuses, views
from support.reference import ReferenceGame, neighbors_by_name

pytestmark = pytest.mark.quick


def layouts(arena):
    return [tuple(arena.layout(slot).mines.tolist()) for slot in range(arena.size)]


def assert_drawn_from(drawn, weights):
    seen = Counter(drawn)
    assert set(seen) <= set(weights)
    expected = np.array(list(weights.values())) * len(drawn) / sum(weights.values())
    assert chisquare([seen[key] for key in weights], expected).pvalue > 0.001


@pytest.mark.parametrize(
    ("first_click", "spared"), [("zero", {0, 1, 4, 5}), ("safe", {0}), ("any", set())]
)
def test_layouts_are_uniform_outside_the_protected_zone(first_click, spared):
    arena = dealt_arena(Rules("3x4/3", first_click=first_click), 10_000)
    click(arena, 0, 0)
    allowed = combinations(sorted(set(range(12)) - spared), 3)
    assert_drawn_from(layouts(arena), dict.fromkeys(allowed, 1))
    lost = (statuses(arena).outcome == LOST).mean()
    assert lost == (0 if spared else pytest.approx(3 / 12, abs=0.015))


# On the fuller boards, zeros are so rare that many games have theirs planted.
@pytest.mark.parametrize(("rows", "cols", "mines"), [(3, 3, 2), (1, 24, 21), (2, 8, 11)])
def test_given_is_uniform_over_layouts_with_a_zero_and_then_over_their_zeros(rows, cols, mines):
    around = neighbors_by_name("moore", rows, cols)
    weights = {}
    for layout in combinations(range(rows * cols), mines):
        game = ReferenceGame(around, [divmod(cell, cols) for cell in layout])
        zeros = [r * cols + c for r, c in game.safe if game.count[r, c] == 0]
        weights |= {(layout, zero): 1 / len(zeros) for zero in zeros}
    arena = dealt_arena(Rules(f"{rows}x{cols}/{mines}", first_click="given"), 20_000)
    starts = np.array([arena.layout(slot).start for slot in range(arena.size)])
    assert_drawn_from(list(zip(layouts(arena), starts.tolist(), strict=True)), weights)
    assert (views(arena).reshape(arena.size, -1)[np.arange(len(starts)), starts] == 0).all()
    assert not statuses(arena).clicks.any()


@pytest.mark.parametrize("name", NEIGHBORHOODS)
def test_the_fullest_board_leaves_exactly_the_neighbourhood_clear(name):
    zone = neighbors_by_name(name, 7, 7)[3, 3] | {(3, 3)}
    mechanic = Mechanic(neighborhood=name)
    arena = dealt_arena(Rules(f"7x7/{49 - len(zone)}", mechanic), 1)
    click(arena, 3, 3)
    assert {tuple(cell) for cell in np.argwhere(arena.observe(0) >= 0).tolist()} == zone
    with pytest.raises(InputError, match=f"at most {49 - len(zone)},"):
        Rules(f"7x7/{50 - len(zone)}", mechanic)


def test_given_finds_a_zero_on_the_fullest_board():
    arena = dealt_arena(Rules("16x16/252", first_click="given"), 40)
    assert {arena.layout(slot).start for slot in range(40)} == {0, 15, 240, 255}


def test_a_flag_does_not_use_up_the_first_click():
    arena = dealt_arena(Rules("4x4/15", first_click="safe"), 20)
    flag(arena, 0, 0)
    click(arena, 0, 0)
    click(arena, 3, 3)
    assert (views(arena)[:, 3, 3] == 3).all()


def test_rules_and_first_clicks_share_a_layout_but_for_the_mines_pushed_aside():
    unprotected = dealt_arena(Rules("beginner", first_click="any"), 50)
    click(unprotected, 8, 8)
    dealt = []
    for reveal in REVEALS:
        arena = dealt_arena(Rules("beginner", f"{reveal}:clues=parity,lives=2"), 50)
        click(arena, 0, 0)
        dealt.append(layouts(arena))
    assert all(each == dealt[0] for each in dealt)
    for plain, moved in zip(layouts(unprotected), dealt[0], strict=True):
        assert set(plain) - set(moved) == set(plain) & {0, 1, 9, 10}


def test_a_game_depends_on_neither_its_slot_nor_the_game_before():
    rules = Rules("beginner", first_click="given")
    together, alone = dealt_arena(rules, 8, seed=5), Arena(rules)
    for game in (7, 2, 7):
        alone.deal(np.array([0]), np.array([stream_key(5, "board")]), np.array([game]))
        assert (alone.layout(0).mines == together.layout(game).mines).all()
        assert (alone.observe(0) == together.observe(game)).all()
        click(alone, 4, 4)


def test_the_stream_is_splitmix64():
    # The generator's well-known first outputs from the state 0.
    words = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    assert draws(np.uint64(0), np.arange(3)).tolist() == words


def test_each_seed_and_purpose_has_its_own_stream():
    purposes = ("board", "agent", "practice-board", "practice-agent")
    assert len({stream_key(seed, p) for seed in (0, 1, 2**64) for p in purposes}) == 12


@pytest.mark.parametrize(
    ("board", "first_click", "seed", "game", "mines"),
    [
        ("beginner", "zero", 0, 0, [1, 5, 25, 32, 38, 54, 56, 57, 68, 80]),
        ("beginner", "zero", 0, 1, [3, 6, 7, 13, 15, 33, 47, 54, 68, 73]),
        ("beginner", "safe", 1, 0, [6, 9, 17, 27, 32, 34, 36, 42, 59, 67]),
        ("classic", "any", 2**64, 3, [9, 13, 17, 19, 28, 38, 44, 52, 56, 59]),
        ("beginner", "given", 7, 2, [1, 11, 20, 29, 33, 34, 40, 54, 59, 76]),
        ("255x255/4", "zero", 0, 0, [1158, 20628, 43537, 64838]),
        ("4x4/12", "given", 0, 0, [0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 14, 15]),
    ],
)
def test_layouts_never_change(board, first_click, seed, game, mines):
    """Stored runs are replayed from their seeds, so these are part of the file format."""
    arena = dealt_arena(Rules(board, first_click=first_click), game + 1, seed)
    click(arena, 2, 2)
    assert arena.layout(game).mines.tolist() == mines
