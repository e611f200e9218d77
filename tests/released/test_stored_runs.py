"""A run that the release stored, with users' agents and parts, stays whole and can grow."""

import json
import shutil
import tempfile
from pathlib import Path

import pytest

import mineenv
from released.common import CODE, DATA, expected, located, series_digests
from support.commands import play, program

AGENTS = ["pafg", "@strider.py:Strider:stride=3", "@plain.py:FirstHidden"]
MECHANICS = [
    "@parts.py:Rings:rings=2",
    "checkerboard:neighborhood=@parts.py:Torus,clues=@parts.py:Capped,lives=2",
]
BOARD, SEED, STORED, EXTENDED = "6x7/5", 11, 4, 7
SERIES = len(AGENTS) * len(MECHANICS)
PLACEHOLDER = "USERS_FOLDER"


def _replace_in_text_files(run, old, new):
    for name in ("manifest.json", "experiment.toml"):
        (run / name).write_bytes((run / name).read_bytes().replace(old.encode(), new.encode()))


def _run(cli, code, out, games, seed=SEED):
    words = [word for agent in AGENTS for word in ("--agent", located(agent, code))]
    words += [word for each in MECHANICS for word in ("--mechanic", located(each, code))]
    words += ["--board", BOARD, "--games", games, "--seed", seed]
    done = cli("run", *words, "--out", out, "--jobs", 1, "--no-report")
    assert done.code == 0, done.err


def _digests(run):
    return series_digests(mineenv.load(run, details=True))


def record(cli):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        code, run = shutil.copytree(CODE, folder / "code"), folder / "run"
        _run(cli, code, run, STORED)
        stored = _digests(run)
        shutil.rmtree(DATA / "run", ignore_errors=True)
        shutil.copytree(run, DATA / "run", ignore=shutil.ignore_patterns(".*", "*.lock"))
        _replace_in_text_files(DATA / "run", folder.as_posix(), PLACEHOLDER)
        _run(cli, code, run, EXTENDED)
        return {"stored": stored, "extended": _digests(run)}


@pytest.fixture
def run(tmp_path):
    """The stored run, and beside it the user's files, where the run says that they are."""
    folder = tmp_path.resolve()
    shutil.copytree(CODE, folder / "code")
    shutil.copytree(DATA / "run", folder / "run")
    _replace_in_text_files(folder / "run", PLACEHOLDER, folder.as_posix())
    return folder / "run"


def test_it_opens_and_reports_without_the_users_files(cli, run):
    shutil.rmtree(run.with_name("code"))
    assert _digests(run) == expected("stored_runs")["stored"]
    rows = json.loads(cli("report", run, "--format", "json").out)["results"]
    assert {f"{row['mechanic']} | {row['agent']}": row["games"] for row in rows} == dict.fromkeys(
        expected("stored_runs")["stored"], STORED
    )
    assert cli("report", run, "--out", "report.html").code == 0
    assert "FirstHidden" in Path("report.html").read_text(encoding="utf-8")


@pytest.mark.quick
def test_it_replays(cli, run):
    games = mineenv.load(run).query("game == 2")
    assert len(games) == SERIES
    for game in games.itertuples():
        words = ["--agent", game.agent, "--mechanic", game.mechanic, "--game", 2]
        done = cli("replay", run, *words, "--trust-code")
        assert done.code == 0, done.err
        assert f"{game.outcome}, after {game.clicks} move" in done.out
        assert f"progress {game.progress:.3f}" in done.out


def test_its_experiment_file_extends_it(cli, run):
    words = ["--out", run, "--games", EXTENDED, "--jobs", 1, "--no-report"]
    done = cli("run", run / "experiment.toml", *words)
    assert done.code == 0, done.err
    assert _digests(run) == expected("stored_runs")["extended"]


def test_its_command_extends_it(cli, run):
    _run(cli, run.with_name("code"), run, EXTENDED)
    assert _digests(run) == expected("stored_runs")["extended"]


def test_it_pools_with_a_new_run_of_the_same_files(run):
    specs = [[located(s, run.with_name("code")) for s in each] for each in (AGENTS, MECHANICS)]
    play(*specs, BOARD, games=3, seed=SEED + 1, out=run.with_name("new"))
    rows = mineenv.summarize(run, run.with_name("new"))
    assert sorted(f"{row.mechanic} | {row.agent}" for row in rows.itertuples()) == sorted(
        expected("stored_runs")["stored"]
    )
    assert list(rows["games"]) == [STORED + 3] * SERIES


@pytest.mark.parametrize("file", ["strider_steps.py", "parts.py"])
def test_it_is_not_extended_once_a_users_file_has_changed(run, file):
    path = run.with_name("code") / file
    changed = path.read_text().replace("number %", "-number %").replace("self.cap)", "1)")
    path.write_text(changed)
    words = ["--out", run, "--games", EXTENDED, "--jobs", 1, "--no-report"]
    assert program("run", run / "experiment.toml", *words).code == 2
    assert _digests(run) == expected("stored_runs")["stored"]
