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


@pytest.fixture(scope="module")
def tab(browser, address):
    """A module's tests share one page, since a new one costs Chromium seconds."""
    page = browser.new_page(base_url=address)
    errors = page.errors = []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    ours = ("http://127.0.0.1:", "blob:")
    page.on("request", lambda sent: sent.url.startswith(ours) or errors.append(sent.url))
    yield page
    page.context.close()


@pytest.fixture
def page(tab):
    """`refusals` is how many requests a test expects to fail: the browser logs each."""
    tab.errors.clear()
    tab.refusals = 0
    yield tab
    logged = [text.split(":")[0] for text in tab.errors]
    tab.unroute_all()
    # From another path, the next test's address loads the page afresh even if it is only a hash.
    tab.evaluate("sessionStorage.clear(), history.replaceState(null, '', '/left')")
    assert logged == ["Failed to load resource"] * tab.refusals, tab.errors
