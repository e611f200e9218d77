import numpy as np
import pytest

import mineenv
from mineenv.arena.arena import Arena
from mineenv.game.seeding import stream_key
from mineenv.solver.explain.analysis import analyze_game
from mineenv.solver.explain.judge import Judge, Verdict, judge_move
from support.positions import all_layouts, is_closed, scattered_position, small_position


@pytest.mark.parametrize(
    ("neighborhood", "clues"), [("moore", "count"), ("knight", "count"), ("moore", "parity")]
)
def test_every_move_is_judged_as_brute_force_judges_it(neighborhood, clues):
    verdicts = set()
    for seed in range(40):
        rules, view, _ = small_position(seed, neighborhood, clues, most_hidden=10)
        risks, closed = all_layouts(rules, view).mean(axis=0).ravel(), is_closed(view).ravel()
        safe, actions = set(np.flatnonzero(closed & (risks == 0))), range(2 * rules.cells)
        judge = Judge(rules, len(actions))
        for action, found in enumerate(judge.judge(np.stack([view] * len(actions)), actions)):
            verdicts.add(found.verdict)
            if action >= rules.cells:
                assert (found.verdict, found.risk) == (Verdict.FLAG, None)
            elif view.flat[action] != mineenv.HIDDEN:
                assert (found.verdict, found.risk) == (Verdict.DEAD_CLICK, None)
            elif action in safe:
                assert (found.verdict, found.risk, found.lowest_risk) == (Verdict.SAFE, 0, 0)
                assert action in found.safe_cells and set(found.safe_cells) <= safe
            else:
                was_avoidable = safe or risks[action] == 1
                assert found.verdict == (Verdict.BLUNDER if was_avoidable else Verdict.FORCED_GUESS)
                assert found.risk == pytest.approx(risks[action])
                assert found.lowest_risk == pytest.approx(risks[closed].min())
                assert set(found.safe_cells) == safe and found.exact
    assert verdicts == set(Verdict) - {Verdict.OPENING, Verdict.NOT_JUDGED}


def test_only_a_protected_first_click_is_free_of_risk():
    rules, view = mineenv.Rules("4x5/2"), np.full((4, 5), mineenv.HIDDEN)
    assert Judge(rules).judge(view, [7], protected=True)[0][:2] == (Verdict.OPENING, 0)
    assert Judge(rules).judge(view, [7])[0][:2] == (Verdict.FORCED_GUESS, pytest.approx(0.1))


def test_advice_under_ranked_clues_is_never_called_exact():
    rules, view = mineenv.Rules("4x5/2", "vanilla:clues=ranked"), np.full((4, 5), mineenv.HIDDEN)
    assert not judge_move(analyze_game(rules, view, None), 7).exact


def test_a_position_past_the_budget_is_marked_and_its_proofs_hold():
    rules = mineenv.Rules("16x16/60", "vanilla:neighborhood=radius-2")
    view, mines = scattered_position(rules, 0.3)
    (found,) = Judge(rules).judge(view, [int(mines.argmax())])
    assert not found.exact and found.lowest_risk <= found.risk > 0
    assert not mines.flat[list(found.safe_cells)].any()


def test_a_risk_among_hundreds_of_scattered_clues_is_close_to_the_truth():
    """The right figure is from variable elimination over the whole board."""
    formula = (
        "(weight(dr, uu, dd, uull, ddl, ur) * (2 if odd_square else 5)"
        " + weight(drr, dl, r, ul, uul) * mines(ddrr, ull, ll)) % 11"
    )
    rules = mineenv.Rules("240x7/588", f"single:puzzle=5,clues=formula,of={formula}")
    arena, cell = Arena(rules), 202 * 7 + 4
    arena.deal(0, stream_key(77, "board"), 1)
    view = arena.observe(0)
    assert Judge(rules).judge(view, [cell])[0].risk == pytest.approx(0.352, abs=0.03)
    assert analyze_game(rules, view, []).probabilities.flat[cell] == pytest.approx(0.352, abs=0.03)
