import csv
import io
import json
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

from mineenv.report.sentences.estimates import percent
from support.commands import play

NAMES = [
    "=1+1",
    "<script>alert(1)</script>",
    r"a|b *c* [d](e) $x_1^2$ \input{f} 50% & #é 地雷",
    "[-- ~",
]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "run"
    named = [
        {"spec": f"ladder:level={level}", "label": name}
        for level, name in zip(
            ("trivial", "domination", "gradient", "complete"), NAMES, strict=True
        )
    ]
    play(
        ["random", "pafg", "pafg-llm", *named],
        ["vanilla", {"spec": "checkerboard", "label": "<b>$"}],
        "beginner",
        games=50,
        out=folder,
    )
    return folder


def test_every_format_gives_the_same_numbers(cli, run):
    texts = {
        kind: cli("report", run, "--format", kind).out
        for kind in ("json", "csv", "md", "latex", "html")
    }
    summary = json.loads(texts.pop("json"))
    rows = list(csv.DictReader(io.StringIO(texts.pop("csv"))))
    for result, row in zip(summary["results"], rows, strict=True):
        assert [float(row[f"progress_{end}"]) for end in ("low", "high")] == result["progress_ci"]
        for text in texts.values():
            assert "[{:.3f}, {:.3f}]".format(*result["progress_ci"]) in text
            assert "[{:.1f}, {:.1f}]".format(*(100 * end for end in result["win_rate_ci"])) in text
    for text in texts.values():
        assert all("[{:.3f}, {:.3f}]".format(*row["ci"]) in text for row in summary["skill_spread"])


def test_names_stay_text(cli, run):
    agents = {
        row["agent"]
        for row in csv.DictReader(io.StringIO(cli("report", run, "--format", "csv").out))
    }
    assert agents >= {"'=1+1", *NAMES[1:]}
    html = cli("report", run, "--format", "html").out
    assert "<script" not in html and "<b>" not in html and "&lt;script&gt;" in html
    tokens = MarkdownIt().enable("table").parse(cli("report", run, "--format", "md").out)
    inline = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in inline for child in children} == {"text"}
    assert set(NAMES) <= {"".join(child.content for child in children) for children in inline}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles(cli, run):
    assert cli("report", run, "--out", "report.tex").code == 0
    done = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "report.tex"], capture_output=True, text=True
    )
    assert (done.returncode, "Overfull" in done.stdout) == (0, False), done.stdout[-2000:]


@pytest.mark.filterwarnings("ignore:Glyph")
def test_figures_are_saved_in_three_formats(cli, run, tmp_path):
    assert (
        cli("report", run, "--format", "csv", "--table", "llm-lift", "--figures", "figures").code
        == 0
    )
    for kind in (
        "skill-spread-beginner",
        "llm-lift-beginner",
        "skill-curve-beginner-guessing-when-stuck",
    ):
        for suffix, start in (("svg", b"<?xml"), ("pdf", b"%PDF"), ("png", b"\x89PNG")):
            assert (tmp_path / f"figures/{kind}.{suffix}").read_bytes().startswith(start)


def test_one_game_gives_every_format(cli):
    play(games=1, out="run")
    assert all(
        cli("report", "run", "--format", kind).code == 0
        for kind in ("json", "csv", "md", "latex", "html")
    )


def test_rounding_never_claims_that_every_game_was_won():
    row = {"games": 10_000, "win_rate": 0.9999, "win_rate_ci": [0.9994, 1.0]}
    assert percent(row, "win_rate").value == ">99.9%"
    row = {"games": 200_000, "win_rate": 0.0, "win_rate_ci": [0.0, 0.00002]}
    assert str(percent(row, "win_rate")) == "0.00% [0.00, 0.01]"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda text: text.replace('"format": ', '"format": 9', 1), "Upgrade mineenv"),
        (lambda text: text[:200], "damaged at line"),
        (lambda text: text.replace('"rows": 9', '"rows": "x"'), "damaged at series.0.rows"),
        (lambda text: "[]", "damaged"),
    ],
)
def test_a_run_that_cannot_be_read(cli, run, tmp_path, change, words):
    manifest = shutil.copytree(run, tmp_path / "copy") / "manifest.json"
    manifest.write_text(change(manifest.read_text()))
    cli("report", "copy").refused(words)
