"""How long a user waits: for --help, a first start, the default run, and a click on the page.

    python benchmarks/waiting.py

The exit code is 1 if a target is missed.
"""

import statistics
import subprocess
import sys
import tempfile
import time

import httpx

from measuring import Targets, command_cost


def median_seconds(*words, repeats):
    return statistics.median(
        command_cost(*words, watch_memory=False).seconds for _ in range(repeats)
    )


def click_times():
    """Twenty expert games on a new server, each to its end. The very first click is among them."""
    command = [sys.executable, "-m", "mineenv", "play", "--port", "0", "--no-browser"]
    times = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        address = server.stdout.readline().split()[2]
        with httpx.Client(base_url=f"{address}api/", trust_env=False) as client:
            for seed in range(20):
                game = client.post(
                    "games", json={"choice": {"board": "expert", "seed": seed}}
                ).json()
                path = f"games/{game['id']}/move"
                while game["outcome"] == "playing":
                    move, began = (
                        {"kind": "click", "cell": game["cells"].index(-1)},
                        time.perf_counter(),
                    )
                    game = client.post(path, json=move).json()
                    times.append(1000 * (time.perf_counter() - began))
        server.terminate()
    return times


def main():
    targets = Targets()
    targets.check("mineenv --help, s", median_seconds("--help", repeats=9), most=0.4)
    with tempfile.TemporaryDirectory() as empty:
        cold = command_cost("run", watch_memory=False, NUMBA_CACHE_DIR=empty).seconds
    targets.check("First default run, compiling included, s", cold, most=40)
    targets.check("Warm default run with its report, s", median_seconds("run", repeats=3), most=10)
    times = click_times()
    print(f"Clicks on expert, ms: first {times[0]:.1f}, median {statistics.median(times):.1f}")
    targets.check(f"Slowest of {len(times)} clicks, ms", max(times), most=20)
    targets.exit()


if __name__ == "__main__":
    main()
