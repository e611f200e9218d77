import json
import subprocess
import sys
import textwrap
from functools import partial

import pandas as pd
import pytest

import mineenv
from mineenv.agent import registry
from mineenv.bench.workers import task_runner as player
from support import users_agents
from support.commands import games_of, play, program
from support.rules import DepthFirst

AGENTS = users_agents.__file__


def test_games_do_not_depend_on_workers_batches_or_company(monkeypatch):
    agents = ["random", "pafg", "ladder", f"{AGENTS}:Uniform"]
    alone = play(agents, games=300, seed=5)
    assert games_of(play(agents, games=300, seed=5, jobs=2)) == games_of(alone)
    monkeypatch.setattr(player, "_BATCH_CELLS", 7 * 256)
    fewer = play("ladder", "checkerboard", games=100, seed=5)
    assert games_of(fewer) == games_of(
        alone.query("agent == 'ladder' and mechanic == 'checkerboard'")[:100]
    )
    assert games_of(play("ladder", "checkerboard", games=100, seed=6)) != games_of(fewer)


@pytest.mark.quick
def test_a_shard_is_cut_short_by_its_moves_and_no_game_is_lost(monkeypatch, tmp_path):
    whole = play("pafg", "vanilla", games=300)
    monkeypatch.setattr(player, "_BATCH_CELLS", 4 * 256)
    monkeypatch.setattr(player, "_MOST_MOVES", 1000)
    assert games_of(play("pafg", "vanilla", games=300, out=tmp_path / "run")) == games_of(whole)
    shards = [pd.read_parquet(path) for path in (tmp_path / "run" / "games").glob("*.parquet")]
    assert max(shard["clicks"][:-4].sum() for shard in shards) < 1000  # but for its last batch


@pytest.mark.quick
def test_a_stored_run_loads_as_it_was_played_and_is_plain_parquet(tmp_path):
    games = play(games=50, out=tmp_path / "run")
    pd.testing.assert_frame_equal(mineenv.load(tmp_path / "run", details=True), games)
    assert len(pd.read_parquet(tmp_path / "run" / "games")) == len(games) == 300


def test_every_way_to_name_an_agent_gives_the_same_games_in_workers(monkeypatch):
    class Local(users_agents.Uniform):
        pass

    monkeypatch.setattr(registry, "_registered", {})
    mineenv.register_agent("mine", Local)
    ways = [
        {"spec": f"{AGENTS}:Uniform:pause=0", "label": "file"},
        {"spec": "support.users_agents:Uniform", "label": "module"},
        {"spec": users_agents.Uniform, "options": {"pause": "0"}},
        Local,
        "MINE",
    ]
    games = play(ways, DepthFirst, "beginner", games=10, jobs=2)
    assert list(games["agent"].unique()) == ["file", "module", "Uniform:pause=0.0", "Local", "mine"]
    assert games_of(games, ["agent"]) == games_of(games[:10], ["agent"]) * 5


def test_a_class_in_a_script_with_no_main_guard_runs_in_parallel(tmp_path):
    script = """
        import multiprocessing, mineenv
        multiprocessing.set_start_method("spawn")
        CELL = 3
        class Mine(mineenv.Agent):
            def act(self, observation):
                return CELL if observation[0, CELL] < 0 else None
        print(mineenv.evaluate([Mine], ["single"], games=30, jobs=2)["clicks"].sum())
    """
    (tmp_path / "script.py").write_text(textwrap.dedent(script))
    assert subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, text=True) == "30\n"


def test_entry_points_are_found_and_a_broken_one_harms_no_other(tmp_path, monkeypatch):
    (tmp_path / "extra-1.dist-info").mkdir()
    (tmp_path / "extra-1.dist-info/METADATA").write_text("Name: extra\nVersion: 1\n")
    points = "[mineenv.agents]\nquitter = extra_good:Quitter\nbroken = extra_bad:Agent\n"
    (tmp_path / "extra-1.dist-info/entry_points.txt").write_text(points)
    good = "import mineenv\nclass Quitter(mineenv.Agent):\n  def act(self, view): return None\n"
    (tmp_path / "extra_good.py").write_text(good)
    (tmp_path / "extra_bad.py").write_text("\n\n1 / 0\n")
    monkeypatch.chdir(tmp_path)
    listing = program("agents", "list")
    assert (listing.code, "quitter" in listing.out, "opening=inset|corner" in listing.out) == (
        0,
        True,
        True,
    )
    assert "extra_bad.py, line 3" in listing.err
    done = program("run", "--agent", "quitter", "--games", 3, "--json", "--no-report")
    assert json.loads(done.out)["results"][0]["resigned"] == 3


def test_approximations_are_stored_and_reported(cli, monkeypatch):
    monkeypatch.setattr(mineenv, "Solver", partial(mineenv.Solver, budget=8))
    affected = (play("pafg", "vanilla", games=50, out="run")["approximations"] > 0).sum()
    assert 0 < affected < 50
    assert f"approximated in {affected} of 50 games" in cli("report", "run", "--format", "md").out


def test_precision_holds_for_a_win_rate_where_a_game_is_won_before_the_board_is_clear():
    games = play("random", "single:goal=survive,moves=5", precision=0.02, details=False)
    (row,) = mineenv.summarize(games).itertuples()
    assert 0.3 < row.win_rate < 0.7
    assert (row.win_rate_high - row.win_rate_low) / 2 <= 0.02


@pytest.mark.parametrize("precision", [0.02, 0.006])
def test_precision_gives_intervals_that_narrow_from_games_that_the_pilot_never_saw(precision):
    games = play(["random", "pafg"], "vanilla", precision=precision, details=False)
    table = mineenv.summarize(games)
    reach = max(
        ((table[f"{k}_high"] - table[f"{k}_low"]) / 2).max() for k in ("win_rate", "progress")
    )
    assert 0.6 * precision < reach <= precision
    plain = play(["random", "pafg"], "vanilla", games=len(games) // 2, details=False)
    pd.testing.assert_frame_equal(games, plain)
