"""Time and memory on large boards and wide neighbourhoods, with one worker.

python -m benchmarks.speed.large_boards
"""

import tempfile

import mineenv
from benchmarks.measuring import command_cost

KNIGHT, WIDE = "vanilla:neighborhood=knight", "vanilla:neighborhood=radius-2"
SETTINGS = [
    ("expert", "vanilla", 2000),
    ("50x50/500", "vanilla", 1000),
    ("100x100/2000", "vanilla", 200),
    ("expert", KNIGHT, 1000),
    ("expert", WIDE, 200),
    *((f"255x255/{mines}", "vanilla", 10) for mines in (6500, 13000, 16000, 32000, 65000)),
    ("255x255/19000", KNIGHT, 10),
    ("255x255/13000", WIDE, 10),
]


def measure(agent, board, mechanic, games):
    with tempfile.TemporaryDirectory() as folder:
        words = ["--agent", agent, "--board", board, "--mechanic", mechanic, "--games", games]
        cost = command_cost(
            "run", *words, "--jobs", 1, "--out", "run", "--no-report", folder=folder
        )
        played = mineenv.load(f"{folder}/run", details=True)
    return played["seconds"].mean() * 1000, (played["approximations"] > 0).mean(), cost.megabytes


def main():
    print(
        "| Board | Neighbourhood | Games | pafg, ms a game | Games with an approximation |", end=""
    )
    print(" lookahead, ms a game | Peak MB |\n|---|---|--:|--:|--:|--:|--:|")
    for board, mechanic, games in SETTINGS:
        pafg, lookahead = (
            measure(agent, board, mechanic, games) for agent in ("pafg", "lookahead")
        )
        print(
            f"| {board} | {mechanic.partition('=')[2] or 'moore'} | {games:,} | {pafg[0]:,.2f} "
            f"| {pafg[1]:.0%} | {lookahead[0]:,.1f} | {max(pafg[2], lookahead[2]):.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
