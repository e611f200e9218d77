"""How a run of pafg on intermediate grows with workers and games.

    python -m benchmarks.speed.scaling

Times are those of the whole command, summary included. The exit code is 1 if a target is missed.
"""

import tempfile

from benchmarks.measuring import Targets, command_cost

RUN = ["run", "--agent", "pafg", "--mechanic", "vanilla", "--no-report"]


def main():
    targets = Targets()
    command_cost(*RUN)  # compiles, if need be
    one, two = (
        command_cost(*RUN, "--games", 3_000_000, "--jobs", jobs, watch_memory=False).seconds
        for jobs in (1, 2)
    )
    print(f"3,000,000 games: {one:.1f} s on one worker, {two:.1f} s on two")
    targets.check("Two workers over one", one / two, least=1.8)
    with tempfile.TemporaryDirectory() as folder:
        small = command_cost(*RUN, "--games", 10**6, "--jobs", 2, "--out", "run", folder=folder)
        report = command_cost("report", "run", folder=folder)
    large = command_cost(*RUN, "--games", 10**7, "--jobs", 2)
    for games, cost in ((10**6, small), (10**7, large)):
        print(f"{games:,} games: {cost.seconds:.1f} s, {cost.stored_megabytes:,.0f} MB stored")
        targets.check("  peak memory of all processes, MB", cost.megabytes, most=500)
    targets.check("Ten million over one million", large.seconds / small.seconds, most=11)
    targets.check("HTML report on a million games, s", report.seconds, most=15)
    targets.check("  peak memory, MB", report.megabytes, most=1000)
    targets.exit()


if __name__ == "__main__":
    main()
