import shutil

import pytest

import mineenv
from mineenv.bench.plan.experiment import plan
from mineenv.bench.plan.experiment_file import read_experiment
from support import users_agents
from support.commands import ROOT, games_of, play

CLEAN = """games = 6
seed = 3
first_click = "safe"
boards = ["beginner"]
mechanics = ["checkerboard:lives=2"]
agents = [
    "random",
    { spec = "pafg", label = "cornered", options = { opening = "corner" } },
    "plug ins/é.py:Uniform",
]
"""


def run_file(cli, folder, data, *flags):
    (folder / "plug ins").mkdir(parents=True)
    shutil.copy(users_agents.__file__, folder / "plug ins/é.py")
    (folder / "study.toml").write_bytes(data)
    done = cli(
        "run", folder / "study.toml", "--out", folder / "run", "--no-report", "--jobs", 1, *flags
    )
    assert done.code == 0, done
    return games_of(mineenv.load(folder / "run", details=True))


def test_a_file_as_people_save_it_gives_the_same_run_and_so_does_the_file_that_the_run_saves(
    cli, tmp_path
):
    clean = run_file(cli, tmp_path / "clean", CLEAN.encode())
    assert {game.agent for game in clean} == {"random", "cornered", "Uniform"}
    messy = CLEAN.replace("\n", "\r\n\r\n").replace("first_click", "First-Click")
    for word in ("games", "safe", "beginner", "checkerboard", "random", "pafg", "opening", "spec"):
        messy = messy.replace(word, word.upper())
    assert run_file(cli, tmp_path / "mes études", messy.encode("utf-8-sig")) == clean
    assert cli("run", "clean/run/experiment.toml", "--out", "again", "--no-report").code == 0
    assert games_of(mineenv.load("again", details=True)) == clean


def test_flags_override_the_file(cli, tmp_path):
    games = run_file(cli, tmp_path / "a", CLEAN.encode(), "--agent", "random", "--games", 2)
    assert games == games_of(
        play("random", "checkerboard:lives=2", "beginner", games=2, seed=3, first_click="safe")
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("gmaes = 5", ["'gmaes'", "Did you mean 'games'"]),
        ('[[agents]]\nspec = "pafg"\nlable = "x"', ["'lable'", "'label'"]),
        ('games = "many"', ["whole number"]),
        ("games = ", ["line 1"]),
        ("agents = []", ["empty"]),
        ("agents = [3]", ["as text"]),
        ("format = 99", ["Upgrade"]),
        ("games = 5\nprecision = 0.1", ["one of the two"]),
        ("", ["sets nothing"]),
    ],
)
def test_a_bad_file(cli, tmp_path, text, words):
    (tmp_path / "bad.toml").write_text(text + "\n")
    cli("run", "bad.toml").refused(*words)


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("experiments/*.toml")), ids=lambda path: path.stem
)
def test_our_studies_are_valid(path):
    fewest = {"quickstart": 2000}.get(path.stem, 5000)
    assert plan(read_experiment(path)).games >= fewest
