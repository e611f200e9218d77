"""Only an agent's own doing counts against it."""

import asyncio
import errno
import json
import os
import re
import sys
import tempfile

import gymnasium
import pytest

import mineenv
from mineenv.bench.workers import cluster, dispatch, supervisor
from support import awkward_agents
from support.awkward_agents import Awkward, AwkwardBatch, Lingering, Slow
from support.commands import play

both = pytest.mark.parametrize("cls", [Awkward, AwkwardBatch])
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def habit(cls, name, games=6, **options):
    return play({"spec": cls, "options": {"habit": name}}, "vanilla", games=games, **options)


def outcomes(*arguments, **options):
    return set(habit(*arguments, **options)["outcome"])


def decoded(column):
    return [json.loads(value) if isinstance(value, str) else value for value in column]


@both
def test_numpy_values_and_dollars_are_stored(cls, capfd):
    games = habit(cls, "reports")
    assert set(games["outcome"]) == {"resigned"}
    assert decoded(games["transcript"]) == [{"1": 2, "[3, 4]": [0, 1]}] * 6
    assert decoded(games["usage"]) == [{"dollars": 0.1, "cents": 0.5, "calls": 1}] * 6
    assert "usage['model'] is no finite number" in capfd.readouterr().err


@both
def test_a_report_that_cannot_be_stored_changes_no_outcome(cls, capfd):
    assert outcomes(cls, "tangles") == {"resigned"}
    assert "changes no outcome" in capfd.readouterr().err


@both
def test_an_agent_that_raises_keeps_its_report(cls):
    games = habit(cls, "raises")
    assert set(games["outcome"]) == {"error"}
    assert decoded(games["usage"]) == [{"calls": 1}] * 6
    assert decoded(games["transcript"]) == [["asked"]] * 6


def test_the_usage_of_batches_adds_up():
    usage = decoded(habit(AwkwardBatch, "pays", games=100)["usage"].dropna())
    assert sum(each["dollars"] for each in usage) == 25


def test_dollars_are_summed_and_shown(cli):
    agent = f"{awkward_agents.__file__}:Awkward:habit=reports"
    done = cli("run", "--agent", agent, "--mechanic", "vanilla", "--games", 3, "--no-report")
    assert "used 0.3 dollars, 1.5 cents, 3 calls." in done.out


@both
def test_one_timeout_holds_for_batches_and_single_games(cls):
    assert outcomes(cls, "dawdles", timeout=0.01) == {"timeout"}


def test_a_batch_may_take_longer_than_one_game_is_allowed():
    assert outcomes(AwkwardBatch, "dawdles", timeout=0.075) == {"resigned"}


def test_time_off_the_clock_is_not_counted():
    games = habit(Awkward, "waits", games=1, timeout=0.4)
    assert (games["outcome"][0], games["seconds"][0] < 0.4) == ("resigned", True)


def test_a_slow_start_is_named_with_its_cure():
    assert "in its constructor" in habit(Awkward, "loads", games=1, timeout=0.1)["detail"][0]


@linux
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@both
@pytest.mark.parametrize("timeout", [None, 100])
def test_a_forked_child_that_exits_changes_nothing(cls, timeout):
    assert outcomes(cls, "forks", timeout=timeout) == {"resigned"}


def test_an_agent_may_run_an_event_loop_in_a_notebook():
    async def cell():
        episode = mineenv.run_episode(gymnasium.make("mineenv/Minesweeper-v0"), Awkward("awaits"))
        return outcomes(Awkward, "awaits") | {episode.outcome}

    assert asyncio.run(cell()) == {"resigned"}


@linux
@pytest.mark.slow
def test_a_worker_that_leaks_is_replaced(capfd):
    games = habit(Awkward, "leaks", games=45, timeout=100)
    assert list(games["outcome"]) == ["resigned"] * 45
    assert "A worker was replaced" in capfd.readouterr().err


@pytest.mark.slow
def test_a_game_that_exhausts_a_new_worker_counts_against_the_agent():
    assert outcomes(Awkward, "overreaches", games=1, timeout=100) == {"error"}


@pytest.mark.parametrize(("name", "words"), [("overreaches", "memory"), ("fills", "full disk")])
def test_a_fault_of_the_machine_that_cannot_be_mended_stops_the_run(name, words):
    with pytest.raises(mineenv.MineenvError, match=f"Awkward.*{words}"):
        habit(Awkward, name)


@linux
def test_a_full_temp_folder_stops_the_run_unscored(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    (scratch / "status").symlink_to("/dev/full")
    monkeypatch.setattr(tempfile, "mkdtemp", lambda prefix: str(scratch))
    with pytest.raises(mineenv.MineenvError, match=f"{re.escape(str(tmp_path))}: No space"):
        supervisor._scratch_folder()
    assert not scratch.exists()


@pytest.mark.slow
def test_an_on_end_that_hangs_changes_no_outcome(monkeypatch, capfd):
    monkeypatch.setattr(supervisor, "_ASIDE_SECONDS", 0)
    games = habit(Lingering, "", games=1, timeout=0.5)
    assert (games["outcome"][0], list(games["moves"][0])) == ("resigned", [0])
    assert "on_end failed" in capfd.readouterr().err


@pytest.mark.slow
def test_a_mechanic_is_off_the_clock_and_stops_the_run_if_it_hangs(monkeypatch):
    def under(seconds):
        return play(Awkward, mineenv.Mechanic(reveal=Slow(seconds)), games=1, timeout=0.3)

    assert list(under(0.5)["outcome"]) == ["resigned"]
    monkeypatch.setattr(supervisor, "_ASIDE_SECONDS", 0)
    with pytest.raises(mineenv.MineenvError, match=r"mechanic .* hangs"):
        under(600)


def test_a_log_gets_whole_lines_of_progress(monkeypatch, capfd):
    monkeypatch.setattr(dispatch, "_LOG_SECONDS", 0)
    habit(Awkward, "", progress=True)
    log = capfd.readouterr().err
    assert ("\r" in log, log[-1], "Playing: 6 of 6 games" in log) == (False, "\n", True)


@linux
@pytest.mark.parametrize("number", [errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_share_without_locks_is_written_with_a_warning(number, tmp_path, monkeypatch, capfd):
    def flock(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr("fcntl.flock", flock)
    assert outcomes(Awkward, "", out=tmp_path / "run") == {"resigned"}
    assert "cannot be locked" in capfd.readouterr().err


@pytest.mark.slow
def test_a_dask_scheduler_without_mineenv_is_named(monkeypatch):
    distributed = pytest.importorskip("distributed")

    def installed():
        raise ModuleNotFoundError("No module named 'mineenv'")

    monkeypatch.setattr(cluster, "_installed", installed)
    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with (
        distributed.LocalCluster(n_workers=0, **local) as dask,
        pytest.raises(mineenv.InputError, match=r"scheduler .* cannot import mineenv"),
    ):
        cluster.connect(dask.scheduler_address)
