"""No failure of an agent, a rule or a server leaves the page stuck, or a game half made."""

import re
import signal
import threading

import numpy as np
import pytest
from playwright.sync_api import expect

import mineenv
from mineenv.arena.arena import Arena
from mineenv.bench.checks import watchdog
from mineenv.game.seeding import stream_key
from mineenv.web.play.live_game import LiveGame
from support import variants
from support.commands import play, started, wait_until
from support.llm_server import ScriptedServer, refusal

expect.set_options(timeout=60_000)
CODE = '''
import pathlib, time
import mineenv

def is_set(name):
    return pathlib.Path(__file__).with_name(name).exists()

def stall(name):
    """Blocks as a socket would, which nothing can interrupt."""
    if is_set(name):
        pathlib.Path(__file__).with_name(name).unlink()
        time.sleep(600)

class Sticks(mineenv.Agent):
    def prepare(self, rules):
        stall("prepare")

    def act(self, observation):
        return int((observation == mineenv.HIDDEN).argmax())

    def on_end(self, observation, outcome):
        stall("on_end")

    def close(self):
        stall("close")

class Touchy(mineenv.RevealStrategy):
    """Opens one cell."""

    def reveal(self, board, r, c):
        stall("reveal")
        if (r, c) == (0, 0):
            raise SystemExit("not the corner")
        board.grid[r][c].is_revealed = True
        return [(r, c)]
'''


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recovery")
    (folder / "agent.py").write_text(CODE)
    (folder / "rule.py").write_text(CODE)
    play(f"{__name__}:Talks", "vanilla", "intermediate", games=2, out=folder / "run")
    play("pafg", "vanilla", "6x6/4", games=201, out=folder / "long")
    return folder


class Talks(mineenv.Agent):
    def reset(self, rules, rng):
        self.transcript = []

    def act(self, observation):
        self.transcript.append({"move": len(self.transcript), "reply": "I think.\n" * 40})
        return int((observation == mineenv.HIDDEN).argmax())


@pytest.fixture(scope="module")
def model():
    server = ScriptedServer()
    yield server
    server.stop()


@pytest.fixture(scope="module")
def address(folder, model):
    llm = f"llm:model=m,base_url={model.url},cache={folder / 'cache'},label=model"
    words = ["--agent", llm, "--agent", f"{folder}/agent.py:Sticks", "--run", folder / "run"]
    words += ["--run", folder / "long"]
    words += ["--mechanic", f"{folder}/rule.py:Touchy"]
    for clue in ("Wall", "Mask"):
        words += ["--mechanic", f"clues={variants.__file__}:{clue}"]
    with started("play", "--port", 0, "--no-browser", *words) as server:
        try:
            yield server.stdout.readline().split()[2]
        finally:
            server.send_signal(signal.SIGKILL)  # some of its threads sleep on


@pytest.fixture
def visit(page):
    def open_game(query):
        page.goto(f"?{query}")
        expect(page.locator(".cell").first).to_be_visible()
        return page

    return open_game


def cell(page, number):
    return page.locator(f"[data-cell='{number}']")


def board(page):
    return page.eval_on_selector_all(".cell", "cells => cells.map((cell) => cell.ariaLabel)")


def step(page, agent, said):
    page.select_option("#agent", agent)
    page.click("#agent-step")
    expect(page.locator("#agent-said")).to_contain_text(said)


def test_a_models_server_is_asked_again_after_it_failed(visit, model):
    page = visit("board=beginner&seed=1")
    expect(page.locator("#agent-said")).not_to_contain_text("take the game back")
    model.script, model.otherwise = [refusal(401, "No such key")], "4,4"
    step(page, "model", "cannot play")
    step(page, "model", "Opens (4, 4)")


def test_a_click_that_a_rule_fails_is_not_made_and_a_mended_rule_is_used(visit, folder):
    page = visit("board=9x9/60&mechanic=Touchy&seed=1")
    cell(page, 0).click()
    expect(page.locator("#problem")).to_contain_text("not the corner")
    cell(page, 40).click()
    expect(cell(page, 40)).to_have_text("0")  # still the protected first click
    cell(page, 41).click()
    expect(page).to_have_url(re.compile(r"moves=40\.41$"))
    played = board(page)
    assert board(visit(page.url.partition("?")[2])) == played

    (folder / "rule.py").write_text(CODE.replace("== (0, 0)", "== (-1, -1)"))
    page.reload()
    cell(page, 0).click()
    expect(page).to_have_url(re.compile(r"moves=40\.41\.0$"))
    page.refusals = 1


def test_a_rule_that_blocks_can_be_given_up(visit, folder):
    page = visit("board=beginner&mechanic=Touchy&seed=1&moves=40")
    (folder / "reveal").touch()
    cell(page, 41).click()
    page.get_by_role("button", name="Stop waiting").click()
    cell(page, 39).click()
    expect(page).to_have_url(re.compile(r"moves=40\.39$"))


def test_an_agent_that_blocks_in_prepare_or_close_holds_up_nothing(visit, folder):
    page = visit("board=beginner&seed=1")
    (folder / "prepare").touch()
    step(page, "Sticks", "still thinking")
    page.get_by_role("button", name="Cancel").click()
    step(page, "Sticks", "Opens (0, 0)")
    (folder / "close").touch()
    step(page, "pafg", "It says")
    wait_until(lambda: not (folder / "close").exists())
    page.click("#new-game")
    expect(page.locator(".cell.hidden")).to_have_count(81)
    step(page, "Sticks", "Opens (0, 0)")
    (folder / "close").touch()
    page.click("#new-game")
    expect(page.locator(".cell.hidden")).to_have_count(81)


def test_the_last_move_is_shown_though_on_end_blocks(visit, folder):
    page = visit("board=3x3/8&first_click=safe&seed=1")
    (folder / "on_end").touch()
    step(page, "Sticks", "Opens (0, 0)")
    expect(page.locator("#status")).to_have_text("Cleared!")


def test_an_endless_loop_in_a_rule_costs_only_its_move(monkeypatch):
    loops = threading.Event()

    class Loops(mineenv.MineBehavior):
        def on_post_action(self, board, game, action):
            while loops.is_set() and action["action"] == "flag":
                pass

    monkeypatch.setattr(watchdog, "SECONDS_A_CALL", 0.2)
    game = LiveGame(mineenv.Rules("expert", mineenv.Mechanic(behavior=Loops)), 0)
    game.play_for_person("click", 0)
    before = game.state() | {"seconds": 0}
    loops.set()
    with pytest.raises(mineenv.RuleError, match="endless loop"):
        game.play_for_person("flag", 479)
    assert game.state() | {"seconds": 0} == before


@pytest.mark.parametrize("size", [(1280, 720), (375, 667)])
def test_a_stored_games_replies_are_on_screen_with_its_board(page, size):
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    page.goto("#series=0&game=0&move=1")
    expect(page.locator("#run-passages pre")).to_be_visible()
    for part in ("#run-said", "#frame", "#answer"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    page.set_viewport_size({"width": 1280, "height": 720})


def test_a_run_that_grows_while_it_is_served_is_read_again(page, folder):
    page.goto("#series=0")
    expect(page.locator("#run-totals")).to_contain_text("2 games")
    play([f"{__name__}:Talks", "random"], "vanilla", "intermediate", games=5, out=folder / "run")
    page.select_option("#run-outcome", "lost")
    expect(page.locator("#run-totals")).to_contain_text("5 games")
    page.select_option("#run-agent", "random")
    expect(page.locator("#run-games button")).to_have_count(5)


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("position=3x3x1.000.011.01F", "Solved."),
        ("goal=quota&seed=1&first_click=safe&moves=136", "No cell is provably safe."),
    ],
)
def test_the_answer_sheet_of_a_solved_position_and_of_another_goal(visit, query, title):
    page = visit(query)
    page.click("#hint")
    expect(page.locator("#answer-title")).to_have_text(title)
    assert (page.locator(".cell.risk").count() > 0) == ("quota" in query)


@pytest.mark.parametrize(
    "rules", ["clues=ranked", "clues=direction", "mechanic=vanilla:clues=Wall"]
)
def test_a_hint_marks_its_clues_under_any_exact_rule(visit, rules):
    page = visit(f"board=beginner&{rules}&seed=14&moves=40")
    page.click("#hint")
    expect(page.locator(".cell.safe, .cell.danger").first).to_be_visible()
    assert page.locator(".cell.clue").count() > 0


def test_a_puzzle_is_won_by_a_proof_and_never_by_luck(visit):
    arena = Arena(mineenv.Rules("9x9/20", "puzzle=3"))
    arena.deal(0, stream_key(1, "board"), 0)
    answers = np.flatnonzero(arena.answers(0)).tolist()
    hidden = np.flatnonzero(arena.observe(0) == mineenv.HIDDEN).tolist()
    lucky = min({*hidden} - {*answers, *arena.layout(0).mines})
    page = visit("board=9x9/20&puzzle=3&seed=1")
    cell(page, lucky).click(button="right")
    expect(page.locator("#notice")).to_contain_text("flags are fixed")
    cell(page, lucky).click()
    expect(page.locator("#status")).to_have_text("Not solved.")
    expect(page.locator("#answer-title")).to_contain_text("only a proof wins")
    proved = int(page.locator(".cell.safe").first.get_attribute("data-cell"))
    assert proved in answers
    page.click("#restart")
    expect(page.locator("#status")).to_have_text("")
    cell(page, proved).click()
    expect(page.locator("#status")).to_have_text("Solved!")
    expect(page.locator(".cell.clue").first).to_be_visible()


def test_a_chord_reads_both_halves_of_a_split_clue(visit):
    page = visit("board=beginner&clues=split&seed=7&moves=40.f0")
    cell(page, 9).click()
    expect(page.locator("#notice")).to_contain_text("do not fit its clue")
    expect(page.locator(".cell.exploded")).to_have_count(0)


def test_a_clue_outlines_and_chords_the_cells_that_its_table_reads(visit):
    """This 0 has open neighbours, but reads two cells that are two steps away."""
    page = visit("board=9x9/1&mechanic=single&clues=formula&clues.of=mines(uu,rr)&seed=1&moves=40")
    for near in (30, 31, 32, 39, 41, 48, 49, 50):
        cell(page, near).click()
    expect(page.locator(".cell.open")).to_have_count(9)
    expect(cell(page, 40)).to_have_text("0")
    cell(page, 40).hover()
    outlined = "(cells) => cells.map((cell) => Number(cell.dataset.cell))"
    assert page.eval_on_selector_all(".cell.counted", outlined) == [22, 42]
    cell(page, 40).click()
    expect(page.locator(".cell.open")).to_have_count(11)
    expect(cell(page, 40)).to_have_text("")


def test_a_guess_never_reads_as_free_of_risk(visit):
    """One mine is beside the open cell, and the other in any of 2,295 cells."""
    arena = Arena(mineenv.Rules("48x48/2", "single", "any"))
    arena.deal(0, stream_key(1, "board"), 0)
    arena.move(0, 0)
    beside = arena.layout(0).mines[0] + 1
    page = visit(f"board=48x48/2&mechanic=single&first_click=any&seed=1&moves={beside}")
    step(page, "pafg", "with under a 0.1% chance of a mine")
    expect(page.locator("#answer-text")).to_contain_text("had a risk of under 1%")


def test_a_person_plays_a_clue_whose_texts_no_agent_could_tell_apart(visit):
    page = visit("board=5x5/5&mechanic=vanilla:clues=Mask&seed=1&moves=12")
    expect(cell(page, 12)).to_have_text("00000000")
    step(page, "bayes", "more texts than")


def test_a_position_with_a_warning_is_saved(visit):
    page = visit("board=beginner&behavior=telegraphed&seed=1&moves=40")
    with page.expect_download() as download:
        page.click("#download")
    warnings = page.locator(".cell.warning").count()
    assert download.value.path().read_text().count("F") == warnings > 0


def test_odds_can_be_read_on_a_phone_and_no_button_overflows(visit, page):
    for width in (375, 1280):
        page.set_viewport_size({"width": width, "height": 720})
        visit("seed=1&first_click=safe&moves=136").click("#hint")
        odds = page.locator(".cell.risk").first
        assert odds.evaluate("(cell) => parseFloat(getComputedStyle(cell).fontSize)") >= 11
        overflowing = """(all) => all.filter((each) => each.scrollWidth > each.clientWidth
            || each.getBoundingClientRect().right > innerWidth).map((each) => each.textContent)"""
        assert page.eval_on_selector_all("button", overflowing) == []
        page.goto("/#series=1&filter=blunder")
        expect(page.locator("#run-more")).to_have_text("Search from game 200")
        assert page.eval_on_selector_all("button", overflowing) == []
