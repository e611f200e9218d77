"""What probing finds, against what invented rules are known to do."""

import pickle

import numpy as np
import pytest

import mineenv
from mineenv.game.codes import RIPPLE, SINGLE, VANILLA
from mineenv.game.mechanic.parts.reveal import Checkerboard, Lattice, Vanilla
from mineenv.solver.model import tables as kinds
from mineenv.solver.model.sampled import probe
from mineenv.solver.model.sampled import sampled_model as model_of


def rules_of(board="beginner", reveal="vanilla", **parts):
    return mineenv.Rules(board, mineenv.Mechanic(reveal, **parts))


class StepsToNearest(mineenv.InfoStrategy):
    def encode(self, board, r, c):
        return min((abs(r - a) + abs(c - b) for a, b in board.mines()), default=0)


def test_a_clue_about_the_nearest_mine_is_found():
    rules = rules_of("6x7/7", "single", clues=StepsToNearest)
    odds = mineenv.Odds(rules)
    odds.observe(rules.imagine([(5, col) for col in range(7)]).open(0, 0)[None], [0])
    assert (odds.decided([0])[0][0] == (np.indices((6, 7)).sum(axis=0) < 5)).all()


class CountsHigher(mineenv.InfoStrategy):
    def encode(self, board, r, c):
        own, around = board.grid[r][c].adjacent_mines, board.neighbors(r, c)
        cells = [board.grid[row][col] for row, col in around]
        counts = [cell.adjacent_mines for cell in cells if cell.is_revealed and not cell.is_mine]
        return sum(count > own for count in counts) if counts else own


@pytest.mark.parametrize(
    ("clues", "factors", "distinct"),
    [("ranked", [1, 1, 0, 0], True), (CountsHigher, [0, 0, 0, 1], False)],
)
def test_a_comparison_is_found(clues, factors, distinct):
    found = model_of(rules_of(clues=clues)).clues
    assert found.kind == kinds.COMPARED
    assert (found.compared.tolist(), found.distinct) == (factors, distinct)


class Flickers(mineenv.InfoStrategy):
    def encode(self, board, r, c):
        return board.grid[r][c].adjacent_mines + (self._rng.random() < 0.25)

    def chances(self, count):
        return {count: 0.5, count + 1: 0.5}  # wrong, so it must not be believed


def test_noise_is_declared_or_estimated():
    declared = model_of(rules_of(clues="noisy"))
    assert not (declared.ignores or declared.is_sampled)
    assert declared.clues.likelihood[:5, 2] == pytest.approx([0, 0.1, 0.8, 0.1, 0])
    estimated = model_of(rules_of(clues=Flickers))
    assert estimated.is_sampled and not estimated.clues.stay_as_shown
    assert estimated.clues.likelihood[:5, 2] == pytest.approx([0, 0, 0.75, 0.25, 0], abs=0.05)


class WithFlags(mineenv.InfoStrategy):
    def encode(self, board, r, c):
        flagged = any(cell.is_flagged for cell in board.grid[r])
        return 2 * board.grid[r][c].adjacent_mines + flagged


class Fragile(mineenv.InfoStrategy):
    symbols = range(9)

    def encode(self, board, r, c):
        return [0, 1, 2, 3][board.grid[r][c].adjacent_mines]


def test_what_is_left_out_is_said():
    partial = model_of(rules_of(clues=WithFlags))
    assert partial.ignores and partial.is_sampled
    assert np.flatnonzero(partial.clues.likelihood[5]).tolist() == [2]
    failed = model_of(rules_of(clues=Fragile))
    assert failed.clues.kind == kinds.IGNORED
    assert "IndexError" in failed.ignores[0]
    silent = model_of(rules_of(clues="flags"))
    assert (silent.clues.kind, silent.ignores) == (kinds.IGNORED, ())


class Rightward(mineenv.RevealStrategy):
    def reveal(self, board, r, c):
        opened = []
        while board.is_free(r, c + len(opened)):
            board.grid[r][c + len(opened)].is_revealed = True
            opened.append((r, c + len(opened)))
        return opened


@pytest.mark.parametrize(
    ("reveal", "floods", "offsets"),
    [
        (type("OwnVanilla", (Vanilla,), {}), VANILLA, ()),
        (type("OwnCheckerboard", (Checkerboard,), {}), RIPPLE, ()),
        (type("OwnLattice", (Lattice,), {}), SINGLE, ()),
        (Rightward, SINGLE, ((0, 1),)),
    ],
)
def test_what_a_reveal_implies(reveal, floods, offsets):
    model = model_of(rules_of("beginner", reveal, clues="noisy"))
    assert (model.flood, model.mine_if_hidden) == (floods, offsets)
    assert model.ignores and model.is_sampled == (floods != SINGLE or bool(offsets))


class Idle(mineenv.MineBehavior):
    def on_post_action(self, board, game, action):
        pass


class DefusesOnHit(mineenv.MineBehavior):
    def on_post_action(self, board, game, action):
        if action["hit_mine"]:
            r, c = self._rng.choice(board.mines())
            board.grid[r][c].is_mine = False
            board.recompute_adjacency()


@pytest.mark.parametrize(
    ("behavior", "move_pin_total_sampled"),
    [
        ("drifting", (True, True, True, False)),
        ("chain-reaction", (False, False, True, False)),
        (Idle, (False, False, True, True)),
        (DefusesOnHit, (True, False, False, True)),
    ],
)
def test_what_mines_do(behavior, move_pin_total_sampled):
    m = model_of(rules_of("beginner", behavior=behavior, lives=2))
    assert (m.mines_move, m.flags_pin, m.total_holds, m.is_sampled) == move_pin_total_sampled


class Unwinnable(mineenv.WinCondition):
    def evaluate(self, board, game, action):
        return None


class TopRow(mineenv.WinCondition):
    def evaluate(self, board, game, action):
        return "won" if all(cell.is_revealed or cell.is_mine for cell in board.grid[0]) else None


@pytest.mark.parametrize(
    ("goal", "plan", "gaps"),
    [
        ("quota", kinds.OPEN, 0),
        ("flag-all", kinds.FLAG_MINES, 0),
        ("survive", kinds.PASS_TURNS, 0),
        (Unwinnable, kinds.OPEN, 1),
        (TopRow, kinds.OPEN, 1),
    ],
)
def test_what_wins(goal, plan, gaps):
    model = model_of(rules_of(goal=goal))
    assert (model.goal, bool(model.goal_gap)) == (plan, gaps)


def test_a_worker_gets_the_model_with_the_rules(monkeypatch):
    rules = rules_of(clues=Flickers)
    likelihood = model_of(rules).clues.likelihood
    monkeypatch.setattr("mineenv.solver.model.sampled._kept_model", None)
    assert (model_of(pickle.loads(pickle.dumps(rules))).clues.likelihood == likelihood).all()


def test_a_mechanic_always_gets_the_same_model():
    rules = rules_of(clues=Flickers)
    again = probe(rules)
    assert (again.clues.likelihood == model_of(rules).clues.likelihood).all()
