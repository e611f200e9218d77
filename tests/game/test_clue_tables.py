"""A clue's table says what the clue does, and a clue that mines alone do not decide has none."""

import copy
import functools
import itertools
import logging
import pickle
import random
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from mineenv import InfoStrategy, InputError, Mechanic, Rules
from mineenv.game.learning.diagrams import Diagrams, is_well_formed
from mineenv.game.mechanic.sandboxed import sandboxed_part
from mineenv.game.plain.board import PlainBoard
from mineenv.game.plain_games import shape_of
from mineenv.game.rules import (
    as_first_coded,
    check_texts_have_codes,
    clue_table,
    clue_texts,
    why_no_table,
)
from support import variants
from support.variants import RING, VARIANTS, Mask, Multiple, has_mine

WEIGHTS = np.array([[1, 2, 1], [3, 0, 3], [1, 2, 1]])
CALLS = []
RUNS = {}
TICKS = itertools.count()


def clue(encode, **members):
    return type("Clue", (InfoStrategy,), {"encode": encode, "__module__": __name__, **members})


def count(board, r, c):
    return board.grid[r][c].adjacent_mines


@functools.cache
def ring_of(r, c):
    return [(r + a, c + b) for a, b in RING]


@functools.cache
def notes():
    return []


def nearest_in_row(self, board, r, c):
    """Which cell it reads next depends on what it found."""
    order = range(board.config.cols) if has_mine(board, r - 1, c) else range(5, -1, -1)
    return next((abs(col - c) for col in order if board.grid[r][col].is_mine), "-")


def first_mine_beside(self, board, r, c):
    """It would fail if the count and the cells could disagree."""
    if not count(board, r, c):
        return ""
    return str([cell for cell in board.neighbors(r, c) if cell in board.mines()][0][0] - r)  # noqa: RUF015


def search_for_ever(self, board, r, c):
    cells = board.config.rows * board.config.cols
    places = (divmod(n % cells, board.config.cols) for n in itertools.count())
    return next(a for a, b in places if board.grid[a][b].is_mine)


@dataclass
class Capped(InfoStrategy):
    """A count with a ceiling."""

    most: int = 2

    @functools.cached_property
    def shown(self):
        return [min(n, self.most) for n in range(9)]

    def encode(self, board, r, c):
        return self.shown[count(board, r, c)]


class KeepsRings(InfoStrategy):
    def __init__(self):
        self.rings = {}

    def encode(self, board, r, c):
        if (r, c) not in self.rings:
            self.rings[r, c] = board.neighbors(r, c)[::2]
        return sum(board.grid[a][b].is_mine for a, b in self.rings[r, c])


def with_notes(encode):
    return clue(encode, notes={})


class KeepsItsSeed(Multiple):
    def __init__(self, seed=None):
        super().__init__(seed)
        self.rng = random.Random(seed)


class DrawsOnce(InfoStrategy):
    def __init__(self, seed=None):
        self.lies = random.Random(seed).random() < 0.001

    def encode(self, board, r, c):
        return count(board, r, c) + self.lies


class DrawsUnseeded(DrawsOnce):
    def __init__(self, seed=None):
        self.lies = random.random() < 0.001


class LiesLate(InfoStrategy):
    calls = 0

    def encode(self, board, r, c):
        self.calls += 1
        return count(board, r, c) + (self.calls > 10**9)


class CountsOnClass(InfoStrategy):
    eights = 0

    def encode(self, board, r, c):
        type(self).eights += count(board, r, c) == 8
        return count(board, r, c)


def with_closure():
    odd = False

    def encode(self, board, r, c):
        nonlocal odd
        odd = not odd
        return count(board, r, c)

    return clue(encode)


class Lazy(InfoStrategy):
    def encode(self, board, r, c):
        if not hasattr(self, "weights"):
            self.weights = np.arange(board.config.cols) % 2
        self.board, self.total = board, 0
        for a, b in board.neighbors(r, c):
            self.total += self.weights[b] * self.board.grid[a][b].is_mine
        logging.getLogger(__name__).debug("%s", self.total)
        return self.total


class LazyAndLate(Lazy):
    def encode(self, board, r, c):
        if count(board, r, c) == 8:
            CALLS.append(1)
        return super().encode(board, r, c)


class KeepsEachClue(InfoStrategy):
    def __init__(self):
        self.shown = {}

    def encode(self, board, r, c):
        return self.shown.setdefault((r, c), count(board, r, c))


class KeepsEachRow(KeepsEachClue):
    def encode(self, board, r, c):
        return self.shown.setdefault(r, count(board, r, c))


class RemembersLast(InfoStrategy):
    last = 0

    def encode(self, board, r, c):
        lies, self.last = self.last == 8, count(board, r, c)
        return self.last + lies


class DrawsElsewhere(DrawsOnce):
    def __init__(self, seed=None):
        self.lies = random.Random().randrange(9)


class ChecksItsSeed(DrawsOnce):
    def __init__(self, seed=None):
        self.lies = isinstance(seed, int) and seed % 1000 == 0


def by_set_of_mines(self, board, r, c):
    mines = set(board.mines())
    return ((r, c + 2) in mines) + 2 * len(set(board.neighbors(r, c)) & mines)


def swallows_errors(self, board, r, c):
    try:
        return board.flags_placed()
    except BaseException:
        return 0


EXACT = [
    *VARIANTS,
    Mask,
    Capped,
    KeepsItsSeed,
    KeepsRings,
    KeepsEachClue,
    Lazy,
    clue(by_set_of_mines),
    clue(lambda self, b, r, c: RUNS.setdefault(count(b, r, c), count(b, r, c) // 2)),
    clue(lambda self, b, r, c, seen={}: seen.setdefault(r, r % 2) + count(b, r, c)),
    with_notes(lambda self, b, r, c: self.notes.get(r, count(b, r, c)) + len(self.notes)),
    clue(nearest_in_row),
    clue(first_mine_beside),
    clue(search_for_ever),
    clue(lambda self, b, r, c: sum(has_mine(b, *cell) for cell in ring_of(r, c))),
    clue(
        lambda self, b, r, c: sum(
            WEIGHTS[a + 1, d + 1] * has_mine(b, r + a, c + d) for a, d in RING
        )
    ),
    clue(lambda self, b, r, c: f"{count(b, r, c)}/{count(b, r - 1, c)}"),
    clue(lambda self, b, r, c: "odd" if (r + c) % 2 else count(b, r, c)),
    *("count", "parity", "split", "distance", "direction"),
]


def looked_up(rules, cell, is_mine):
    table = clue_table(rules)
    at, last = table.root[cell], -1
    while at >= 0:
        position = table.nodes[at, 0]
        assert position > last and table.root[cell] <= at < table.end[cell]
        other = table.scope[table.scope_start[cell] + position]
        assert cell in table.readers[table.reader_start[other] : table.reader_start[other + 1]]
        at, last = table.nodes[at, 1 + is_mine[other]], position
    return clue_texts(rules)[~at], table.code[~at]


@pytest.mark.parametrize("clues", EXACT)
def test_a_table_shows_what_the_clue_does(clues):
    rng = np.random.default_rng(0)
    rules = Rules("5x6/9", Mechanic(clues=clues, wrap=isinstance(clues, str)), "any")
    assert why_no_table(rules) is None
    for _ in range(20):
        is_mine = (rng.permutation(30) < 9).astype(int)
        board = PlainBoard(shape_of(rules), np.flatnonzero(is_mine).tolist())
        part = copy.deepcopy(rules.mechanic.clues)
        for cell in np.flatnonzero(is_mine == 0).tolist():
            text, code = looked_up(rules, cell, is_mine)
            assert text == str(part.clue_at(board, *divmod(cell, 6)))
            assert rules.symbols[code] == text or clues is Mask


@pytest.mark.parametrize(
    ("clues", "reason"),
    [
        ("noisy", "random"),
        ("ranked", "changes with play"),
        (DrawsOnce, "random"),
        (DrawsUnseeded, "random"),
        (clue(lambda self, b, r, c: count(b, r, c) + (self._rng.random() < 1e-9)), "random"),
        (clue(lambda self, b, r, c: count(b, r, c) + (self._draw(r) < 1e-9)), "random"),
        (clue(lambda self, b, r, c: count(b, r, c) + (self._seed == 12345)), "random"),
        (clue(lambda self, b, r, c: count(b, r, c) + (random.random() < 1e-9)), "random"),
        (clue(lambda self, b, r, c: count(b, r, c) + (np.random.rand() < 1e-9)), "random"),
        (clue(lambda self, b, r, c: count(b, r, c) + (time.time() < 0)), "module time"),
        (clue(lambda self, b, r, c: count(b, r, c) + (next(TICKS) > 10**9)), "uses a count"),
        (clue(lambda self, b, r, c: CALLS.append(1) or 0), "state"),
        (clue(lambda self, b, r, c: notes().append(1) or 0), "state"),
        (clue(lambda self, b, r, c, seen={}: seen.setdefault((r, c), count(b, r, c))), "state"),
        (LazyAndLate, "state"),
        (KeepsEachRow, "state"),
        (RemembersLast, "state"),
        (ChecksItsSeed, "random"),
        (DrawsElsewhere, "not always show the same"),
        (LiesLate, "state"),
        (with_notes(lambda self, b, r, c: self.notes.setdefault((r, c), count(b, r, c))), "state"),
        (with_notes(lambda self, b, r, c: self.notes.setdefault(0, r)), "state"),
        (with_notes(lambda self, b, r, c: self.notes.setdefault(r, 0) + len(self.notes)), "state"),
        (
            with_notes(lambda self, b, r, c: (r in self.notes) + self.notes.setdefault(r, 0)),
            "state",
        ),
        (
            with_notes(lambda self, b, r, c: (0 in self.notes) * self.notes.setdefault(r, 0)),
            "state",
        ),
        (with_notes(lambda self, b, r, c: self.notes.setdefault(r, []).append(1) or 0), "state"),
        (CountsOnClass, "state"),
        (with_closure(), "state"),
        (
            clue(lambda self, b, r, c: int(count(b, r, c) == 7 and b.grid[0][0].is_flagged)),
            "flagged",
        ),
        (clue(lambda self, b, r, c: int(b.grid[r - 1][c].is_revealed)), "is_revealed"),
        (clue(swallows_errors), "flags_placed"),
        (clue(lambda self, b, r, c: 8 // (8 - count(b, r, c))), "ZeroDivisionError"),
        (clue(lambda self, b, r, c: sum(a == r for a, _ in b.mines())), "too many cases"),
    ],
)
def test_a_clue_that_mines_alone_do_not_decide_has_no_table(clues, reason):
    rules = Rules("6x6/6", Mechanic(clues=clues))
    assert clue_table(rules) is None
    assert reason in why_no_table(rules)


def test_learning_leaves_a_module_as_it_was_and_keeps_no_clue_of_mines_that_move():
    assert clue_table(Rules("6x6/6", Mechanic(clues=clue(by_set_of_mines)))) is not None
    assert "set" not in globals() and type(RUNS) is dict
    beside = clue(lambda self, b, r, c: self.own.setdefault(c + 9 * r, int(has_mine(b, r, 0))))
    beside.__init__ = lambda self: setattr(self, "own", {})
    assert why_no_table(Rules("6x6/6", Mechanic(clues=beside))) is None
    assert "state" in why_no_table(Rules("6x6/6", Mechanic(clues=beside, behavior="drifting")))


def test_a_clue_is_learnt_before_it_is_sent_to_a_worker(monkeypatch):
    sent = pickle.dumps(Rules("4x4/3", Mechanic(clues=Multiple)))
    monkeypatch.setattr(Multiple, "encode", None)
    assert pickle.loads(sent).symbols == tuple(map(str, range(13)))


def test_a_text_that_probing_never_meets_gets_a_spare_code_and_moves_no_other():
    def encode(self, board, r, c):
        return (
            "all" if (r, c, count(board, r, c)) == (3, 3, 8) else f"({min(count(board, r, c), 2)})"
        )

    rules = Rules("9x9/8", Mechanic(clues=clue(encode)))
    assert rules.symbols == ("(0)", "(1)", "(2)", "all")
    assert as_first_coded(rules, np.array([-1, 2, 3], np.int8)).tolist() == [-1, 2, 127]
    check_texts_have_codes(rules)


def test_more_texts_than_codes_are_refused_whether_or_not_there_is_a_table():
    noisy = clue(lambda self, board, r, c: self._rng.randrange(200))
    for clues in (Mask, noisy):
        with pytest.raises(InputError, match="more texts than the 127 codes"):
            check_texts_have_codes(Rules("6x6/12", Mechanic(clues=clues)))


@pytest.mark.parametrize("clues", VARIANTS)
def test_a_clue_in_a_file_has_the_table_of_its_class(clues):
    in_file = sandboxed_part(Path(variants.__file__).read_text(), clues.__name__)
    ours, theirs = (Rules("4x5/4", Mechanic(clues=each)) for each in (clues, in_file))
    assert why_no_table(theirs) is None
    assert clue_texts(ours) == clue_texts(theirs) and ours.symbols == theirs.symbols
    assert all(map(np.array_equal, clue_table(ours), clue_table(theirs)))


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("self.weights[count] + near(r)", None),
        ("count + (random.random() < 1e-9)", "random"),
        ("count + (self.rng.random() < 1e-9)", "random"),
        ("CALLS.append(1) or count", "state"),
        ("HALVES.setdefault(count, count // 2) + ((r, c + 1) in set(board.mines()))", None),
    ],
)
def test_a_clue_in_a_file_is_held_to_the_same_terms(body, reason):
    source = f"""
import dataclasses, functools, random
CALLS, HALVES = [], {{}}
@functools.cache
def near(r): return r % 2
@dataclasses.dataclass
class Weights:
    each: tuple = tuple(range(9))
    def __getitem__(self, count): return self.each[count]
class Rule(InfoStrategy):
    rng: random.Random
    def __init__(self, seed=None):
        self.rng, self.weights = random.Random(seed), Weights()
    def encode(self, board, r, c):
        count = board.grid[r][c].adjacent_mines
        return {body}
"""
    found = why_no_table(Rules("4x4/3", Mechanic(clues=sandboxed_part(source, "Rule"))))
    assert reason in found if reason else found is None


@pytest.mark.parametrize("place", ["module", "constructor"])
@pytest.mark.parametrize(("source", "is_exact"), [("random", False), ("random.Random(4)", True)])
def test_a_file_that_draws_as_it_starts_is_another_rule_in_each_game(place, source, is_exact):
    draw = f"{source}.random() < 0.001"
    text = f"""
import random
LIES = {draw if place == "module" else False}
class Rule(InfoStrategy):
    def __init__(self):
        self.lies = LIES if {place == "module"} else {draw}
    def encode(self, board, r, c):
        return board.grid[r][c].adjacent_mines + self.lies
"""
    rules = Rules("4x4/3", Mechanic(clues=sandboxed_part(text, "Rule")))
    assert (why_no_table(rules) is None) == is_exact


def test_diagrams_from_the_sandbox_cannot_lead_compiled_code_astray():
    good = Diagrams(["0", "1"], [[(0, 1, -2), (1, -1, -2)]], [0, -1, -1], [[1, 2], [], []])
    assert is_well_formed(good, 3)
    for change in (
        {"texts": ["0"]},
        {"shapes": [[(0, 0, -2), (1, -1, -2)]]},
        {"shapes": [[(0, 2, -2), (1, -1, -2)]]},
        {"shapes": [[]]},
        {"roots": [1, -1, -1]},
        {"roots": [0, -3, -1]},
        *({"scopes": [scope, [], []]} for scope in ([1], [1, 1], [0, 1], [1, 3], [-1, 1])),
    ):
        assert not is_well_formed(good._replace(**change), 3)
