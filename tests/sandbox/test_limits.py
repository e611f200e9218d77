"""Faulty rules, each in a sandbox that the test sets up."""

import os
import shutil

import numpy as np
import pytest

from mineenv import Mechanic, Rules
from mineenv.arena.arena import Arena
from mineenv.game.mechanic.sandboxed import sandboxed_part
from mineenv.sandbox import build, instance, runner
from mineenv.support.errors import RuleError

pytestmark = pytest.mark.quick


def behavior(line, setup=""):
    head = f"{setup}\nclass Rule(MineBehavior):\n n = 0\n"
    return sandboxed_part(
        f"{head} def on_post_action(self, board, game, action):\n  {line}", "Rule"
    )


def dealt(size=1, reveal="single", **parts):
    arena = Arena(Rules("6x6/6", Mechanic(reveal, **parts), "zero"), size)
    arena.deal(np.arange(size), 7, np.arange(size))
    return arena


def click_all(arena, cell):
    slots = np.arange(arena.size)
    arena.move(slots, np.full((arena.size, 1), cell))
    return arena.status(slots).lives.tolist()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("while True: pass", "too long in one call"),
        ("x = [bytearray(10**6) for _ in range(200)]", r"more memory .*\(line 5\)"),
        ("self.on_post_action(board, game, action)", "RecursionError"),
        ("import functools; f = functools.cache(lambda: f()); f()", "calls deep|RecursionError"),
        ("open(PATH).read()", "reached for a file"),
        ("import time; time.time()", "reached for the clock"),
        ("import numpy", "No module named 'numpy'"),
        ("board.no_such_thing()", r"failed with AttributeError.*\(line 5\)"),
        ("raise ValueError('a\\nb\\x1b[0m')", "failed with ValueError"),
        ("raise KeyboardInterrupt", "failed with KeyboardInterrupt"),
        ("board.grid[0][0].adjacent_mines = 'x'", "set adjacent_mines to 'x'"),
        ("game.player.health = 10**50", "small whole number"),
        ("board.warnings = {(9, 9)}", "off the board"),
        ("board._tally[1] = 29", "corrupted"),
        ("board._tally[0] = 1", "corrupted"),
        ("board._changed.clear()", "corrupted"),
        ("game.player.moves = 'many'", "corrupted"),
        ("del board.grid[0][0].is_mine", r"cannot lose its is_mine \(line 5\)"),
        ("board.cells = None", "failed with TypeError"),
        ("import sys; sys.modules['mineenv.game.plain.game'].LOST = 4; board.cells = ()", "failed"),
        ("board._tally[1] = board._tally[0]", "corrupted"),
    ],
)
def test_a_bad_rule_stops_with_one_line_that_names_it(line, message, monkeypatch, tmp_path):
    monkeypatch.setattr(instance, "SECONDS_A_CALL", 0.1)
    (file := tmp_path / "note.txt").write_text("kept outside")
    with pytest.raises(RuleError, match=rf"^\w+ Rule\b.*({message})") as error:
        click_all(dealt(2, behavior=behavior(line.replace("PATH", repr(str(file))))), 0)
    assert str(error.value).isprintable()
    assert click_all(dealt(behavior=behavior("print('unharmed')")), 0) == [1]


def test_the_rule_that_loops_is_named_among_several(monkeypatch):
    monkeypatch.setattr(instance, "SECONDS_A_CALL", 0.05)
    source = "class Picky(RevealStrategy):\n def reveal(s, b, r, c):\n  while r: pass\n"
    reveal = sandboxed_part(source + "  b.grid[r][c].is_revealed = True", "Picky")
    for line, name in (
        ("board.reveal(1, 1)", "Picky"),
        ("board.reveal(0, 1)\n  while 1: 0", "Rule"),
    ):
        with pytest.raises(RuleError, match=f"^Rule {name} ran for too long"):
            click_all(dealt(1, reveal, behavior=behavior(line)), 0)


def test_a_behavior_cannot_swallow_the_failure_of_the_reveal_rule():
    source = "class Picky(RevealStrategy):\n def reveal(s, b, r, c):\n  assert r == 0\n"
    reveal = sandboxed_part(source + "  b.grid[r][c].is_revealed = True", "Picky")
    swallow = behavior("try: board.reveal(1, 1)\n  except Exception: pass")
    with pytest.raises(RuleError, match=r"Picky, on a click at \(1, 1\), failed"):
        click_all(dealt(1, reveal, behavior=swallow), 0)


def test_a_game_has_a_budget(monkeypatch):
    monkeypatch.setattr(runner, "SECONDS_A_SESSION", 0.05)
    arena = dealt(behavior=behavior("sum(range(200_000))"))
    click_all(arena, 0)
    with pytest.raises(RuleError, match="Rule Rule ran for too long in one game"):
        for _ in range(60):
            click_all(arena, 36 + 35)


@pytest.mark.parametrize("line", ["sum(range(400_000))", "self.kept = bytearray(30 << 20)"])
def test_games_that_each_keep_to_the_limits_pass_together(monkeypatch, line):
    monkeypatch.setattr(instance, "SECONDS_A_CALL", 0.1)
    arena = dealt(6, behavior=behavior(f"{line}; self.n += 1; game.player.health = self.n"))
    assert [click_all(arena, cell) for cell in (0, 1)] == [[1] * 6, [2] * 6]


def test_fuel_is_the_same_in_every_instance():
    def fuel():
        arena = dealt(behavior=behavior("vars(self)['x'] = sorted(map(str, range(999)))"))
        click_all(arena, 0)
        return arena._engine._games[0].seconds

    assert fuel() == fuel() > 0


NOTE = "n = {0}.n = 1 + ({0}.n if hasattr({0}, 'n') else 0)"


@pytest.mark.parametrize(
    ("setup", "count", "is_shared"),
    [
        ("SEEN = []", "SEEN.append(1); n = len(SEEN)", True),
        ("def f(seen={}):\n seen[len(seen)] = 0\n return len(seen)", "n = f()", True),
        ("n = 0", "global n; n += 1", True),
        ("", "n = Rule.n = Rule.n + 1", True),
        ("import functools\nf = functools.cache(list)", "f().append(1); n = len(f())", True),
        ("", "n = 1 + (random.random() == random.Random(5).random()); random.seed(5)", True),
        ("", "n = getattr(board, 'n', 0) + 1; setattr(board, 'n', n); '{:.1f}'.format(n)", True),
        ("import math", "n = getattr(math, 'n', 0) + 1; setattr(math, 'n', n)", False),
        ("", "kind = getattr(board, '__class__'); " + NOTE.format("kind"), False),
        ("", "n = 1; '{0._shape}'.format(board)", False),
        *[
            ("", NOTE.format(x), True)
            for x in ("game", "board", "board.config", "board.grid[0][0]")
        ],
        *[
            (
                "import math, mineenv, builtins\nfrom collections import Counter",
                NOTE.format(x),
                False,
            )
            for x in (
                *("math", "builtins", "Counter", "MineBehavior", "mineenv.MineBehavior"),
                *("type(board)", "board.__class__", "Rule.describe", "Rule.mro()[1]"),
                *("board._shape", "[math][0]", "__import__('json')"),
            )
        ],
    ],
)
def test_no_game_sees_what_another_left(setup, count, is_shared):
    rule = behavior(f"{count}; game.player.health = n", setup)
    arena = dealt(2, behavior=rule)
    for game in range(3):
        arena.deal(np.arange(2), 7, np.arange(2) + game)
        assert click_all(arena, 0) == [1, 1]
    assert runner._is_contained(rule.source) == is_shared


@pytest.mark.slow
def test_a_damaged_build_is_mended_and_keeps_its_seed(tmp_path, monkeypatch, capfd):
    def text_hash():
        return instance.Instance("answer = lambda text: str(hash(text))").send("text")

    before, folder = text_hash(), build._folder()
    for file in folder.glob(f"{build._paths(folder)[0].stem}*"):
        shutil.copy(file, tmp_path)
        if file.stat().st_size > 1000 and file.suffix != ".wasm":
            with (tmp_path / file.name).open("r+b") as damaged:
                damaged.seek(1 << 20)
                damaged.write(b"damage")
    monkeypatch.setattr(build, "_folder", lambda: tmp_path)
    monkeypatch.setattr(instance, "component", build.component.__wrapped__)
    capfd.readouterr()
    assert text_hash() == before and "Building the sandbox" in capfd.readouterr().err
    assert text_hash() == before and capfd.readouterr().err == ""


def test_a_cache_that_cannot_be_written_is_used_or_replaced_once(tmp_path, monkeypatch):
    def refuse(dir):
        raise PermissionError

    build.component()
    (tmp_path / "sandbox").symlink_to(build._folder())
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(build, "user_cache_path", lambda name: tmp_path)
    with monkeypatch.context() as read_only:
        read_only.setattr(build.tempfile, "TemporaryFile", refuse)
        assert build._folder.__wrapped__() == tmp_path / "sandbox"
        (tmp_path / "sandbox").unlink()
        temporary = build._folder.__wrapped__()
    assert temporary.parent != tmp_path
    assert build._folder.__wrapped__() == temporary  # as a worker finds it
