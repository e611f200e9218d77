"""What the play page says, checked against the board that it shows."""

import itertools
import re
import shlex
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from html import unescape
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from mineenv import EXPLODED, FLAG, HIDDEN
from support.commands import play, started, wait_until

expect.set_options(timeout=60_000)
CELL = r"\((\d+), (\d+)\)"
MARKUP = "<img src=x onerror=alert(1)>"
AGENTS = f"""
import pathlib
import mineenv

class Hangs(mineenv.Agent):
    def act(self, observation):
        mark = pathlib.Path(__file__).with_name("thinking")
        mark.touch()
        try:
            while True:
                pass
        finally:
            mark.unlink(missing_ok=True)

class Talks(mineenv.Agent):
    def act(self, observation):
        cell = int((observation == mineenv.HIDDEN).argmax())
        moves = len(self.transcript)
        self.transcript.append({{"move": moves, "reply": f"{MARKUP} I open {{cell}}"}})
        return cell

    def reset(self, rules, rng):
        self.transcript = []

class Dithers(mineenv.Agent):
    uses_flags = True

    def act(self, observation):
        return observation.size

class Slips(mineenv.Agent):
    def act(self, observation):
        return 0 if observation[0, 0] == mineenv.HIDDEN else "left"
"""


class Game:
    def __init__(self, client, **choice):
        self.client = client
        self.facts = self.state = client.post("games", json={"choice": choice}).json()
        self.path = f"games/{self.facts['id']}"

    def post(self, route, **body):
        self.state = self.client.post(f"{self.path}/{route}", json=body).json()
        return self.state

    def answer(self):
        return self.client.get(f"{self.path}/answer").json()

    def named(self, text):
        return [int(row) * self.facts["cols"] + int(col) for row, col in re.findall(CELL, text)]


@contextmanager
def client_of(address):
    with httpx.Client(base_url=f"{address}api/", trust_env=False, timeout=300) as opened:
        yield opened


@pytest.fixture
def client(address):
    with client_of(address) as opened:
        yield opened


def check_hint(game, hint):
    """Reads the hint as a player would, who counts the flags that it does not disown."""
    cells, text, symbols = game.state["cells"], hint["text"], game.facts["symbols"]
    disowned = game.named(" ".join(re.findall(r"The flag at.*?wrong|This ignores.*", text)))
    clues = re.findall(r"he (\S+) at (\(\d+, \d+\))", text)
    for shown, place in clues:
        if shown not in ("flag", "flags"):
            (clue,) = game.named(place)
            assert (shown, clue in hint["clues"]) == (symbols[cells[clue]], True), text
    needs = re.findall(r"he (\d+) at (\(\d+, \d+\))(?:, which)? needs (\d+)( more)? mine", text)
    for shown, place, needed, more in needs:
        around = game.facts["reads"][game.named(place)[0]]
        marked = sum(cells[c] in (FLAG, EXPLODED) and c not in disowned for c in around)
        assert (int(needed), bool(more)) == (int(shown) - marked, marked > 0), text
    if "more cells" not in text:
        assert {*hint["safe"], *hint["mines"]} <= set(game.named(text)), text
    return len(needs)


@pytest.mark.parametrize(
    ("choice", "seeds"),
    [
        ({"no_guess": True}, [1]),
        ({"board": "beginner", "mechanic": "checkerboard"}, range(4)),
        ({"board": "8x8/14", "lives": 3}, range(6)),
        ({"board": "7x7/8", "neighborhood": "knight"}, range(3)),
    ],
)
def test_every_hint_of_a_game_is_true_of_its_board(client, choice, seeds):
    counted = 0
    for seed in seeds:
        game, called_mines = Game(client, seed=seed, **choice), set()
        game.post("move", kind="click", cell=20)
        if seed % 2 == 0 and HIDDEN in game.state["cells"]:  # a flag that may be wrong
            game.post("move", kind="flag", cell=game.state["cells"].index(HIDDEN))
        while game.state["outcome"] == "playing":
            hint = game.answer()
            if "risks" in hint:
                risk, cell = min((r, i) for i, r in enumerate(hint["risks"]) if r is not None)
                assert f"lowest is {int(100 * risk + 0.5)}%" in hint["text"]
                to_open = [cell]
            else:
                counted += check_hint(game, hint)
                to_open = hint["safe"]
                called_mines.update(hint["mines"])
                for cell in hint["mines"]:
                    if game.state["cells"][cell] == HIDDEN:
                        game.post("move", kind="flag", cell=cell)
            for cell in to_open:
                if game.state["cells"][cell] == FLAG:
                    game.post("move", kind="flag", cell=cell)
                if game.state["cells"][cell] == HIDDEN:
                    game.post("move", kind="click", cell=cell)
                assert game.state["cells"][cell] >= 0 or "risks" in hint
        assert called_mines <= set(game.state["mines"])
    assert counted > 10


def can_be_a_mine(cell, clues, cells, neighbors):
    """By brute force, from these clues alone."""
    layouts = [{cell: 1}]
    for clue in sorted(clues, key=lambda clue: cell not in neighbors[clue]):
        hidden = [near for near in neighbors[clue] if cells[near] < 0]
        layouts = [
            layout | {near: int(near in mines) for near in hidden}
            for layout in layouts
            for mines in itertools.combinations(hidden, cells[clue])
            if all(layout.get(near, near in mines) == (near in mines) for near in hidden)
        ]
    return bool(layouts)


def test_the_clues_marked_for_an_agents_move_prove_it(client):
    game, most = Game(client, mechanic="checkerboard", seed=10), 0
    game.post("step", agent="pafg")
    for _ in range(25):
        before, turn = game.state["cells"], game.post("step", agent="pafg")["turn"]
        marks = turn["marks"]
        assert "two clues together" not in turn["said"]
        if "provably safe" in marks["title"] and len(marks["clues"]) < 7:
            assert not can_be_a_mine(turn["cell"], marks["clues"], before, game.facts["reads"])
            most = max(most, len(marks["clues"]))
    assert most >= 3


def test_a_hint_says_what_a_disguised_number_means(client):
    game = Game(client, board="7x7/8", seed=1, clues="parity")
    game.post("step", agent="bayes")
    assert re.search(r"he 1 at \(\d, \d\) \(meaning 1 or 3", game.answer()["text"])


def test_a_hint_needs_no_flag_that_the_rules_withhold(client):
    game = Game(client, board="beginner", seed=1, flag_limit=1)
    game.post("move", kind="click", cell=40)
    game.post("move", kind="flag", cell=game.state["cells"].index(HIDDEN))
    assert game.answer()["safe"]


def test_hints_lead_to_a_win_where_the_goal_is_to_flag(client):
    game = Game(client, board="7x7/6", seed=1, goal="flag-all")
    game.post("move", kind="click", cell=24)
    for cell in range(49):  # with nothing flagged, so that only mines are left
        twin = Game(client, board="7x7/6", seed=1, goal="flag-all")
        twin.post("move", kind="click", cell=24)
        if (
            game.state["cells"][cell] == HIDDEN
            and twin.post("move", kind="click", cell=cell)["lives"]
        ):
            game.post("move", kind="click", cell=cell)
    while game.state["outcome"] == "playing":
        game.post("move", kind="flag", cell=game.answer()["mines"][0])
    assert game.state["outcome"] == "won"


def test_a_loss_among_moving_mines_shows_the_safe_cells(client):
    game = Game(client, board="beginner", seed=1, behavior="drifting")
    game.post("move", kind="click", cell=40)
    before, mine = game.state["cells"], game.answer()["mines"][0]
    game.post("move", kind="click", cell=mine)
    verdict, clues = game.answer(), [n for n, clue in enumerate(before) if clue > 0]
    assert (verdict["title"], verdict["last"]) == ("A safe move existed", mine)
    assert not can_be_a_mine(verdict["safe"][0], clues, before, game.facts["reads"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("words")
    (folder / "mine.py").write_text(AGENTS)
    own = [f"{folder}/mine.py:{name}" for name in ("Talks", "Slips")]
    play([*own, "pafg"], "vanilla", "beginner", games=6, out=folder / "a run")
    play("random", "support.rules:DepthFirst", "beginner", games=2, out=folder / "other")
    return folder


@pytest.fixture(scope="module")
def own_address(folder):
    """Its server is stopped while an agent hangs, and must still print no traceback."""
    words = ["--run", folder / "a run", "--run", folder / "other", "--game", "0:1"]
    for name in ("Hangs", "Talks", "Dithers"):
        words += ["--agent", f"{folder}/mine.py:{name}"]
    with started("play", "--port", 0, "--no-browser", *words) as server:
        address = server.stdout.readline().split()[2]
        try:
            assert server.stdout.readline().split()[-1] == f"{address}#series=0&game=1"
            yield address
            with client_of(address) as client, ThreadPoolExecutor() as pool:
                thinking = pool.submit(Game(client).post, "step", agent="Hangs")
                wait_until((folder / "thinking").exists)
                server.send_signal(signal.SIGINT)
                errors = server.communicate()[1]
        finally:
            server.kill()
    assert (thinking.result()["turn"]["stop"], "Traceback" in errors) == (True, False), errors


def start(page, address, query):
    page.goto(f"{address}?{query}")
    expect(page.locator(".cell.hidden").first).to_be_visible()


def cell(page, row, col):
    return page.locator(f"[data-cell='{9 * row + col}']")


def test_a_chord_is_judged_on_the_board_that_was_clicked(page, address):
    start(page, address, "board=beginner&seed=91")
    cell(page, 4, 4).click()
    cell(page, 2, 2).click(button="right")
    cell(page, 3, 3).click()
    expect(page.locator("#answer")).to_contain_text(re.compile("No safe move existed.* 22%"))
    expect(page.locator(".cell.safe")).to_have_count(0)


def on_screen(page, selector):
    return page.locator(selector).evaluate_all("all => all.map(cell => +cell.dataset.cell)")


def read_off(page, game):
    """Puts what the page shows in place of what the server said."""
    looks = page.locator(".cell").evaluate_all("all => all.map(c => [c.className, c.textContent])")
    cells = [
        int(text or 0) if "open" in look else FLAG if "flag" in look else HIDDEN
        for look, text in looks
    ]
    game.state = {"cells": cells}
    marks = {"clues": ".cell.clue", "safe": ".cell.safe", "mines": ".cell.danger"}
    hint = {name: on_screen(page, selector) for name, selector in marks.items()}
    return hint | {"text": page.inner_text("#answer-text")}


def test_hints_that_count_flags_agree_with_the_screen(page, address, client):
    game, links = Game(client, no_guess=True, seed=1), []
    while len(links) < 3:
        hint = game.answer()
        if "more mine" in hint["text"]:
            links.append(f"{address}?no_guess=true&seed=1&moves={game.state['record']}")
        for number in hint["to_play"]:
            game.post("move", kind="click" if number in hint["safe"] else "flag", cell=number)
    for link in links:
        page.goto(link)
        page.click("#hint")
        expect(page.locator("#answer")).to_contain_text("more mine")
        assert check_hint(game, read_off(page, game))


def test_the_clues_that_light_up_for_pafg_prove_its_move(page, address, client):
    game = Game(client, mechanic="checkerboard", seed=10)
    start(page, address, "mechanic=checkerboard&seed=10")
    for number in range(1, 8):
        before = read_off(page, game) and game.state["cells"]
        page.click("#agent-step")
        page.wait_for_url(re.compile(rf"moves=(a\d+\.?){{{number}}}$"))
        if number > 1 and "provably safe" in page.inner_text("#answer-title"):
            (last,), clues = on_screen(page, ".cell.last"), on_screen(page, ".cell.clue")
            assert not can_be_a_mine(last, clues, before, game.facts["reads"])
    expect(page.locator("#answer-title")).to_contain_text("provably safe")


def test_a_slow_answer_says_that_it_is_coming(page, address):
    start(page, address, "board=beginner&seed=1")
    held = []
    page.route("**/answer?*", lambda route: held.append(route))
    page.click("#hint")
    expect(page.locator("#answer")).to_contain_text("Working it out")
    held[0].continue_()
    expect(page.locator("#answer")).to_contain_text("Start anywhere")


def test_an_agent_that_lifts_a_flag_is_said_to(page, own_address):
    start(page, own_address, "board=beginner&seed=1")
    page.select_option("#agent", "Dithers")
    for said in ("Flags (0, 0)", "Unflags (0, 0)"):
        page.click("#agent-step")
        expect(page.locator("#agent-said")).to_contain_text(said)


def test_a_hint_stays_until_its_moves_are_made(page, address):
    start(page, address, "board=beginner&seed=1&mechanic=single")
    cell(page, 4, 4).click()
    page.click("#hint")
    for left in (8, 7):
        expect(page.locator(".cell.safe")).to_have_count(left)
        page.locator(".cell.safe").first.click()
    expect(page.locator(".cell.open")).to_have_count(3)
    expect(page.locator("#answer")).to_contain_text("safe")


def test_agents_say_what_they_cannot_do_and_bayes_shows_its_odds(page, address):
    start(page, address, "board=beginner&seed=1&clues=parity")
    for said in ("First", "cannot read these clues"):
        page.click("#agent-step")
        expect(page.locator("#agent-said")).to_contain_text(said)
    expect(page.locator("#agent [value=pafg-llm]")).to_contain_text("bundled example")
    page.select_option("#agent", "bayes")
    start(page, address, "board=beginner&seed=2")
    expect(page.locator("#agent")).to_have_value("bayes")
    page.click("#agent-step")
    expect(page.locator(".cell.risk").first).to_have_attribute(
        "aria-label", re.compile(r"\d% risk")
    )
    page.uncheck("#agent-odds")
    expect(page.locator(".cell.risk")).to_have_count(0)


def test_an_agent_that_hangs_is_cancelled_and_an_edit_is_noticed(page, own_address, folder):
    start(page, own_address, "board=beginner&seed=1")
    page.select_option("#agent", "Hangs")
    page.click("#agent-play")
    expect(page.locator("#agent-said")).to_contain_text("still thinking")
    page.get_by_role("button", name="Cancel").click()
    page.select_option("#agent", "pafg")
    page.click("#agent-step")
    expect(page.locator("#agent-said")).to_contain_text("Opens (2, 2)")
    wait_until(lambda: not (folder / "thinking").exists())
    (folder / "mine.py").write_text(AGENTS + "# edited")
    page.select_option("#agent", "Talks")
    page.click("#agent-step")
    expect(page.locator("#agent-said")).to_contain_text("mine.py has changed")


def test_cancelled_moves_leave_no_request_open(client):
    game = Game(client, seed=1)
    with ThreadPoolExecutor(8) as pool:
        asked = [pool.submit(game.post, "step", agent="Uniform:pause=3.0") for _ in range(8)]
        wait_until(lambda: game.post("recall") and all(each.done() for each in asked))
    assert [each.result()["turn"]["stop"] for each in asked] == [True] * 8


def test_stored_games_have_totals_blunders_replies_and_an_address(page, own_address):
    page.goto(f"{own_address}#series=0&game=1&move=1")
    expect(page.locator("#run-totals")).to_have_text("6 games: 6 lost.")
    expect(page.locator("#run-passages pre")).to_have_text(f"{MARKUP} I open 0")
    page.select_option("#run-outcome", "blunder")
    expect(page.locator("#answer")).to_contain_text("a blunder, as")
    safe = re.search(f"as {CELL}", page.inner_text("#answer")).groups()
    expect(cell(page, *map(int, safe))).to_have_class(re.compile("safe"))
    page.fill("#run-game", "5")
    page.press("#run-game", "Enter")
    expect(page).to_have_url(re.compile("filter=blunder&game=5&move="))
    said = page.inner_text("#answer")
    page.reload()
    expect(page.locator("#answer")).to_have_text(said)
    expect(page.locator("#run-outcome")).to_have_value("blunder")
    page.select_option("#run-agent", "pafg")
    expect(page.locator("#answer")).to_contain_text("No blunder was made.")
    expect(page.locator(".cell:visible")).to_have_count(0)


def test_a_failure_names_its_cause_and_an_untrusted_game_leaves_no_board(page, own_address):
    page.goto(f"{own_address}#series=1&filter=illegal")
    expect(page.locator("#answer")).to_contain_text("It answered 'left'")
    expect(page.locator(".cell.last")).to_have_count(0)
    page.select_option("#run-outcome", "")
    page.select_option("#run-rules", index=1)
    expect(page.locator("#problem")).to_contain_text("--trust-code")
    expect(page.locator(".cell:visible")).to_have_count(0)
    page.refusals = 1


def test_a_reports_example_gives_the_command_that_opens_it(cli, folder):
    cli("report", folder / "a run", "--out", "report.html")
    command = re.search('">(mineenv play [^<]*--game[^<]*)<', Path("report.html").read_text())[1]
    assert shlex.split(unescape(command))[2:] == ["--run", str(folder / "a run"), "--game", "0:0"]
    cli("play", "--run", folder / "a run", "--game", "0:6").refused("no game 6")
    cli("play", "--game", "0:0").refused("--run")
