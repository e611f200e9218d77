"""On a first start, spare cores compile the solver's largest stages before anything asks for them.

Workers all need the same function at the same time, so they alone would use only one core.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from mineenv.game.rules import Rules
from mineenv.jit.cache import is_cached
from mineenv.solver.count.counting import counting_stage
from mineenv.solver.deduce.multistep import multistep_stage
from mineenv.solver.solver import Solver

# Grading moves needs both. The keys are methods of Solver.
_STAGES = {"count": counting_stage, "multistep": multistep_stage}
_BOOT = f"""
import sys
sys.path.append(sys.argv[1])
from {__name__} import compile_stages
compile_stages(sys.argv[2:])
"""


@contextmanager
def compiling_ahead(spare_cores: int) -> Iterator[None]:
    """Whatever these processes leave undone is compiled by the first process that needs it."""
    missing = [name for name, stage in _STAGES.items() if not is_cached(stage)]
    command = [sys.executable, "-P", "-c", _BOOT, str(Path(__file__).parents[2])]
    with ExitStack() as running:
        for core in range(min(spare_cores, len(missing))):
            with suppress(OSError):
                process = subprocess.Popen(
                    command + missing[core::spare_cores],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                )
                running.enter_context(process)
                running.callback(process.kill)
        yield


def compile_stages(names: list[str]) -> None:
    solver = Solver(Rules("beginner"))  # the types of its arrays are the same under all rules
    for name in names:
        getattr(solver, name)([0])
