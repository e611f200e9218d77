"""The play page and the HTML report, in Chromium. Any console error fails a test."""

import re

import pytest
from playwright.sync_api import expect

from mineenv.game.files.position_file import parse_position
from support.commands import play

# 3 rows and 5 columns, with mines at (0, 2) and (2, 4)
LAYOUT = {
    "name": "a.mbf",
    "mimeType": "application/octet-stream",
    "buffer": bytes([5, 3, 0, 2, 2, 0, 4, 2]),
}
expect.set_options(timeout=60_000)


@pytest.fixture
def visit(page):
    def open_game(query="board=beginner"):
        page.goto(f"?{query}")
        expect(page.locator(".cell").first).to_be_visible()
        return page

    return open_game


def cell(page, number):
    return page.locator(f"[data-cell='{number}']")


def with_layout(page):
    page.set_input_files("#layout", LAYOUT)
    expect(page.locator(".cell")).to_have_count(15)
    return page


def test_winning_with_the_mouse_and_downloading_the_position(visit):
    page = with_layout(visit())
    cell(page, 10).click()
    cell(page, 2).click(button="right")
    expect(page.locator("#mines-left")).to_have_text("1")
    cell(page, 7).hover()
    expect(page.locator(".counted")).to_have_count(8)
    with page.expect_download() as download:
        page.click("#download")
    view, mines = parse_position(download.value.path().read_text(), "download")
    assert (view[0].tolist(), mines) == ([0, 1, -2, -1, -1], 2)
    for number in (7, 4):  # a satisfied number, then a zero
        cell(page, number).click()
    expect(page.locator("#status")).to_have_text("Cleared!")


def test_losing_shows_the_mines_and_whether_a_safe_move_existed(visit):
    page = with_layout(visit())
    cell(page, 10).click()
    cell(page, 2).click()
    expect(page.locator("#status")).to_contain_text("Game over")
    expect(cell(page, 14)).to_have_attribute("aria-label", "Row 2, column 4: mine")
    expect(page.locator("#answer")).to_contain_text("A safe move existed")


def test_the_keyboard_can_do_it_all(visit):
    page = with_layout(visit("mechanic=single"))
    cell(page, 0).focus()
    for key in ("ArrowRight", "Enter", "ArrowRight", "f", "ArrowLeft", " "):
        page.keyboard.press(key)
    expect(cell(page, 2)).to_have_attribute("aria-label", "Row 0, column 2: flagged")
    expect(cell(page, 7)).to_have_text("1")
    page.keyboard.press("h")
    expect(page.locator("#answer")).to_contain_text("decide")
    page.keyboard.press("n")
    expect(page.locator(".cell.hidden")).to_have_count(15)  # a random board of the same size


def test_watching_pafg_finish_a_checkerboard_game(visit):
    page = visit("board=beginner&mechanic=checkerboard&seed=1")
    page.click("#agent-step")
    expect(page.locator("#agent-said")).to_contain_text("First")
    page.locator("#speed").fill("10")
    page.click("#agent-play")
    expect(page.locator("#status")).to_have_text("Cleared!")
    expect(page.locator("#agent-play")).to_have_text("Play")


def test_the_answer_sheet_gives_odds_and_then_a_deduction(visit):
    page = with_layout(visit())
    cell(page, 1).click()
    page.click("#hint")
    expect(page.locator("#answer")).to_contain_text("A guess is needed")
    expect(cell(page, 2)).to_have_text("20")
    cell(page, 10).click()
    page.click("#hint")
    expect(page.locator("#answer")).to_contain_text("(0, 2) is a mine")
    expect(cell(page, 2)).to_have_class(re.compile("danger"))
    expect(page.locator(".cell.clue")).to_have_count(1)
    cell(page, 2).click(button="right")
    page.click("#hint")
    expect(cell(page, 3)).to_have_class(re.compile("safe"))


def test_the_address_shares_a_game_and_a_reload_keeps_it(visit):
    page = visit()
    page.select_option("[name=clues]", "parity")
    expect(page).to_have_url(re.compile("clues=parity"))
    expect(page.locator("#description")).to_contain_text("odd")
    link, boards = page.url, []
    for _ in range(2):
        page.goto(link)
        expect(page.locator(".cell.hidden")).to_have_count(81)
        cell(page, 50).click()
        page.wait_for_url(re.compile("moves=50"))
        page.reload()
        expect(cell(page, 50)).to_have_class(re.compile("open"))
        boards.append(page.locator(".cell").all_text_contents())
    assert boards[0] == boards[1]


def test_scrubbing_a_stored_loss(visit):
    page = visit("")
    page.select_option("#run-agent", "pafg")
    page.select_option("#run-outcome", "lost")
    expect(page.locator("#answer")).to_contain_text("forced guess")
    expect(page.locator(".cell.exploded")).to_have_count(1)
    page.locator("#scrub").fill("0")
    expect(page.locator(".cell.hidden")).to_have_count(81)
    page.click("#forward")
    expect(page.locator("#answer")).to_contain_text("Move 1. Opens (2, 2)")


def test_a_stopped_server_is_explained(visit):
    page = visit()
    page.route("**/api/**", lambda route: route.abort())
    with page.expect_console_message(lambda message: message.location["url"].endswith("/games")):
        cell(page, 0).click()
    expect(page.locator("#problem")).to_contain_text("The server has stopped")
    page.refusals = 2  # the move, and the attempt to catch up


CLASHES = """() => [...document.querySelectorAll('svg')].flatMap(svg => {
  const frame = svg.getBoundingClientRect(), texts = [...svg.querySelectorAll('text')];
  const boxes = texts.map(text => text.getBoundingClientRect());
  return texts.filter((_, i) => {
    const a = boxes[i];
    const overlaps = b => a.left < b.right - 1 && b.left < a.right - 1
      && a.top < b.bottom - 3 && b.top < a.bottom - 3;
    return a.left < frame.left || a.right > frame.right
      || a.top < frame.top || a.bottom > frame.bottom || boxes.slice(i + 1).some(overlaps);
  }).map(text => text.textContent);
})"""


def test_no_label_of_a_crowded_report_is_clipped_or_overlaps(browser, cli, tmp_path):
    levels = ["trivial", "domination", "gradient", "multistep", "complete"]
    agents = [
        "random",
        "pafg",
        "pafg:opening=corner,read_zeros=false",
        *(f"ladder:level={n},guess=false" for n in levels),
    ]
    agents += ["ladder", {"spec": "pafg:opening=centre", "label": "a very long label, " * 6}]
    mechanics = [
        "vanilla",
        "checkerboard",
        "ripple:lives=2",
        "lattice:neighborhood=von-neumann,clues=parity",
        "single",
    ]
    play(agents, mechanics, "beginner", games=30, out="run")
    assert cli("report", "run").out.endswith("run/report.html\n")
    page = browser.new_page(offline=True)
    page.goto((tmp_path / "run/report.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.locator("svg").count() == 1  # the skill curve; the other charts are HTML
        assert (page.evaluate(CLASHES), page.evaluate("document.documentElement.scrollWidth")) == (
            [],
            width,
        )
    page.close()


def test_text_clues_warnings_and_other_goals_are_shown(visit):
    page = visit("board=beginner&seed=1&neighborhood=hex&clues=split&behavior=telegraphed")
    page.click("[data-cell='40']")
    expect(page.locator(".cell.warning")).to_have_count(2)
    expect(page.locator("[data-cell='40']")).to_have_text("0|0")
    first, second = (page.locator(f"[data-cell='{cell}']").bounding_box() for cell in (0, 9))
    assert second["x"] - first["x"] == pytest.approx(first["width"] / 2, abs=2)
    page = visit("board=beginner&seed=1&goal=survive&goal.moves=1&flag_limit=3")
    expect(page.locator("[name=flag_limit]")).to_have_value("3")
    page.click("[data-cell='40']")
    expect(page.locator("#status")).to_have_text("Goal reached!")
