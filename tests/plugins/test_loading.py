from pathlib import Path

import pytest

from mineenv import InputError
from mineenv.plugins.loading import absolute_target, load_class
from mineenv.plugins.sources import class_spec

pytestmark = pytest.mark.quick

BOT = "class Bot:\n    name = 'é'\n"


@pytest.mark.parametrize(
    "saved",
    [
        BOT.encode(),
        BOT.replace("\n", "\r\n").encode("utf-8-sig"),
        f"# coding: latin-1\n{BOT}".encode("latin-1"),
    ],
)
def test_a_file_loads_however_it_was_saved(saved):
    Path("my bot.PY").write_bytes(saved)
    assert load_class("agent", "my bot.PY:Bot").name == "é"


def test_a_module_in_the_working_folder():
    Path("bots").mkdir()
    Path("bots/first.py").write_text(BOT, "utf-8")
    assert class_spec(load_class("agent", "bots.first:Bot")) == "bots.first:Bot"


def test_a_file_runs_once_until_it_is_edited():
    Path("bot.py").write_text("class Bot: depth = 1")
    first = load_class("agent", "bot.py:Bot")
    assert load_class("agent", "./bot.py:Bot") is first
    Path("bot.py").write_text("class Bot: depth = 2")
    assert (first.depth, load_class("agent", "bot.py:Bot").depth) == (1, 2)


def test_a_file_can_be_named_like_a_module_import_its_neighbours_and_print(capsys):
    Path("lib").mkdir()
    Path("lib/beside_it.py").write_text("DEPTH = 3")
    Path("lib/random.py").write_text(
        "import dataclasses, random, beside_it\nprint('hello')\n"
        "@dataclasses.dataclass\nclass Bot:\n    depth: 'int' = random.choice([beside_it.DEPTH])"
    )
    assert load_class("agent", "lib/random.py:Bot")().depth == 3
    assert tuple(capsys.readouterr()) == ("", "hello\n")


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ("", "absent.py:Bot", "Cannot read absent.py"),
        ("", "bot.py", "Write bot.py:ClassName"),
        ("", "bot.py:Bot", "defines no class"),
        ("", "no_such_module:Bot", "No module named 'no_such_module'. Fix"),
        ("", "lib/bot:Bot", "neither a module nor a .py file"),
        ("", "bot.py:Bot:depth", "Write bot.py:Bot:depth=VALUE"),
        ("class Bot: pass", "bot.py:Bott", "Did you mean 'Bot'"),
        ("\ndef f(:", "bot.py:Bot", r"SyntaxError.*bot.py, line 2"),
        ("\n\nimport no_such_module", "bot.py:Bot", r"No module.*bot.py, line 3"),
        ("import json\njson.loads('{')", "bot.py:Bot", r"JSONDecodeError.*bot.py, line 2"),
        ("raise ValueError('a\\nb')", "bot:Bot", r"ValueError: a b .*bot.py, line 1"),
        ("raise SystemExit(0)", "bot.py:Bot", r"SystemExit.*bot.py, line 1"),
    ],
)
def test_a_failure_is_one_line_that_points_at_the_users_code(source, target, message):
    Path("bot.py").write_text(source)
    for _ in range(2):  # a half-run module must not be kept
        with pytest.raises(InputError, match=message) as caught:
            load_class("agent", target)
        assert "\n" not in str(caught.value)


def test_only_files_are_made_absolute(tmp_path):
    assert absolute_target("bot.py:Bot", tmp_path / "x") == f"{tmp_path / 'x' / 'bot.py'}:Bot"
    assert absolute_target("pkg.bot:Bot", tmp_path) == "pkg.bot:Bot"
