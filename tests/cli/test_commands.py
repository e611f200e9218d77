import json
import shlex
import subprocess
import sys

import pytest

from support.commands import program


def test_the_default_run(cli, tmp_path):
    done = cli("run")
    lines = [line.split() for line in done.out.splitlines()]
    pairs = [[m, a] for m in ("vanilla", "checkerboard") for a in ("random", "pafg", "pafg-llm")]
    assert [line[:2] for line in lines[3:9]] == pairs
    assert all(words in done.out for words in ("2,000 games", "Skill spread", "bundled"))
    assert (done.code, lines[-1][0], (tmp_path / lines[-1][1]).exists()) == (0, "Report:", True)


def test_json_has_the_promised_shape_and_repeats_on_any_number_of_jobs(cli):
    one, two = (
        json.loads(cli("run", "--games", 200, "--json", "--no-report", "--jobs", n).out)
        for n in (1, 2)
    )
    promised = "board mechanic agent games wins win_rate win_rate_ci progress progress_ci clicks"
    assert set(promised.split()) <= one["results"][0].keys()
    assert {"board", "mechanic", "best_agent", "value", "ci"} <= one["skill_spread"][0].keys()
    assert [key for key in one if one[key] != two[key]] == ["timing", "provenance"]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("run --agent pagf", "Did you mean 'pafg'"),
        ("run --mechanic chekerboard", "Did you mean 'checkerboard'"),
        ("run --agent pafg:openning=corner", "Did you mean 'opening'"),
        ("run --agent pafg --agent PAFG", "twice"),
        ("run --agent lookahead:effort=11", "1 to 10"),
        ("run --agent missing.py:Agent", "Cannot read"),
        ("run --board 3x3/8", "do not fit"),
        ("run --board 256x9/5", "255"),
        ("run --first-click zeros", "'zero'"),
        ("run --games 0", "from 1"),
        ("run --games -5", "from 1"),
        ("run --games many", "--games"),
        ("run --seed -1", "seed"),
        ("run --jobs 0", "jobs"),
        ("run --timeout nan", "timeout"),
        ("run --precision 0", "precision"),
        ("run --gmaes 5", "--games"),
        ("run --out file/run", "Cannot write"),
        ("run --out file", "Cannot write"),
        ("run missing.toml", "Cannot read"),
        ("rnu", "run"),
        ("report", "RUN"),
        ("report missing", "no folder"),
        ("report . --format pdf", "latex"),
        ("explain missing.mine", "Cannot read"),
        ("explain board.mbf", "layout"),
        ("generate --out x --count 0", "count"),
        ("generate --out x --needs hard", "multistep"),
        ("generate --out .", "other files"),
        ("agents new ../x", "letters"),
        ("mechanics check vanila", "'vanilla'"),
        ("play --port 70000", "--port"),
        ("play --agent pagf", "'pafg'"),
    ],
)
@pytest.mark.quick
def test_bad_input_gets_one_line_and_leaves_nothing_behind(cli, tmp_path, command, words):
    (tmp_path / "file").touch()
    cli(*command.split()).refused(words)
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


@pytest.mark.parametrize(
    "command",
    [
        "agents new my-agent",
        "mechanics new my_rule",
        "mechanics new Far --part neighborhood",
        "mechanics new few --part clues",
    ],
)
def test_a_starter_works_as_its_advice_says(cli, command):
    _, check, run = (shlex.split(line)[1:] for line in cli(*command.split()).out.splitlines())
    assert "passed" in cli(*check).out
    assert cli(*run, "--games", 5, "--no-report").code == 0
    cli(*command.split()).refused("exists already")


def test_mechanics_are_listed_in_words(cli):
    listing = cli("mechanics", "list").out
    assert all(
        words in listing
        for words in ("lattice", "neighborhood=knight", "knight's move", "turbo=true")
    )


@pytest.mark.quick
def test_explain(cli, tmp_path):
    (tmp_path / "a.mine").write_bytes(b"\xef\xbb\xbf3x3x1\r\n1HF\r\n1HH\r\nHHH\r\n")
    text = cli("explain", "a.mine").out
    assert "domination: The 1 at (0, 0)" in text and "Wrong flags, on safe cells: (0, 2)" in text
    answer = json.loads(cli("explain", "a.mine", "--json").out)
    assert answer["safe"] == [[0, 2], [1, 2], [2, 0], [2, 1], [2, 2]]
    assert answer["probabilities"][0] == [None, 0.5, 0]
    assert answer["deductions"][0]["clues"] == [[0, 0], [1, 0]]
    piped = program("explain", "-", "--mines", 1, input="1 #\n1 #\n")
    assert "a guess is objectively needed" in piped.out and "50.0" in piped.out


def test_help_imports_nothing_heavy():
    code = "import sys, mineenv.cli.main as m; m.exit_code(['run', '--help']); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"numba", "pandas", "pyarrow", "scipy", "matplotlib", "rich.console"}
