import subprocess
from pathlib import Path

import pytest

import mineenv
from mineenv.support.notices import shell_command
from support.commands import PROGRAM

LONG = "x" * 900_000
QUICK = (
    "--agent",
    "random",
    "--board",
    "4x4/1",
    "--mechanic",
    "vanilla",
    "--games",
    2,
    "--jobs",
    1,
)


def short(value):
    return ascii(value)[:40]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("agents = " + "[" * 1000 + "]" * 1000, "nested"),
        ("agents = " + "[" * 40 + "]" * 40, "nested"),
        ("a." * 20_000 + "a = 1", "nested"),
        ("[" + '"a" . ' * 20_000 + "a]", "nested"),
        ("x = {y = 1, " + "a." * 20_000 + "a = 1}", "nested"),
        ("games = " + "9" * 5000, "digits"),
        ("timeout = 0x" + "f" * 5000, "digits"),
        ("timeout = " + "9" * 500, "digits"),
        ("precision = " + "9" * 299, "precision"),
        (f"{LONG} = 1", "Choose from"),
        (f"agents = ['{LONG}']", "Choose from"),
        (f"agents = ['{LONG}.py:A']", "too long"),
        (f"mechanics = ['{'x ' * 400_000}']", "Choose from"),
        (f"boards = ['{LONG}']", "ROWSxCOLS"),
        ('layouts = "a\\u0000"', "null"),
        ('layouts = "~no-such-user/a"', "Cannot read"),
    ],
    ids=short,
)
def test_an_extreme_experiment_file_gets_one_short_line(cli, tmp_path, text, words):
    (tmp_path / "a.toml").write_text(text)
    done = cli("run", "a.toml")
    done.refused(words)
    assert len(done.err) < 1600


@pytest.mark.parametrize("path", ["~no-such-user/a", "a" * 5000, "caf\udce9"], ids=short)
@pytest.mark.parametrize(
    "command",
    ["run {}", "run --layouts {}", "run --agent {}.py:A", "mechanics check {}.py:A", "report {}",
     "explain {}", "replay {} --agent a --game 0", "play --run {}"],
)  # fmt: skip
def test_an_odd_path_gets_one_short_line(cli, command, path):
    done = cli(*command.format(path).split())
    done.refused()
    assert len(done.err) < 600


@pytest.mark.parametrize(
    ("option", "words"),
    [
        (("--games", "9" * 5000), "--games"),
        (("--seed", "9" * 2000), "digits"),
        (("--agent", "lookahead:effort=" + "9" * 5000), "effort"),
        (("--agent", "lookahead:effort=" + "[" * 1000 + "]" * 1000), "nested"),
        (("--agent", "lookahead:effort=literal(0x" + "f" * 5000 + ")"), "digits"),
        (("--mechanic", "vanilla:lives=" + "[" * 300 + "]" * 300), "nested"),
        (("--out", "a" * 5000), "too long"),
        (("--out", "caf\udce9"), "UTF-8"),
    ],
    ids=short,
)
def test_an_extreme_option_gets_one_short_line(cli, tmp_path, option, words):
    done = cli("run", *QUICK, *option)
    done.refused(words)
    assert len(done.err) < 1000 and not list(tmp_path.iterdir())


def test_an_agent_in_a_folder_whose_name_is_not_utf8_is_refused(cli, tmp_path, monkeypatch):
    try:
        (tmp_path / "caf\udce9").mkdir()
    except OSError:
        pytest.skip("this file system allows no such name")
    monkeypatch.chdir(tmp_path / "caf\udce9")
    cli("agents", "new", "mine")
    cli("run", *QUICK, "--agent", "agents/mine.py:Mine").refused("UTF-8")


def test_a_huge_number_from_python_is_refused():
    with pytest.raises(mineenv.InputError, match="digits"):
        mineenv.evaluate("random", seed=10**5000)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_to_a_full_disk_is_an_error():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [*PROGRAM, "--version"], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert done.returncode == 1
    assert (
        done.stderr == "Error: Cannot write the output: No space left on device. Free some space.\n"
    )


def test_commands_are_quoted_for_the_platform():
    words = ["mineenv", r"C:\runs\a", "C:\\my runs\\", "a:b=1,c=2", "R&D", 'say "x"', 3]
    windows = r'mineenv C:\runs\a "C:\my runs\\" "a:b=1,c=2" "R&D" "say ""x""" 3'
    assert shell_command(words, "win32") == windows
    assert shell_command(["a b", "R&D", 3], "linux") == "'a b' 'R&D' 3"


class Torus(mineenv.Neighborhood):
    def neighbors(self, row, col, rows, cols):
        steps = [(r, c) for r in (-1, 0, 1) for c in (-1, 0, 1) if r or c]
        return [((row + r) % rows, (col + c) % cols) for r, c in steps]


class SquareOnly(Torus):
    def neighbors(self, row, col, rows, cols):
        return super().neighbors(row, col, rows, cols) if rows == cols else [(row, col)]


@pytest.mark.parametrize(
    "mechanic", [Torus, pytest.param("no_guess=true,neighborhood=knight", marks=pytest.mark.slow)]
)
def test_a_sound_mechanic_need_not_fit_a_single_row(mechanic, capfd):
    mineenv.check_mechanic(mechanic)
    assert "Board 1x9/1 was not checked" in capfd.readouterr().err


def test_a_mechanic_that_fails_on_an_oblong_board_is_still_caught():
    with pytest.raises(mineenv.InputError):
        mineenv.check_mechanic(SquareOnly)
