import signal
import subprocess
import sys

import pytest

from mineenv import InputError
from mineenv.support.files import decode_text

pytestmark = pytest.mark.quick


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["unmarked", "marked"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_text_reads_the_same_however_it_was_saved(encoding, mark, ending):
    saved = f"{mark}# café 雷{ending}1.{ending}".encode(encoding)
    assert decode_text(saved, "board.txt") == "# café 雷\n1.\n"


def test_text_in_a_legacy_encoding_is_refused_with_the_place():
    with pytest.raises(InputError, match=r"board\.txt is not UTF-8 at byte 5"):
        decode_text("# café\n".encode("cp1252"), "board.txt")


KILLED = """
import os, pathlib, signal
from mineenv.support.files import written_when_done
with written_when_done(pathlib.Path("moves.parquet")) as file:
    file.write(bytes(100_000))
    file.flush()
    os.kill(os.getpid(), signal.SIGKILL)
"""


def test_long_work_that_is_killed_leaves_the_old_file_and_no_other(tmp_path):
    (tmp_path / "moves.parquet").write_text("old")
    done = subprocess.run([sys.executable, "-c", KILLED], cwd=tmp_path)
    assert done.returncode == -signal.SIGKILL
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"moves.parquet": "old"}


@pytest.mark.parametrize("name", ["game.avf", "game.RAWVF", "game.board"])
def test_a_format_that_is_not_read_gets_a_cure_that_helps(name, cli, tmp_path):
    (tmp_path / name).write_bytes(b"Width: 8\n\xff")
    for command in (["explain", name], ["run", "--layouts", "."]):
        done = cli(*command)
        assert (done.code, "save the board as .mbf" in done.err) == (2, True)
