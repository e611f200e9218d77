"""The hooks for each kind of rule, and what the model is told of its candidates."""

import json
import re

import numpy as np
import pytest

import mineenv
from mineenv_agents.llm.hooked import Hooked
from mineenv_agents.llm.hooks import HOOKS, Hooks
from mineenv_agents.llm.sandbox import HookError
from mineenv_agents.llm.writing.prompt import adaptation_prompt
from mineenv_agents.llm.writing.trial import try_out
from support.commands import ROOT, play
from support.variants import Negation

PARITY = "vanilla:clues=parity"


class Rightward(mineenv.RevealStrategy):
    """A click opens the cells to its right, up to the first mine."""

    def reveal(self, board, r, c):
        opened = []
        while c < board.config.cols and not board.grid[r][c].is_mine:
            if not board.grid[r][c].is_revealed:
                board.grid[r][c].is_revealed = True
                opened.append((r, c))
            c += 1
        return opened


class Tally(mineenv.InfoStrategy):
    """A cell shows its count after "n="."""

    def encode(self, board, r, c):
        return f"n={board.grid[r][c].adjacent_mines}"


def code(**hooks):
    arguments = {"allowed_counts": "shown", "known_cells": "view"}
    return "class Adapted(Solver):\n" + "".join(
        f"    def {name}(self, {arguments.get(name, 'view, mines')}):\n        return {body}\n"
        for name, body in hooks.items()
    )


CELLS = "(r, c) for r in range(self.rows) for c in range(self.cols)"
AFTER_A_RUN = f"[{CELLS} if c and view[r][c] == -1 and view[r][c - 1] >= 0]"
FLAGGED = f"[{CELLS} if view[r][c] == -2]"
GOOD = code(allowed_counts="range(shown, 9, 2) if shown else [0]")
WEAK = code(allowed_counts="None if shown else [0]")


def practised(source, rules, games=20, **options):
    agent = Hooked()
    agent.hooks = Hooks(source, rules)
    return mineenv.practice(agent, rules, games, **options)


def wins(played):
    assert set(played["outcome"]) <= {"won", "lost", "resigned"}, played["detail"].dropna().iloc[0]
    return (played["outcome"] == "won").sum()


def converse(server, replies, mechanic=PARITY, board="beginner", **options):
    """The last request, after the model has given each of these replies."""
    server.script = [f"```python\n{reply}```" for reply in replies]
    agent = f"pafg-llm:{server.options},rounds={len(replies)},practice_games=10"
    play(agent, mechanic, board, games=1, **options)
    return server.requests and server.requests[-1]["messages"]


def drawn(feedback):
    top, *rows = (line.split() for line in feedback.split("```\n")[1].splitlines())
    return {(int(r), int(c)): x for r, *row in rows for c, x in zip(top, row, strict=True)}


def cell_after(words, feedback):
    return tuple(map(int, re.search(words + r" \((\d+), (\d+)\)", feedback).groups()))


def test_known_cells_uses_where_a_reveal_stopped():
    rules = mineenv.Rules("2x20/10", Rightward)
    without = wins(practised(code(known_cells="None"), rules))
    assert wins(practised(code(known_cells=f"[], {AFTER_A_RUN}"), rules)) >= without + 4


def test_assumed_cells_are_reasoned_from_and_checked():
    solver = mineenv.Solver(mineenv.Rules("1x5/2", "single", "any"))
    solver.observe(np.array([[-1, 1, -1, -1, -1]]), [0])
    assert len(solver.assume(0, [], [(0, 0)])) == 0
    assert (solver.safe_cells([0])[0, 0], solver.contradicted[0]) == (2, False)
    solver.assume(0, [], [(0, 2)])
    assert solver.contradicted[0]


def test_an_older_helper_with_a_hooks_name_is_no_hook():
    source = code(read_view="self.known_cells(view, mines)")
    source += "    def known_cells(self, view, mines):\n        return {}\n"
    assert Hooks(source, mineenv.Rules()).defined == {"read_view"}


def test_text_clues_are_read_as_well_as_counts():
    source = code(allowed_counts="[int(self.symbols[shown].split('=')[1])]")
    texts = practised(source, mineenv.Rules("beginner", mineenv.Mechanic(clues=Tally)), 10)
    counts = practised(code(allowed_counts="[shown]"), mineenv.Rules("beginner"), 10)
    assert list(texts["progress"]) == list(counts["progress"])


def test_flags_win_a_goal_that_needs_them(tmp_path):
    (tmp_path / "flags.py").write_text(code(choose_flags="mines"))
    agents = ["pafg", f"pafg-llm:adaptation={tmp_path / 'flags.py'}"]
    games = play(agents, "vanilla:goal=flag-all,lives=2", "beginner", games=10)
    assert (wins(games[:10]), wins(games[10:])) == (0, 10)


def test_flags_pin_drifting_mines():
    rules = mineenv.Rules("7x7/8", "vanilla:behavior=drifting")
    source = code(choose_flags=f"list(mines) + {FLAGGED}", known_cells=f"[], {FLAGGED}")
    assert wins(practised(source, rules, 10)) > wins(practised(code(known_cells="None"), rules, 10))


def test_a_flag_on_a_safe_cell_is_never_clicked():
    source = code(choose_flags="[(5, 5)] if view[5][5] < 0 else []")
    played = practised(source, mineenv.Rules("6x6/6", "single"), 6)
    assert "resigned" in set(played["outcome"]) <= {"won", "lost", "resigned"}


@pytest.mark.parametrize(
    ("hook", "body", "words"),
    [
        ("known_cells", "[(0, 0)]", "two lists"),
        ("known_cells", "(0, 1), (0, 2)", "on the 1x4 board"),
        ("known_cells", "[], [(1, 0)]", "on the 1x4 board"),
        ("choose_flags", "[(0, 0)]", "not open"),
        ("choose_flags", "[(0, 1), (0, 2)]", "only 1 flags"),
    ],
)
def test_a_bad_answer_is_named(hook, body, words):
    hooks = Hooks(code(**{hook: body}), mineenv.Rules("1x4/1", "vanilla:flag_limit=1", "any"))
    view = np.array([[1, -1, -1, -1]])
    with pytest.raises(HookError, match=words):
        getattr(hooks, hook)(view, view < -5)


@pytest.mark.parametrize(
    ("mechanic", "board"),
    [(PARITY, "9x9/20"), (PARITY, "40x40/300"), (f"{PARITY},behavior=drifting", "7x7/14")],
)
def test_a_contradiction_shows_the_position_the_cell_and_its_true_count(server, mechanic, board):
    replies = [code(allowed_counts="[shown]"), code(allowed_counts="None")]
    feedback = converse(server, replies, mechanic, board)[-1]["content"]
    grid, (row, col) = drawn(feedback), cell_after("allowed_counts was wrong:", feedback)
    count = sum(grid.get((row + r, col + c)) == "*" for r in (-1, 0, 1) for c in (-1, 0, 1))
    assert f"shows {grid[row, col]} and its true count is {count}," in feedback
    assert count > 2
    assert len(grid) <= 600


def test_a_false_known_cell_is_shown(server):
    replies = [code(known_cells=f"{AFTER_A_RUN}, []"), code(known_cells="None")]
    feedback = converse(server, replies, Rightward, "8x8/16")[-1]["content"]
    assert drawn(feedback)[cell_after("known_cells was wrong: it called", feedback)] == "*"


def test_a_valid_candidate_is_told_its_wins_and_a_lost_position(server):
    feedback = converse(server, [GOOD, GOOD], board="9x9/16")[-1]["content"]
    expected = wins(practised(GOOD, mineenv.Rules("9x9/16", PARITY), 10))
    assert f"It wins {expected} of the 10" in feedback
    assert drawn(feedback)[cell_after("by opening", feedback)] == "*"


@pytest.mark.parametrize("setback", [WEAK, code(allowed_counts="1 / 0")])
def test_the_best_code_stays_in_the_conversation(server, setback):
    messages = converse(server, [GOOD, setback, setback, WEAK])
    said = [each["content"] for each in messages if each["role"] == "assistant"]
    assert said == [f"```python\n{GOOD}```", f"```python\n{setback}```"]


def test_under_another_goal_the_candidate_that_wins_is_kept(server, tmp_path):
    replies = [code(allowed_counts="[shown]"), code(choose_flags="mines")]
    messages = converse(server, replies, "vanilla:goal=flag-all", out=tmp_path / "run")
    assert "def choose_flags" in messages[0]["content"]
    assert "It is valid" in messages[-1]["content"]
    kept = json.loads(next(tmp_path.glob("run/prepared/*.json")).read_text())
    assert kept["code"] == replies[1]


def test_a_released_conversations_replies_get_the_same_verdicts():
    log = json.loads((ROOT / "tests/data/formats/conversation-1.json").read_text())
    for entry in (each for each in log if "```" in each["reply"]):
        trial = try_out(mineenv.read_code(entry["reply"]), mineenv.Rules("beginner", PARITY), 10)
        assert ("It failed" if trial.fault else f"{trial.progress:.4f} over") in entry["verdict"]


def test_one_prompt_has_every_hook_and_a_perfect_score_ends_the_rounds(server):
    converse(server, [code(allowed_counts="[shown]")] * 3, "vanilla:no_guess=true")
    (request,) = server.requests
    prompt = request["messages"][0]["content"]
    assert all(f"def {hook}(" in prompt for hook in HOOKS)
    assert "wins as often as it can" in prompt
    assert "source" not in prompt


WHOLE_SOLVER = """
class Adapted(Solver):
    def known_cells(self, view, *, mines):
        cells = [(r, c) for r in range(self.rows) for c in range(self.cols)]
        clues = {x: int(self.symbols[view[x[0]][x[1]]]) for x in cells if view[x[0]][x[1]] >= 0}
        around = {x: set(self.neighbors(*x)) for x in clues}
        layouts, free = [frozenset(mines)], set(cells) - set(clues) - mines
        for x, shown in clues.items():
            for cell in around[x] & free:
                layouts += [each | {cell} for each in layouts if len(each) < self.mines]
            free -= around[x]
            signed = lambda each: sum((-1) ** (r + c) for r, c in each & around[x])
            layouts = [each for each in layouts if abs(signed(each)) == shown]
        layouts = [each for each in layouts if len(each) + len(free) >= self.mines]
        if any(len(each) < self.mines for each in layouts):
            possible = free.union(*layouts)
        else:
            possible = set().union(*layouts)
        return list(set(cells) - set(clues) - possible), list(frozenset.intersection(*layouts))
"""


@pytest.mark.parametrize("setting", [{"no_guess": True}, {"puzzle": 2}])
def test_the_hooks_suffice_for_a_whole_solver_of_a_clue_that_is_no_count(server, setting):
    mechanic = mineenv.Mechanic(clues=Negation, **setting)
    server.script = [f"```python\n{code(known_cells='None')}```", f"```python{WHOLE_SOLVER}```"]
    games = play(f"pafg-llm:{server.options},practice_games=6", mechanic, "6x6/8", games=12)
    assert (wins(games), len(server.requests)) == (12, 2)
    assert "was provably safe" in server.requests[1]["messages"][-1]["content"]


def test_the_prompt_shows_only_clues_that_can_occur():
    rules = mineenv.Rules("9x9/60", "vanilla:clues=split")
    examples = re.findall(r"symbols\[(\d+)\] is '(\d)\|(\d)'", adaptation_prompt(rules))
    assert examples
    for number, beside, other in examples:
        assert (rules.symbols[int(number)], max(beside, other) <= "4") == (
            f"{beside}|{other}",
            True,
        )


def test_the_loss_shown_is_the_most_avoidable(server):
    """It guesses as pafg does, but for a known mine in the games that get far."""
    source = code(allowed_counts="[shown]") + (
        "    def choose_guess(self, view, candidates):\n"
        "        return candidates[-1] if sum(row.count(-1) for row in view) < 40 else None\n"
    )
    feedback = converse(server, [source, source], "vanilla", "9x9/24")[-1]["content"]
    opened, safer = map(float, re.findall(r"([\d.]+)%\D", feedback.split("the risk of")[1])[:2])
    assert opened == 100 > safer


@pytest.mark.parametrize(("board", "seconds"), [("expert", 20), ("100x10/200", 40)])
def test_the_prompt_states_the_time_that_a_game_really_has(board, seconds):
    assert f"a game {seconds} s." in adaptation_prompt(mineenv.Rules(board))
