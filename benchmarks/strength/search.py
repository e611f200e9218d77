"""Times a search of 200 iterations, then plays its elites on another seed.

    python -m benchmarks.strength.search [FOLDER]

The folder must be new. Without one, nothing is kept.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from scipy.stats import binom

from benchmarks.measuring import Targets, command_cost

SEED = 6  # the limits of the search were chosen on seed 0
OTHER_SEED = 2  # even, as the seed of a search's final run never is


def printed(*words):
    command = [sys.executable, "-m", "mineenv", *map(str, words), "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def half_width(ci):
    return (ci[1] - ci[0]) / 2


def main(folder, scratch):
    if folder.exists():
        sys.exit(f"{folder} exists, and a search that resumes cannot be timed. Name a new folder.")
    targets = Targets()
    search = ["search", "--iterations", 200, "--seed", SEED, "--jobs", 2, "--out", folder]
    cost = command_cost(*search)
    times = os.times()
    print(f"CPU seconds, workers included: {times.children_user + times.children_system:.0f}")
    targets.check("Seconds", cost.seconds, most=600)
    targets.check("Peak megabytes", cost.megabytes, most=1000)
    elites = printed(*search)["elites"]  # it resumes, and plays nothing
    targets.check("Elites", len(elites), least=15)

    words = ["--agent", "trivial", "--agent", "bayes", "--games", elites[0]["games"]]
    for number, elite in enumerate(elites):
        words += ["--mechanic", f"{elite['file']}:label=elite-{number}"]
    rerun = printed("run", *words, "--seed", OTHER_SEED, "--no-report", "--out", scratch / "run")
    rows = {row["mechanic"]: row for row in rerun["reasoning_spread"]}
    pairs = [(elite, rows[f"elite-{number}"]) for number, elite in enumerate(elites)]
    changes = [row["value"] - elite["score"] for elite, row in pairs]
    # Both scores are estimates, so their difference is held to both intervals together.
    intervals = [(elite["score_ci"], row["ci"]) for elite, row in pairs]
    reaches = [math.hypot(*map(half_width, both)) for both in intervals]
    inside = sum(one["score_ci"][0] <= row["value"] <= one["score_ci"][1] for one, row in pairs)
    print(f"Mean change of score on seed {OTHER_SEED}: {sum(changes) / len(pairs):+.4f}")
    print(f"New scores inside the first interval alone, where about 83% are due: {inside}")
    agreeing = sum(abs(change) <= reach for change, reach in zip(changes, reaches, strict=True))
    targets.check("Elites whose scores agree", agreeing, least=binom.ppf(0.01, len(pairs), 0.95))
    targets.exit()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(sys.argv[1] if sys.argv[1:] else f"{name}/search").resolve(), Path(name))
