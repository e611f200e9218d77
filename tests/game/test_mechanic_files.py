"""Mechanic files, wherever a spec goes."""

import tomllib
from pathlib import Path

import gymnasium as gym
import pytest

import mineenv
from mineenv.game.mechanic.mechanic import parse_mechanic
from mineenv.game.mechanic.mechanic_file import FileNotes, mechanic_file_bytes
from support.commands import ROOT, games_of, play

pytestmark = pytest.mark.quick

FIXTURE = ROOT / "tests/data/formats/mechanic-1.toml"
SMALL = 'board = "5x6/4"\nfirst_click = "safe"\nreveal = "checkerboard"\nlives = 2\n'


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(text, name="small.toml"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, "utf-8")
        return name

    return save


def test_a_files_board_and_first_click_hold_unless_others_are_named(saved):
    path = saved(SMALL)
    own = mineenv.Rules("5x6/4", "checkerboard:lives=2", "safe")
    assert mineenv.Rules(mechanic=path) == mineenv.Rules(mechanic=mineenv.Mechanic(path)) == own
    assert gym.make("mineenv/Minesweeper-v0", mechanic=Path(path)).unwrapped.rules == own
    assert gym.make_vec("mineenv/Minesweeper-v0", 2, mechanic=path).unwrapped.rules == own
    named = mineenv.Rules("intermediate", path, "zero")
    assert (named.rows, named.first_click) == (16, "zero")
    games = play("random", Path(path), games=3)
    assert set(games["mechanic"]) == {"small"}
    same = play("random", "checkerboard:lives=2", "5x6/4", games=3, first_click="safe")
    assert games_of(games, ["mechanic"]) == games_of(same, ["mechanic"])


def test_options_override_the_file(saved):
    path = saved('lives = 3\nclues = "noisy:chance=0.1"')
    assert mineenv.Mechanic(path, lives=1) == parse_mechanic("clues=noisy,chance=0.1")
    changed = parse_mechanic(f"{path}:chance=0.5,lives=2")
    assert changed == parse_mechanic("clues=noisy,chance=0.5,lives=2")
    assert changed.file.name == "small:chance=0.5,lives=2"
    assert parse_mechanic(f"{path}:clues=parity") == parse_mechanic("clues=parity,lives=3")


def test_a_run_keeps_each_mechanics_own_board_and_first_click(cli, saved):
    saved(SMALL, "rules/a.toml")
    saved('board = "7x7/6"', "rules/b.toml")
    saved('games = 3\nagents = ["random"]\nmechanics = ["a.toml", "b.toml"]', "rules/both.toml")
    quietly = ["--jobs", 1, "--no-report"]
    assert cli("run", "rules/both.toml", "--out", "one", *quietly).code == 0
    games = mineenv.load("one", details=True)
    found = set(games[["mechanic", "board", "first_click"]].itertuples(index=False))
    assert found == {("a", "5x6/4", "safe"), ("b", "7x7/6", "zero")}
    assert cli("replay", "one", "--agent", "random", "--mechanic", "a", "--game", 1).code == 0
    assert cli("run", "one/experiment.toml", "--out", "two", *quietly).code == 0
    assert games_of(mineenv.load("two", details=True)) == games_of(games)
    saved(SMALL.replace("safe", "any"), "rules/a.toml")
    cli("run", "rules/both.toml", "--out", "one", *quietly).refused("first click of a was safe")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('reveal = "evil.py:Rule"', "outside code"),
        ('clues = "evil:Rule"', "outside code"),
        ('[goal]\nname = "evil.py:Rule:x=1"', "outside code"),
        ('reveal = "small.toml"', "outside code"),
        ('reveal = "vanilla:clues=evil.py:Rule"', "Unknown option"),
        ('[reveal]\nname = "vanilla"\noptions = {clues = "evil.py:Rule"}', "Unknown option"),
        ("format = 2", "Upgrade"),
        ("", "sets nothing"),
        ("live = 2", "Did you mean 'lives'"),
        ("lives = true", "whole number"),
        ("board = 9", "must be text"),
        ('[goal]\nname = "quota"\nlives = 2', "above the first table"),
        ('agents = ["random"]', "an experiment"),
    ],
)
def test_a_bad_file_is_refused_and_runs_nothing(saved, text, words):
    saved("open('ran', 'w').close()", "evil.py")
    with pytest.raises(mineenv.InputError, match=f"small.toml: .*{words}"):
        parse_mechanic(saved(text))
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("spec", "table"),
    [
        ("vanilla", {}),
        (
            "ripple:behavior=drifting,chance=0.5,flag_limit=0,wrap=true",
            {"reveal": "ripple", "behavior": {"name": "drifting", "options": {"chance": 0.5}}}
            | {"flag_limit": 0, "wrap": True},
        ),
        (FIXTURE, tomllib.loads(FIXTURE.read_text("utf-8"))),
    ],
)
def test_a_written_file_reads_back(tmp_path, spec, table):
    notes = FileNotes("Mine", 'Two\n"lines"', "beginner", "any")
    (tmp_path / "m.toml").write_bytes(mechanic_file_bytes(table | notes._asdict()))
    again = parse_mechanic(tmp_path / "m.toml")
    assert (again, again.file) == (parse_mechanic(spec), notes)


def test_a_file_of_format_1_plays_as_its_source_does_outside_the_sandbox():
    rules = mineenv.Rules(mechanic=FIXTURE)
    names = {"MineBehavior": mineenv.MineBehavior}
    exec(FIXTURE.read_text("utf-8").split("'''")[1], names)
    trusted = parse_mechanic(
        "checkerboard:clues=noisy,chance=0.1,lives=3,damage=2,wrap=true,goal=quota,share=0.9",
        {"behavior": names["Hop"](step=2)},
    )
    views = []
    for each in ({"mechanic": FIXTURE}, {"mechanic": trusted, "board": "6x7/5"}):
        env = gym.make("mineenv/Minesweeper-v0", first_click="safe", **each)
        views.append([])
        for seed in range(4):
            env.reset(seed=seed)
            for action in range(0, rules.cells, 3):
                view, _, is_over, *_ = env.step(action)
                views[-1].append(view.tolist())
                if is_over:
                    break
    assert views[0] == views[1]
