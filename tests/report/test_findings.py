import re
import shlex
from pathlib import Path

from mineenv.report.moves.losses import judge_losses
from mineenv.report.sentences.findings import findings
from mineenv.report.summary import Summary
from support.commands import play

OWN_AGENT = '''
import mineenv

class Top(mineenv.Agent):
    """Opens the first <hidden> cell."""

    def act(self, observation):
        return int((observation == mineenv.HIDDEN).argmax())
'''


def said(*runs):
    return "\n".join(findings(Summary.of_runs(runs)))


def test_the_default_report_does_not_mislead_a_stranger(cli):
    play(games=200, out="run")
    found = said("run")
    assert "No language model was called for pafg-llm" in found
    assert "pafg and pafg-llm played identical games on vanilla" in found
    assert "rose only because random did worse" in found
    top = cli("report", "run", "--format", "html").out.split('id="leaderboards"')[0]
    for words in ("1,200 games of Minesweeper", "16 by 16 cells with 40 mines", "A fixed solver"):
        assert words in top
    assert "As vanilla, except: A click on a zero" in top and "LLM lift</dt>" in top


def test_a_spread_that_the_best_agent_moved_is_not_put_down_to_random(cli):
    play(["random", "pafg"], ["vanilla", "vanilla:clues=parity"], "beginner", games=100, out="run")
    assert "the spread differs" in said("run") and "only because" not in said("run")


def test_a_small_run_is_mentioned_and_does_not_lead(cli):
    play(["random", "ladder:level=trivial"], "vanilla", "beginner", games=300, out="large")
    assert play("pafg", "vanilla", "beginner", games=1, seed=1, out="small")["outcome"][0] == "won"
    assert findings(Summary.of_runs(["large", "small"]))[0] == said("large").splitlines()[0]
    assert re.search(r"pafg won .* of 1 game .* small: too few", said("large", "small"))


def test_a_difference_on_shared_games_says_so(cli):
    play(["random", "pafg"], "vanilla", "beginner", games=40, out="a")
    play("pafg", "vanilla", "beginner", games=20, seed=1, out="b")
    assert re.search("of 60 games.* on the 40 games that they share", said("a", "b"))


def test_a_lead_without_wins_may_be_chance(cli):
    play(["random", "pafg"], "vanilla", "9x9/45", games=3, first_click="any", out="run")
    assert re.search(r"won none of 3 games .* That could be chance\.", said("run"))


def test_the_users_agent_is_found_and_described_wherever_it_ranks(cli):
    Path("top.py").write_text(OWN_AGENT)
    play(["pafg", "ladder", "top.py:Top"], "vanilla", "beginner", games=20, out="run")
    assert "Top ranks 3 of 3 on vanilla" in said("run")
    assert "Opens the first &lt;hidden&gt; cell." in cli("report", "run", "--format", "html").out


def test_losses_come_from_every_run_and_count_once(cli):
    lost = 0
    for name, seed in (("a", 0), ("b", 1), ("again", 1)):
        games = play("random", "vanilla", "beginner", games=20, seed=seed, out=name)
        lost += (games["outcome"] == "lost").sum() * (name != "again")
    (row,) = judge_losses(Summary.of_runs(["a", "b", "again"]))
    assert row["judged"] == row["lost"] == lost
    for command in row["blunder_replays"]:
        assert "hits a mine" in cli(*shlex.split(command)[1:]).out
    assert "mineenv play --run b" in cli("report", "a", "b", "--format", "html").out


def test_a_sweep_gets_its_curve_first_and_few_sentences(cli):
    values = range(5, 15)
    play(["random", "pafg"], "vanilla", "8x8/{n}", sweep={"n": values}, games=10, out="run")
    assert re.search(r"pafg won .* at n = 5, and .* at n = 14\.", said("run"))
    assert len(said("run").splitlines()) <= 6
    html = cli("report", "run", "--format", "html").out
    assert html.index('aria-label="sweep') < html.index("<table")
    assert html.count("<table") < len(values)


def test_markdown_and_the_terminal_carry_the_same_warnings(cli):
    printed = cli("run", "--games", "200", "--jobs", "1", "--no-report", "--out", "run").out
    markdown = cli("report", "run", "--format", "md").out
    for words in ("No language model was called", "played identical games", "only because random"):
        assert words in printed and words in markdown
    assert "games of Minesweeper" in markdown and "pafg: A fixed solver" in markdown


def test_a_small_run_on_other_mechanics_leaves_the_headlines_alone(cli):
    play(["random", "pafg"], "vanilla", "beginner", games=200, out="large")
    others = ["checkerboard", "lattice", "ripple", "single"]
    play(["random", "pafg"], others, "beginner", games=3, out="small")
    assert set(said("large").splitlines()) < set(said("small", "large").splitlines())
    assert said("small", "large").startswith(said("large").splitlines()[0])


def test_tied_agents_share_first_place(cli):
    agents = ["pafg", "pafg:read_zeros=false,label=twin", "random"]
    games = play(agents, "vanilla", "6x6/{n}", sweep={"n": range(3, 8)}, games=10, out="run")
    wins = (games["outcome"] == "won").groupby([games["board"], games["agent"]]).sum().unstack()
    firsts = wins.eq(wins.max(axis=1), axis=0).sum()
    assert firsts.sum() > 5
    for agent in ("pafg", "twin"):
        assert f"{agent} in {firsts[agent]}" in said("run")


def test_nobody_is_first_where_nobody_won(cli):
    sweep = {"n": range(100, 105)}
    play(["random", "pafg"], "vanilla", "16x16/{n}", sweep=sweep, games=3, out="run")
    assert "none had a win" in said("run") and "highest win rate" not in said("run")
    assert "16 by 16 cells with 100 to 104 mines" in cli("report", "run", "--format", "md").out


def test_an_unproven_lead_over_repeats_is_not_called_level(cli):
    agents = ["pafg", "ladder:level={level}"]
    sweep = {"level": ["trivial", "domination"]}
    play(agents, "vanilla", "8x8/12", sweep=sweep, replicates="level", games=40, out="run")
    assert said("run").splitlines()[0].endswith("could be chance.")
    assert "| undecided |" in cli("report", "run", "--format", "md").out


def test_pooled_runs_are_also_given_apart(cli):
    rates = {}
    for day, seed in (("mon", 0), ("tue", 1)):
        games = play("pafg", "vanilla", "8x8/14", games=10, seed=seed, out=f"{day}/run")
        rates[day] = 100 * (games["outcome"] == "won").mean()
    for day, rate in rates.items():
        assert re.search(
            rf"{rate:.1f}% \[[^]]*\] of 10 games in {day}/run", said("mon/run", "tue/run")
        )


def test_every_row_of_combined_runs_names_its_runs(cli):
    play("pafg", "vanilla", "beginner", games=10, out="mon/run")
    play("random", "vanilla", "beginner", games=10, out="tue/run")
    lines = cli("report", "mon/run", "tue/run", "--format", "md").out.splitlines()
    rows = [line for line in lines if line.startswith("|") and re.search("pafg|random", line)]
    assert len(rows) >= 5
    for row in rows:
        assert "mon/run" in row or "pafg" not in row
        assert "tue/run" in row or "random" not in row


def test_identical_play_on_a_few_shared_games_says_how_few(cli):
    play("pafg", "vanilla", "beginner", games=40, out="a")
    play("pafg-llm", "vanilla", "beginner", games=2, out="b")
    assert "identical games on vanilla (the 2 games that they share)" in said("a", "b")


def test_a_mechanic_is_not_given_the_rules_of_another(cli):
    play("random", ["vanilla:turbo=true", "vanilla:no_guess=true"], "beginner", games=1, out="run")
    assert "except:" not in cli("report", "run", "--format", "md").out
