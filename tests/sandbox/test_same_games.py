"""One source plays one game. The reference is the same source, which is ours, run as a class."""

import ast
import json
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import mineenv
from mineenv import Mechanic, Rules
from mineenv.arena.arena import Arena
from mineenv.game.mechanic.mechanic import parse_mechanic
from mineenv.game.mechanic.record import slot_of
from mineenv.game.mechanic.sandboxed import run_beside, sandboxed_part, taken_as_written
from mineenv.game.mechanic.sandboxed.reading import answers
from mineenv.game.mechanic.slots import SLOTS
from mineenv.sandbox import MODULES
from mineenv.storage.manifest import FILE_NAME
from mineenv.support.errors import RuleError

SUPPORT = Path(__file__).parents[1] / "support"
EVERYDAY = SUPPORT / "everyday_rules.py"
RULES = [
    pytest.param(file, node.name, id=node.name)
    for file in sorted([*SUPPORT.glob("*rules.py"), SUPPORT / "variants.py"])
    for node in ast.parse(file.read_text("utf-8")).body
    if isinstance(node, ast.ClassDef) and any("mineenv." in ast.unparse(b) for b in node.bases)
    if "numpy" not in file.read_text("utf-8") and node.name != "Dawdles"  # which needs a clock
]


def games(mechanic, size=4, turns=40):
    """All that is seen in seeded games of random clicks and flags, up to a rule's failure."""
    arena, slots = Arena(Rules("6x7/6", mechanic, "safe"), size), np.arange(size)
    arena.deal(slots, 7, slots)
    rng, seen = np.random.default_rng(0), [arena.rules.symbols]
    try:
        for _ in range(turns):
            arena.move(slots, rng.integers(-1, 60, (size, 2)))
            seen += [arena.observe(slots).tolist(), np.array(arena.status(slots)).tolist()]
            seen += [arena.unlisted_texts(0), arena.layout(0).mines.tolist()]
    except RuleError as error:
        seen.append(str(error).split(" (")[:2])  # but for the place of the source
    return seen


@pytest.mark.parametrize(("file", "name"), RULES)
def test_every_test_rule_plays_the_same_games_as_a_class_and_in_a_file(file, name):
    part = sandboxed_part(file.read_text("utf-8"), name)
    in_file = Mechanic(**{slot_of(part): part}, lives=5)
    assert games(in_file) == games(parse_mechanic(f"{file}:{name}:lives=5"))


@pytest.mark.parametrize("key", ["reveal", "clues", "behavior"])
def test_every_built_in_part_plays_beside_a_rule_in_a_file(key):
    goal = sandboxed_part(EVERYDAY.read_text("utf-8"), "FiveFlags")
    for name in SLOTS[key].built_in:
        ours, python = (
            Mechanic(**{key: name}, goal=each, lives=5) for each in (goal, f"{EVERYDAY}:FiveFlags")
        )
        assert Rules("6x7/6", ours)._plain_games.sandbox
        assert games(ours, 1, 15) == games(python, 1, 15), name


@pytest.mark.parametrize(
    "in_file", [["reveal"], ["clues"], ["behavior"], ["goal"], ["reveal", "behavior"]], ids="+".join
)
def test_a_mechanic_may_mix_files_and_classes(in_file):
    names = {"reveal": "QueueFlood", "clues": "Tired", "behavior": "Streak", "goal": "FiveFlags"}
    classes = {key: f"{EVERYDAY}:{name}" for key, name in names.items()}
    files = {key: sandboxed_part(EVERYDAY.read_text("utf-8"), names[key]) for key in in_file}
    mixed, python = (Mechanic(**parts, lives=5) for parts in (classes | files, classes))
    assert games(mixed, 2) == games(python, 2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("key", "name"), [("reveal", "QueueFlood"), ("reveal", "Downhill"), ("behavior", "Streak")]
)
def test_a_run_scores_a_file_as_it_does_the_class(tmp_path, key, name):
    source = json.dumps(EVERYDAY.read_text("utf-8"))
    (file := tmp_path / "rule.toml").write_text(f'[{key}]\nclass = "{name}"\nsource = {source}')
    in_file, as_class = (
        mineenv.evaluate(["random", "pafg"], [spec], boards=["beginner"], games=40, jobs=1)
        for spec in (str(file), f"{EVERYDAY}:{name}")
    )
    columns = ["agent", "game", "outcome", "progress", "clicks"]
    assert in_file[columns].equals(as_class[columns])


def test_what_a_class_declares_holds_in_a_file():
    goal = sandboxed_part(EVERYDAY.read_text("utf-8"), "FiveFlags")
    env = gym.make("mineenv/Minesweeper-v0", board="beginner", mechanic=Mechanic(goal=goal))
    assert env.action_space == gym.spaces.Discrete(162)
    source = """
class Rule(WinCondition):
    def evaluate(self, board, game, action): pass
    def obstacle(self, config, most_moves): return f"{config.rows} rows are too few."
"""
    with pytest.raises(mineenv.InputError, match="9 rows are too few"):
        Rules("beginner", sandboxed_part(source, "Rule"))


def test_a_reveal_rule_in_a_file_may_move_mines_unannounced():
    source = """
def shift(board): board.move_mine(board.mines()[0], (5, 6))
class Still(RevealStrategy):
    def reveal(self, board, r, c): board.grid[r][c].is_revealed = True
class Shifts(Still):
    def reveal(self, board, r, c): super().reveal(board, r, c), shift(board)
"""
    assert not sandboxed_part(source, "Still").moves_mines
    assert 41 in games(Mechanic(sandboxed_part(source, "Shifts"), lives=5))[-1]


def test_a_dataclass_takes_its_fields_as_options():
    source = """
import dataclasses
@dataclasses.dataclass
class Rule(ClueEncoding):
    cap: int = 2
    def encode(self, count): return min(count, self.cap)
"""
    assert sandboxed_part(source, "Rule", {"cap": "3"}).encode(8) == 3


HEAD = """
import enum, functools, heapq, random, statistics, typing, warnings
from collections import Counter, OrderedDict, namedtuple
from dataclasses import asdict, dataclass
from fractions import Fraction
import mineenv
class Odd:
    def __init__(self): self.__x = 1
    def __bool__(self): return False
    def __len__(self): return 3
    def __iadd__(self, other): return "added"
    def __ne__(self, other): return "unequal"
class A:
    def path(self): return "A"
class B(A):
    def path(self): return "B" + super().path()
class C(A):
    def path(self): return "C" + super().path()
class D(B, C): pass
@dataclass(order=True)
class Point:
    row: "int"
@dataclass(order=True)
class Marked(Point):
    mark: int = 2
class Way(enum.Flag):
    UP, DOWN = 1, 2
class Pair(typing.NamedTuple):
    a: int
    b: int = 5
@functools.cache
def depth(n): return n and 1 + depth(n - 1)
class Rule(mineenv.MineBehavior):
    def on_post_action(self, board, game, action): pass
    def answers(self):
        q, odd, heap = [1], Odd(), [Point(2), Point(1)]
        q.extend(x for x in [2, 2, 1] if x not in q)
        facts = [q, bool(odd), len(odd), odd != odd, vars(odd), D().path(), asdict(Marked(1))]
        odd += 1
        heapq.heapify(heap)
        facts += [odd, heap, Way.UP | Way.DOWN, Pair(1), namedtuple("N", "x")(1), depth(300)]
        facts += [sorted([1, 3, 2], key=functools.cmp_to_key(lambda a, b: b - a))]
        facts += [functools.wraps(depth)(lambda: 0).__name__, Counter("abb").most_common(1)]
        facts += [hash((1, -1, (2**70, True))), hash(-(2**62)), hash(Pair(2**63)), hash(())]
        facts += [random.Random(s).sample(range(99), 3) for s in (2**70, "text", hash((1, 2)))]
        facts += [statistics.median([1, 4]), statistics.stdev([1, 2, 4]), Fraction(1, 3) * 6]
        facts += [list(OrderedDict(a=1)), functools.singledispatch(abs)(-1), 7**400 % 1001]
        return [repr(each) for each in facts]
"""


@pytest.mark.quick
def test_idioms_give_what_python_gives():
    names = {"__name__": "builtins"}
    exec(HEAD, names)
    ours = run_beside(sandboxed_part(HEAD, "Rule"), answers, "answers", [[]])
    assert ours == [names["Rule"]().answers()]


@pytest.mark.quick
def test_the_listed_modules_are_there_and_in_the_manual():
    sandboxed_part(f"import {', '.join(MODULES)}\nprint(1)\nwarned = 1 is 1\n{HEAD}", "Rule")
    manual = (SUPPORT.parents[1] / "docs/reference/mechanic-files.md").read_text("utf-8")
    assert [name for name in MODULES if f"`{name}`" not in manual] == []


STILL = """
class Rule(MineBehavior):
    def on_post_action(self, board, game, action): game.player.health += game.player.moves == 3
"""


def test_no_guess_takes_a_files_behavior_at_its_word():
    assert Mechanic(behavior=sandboxed_part(STILL, "Rule"), no_guess=True).no_guess
    moving = sandboxed_part(f"{STILL}    def shift(self, b): b.move_mine((0, 0), (1, 1))", "Rule")
    with pytest.raises(mineenv.InputError, match="where mines move"):
        Mechanic(behavior=moving, no_guess=True)


@pytest.mark.slow
def test_a_run_of_the_old_sandbox_grows_as_it_began(tmp_path):
    def clicks(behavior, games, out=None):
        mechanic = Mechanic(behavior=behavior)
        return mineenv.evaluate("pafg", mechanic, games=games, jobs=1, out=out)["clicks"].tolist()

    rule = sandboxed_part(STILL, "Rule")
    clicks(still := taken_as_written(rule), 2, tmp_path)
    manifest = json.loads((file := tmp_path / FILE_NAME).read_text("utf-8"))
    manifest["invocations"][0]["versions"]["pydantic-monty"] = "1.7"
    file.write_text(json.dumps(manifest), "utf-8")
    assert clicks(rule, 20, tmp_path) == clicks(still, 20)
