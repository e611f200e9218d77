import importlib
import shutil
from pathlib import Path

from numba.core.dispatcher import Dispatcher

import mineenv
from mineenv.jit.cache import is_cached, source_stamp, stamped_sources
from mineenv.solver import compile_ahead

PACKAGE = Path(mineenv.__file__).parent


def stamp_after_editing(tmp_path, edited, source):
    unwanted = shutil.ignore_patterns("__pycache__", "web", "report")
    copy = shutil.copytree(PACKAGE, tmp_path / edited.replace("/", "-"), ignore=unwanted)
    (copy / edited).write_bytes((copy / edited).read_bytes() + b"\n")
    return source_stamp(copy, copy / source)


def test_a_stamp_changes_with_what_the_code_is_made_from_and_nothing_else(tmp_path):
    moves = "game/engines/classic/moves.py"
    usual = source_stamp(PACKAGE, PACKAGE / moves)
    for edited in (moves, "game/seeding.py", "game/codes.py", "jit/decorators.py"):
        assert stamp_after_editing(tmp_path, edited, moves) != usual
    for edited in ("game/mechanic/parts/reveal.py", "solver/deduce/pairs.py"):
        assert stamp_after_editing(tmp_path, edited, moves) == usual


def test_every_function_and_constant_that_compiled_code_reads_is_in_its_stamped_sources():
    compiled = [file for file in PACKAGE.rglob("*.py") if "\n@jit_" in file.read_text("utf-8")]
    constants = set()
    for file in compiled:
        sources = stamped_sources(PACKAGE, file)
        text = "".join(source.read_text("utf-8") for source in sources)
        assignments = [line.split(" = ")[0] for line in text.splitlines() if " = " in line]
        defined = {name for line in assignments for name in line.split(", ")}
        parts = file.relative_to(PACKAGE.parent).with_suffix("").parts
        names = vars(importlib.import_module(".".join(parts)))
        functions = [each.py_func for each in names.values() if isinstance(each, Dispatcher)]
        assert {Path(function.__code__.co_filename) for function in functions} <= set(sources)
        read = {name for function in functions for name in function.__code__.co_names}
        read = {name for name in read if name.isupper() and name in names}
        assert {name for name in read if name not in defined and f"{name} = " not in text} == set()
        constants |= read
    assert "HIDDEN" in constants


def test_what_is_compiled_ahead_serves_other_rules_too():
    compile_ahead.compile_stages(list(compile_ahead._STAGES))
    ahead = [stage.signatures for stage in compile_ahead._STAGES.values()]
    solver = mineenv.Solver(mineenv.Rules("expert", "checkerboard:neighborhood=hex"), 3)
    solver.count(solver.multistep([0, 2]))
    assert [stage.signatures for stage in compile_ahead._STAGES.values()] == ahead
    assert all(map(is_cached, compile_ahead._STAGES.values()))
