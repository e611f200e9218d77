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
    assert "only because random does worse" in found
    top = cli("report", "run", "--format", "html").out.split('id="leaderboards"')[0]
    for words in ("1,200 games of Minesweeper", "16 by 16 cells with 40 mines", "A fixed solver"):
        assert words in top
    assert "As vanilla, except: A click on a zero" in top and "LLM lift</dt>" in top


def test_a_spread_that_the_best_agent_moved_is_not_put_down_to_random(cli):
    play(
        ["random", "pafg"],
        ["vanilla", "vanilla:neighborhood=von-neumann"],
        "9x9/14",
        games=100,
        out="run",
    )
    assert "Skill spread, " in said("run") and "only because" not in said("run")


def test_a_small_run_does_not_lead_by_luck(cli):
    play(["random", "ladder:level=trivial"], "vanilla", "beginner", games=300, out="large")
    assert play("pafg", "vanilla", "beginner", games=1, seed=1, out="small")["outcome"][0] == "won"
    leader, spread, *_ = said("large", "small").splitlines()
    assert "of 300 games, and pafg 100.0%" in leader and "too much to be chance" not in leader
    assert spread == said("large").splitlines()[1]


def test_a_small_run_that_is_clearly_ahead_leads(cli):
    both = ["vanilla", "checkerboard"]
    play(["random", "trivial"], both, "9x9/18", games=500, out="large")
    play("pafg", both, "9x9/18", games=100, out="small")
    summary = Summary.of_runs(["large", "small"])
    assert re.match(r"On vanilla, pafg won .* is too much to be chance", findings(summary)[0])
    assert summary.reasoning_spread[0]["best_agent"] == "pafg"
    assert {row["agent"] for row in summary.overall} == {"random", "trivial", "pafg"}


def test_a_difference_on_shared_games_says_so(cli):
    play(["random", "pafg"], "vanilla", "beginner", games=40, out="a")
    play("pafg", "vanilla", "beginner", games=20, seed=1, out="b")
    assert re.search("of 60 games.* on the 40 games that they share", said("a", "b"))


def test_a_lead_without_wins_may_be_chance(cli):
    play(["random", "pafg"], "vanilla", "9x9/45", games=3, first_click="any", out="run")
    assert re.search(r"no agent won a game\. None is shown", said("run"))


def test_the_users_agent_is_found_and_described_wherever_it_ranks(cli):
    Path("top.py").write_text(OWN_AGENT)
    play(["pafg", "ladder", "top.py:Top"], "vanilla", "beginner", games=20, out="run")
    assert re.search("Top won .* clearly fewer than pafg and ladder", said("run"))
    html = cli("report", "run", "--format", "html").out
    assert "Opens the first &lt;hidden&gt; cell." in html
    example = html.split("<summary>Top on vanilla, game")[1]
    assert "a blunder, as" in example and 'class="board"' in example
    assert "<code>#</code> is a hidden cell" in html and "<dt>domination</dt>" in html


def test_losses_come_from_every_run_and_count_once(cli):
    lost = 0
    for name, seed in (("a", 0), ("b", 1), ("again", 1)):
        games = play("random", "vanilla", "beginner", games=20, seed=seed, out=name)
        lost += (games["outcome"] == "lost").sum() * (name != "again")
    (row,) = judge_losses(Summary.of_runs(["a", "b", "again"]))
    assert row["judged"] == row["lost"] == lost
    for command in row["blunder_replays"]:
        assert "hits a mine" in cli(*shlex.split(command)[1:]).out
    assert (
        f"mineenv play --run {Path('b').resolve()}"
        in cli("report", "a", "b", "--format", "html").out
    )


def test_a_sweep_gets_its_curve_first_and_few_sentences(cli):
    values = range(5, 15)
    play(["random", "pafg"], "vanilla", "8x8/{n}", sweep={"n": values}, games=10, out="run")
    assert re.search(r"pafg won .* on 8x8/5, and .* on 8x8/14\.", said("run"))
    assert len(said("run").splitlines()) <= 6
    html = cli("report", "run", "--format", "html").out
    assert html.index('aria-label="sweep') < html.index("<table")
    assert html.count("<table") < 2 * len(values)


def test_markdown_and_the_terminal_carry_the_same_warnings(cli):
    printed = cli("run", "--games", "200", "--jobs", "1", "--no-report", "--out", "run").out
    markdown = cli("report", "run", "--format", "md").out
    for words in ("No language model was called", "only because random"):
        assert words in printed and words in markdown
    assert "games of Minesweeper" in markdown and "pafg: A fixed solver" in markdown


def test_a_small_run_on_other_mechanics_leaves_the_headlines_alone(cli):
    play(["random", "pafg"], "vanilla", "beginner", games=200, out="large")
    others = ["checkerboard", "lattice", "ripple", "single"]
    play(["random", "pafg"], others, "beginner", games=3, out="small")
    assert said("large").splitlines()[1] in said("small", "large").splitlines()


def test_only_leads_beyond_chance_name_a_winner(cli):
    sweep = {"n": range(8, 13)}
    play(["pafg", "pafg:opening=corner"], "vanilla", "9x9/{n}", sweep=sweep, games=10, out="level")
    assert "On none of the 5 boards is one agent shown" in said("level")
    play(["pafg", "random"], "vanilla", "9x9/{n}", sweep=sweep, games=20, out="clear")
    assert "On 5 of 5 boards" in said("clear")
    play("pafg:opening=corner", "vanilla", ["9x9/8", "9x9/9"], games=20, out="some")
    assert "On 3 of 5 boards" in said("clear", "some")


def test_nobody_is_first_where_nobody_won(cli):
    sweep = {"n": range(100, 105)}
    play(["random", "pafg"], "vanilla", "16x16/{n}", sweep=sweep, games=3, out="run")
    assert "On none of the 5 boards" in said("run")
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


def test_a_spread_keeps_its_interval_where_a_few_games_were_played_alike(cli):
    play(["trivial", "bayes"], "vanilla", "9x9/2", games=3, out="run")
    assert Summary.of_runs(["run"]).reasoning_spread[0]["identical"]
    assert re.search(r"Reasoning spread, .* is 0\.000 \[-0\.\d+, 0\.\d+\]", said("run"))
