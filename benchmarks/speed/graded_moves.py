"""What grading adds to the default run, and the memory that exporting a million moves takes."""

import tempfile
import time
from pathlib import Path

import pyarrow.parquet as pq

from benchmarks.measuring import Targets, command_cost, use_one_core
from mineenv.report.moves.grade_totals import grade_moves
from mineenv.report.moves.losses import judge_losses
from mineenv.report.statistics.summary import Summary


def main():
    use_one_core()
    targets = Targets()
    with tempfile.TemporaryDirectory() as folder:
        command_cost("run", "--out", "default", "--no-report", folder=folder, watch_memory=False)
        summary = Summary.of_runs([Path(folder, "default")])
        judge_losses(summary)  # loads the compiled solver, which the run's report needs anyway
        began = time.process_time()
        grade_moves(summary)
        targets.check(
            "Processor time to grade the default run, s", time.process_time() - began, most=1
        )

        words = "run --agent pafg --mechanic vanilla --games 12500 --no-report --out large"
        command_cost(*words.split(), folder=folder, watch_memory=False)
        cost = command_cost("export", "large", "--out", "moves.parquet", folder=folder)
        file = Path(folder, "moves.parquet")
        moves, size = pq.read_metadata(file).num_rows, file.stat().st_size / 1e6
        print(f"Exported {moves:,} moves in {cost.seconds:.0f} s, as {size:.0f} MB")
        targets.check("Moves exported", moves, least=1_000_000)
        targets.check("Peak memory of the export, MB", cost.megabytes, most=500)
    targets.exit()


if __name__ == "__main__":
    main()
