"""Sandboxed rules. The reference is the same source, which is ours, run by Python itself."""

import copy
import multiprocessing
import os
import pickle
import random
from collections import deque
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import mineenv
from mineenv import Mechanic, Rules
from mineenv.arena.arena import Arena
from mineenv.game.mechanic.mechanic import changed, needs_trust, parse_mechanic, user_parts
from mineenv.game.mechanic.sandboxed import sandboxed_part
from mineenv.game.mechanic.specs import mechanic_spec
from mineenv.sandbox import instance, runner
from mineenv.support.errors import InputError, RuleError

pytestmark = pytest.mark.quick

SOURCES = {
    "reveal": """
class Rule(RevealStrategy):
    '''Opens the cell, and those to its right.'''
    def reveal(self, board: "Board", r, c):
        opened, queue = [], deque([c])
        while queue and board.is_free(r, queue[0]):
            col = queue.popleft()
            board.grid[r][col].is_revealed = True
            opened.append((r, col))
            queue.append(col + 1)
        return opened
""",
    "behavior": """
import mineenv as me
class Rule(me.MineBehavior):
    def __init__(self, seed=None, chance=0.5):
        super().__init__(seed)
        self.chance, self.turns = chance, {}
    @property
    def turn(self):
        return len(self.turns)
    @staticmethod
    def pick(rng, cells):
        return rng.choice(cells)
    def on_post_action(self, board, game, action):
        self.turns[self.turn] = action["coords"]
        for mine in board.mines():
            if self._rng.random() < self.chance:
                board.move_mine(mine, self.pick(self._rng, board.neighbors(*mine)))
        board.recompute_adjacency()
        if self.turn % 3 == 0:
            action["newly_revealed"] += board.reveal(self.turn % 6, 2)
            board.toggle_flag(5, board.flags_placed() % 6)
        if action["hit_mine"] and game.player.metrics()["moves"] % 2:
            game.player.take_damage()
            board.reveal_mine(*board.mines()[0])
""",
    "goal": """
from mineenv import WinCondition as Goal
class Rule(Goal):
    def evaluate(self, board, game, action):
        rows = sum(all(c.is_revealed or c.is_mine for c in row) for row in board.grid)
        return "won" if rows > 3 or board.is_solved() else None
""",
    "clues": """
class Rule(InfoStrategy):
    def encode(self, board, r, c):
        above = [nr < r for nr, nc in board.neighbors(r, c) if board.grid[nr][nc].is_mine]
        return f"{sum(above)}/{len(above)}/{random.Random(self._seed + r).randrange(2)}"
""",
    "neighborhood": """
class Rule(Neighborhood):
    def offsets(self):
        return [(0, 1), (1, 0), (-1, -1), (0, -2)]
""",
}
OTHERS = [
    "class Rule(ClueEncoding):\n def encode(self, count): return min(count, 2)",
    "class Rule(Neighborhood):\n offsets = ((0, 1), (1, 1))",
    "class Rule(Neighborhood):\n def neighbors(s, r, c, rows, cols): return [(r, cols - 1 - c)]",
    """
class Rule(InfoStrategy):
    def encode(self, board, r, c):
        far = next((i for i, cell in enumerate(board.grid[r]) if cell.is_flagged), 7)
        sizes = {0: far, 1: board.offset((r, c), (0, 0))[0], 2: 9}
        del sizes[2]
        return far + max(sizes, key=sizes.get)
""",
    """
class Rule(MineBehavior):
    warns = True
    def on_post_action(self, board, game, action):
        board.warnings = {m for m in board.mines()[:2] if self._draw(action["coords"][0]) < 0.5}
""",
]


def trusted(source):
    bases = "RevealStrategy MineBehavior WinCondition InfoStrategy ClueEncoding Neighborhood"
    names = {name: getattr(mineenv, name) for name in bases.split()}
    names |= {"random": random, "deque": deque}
    exec(source, names)
    return names["Rule"]


def dealt(mechanic, size=1):
    arena = Arena(Rules("6x6/6", mechanic, "safe"), size)
    arena.deal(np.arange(size), 7, np.arange(size))
    return arena


def played(arena, turns=20, seed=0):
    rng, slots, seen = np.random.default_rng(seed), np.arange(arena.size), []
    for _ in range(turns):
        arena.move(slots, rng.integers(0, 44, (arena.size, 1)))
        texts = [arena.clue_text(0, cell) for cell in range(36)]
        seen.append((arena.observe(slots).tolist(), np.array(arena.status(slots)).tolist(), texts))
    return seen


def behavior(*lines):
    head = "class Rule(MineBehavior):\n def on_post_action(self, board, game, action):\n  "
    return sandboxed_part(head + "\n  ".join(lines), "Rule")


@pytest.mark.parametrize("source", [*SOURCES.values(), *OTHERS], ids=range(10))
def test_a_rule_plays_as_it_does_in_python(source):
    ours, python = (
        changed(parse_mechanic(part), lives=4)
        for part in (sandboxed_part(source, "Rule"), trusted(source))
    )
    assert played(dealt(ours, 2)) == played(dealt(python, 2))
    assert parse_mechanic(mechanic_spec(ours)) == ours


def test_all_five_kinds_together_on_many_boards():
    size = 9
    ours = Mechanic(**{k: sandboxed_part(v, "Rule") for k, v in SOURCES.items()}, lives=5)
    python = Mechanic(**{k: trusted(v) for k, v in SOURCES.items()}, lives=5)
    assert played(dealt(ours, size), 8) == played(dealt(python, size), 8)


def test_copies_pickles_and_threads_carry_on_with_the_rules_state():
    arena = dealt(Mechanic(behavior=sandboxed_part(SOURCES["behavior"], "Rule"), lives=30))
    played(arena, 4)
    twins = [copy.deepcopy(arena), pickle.loads(pickle.dumps(arena))]
    expected = played(arena, seed=1)
    assert expected[0] != expected[-1]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda twin: played(twin, seed=1), twins)) == [expected] * 2


@pytest.mark.parametrize("draw", ["random.random()", "random.Random().random()"])
def test_unseeded_randomness_follows_the_games_seed(draw):
    mechanic = Mechanic("single", behavior=behavior(f"game.player.health = 2 + int({draw} * 9999)"))
    lives = []
    for _ in range(2):
        arena = dealt(mechanic, 3)
        arena.move(np.arange(3), np.zeros((3, 1), np.int64))
        lives.append(arena.status(np.arange(3)).lives.tolist())
    assert lives[0] == lives[1] and len(set(lives[0])) == 3


@pytest.mark.parametrize(
    ("setup", "count"),
    [
        ("SEEN = []", "SEEN.append(1); n = len(SEEN)"),
        ("SEEN = []", "alias = SEEN; alias += [1]; n = len(SEEN)"),
        ("SEEN = [[0]]", "rows = list(SEEN); rows[0][0] += 1; n = SEEN[0][0]"),
        ("def f(seen={}):\n seen[len(seen)] = 0\n return len(seen)", "n = f()"),
        ("SEEN = []\nf = lambda: SEEN.append(1)", "f(); n = len(SEEN)"),
        ("n = 0", "global n; n += 1"),
        ("", "n = Rule.n = Rule.n + 1"),
    ],
)
def test_no_state_passes_between_games(setup, count):
    source = f"{setup}\nclass Rule(MineBehavior):\n n = 0\n def on_post_action(s, b, game, a):\n"
    rule = sandboxed_part(f"{source}  {count}; game.player.health = n", "Rule")
    arena = dealt(Mechanic("single", behavior=rule), 2)
    arena.move(np.arange(2), np.zeros((2, 1), np.int64))
    assert arena.status(np.arange(2)).lives.tolist() == [1, 1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("while True: pass", "ran for over .* s in one call"),
        ("x = 'a' * 10**10", "needed over 128 MB"),
        ("self.on_post_action(board, game, action)", "calls deep"),
        ("open(PATH).read()", "reached for a file"),
        ("import enum", "Python that the sandbox lacks"),
        ("import heapq; heapq.merge([])", "sandbox lacks.*module 'heapq'"),
        ("self.__dict__", "Python that the sandbox lacks"),
        ("vars(self)", "Python that the sandbox lacks"),
        ("board.no_such_thing()", r"failed with AttributeError.*\(line 3\)"),
        ("raise ValueError('a\\nb\\x1b[0m')", "failed with ValueError"),
        ("board.grid[0][0].adjacent_mines = 'x'", "gave 'x' in place of"),
        ("game.player.health = 10**5000", "in place of a small whole number"),
        ("action['newly_revealed'].append(self)", "gave an object in place of"),
    ],
)
def test_a_bad_rule_stops_with_one_line_that_names_it(line, message, monkeypatch, tmp_path):
    monkeypatch.setattr(instance, "SECONDS_A_CALL", 0.2)
    (file := tmp_path / "note.txt").write_text("kept outside")
    arena = dealt(Mechanic("single", behavior=behavior(line.replace("PATH", repr(str(file))))))
    with pytest.raises(RuleError, match=f"^Rule Rule .*{message}") as error:
        arena.move(0, 0)
    assert str(error.value).isprintable()
    dealt(Mechanic(behavior=behavior("print('unharmed')"))).move(0, 0)


def test_a_game_has_a_budget(monkeypatch):
    monkeypatch.setattr(runner, "SECONDS_A_SESSION", 0.01)
    arena = dealt(Mechanic("single", behavior=behavior("sum(range(200_000))"), lives=9))
    with pytest.raises(RuleError, match="in one game"):
        played(arena, 60)


def test_a_behavior_cannot_swallow_the_failure_of_the_reveal_rule():
    source = "class Picky(RevealStrategy):\n def reveal(s, b, r, c):\n  assert r == 0\n"
    reveal = sandboxed_part(source + "  b.grid[r][c].is_revealed = True", "Picky")
    swallow = behavior("for c in range(6):", " try: board.reveal(3, c)", " except Exception: pass")
    with pytest.raises(RuleError, match="Rule Picky failed"):
        dealt(Mechanic(reveal, behavior=swallow)).move(0, 0)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("class Rule(", "not Python"),
        ("\0", "not Python"),
        ("x = " + "-" * 9000 + "1", "nested too deeply|not Python"),
        ("#" * 50_001, "Keep it to 50,000"),
        ("x = 1", "defines no class"),
        ("class Rule(Rule): pass", "no part of a mechanic"),
        ("class Rule(WinCondition): pass", "with no evaluate"),
    ],
    ids=range(7),
)
def test_a_wrong_source_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        sandboxed_part(source, "Rule")


def test_a_part_is_data():
    def mechanic(source=SOURCES["behavior"], **options):
        reveal = sandboxed_part(SOURCES["reveal"], "Rule")
        return Mechanic(reveal, behavior=sandboxed_part(source, "Rule", options))

    ours = mechanic(chance="0.25")
    assert ours.name == "Rule:reveal=Rule,chance=0.25"
    assert parse_mechanic(mechanic_spec(ours)) == ours == mechanic(chance=0.25) != mechanic()
    assert mechanic("\ufeff" + SOURCES["behavior"].replace("\n", "\r\n")) == mechanic(chance=0.5)
    assert mechanic(SOURCES["behavior"].replace("% 3", "% 4")) != mechanic()
    assert SOURCES["reveal"] in ours.source() and "those to its right" in ours.describe()
    assert user_parts(ours) and not needs_trust(ours)
    assert needs_trust(Mechanic(ours.reveal, goal=trusted(SOURCES["goal"])))
    assert ours.traits.mines_move and not Mechanic(ours.reveal).traits.mines_move
    with pytest.raises(InputError, match="Did you mean 'chance'"):
        mechanic(chanse=1)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_and_its_parent_both_carry_on():
    parts = {key: sandboxed_part(SOURCES[key], "Rule") for key in ("reveal", "behavior")}
    arena = dealt(Mechanic(**parts, lives=30))
    played(arena, 2)
    context = multiprocessing.get_context("fork")
    results = context.Queue()
    child = context.Process(target=lambda: results.put(played(arena)), daemon=True)
    child.start()
    assert results.get(timeout=60) == played(arena)
    child.join()


@pytest.mark.parametrize(
    "body",
    [
        "return sum(board.grid[a][b].is_mine for a, b in board.neighbors(r, c))",
        "return sum(board.grid[a][b].adjacent_mines for a, b in board.neighbors(r, c))",
        "return sum(board.grid[a][b].is_revealed for a, b in board.neighbors(r, c))",
        "r = 5 - r; return int(board.grid[r][c].is_mine)",
        "other = board; return len(other.mines()[0]) + other.mines()[0][1]",
        "return board.flags_placed()",
    ],
    ids=range(6),
)
def test_a_clue_that_is_not_asked_again_would_not_have_changed(body):
    source = "class Rule(InfoStrategy):\n symbols = range(60)\n def encode(self, board, r, c):\n  "
    source += body
    ours, python = (
        dealt(Mechanic(clues=clues, behavior="drifting", lives=9))
        for clues in (sandboxed_part(source, "Rule"), trusted(source))
    )
    assert played(ours) == played(python)
