"""What a released version stored must open for ever. Add fixtures; never change these."""

import shutil

import pyarrow.parquet as pq
import pytest

import mineenv
from mineenv.replay.replay import Replay
from mineenv.storage.shard import checksums
from mineenv.storage.stored import Source, StoredRun
from support.commands import ROOT, games_of, play

FORMATS = ROOT / "tests/data/formats"


@pytest.fixture
def stored():
    return mineenv.load(FORMATS / "run-1", details=True)


def test_a_run_opens_reports_and_replays(cli, stored):
    assert len(stored) == 30
    assert "cornered" in cli("report", FORMATS / "run-1", "--format", "html").out
    run = StoredRun(FORMATS / "run-1")
    for row, game in enumerate(stored.itertuples()):
        assert len(list(Replay(Source(run, row // 5), game.game).steps())) == game.clicks


def test_an_experiment_file_plays_the_same_games_and_extends_its_run(cli, stored):
    assert cli("run", FORMATS / "experiment-1.toml", "--out", "new", "--no-report").code == 0
    assert games_of(mineenv.load("new", details=True)) == games_of(stored)
    shutil.copytree(FORMATS / "run-1", "old")
    done = cli("run", "old/experiment.toml", "--out", "old", "--games", 6, "--no-report")
    assert (done.code, "6 are left" in done.err) == (0, True)


def test_an_adaptation_plays_the_same_games(stored):
    agent = f"pafg-llm:adaptation={FORMATS / 'adaptation-1.json'}"
    games = play(agent, "vanilla:clues=parity", "beginner", games=5, seed=11, first_click="safe")
    labels = ["agent", "mechanic"]
    assert games_of(games, labels) == games_of(
        stored.query("agent == 'pafg-llm' and mechanic == 'parity'"), labels
    )


def test_generated_boards_are_still_those_of_their_seed():
    seeded = play("pafg", "vanilla:no_guess=true", "beginner", games=2, seed=11)
    from_files = play("pafg", "vanilla", layouts=FORMATS / "layouts-1")
    assert games_of(from_files, ["mechanic"]) == games_of(seeded, ["mechanic"])


def test_a_run_of_format_2_opens_replays_extends_and_knows_its_files(cli, tmp_path):
    shutil.copytree(FORMATS / "run-2", tmp_path, dirs_exist_ok=True)
    assert StoredRun("run").manifest.format == 2
    stored = mineenv.load("run", details=True)
    assert len(stored) == 6
    assert cli("replay", "run", "--agent", "Nth", "--game", 2).code == 0
    command = ["run", "run/experiment.toml", "--out", "run", "--jobs", 1, "--no-report"]
    done = cli(*command, "--games", 4)
    assert (done.code, "2 are left" in done.err) == (0, True)
    assert games_of(mineenv.load("run", details=True).query("game < 3")) == games_of(stored)
    (tmp_path / "step.txt").write_text("4")
    cli(*command, "--games", 5).refused("step.txt has changed")


def test_a_run_with_safe_cells_unlisted_texts_and_checksums_replays_and_extends(cli, tmp_path):
    shutil.copytree(FORMATS / "run-2-rules", tmp_path, dirs_exist_ok=True)
    rows = pq.read_table("run/games").to_pylist()
    assert len(rows) == 4 and min(row["safe"] for row in rows) < 14 * 14 - 12
    assert any(row["unlisted"] for row in rows)
    for number, row in enumerate(rows):
        replay = Replay(Source(StoredRun("run"), number // 2), row["game"], trust_code=True)
        view = list(replay.steps())[-1].after
        assert row["safe"] == view.size - len(replay.mines)
        assert row["progress"] == (view >= 0).sum() / row["safe"]
        assert (row["unlisted"], row["checksum"]) == ((view == 127).sum(), checksums(view[None])[0])
    assert mineenv.load("run")["progress"].tolist() == [row["progress"] for row in rows]
    done = cli("run", "run/experiment.toml", "--out", "run", "--jobs", 1, "--games", 3)
    assert (done.code, "2 are left" in done.err) == (0, True)


def test_a_run_of_format_3_extends_pools_and_knows_what_its_agent_read(cli, tmp_path):
    shutil.copytree(FORMATS / "run-3", tmp_path, dirs_exist_ok=True)
    assert StoredRun("run").manifest.format == 3
    assert cli("replay", "run", "--agent", "Nth", "--game", 2).code == 0
    play("nth.py:Nth", "vanilla", "beginner", games=2, out="new")
    assert list(mineenv.summarize("run", "new")["games"]) == [5]
    command = ["run", "run/experiment.toml", "--out", "run", "--jobs", 1, "--no-report"]
    assert "1 are left" in cli(*command, "--games", 4).err
    (tmp_path / "step.txt").write_text("3\n\n")
    cli(*command, "--games", 5).refused("step.txt has changed")


def test_a_run_of_format_2_pools_with_a_new_run_of_the_same_agent_alone(cli, tmp_path):
    shutil.copytree(FORMATS / "run-2", tmp_path, dirs_exist_ok=True)
    settings = {"games": 2, "seed": 99, "first_click": StoredRun("run").manifest.first_click}
    play(["pafg", "nth.py:Nth"], "vanilla", "beginner", out="same", **settings)
    assert list(mineenv.summarize("run", "same")["games"]) == [5, 5]
    (tmp_path / "step.txt").write_text("4")
    play(["pafg", "nth.py:Nth"], "vanilla", "beginner", out="other", **settings)
    assert sorted(mineenv.summarize("run", "other")["games"]) == [2, 3, 5]
