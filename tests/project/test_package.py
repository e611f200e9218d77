import os
import re
import subprocess
import sys
import zipfile

import pytest

import mineenv
from mineenv.jit import cache as compile_cache
from support.commands import ROOT, games_of, play, program


def test_every_public_name_loads_and_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in ROOT.glob("docs/**/*.md"))
    for name in mineenv.__all__:
        assert getattr(mineenv, name) is not None
        assert re.search(rf"`(with )?(mineenv\.)?{name}[`(]", manual), name


@pytest.mark.slow
def test_the_wheel_holds_the_two_packages_and_runs_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert {path.name.split("-")[0] for path in site.iterdir()} == {"mineenv", "mineenv_agents"}
    for needed in ("web/static/main.js", "cli/starters/agent.txt"):
        assert (site / "mineenv" / needed).exists()
    expected = play("pafg-llm", "vanilla", "8x8/12", games=20, seed=5)
    assert set(expected["outcome"]) == {"won", "lost"}
    shared_cache = str(compile_cache._folders()[0].parent)
    environment = os.environ | {"PYTHONPATH": str(site), "NUMBA_CACHE_DIR": shared_cache}
    options = {"cwd": tmp_path, "env": environment}
    locate = "import mineenv as a, mineenv_agents as b; print(a.__file__, b.__file__)"
    origins = subprocess.check_output([sys.executable, "-c", locate], text=True, **options)
    assert origins.count(str(site)) == 2
    command = "run --agent pafg-llm --mechanic vanilla --board 8x8/12 --games 20 --seed 5 --out run"
    done = program(*command.split(), "--jobs", 1, **options)
    assert (done.code, "Compiling" in done.err) == (0, False), done.err
    assert games_of(mineenv.load(tmp_path / "run", details=True)) == games_of(expected)
