import shutil

import pytest

import mineenv
from support.commands import games_of, play

MBF = bytes([4, 3, 0, 1, 3, 2])


@pytest.mark.parametrize(
    ("flags", "mechanic"), [([], "vanilla"), (["--no-guess"], "vanilla:no_guess=true")]
)
def test_a_generated_folder_plays_as_the_seeded_run_does(cli, flags, mechanic):
    assert cli("generate", *flags, "--count", 12, "--seed", 2, "--out", "boards").code == 0
    from_files = play("pafg", "vanilla", layouts="boards", out="run")
    seeded = play("pafg", mechanic, games=12, seed=2, first_click="given")
    assert games_of(from_files, ["mechanic"]) == games_of(seeded, ["mechanic"])
    shutil.rmtree("boards")  # the run has its own copy
    assert cli("replay", "run", "--agent", "pafg", "--game", 11).code == 0
    assert cli("run", "run/experiment.toml", "--out", "again", "--no-report").code == 0
    assert games_of(mineenv.load("again", details=True)) == games_of(from_files)


def test_with_no_index_files_are_played_in_order_and_never_altered(tmp_path):
    (tmp_path / "10.MBF").write_bytes(bytes([4, 3, 0, 1, 2, 2]))
    (tmp_path / "9.abf").write_bytes(MBF)
    assert list(play("pafg", "vanilla", layouts=tmp_path)["outcome"]) == ["won", "lost"]


@pytest.mark.parametrize(
    "index",
    [
        "file,start_row,start_col\na.mbf,0,1",
        "\ufeffMy boards\r\n\r\nStart Col; FILE ;start_row;note\r\n1.0;A.MBF;0;x\r\n;;;",
    ],
)
def test_an_index_as_a_spreadsheet_saves_it(tmp_path, index):
    (tmp_path / "a.mbf").write_bytes(MBF)
    (tmp_path / "index.csv").write_text(index, "utf-8", newline="")
    games = play("ladder:guess=false", "single", layouts=tmp_path, timeout=100)
    assert 1 not in games["moves"][0] and 0 in games["moves"][0]


@pytest.mark.parametrize(
    ("files", "flags", "words"),
    [
        ({"b.mbf": MBF[:-1]}, [], "b.mbf, byte 5"),
        ({"b.mbf": bytes([5, 3, 0, 1, 3, 2])}, [], "folder of its own"),
        ({"index.csv": b"file,start_row,start_col\nb.mbf,0,0"}, [], "line 2"),
        ({"index.csv": b"file,start_row,start_col\na.mbf,2,3"}, [], "no safe cell"),
        ({"index.csv": b"file,start_row,start_col\n"}, [], "does not list a.mbf"),
        ({"index.csv": b"a.mbf,0,0"}, [], "no header"),
        ({}, ["--games", 2], "from 1 to 1"),
        ({}, ["--board", "expert"], "Leave --board out"),
        ({}, ["--first-click", "zero"], "never altered"),
        ({}, ["--mechanic", "vanilla:no_guess=true"], "no_guess"),
    ],
)
def test_a_bad_folder(cli, tmp_path, files, flags, words):
    for name, data in ({"a.mbf": MBF} | files).items():
        (tmp_path / name).write_bytes(data)
    cli("run", "--layouts", ".", *flags).refused(words)
