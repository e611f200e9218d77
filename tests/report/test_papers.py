"""Single tables and figures for a paper, and sweeps that are reported with other runs."""

import re
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

import mineenv
from mineenv.report.figures.figures import draw_figures, label_fonts
from mineenv.report.formats import tables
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
    return {plot.kind: plot for plot in draw_figures(Summary.of_runs(folders), every=True)}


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


def test_two_sweeps_give_small_multiples(tmp_path):
    sweep = {"d": "10..20:5", "at": "inset,corner"}
    games = play("pafg:opening={at}", "vanilla", "9x9/{d}%", sweep=sweep, games=10, out=tmp_path)
    means = games.groupby(["at", "d"])["progress"].mean()
    panels = figures_of(tmp_path)["sweep-progress"].figure.axes
    assert {axes.get_title(): list(axes.lines[0].get_ydata()) for axes in panels} == {
        f"at = {at}": pytest.approx(list(means[at])) for at in ("inset", "corner")
    }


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
    table = tables.results(Summary.of_runs([sweep, tmp_path]))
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
