"""How long a user waits: for --help, a first start, the default run, and a click on the page.

    python benchmarks/waiting.py [--clicks-only] [--mechanics DIR]

DIR is a folder from `mineenv mechanics import`, whose sandboxed mechanics are then clicked too.
The exit code is 1 if a target is missed.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

from measuring import Targets, command_cost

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
    median, high = statistics.median(times), statistics.quantiles(times, n=100, method="inclusive")[-1]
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
    return "source" in file.read_text(encoding="utf-8")


def check_commands(targets):
    targets.check("mineenv --help, s", median_seconds("--help", repeats=9), most=0.4)
    with tempfile.TemporaryDirectory() as empty:
        cold = command_cost("run", watch_memory=False, NUMBA_CACHE_DIR=empty).seconds
    targets.check("First default run, compiling included, s", cold, most=40)
    targets.check("Warm default run with its report, s", median_seconds("run", repeats=3), most=10)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clicks-only", action="store_true")
    parser.add_argument("--mechanics", type=Path, metavar="DIR")
    asked, targets = parser.parse_args(), Targets()
    if not asked.clicks_only:
        check_commands(targets)
    check_compiled_clicks(targets)
    if asked.mechanics:
        check_sandboxed_clicks(targets, asked.mechanics)
    targets.exit()


if __name__ == "__main__":
    main()
