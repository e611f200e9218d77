"""The judge and the answer sheet under clues that are no plain counts, against brute force."""

from itertools import combinations

import numpy as np
import pytest

import mineenv
from mineenv.replay.replay import Replay, find_source
from mineenv.report.moves.losses import judge_losses
from mineenv.report.summary import Summary
from mineenv.solver.explain.judge import Verdict
from mineenv.storage.stored import StoredRun

ROWS, COLS, MINES = 3, 4, 3
CELLS = [(r, c) for r in range(ROWS) for c in range(COLS)]
LEFT = """
import mineenv

class Left(mineenv.InfoStrategy):
    def encode(self, board, r, c):
        return sum(board.grid[y][x].is_mine for y, x in board.neighbors(r, c) if x <= c)
"""


def around(cell):
    return [c for c in CELLS if max(abs(c[0] - cell[0]), abs(c[1] - cell[1])) == 1]


def count(mines, cell):
    return sum(near in mines for near in around(cell))


def noisy(mines, view, cell):
    errors = ((-1, 0.1), (0, 0.8), (1, 0.1))
    return sum(p for error, p in errors if max(count(mines, cell) + error, 0) == view[cell])


def ranked(mines, view, cell):
    own, others = count(mines, cell), {count(mines, c) for c in around(cell) if view[c] >= 0}
    return view[cell] == (1 + sum(n < own for n in others) if others else own)


def parity(mines, view, cell):
    return view[cell] == (count(mines, cell) and 2 - count(mines, cell) % 2)


def left(mines, view, cell):
    return view[cell] == sum(c in mines for c in around(cell) if c[1] <= cell[1])


def brute_force(chance, views):
    """A fixed error is read once, but ranks say something new in each view."""
    risks, total = np.zeros((ROWS, COLS)), 0.0
    for mines in combinations([c for c in CELLS if views[-1][c] < 0], MINES):
        read = views if chance is ranked else views[-1:]
        weight = np.prod([chance(mines, v, c) for v in read for c in CELLS if v[c] >= 0])
        total += weight
        for mine in mines:
            risks[mine] += weight
    return np.where(views[-1] < 0, risks / total, np.nan)


def mechanic_of(chance, folder):
    (folder / "left.py").write_text(LEFT)
    return f"single:clues={f'{folder}/left.py:Left' if chance is left else chance.__name__}"


@pytest.mark.parametrize("chance", [parity, noisy, ranked, left], ids=lambda f: f.__name__)
def test_replays_losses_and_analyses_equal_brute_force(tmp_path, chance):
    mechanic, run = mechanic_of(chance, tmp_path), tmp_path / "run"
    mineenv.evaluate(
        "random", mechanic, "3x4/3", games=12, first_click="any", jobs=1, out=run, progress=False
    )
    source, causes = find_source(StoredRun(run), "random", None, None), []
    for game in range(12):
        views = []
        for step in Replay(source, game, trust_code=True).steps():
            views.append(step.before)
            risks, found = brute_force(chance, views), step.judgement
            assert found.exact and found.risk == pytest.approx(risks[step.cell], abs=1e-9)
            is_blunder = risks[step.cell] > 1 - 1e-9 or np.nanmin(risks) == 0 < risks[step.cell]
            assert (found.verdict is Verdict.BLUNDER) == is_blunder
            causes += [is_blunder] * step.hit_mine

            sheet = mineenv.analyze(step.before, MINES, mechanic)
            alone = brute_force(chance, views[-1:])
            np.testing.assert_allclose(sheet.probabilities, alone, atol=1e-9)
            assert sheet.exact == (chance is not ranked)
            assert sorted(each.cell for each in sheet.deductions) == sorted(
                sheet.safe + sheet.mines
            )
    (row,) = judge_losses(Summary.of_runs([run]), trust_code=True)
    assert row["judged"] == len(causes) and 0 < row["blunder"] == pytest.approx(np.mean(causes))


def test_a_run_judges_the_users_rules_that_it_has_just_played(tmp_path, cli):
    words = "--mechanic", mechanic_of(left, tmp_path), "--board", "3x4/3", "--first-click", "any"
    cli("run", "--agent", "random", *words, "--games", 5, "--jobs", 1, "--out", "run")
    assert "Losses judged" in (tmp_path / "run/report.html").read_text()
    assert "needs --trust-code" in cli("report", "run", "--format", "json").out
    assert "Losses judged" in cli("report", "run", "--format", "md", "--trust-code").out
