"""What is scored is what is named: no change to code, options or files passes unnoticed."""

import json
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest

import mineenv
from mineenv.web.play.catalogue import Catalogue
from support.commands import games_of

pytestmark = pytest.mark.usefixtures("cli")  # for its folder and its import path


def bot(move, head="", options=""):
    """An agent that opens the hidden cell that `move` numbers."""
    return (
        f"import os, pathlib, random, mineenv, numpy as np\n{head}\n"
        "class Bot(mineenv.Agent):\n"
        f"    def __init__(self, {options}): vars(self).update(locals())\n"
        "    def act(self, view):\n"
        "        hidden = np.flatnonzero(view == -1)\n"
        f"        return int(hidden[int({move}) % len(hidden)])\n"
    )


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def run(agents, mechanics="vanilla", **settings):
    settings = {"games": 4, "jobs": 1, "details": True, "progress": False} | settings
    return mineenv.evaluate(agents, mechanics, "beginner", **settings)


def first_moves(games):
    return {row.agent: row.moves[0] for row in games.itertuples()}


@pytest.fixture
def notebook(monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", main := ModuleType("__main__"))
    return lambda cell: exec(cell, vars(main)) or main.Bot


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_each_agent_has_its_own_neighbours_and_a_short_label(jobs):
    move = "config.N + int((pathlib.Path(__file__).parent / 'more').read_text())"
    for n in (1, 2):
        write({f"v{n}/agent.py": bot(move, "import config"), f"v{n}/config.py": f"N = {n}"})
        write({f"v{n}/more": f"{n}0"})
    games = run(["v1/agent.py:Bot", "v2/agent.py:Bot"], jobs=jobs)
    assert first_moves(games) == {"v1/agent.py:Bot": 11, "v2/agent.py:Bot": 22}
    offered = Catalogue(["v1/agent.py:Bot", "v2/agent.py:Bot"], []).options()["agents"]
    assert offered[-2:] == list(first_moves(games))


def test_a_run_labelled_with_whole_paths_is_extended_under_them(tmp_path):
    write({"a/bot.py": bot(1), "b/bot.py": bot(2)})
    specs = [f"{tmp_path.resolve() / name / 'bot.py'}:Bot" for name in "ab"]
    run([{"spec": spec, "label": spec} for spec in specs], out="run")
    assert dict(run(specs, out="run", games=5)["agent"].value_counts()) == dict.fromkeys(specs, 5)


def test_two_modules_of_one_name_on_the_import_path_are_refused():
    head = "import sys\nsys.path.insert(0, os.path.dirname(__file__) + '/lib')\nimport namesake"
    for n in (1, 2):
        write({f"v{n}/agent.py": bot("namesake.N", head), f"v{n}/lib/namesake.py": f"N = {n}"})
    with pytest.raises(mineenv.InputError, match="loaded already"):
        run(["v1/agent.py:Bot", "v2/agent.py:Bot"])


def test_an_edit_anywhere_in_a_package_is_named():
    write({"mybot/__init__.py": "", "mybot/agent.py": bot("N", "from mybot.config import N")})
    write({"mybot/config.py": "N = 1"})
    run("mybot.agent:Bot", out="run")
    write({"mybot/config.py": "N = 2"})
    with pytest.raises(mineenv.InputError, match=r"see mybot/config\.py"):
        run("mybot.agent:Bot", out="run", games=8)
    assert first_moves(run("mybot.agent:Bot")) == {"Bot": 2}


CELLS = {
    "S": "import dataclasses\n@dataclasses.dataclass\nclass C: n: int\nS = C({})",
    "f": "import functools\n@functools.cache\ndef f(k=1): return f(0) if k else {}",
    "g": "import numba\n@numba.njit\ndef g(): return {}",
}


@pytest.mark.parametrize(("name", "move"), [("S", "S.n"), ("f", "f()"), ("g", "g()")])
def test_an_edit_in_a_notebook_is_named_and_never_pooled(notebook, name, move):
    def defined(n):
        return notebook(bot(move, CELLS[name].format(n)))

    run(defined(1), out="a")
    assert len(run(defined(1), out="a", games=5)) == 5
    with pytest.raises(mineenv.InputError, match=f"the definition of {name}"):
        run(defined(2), out="a", games=5)
    run(defined(2), out="b", seed=1)
    assert list(mineenv.summarize("a", "b")["agent"].sort_values()) == ["Bot (a)", "Bot (b)"]


def test_pooling_a_notebooks_class_is_mentioned(cli, notebook):
    for seed in (0, 1):
        run(notebook(bot(1)), seed=seed, out=str(seed))
    assert "script or notebook" in cli("report", "0", "1", "--format", "md").out


@pytest.mark.slow
def test_a_notebooks_cached_helper_plays_in_parallel(notebook):
    assert first_moves(run(notebook(bot("f()", CELLS["f"].format(7))), jobs=2)) == {"Bot": 7}


@pytest.mark.parametrize(
    ("option", "spec"),
    [("w: pathlib.Path", ":w=net"), ("w: str = 'net/w'", ""), ("w: list[str]", ':w=["net/w"]')],
)
def test_new_weights_are_refused(option, spec):
    write({"bot.py": bot(0, options=option), "net/w": "1"})
    run(f"bot.py:Bot{spec}", out="run")
    run(f"bot.py:Bot{spec}", out="run", games=5)
    write({"net/w": "2"})
    with pytest.raises(mineenv.InputError, match="files of option w"):
        run(f"bot.py:Bot{spec}", out="run", games=8)


def test_weights_that_are_rewritten_stop_the_run_and_a_log_does_not():
    write({"bot.py": bot("self.w.write_text('2')", options="w: pathlib.Path"), "w": "1"})
    with pytest.raises(mineenv.MineenvError, match="w changed during the run"):
        run("bot.py:Bot:w=w")
    log = "def log(name):\n    with open(name, 'a') as file: return file.write('x')"
    write({"bot.py": bot("log(self.w)", log, "w: str")})
    assert len(run("bot.py:Bot:w=w")) == 4
    assert [len(run("bot.py:Bot:w=new", out="run", games=n)) for n in (4, 5)] == [4, 5]


@pytest.mark.slow
def test_a_worker_plays_the_code_that_the_run_began_with():
    spoil = "    def prepare(self, rules): pathlib.Path('kit/n.py').write_text('N = 22')\n"
    late = "def n():\n    from .n import N\n    return N"
    write({"kit/__init__.py": "", "kit/n.py": "N = 1", "kit/bot.py": bot("n()", late) + spoil})
    assert first_moves(run("kit.bot:Bot", jobs=2)) == {"Bot": 1}


def test_a_change_that_no_digest_shows_is_caught_by_replay(monkeypatch):
    write({"bot.py": bot("os.environ['STEP']")})
    monkeypatch.setenv("STEP", "1")
    run("bot.py:Bot", out="run")
    manifest = Path("run/manifest.json").read_bytes()
    monkeypatch.setenv("STEP", "2")
    with pytest.raises(mineenv.InputError, match="no longer plays game 0"):
        run("bot.py:Bot", out="run", games=8)
    assert Path("run/manifest.json").read_bytes() == manifest


CLUES = (
    "import random, mineenv, config\nclass Odd(mineenv.ClueEncoding):\n"
    "    def encode(self, count, *rest): return {}\n"
)


@pytest.mark.parametrize(
    ("agent", "mechanic"),
    [
        (bot("random.randrange(81)"), "vanilla"),
        (bot("next(self.turn)", "import itertools", "turn=itertools.count()"), "vanilla"),
        (bot("view.sum()"), "rule.py:Odd"),
    ],
)
def test_games_that_do_not_repeat_are_reported(cli, capfd, agent, mechanic):
    rule = CLUES.format("count and random.randint(1, 8)")
    write({"bot.py": agent, "rule.py": rule, "config.py": ""})
    run("bot.py:Bot", mechanic, out="run", games=16)
    assert "in two ways" in capfd.readouterr().err
    assert "in two ways" in cli("report", "run", "--format", "md").out


def test_a_rules_edited_helper_is_named():
    write({"rule.py": CLUES.format("min(count, config.N)"), "config.py": "N = 7"})
    run("random", "rule.py:Odd", out="run")
    write({"config.py": "N = 8"})
    with pytest.raises(mineenv.InputError, match=r"see config\.py"):
        run("random", "rule.py:Odd", out="run")


def test_two_rules_of_one_name_are_both_offered_for_play():
    write({f"{n}.py": CLUES.format(f"min(count, {n!r} and 5)") for n in "ab"} | {"config.py": ""})
    offered = Catalogue([], ["a.py:Odd", "b.py:Odd"]).options()["mechanics"]
    assert offered[-2:] == ["vanilla:clues=a.py:Odd", "vanilla:clues=b.py:Odd"]


def test_the_middle_of_a_long_array_counts():
    write({"bot.py": bot(0, options="w=None")})
    weights = np.zeros(1200)
    agent = {"spec": "bot.py:Bot", "options": {"w": weights}}
    run(agent, out="run")
    weights[600] = 1
    with pytest.raises(mineenv.InputError, match="option w of"):
        run(agent, out="run")


def test_an_unannotated_dict_comes_back_from_the_experiment_file(cli):
    write({"bot.py": bot("self.w['n']", options="w=None")})
    games = run({"spec": "bot.py:Bot", "options": {"w": {"n": 3}}}, out="run")
    assert cli("run", "run/experiment.toml", "--out", "new", "--jobs", 1, "--no-report").code == 0
    assert games_of(mineenv.load("new", details=True)) == games_of(games)
    assert not json.loads(Path("new/manifest.json").read_text())["series"][0]["unrepeatable"]


@pytest.mark.parametrize(
    "cell",
    [
        "N = {}\ndef f(): return N",
        "class f(int):\n    def __new__(cls): return {}",
        "class F:\n    def __call__(self): return {}\nf = F()",
    ],
)
def test_the_code_in_an_option_counts(notebook, cell):
    def defined(n):
        paid = "    usage = {'calls': 1}\n"  # so that no replay can catch the change
        cls = notebook(bot("self.pick()", cell.format(n), "pick=None") + paid)
        return {"spec": cls, "options": {"pick": sys.modules["__main__"].f}}

    run(defined(1), out="run")
    assert len(run(defined(1), out="run", games=5)) == 5
    with pytest.raises(mineenv.InputError, match="the definition of"):
        run(defined(2), out="run", games=8)


def test_a_notebooks_global_with_the_name_of_an_attribute_does_not_count(notebook):
    for n in (4, 5):
        cls = notebook(bot("self.rng.integers(81)", f"rng = np.random.default_rng({n})"))
        assert len(run(cls, out="run", games=n)) == n


@pytest.mark.parametrize("name", ["N", "Bot.k"])
def test_a_constant_that_the_program_sets_is_never_lost(notebook, monkeypatch, name):
    head = (
        "import enum\nN = 1\ncalls = 0\nclass E(enum.Enum): A = 1\n"
        "def count():\n    global calls\n    calls += 1\n    return 0"
    )
    write({"swept.py": bot("N + self.k + count()", head) + "    k = 1\n"})
    monkeypatch.syspath_prepend(".")
    monkeypatch.delitem(sys.modules, "swept", raising=False)
    cls = notebook("import swept\nBot = swept.Bot")
    assert [len(run(cls, out="run", games=n)) for n in (4, 5)] == [4, 5]
    notebook(f"swept.{name} = 5")
    assert first_moves(run(cls)) == {"Bot": 6}
    with pytest.raises(mineenv.InputError, match=f"the value of swept.{name}"):
        run(cls, out="run", games=8)
    with pytest.raises(mineenv.InputError, match=f"swept.{name} has another value"):
        run(cls, jobs=2)


def test_a_constructor_that_changes_its_options_changes_them_for_itself_alone():
    class Bot(mineenv.Agent):
        def __init__(self, settings=None):
            settings["scale"] *= 2
            self.cell = int(settings.pop("cell", 0) * settings["scale"][0])

        def act(self, view):
            return self.cell if view.flat[self.cell] == -1 else None

    def agent(cell):
        settings = {"cell": cell, "scale": np.ones(1)}
        return {"spec": Bot, "options": {"settings": settings}, "label": "bot"}

    assert first_moves(run(agent(3), out="run")) == {"bot": 6}
    with pytest.raises(mineenv.InputError, match="option settings of"):
        run(agent(4), out="run", games=8)
