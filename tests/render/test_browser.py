from dataclasses import replace

import polars as pl
from playwright.sync_api import sync_playwright

from tests.programs import chromium

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def test_the_page_sorts_prints_and_fetches_nothing(result, tmp_path):
    people = pl.DataFrame({"examiner": map(str, range(60)), "score": [None, *(5.0 - n for n in range(59))]})
    replace(result, tables={"people": people}).save(path := tmp_path / "page.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium(), args=QUIET).new_page()
        seen = []
        page.on("request", lambda request: seen.append(request.url))
        page.on("console", lambda message: seen.append(message.text))
        page.goto(path.as_uri())
        assert seen == [path.as_uri()]

        page.get_by_role("button", name="score").click()
        scores = page.locator("details[open] td.n").all_text_contents()
        assert (scores[0], scores[-2], scores[-1]) == ("−53.0", "5.0", "–")

        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        assert page.locator("#long-tables details[open]").count() == 2
        page.evaluate("dispatchEvent(new Event('afterprint'))")
        assert page.locator("#part-awkward details:not([open])").count() == 1
