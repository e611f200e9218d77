"""The address, the form, the gallery and files, in Chromium. Any console error fails a test."""

import json
import re
from urllib.parse import parse_qsl

import httpx
import pytest
from playwright.sync_api import expect

from mineenv import InputError, Mechanic
from mineenv.game.files.saved_mechanic import built_in_mechanic, name_to_save
from mineenv.game.mechanic.slots import SLOTS
from mineenv.web.play import deals, gallery
from mineenv.web.play.catalogue import Catalogue
from mineenv.web.play.form import Choice
from mineenv.web.play.introductions import introduction

LAYOUT = bytes([5, 3, 0, 2, 2, 0, 4, 2])  # 3 rows and 5 columns, with mines at (0, 2) and (2, 4)
BEGINNER = "board=beginner&seed=1"
expect.set_options(timeout=60_000)


def cell(page, number):
    return page.locator(f"[data-cell='{number}']")


def shown(page):
    return page.locator("[data-cell]").evaluate_all("cells => cells.map(cell => cell.ariaLabel)")


def at(page, ending):
    page.wait_for_url(re.compile(f"{ending}$"))


def load(page, name, data):
    expect(cell(page, 0)).to_be_visible()
    page.set_input_files("#layout", {"name": name, "mimeType": "text/plain", "buffer": data})


def test_the_gallery_leads_to_a_game_that_introduces_itself(page):
    page.goto("")
    page.click("#tab-gallery")
    titles = ["Vanilla", "Checkerboard", "Ranked", "Ripple", "Telegraphed", "drifting", "Knight"]
    expect(page.locator(".shelf h3")).to_contain_text(titles)
    pictures = page.locator(".picture")
    for number in (0, 1):
        expect(pictures.nth(number).locator("i")).to_have_count(84)
    assert pictures.nth(0).locator(".covered").count() < pictures.nth(1).locator(".covered").count()
    expect(pictures.nth(0).locator("i", has_text="0")).to_have_count(0)
    expect(pictures.nth(1).locator("i", has_text="0").first).to_be_visible()  # as its words say
    pictures.nth(1).click()
    expect(page.locator("#introduction")).to_contain_text("A 0 has no mine around it")
    expect(page.locator("#gallery")).to_be_hidden()
    page.go_back()
    page.click("#offered a")
    expect(page.locator("[data-cell]")).to_have_count(36)
    expect(page.locator("[name=neighborhood]")).to_have_value("knight")
    expect(page.locator("[name=lives]")).to_be_disabled()


def test_an_offered_mechanic_is_played_whole_and_described_only_while_it_is(page):
    page.goto(f"?{BEGINNER}&neighborhood=hex")
    page.select_option("[name=mechanic]", "0007")
    expect(page.locator("[name=neighborhood]")).to_have_value("knight")
    expect(page.locator("#different")).to_have_text("Nothing moves.")
    page.select_option("[name=behavior]", "drifting")
    expect(page.locator("#different")).to_contain_text("chance to move")
    page.goto("?mechanic=0007&neighborhood=hex")
    expect(page.locator("[name=neighborhood]")).to_have_value("hex")
    expect(page.locator("[name=neighborhood]")).to_be_enabled()


def test_no_new_game_or_setting_loses_a_game(page):
    page.goto(f"?{BEGINNER}&behavior=drifting")
    cell(page, 0).click(button="right")
    cell(page, 40).click()
    at(page, r"moves=f0\.40")
    before, link = shown(page), page.url
    for leave in (
        lambda: page.keyboard.press("n"),
        lambda: page.select_option("[name=clues]", "parity"),
        lambda: page.click("#restart"),
    ):
        leave()
        expect(page.locator(".cell.hidden")).to_have_count(81)
        page.click("#remark-action")
        expect(page.locator(".cell.flag")).to_have_count(1)
        assert (shown(page), page.url) == (before, link)
    expect(page.locator("[name=clues]")).to_have_value("count")
    page.reload()
    expect(page.locator(".cell.flag")).to_have_count(1)
    assert shown(page) == before


def test_a_link_carries_the_opening_and_old_words_go(page):
    page.goto(f"?{BEGINNER}&utm_source=mail")
    expect(page.locator("#remark")).to_contain_text("utm_source")
    cell(page, 40).click()
    at(page, "seed=1&moves=40")
    opening = shown(page)
    page.click("#agent-step")
    at(page, r"moves=40\.a\d+")
    said, link = page.inner_text("#agent-said"), page.get_attribute("#opening", "href")
    page.click("#new-game")
    expect(page.locator("#agent-said")).not_to_have_text(said)
    page.goto(link)
    expect(cell(page, 40)).to_have_class(re.compile("open"))
    assert shown(page) == opening


def test_a_typed_seed_serves_new_game_and_the_next_click(page):
    page.goto(f"?{BEGINNER}")
    expect(page.locator("[name=seed]")).to_have_value("1")
    page.fill("[name=seed]", "77")
    page.click("#new-game")
    at(page, "seed=77")
    page.fill("[name=seed]", "78")
    cell(page, 40).click()
    at(page, "seed=78&moves=40")


def test_a_refused_setting_leaves_the_form_true_and_says_why_plainly(page):
    page.goto(f"?{BEGINNER}&clues=ranked&moves=40")
    page.click("[name=no_guess]")
    expect(page.locator("#problem")).to_contain_text("No-guess cannot be promised")
    expect(page.locator("[name=no_guess]")).not_to_be_checked()
    for name, words in [("seed", "The seed must be a whole"), ("lives", "Lives must be a whole")]:
        page.fill(f"[name={name}]", "x")
        page.keyboard.press("Enter")
        expect(page.locator("#problem")).to_contain_text(words)
        expect(page.locator(f"[name={name}]")).to_have_value("1")
    at(page, "moves=40")
    page.goto(f"?{BEGINNER}&moves=40.f")
    expect(page.locator("#problem")).to_contain_text(re.compile("Move 2.*before any move"))
    page.refusals = 4


def test_a_layout_outlasts_a_change_of_rule_a_reload_and_a_restart(page):
    page.goto(f"?{BEGINNER}")
    load(page, "a.mbf", LAYOUT)
    expect(page.locator("[name=first_click]")).to_have_value("any")
    expect(page.locator("[name=preset]")).to_have_value("loaded layout")
    page.select_option("[name=mechanic]", "single")
    page.wait_for_url(re.compile("single"))
    page.reload()
    cell(page, 0).click()
    page.click("#restart")
    cell(page, 2).click()
    expect(cell(page, 14)).to_have_attribute("aria-label", re.compile("mine"))


def test_a_generated_no_guess_layout_gets_a_start_that_needs_no_guess(page, cli, tmp_path):
    cli("generate", "--board", "beginner", "--no-guess", "--count", 1, "--seed", 1, "--out", "b")
    page.goto(f"?{BEGINNER}")
    load(page, "a.mbf", (tmp_path / "b/board-000000.mbf").read_bytes())
    page.click("#remark-action")
    expect(page.locator("[name=first_click]")).to_have_value("given")
    expect(page.locator(".cell.open").first).to_be_visible()
    expect(page.locator("[name=preset]")).to_have_value("loaded layout")


def test_a_saved_position_keeps_its_mechanic(page, cli):
    page.goto(f"?{BEGINNER}&neighborhood=knight&clues=parity&moves=40")
    with page.expect_download() as download:
        page.click("#download")
    path = download.value.path()
    spec = "vanilla:neighborhood=knight,clues=parity"
    heeded = json.loads(cli("explain", path, "--json").out)
    assert heeded == json.loads(cli("explain", path, "--json", "--mechanic", spec).out)
    page.goto(f"?{BEGINNER}")
    load(page, "notes.txt", b"Some notes on a game.\n")
    expect(page.locator("#problem")).to_contain_text("notes.txt is not an .mbf file")
    page.refusals = 1
    load(page, "position.mine", path.read_text().replace("\n", "\r\n").encode("utf-16"))
    page.wait_for_url(re.compile("position="))
    page.reload()
    expect(page.locator("[name=neighborhood]")).to_have_value("knight")
    expect(page.locator("#answer-text")).not_to_be_empty()
    expect(page.locator("#goal-count")).to_have_text(str(page.locator(".cell.open").count()))
    expect(cell(page, 40)).to_have_class(re.compile("open"))


def test_a_game_that_turbo_finishes_says_so(page):
    page.goto("?board=6x6/3&turbo=true&no_guess=true&seed=1")
    expect(page.locator("#remark")).to_contain_text("Turbo finished this game")


def test_a_lost_reply_leaves_no_stale_board(page):
    page.goto(f"?{BEGINNER}")
    page.route("**/move", lambda route: (route.fetch(), route.abort()))
    cell(page, 40).click()
    expect(cell(page, 40)).to_have_class(re.compile("open"))
    at(page, "moves=40")
    page.refusals = 1


@pytest.mark.parametrize(
    "link",
    [
        "clues=noisy&clues.chance=0.4&lives=9&wrap=true",
        "behavior=drifting&lives=9&turbo=true",
        "mechanic=ripple&behavior=telegraphed&no_guess=false&flag_limit=2&lives=9",
        "mechanic=0007&clues=parity&first_click=safe",
    ],
)
def test_the_address_of_any_game_brings_it_back(address, link):
    with httpx.Client(base_url=f"{address}api/", trust_env=False, timeout=120) as client:
        choice = dict(parse_qsl(f"board=7x7/12&seed=5&{link}"))
        first = client.post("games", json={"choice": choice}).json()
        for turn in range(12):
            move = {"kind": "click" if turn % 3 else "flag", "cell": turn * 17 % 49}
            client.post(f"games/{first['id']}/move", json=move)
            if turn % 4 == 3:
                client.post(f"games/{first['id']}/step", json={"agent": "random"})
        played = client.get(f"games/{first['id']}").json()
        again = {"choice": first["form"]["choice"] | {"seed": 5}, "moves": played["record"]}
        replayed = client.post("games", json=again | {"resumes": "forgotten"}).json()
    assert played["moves"] > 3
    assert {key for key in played if played[key] != replayed[key]} <= {"id", "seconds", "notice"}


def test_a_layout_that_always_needs_a_guess_is_refused():
    fifty_fifty = [6, 2, 0, 2, 0, 0, 5, 0]  # 2 rows, with a mine at each end of the first
    asked = deals.NewGame(choice=Choice(no_guess=True), layout=fifty_fifty)
    with pytest.raises(InputError, match="needs a guess from every zero"):
        deals.deal(Catalogue([], []), asked)


def test_a_folder_is_offered_in_the_order_of_its_experiment(tmp_path):
    with pytest.raises(InputError, match="holds no mechanic file"):
        Catalogue([], [str(tmp_path)])
    for name in ("a", "b", "ripple"):
        (tmp_path / f"{name}.toml").write_text(f"lives = {len(name) + 1}")
    (tmp_path / "experiment.toml").write_text('mechanics = ["b.toml", "rule.py:Own", "a.toml"]')
    cards = gallery.cards(Catalogue([], [str(tmp_path)]))
    assert [card["caption"] for card in cards if not card["is_featured"]] == [
        "b",
        "a",
        "ripple (yours)",
    ]
    assert cards[3]["title"] == "Ripple"


def test_every_built_in_part_is_introduced_and_can_be_named_in_a_position():
    for key, slot in SLOTS.items():
        for name in slot.built_in:
            mechanic = Mechanic(**{key: name})
            assert all(introduction(mechanic).values()), name
            assert built_in_mechanic(name_to_save(mechanic)) == mechanic


@pytest.mark.parametrize("comment", ["rule.py:Own", "vanilla:Clues=rule.py:Own", "own.toml"])
def test_a_positions_comment_loads_no_code(cli, tmp_path, comment):
    (tmp_path / "a.mine").write_text(f"2x1x1\n1H\nmechanic: {comment}\n")
    cli("explain", "a.mine").refused("not built in")
