"""Times every kind of agent, rule and command, through the interfaces that users call.

    python -m benchmarks.speed [CASE ...] [--against COMMIT] [--rounds N] [--archive FILE]

A CASE is a name from cases.py, or a pattern such as 'agent/bayes*'. With none, all but `long/*`
are run. With --against, the two versions take turns, and a ratio above 1 favours this checkout.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from contextlib import ExitStack
from fnmatch import fnmatch
from pathlib import Path
from statistics import median

from platformdirs import user_cache_path

from benchmarks.measuring import CHECKOUT
from benchmarks.speed.cases import CASES

PACKAGES = ["mineenv", "agents", "pyproject.toml"]


def install(commit, folder):
    """A copy of a commit, or of this checkout, with its own entry points and nothing compiled."""
    folder.mkdir()
    if commit:
        archive = subprocess.run(
            ["git", "archive", commit, *PACKAGES], cwd=CHECKOUT, stdout=subprocess.PIPE
        )
        if archive.returncode:
            sys.exit(f"Commit {commit} cannot be read. Use a git clone with its whole history.")
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    else:
        shutil.copy(CHECKOUT / "pyproject.toml", folder)
        for name in PACKAGES[:2]:
            ignored = shutil.ignore_patterns("__pycache__")
            shutil.copytree(CHECKOUT / name, folder / name, ignore=ignored)
    project = tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]
    agents = map(" = ".join, project["entry-points"]["mineenv.agents"].items())
    (metadata := folder / "mineenv-0.dist-info").mkdir()
    (metadata / "entry_points.txt").write_text("\n".join(["[mineenv.agents]", *agents]))
    (metadata / "METADATA").write_text("Name: mineenv\nVersion: 0\n")
    return folder


def start_worker(tree, archive):
    """A process that imports this tree, and measures each case whose name it is sent."""
    kept = user_cache_path("mineenv") / "benchmark"
    environment = {"NUMBA_CACHE_DIR": str(kept), **os.environ}
    environment |= {
        "PYTHONPATH": os.pathsep.join(map(str, [tree, tree / "agents", CHECKOUT])),
        "PYTHONDONTWRITEBYTECODE": "",  # an installed package has bytecode
        "BENCHMARK_ARCHIVE": str(archive.resolve()) if archive else "",
    }
    command = [sys.executable, "-P", "-m", "benchmarks.speed.cases"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(command, env=environment, text=True, **pipes)


def measure(worker, name):
    """Figures by their unit, or why there are none."""
    print(name, file=worker.stdin, flush=True)
    return json.loads(worker.stdout.readline() or sys.exit(f"The worker died in {name}."))


def in_turns(workers, name, rounds):
    taken = [[] for _ in workers]
    for turn in range(rounds):
        # The order alternates, so that a drift in the machine's speed favours neither.
        for worker, figures in [*zip(workers, taken, strict=True)][:: -1 if turn % 2 else 1]:
            if not any(isinstance(each, str) for each in figures[:1] + taken[0][:1]):
                figures.append(measure(worker, name))
    return taken


def rounded(number):
    return f"{float(f'{number:.3g}'):,.12g}"


def rows(name, ours, theirs=None):
    if isinstance(ours[-1], str):
        yield f"| {name} | {ours[-1]} |"
        return
    for unit in ours[0]:
        cells = [name, f"{rounded(median(each[unit] for each in ours))} {unit}"]
        if theirs and isinstance(theirs[-1], str):
            cells += [theirs[-1]]
        elif theirs:
            power = 1 if unit.endswith("/s") else -1
            ratios = [(a[unit] / b[unit]) ** power for a, b in zip(ours, theirs, strict=True)]
            cells += [rounded(median(each[unit] for each in theirs))]
            cells += [f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"]
        yield f"| {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", metavar="CASE", help="names or patterns; see --list")
    parser.add_argument("--against", metavar="COMMIT", help="time this commit too, in turns")
    parser.add_argument("--rounds", type=int, default=3, metavar="N", help="default: 3")
    parser.add_argument("--archive", type=Path, metavar="FILE", help="a RuleSweeper archive")
    parser.add_argument("--list", action="store_true", help="name the cases, and time nothing")
    asked = parser.parse_args()
    if asked.rounds < 1:
        parser.error("--rounds must be 1 or more")
    for pattern in asked.cases:
        if not any(fnmatch(name, pattern) for name in CASES):
            parser.error(f"no case matches {pattern!r}; see --list")
    names = [name for name in CASES if any(fnmatch(name, each) for each in asked.cases)]
    if asked.list:
        return print(*names or CASES, sep="\n")
    has_failed = False
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as running:
        commits = [None, asked.against] if asked.against else [None]
        trees = [install(commit, Path(scratch, str(i))) for i, commit in enumerate(commits)]
        workers = [running.enter_context(start_worker(tree, asked.archive)) for tree in trees]
        heads = ["Median", asked.against, "Ratio (range)"] if asked.against else ["Median"]
        print(f"| Case | {' | '.join(heads)} |\n|---|{'--:|' * len(heads)}")
        for name in names or [name for name in CASES if not name.startswith("long/")]:
            taken = in_turns(workers, name, asked.rounds)
            print(*rows(name, *taken), sep="\n", flush=True)
            has_failed |= str(taken[0][-1]).startswith("failed")
    sys.exit(has_failed)


if __name__ == "__main__":
    main()
