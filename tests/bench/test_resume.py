import errno
import random
import shutil
import signal
import time
from pathlib import Path

import psutil
import pytest

import mineenv
from support import users_agents
from support.commands import games_of, play, started, wait_until

AGENTS = users_agents.__file__
RUN = ["run", "--mechanic", "vanilla", "--out", "run", "--no-report"]


def shards(folder):
    return {path.name: path.stat().st_mtime_ns for path in folder.glob("games/*.parquet")}


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_twenty_kills_lose_no_game_and_double_none(cli, tmp_path):
    """The agent is slow for as long as a file exists, so that no kill comes too late."""
    brake, folder = tmp_path / "brake", tmp_path / "run"
    brake.touch()
    (tmp_path / "braked.py").write_text(
        "import pathlib, time, mineenv\n"
        "class Braked(mineenv.Agent):\n"
        "    def act(self, view):\n"
        f"        time.sleep(0.004 * pathlib.Path({str(brake)!r}).exists())\n"
        "        return int(self.rng.choice((view.ravel() == -1).nonzero()[0]))\n"
    )
    agents, rng = ["pafg", "braked.py:Braked"], random.Random(0)
    command = [*RUN, "--agent", agents[0], "--agent", agents[1], "--games", 3000, "--jobs", 2]
    for kill in range(20):
        before = shards(folder)
        with started(*command) as process:
            if kill % 3:  # otherwise the kill falls somewhere in the start
                wait_until(lambda: shards(folder) != before)  # noqa: B023
            time.sleep(rng.uniform(0, 0.05 if kill % 3 else 1.2))
            workers = psutil.Process(process.pid).children()
            process.kill()
            process.communicate()
        assert process.returncode == -signal.SIGKILL
        wait_until(lambda: all(map(has_ended, workers)), 20)  # noqa: B023
        assert before.items() <= shards(folder).items()
    brake.unlink()
    assert cli(*command).code == 0
    assert games_of(mineenv.load(folder, details=True)) == games_of(
        play(agents, "vanilla", games=3000)
    )


def test_ctrl_c_keeps_the_games_and_a_second_writer_is_refused(cli, tmp_path):
    command = [*RUN, "--agent", "pafg", "--games", 10**8]
    with started(*command) as process:
        # A report stops at the first missing game, and shards may come in any order.
        wait_until(lambda: any(tmp_path.glob("run/games/000-00000000000-*.parquet")))
        cli(*command).refused("Another process")
        process.send_signal(signal.SIGINT)
        error = process.communicate()[1]
    assert (process.returncode, "--out run" in error, "Traceback" in error) == (130, True, False)
    assert "is partial" in cli("report", "run", "--format", "md").out


def test_more_games_and_agents_play_only_what_is_missing(cli, tmp_path):
    cli(*RUN, "--agent", "pafg", "--games", 100)
    before = shards(tmp_path / "run")
    done = cli(*RUN, "--agent", "pafg", "--agent", "random", "--games", 250)
    assert "400 are left" in done.err
    assert before.items() < shards(tmp_path / "run").items()
    assert games_of(mineenv.load("run", details=True)) == games_of(
        play(["pafg", "random"], "vanilla", games=250)
    )


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: data.replace(b"PAR1", b"PAR2"), lambda _: b""]
)
def test_a_damaged_shard_is_named_and_played_again(cli, tmp_path, damage):
    whole = play("pafg", "vanilla", games=100, out="run")
    shard = max((tmp_path / "run/games").iterdir())
    shard.write_bytes(damage(shard.read_bytes()))
    cli("report", "run").refused(shard.name, "damaged")
    assert games_of(play("pafg", "vanilla", games=100, out="run")) == games_of(whole)


def test_a_full_disk_stops_the_run_with_a_line_and_loses_nothing(cli, monkeypatch):
    real_open, written = Path.open, []

    def filling(path, *arguments, **options):
        written.extend([path] * (".parquet." in path.name))
        if len(written) > 1 and ".parquet." in path.name:
            real_open(path, "wb").close()
            raise OSError(errno.ENOSPC, "No space left on device")
        return real_open(path, *arguments, **options)

    command = [*RUN, "--agent", "random", "--games", 100]
    with monkeypatch.context() as patched:
        patched.setattr(Path, "open", filling)
        cli(*command).refused("No space left", "--out run", code=1)
    assert cli(*command).code == 0
    assert games_of(mineenv.load("run", details=True)) == games_of(
        play("random", "vanilla", games=100)
    )


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"seed": 1}, "the seed was 0 and is now 1"),
        ({"first_click": "safe"}, "first_click was zero"),
        ({"timeout": 5}, "timeout was unset"),
        ({"games": 2}, "started with 4 games"),
        ({"boards": "expert"}, "boards was intermediate and is now expert"),
        ({"mechanics": "vanilla:lives=2"}, "vanilla:lives=2"),
        ({"agents": "pafg:opening=corner"}, "its option opening, from unset"),
    ],
)
def test_a_changed_setting_is_named(tmp_path, change, words):
    settings = {"agents": "pafg", "mechanics": "vanilla", "games": 4, "out": tmp_path / "run"}
    play(**settings)
    manifest = (tmp_path / "run/manifest.json").read_bytes()
    with pytest.raises(mineenv.InputError, match=words):
        play(**settings | change)
    assert (tmp_path / "run/manifest.json").read_bytes() == manifest


def test_a_changed_plugin_is_named(cli, tmp_path):
    shutil.copy(AGENTS, "mine.py")
    play("mine.py:Uniform", "vanilla", games=2, out="run")
    (tmp_path / "mine.py").write_text(
        Path(AGENTS).read_text().replace("time.sleep(self.pause)", "pass")
    )
    cli(*RUN, "--agent", "mine.py:Uniform", "--games", 4).refused("Uniform", "mine.py")


def test_a_run_never_overwrites_another_or_a_users_files(cli, tmp_path):
    for _ in range(2):
        cli("run", "--agent", "random", "--games", 1, "--no-report")
    assert len(list((tmp_path / "results").iterdir())) == 2
    cli("run", "--out", "results").refused("other files")
