"""Against a real scheduler and two worker processes, none of which can see the user's folder."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import mineenv
from mineenv.bench.workers import cluster
from support.commands import games_of, play, wait_until

PLUGIN = """
import time, mineenv
from helper_of_plugin import pick
class Slow(mineenv.Agent):
    def act(self, observation):
        time.sleep(0.002)
        return pick(self.rng, observation)
"""
HELPER = "def pick(rng, view): return int(rng.choice((view.ravel() == -1).nonzero()[0]))"


@pytest.fixture
def dask(tmp_path):
    home, processes = tmp_path / "cluster", []
    home.mkdir()

    def start(*words):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *words, *local, "--scheduler-file", "address"]
        processes.append(subprocess.Popen(command, cwd=home, **quiet))

    start("scheduler", "--port", "0")
    for _ in range(2):
        start("worker", "--nthreads", "1", "--no-nanny")
    try:
        wait_until(
            lambda: (home / "address").exists() and (home / "address").read_text().endswith("}")
        )
        address = json.loads((home / "address").read_text())["address"]
        with cluster.connect(address) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_games_equal_a_local_run_though_a_worker_dies(dask, tmp_path, monkeypatch):
    address, workers = dask
    (tmp_path / "user").mkdir()
    monkeypatch.chdir(tmp_path / "user")
    monkeypatch.setattr(sys, "path", sys.path.copy())
    files = {
        "plugin.py": PLUGIN,
        "helper_of_plugin.py": HELPER,
        "adapted.py": "class Adapted(Solver):\n  def opening(self): return 0, 5",
    }
    for name, text in files.items():
        (tmp_path / "user" / name).write_text(text)
    settings = {
        "agents": ["plugin.py:Slow", "pafg-llm:adaptation=adapted.py"],
        "mechanics": "checkerboard",
        "games": 500,
    }
    with ThreadPoolExecutor() as pool:
        remote = pool.submit(play, **settings, jobs=None, scheduler=address, out="run")
        wait_until(lambda: remote.done() or list((tmp_path / "user").glob("run/games/*.parquet")))
        assert not remote.done(), remote.result()
        for name in files:  # from here on, only what has travelled can be used
            os.rename(name, f"{name}.away")  # noqa: PTH104
        workers[0].kill()
        games = remote.result(timeout=300)
    for name in files:
        os.rename(f"{name}.away", name)  # noqa: PTH104
    assert games_of(games) == games_of(play(**settings, jobs=2))

    odd = Path(__file__).parents[1] / "support" / "odd_rules.py"
    mechanics = [f"vanilla:behavior={odd}:{name},label={name}" for name in ("Fails", "Breeds")]
    with pytest.warns(UserWarning, match="Mechanic Fails was stopped"):
        games = play("random", mechanics, "6x6/5", games=100, jobs=None, scheduler=address)
    local = play("random", mechanics[1], "6x6/5", games=100)
    assert games_of(games[games["mechanic"] == "Breeds"]) == games_of(local)

    ours = cluster._installed() | {"mineenv": "9.9"}
    monkeypatch.setattr(
        cluster,
        "_refuse_mismatch",
        lambda _, *rest, real=cluster._refuse_mismatch: real(ours, *rest),
    )
    with pytest.raises(mineenv.InputError, match=r"has mineenv 0\..* but this machine has 9\.9"):
        play("random", jobs=None, scheduler=address)


@pytest.mark.slow
def test_each_agent_on_the_cluster_is_closed_once(dask, tmp_path):
    class Closing(mineenv.Agent):
        def __init__(self):
            self.file = tmp_path / f"{os.urandom(8).hex()}.closed"
            self.file.touch()

        def act(self, observation):
            return None

        def close(self):
            self.file.write_text(self.file.read_text() + "once")

    mineenv.evaluate([Closing], ["vanilla"], games=40, scheduler=dask[0])
    closed = [file.read_text() for file in tmp_path.glob("*.closed")]
    assert len(closed) > 1
    assert set(closed) == {"once"}
