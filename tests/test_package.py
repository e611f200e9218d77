import json
import os
import subprocess
import sys
import zipfile

import mineenv
from mineenv import compile_cache
from support.commands import ROOT, program


def test_every_public_name_loads_and_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in ROOT.glob("docs/*.md"))
    for name in mineenv.__all__:
        assert getattr(mineenv, name) is not None
        assert f"`{name}`" in manual


def test_the_wheel_holds_the_two_packages_and_runs_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert {path.name.split("-")[0] for path in site.iterdir()} == {"mineenv", "mineenv_agents"}
    for needed in ("web/static/main.js", "cli/starters/agent.txt"):
        assert (site / "mineenv" / needed).exists()
    # Numba keys its cache by the source's folder, so the copy compiles anew; one agent is enough.
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    done = program(
        "run", "--agent", "pafg-llm", "--board", "3x3/0", "--games", 3, "--json", **options
    )
    assert json.loads(done.out)["results"][0]["wins"] == 3
    assert (
        site / f"mineenv/__pycache__/numba-{compile_cache.source_stamp(site / 'mineenv')}"
    ).is_dir()
