"""Puzzles against brute force, and as games."""

import copy
from functools import reduce
from itertools import combinations

import numpy as np
import pytest

import mineenv
from mineenv import FLAG, HIDDEN, InputError, Mechanic, Rules
from mineenv.arena.dealing import can_deal
from mineenv.game.codes import LOST, PLAYING, WON
from mineenv.game.layout import Layout
from mineenv.game.mechanic.parts.clues import Formula
from support.engines import dealt_arena, pick, statuses, views
from support.invented import Invented, assignments, clue_fits, provably_safe, safe_in
from support.variants import Eyesight, Mask, Multiple, Negation, Partition

CLUES = ["count", "parity", "liar", Negation, Partition, Eyesight, *map(Invented, range(3))]
FORMULA = Formula("weight(ring) % 5")  # under `single`, its clues are scattered


def depth_by_brute_force(rules, view):
    ways = assignments(view)

    def as_bits(column):
        return int.from_bytes(np.packbits(column).tobytes())

    clues = {as_bits(fit) for fit in clue_fits(rules, view, ways) if not fit.all()}
    mined = [as_bits(ways[:, cell]) for cell in np.flatnonzero(view == HIDDEN)]
    for size in range(1, 5):
        for chosen in combinations(clues, size):
            fitting = reduce(int.__and__, chosen)
            if any(not fitting & cell for cell in mined):
                return size
    return 5


def flags_by_brute_force(rules, view):
    view = np.where(view == FLAG, HIDDEN, view)
    while True:
        ways = assignments(view)
        proved = np.any([ways[fit].all(axis=0) for fit in clue_fits(rules, view, ways)], axis=0)
        if (proved == (view == FLAG).ravel()).all():
            return view == FLAG
        view.flat[proved] = FLAG


@pytest.mark.parametrize("depth", range(1, 6))
@pytest.mark.parametrize("clues", [*CLUES, FORMULA])
def test_depths_answers_and_flags_are_those_of_brute_force(clues, depth):
    reveal = "single" if depth % 2 or clues is FORMULA else "vanilla"
    rules = Rules(
        "5x5/9" if clues is Eyesight else "5x5/6", Mechanic(reveal, clues=clues, puzzle=depth)
    )
    arena = dealt_arena(rules, 12)
    small = sorted(range(12), key=lambda slot: (arena.observe(slot) < 0).sum())[:3]
    for slot in small:
        view, answers = arena.observe(slot), arena.answers(slot)
        assert (answers == provably_safe(rules, view)).all()
        assert 0 < 8 * answers.sum() <= (view == HIDDEN).sum()
        assert depth_by_brute_force(rules, view) == depth
        assert ((view == FLAG) == flags_by_brute_force(rules, view)).all()


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_where_a_flood_stopped_proves_nothing_beyond_the_answers(depth):
    rules = Rules("5x5/5", Mechanic(clues=Negation, puzzle=depth))
    arena = dealt_arena(rules, 40)
    for slot in np.flatnonzero((views(arena) == HIDDEN).sum(axis=(1, 2)) < 15).tolist():
        view = arena.observe(slot)
        ways = assignments(view)
        ways = ways[ways.sum(axis=1) == rules.mines]
        kept = clue_fits(rules, view, ways)
        for cell in np.argwhere(view >= 0).tolist():
            near = [r * 5 + c for r, c in rules.neighbors(*cell)]
            kept.append(ways[:, near].any(axis=1) | (view.flat[near] >= 0).all())
        assert (safe_in(view, ways[np.all(kept, axis=0)]) == arena.answers(slot)).all()


def test_one_click_ends_it_and_luck_never_wins():
    arena, slots = dealt_arena(Rules("9x9/20", "puzzle=2"), 300), np.arange(300)
    before, answers = views(arena).reshape(300, -1), arena.answers(slots).reshape(300, -1)
    rng = np.random.default_rng(0)
    arena.move(slots, np.column_stack([pick(rng, before != HIDDEN), 81 + pick(rng, before < 0)]))
    assert (views(arena).reshape(300, -1) == before).all()
    assert (statuses(arena).outcome == PLAYING).all()
    clicks = pick(rng, before == HIDDEN)
    arena.move(slots, np.column_stack([clicks, pick(rng, answers)]))
    status, is_right = statuses(arena), answers[slots, clicks]
    assert (status.outcome == np.where(is_right, WON, LOST)).all()
    assert (status.progress == is_right).all()
    was_lucky = ~is_right & (views(arena).reshape(300, -1)[slots, clicks] >= 0)
    assert is_right.any() and was_lucky.any()


@pytest.mark.parametrize("reveal", ["vanilla", "single"])
@pytest.mark.parametrize("clues", ["count", "liar", FORMULA])
@pytest.mark.parametrize("option", [{"puzzle": 1}, {"puzzle": 3}, {"no_guess": True}])
def test_a_deal_follows_from_its_game_alone(reveal, clues, option):
    rules = Rules("9x9/18", Mechanic(reveal, clues=clues, **option))
    many, one = dealt_arena(rules, 20), copy.deepcopy(dealt_arena(rules, 1))
    for game in reversed(range(20)):
        one.deal(0, mineenv.game.seeding.stream_key(0, "board"), game)
        assert (one.observe(0) == many.observe(game)).all()
        assert np.array_equal(one.layout(0).mines, many.layout(game).mines)


def test_a_puzzle_takes_no_fixed_mines():
    with pytest.raises(InputError, match="dealt from a seed"):
        dealt_arena(Rules("9x9/20", "puzzle=3"), 1).deal(0, 0, 0, [Layout(np.arange(20))])


@pytest.mark.parametrize("option", ["puzzle=2", "no_guess=true"])
def test_two_formulas_share_no_layout(option):
    specs = [f"single:{option},clues=formula,of=weight(ring) % {n}" for n in (11, 13)]
    arenas = [dealt_arena(Rules("9x9/20", spec), 10) for spec in specs]
    assert len({each.layout(slot).mines.tobytes() for each in arenas for slot in range(10)}) == 20


@pytest.mark.parametrize("depth", range(2, 6))
def test_with_no_flood_a_few_answers_hide_among_clues_all_over_the_board(depth):
    formula = "abs(weight(ul, ll, urr, u, uur, d) - weight(dl, ddrr, l, dll, dr, r)) % 7"
    rules = Rules("60x7/147", f"single:puzzle={depth},clues=formula,of={formula}")
    arena, odds = dealt_arena(rules, 4), mineenv.Odds(rules, 4)
    slots, shown = np.arange(4), views(arena)
    answers = arena.answers(slots)
    assert ((shown >= 0).reshape(4, 6, -1).sum(axis=2) >= 5).all()
    assert set(answers.sum(axis=(1, 2))) <= {1, 2, 3}
    # The player's solver shares no code with the dealer's prover, and does not know the layout.
    assert not len(odds.observe(shown, slots))
    assert not (odds.proved(slots)[0] & (shown == HIDDEN) & ~answers).any()


@pytest.mark.slow
@pytest.mark.parametrize("clues", ["count", Multiple])
def test_bayes_solves_all_and_weak_agents_few(clues):
    mechanics = [Mechanic(clues=clues, puzzle=depth) for depth in (1, 2, 3)]
    for mechanic in mechanics:
        for agent, (least, most) in {
            "bayes": (1, 1),
            "random": (0, 0.15),
            "trivial": (1, 1) if mechanic.puzzle == 1 else (0, 0.25),
        }.items():
            games = 20 if least else 150
            table = mineenv.evaluate([agent], [mechanic], boards=["9x9/20"], games=games, jobs=1)
            assert least <= (table["outcome"] == "won").mean() <= most


@pytest.mark.parametrize("clues", ["count", Formula()])
@pytest.mark.parametrize("board", ["4x4/3", "30x30/180", "50x50/500"])
def test_boards_of_any_size_have_puzzles_with_no_flood(board, clues):
    assert can_deal(Rules(board, Mechanic("single", clues=clues, puzzle=2)))


def test_a_depth_that_the_board_cannot_give_is_refused():
    assert can_deal(Rules("9x9/20", "puzzle=2"), effort=0.01)
    assert not can_deal(Rules("4x4/1", "puzzle=4"), effort=0.01)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"behavior": "drifting"}, "mines move"),
        ({"clues": "ranked"}, "change with the order of play"),
        ({"turbo": True}, "turbo has no part"),
        ({"goal": "quota"}, "goal has no part"),
        ({"clues": Mask}, "more texts than there are codes"),
    ],
)
def test_rules_that_cannot_give_puzzles_are_refused(options, words):
    with pytest.raises(InputError, match=words):
        Rules("5x5/5", Mechanic(puzzle=2, **options))
