import os
import shutil
import signal

import pytest
from playwright.sync_api import Error, sync_playwright

from support import users_agents
from support.commands import play, started


@pytest.fixture(scope="session")
def address(tmp_path_factory):
    run = tmp_path_factory.mktemp("web") / "run"
    play(["random", "pafg"], "vanilla", "beginner", games=120, out=run)
    agents = ["Uniform:pause=3", "Faulty:fault=raises,share=1"]
    offered = [word for agent in agents for word in ("--agent", f"{users_agents.__file__}:{agent}")]
    finds = run.with_name("search") / "elites"
    finds.mkdir(parents=True)
    (finds / "0007.toml").write_text(
        'description = "Nothing moves."\nboard = "6x6/4"\nneighborhood = "knight"\nlives = 3\n'
    )
    offered += ["--mechanic", finds.parent]
    with started("play", "--port", 0, "--no-browser", "--run", run, *offered) as server:
        yield server.stdout.readline().split()[2]
        server.send_signal(signal.SIGINT)
        errors = server.communicate()[1]
    assert (server.returncode, "Traceback" in errors) == (130, False), errors


@pytest.fixture(scope="module")
def browser():
    installed = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=installed)
        except Error:
            if os.environ.get("MINEENV_NEED_BROWSER"):
                raise
            pytest.skip("no Chromium was found; install it to run the browser tests")
        yield chromium
        chromium.close()
