"""The speed of this checkout over that of the released commit, and the memory of a million games.

    python -m benchmarks.speed.against_release [CASE ...] [--rounds N]

The two take turns on one core, warm, through the public interface alone. A run is timed as the
whole command. The exit code is 1 if a target is missed.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tomllib
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.measuring import Targets, command_cost, use_one_core

RELEASE = "04c69ef"
CHECKOUT = Path(__file__).resolve().parents[2]
USERS_CODE = CHECKOUT / "tests/data/released/code"  # never changed, so both sides can load it
# Agent, mechanic, board, and enough games that play takes longer than the program's start.
RUNS = {
    "intermediate": ("pafg", "vanilla", "intermediate", 300_000),
    "expert": ("pafg", "vanilla", "expert", 90_000),
    "random": ("random", "vanilla", "intermediate", 250_000),
    "plain-agent": (f"{USERS_CODE}/strider.py:Strider", "vanilla", "intermediate", 18_000),
    "turbo": ("pafg", "vanilla:turbo=true", "intermediate", 25_000),
    "users-rule": ("pafg", f"{USERS_CODE}/parts.py:Rings:rings=2", "intermediate", 450),
}
STEPS = ["single-safe", "single-random", "vector-safe", "vector-random"]
CASES = ["memory", *RUNS, *STEPS]


def extract_release():
    """Always into the same folder, so that its compiled code is kept."""
    folder = user_cache_path("mineenv") / f"release-{RELEASE}"
    metadata = folder / "mineenv-0.dist-info"
    metadata.mkdir(parents=True, exist_ok=True)
    archive = subprocess.run(["git", "archive", RELEASE], cwd=CHECKOUT, stdout=subprocess.PIPE)
    if archive.returncode:
        sys.exit(f"Commit {RELEASE} cannot be read. Use a git clone with its whole history.")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    # Without entry points of its own, the release would look for this checkout's agents.
    project = tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]
    agents = [" = ".join(entry) for entry in project["entry-points"]["mineenv.agents"].items()]
    (metadata / "entry_points.txt").write_text("\n".join(["[mineenv.agents]", *agents]))
    (metadata / "METADATA").write_text("Name: mineenv\nVersion: 0\n")
    return folder


def importing(tree):
    return {"PYTHONPATH": os.pathsep.join([str(tree), str(tree / "agents"), str(CHECKOUT)])}


def run_words(agent, mechanic, board, games):
    played = ["--agent", agent, "--mechanic", mechanic, "--board", board, "--games", games]
    return ["run", *played, "--no-report"]


def seconds(case, tree, warming=False):
    if case in RUNS:
        *played, games = RUNS[case]
        words = run_words(*played, 100 if warming else games)
        return command_cost(*words, "--jobs", 1, watch_memory=False, **importing(tree)).seconds
    if warming:  # these compile while they choose their moves, before the clock starts
        return None
    script = [sys.executable, "-P", "-m", "benchmarks.speed.public_steps", case]
    printed = subprocess.check_output(script, env=os.environ | importing(tree), text=True)
    taken, package = printed.strip().split(maxsplit=1)
    if not Path(package).is_relative_to(tree):
        sys.exit(f"{package} was imported, and not the mineenv in {tree}.")
    return float(taken)


def speed_ratios(case, release, rounds):
    trees, ratios = [release, CHECKOUT], []
    for tree in trees:
        seconds(case, tree, warming=True)
    for _ in range(rounds):
        taken = {tree: seconds(case, tree) for tree in trees}
        ratios.append(taken[release] / taken[CHECKOUT])
        trees.reverse()  # so that a drift in the machine's speed favours neither
    return ratios


def million_games_megabytes():
    played = RUNS["intermediate"][:3]
    command_cost(*run_words(*played, 100), **importing(CHECKOUT))  # compiles, if need be
    return command_cost(*run_words(*played, 10**6), "--jobs", 2, **importing(CHECKOUT)).megabytes


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}")
    parser.add_argument("--rounds", type=int, default=3, metavar="N", help="default: 3")
    asked = parser.parse_args()
    if unknown := set(asked.cases) - set(CASES):
        parser.error(f"there is no case {min(unknown)!r}; choose from {', '.join(CASES)}")
    if asked.rounds < 1:
        parser.error("--rounds must be 1 or more")
    cases, release, targets = asked.cases or CASES, extract_release(), Targets()
    if "memory" in cases:
        targets.check("A million games on two workers, MB", million_games_megabytes(), most=500)
    use_one_core()
    for case in [case for case in cases if case != "memory"]:
        ratios = speed_ratios(case, release, asked.rounds)
        what = f"{case}, speed over {RELEASE}'s (rounds: {min(ratios):.2f} to {max(ratios):.2f})"
        targets.check(what, statistics.median(ratios), least=0.95)
    targets.exit()


if __name__ == "__main__":
    main()
