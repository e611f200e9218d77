"""What is scored is what is named: no change to code, options or files passes unnoticed."""

import json
import socket
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest

import mineenv
from mineenv.storage.store import Store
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


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("head", "move"),
    [
        ("sys.path.insert(0, LIB)\nimport namesake", "namesake.N"),
        ("sys.path.append(LIB)\nfrom namesake import N", "N"),
        (
            "if LIB not in sys.path: sys.path.append(LIB)\n"
            "def n(): import namesake; return namesake.N",
            "n()",
        ),
        ("def n(): sys.path.append(LIB); import namesake; return namesake.N", "n()"),
    ],
)
def test_agents_that_add_to_the_import_path_get_their_own_modules(head, move, jobs):
    head = f"import sys\nLIB = os.path.dirname(__file__) + '/lib'\n{head}"
    for n in (1, 2):
        write({f"v{n}/agent.py": bot(move, head), f"v{n}/lib/namesake.py": f"N = {n}"})
    agents = ["v1/agent.py:Bot", "v2/agent.py:Bot"]
    assert list(first_moves(run(agents, jobs=jobs)).values()) == [1, 2]
    write({"v2/lib/namesake.py": "N = 3"})
    assert list(first_moves(run(agents)).values()) == [1, 3]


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


def test_a_notebooks_memo_and_counter_are_no_change(notebook):
    cell = "memo, n = {}, 0\ndef f(view):\n global n\n n += 1\n return memo.setdefault(n, 1)"
    cls = notebook(bot("f(view)", cell))
    for seed, games in ((0, 4), (0, 5), (1, 4)):
        run(cls, seed=seed, games=games, out=str(seed))
    assert list(mineenv.summarize("0", "1")["games"]) == [9]


def test_a_paid_notebook_class_is_known_by_its_definition(notebook):
    for seed, prompt in enumerate(["Be bold.", "Be bold.", "Be careful."], 1):
        cls = notebook(bot("len(PROMPT)", f"PROMPT = {prompt!r}") + "    concurrency = 1\n")
        run(cls, seed=seed, out=str(seed))
    assert sorted(mineenv.summarize("1", "2", "3")["games"]) == [4, 8]


@pytest.mark.slow
def test_a_notebooks_cached_helper_plays_in_parallel(notebook):
    assert first_moves(run(notebook(bot("f()", CELLS["f"].format(7))), jobs=2)) == {"Bot": 7}


WEIGHTS = "np.load(pathlib.Path(__file__).with_name('weights.npy'))"
LOADS = {
    "on import": bot("W[0]", f"W = {WEIGHTS}"),
    "when built": bot("self.w[0]").replace("vars(self).update(locals())", f"self.w = {WEIGHTS}"),
    "at each move": bot(f"{WEIGHTS}[0]"),
    "once": bot("w()[0]", f"import functools\nw = functools.cache(lambda: {WEIGHTS})"),
    "in a thread": bot(
        "ThreadPoolExecutor().submit(np.load, 'net/weights.npy').result()[0]",
        "from concurrent.futures import ThreadPoolExecutor",
    ),
}


@pytest.mark.parametrize(
    "usage", ["", "    usage = {'forward_passes': 1}\n", "    concurrency = 1\n"]
)
@pytest.mark.parametrize("loads", LOADS)
def test_a_retrained_network_is_never_its_old_self(cli, loads, usage):
    """The new weights change no move, so only the file can tell."""
    write({"net/bot.py": LOADS[loads] + usage})
    np.save("net/weights.npy", [1, 1])
    for seed, games in ((0, 4), (0, 5), (1, 4)):
        run("net/bot.py:Bot", seed=seed, games=games, out=f"old{seed}")
    np.save("net/weights.npy", [1, 2])
    with pytest.raises(mineenv.InputError, match=r"weights\.npy has changed"):
        run("net/bot.py:Bot", out="old0", games=8)
    run("net/bot.py:Bot", out="new")
    folders = ["old0", "old1", "new"]
    for given in (folders, [mineenv.load(*folders)]):
        assert sorted(mineenv.summarize(*given)["games"]) == [4, 9]
    assert "weights.npy has changed" in cli("report", "old0", "new", "--format", "md").out


@pytest.mark.slow
@pytest.mark.parametrize("loads", ["on import", "at each move"])
def test_what_a_worker_reads_counts(loads):
    write({"net/bot.py": LOADS[loads]})
    for seed in (1, 2):
        np.save("net/weights.npy", [1, seed])
        run("net/bot.py:Bot", seed=seed, out=str(seed), jobs=2)
    assert len(mineenv.summarize("1", "2")) == 2


@pytest.mark.parametrize("seeds", [(0, 0), (0, 1), (1, 2), (1, 1)])
def test_moves_tell_apart_what_no_file_shows(monkeypatch, seeds):
    write({"bot.py": bot("os.environ['STEP']") + "    usage = {'forward_passes': 1}\n"})
    for name, seed, step in (("a", seeds[0], "1"), ("b", seeds[1], "2"), ("c", 7, "2")):
        monkeypatch.setenv("STEP", step)
        run("bot.py:Bot", seed=seed, out=name)
    for given in ("abc", [mineenv.load(*"abc")]):
        assert sorted(mineenv.summarize(*given)["games"]) == [4, 8]


def test_one_game_with_two_sets_of_moves_means_two_agents(monkeypatch):
    write({"bot.py": bot("os.environ['STEP']") + "    concurrency = 1\n"})
    for step in "12":
        monkeypatch.setenv("STEP", step)
        run("bot.py:Bot", seed=5, out=step)
    assert len(mineenv.summarize("1", "2")) == 2


LOGS = (
    "def log(name):\n"
    "    old = name.read_text() if name.exists() else ''\n"
    "    return name.write_text(old + 'x') and 0"
)


@pytest.mark.parametrize("revision", ["", "    revision = 1\n"])
def test_an_unchanged_agent_with_a_log_moves_to_another_folder(monkeypatch, tmp_path, revision):
    move = f"log(self.log) + int(self.w.read_text()) + {WEIGHTS}[0]"
    write({"a/bot.py": bot(move, LOGS, "w: pathlib.Path, log: pathlib.Path") + revision})
    write({"a/w": "1"})
    np.save("a/weights.npy", [1])
    for folder, games in (("a", 4), ("b", 5)):
        if folder == "b":
            (tmp_path / "a").rename(tmp_path / "b")
        monkeypatch.chdir(tmp_path / folder)
        run("bot.py:Bot:w=w,log=log", out="run", games=games)
        run("bot.py:Bot:w=w,log=log", out=f"run-{folder}", seed=games)
    assert list(mineenv.summarize("run", "run-a", "run-b")["games"]) == [13]


def test_a_cache_that_is_saved_on_closing_is_no_input():
    agent = bot("self.__dict__.setdefault('dirty', 0)").replace(
        "vars(self).update(locals())", "self.old = pathlib.Path('cache').read_text()"
    )
    agent += "    def close(self):\n        if 'dirty' in vars(self):\n"
    write({"bot.py": agent + "            pathlib.Path('cache').write_text(self.old + 'x')\n"})
    write({"cache": ""})
    assert [len(run("bot.py:Bot", out="run", games=n)) for n in (4, 5, 6)] == [4, 5, 6]


def test_a_file_that_a_path_option_names_counts_even_if_python_never_opens_it():
    write({"bot.py": bot(0, options="w: pathlib.Path"), "w": "1"})
    run("bot.py:Bot:w=w", out="run")
    write({"w": "2"})
    with pytest.raises(mineenv.InputError, match="the file w has changed"):
        run("bot.py:Bot:w=w", out="run", games=8)


def test_weights_that_someone_rewrites_during_a_run_stop_it(monkeypatch):
    write({"bot.py": bot("pathlib.Path('w').read_text()"), "w": "1"})
    add = Store.add
    monkeypatch.setattr(Store, "add", lambda *given: (add(*given), write({"w": "2"})))
    with pytest.raises(mineenv.MineenvError, match="w changed during the run"):
        run("bot.py:Bot", games=50, out="run")
    assert mineenv.summarize("run")["games"][0] == 4


@pytest.mark.parametrize("pays", ["server", "child", "dollars"])
def test_no_check_spends_money(pays):
    with socket.create_server(("127.0.0.1", 0), backlog=512) as server:
        ask = f"socket.create_connection({server.getsockname()}).close()"
        if pays == "child":
            ask = f"subprocess.run({[sys.executable, '-S', '-c', f'import socket; {ask}']})"
        head = (
            "import socket, subprocess\ndef pay(agent):\n"
            + (f"    {ask}\n" if pays != "dollars" else "    agent.usage = {'dollars': 0.1}\n")
            + "    with open('bill', 'a') as bill: return bill.write('$')"
        )
        write({"bot.py": bot("pay(self)", head)})
        run("bot.py:Bot", seed=3, out="run")
        games = run("bot.py:Bot", seed=3, out="run", games=6)
    assert len(Path("bill").read_text()) == games["clicks"].sum()


def test_a_check_cannot_reach_a_server_that_the_scored_games_did_not_need():
    with socket.create_server(("127.0.0.1", 0)) as server:
        ask = f"socket.create_connection({server.getsockname()})"
        head = f"import socket\ndef f(bot): return {ask} if Path('stuck').exists() else 0"
        write({"bot.py": bot("f(self)", "from pathlib import Path\n" + head)})
        run("bot.py:Bot", out="run")
        write({"stuck": ""})
        assert len(run("bot.py:Bot", out="run")) == 4
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_rule_is_known_by_the_files_that_it_reads(cli):
    rule = CLUES.format("min(count, self.most)")
    rule += "    def __init__(self): self.most = int(pathlib.Path('most').read_text())\n"
    write({"rule.py": "import pathlib\n" + rule, "config.py": ""})
    for seed, most in enumerate("778"):
        write({"most": most})
        run("random", "rule.py:Odd", out=str(seed), seed=seed)
    rows = mineenv.summarize("0", "1", "2")
    assert sorted(rows["games"]) == [4, 8] and set(rows["agent"]) == {"random"}
    for agent in ("random", "pafg"):
        with pytest.raises(mineenv.InputError, match="the file most has changed"):
            run(agent, "rule.py:Odd", out="0", games=8)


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
    with pytest.raises(mineenv.InputError, match="its option w, from"):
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
    with pytest.raises(mineenv.InputError, match="no longer plays game 0"):
        run(cls, out="run", games=8)
    assert first_moves(run(cls, jobs=2)) == {"Bot": 6}


@pytest.mark.slow
def test_workers_play_the_objects_and_functions_that_the_program_has_set(notebook, monkeypatch):
    head = (
        "class Net:\n    def __init__(self): self.w = np.zeros(1)\nnet = Net()\ndef f(): return 0"
    )
    write({"trained.py": bot("net.w[0] + f()", head)})
    monkeypatch.syspath_prepend(".")
    cls = notebook("import trained\ntrained.net.w += 3\ntrained.f = lambda: 4\nBot = trained.Bot")
    assert first_moves(run(cls, jobs=2)) == {"Bot": 7}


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
    with pytest.raises(mineenv.InputError, match="its option settings, from"):
        run(agent(4), out="run", games=8)


@pytest.mark.parametrize("plays_alike", [True, False])
def test_a_revised_built_in_agent_extends_only_games_that_it_would_have_played(
    monkeypatch, plays_alike
):
    from mineenv_agents.pafg import Pafg

    run(["random", "pafg"], out="run", games=40)
    manifest = Path("run/manifest.json").read_bytes()
    monkeypatch.setattr(Pafg, "revision", 99)
    if plays_alike:
        assert len(run(["random", "pafg"], out="run", games=50)) == 100
        run("pafg", out="new", seed=1)
        assert sorted(mineenv.summarize("run", "new")["games"]) == [50, 54]
    else:
        monkeypatch.setattr(Pafg, "act_batch", lambda self, views, games: games * 0 - 1)
        with pytest.raises(mineenv.InputError, match="earlier revision"):
            run(["random", "pafg"], out="run", games=50)
        assert Path("run/manifest.json").read_bytes() == manifest


def test_a_scripts_folder_log_name_and_logger_are_no_change(notebook):
    cell = (
        "import logging, threading\nHERE = pathlib.Path('/home/{0}')\nLOG = 'log-{0}.txt'\n"
        "lock, logger = threading.Lock(), logging.getLogger('{0}')"
    )
    for n in (4, 5):
        cls = notebook(bot("len([HERE, LOG, lock, logger])", cell.format(n)))
        assert len(run(cls, out="run", games=n)) == n
        run(cls, out=str(n), seed=n)
    assert list(mineenv.summarize("run", "4", "5")["games"]) == [13]


def test_a_scripts_text_counts_once_it_changes_a_move(notebook):
    run(notebook(bot("len(MODE)", "MODE = 'a'")), out="run")
    with pytest.raises(mineenv.InputError, match="the value of MODE has changed"):
        run(notebook(bot("len(MODE)", "MODE = 'ab'")), out="run", games=8)


@pytest.mark.parametrize("option", ["model/weights", "model"])
def test_weights_that_c_code_loads_count_where_no_check_may_play(option):
    agent = bot("log(pathlib.Path(self.log))", LOGS, "w: str, log: str = 'log'")
    write({"bot.py": agent + "    usage = {'tokens': 1}\n", "model/weights": "1"})
    spec = f"bot.py:Bot:w={option}"
    assert [len(run(spec, out="run", games=n)) for n in (4, 5, 6)] == [4, 5, 6]
    run(spec, out="same", seed=1)
    write({"model/weights": "2"})
    with pytest.raises(mineenv.InputError, match="weights has changed"):
        run(spec, out="run", games=8)
    run(spec, out="other", seed=2)
    assert sorted(mineenv.summarize("run", "same", "other")["games"]) == [4, 10]


LATEST = "max(pathlib.Path().glob('step-*')).read_text()"


@pytest.mark.parametrize(
    ("agent", "later", "words"),
    [
        (bot(0) + f"    def __init__(self): {LATEST}\n", {"step-3": "3"}, "now reads step-3"),
        (bot(f"0 * int({LATEST})"), {"step-3": "3"}, "now reads step-3"),
        (
            bot("0 * len([f.read_text() for f in pathlib.Path().glob('step-*')])"),
            {"step-1": "2", "step-2": "1"},
            "step-1 has changed",
        ),
        (
            bot(0)
            + "    usage = {'calls': 1}\n"
            + "    def __init__(self): [f.read_text() for f in pathlib.Path().glob('best')]\n",
            {"best": "1"},
            "reads best in only one",
        ),
    ],
)
def test_another_choice_of_files_is_another_agent(agent, later, words):
    write({"bot.py": agent, "step-1": "1", "step-2": "2"})
    run("bot.py:Bot", out="old")
    write(later)
    with pytest.raises(mineenv.InputError, match=words):
        run("bot.py:Bot", out="old", games=8)
    run("bot.py:Bot", out="new", seed=1)
    assert len(mineenv.summarize("old", "new")) == 2


@pytest.mark.parametrize("usage", ["", "    usage = {'calls': 1}\n"])
def test_a_table_that_is_made_once_and_then_loaded_is_no_change(usage):
    load = (
        "    def __init__(self, table=pathlib.Path('table')):\n"
        "        table.read_text() if table.exists() else table.write_text('1')\n"
    )
    write({"bot.py": bot("pathlib.Path('w').read_text()") + load + usage, "w": "1"})
    for seed, games in ((0, 4), (0, 5), (1, 4), (1, 5)):
        run("bot.py:Bot", seed=seed, games=games, out=str(seed))
    assert list(mineenv.summarize("0", "1")["games"]) == [10]


def test_a_file_that_an_agent_hands_to_a_command_counts():
    write({"bot.py": bot("subprocess.call(['cat', 'w'])", "import subprocess"), "w": "1"})
    run("bot.py:Bot", out="run", games=1)
    write({"w": "2"})
    with pytest.raises(mineenv.InputError, match="the file w has changed"):
        run("bot.py:Bot", out="run")


def test_a_frame_remembers_that_a_goal_ends_early():
    games = run(["random", "pafg"], "goal=survive", out="run")
    assert mineenv.skill_spread(games)["headline"].equals(mineenv.skill_spread("run")["headline"])
