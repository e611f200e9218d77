"""Single tables and figures for a paper, and sweeps that are reported with other runs."""

import re
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

import mineenv
from mineenv.report.figures.drawing import draw, label_fonts
from mineenv.report.sections import TABLES, sections
from mineenv.report.summary import Summary
from support.commands import play

LONG = "A policy network with residual blocks, trained for ten million steps on expert boards"


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "sweep"
    mechanics = ["vanilla", "checkerboard"]
    play(["random", "pafg"], mechanics, "9x9/{n}", sweep={"n": "16,8,12"}, games=30, out=folder)
    return folder


def differences(folder):
    means = mineenv.load(folder).groupby(["agent", "mechanic", "n"])["progress"].mean()
    spreads = means["pafg"] - means["random"]
    return spreads["checkerboard"] - spreads["vanilla"]


def figures_of(*folders):
    summary = Summary.of_runs(folders)
    charts = [chart for section in sections(summary) for chart in section.charts]
    return {plot.kind: plot for plot in draw(summary, charts)}


def test_one_markdown_table_holds_the_games_own_differences(cli, sweep):
    text = cli("report", sweep, "--format", "md", "--table", "spread_differences").out
    html = MarkdownIt().enable("table").render(text)
    assert html.count("<table>") == 1
    rows = [re.findall(r"<td.*?>(.*?)</td>", row) for row in html.split("<tr>")[2:]]
    assert {int(row[0]): row[3].split()[0] for row in rows} == {
        n: f"{value:+.3f}" for n, value in differences(sweep).items()
    }


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_tables_can_be_input_into_two_columns(cli, sweep, tmp_path):
    names = ["results", "overview", "skill_spread", "spread_differences", "head_to_head"]
    for name in names:
        assert cli("report", sweep, "--table", name, "--out", f"{name}.tex").code == 0
        assert (tmp_path / f"{name}.tex").read_text().count(r"\begin{tabular}") == 1
    (tmp_path / "paper.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\begin{document}Text."
        + "".join(rf"\input{{{name}}}" for name in names)
        + r"\end{document}"
    )
    done = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "paper.tex"], capture_output=True, text=True
    )
    assert (done.returncode, "Overfull" in done.stdout) == (0, False), done.stdout[-2000:]
    labels = re.findall(r"\\newlabel\{tab:(.*?)\}", (tmp_path / "paper.aux").read_text())
    assert sorted(labels) == sorted(name.replace("_", "-") for name in names)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--out x.pdf", "cannot be written as .pdf"),
        ("--out x.docx", "No format has the suffix"),
        ("--table results --out x.html", "single table"),
        ("--table llm_lift --out x.tex", "no rows for llm_lift"),
        ("--best nobody --out x.md", "Choose from: random, pafg"),
    ],
)
def test_what_cannot_be_written_is_refused(cli, sweep, tmp_path, flags, words):
    done = cli("report", sweep, *flags.split())
    assert (done.code, words in done.err, list(tmp_path.glob("x.*"))) == (2, True, [])


def test_a_sweep_gives_a_curve_with_its_band(sweep):
    plot = figures_of(sweep)["sweep-spread-difference"]
    (axes,), expected = plot.figure.axes, differences(sweep)
    assert axes.get_xlabel() == "Mines, n"
    assert list(axes.lines[0].get_xdata()) == [8, 12, 16]
    assert list(axes.lines[0].get_ydata()) == pytest.approx(list(expected))
    band = {tuple(corner) for corner in axes.collections[0].get_paths()[0].vertices}
    rows = mineenv.skill_spread(sweep, across="mechanics").itertuples()
    assert band == {(row.n, end) for row in rows for end in (row.low, row.high)}
    pdf = plot.saved("pdf")
    assert b"/MediaBox [ 0 0 237.6 " in pdf and b"/Type3" not in pdf


def test_an_agents_settings_share_an_axis_and_have_one_name(cli, tmp_path):
    sweep = {"d": "10..20:5", "at": "inset,corner"}
    agent = "pafg:opening={at},label=Net"
    games = play(agent, "vanilla", "9x9/{d}%", sweep=sweep, games=10, out="run")
    means = games.groupby(["at", "d"])["progress"].mean()
    figure = figures_of("run")["sweep-progress"].figure
    (axes,), names = figure.axes, [text.get_text() for text in figure.legends[0].texts]
    assert {name: list(line.get_ydata()) for name, line in zip(names, axes.lines, strict=True)} == {
        f"Net (at={at})": pytest.approx(list(means[at])) for at in ("inset", "corner")
    }
    shown = cli("report", "run", "--format", "md").out.split("## How to reproduce")[0]
    assert "{at}" not in shown and "9x9/10%" in shown and "9x9/8" not in shown


def test_other_sweeps_give_panels_which_a_page_shows_apart(cli):
    sweep = {"n": "8..14:2", "k": "1..3"}
    games = play("random", "vanilla:lives={k}", "9x9/{n}", sweep=sweep, games=10, out="run")
    means = games.groupby(["k", "n"])["progress"].mean()
    panels = figures_of("run")["sweep-progress"].figure.axes
    assert {axes.get_title(): list(axes.lines[0].get_ydata()) for axes in panels} == {
        f"k = {k}": pytest.approx(list(means[k])) for k in (1, 2, 3)
    }
    html = cli("report", "run", "--format", "html").out
    assert re.findall(r'<svg [^>]*width="([\d.]+)pt"', html) == ["237.6"] * 6


@pytest.mark.parametrize(("board", "curves"), [("9x9/{m}", 1), ("8x8/{m}", 2), ("9x9/{m}%", 2)])
def test_curves_of_two_runs_sweeps_hold_the_tables_numbers(sweep, tmp_path, board, curves):
    play("ladder", "vanilla", board, sweep={"m": "12,14,18"}, games=10, out=tmp_path)
    summary = Summary.of_runs([sweep, tmp_path])
    charts = [chart for chart in sections(summary)[0].charts if chart.kind == "sweep-progress"]
    assert [len(chart.panels) for chart in charts] == [1] * curves
    points = [p for chart in charts for line in chart.panels[0][1].values() for p in line]
    assert all(point.x is not None for point in points)
    assert sorted(p.value for p in points) == sorted(row["progress"] for row in summary.results)


def test_long_and_chinese_names_stay_inside_a_column_and_apart(tmp_path, caplog):
    agents = ["random", {"spec": "pafg", "label": LONG}]
    play(agents, "vanilla:label=棋盘", "beginner", games=10, out=tmp_path)
    fonts, drawn = label_fonts(Summary.of_runs([tmp_path])), figures_of(tmp_path)
    assert len(fonts.families) > 1 or fonts.missing == "棋盘"
    assert set(drawn) == {"win-rate", "progress", "skill-spread"}
    for plot in drawn.values():
        assert "棋盘" in plot.saved("svg").decode()
        if fonts.missing:  # no installed font can say how wide they are
            continue
        figure = plot.figure
        boxes = [text.get_window_extent() for text in [*figure.texts, *figure.axes[0].texts]]
        assert figure.get_figwidth() == 3.3
        assert all(box.x0 >= 0 and box.x1 <= figure.bbox.x1 for box in boxes)
        assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    assert "findfont" not in caplog.text


def test_a_plain_run_takes_its_place_in_another_runs_sweep(sweep, tmp_path):
    play("ladder", "vanilla", "9x9/12", games=30, out=tmp_path)
    for runs in ((sweep, tmp_path), (mineenv.load(tmp_path), sweep)):
        assert list(mineenv.summarize(*runs).query("agent == 'ladder'")["n"]) == [12]
        assert list(mineenv.skill_spread(*runs, best="ladder")["n"]) == [12]


def test_one_name_for_two_runs_sweeps_never_misnames_a_board(sweep, tmp_path):
    play("random:label=r{n}", "vanilla", "9x9/12", sweep={"n": "1,2"}, games=5, out=tmp_path)
    table = TABLES["results"](Summary.of_runs([sweep, tmp_path]))
    assert [row[:2] for row in table.rows if row[3] == "r{n}"] == [["1", "9x9/12"], ["2", "9x9/12"]]


def test_repeats_keep_the_label_that_they_were_given(tmp_path):
    agents = ["random", "pafg:opening={at},label=Net", "pafg:opening={at},read_zeros={z},label=Z"]
    sweep = {"at": "inset,corner", "z": "true,false"}
    play(agents, "vanilla", "beginner", sweep=sweep, replicates="at", games=5, out=tmp_path)
    names = ["random", "Net", "Z (z=true)", "Z (z=false)"]
    assert list(mineenv.summarize(tmp_path)["agent"]) == names
    assert list(mineenv.skill_spread(tmp_path, best="Net")["replicates"]) == [2]
    with pytest.raises(mineenv.InputError, match="No agent here"):
        mineenv.skill_spread(tmp_path, best="pafg:opening=inset")
