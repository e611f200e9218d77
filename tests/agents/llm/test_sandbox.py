import numpy as np
import pytest

import mineenv
from mineenv.sandbox import instance
from mineenv_agents.llm.hooks import Hooks
from mineenv_agents.llm.sandbox import HookError

pytestmark = pytest.mark.quick

RULES = mineenv.Rules("4x4/2")
VIEW = np.full((4, 4), mineenv.HIDDEN)
MINES = np.eye(4, dtype=bool) & (np.arange(4) == 1)


def hooks(*lines):
    return Hooks("class Adapted(Solver):\n " + "\n ".join(lines), RULES)


def test_an_adaptation_is_python():
    lines = "@staticmethod", "def far(cells): return max(cells)"
    assert hooks(*lines, "def opening(self): return self.far(self.neighbors(1, 1))").opening == 10


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("return 1 // 0", "wrong"),
        ("return (", "wrong"),
        ("return {1, 2}", "wrong"),
        ("import numpy", "unsupported"),
        ("import time; time.time()", "forbidden"),
        ("while True: pass", "over_limit"),
        ("bytearray(200 << 20)", "over_limit"),
    ],
)
def test_a_failure_has_a_kind(line, kind, monkeypatch):
    monkeypatch.setattr(instance, "SECONDS_A_CALL", 0.05)
    with pytest.raises(HookError) as caught:
        hooks("def opening(self):", f" {line}")
    assert caught.value.kind == kind


def test_known_cells_is_told_the_mines_if_it_asks():
    told = hooks("def known_cells(self, view: Grid, *, mines): return [], mines")
    assert told.known_cells(VIEW, MINES) == ([], [(1, 1)])
    untold = hooks("def known_cells(self, view): return {(0, 0)}, []")
    assert untold.known_cells(VIEW, MINES) == ([(0, 0)], [])


@pytest.mark.parametrize("owner", ["Adapted", "Solver", "__import__('math')"])
def test_nothing_passes_from_call_to_call(owner):
    count = f" {owner}.n = getattr({owner}, 'n', -1) + 1"
    counting = hooks("def known_cells(self, view):", count, f" return [(0, {owner}.n)], []")
    assert [counting.known_cells(VIEW, MINES)[0] for _ in range(2)] == [[(0, 0)]] * 2


def test_the_bundled_adaptations_need_no_sandbox(monkeypatch):
    monkeypatch.setattr(instance.Instance, "__init__", lambda *_: pytest.fail("it was started"))
    specs = ["vanilla", "checkerboard", "clues=parity", "clues=ranked"]
    games = mineenv.evaluate(["pafg-llm"], specs, boards=["6x6/4"], games=2, jobs=1)
    assert set(games["outcome"]) <= {"won", "lost"}
