"""What probing finds, against what invented rules are known to do."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mineenv
from mineenv.solver.model import tables as kinds
from mineenv.solver.model.probe import model_of, probe

AROUND = [(r, c) for r in (-1, 0, 1) for c in (-1, 0, 1) if r or c]


def rules_of(board="beginner", reveal="vanilla", **parts):
    return mineenv.Rules(board, mineenv.Mechanic(reveal, **parts))


def mine_at(board, r, c):
    return board.in_bounds(r, c) and board.grid[r][c].is_mine


def assert_foretells_clues(rules):
    model, rng = model_of(rules), np.random.default_rng(7)
    clues = model.clues
    assert model.is_exact
    assert not model.ignores
    for density in np.linspace(0, 0.7, 12):
        mines = rng.random(rules.cells) < density
        grid = mines.reshape(rules.rows, rules.cols)
        view = rules.imagine(grid, -grid.astype(int)).observation.ravel()
        for cell in np.flatnonzero(~mines):
            held = mines[clues.scope[cell, : clues.size[cell]]]
            if clues.kind == kinds.NEAREST:
                assert clues.shows[cell, held.argmax() if held.any() else -1] == view[cell]
            else:
                index = clues.weight[cell, : len(held)] @ held
                chances = clues.likelihood[clues.table_of[cell], :, index]
                assert np.flatnonzero(chances).tolist() == [view[cell]]


class Weighted(mineenv.InfoStrategy):
    def __init__(self, weights=(), modulus=2, by_place=0):
        self.weights, self.modulus, self.by_place = weights, modulus, by_place

    def encode(self, board, r, c):
        total = sum(w * mine_at(board, r + down, c + across) for (down, across), w in self.weights)
        return (total + self.by_place * ((r + c) % 2)) % self.modulus


@settings(max_examples=6, deadline=None, derandomize=True)
@given(
    st.dictionaries(
        st.sampled_from([*AROUND, (0, 2), (-2, 1)]), st.integers(1, 4), min_size=2, max_size=7
    ),
    st.integers(2, 12),
    st.integers(0, 1),
)
def test_an_invented_clue_is_modelled_exactly(weights, modulus, by_place):
    assert_foretells_clues(rules_of(clues=Weighted(tuple(weights.items()), modulus, by_place)))


class InRow(mineenv.InfoStrategy):
    def encode(self, board, r, c):
        return sum(cell.is_mine for cell in board.grid[r])


class OneException(mineenv.InfoStrategy):
    def encode(self, board, r, c):
        around = [mine_at(board, r + down, c + across) for down, across in AROUND]
        return 0 if around == [1, 1, 1, 0, 1, 1, 1, 1] else sum(around)


@pytest.mark.parametrize(
    "parts",
    [
        {"clues": "split", "neighborhood": "hex"},
        {"clues": "direction", "wrap": True},
        {"clues": "distance"},
        {"clues": InRow},
        {"clues": OneException},
    ],
)
def test_other_clues_are_modelled_exactly(parts):
    assert_foretells_clues(rules_of("6x7/7", **parts))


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
    assert (declared.is_exact, declared.redrawn) == (True, False)
    assert declared.clues.likelihood[0, :5, 2] == pytest.approx([0, 0.1, 0.8, 0.1, 0])
    estimated = model_of(rules_of(clues=Flickers))
    assert (estimated.is_exact, estimated.redrawn) == (False, True)
    assert estimated.clues.likelihood[0, :5, 2] == pytest.approx([0, 0, 0.75, 0.25, 0], abs=0.05)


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
    assert not partial.is_exact
    assert np.flatnonzero(partial.clues.likelihood[0, 5]).tolist() == [2]
    failed = model_of(rules_of(clues=Fragile))
    assert (failed.clues.kind, failed.is_exact) == (kinds.IGNORED, False)
    assert "IndexError" in failed.ignores[0]
    silent = model_of(rules_of(clues="flags"))
    assert (silent.clues.kind, silent.is_exact) == (kinds.IGNORED, True)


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
        ("vanilla", kinds.ALWAYS, ()),
        ("checkerboard", kinds.CLICKED, ()),
        ("lattice", kinds.NEVER, ()),
        (Rightward, kinds.NEVER, ((0, 1),)),
    ],
)
def test_what_a_reveal_implies(reveal, floods, offsets):
    model = model_of(rules_of("beginner", reveal))
    assert (model.zero_floods, model.mine_if_hidden) == (floods, offsets)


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
    ("behavior", "move_pin_total_exact"),
    [
        ("drifting", (True, True, True, False)),
        ("chain-reaction", (False, True, True, False)),
        (Idle, (False, True, True, True)),
        (DefusesOnHit, (True, False, False, False)),
    ],
)
def test_what_mines_do(behavior, move_pin_total_exact):
    m = model_of(rules_of("beginner", behavior=behavior, lives=2))
    assert (m.mines_move, m.flags_pin, m.total_holds, m.is_exact) == move_pin_total_exact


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
    assert (model.goal, len(model.ignores)) == (plan, gaps)


def test_a_mechanic_always_gets_the_same_model():
    rules = rules_of(clues=Flickers)
    again = probe(rules)
    assert (again.clues.likelihood == model_of(rules).clues.likelihood).all()
