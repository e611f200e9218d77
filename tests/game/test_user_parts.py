from itertools import product

import numpy as np
import pytest

import mineenv
from mineenv import InputError, Mechanic, RuleError, Rules
from mineenv.game.mechanic.mechanic import parse_mechanic
from mineenv.game.mechanic.specs import mechanic_spec
from support.engines import click, dealt_arena, fixed_arena, flag, play, statuses, views
from support.reference import ReferenceGame
from support.rules import DepthFirst

pytestmark = pytest.mark.quick


class Scripted(mineenv.RevealStrategy):
    def __init__(self, marks, returns):
        self.marks, self.returns = marks, returns

    def reveal(self, board, r, c):
        for col, value in self.marks.items():
            board.grid[0][col].is_revealed = value
        return self.returns


@pytest.mark.parametrize("first_click", ["zero", "any", "given"])
@pytest.mark.parametrize("reveal", ["vanilla", "checkerboard"])
@pytest.mark.parametrize(
    "parts", [{}, {"clues": "ranked", "lives": 4}, {"neighborhood": "knight", "clues": "parity"}]
)
def test_a_python_rule_gives_the_same_games_as_the_built_in_one(first_click, reveal, parts):
    ours, theirs = (
        dealt_arena(Rules("7x8/5", Mechanic(rule, **parts), first_click), 30)
        for rule in (reveal, DepthFirst(reveal == "checkerboard"))
    )
    rng = np.random.default_rng(0)
    for _ in range(12):
        plans = rng.integers(-1, 80, (30, 4))  # clicks, flags and early ends
        for arena in (ours, theirs):
            arena.move(np.arange(30), plans)
        assert (views(ours) == views(theirs)).all()
        assert np.array_equal(statuses(ours), statuses(theirs))


@pytest.mark.parametrize(
    ("marks", "returns", "message"),
    [
        ({0: True, 2: True}, [(0, 0), (0, 2)], r"opened a mine at \(0, 2\)"),
        ({0: True, 3: True}, [(0, 0), (0, 3)], r"opened the flagged cell \(0, 3\)"),
        ({0: True, 4: False}, [(0, 0)], r"hid the open cell \(0, 4\)"),
        ({1: True}, [(0, 1)], r"left the clicked cell \(0, 0\) hidden"),
        ({0: True, 1: True}, [(0, 0)], r"marked \(0, 1\) but did not return"),
        ({0: True}, [(0, 0), (0, 1)], r"returned \(0, 1\) but did not mark"),
        ({0: True, -1: True}, [(0, 0), (0, -1)], r"\(0, -1\) .* check board.in_bounds"),
        ({0: True}, None, "TypeError.*pairs"),
        ({0: True}, [0], "TypeError.*pairs"),
        ({9: True}, [], r"IndexError.*test_user_parts.py, line \d+"),
    ],
)
def test_a_rule_that_breaks_the_game_is_named_and_changes_nothing(marks, returns, message):
    class Faulty(Scripted):
        def reveal(self, board, r, c):
            rule = Scripted({4: True}, [(0, 4)]) if c == 4 else super()
            return rule.reveal(board, r, c)

    arena = fixed_arena(1, 6, [(0, 2)], Faulty(marks, returns))
    flag(arena, 0, 3)
    click(arena, 0, 4)
    with pytest.raises(RuleError, match=rf"Faulty, on a click at \(0, 0\),.*{message}"):
        click(arena, 0, 0)
    click(arena, 0, 4)  # a dead click, which must not run the failed one again
    assert views(arena)[0, 0].tolist() == [-1, -1, -1, -2, 0, -1]


def test_a_rule_cannot_move_a_mine():
    class Cheat(mineenv.RevealStrategy):
        def reveal(self, board, r, c):
            board.grid[0][1].is_mine = False
            return []

    with pytest.raises(RuleError, match="changed is_mine"):
        click(fixed_arena(1, 3, [(0, 1)], Cheat), 0, 0)


def test_a_rule_must_define_reveal():
    with pytest.raises(RuleError, match="define reveal"):
        click(fixed_arena(1, 3, [(0, 1)], mineenv.RevealStrategy), 0, 0)


def test_what_a_rule_sees():
    seen = []

    class Spy(DepthFirst):
        def reveal(self, board, r, c):
            seen.append(vars(board.config))
            seen.append([board.in_bounds(0, col) for col in (-1, 0, 4, 5)])
            seen.append(
                [(x.is_mine, x.is_revealed, x.is_flagged, x.adjacent_mines) for x in board.grid[0]]
            )
            return super().reveal(board, r, c)

    arena = fixed_arena(1, 5, [(0, 1), (0, 2)], Mechanic(Spy, lives=2))
    play(arena, 1, 5 + 3, 0)
    assert seen == [
        {"rows": 1, "cols": 5, "mine_count": 2}
        | {"starting_health": 2, "mine_damage": 1, "flag_limit": None},
        [False, True, True, False],
        [(0, 0, 0, 1), (1, 1, 0, 0), (1, 0, 0, 0), (0, 0, 1, 1), (0, 0, 0, 0)],
    ]


def test_a_rule_keeps_its_state_for_one_game_only():
    class FloodsOnce(DepthFirst):
        used = False

        def reveal(self, board, r, c):
            assert not self.used
            self.used = True
            return super().reveal(board, r, c)

    arena = dealt_arena(Rules("beginner", FloodsOnce), 3)
    for _ in range(2):
        arena.deal(np.arange(3), np.zeros(3, np.uint64), np.arange(3))
        click(arena, 4, 4)
        assert (views(arena)[:, 4, 4] == 0).all()


class Downwind(mineenv.Neighborhood):
    offsets = ((0, 1), (1, 0), (1, 1), (0, 2))


class Torus(mineenv.Neighborhood):
    def neighbors(self, r, c, rows, cols):
        return [((r + dr) % rows, (c + dc) % cols) for dr, dc in Downwind.offsets]


@pytest.mark.parametrize("neighborhood", [Downwind, Torus])
@pytest.mark.parametrize(("reveal", "clues"), [("vanilla", "count"), ("ripple", "ranked")])
def test_a_lopsided_neighbourhood_equals_the_reference(neighborhood, reveal, clues):
    cells = list(product(range(6), range(7)))
    around = {cell: set(neighborhood().neighbors(*cell, 6, 7)) & set(cells) for cell in cells}
    rules = Rules("6x7/7", Mechanic(reveal, neighborhood=neighborhood, clues=clues, lives=8))
    for seed in range(8):
        order = np.random.default_rng(seed).permutation(42).tolist()
        arena = dealt_arena(rules, 1, seed)
        play(arena, order[0])
        game = ReferenceGame(around, [cells[i] for i in arena.layout(0).mines], reveal, clues, 8)
        assert game.count[cells[order[0]]] == 0
        for action in order:
            play(arena, action)
            game.click(cells[action])
            assert arena.observe(0).tolist() == game.view().tolist()


def encoding(encode):
    return type("Mine", (mineenv.ClueEncoding,), {"encode": staticmethod(encode)})


def test_floods_follow_true_counts_whatever_is_shown():
    arena = fixed_arena(1, 6, [(0, 3)], encoding(lambda count: 0 if count else 127))
    click(arena, 0, 0)
    assert views(arena)[0, 0].tolist() == [127, 127, 0, -1, -1, -1]
    assert not arena.rules.plain_counts


@pytest.mark.parametrize(
    ("offsets", "message"),
    [
        ((), "no list of offsets"),
        (None, "no list of offsets"),
        (iter([(0, 1)]), "no list of offsets"),
        ([(0, 0)], "may not be its own"),
        ([(0, 1), (1, 0), (0, 1)], r"lists \(0, 1\) twice"),
        ([(0.5, 1)], "must give .row, col. pairs"),
        ([(0.0, 1)], "must give .row, col. pairs"),
        ([1, 2], "must give .row, col. pairs"),
        (list(product(range(1, 9), repeat=2)), "up to 48"),
    ],
)
def test_bad_neighbourhoods(offsets, message):
    with pytest.raises(InputError, match=message):
        Rules(mechanic=type("Mine", (mineenv.Neighborhood,), {"offsets": offsets}))


@pytest.mark.parametrize("encode", [lambda n: n - 1, lambda n: 128, str, float, lambda n: 1 // n])
def test_bad_encodings(encode):
    with pytest.raises(InputError, match=r"Mine\.encode must return a whole number from 0 to 127"):
        Rules(mechanic=encoding(encode))


def test_a_part_in_the_wrong_place():
    with pytest.raises(InputError, match=r"Subclass mineenv\.ClueEncoding"):
        Mechanic(clues=Downwind)


def test_parts_from_a_file_take_options_and_are_told_apart_by_their_code(tmp_path):
    source = (
        "import mineenv\n"
        "class Capped(mineenv.ClueEncoding):\n"
        "    'Counts stop at a cap.'\n"
        "    def __init__(self, cap: int = 2): self.cap = cap\n"
        "    def encode(self, count): return min(count, self.cap)\n"
    )
    file = tmp_path / "capped.py"
    file.write_text(source)
    for spec in (f"{file}:Capped:cap=1,lives=2", f"vanilla:clues={file}:Capped:cap=1,lives=2"):
        mechanic = parse_mechanic(spec)
        assert (mechanic.clues.cap, mechanic.lives) == (1, 2)
        assert "Counts stop at a cap." in mechanic.describe()
        assert "def encode" in mechanic.source()
        again = parse_mechanic(mechanic_spec(mechanic))
        assert again == mechanic
    file.write_text(source.replace("min(", "max("))
    assert parse_mechanic(spec) != mechanic
