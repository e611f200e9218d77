"""A report of many mechanics, in Chromium: on a phone, and in print."""

from support.commands import play


def test_a_large_report_has_an_overview_and_contents_and_prints_whole(browser, cli, tmp_path):
    mechanics = [f"vanilla:behavior=chain-reaction,lives={lives}" for lives in range(1, 10)]
    games = play(["random", "pafg"], mechanics, "6x6/8", games=5, out="run")
    cli("report", "run")
    page = browser.new_page(viewport={"width": 360, "height": 800}, offline=True)
    page.goto((tmp_path / "run/report.html").as_uri())
    rates = (games["outcome"] == "won").groupby([games["agent"], games["mechanic"]]).mean()
    column = page.locator(".matrix thead th").all_inner_texts().index("random") + 1
    shown = page.locator(f".matrix tbody td:nth-of-type({column})").all_inner_texts()
    assert page.locator(".matrix tbody th").first.bounding_box()["width"] < 0.4 * 360
    assert [float(cell.split()[0]) for cell in shown] == [round(100 * r) for r in rates["random"]]
    links = page.locator("nav a").evaluate_all("links => links.map(link => link.hash)")
    assert [page.inner_text(link) for link in links] == page.locator("h2").all_inner_texts()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    hidden = "[...document.querySelectorAll('td')].filter(td => !td.checkVisibility()).length"
    page.set_viewport_size({"width": 1280, "height": 800})
    assert page.evaluate(hidden) > 0
    page.emulate_media(media="print")
    assert page.evaluate(hidden) == 0
    page.close()
