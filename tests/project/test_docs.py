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

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]


def examples(page):
    """The files to save, the commands to run and the blocks of the script."""
    files, commands, script = {}, [], []
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        if named := re.match(r"# file: (\S+)\n", code):
            files[named[1]] = code[named.end() :]
        elif language == "python":
            script.append(code)
        elif language == "sh":
            lines = code.replace("\\\n", "").splitlines()
            commands += [x for x in lines if x.startswith("mineenv ") and "# needs" not in x]
    return files, commands, script


WITH_EXAMPLES = [page for page in PAGES if any(examples(page)[1:])]


def test_examples_are_found():
    _, commands, script = examples(ROOT / "README.md")
    assert any(command.startswith("mineenv run") for command in commands)
    assert "mineenv" in script[0]


@pytest.mark.slow
@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples_run(page, cli, tmp_path):
    shutil.copytree(ROOT / "agents/examples", tmp_path / "agents/examples")
    files, commands, script = examples(page)
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
    for command in commands:
        done = cli(*shlex.split(command, comments=True)[1:])
        assert done.code == 0, (command, done.err)
    if script:
        (tmp_path / "examples.py").write_text("\n".join(script), "utf-8")
        subprocess.run([sys.executable, "-W", "error", "examples.py"], check=True)


@pytest.mark.quick
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
