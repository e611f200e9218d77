"""Each built-in part against its description."""

from collections import Counter

import numpy as np
import pytest

import mineenv
from mineenv import EXPLODED, FLAG, HIDDEN, WARNING, InputError, Mechanic, RuleError, Rules
from mineenv.game.codes import LOST, PLAYING, WON
from mineenv.game.mechanic.mechanic import parse_mechanic
from mineenv.game.mechanic.specs import mechanic_spec
from support.engines import click, dealt_arena, fixed_arena, flag, play, statuses, views
from support.positions import true_mines

pytestmark = pytest.mark.quick

pytestmark = pytest.mark.parametrize("plain", [False, True])
MINES = [(0, 1), (0, 2), (1, 0), (4, 4)]


def counts(arena):
    mines, rules = true_mines(arena).reshape(arena.size, arena.rules.rows, -1), arena.rules
    cells = [rules.neighbors(*divmod(cell, rules.cols)) for cell in range(rules.cells)]
    sums = [sum(mines[:, r, c].astype(int) for r, c in around) for around in cells]
    return np.stack(sums, axis=1).reshape(mines.shape)


@pytest.mark.parametrize(
    ("spec", "cell", "text"),
    [
        ("clues=split", (1, 1), "2|1"),
        ("clues=split,wrap=true", (0, 0), "2|1"),
        ("clues=distance", (4, 0), "3"),
        ("clues=distance,wrap=true", (4, 0), "1"),
        ("clues=direction", (1, 1), "↑"),
        ("clues=direction", (3, 3), "↘"),
        ("clues=direction", (2, 2), "↖"),
        ("neighborhood=diagonal", (1, 1), "1"),
        ("neighborhood=hex", (1, 1), "3"),
        ("neighborhood=hex", (2, 0), "1"),
        ("wrap=true", (0, 0), "3"),
        ("clues=liar", (3, 2), "1"),
    ],
)
def test_what_a_cell_shows(plain, spec, cell, text):
    arena = fixed_arena(5, 5, MINES, f"single:{spec}", plain=plain)
    click(arena, *cell)
    assert arena.clue_text(0, cell[0] * 5 + cell[1]) == text
    assert arena.rules.symbols[arena.observe(0)[cell]] == text


def test_flag_clues_follow_the_flags_and_flags_keep_to_their_limit(plain):
    arena = fixed_arena(5, 5, MINES, "single:clues=flags,flag_limit=2", plain=plain)
    click(arena, 1, 1)
    for col in range(3):
        flag(arena, 2, col)
    assert arena.observe(0)[1, 1] == 2
    assert arena.observe(0)[2, :3].tolist() == [FLAG, FLAG, HIDDEN]


@pytest.mark.parametrize(("clues", "off"), [("noisy", 0.2), ("noisy,chance=0.5", 0.5), ("liar", 1)])
def test_errors_come_at_their_rate_in_both_directions(plain, clues, off):
    arena = dealt_arena(Rules("8x8/16", f"single:lives=17,clues={clues}", "safe"), 40, plain=plain)
    play(arena, *range(64))
    shown, true = views(arena), counts(arena)
    errors = (shown - true)[(shown >= 0) & (true > 0)]
    rates = [np.mean(errors == error) for error in (-1, 0, 1)]
    assert rates == pytest.approx([off / 2, 1 - off, off / 2], abs=0.04)


def test_mines_drift_evenly_at_their_rate_unless_flagged(plain):
    arena, places = fixed_arena(5, 5, [(2, 2)], "single:behavior=drifting", plain=plain), Counter()
    layout = arena.layout(0)
    for game in range(700):
        arena.deal(0, 0, game, [layout])
        click(arena, 1, 1)
        places[mine := divmod(int(arena.layout(0).mines[0]), 5)] += 1
        assert arena.observe(0)[1, 1] == (max(mine) <= 2)
    assert places.pop((2, 2)) == pytest.approx(490, abs=40)
    assert len(places) == 7 and min(places.values()) > 15 and (1, 1) not in places
    arena.deal(0, 0, 0, [layout])
    play(arena, 25 + 12, *[25] * 30)
    assert arena.layout(0).mines.tolist() == [12]


def test_a_mine_that_was_hit_drifts_and_leaves_an_open_cell(plain):
    arena = fixed_arena(1, 3, [(0, 0)], "behavior=drifting,chance=1,lives=2", plain=plain)
    click(arena, 0, 0)
    assert arena.observe(0).tolist() == [[1, HIDDEN, HIDDEN]]
    assert arena.status(0).progress == 0.5
    click(arena, 0, 0)  # a dead click passes no turn
    assert arena.layout(0).mines.tolist() == [1]


@pytest.mark.parametrize(("lives", "left", "shown"), [(9, 3, 3), (4, 0, 2), (2, 0, 1)])
def test_a_chain_reaction_does_damage_for_each_mine(plain, lives, left, shown):
    spec = f"behavior=chain-reaction,lives={lives},damage=2"
    arena = fixed_arena(5, 5, MINES, spec, plain=plain)
    click(arena, 1, 0)
    assert (arena.status(0).lives, (arena.observe(0) == EXPLODED).sum()) == (left, shown)
    assert arena.status(0).outcome == (PLAYING if left else LOST)


def test_warnings_mark_a_fresh_share_of_the_mines_and_cannot_be_opened(plain):
    arena = dealt_arena(Rules("beginner", "single:behavior=telegraphed"), 1, plain=plain)
    click(arena, 4, 4)
    seen = set()
    for _ in range(40):
        warned = np.flatnonzero((view := arena.observe(0)) == WARNING)
        play(arena, *warned)
        assert len(warned) == 2 and (arena.observe(0) == view).all()
        seen.update(warned.tolist())
        flag(arena, 4, 5)
    assert seen == set(arena.layout(0).mines.tolist())


@pytest.mark.parametrize(
    ("goal", "moves"),
    [
        ("quota", [0, 1]),
        ("quota,share=0.51", [0, 1, 2]),
        ("flag-all", [0, 1, 2, 3, 6 + 4, 6 + 5]),
        ("flag-all", [6 + 0, 6 + 4, 6 + 5, 6 + 0]),
        ("flag-all", [4, 6 + 5]),
        ("survive,moves=3", [0, 0, 4, 6 + 1, 6 + 1]),
    ],
)
def test_a_goal_is_won_at_the_last_move(plain, goal, moves):
    arena = fixed_arena(1, 6, [(0, 4), (0, 5)], f"single:lives=2,goal={goal}", plain=plain)
    for move in moves:
        assert arena.status(0).outcome == PLAYING
        play(arena, move)
    assert arena.status(0).outcome == WON


def test_turbos_openings_belong_to_one_move(plain):
    calls = []

    class Counter(mineenv.MineBehavior):
        def on_post_action(self, board, game, action):
            calls.append((sorted(action["newly_revealed"]), game.player.metrics()["moves"]))

    mechanic = Mechanic("single", behavior=Counter, turbo=True)
    click(fixed_arena(1, 7, [(0, 3), (0, 5)], mechanic, plain=plain), 0, 0)
    assert calls == [([(0, 0), (0, 1), (0, 2)], 1)]


@pytest.mark.parametrize(
    ("board", "spec", "words"),
    [
        ("beginner", "no_guess=true,behavior=drifting", "mines move"),
        ("beginner", "no_guess=true,clues=flags", "change with the order of play"),
        ("beginner", "turbo=true,clues=flags", "turbo needs a clue that the mines alone decide"),
        ("beginner", "goal=flag-all,flag_limit=9", "cannot all be flagged"),
        ("3x3/0", "goal=survive,moves=37", "stalls after 36"),
        ("beginner", "neighborhood=hex,wrap=true", "even number"),
        ("2x9/1", "wrap=true", "larger board"),
        ("beginner", "clues=noisy,chance=20", "from 0 to 1"),
        ("beginner", "clues=noisy,behavior=drifting,chance=0.1", "clues.chance or behavior.chance"),
        ("beginner", "behavior=static,behavior.seed=1", "seed from each game"),
    ],
)
def test_what_makes_no_sense_is_refused(plain, board, spec, words):
    with pytest.raises(InputError, match=words):
        Rules(board, spec)


class Spawns(mineenv.MineBehavior):
    def __init__(self, seed=None, every=1):
        super().__init__(seed)
        self.first = self._rng.random()

    def on_post_action(self, board, game, action):
        free = [cell for row in board.grid for cell in row if not cell.is_revealed]
        self._rng.choice([cell for cell in free if not cell.is_mine]).is_mine = True
        board.recompute_adjacency()


class Words(mineenv.InfoStrategy):
    def encode(self, board, r, c):
        count = board.grid[r][c].adjacent_mines
        return "late" if board.flags_placed() == 80 else count if count < 2 else "many"


def test_a_users_rule_follows_the_games_seed_and_may_add_mines(plain):
    rules = Rules("beginner", Mechanic("single", behavior=Spawns))
    one, again = (dealt_arena(rules, 6, plain=plain) for _ in range(2))
    for arena in (one, again):
        click(arena, 4, 4)
    assert (true_mines(one) == true_mines(again)).all()
    assert statuses(one).safe.tolist() == [70] * 6
    assert parse_mechanic(mechanic_spec(rules.mechanic)).name == "single:behavior=Spawns"


def test_text_gets_codes_beside_numbers_and_unlisted_text_is_counted(plain):
    arena = dealt_arena(Rules("beginner", Mechanic("single", clues=Words)), 1, plain=plain)
    assert [arena.rules.symbols[code] for code in (0, 1, 126)] == ["0", "1", "many"]
    play(arena, 0, *range(82, 162))
    assert (arena.observe(0)[0, 0], arena.clue_text(0, 0)) == (127, "late")
    assert arena.status(0).unlisted == 1


@pytest.mark.parametrize(
    ("base", "method", "body", "words"),
    [
        ("WinCondition", "evaluate", lambda *_: True, "returned True"),
        ("WinCondition", "evaluate", lambda _, b, *a: b.reveal(0, 1) and None, "changed the cell"),
        ("InfoStrategy", "encode", lambda *_: 1.5, "1.5 is no clue"),
        ("MineBehavior", "on_post_action", lambda *_: 1 // 0, "ZeroDivisionError"),
    ],
)
def test_a_faulty_rule_is_named(plain, base, method, body, words):
    part = type("Faulty", (getattr(mineenv, base),), {method: body})
    with pytest.raises(RuleError, match=f"Faulty.*{words}"):
        click(fixed_arena(1, 4, [(0, 2)], part, plain=plain), 0, 3)
