"""Runs the manual's examples, and follows its links.

A page's ```python blocks run in order, as one script. A block that starts with `# file: NAME` is
saved under that name instead. In ```sh blocks, each `mineenv` command runs too, unless it ends in
a comment that starts with "needs".
"""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from support.commands import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
pytestmark = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def test_examples_run(page, cli, tmp_path):
    shutil.copytree(ROOT / "agents/examples", tmp_path / "agents/examples")
    script = []
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        if named := re.match(r"# file: (\S+)\n", code):
            (tmp_path / named[1]).write_text(code[named.end() :], "utf-8")
        elif language == "python":
            script.append(code)
        elif language == "sh":
            for line in code.replace("\\\n", "").splitlines():
                if line.startswith("mineenv ") and "# needs" not in line:
                    done = cli(*shlex.split(line, comments=True)[1:])
                    assert done.code == 0, (line, done.err)
    (tmp_path / "examples.py").write_text("\n".join(script), "utf-8")
    subprocess.run([sys.executable, "-W", "error", "examples.py"], check=True)


def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
