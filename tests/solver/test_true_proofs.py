"""Nothing is called exact, safe or a blunder on the strength of samples."""

import numpy as np
import pytest

import mineenv
from mineenv import HIDDEN, Mechanic, Odds, Rules
from mineenv.arena.arena import Arena
from mineenv.game.codes import PLAYING
from mineenv.game.seeding import stream_key
from mineenv.report.moves.grade_totals import grade_moves
from mineenv.report.summary import Summary
from mineenv.solver.explain.analysis import analyze_game
from mineenv.solver.explain.judge import Judge, Verdict
from mineenv.solver.explain.limits import limits_of
from mineenv.solver.explain.proofs import prove
from mineenv_agents.bayes import Bayes
from support.commands import play
from support.everyday_rules import Streak, Tired
from support.variants import Eyesight, Multiple


class Boastful(mineenv.InfoStrategy):
    """It declares itself a plain count, and is one too low in the last row."""

    def encode(self, board, r, c):
        is_low = r == board.config.rows - 1 and self._rng.random() < 1
        return max(board.grid[r][c].adjacent_mines - is_low, 0)

    def clues_for_count(self, count):
        return [count]


def dealt(rules, seed):
    arena = Arena(rules)
    arena.deal(np.array([0]), np.full(1, stream_key(seed, "board")), np.array([0]))
    return arena


@pytest.mark.parametrize("parts", [{"behavior": Streak}, {"clues": Tired}])
def test_samples_guide_and_never_prove(parts):
    rules = Rules("beginner", Mechanic(**parts))
    arena, odds = dealt(rules, 0), Odds(rules)
    arena.move(0, 40)
    view = arena.observe(0)
    odds.observe(view[None], [0])
    assert not odds.exact and limits_of(rules).no_grades
    assert odds.decided([0])[0][0][view == HIDDEN].any()
    assert not np.logical_or(*odds.proved([0]))[0][view == HIDDEN].any()
    assert not np.isin(odds.probabilities([0])[0][view == HIDDEN], (0, 1)).any()


def test_a_declared_count_proves_nothing():
    found = mineenv.analyze([[-1, -1, -1], [0, -1, -1]], 1, Mechanic("single", clues=Boastful))
    assert not (found.safe or found.exact or found.deductions)


@pytest.mark.slow
def test_bayes_keeps_up_with_mines_that_no_sample_saw_move():
    games = play(["bayes", "pafg"], [Mechanic(behavior=Streak)], "12x12/20", games=30)
    wins = (games["outcome"] == "won").groupby(games["agent"], observed=True).sum()
    assert wins["bayes"] >= wins["pafg"] - 3 > 10


def test_one_contradiction_withdraws_the_claims_and_what_was_remembered():
    odds = Odds(Rules("1x4/1", "single", "any"))
    odds.observe(np.array([[[1, -1, -1, -1]]]), [0])
    assert odds.exact and odds.proved([0])[1][0, 0, 1]
    odds.observe(np.array([[[0, -1, -1, 1]]]), [0])
    assert odds.contradicted[0] and not (odds.exact or odds.proved([0])[1].any())
    assert odds.decided([0])[1].ravel().tolist() == [False, False, True, False]


def test_under_lattice_the_cells_around_a_hidden_zero_are_safe():
    rules, clicks = Rules("beginner", "lattice"), 0
    for seed in range(5):
        arena, judge = dealt(rules, seed), Judge(rules)
        judge.judge(arena.observe(0), [40], protected=True)
        arena.move(0, 40)
        view = arena.observe(0)
        zeros = [cell for cell in rules.neighbors(4, 4) if view[cell] == HIDDEN]
        for row, col in {near for zero in zeros for near in rules.neighbors(*zero)}:
            if view[row, col] == HIDDEN:
                assert judge.judge(view, [9 * row + col])[0].verdict is Verdict.SAFE
                clicks += 1
    assert clicks > 10


@pytest.mark.parametrize("clues", ["noisy", "ranked", "direction", "distance"])
def test_a_flag_that_stopped_a_flood_and_went_proves_nothing_false(clues):
    rules = Rules("beginner", f"vanilla:clues={clues}")
    for seed in range(4):
        arena, past = dealt(rules, seed), []
        for action in (81 + 41, 81 + 60, 40, 81 + 41, 81 + 60):
            past.append((arena.observe(0), action))
            arena.move(0, action)
        mines = {divmod(mine, 9) for mine in arena.layout(0).mines.tolist()}
        for history in (past, None):
            found = analyze_game(rules, arena.observe(0), history)
            assert mines.isdisjoint(found.safe) and mines.issuperset(found.mines)


def test_a_flood_that_did_not_happen_is_a_proof_only_to_one_who_saw_the_game():
    """Had the noisy 0 been true, its neighbour would have opened, unless it had a flag."""
    rules, view = Rules("1x4/1", "vanilla:clues=noisy", "any"), np.array([[0, -1, -1, -1]], np.int8)
    found = analyze_game(rules, view, [(np.full_like(view, HIDDEN), 0)])
    assert found.mines == [(0, 1)] and "how the board opened" in found.deductions[0].sentence
    alone = analyze_game(rules, view, None)
    assert not (alone.mines or alone.exact) and alone.probabilities[0, 1] > 0.99


def test_a_given_start_may_be_a_number():
    rules, agent = Rules("5x5/3", first_click="given"), Bayes()
    view = rules.imagine([(0, 0), (3, 4), (4, 3)]).open(4, 4)
    agent.reset(rules, np.random.default_rng(0))
    assert divmod(agent.act(view), 5) not in rules.neighbors(4, 4)
    assert "4.8%" in agent.reason


@pytest.mark.parametrize("clues", ["ranked", "direction", Multiple, Eyesight])
def test_the_clues_that_a_proof_names_are_enough(clues):
    """Every layout that agrees with them, and with the cells given, agrees with the proof."""
    rules, steps = Rules("4x4/3", Mechanic("single", clues=clues), "any"), 0
    rng = np.random.default_rng(0)
    for _ in range(3):
        order = rng.permutation(16).reshape(4, 4)
        view = rules.imagine(order < 3, np.where(order > 10, 0, HIDDEN)).observation
        found = analyze_game(rules, view, None)
        assert not found.safe or prove(found, found.safe, {})[-1][0].clues
        layouts = [(rng.random((4, 4)) < 0.25) & (view < 0) for _ in range(300)]
        views = [rules.imagine(mines, view).observation for mines in layouts]
        is_mine = {step.cell: step.is_mine for step in found.deductions}
        for step in found.deductions:
            for mines, other in zip(layouts, views, strict=True):
                agrees = all(other[clue] == view[clue] for clue in step.clues)
                agrees &= all(mines[cell] == is_mine[cell] for cell in step.given)
                if agrees and not (step.uses_total and mines.sum() != 3):
                    assert mines[step.cell] == step.is_mine
                    steps += 1
    assert steps > 20


def test_giving_up_where_a_cell_was_safe_is_a_miss(tmp_path):
    agents = [f"ladder:level={level},guess=false" for level in ("domination", "complete")]
    play(agents, "vanilla", "9x9/18", games=60, out=tmp_path / "run")
    rows = grade_moves(Summary.of_runs([tmp_path / "run"]))
    weak, strong = sorted(rows, key=lambda row: "domination" not in row["agent"])
    assert weak["safe_move_rate"] < strong["safe_move_rate"] == 1
    assert weak["by_level"]["domination"] == 1 > weak["by_level"]["gradient"]


@pytest.mark.parametrize("reveal", ["vanilla", "checkerboard", "lattice", "ripple"])
@pytest.mark.parametrize("option", ["turbo", "no_guess"])
def test_cells_that_open_by_themselves_mislead_no_proof(reveal, option):
    rules = Rules("7x7/7", f"{reveal}:clues=liar,{option}=true")
    for seed in range(8):
        arena, odds, click, rng = dealt(rules, seed), Odds(rules), -1, np.random.default_rng(seed)
        while arena.status(0).outcome == PLAYING:
            view, mines = arena.observe(0), arena.layout(0).mines
            odds.observe(view[None], [0], [click])
            risks = odds.probabilities([0]).ravel()
            assert risks[mines].all() and (np.delete(risks, mines) < 1).all()
            click = rng.choice(np.setdiff1d(np.flatnonzero(view == HIDDEN), mines))
            arena.move(0, int(click))
        assert odds.exact and not (reveal == "vanilla" and odds.approximations[0])


def test_a_puzzle_has_no_start_to_leave_unread():
    rules = Rules("9x9/22", "single:clues=liar,puzzle=2")
    assert Odds(rules).exact and not limits_of(rules).no_grades
