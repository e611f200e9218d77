"""How long a user waits: for --help, a first start, the default run, and a click on the page.

    python -m benchmarks.speed.waiting [--clicks-only] [--mechanics DIR] [--rounds N]

The default run takes turns with the released commit's, on all cores. Each round starts with nothing
compiled, and its compile time is its first run less the median of its later runs.
DIR is a folder from `mineenv mechanics import`, whose sandboxed mechanics are then clicked too.
The exit code is 1 if a target is missed.
"""

import argparse
import compileall
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from contextlib import contextmanager
from pathlib import Path

import httpx
import matplotlib

from benchmarks.measuring import Targets, command_cost
from benchmarks.speed.against_release import CHECKOUT, RELEASE, extract_release, importing

FIRST, COMPILING, LATER = "First default run", "Its compile time", "Later run with its report"
LATER_RUNS = 5
MOST_CLICKS = 30  # of one game
OTHER_COMPILED = [
    {"mechanic": "checkerboard", "clues": "ranked"},
    {"neighborhood": "radius-2", "behavior": "drifting", "lives": 3},
    {"clues": "direction", "behavior": "telegraphed", "goal": "quota"},
]


def median_seconds(*words, repeats):
    return statistics.median(
        command_cost(*words, watch_memory=False).seconds for _ in range(repeats)
    )


@contextmanager
def play_server(*flags):
    command = [sys.executable, "-m", "mineenv", "play", "--port", "0", "--no-browser", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[2]
            with httpx.Client(base_url=f"{address}api/", trust_env=False, timeout=120) as client:
                yield client
        finally:
            server.terminate()


def click_times(client, games, **choice):
    """Milliseconds for each click of expert games, which open hidden cells in reading order."""
    times = []
    for seed in range(games):
        asked = {"choice": {"board": "expert", "seed": seed, **choice}}
        game = client.post("games", json=asked).raise_for_status().json()
        path = f"games/{game['id']}/move"
        for _ in range(MOST_CLICKS):
            if game["outcome"] != "playing" or -1 not in game["cells"]:
                break
            move, began = {"kind": "click", "cell": game["cells"].index(-1)}, time.perf_counter()
            game = client.post(path, json=move).raise_for_status().json()
            times.append(1000 * (time.perf_counter() - began))
    return times


def check_clicks(targets, name, times, most):
    median, high = (
        statistics.median(times),
        statistics.quantiles(times, n=100, method="inclusive")[-1],
    )
    print(f"{name}, ms: median {median:.1f}, 99th percentile {high:.1f}")
    targets.check(f"{name}: slowest of {len(times)} clicks, ms", max(times), most=most)


def check_compiled_clicks(targets):
    """On a new server, so that the very first click is among them."""
    with play_server() as client:
        check_clicks(targets, "Vanilla", click_times(client, 20), most=20)
        times = [ms for choice in OTHER_COMPILED for ms in click_times(client, 20, **choice)]
        check_clicks(targets, "Other compiled mechanics", times, most=20)


def check_sandboxed_clicks(targets, folder):
    files = [file for file in sorted(folder.glob("[0-9]*.toml")) if is_sandboxed(file)]
    with play_server(*(word for file in files for word in ("--mechanic", file))) as client:
        names = client.get("options").json()["mechanics"][-len(files) :]
        times = {name: click_times(client, 3, mechanic=name) for name in names}
    for name, each in times.items():
        if max(each) > 100:
            print(f"  {name}, ms: median {statistics.median(each):.0f}, slowest {max(each):.0f}")
    pooled = [ms for each in times.values() for ms in each]
    check_clicks(targets, f"{len(files)} sandboxed mechanics", pooled, most=100)


def is_sandboxed(file):
    table = tomllib.loads(file.read_text(encoding="utf-8"))
    return any(isinstance(part, dict) and "source" in part for part in table.values())


def installed_copy(tree, folder):
    """As a newcomer has it: with Python's bytecode, and no compiled code beside the source."""
    for package in [tree / "mineenv", tree / "agents", *tree.glob("*.dist-info")]:
        shutil.copytree(
            package, folder / package.name, ignore=shutil.ignore_patterns("__pycache__")
        )
    compileall.compile_dir(folder, quiet=1)
    return folder


def default_run_seconds(tree, cache):
    """HOME and XDG_CACHE_HOME hide the user's cache folder, which is read too."""
    caches = dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"), str(cache))
    caches["MPLCONFIGDIR"] = matplotlib.get_cachedir()  # its list of fonts is no compiling
    return command_cost("run", watch_memory=False, **caches, **importing(tree)).seconds


def one_round(trees):
    """The seconds of each tree's waits, by their names."""
    with tempfile.TemporaryDirectory() as empty:

        def in_turn():
            return {tree: default_run_seconds(tree, Path(empty) / tree.name) for tree in trees}

        first, later = in_turn(), [in_turn() for _ in range(LATER_RUNS)]
    warm = {tree: statistics.median(each[tree] for each in later) for tree in trees}
    return {FIRST: first, COMPILING: {t: first[t] - warm[t] for t in trees}, LATER: warm}


def check_commands(targets, rounds):
    targets.check("mineenv --help, s", median_seconds("--help", repeats=9), most=0.4)
    with tempfile.TemporaryDirectory() as scratch:
        old = installed_copy(extract_release(), Path(scratch) / "old")
        new = installed_copy(CHECKOUT, Path(scratch) / "new")
        waits = [one_round([new, old] if turn % 2 else [old, new]) for turn in range(rounds)]
    for name, most in {FIRST: 1, COMPILING: 1 / 2, LATER: 2 / 3}.items():
        now, before = (statistics.median(each[name][tree] for each in waits) for tree in (new, old))
        ratios = [each[name][new] / each[name][old] for each in waits]
        spread = f"rounds: {min(ratios):.2f} to {max(ratios):.2f}"
        what = f"{name}, {now:.1f} s over {RELEASE}'s {before:.1f} s ({spread})"
        targets.check(what, statistics.median(ratios), most=round(most, 2))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clicks-only", action="store_true")
    parser.add_argument("--mechanics", type=Path, metavar="DIR")
    parser.add_argument("--rounds", type=int, default=3, metavar="N", help="default: 3")
    asked, targets = parser.parse_args(), Targets()
    if asked.rounds < 1:
        parser.error("--rounds must be 1 or more")
    if not asked.clicks_only:
        check_commands(targets, asked.rounds)
    check_compiled_clicks(targets)
    if asked.mechanics:
        check_sandboxed_clicks(targets, asked.mechanics)
    targets.exit()


if __name__ == "__main__":
    main()
