import signal
import sys

import pytest
from hypothesis import settings

from mineenv.cli import main
from support.commands import Finished
from support.warm_up import warm_up

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A shell starts a background job deaf to Ctrl-C, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_sessionstart(session):
    """Compiles before xdist starts its workers, or each of them would compile the same code."""
    if session.config.pluginmanager.has_plugin("dsession"):
        warm_up()


@pytest.fixture(autouse=True)
def no_real_server(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    """Runs a command in this process, in a folder of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def run(*words):
        capfd.readouterr()
        code = main.exit_code([str(word) for word in words])
        return Finished(code, *capfd.readouterr())

    return run
