import re
import shutil
from pathlib import Path

import mineenv
from mineenv.jit import source_stamp

PACKAGE = Path(mineenv.__file__).parent


def test_the_cache_stamp_changes_with_every_source_that_is_compiled(tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__"))
    compiled = [
        file
        for file in copy.rglob("*.py")
        if re.search(r"^@(kernel|routine|inlined|expanded)\b", file.read_text("utf-8"), re.M)
    ]
    assert copy / "game" / "moves.py" in compiled
    stamps = [source_stamp(copy)]
    assert stamps == [source_stamp(PACKAGE)]
    for file in [*compiled, copy / "game" / "codes.py", copy / "jit.py"]:
        file.write_bytes(file.read_bytes() + b"\n")
        stamps.append(source_stamp(copy))
    assert len(set(stamps)) == len(stamps)
    (copy / "errors.py").write_text("")
    assert source_stamp(copy) == stamps[-1]
