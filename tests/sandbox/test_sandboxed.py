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
from mineenv.support.errors import InputError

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
    ("source", "message"),
    [
        ("class Rule(", "not Python"),
        ("\0", "not Python"),
        ("x = " + "-" * 9000 + "1", "nested too deeply|not Python"),
        ("#" * 50_001, "Keep it to 50,000"),
        ("x = 1", "defines no class"),
        ("class Rule: pass", "no part of a mechanic"),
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


def test_a_copy_of_a_mixed_game_does_not_run_its_classes_again():
    behavior = sandboxed_part(SOURCES["behavior"], "Rule")
    mixed = dealt(Mechanic(trusted(SOURCES["reveal"]), behavior=behavior, lives=30))
    python = dealt(changed(mixed.rules.mechanic, behavior=trusted(SOURCES["behavior"])))
    assert played(mixed, 9) == played(python, 9)
    assert played(copy.deepcopy(mixed), seed=1) == played(python, seed=1)


IF_NEAR = "return sum(board.grid[a][b].is_mine for a, b in board.neighbors(r, c) if"


@pytest.mark.parametrize(
    ("body", "is_local"),
    [
        ("return sum(board.grid[a][b].adjacent_mines for a, b in board.neighbors(r, c))", True),
        ("return sum(board.grid[a][b].is_revealed for a, b in board.neighbors(r, c))", True),
        ("return sum(board.grid[b][a].is_revealed for a, b in board.neighbors(r, c))", False),
        ("r = 5 - r; return int(board.grid[r][c].is_revealed)", False),
        ("self.n = vars(self).get('n', 0) + 1; return self.n % 9", False),
        ("return board.flags_placed()", False),
        (f"{IF_NEAR} (a - r, b - c) in self.SIDES)\n SIDES = {{(0, 1), (1, 0)}}", True),
    ],
    ids=range(7),
)
def test_a_clue_that_is_not_asked_again_would_not_have_changed(body, is_local):
    source = "class Rule(InfoStrategy):\n symbols = range(60)\n def encode(self, board, r, c):\n  "
    part = sandboxed_part(source + body, "Rule")
    ours, python = (
        dealt(Mechanic(clues=clues, behavior="drifting", lives=9))
        for clues in (part, trusted(source + body))
    )
    assert (part.program.local_reads is not None) == is_local and played(ours) == played(python)


def test_a_clue_follows_the_notes_that_a_behavior_keeps_on_cells():
    clue = "class Rule(InfoStrategy):\n symbols = range(99)\n def encode(self, board, r, c):\n"
    clue += "  try: return board.grid[r][c].age\n  except: return 0"
    ages = "class Rule(MineBehavior):\n def on_post_action(self, board, game, action):\n"
    ages += "  for cell in board.cells: cell.age = game.player.moves"
    ours, python = (
        dealt(Mechanic(clues=make(clue), behavior=make(ages), lives=9))
        for make in (lambda source: sandboxed_part(source, "Rule"), trusted)
    )
    assert played(ours) == played(python)


def test_a_class_finds_no_note_of_an_earlier_game_on_a_cell():
    source = "class Rule(MineBehavior):\n def on_post_action(self, board, game, action):\n"
    source += "  vars(cell := board.grid[0][0]).setdefault('seen', []).append(0)\n"
    arena = dealt(
        Mechanic("single", behavior=trusted(source + "  game.player.health = len(cell.seen)"))
    )
    for game in range(3):
        arena.deal(0, 7, game)
        arena.move(0, 0)
        assert arena.status(0).lives == 1
