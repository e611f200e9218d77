"""The solver and the built-in agents under every part."""

import numpy as np
import pytest

import mineenv
from mineenv import HIDDEN, WARNING, Mechanic, Rules
from mineenv.agent.registry import resolve_agent
from mineenv.game.codes import OUTCOMES
from mineenv.solver.explain.judge import Judge, Verdict
from mineenv_agents.llm.hooked import Hooked
from mineenv_agents.llm.hooks import Hooks
from support.engines import PARTS_BOARD, RULE_SPACE, dealt_arena
from support.wild_rules import Breeding

GAMES = 4


def endings(agent, rules):
    """Checks each move against the mines as they are at that moment."""
    arena, traits = dealt_arena(rules, GAMES), rules.mechanic.traits
    agent.reset_batch(rules, mineenv.Streams(np.arange(GAMES, dtype=np.uint64)))
    while len(live := arena.playing(np.arange(GAMES))):
        plans = agent.act_batch(arena.observe(live), live).reshape(len(live), -1)
        for game, plan in zip(live.tolist(), plans.tolist(), strict=True):
            hidden = set(np.flatnonzero(arena.observe(game) == HIDDEN).tolist())
            if plan[0] == -1:
                assert hidden <= set(arena.layout(game).mines.tolist())
                arena.resign(game)
                continue
            assert plan[0] in hidden
            if traits.counts_are_true and getattr(agent, "moves_are_proved", False):
                assert not set(plan) & set(arena.layout(game).mines.tolist())
                assert len(plan) == 1 or not traits.mines_move
            arena.move(np.array([game]), np.array([plan]))
    return {OUTCOMES[outcome] for outcome in arena.status(np.arange(GAMES)).outcome}


@pytest.mark.parametrize("mechanic", [*RULE_SPACE, Mechanic(behavior=Breeding, lives=9)], ids=str)
def test_agents_stay_sound_and_resign_only_when_nothing_is_left(mechanic):
    rules = Rules(PARTS_BOARD, mechanic)
    allowed = {"won", "lost"} | (set() if rules.mechanic.traits.ends_when_clear else {"resigned"})
    names = ["random", "pafg", "ladder", "ladder:level=multistep"]
    for name in names + ["lookahead"] * rules.plain_counts:
        assert endings(resolve_agent(name).build(), rules) <= allowed, name


def test_an_adaptation_reads_text_clues_by_their_codes():
    rules, agent = Rules(PARTS_BOARD, "vanilla:clues=split,behavior=drifting"), Hooked()
    counts = [sum(map(int, text.split("|"))) for text in rules.symbols]
    code = f"class Adapted(Solver):\n def allowed_counts(self, shown): return [{counts}[shown]]"
    agent.hooks = Hooks(code, rules)
    assert "won" in endings(agent, rules)


def test_a_warning_is_a_mine_even_after_it_clears():
    solver = mineenv.Solver(Rules("1x5/2", "single:behavior=telegraphed", "any"))
    for first in (WARNING, HIDDEN):
        solver.observe(np.array([[first, 1, HIDDEN, HIDDEN, HIDDEN]], np.int8), [0])
        assert (solver.safe_cells([0])[0, :2].tolist(), solver.contradicted[0]) == ([2, -1], False)


def test_analyze_says_what_it_cannot_know():
    view = [[WARNING, 1, HIDDEN, HIDDEN, HIDDEN]]
    found = mineenv.analyze(view, 2, "single:behavior=telegraphed")
    assert (found.mines, found.safe, found.exact) == ([(0, 0)], [(0, 2)], True)
    assert [step.cell for step in found.deductions] == [(0, 2)]
    assert not mineenv.analyze([[HIDDEN, 1, HIDDEN]], 1, "single:behavior=drifting").exact
    with pytest.raises(mineenv.InputError, match="-4 where mines warn"):
        mineenv.analyze(view, 2)
    with pytest.raises(mineenv.InputError, match="Nothing can be proved"):
        mineenv.analyze([[HIDDEN, 1, HIDDEN]], 1, Mechanic(behavior=Breeding))


@pytest.mark.parametrize("part", ["behavior=drifting", "behavior=chain-reaction", "goal=survive"])
def test_the_judge_declines_where_a_guess_may_not_be_forced(part):
    view = np.array([[HIDDEN, 1, *[HIDDEN] * 7]], np.int8)
    (found,) = Judge(Rules("1x9/2", f"single:{part}", "any")).judge(view, [0])
    assert found.verdict is Verdict.NOT_JUDGED
