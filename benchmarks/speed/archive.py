"""Imports a RuleSweeper archive, and has random and pafg play each of its mechanics.

    python -m benchmarks.speed.archive ARCHIVE.json [GAMES]

The targets are for 100 games, the default, of the paper's 51 mechanics on two cores. The exit code
is 1 if one is missed.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import Targets, command_cost


def main(archive, games="100"):
    targets = Targets()
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(archive).resolve()
        importing = command_cost("mechanics", "import", archive, "--out", "rules", folder=folder)
        count = len(list(Path(folder, "rules").glob("[0-9]*.toml")))
        print(f"{count} mechanics imported in {importing.seconds:.1f} s")
        run = ["run", "rules/experiment.toml", "--jobs", 2, "--no-report"]
        command_cost(*run, "--games", 1, folder=folder)  # compiles, if need be
        cost = command_cost(*run, "--games", games, folder=folder)
    targets.check(f"{games} games of each by random and pafg, s", cost.seconds, most=300)
    targets.check("  peak memory of all processes, MB", cost.megabytes, most=1000)
    targets.exit()


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])
