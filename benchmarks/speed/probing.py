"""Times the probing of mechanics on their own boards, and prints what each model ignores.

python -m benchmarks.speed.probing [MECHANIC ...]
"""

import statistics
import sys
import time

import mineenv
from mineenv.game.mechanic.slots import SLOTS
from mineenv.solver.model.probe import model_of


def main() -> None:
    built_in = [
        f"vanilla:{slot}={name}"
        for slot in ("clues", "behavior", "goal")
        for name in SLOTS[slot].built_in
    ]
    times = []
    for spec in sys.argv[1:] or built_in:
        rules, began = mineenv.Rules(mechanic=spec), time.perf_counter()
        model = model_of(rules)
        times.append(time.perf_counter() - began)
        print(f"{times[-1]:5.2f} s  {spec}  {' '.join(model.ignores)}", flush=True)
    print(f"Mean {statistics.mean(times):.2f} s, longest {max(times):.2f} s")


if __name__ == "__main__":
    main()
