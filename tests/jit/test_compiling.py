"""Faults near compiled code, tried on tiny functions so that nothing large is compiled."""

import errno
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numba
import pytest
from filelock import FileLock
from numba.core import event
from numba.experimental import jitclass

from mineenv.jit import cache as compile_cache
from mineenv.jit.decorators import jit_entry, jit_internal


def triple(number):
    return 3 * number


def compiles():
    """Whether a new start has to compile. Either way, its answer must be right."""
    with event.install_recorder("numba:compile") as recorded:
        assert jit_entry(triple)(5) == 15
    return bool(recorded.buffer)


@pytest.fixture
def folders(tmp_path, monkeypatch):
    folders = [tmp_path / "first" / "cache", tmp_path / "second" / "cache"]
    monkeypatch.setattr(compile_cache, "_folders", lambda: folders)
    compile_cache._tell_uncached.cache_clear()
    return folders


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: bytes(len(data)),
        lambda data: data[:999] + bytes([data[999] ^ 1]) + data[1000:],
    ],
)
def test_a_damaged_cache_heals(folders, damage):
    assert (compiles(), compiles()) == (True, False)
    [file] = folders[0].iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert (compiles(), compiles()) == (True, False)


def test_the_next_folder_serves_when_one_cannot_be_written(folders, capfd):
    folders[0].parent.touch()
    assert (compiles(), compiles(), capfd.readouterr().err) == (True, False, "")


@pytest.mark.parametrize("number", [errno.ENOSPC, errno.EROFS])
def test_an_unwritable_cache_is_used_if_warm_and_else_named(folders, number, monkeypatch, capfd):
    def refuse(*_):
        raise OSError(number, os.strerror(number))

    compiles()
    monkeypatch.setattr("pathlib.Path.replace", refuse)
    assert (compiles(), capfd.readouterr().err) == (False, "")
    next(folders[0].iterdir()).unlink()
    assert (compiles(), compiles(), list(folders[0].iterdir())) == (True, True, [])
    assert capfd.readouterr().err.count(f"Cannot write to {folders[0].parent}") == 1


def test_a_callee_compiles_once_for_all_constants_and_serves_from_the_cache(folders):
    def callers():
        callee = jit_internal(triple)

        def with_constants(number):
            return callee(1) + callee(number=20) + callee(number)

        def negated(number):
            return -callee(number)

        return callee, jit_entry(with_constants), jit_entry(negated)

    callee, with_constants, _ = callers()
    assert (with_constants(100), callee.signatures) == (363, [(numba.int64,)])
    callee, _, negated = callers()
    assert (negated(5), sum(callee.stats.cache_hits.values())) == (-15, 1)


def test_an_entry_that_another_process_is_compiling_is_waited_for(folders):
    compiles()
    [file] = folders[0].iterdir()
    entry = file.read_bytes()
    file.unlink()
    with ThreadPoolExecutor(1) as pool:
        with FileLock(folders[0].with_name("compiling") / f"{__name__}.triple"):
            compiled = pool.submit(compiles)
            time.sleep(0.3)
            assert not compiled.done()
            file.write_bytes(entry)
        assert not compiled.result()


def test_a_lock_that_is_never_released_only_delays_compiling(folders, monkeypatch):
    monkeypatch.setattr(compile_cache, "_LONGEST_WAIT", 0.05)
    with FileLock(folders[0].with_name("compiling") / f"{__name__}.triple"):
        assert (compiles(), compiles()) == (True, False)


def test_a_jitclass_is_untouched():
    @jitclass([("count", numba.int64)])
    class Counter:
        def __init__(self):
            self.count = 4

    assert numba.njit(lambda: Counter().count)() == 4


def test_disabling_the_jit_holds_for_the_users_code_alone(folders, monkeypatch):
    monkeypatch.setattr(numba.config, "DISABLE_JIT", 1)
    assert compiles()
    assert numba.njit(triple) is triple


INTERRUPTED = """
from mineenv.solver.deduce import sat
sat._MAX_PROPAGATIONS = 10**15
pigeons = [[11 * pigeon + hole for hole in range(11)] for pigeon in range(12)]
rules = [(cells, 0b10) for cells in pigeons] + [(list(cells), 0b11) for cells in zip(*pigeons)]
formula = sat.Formula([sat.Constraint(clue, *rule) for clue, rule in enumerate(rules)])
print("ready", flush=True)
for _ in range(2):
    try:
        while True:
            formula.fits()
    except KeyboardInterrupt:
        print("interrupted", flush=True)
"""


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_in_the_sat_solver_is_a_keyboard_interrupt():
    with subprocess.Popen([sys.executable, "-c", INTERRUPTED], stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"ready\n"
            for _ in range(2):
                time.sleep(0.05)
                process.send_signal(signal.SIGINT)
                assert process.stdout.readline() == b"interrupted\n"
            assert process.wait(60) == 0
        finally:
            process.kill()
