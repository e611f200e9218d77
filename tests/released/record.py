"""Records what the tests in this folder expect, from the released commit and never from this one.

    python tests/released/record.py [games stored_runs]

A test here that fails means that a promise to users was broken, unless CHANGELOG.md says so.
`expected/interface.json` is not recorded: it lists only what the manual shows.
"""

import importlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

RELEASE = "d2711a5"
HERE = Path(__file__).resolve().parent
SUBJECTS = ["games", "stored_runs"]


def _text(value, depth=0):
    """JSON with a line for each case."""
    if not isinstance(value, dict) or depth == 2:
        return json.dumps(value, ensure_ascii=False)
    indent = " " * depth
    lines = [f"{indent} {json.dumps(key)}: {_text(each, depth + 1)}" for key, each in value.items()]
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def record(release, subjects):
    paths = [str(release), str(release / "agents"), str(HERE.parent)]
    sys.path[:0] = paths
    os.environ["PYTHONPATH"] = os.pathsep.join(paths)
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        os.environ.pop(name, None)
    assert Path(importlib.import_module("mineenv").__file__).is_relative_to(release)
    program = importlib.import_module("support.commands").program
    for subject in subjects:
        found = importlib.import_module(f"released.test_{subject}").record(program)
        (HERE / "expected" / f"{subject}.json").write_text(_text(found) + "\n", encoding="utf-8")


def main():
    # Always the same folder, since Numba's cache goes by the path.
    release = Path(tempfile.gettempdir(), f"mineenv-{RELEASE}")
    release.mkdir(exist_ok=True)
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=HERE.parents[1])
    subprocess.run(["tar", "-x", "-C", release], input=archive, check=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        record(release, sys.argv[1:] or SUBJECTS)
        os.chdir(HERE)


if __name__ == "__main__":
    main()
