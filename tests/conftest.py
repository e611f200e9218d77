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

# `make quick` runs the tests whose ids start with one of these, unless they are marked slow.
QUICK = (
    "tests/agents/llm/test_player.py::test_it_",
    "tests/agents/llm/test_player.py::test_the_client",
    "tests/agents/test_contract.py::test_an_agent",
    "tests/agents/test_contract.py::test_its_stored",
    "tests/bench/test_runner.py::test_a_s",
    "tests/bench/test_streams.py",
    "tests/cli/test_commands.py::test_bad_input",
    "tests/cli/test_commands.py::test_explain",
    "tests/game/",
    "tests/gym/test_env.py",
    "tests/gym/test_vector.py",
    "tests/plugins/",
    "tests/released/test_games.py::test_a_run",
    "tests/released/test_games.py::test_an_environment",
    "tests/released/test_interface.py::test_every",
    "tests/released/test_interface.py::test_public",
    "tests/released/test_prompts.py",
    "tests/released/test_routes.py",
    "tests/released/test_stored_runs.py::test_it_replays",
    "tests/report/test_stats.py",
    "tests/solver/test_no_guess.py",
    "tests/solver/test_solver.py",
    "tests/test_docs.py::test_links",
    "tests/test_files.py",
)


def pytest_sessionstart(session):
    """Compiles before xdist starts its workers, or each of them would compile the same code."""
    if session.config.pluginmanager.has_plugin("dsession"):
        warm_up()


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.startswith(QUICK) and not item.get_closest_marker("slow"):
            item.add_marker("quick")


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
