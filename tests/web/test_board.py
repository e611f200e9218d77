"""The board in Chromium: every kind of part, gestures, and small screens."""

import re
from itertools import cycle
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from mineenv import Mechanic, Rules
from mineenv.arena.arena import Arena
from mineenv.game.codes import FLAG, HIDDEN
from mineenv.game.mechanic.slots import SLOTS
from mineenv.game.seeding import stream_key

# 3 rows and 5 columns, with mines at (0, 2) and (2, 4)
LAYOUT = {"name": "a.mbf", "mimeType": "x/y", "buffer": bytes([5, 3, 0, 2, 2, 0, 4, 2])}
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def pages(browser):
    """A page for the mouse and one for touch, which every test reuses."""
    errors = []
    found = {"mouse": browser.new_page(), "touch": browser.new_page(has_touch=True, is_mobile=True)}
    for page in found.values():
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
    yield found, errors
    for page in found.values():
        page.context.close()


@pytest.fixture
def deal(pages, address):
    found, errors = pages

    def open_game(query="board=beginner", width=1024, height=768, layout=False):
        page = found["touch" if width < 600 else "mouse"]
        page.set_viewport_size({"width": width, "height": height})
        page.goto(f"{address}?{query}")
        expect(page.locator(".cell.hidden").first).to_be_visible()
        if layout:
            page.set_input_files("#layout", LAYOUT)
            expect(page.locator(".cell")).to_have_count(15)
        return page

    errors.clear()
    yield open_game
    assert errors == []


def cell(page, number):
    return page.locator(f"[data-cell='{number}']")


def has(page, number, name):
    expect(cell(page, number)).to_have_class(re.compile(rf"\b{name}\b"))


def centre(page, number):
    box = cell(page, number).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def flag_and_wait(page, number):
    """Moves are played in order, so once this flag shows, any earlier move would show too."""
    cell(page, number).press("f")
    has(page, number, "flag")


def mixtures():
    """As few mechanics as hold every built-in part between them, and the settings."""
    parts = {key: cycle(slot.built_in) for key, slot in SLOTS.items()}
    settings = [{"turbo": True}, {"wrap": True}, {"lives": 3, "damage": 2}, {"flag_limit": 9}]
    for _ in range(max(len(slot.built_in) for slot in SLOTS.values())):
        setting = settings.pop(0) if settings else {}
        yield {key: next(names) for key, names in parts.items()} | setting
    yield {"reveal": "vanilla", "no_guess": True}


def winning_move(arena, goal):
    """Chosen with the mines in sight."""
    view, mines = arena.observe(0).ravel(), arena.layout(0).mines.tolist()
    safe = [n for n in range(36) if view[n] == HIDDEN and n not in mines]
    unflagged = [n for n in mines if view[n] != FLAG]
    if goal == "flag-all" and mines:
        return 36 + unflagged[0]
    return safe[len(safe) // 2] if safe else 36 + mines[0]


@pytest.mark.parametrize(
    "parts", [*mixtures()], ids=lambda parts: "+".join(map(str, parts.values()))
)
def test_a_game_is_won_under_every_part_and_shows_what_the_engine_does(deal, parts):
    arena = Arena(Rules("6x6/4", Mechanic(**parts)), plain=True)
    arena.deal(0, stream_key(1, "board"), 0)
    asked = {key.replace("reveal", "mechanic"): value for key, value in parts.items()}
    page = deal(urlencode({"board": "6x6/4", "seed": 1, **asked}))
    places = page.locator(".cell").evaluate_all(
        "cells => cells.map(c => c.getBoundingClientRect()).map(b => [b.x + 25, b.y + 25])"
    )
    while not arena.status(0).outcome:
        action = winning_move(arena, parts.get("goal"))
        arena.move(0, action)
        with page.expect_response("**/move"):
            page.mouse.click(*places[action % 36], button="right" if action >= 36 else "left")
    expect(page.locator("#status")).to_have_class("won")
    expect(page.locator("#mines-left")).to_have_text("0")
    clues = [arena.clue_text(0, n) for n in range(36)]
    said = page.locator(".cell.open").evaluate_all("cells => cells.map(cell => cell.ariaLabel)")
    assert [words.split(": ")[1].split(",")[0] for words in said] == [
        clue or "blank" for clue in clues if clue is not None
    ]
    done, needed = page.inner_text("#goal-count").split(" of ")
    assert int(done) == int(needed) or (parts["goal"] == "quota" and int(done) > int(needed))


def test_hexagons_touch_the_six_cells_that_they_count(deal):
    page = deal("board=6x6/4&neighborhood=hex&seed=1")
    cell(page, 20).click()
    has(page, 20, "open")
    cell(page, 0).hover()
    cell(page, 20).hover()
    counted = page.locator(".counted").evaluate_all("all => all.map(c => +c.dataset.cell)")
    x, y = centre(page, 20)
    away = [abs(complex(*centre(page, n)) - complex(x, y)) for n in counted]
    assert away == pytest.approx([abs(centre(page, 21)[0] - x)] * 6, abs=0.5)


def test_a_wrapped_edge_repeats_the_far_side_and_a_checkerboard_is_tinted(deal):
    page = deal("board=4x6/2&wrap=true&mechanic=checkerboard")
    flag_and_wait(page, 23)
    expect(page.locator("#copies .flag")).to_have_count(3)  # above, to the left, and in the corner
    corner, first = page.locator("#copies .flag").first.bounding_box(), cell(page, 0).bounding_box()
    assert first["x"] - corner["x"] == pytest.approx(first["y"] - corner["y"], abs=0.5)
    assert corner["x"] < first["x"]
    tinted = page.locator(".cell.tinted").evaluate_all("all => all.map(c => +c.dataset.cell)")
    assert tinted == [n for n in range(24) if sum(divmod(n, 6)) % 2]


def test_a_clue_that_changes_is_marked_until_the_next_move(deal):
    page = deal("board=beginner&clues=flags&mechanic=single")
    cell(page, 40).click()
    flag_and_wait(page, 41)
    expect(page.locator(".cell.changed")).to_have_text(["1"])
    flag_and_wait(page, 0)
    expect(page.locator(".cell.changed")).to_have_count(0)


def test_a_lost_life_and_a_refused_flag_are_told(deal):
    page = deal("lives=3&flag_limit=0", layout=True)
    cell(page, 2).click()
    expect(page.locator("#notice")).to_have_text("The move at (0, 2) cost a life, which leaves 2.")
    cell(page, 14).click(button="right")
    expect(page.locator("#notice")).to_have_text("No flag was placed: the limit is 0.")


def test_a_parity_clue_opens_its_last_neighbour_or_says_why_not(deal):
    page = deal("mechanic=single&clues=parity", layout=True)
    for number in (1, 0, 5, 6, 1):
        cell(page, number).click()
    expect(page.locator("#notice")).to_contain_text("(0, 1) does not rule out another mine")
    flag_and_wait(page, 2)
    cell(page, 1).click()
    has(page, 7, "open")


def test_holding_the_mouse_flags_and_opens_nothing(deal):
    page = deal(layout=True)
    page.mouse.move(*centre(page, 2))
    page.mouse.down()
    has(page, 2, "flag")
    page.mouse.up()
    flag_and_wait(page, 14)
    expect(page.locator("#mines-left")).to_have_text("0")
    expect(page.locator(".cell.open, .cell.exploded")).to_have_count(0)


def test_the_click_that_takes_the_game_back_opens_nothing(deal):
    page = deal(layout=True)
    page.select_option("#agent", page.locator("#agent option", has_text="Uniform").inner_text())
    page.click("#agent-play")
    cell(page, 2).click()
    expect(page.locator("#agent-said")).to_contain_text("took the game back")
    flag_and_wait(page, 14)
    has(page, 2, "hidden")


def test_a_tap_on_a_clue_shows_what_it_counts_and_a_second_opens(deal):
    page = deal("mechanic=single", 375, 667, layout=True)
    cell(page, 1).tap()
    page.tap("#flag-mode")
    cell(page, 2).tap()
    has(page, 2, "flag")
    cell(page, 1).tap()
    expect(page.locator(".cell.counted")).to_have_count(5)
    flag_and_wait(page, 14)
    expect(page.locator(".cell.open")).to_have_count(1)
    for _ in range(2):
        cell(page, 1).tap()
    expect(page.locator(".cell.open")).to_have_count(5)


def test_on_a_phone_a_long_press_flags_and_expert_fits(deal):
    page = deal("board=expert&seed=1", 375, 740)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    touch, (x, y) = page.context.new_cdp_session(page), centre(page, 33)
    touch.send(
        "Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": x, "y": y}]}
    )
    has(page, 33, "flag")
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    cell(page, 100).tap()
    has(page, 100, "open")
    expect(page.locator(".cell.flag")).to_have_count(1)


def test_keys_work_from_a_checkbox_and_a_flagged_cell_shows_its_odds(deal):
    page = deal(layout=True)
    cell(page, 1).click()
    flag_and_wait(page, 2)
    page.locator("[name=turbo]").dispatch_event("keydown", {"key": "h"})
    expect(cell(page, 2)).to_have_text("20")
    page.locator("#speed").press("n")
    expect(page.locator(".cell.open")).to_have_count(0)


@pytest.mark.parametrize(("width", "height"), [(320, 568), (375, 667), (1024, 768)])
def test_the_hint_its_cells_and_the_agent_are_on_screen_together(deal, width, height):
    page = deal("board=intermediate&seed=1", width, height)
    cell(page, 136).click()
    page.click("#hint")
    expect(page.locator("#answer-text")).not_to_be_empty()
    for part in ("#answer", "#agent-play", "#flag-mode", ".cell.safe, .cell.danger"):
        expect(page.locator(part).first).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("[document.documentElement.scrollWidth, scrollY]") == [width, 0]
    assert page.evaluate("frame.scrollWidth <= frame.offsetWidth")  # no column is cut off
    labels = [page.locator(f"#{side}-labels span").nth(8) for side in ("column", "row")]
    assert [label.inner_text() for label in labels] == ["8", "8"]
    column, row = (label.bounding_box() for label in labels)
    lined_up = column["x"] + column["width"] / 2, row["y"] + row["height"] / 2
    assert centre(page, 136) == pytest.approx(lined_up, abs=1)
    page.click("#zoom")
    assert cell(page, 136).bounding_box()["width"] >= 24
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_a_board_as_long_as_the_exams_opens_at_its_start(deal):
    page = deal("board=240x7/200&no_guess=true&seed=2")
    first = page.locator(".cell.open").first
    assert int(first.get_attribute("data-cell")) > 40 * 7
    expect(first).to_be_in_viewport()
