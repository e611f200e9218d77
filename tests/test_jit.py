import importlib
import shutil
from pathlib import Path

from numba.core.dispatcher import Dispatcher

import mineenv
from mineenv.compile_cache import source_stamp, stamped_sources

PACKAGE = Path(mineenv.__file__).parent


def test_the_cache_stamp_changes_with_every_source_that_is_compiled(tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__"))
    compiled = [file for file in copy.rglob("*.py") if "\n@jit_" in file.read_text("utf-8")]
    assert copy / "game/compiled/moves.py" in compiled
    stamps = [source_stamp(copy)]
    assert stamps == [source_stamp(PACKAGE)]
    for file in [*compiled, copy / "game/codes.py", copy / "jit.py"]:
        file.write_bytes(file.read_bytes() + b"\n")
        stamps.append(source_stamp(copy))
    assert len(set(stamps)) == len(stamps)
    (copy / "game/parts/reveal.py").write_text("")
    assert source_stamp(copy) == stamps[-1]


def test_every_constant_that_compiled_code_reads_is_defined_in_a_stamped_source():
    files = stamped_sources(PACKAGE)
    text = "".join(file.read_text("utf-8") for file in files)
    assignments = [line.split(" = ")[0] for line in text.splitlines() if " = " in line]
    defined = {name for line in assignments for name in line.split(", ")}
    read = set()
    for file in files:
        module = importlib.import_module(
            ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts)
        )
        for function in vars(module).values():
            if isinstance(function, Dispatcher):
                names = function.py_func.__code__.co_names
                read |= {name for name in names if name.isupper() and name in vars(module)}
    assert "HIDDEN" in read
    assert {name for name in read if name not in defined and f"{name} = " not in text} == set()
