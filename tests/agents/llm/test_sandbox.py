import os
import signal
import sys
import threading

import pytest

from mineenv.storage.manifest import versions
from mineenv_agents.llm import sandbox

VALID_PYTHON = [
    "next(x for x in [1])",
    "any(1 / x for x in [1, 0])",
    "all(x and x[5] for x in [0, [0]])",
    "{1}.intersection_update({1})",
    "set().union(*[{1}, {2}])",
    "set.union({1}, {2})",
    "callable(len)",
    "class Odd(ValueError): pass",
    "max({1: 2}, key={1: 2}.get)",
    "class A:\n def __lt__(a, b): return True\nA() < A()",
]
WRONG_PYTHON = ["next([1])", "[].get(1)", "None.get(1)", "colable(1)", "sum(1 / x for x in [0])"]


@pytest.mark.parametrize("code", VALID_PYTHON + WRONG_PYTHON)
def test_only_code_that_python_rejects_is_wrong(code):
    try:
        exec(code, {})
        kind = "unsupported"
    except Exception:
        kind = "wrong"
    with pytest.raises(sandbox.HookError) as caught:
        sandbox.evaluate("", code, "", {})
    assert caught.value.kind == kind


@pytest.mark.skipif(sys.platform != "linux", reason="Monty counts CPU time only on Linux")
def test_a_stall_is_not_the_codes_time(monkeypatch):
    def stall_soon(pid, clock=sandbox._seconds):
        if not timers:
            timers.append(threading.Timer(0.01, os.kill, (pid, signal.SIGSTOP)))
            timers.append(threading.Timer(1.2, os.kill, (pid, signal.SIGCONT)))
            for timer in timers:
                timer.start()
        return clock(pid)

    timers = []
    monkeypatch.setattr(sandbox, "_seconds", stall_soon)
    monkeypatch.setitem(sandbox._LIMITS, "max_feed_duration_secs", 1.0)
    value, seconds = sandbox.evaluate("", "n = 0\nfor i in range(1_000_000): n += 1", "n", {})
    timers[1].join()
    assert value == 1_000_000
    assert 0 < seconds < 1


def test_a_run_records_the_sandboxs_version():
    assert versions()["pydantic-monty"].startswith("1.")
