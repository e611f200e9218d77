import copy
from pathlib import Path

import pytest

from mineenv.plugins.loading import load_class
from mineenv.plugins.sources import code_of

pytestmark = pytest.mark.quick


def fingerprint(cls):
    return sorted(code_of(cls, {}).values())


def of_file(source):
    Path("bot.py").write_bytes(source.encode())
    return fingerprint(load_class("agent", "bot.py:Bot"))


def of_notebook(source):
    cell = {"__name__": "__main__"}
    exec(source, cell)
    return fingerprint(cell["Bot"])


def test_a_fingerprint_follows_the_code_and_not_its_line_endings():
    assert of_file("class Bot:\n n = 1\n") == of_file("\ufeffclass Bot:\r\n n = 1\r\n")
    assert of_file("class Bot:\n n = 1\n") != of_file("class Bot:\n n = 2\n")


def test_a_fingerprint_follows_imported_neighbours_only():
    def with_files(used, unused):
        Path("used.py").write_text(used)
        Path("unused.py").write_text(unused)
        return of_file("import used\nclass Bot: pass")

    assert with_files("a = 1", "") == with_files("a = 1", "b = 1") != with_files("a = 2", "")


def test_neighbours_are_found_through_packages_and_cycles():
    Path("kit").mkdir()
    for name, source in {"kit/__init__": "", "kit/a": "import far", "far": "import kit"}.items():
        Path(f"{name}.py").write_text(source)
    Path("bot.py").write_text("import numpy\nclass Bot:\n def act(self):\n  from kit import a")
    found = code_of(load_class("agent", "bot.py:Bot"), {})
    assert set(found) == {"bot.py", "kit/__init__.py", "kit/a.py", "far.py"}


@pytest.mark.parametrize(
    "source",
    [
        "class Bot: depth = {}",
        "class Bot:\n def act(self): return {}",
        "class Bot:\n def act(self, n={}): return n",
        "class Bot:\n def act(self, *, n={}): return n",
        "class Bot:\n def act(self, n): return n in {{0, {}}}",
        "class Bot:\n @property\n def n(self): return {}",
        "import enum\nclass K(enum.Enum): A = {}\nclass Bot:\n def act(self): return K.A.value",
        "import types\nC = types.SimpleNamespace(n={})\nclass Bot:\n def act(self): return C.n",
        "import functools\nN = {}\ndef f(a): return N\ng = functools.partial(f, 1)\n"
        "class Bot:\n def act(self): return g()",
        "class Base: n = {}\nclass Bot(Base): pass",
        "def f(): return f() + {}\nclass Bot:\n def act(self): return f()",
        "N = {}\nclass Bot:\n def act(self, cells): return min(cells, key=lambda c: c * N)",
        "class Helper: n = {}\nclass Bot:\n def act(self): return Helper().n",
        "import numpy\nW = numpy.full(5000, {})\nclass Bot:\n def act(self): return W",
        "def make(n):\n class Bot:\n  def act(self): return super().act(n)\n return Bot\n"
        "Bot = make({})",
    ],
)
def test_an_edit_in_a_notebook_changes_the_fingerprint(source):
    assert of_notebook(source.format(1)) == of_notebook("\n" + source.format(1))
    assert of_notebook(source.format(1)) != of_notebook(source.format(2))


def test_using_a_class_leaves_its_fingerprint_alone():
    bot = type("Bot", (), {"__module__": "__main__"})
    before = fingerprint(bot)
    copy.deepcopy(bot())
    assert fingerprint(bot) == before
