"""Sorting, searching and downloading, in a page opened from disk."""

import csv
import sys
from dataclasses import replace
from types import SimpleNamespace
from xml.etree import ElementTree

import polars as pl
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from peritus.phrases import percent
from peritus.render import grid
from peritus.render.columns import out_of, shown, with_interval
from peritus.render.view import Table, View
from tests.programs import chromium
from tests.render.conftest import AWKWARD, awkward_view
from tests.render.test_browser import QUIET

COUNT = 1200
NAMES = [*AWKWARD, 'Zoë, "the elder"', "</script><!--", *(f"E{at}" for at in range(COUNT - 10, 0, -1))]
# Neighbours read the same once they are rounded.
SCORES = [None if at % 400 == 7 else (at * 7 % COUNT) / 70_001 for at in range(COUNT)]
PEOPLE = pl.DataFrame({"examiner": NAMES, "score": SCORES}).with_columns(
    ratio=10 ** (400 * pl.col("score") - 3), p=pl.col("score") ** 4, errors=pl.int_range(COUNT) % 23, n=30
)


def as_ratio(ratio):
    return "–" if ratio is None else f"{ratio:,.0f}" if ratio >= 1 else f"1/{1 / ratio:,.0f}"


def view(result):
    rows = PEOPLE.with_columns(lower=pl.col("score") / 3, upper=pl.col("score") * 3).select(
        Examiner="examiner",
        Score=with_interval("score", form=percent),
        Ratio=shown("ratio", as_ratio),
        p="p",
        Errors=out_of("errors", "n"),
    )
    return View("Many", [awkward_view(result).plots[0], Table("People", "", lambda: rows, headline=True)])


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium(), args=QUIET)


@pytest.fixture
def opened(result, browser, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "peritus.analyses.awkward.view", SimpleNamespace(view=view))
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", faults.append)

    def open_page(**changes):
        replace(result, **changes).save(path := tmp_path / "page.html")
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert faults == []


def names_on(page):
    return page.locator("td:first-child").all_text_contents()


def press(page, heading):
    page.locator("th span", has_text=heading).first.click()


def downloaded(page, words):
    with page.expect_download() as download:
        page.locator("button", has_text=words).click()
    return download.value


def test_all_rows_are_sorted_on_their_values(opened):
    page, people = opened(), PEOPLE.with_columns(pl.col("examiner").str.replace("\x1b", " "))
    for heading, column in {"Score": "score", "Ratio": "ratio", "p": "p", "Errors": "errors"}.items():
        for descending in (False, True):
            press(page, heading)
            expected = people.sort(column, descending=descending, nulls_last=True, maintain_order=True)
            assert names_on(page) == expected["examiner"].head(1000).to_list()
    press(page, "Errors")
    assert names_on(page) == people["examiner"].head(1000).to_list()
    press(page, "Examiner")
    assert [name for name in names_on(page) if name[0] == "E"][:11] == [f"E{at}" for at in range(1, 12)]


def test_a_search_reaches_past_the_rows_shown(opened):
    page = opened()
    assert "E7" not in names_on(page)
    page.get_by_placeholder("Find an examiner or item").fill(" e7")
    assert names_on(page)[0] == "E7" and "111 of 1,200 rows" in page.locator(".showing").inner_text()
    assert "People (111)" in page.locator(".found").inner_text()
    page.get_by_placeholder("Search this table").fill("zoe")
    assert names_on(page) == ['Zoë, "the elder"']
    page.get_by_placeholder("Search this table").fill("")
    assert len(names_on(page)) == 1000


def test_a_table_is_downloaded_whole_and_exact(opened):
    page = opened()
    page.get_by_placeholder("Search this table").fill("zoe")
    download = downloaded(page, "Download CSV")
    assert download.suggested_filename.endswith("people-simulated.csv")
    assert download.path().read_bytes().startswith(b"\xef\xbb\xbf")
    table = pl.read_csv(download.path(), infer_schema_length=None)
    assert table.columns == [
        "Examiner",
        "Score",
        "Score, lower",
        "Score, upper",
        "Ratio",
        "p",
        "Errors",
        "Errors, out of",
        "Data",
    ]
    assert table["Score", "Ratio", "p", "Errors"].rows() == PEOPLE["score", "ratio", "p", "errors"].rows()
    assert table["Score, upper"].equals(PEOPLE["score"] * 3) and set(table["Data"]) == {"simulated"}
    with download.path().open(encoding="utf-8-sig", newline="") as file:
        names = [row[0] for row in csv.reader(file)][1:11]
    assert names == ["'=1+1", *NAMES[1:6], "a [2Jb", *NAMES[7:10]]


def test_a_table_past_the_limit_says_so(opened, monkeypatch):
    monkeypatch.setattr(grid, "MOST_HELD_ROWS", 1100)
    page = opened(reading=None)
    assert "the download cover the first 1,100 rows" in page.locator(".grid").inner_text()
    table = pl.read_csv(downloaded(page, "Download CSV").path(), infer_schema=False)
    assert len(table) == 1100 and "Data" not in table.columns


def test_a_figure_is_downloaded_and_says_that_it_is_simulated(opened):
    page = opened()
    texts = [each.text for each in ElementTree.parse(downloaded(page, "SVG").path()).findall(".//{*}text")]
    assert {"Simulated data", "鑑定人", "<script>alert(1)</script>"} <= set(texts)
    with Image.open(downloaded(page, "PNG").path()) as image:
        assert image.width == 2160 and image.getpixel((0, 0))[:3] == (255, 255, 255)
        assert (0, 0x72, 0xB2) in {colour for _, colour in image.convert("RGB").getcolors(1 << 20)}


def test_a_phone_shows_the_whole_figure_and_keeps_the_first_column(opened):
    page = opened()
    page.set_viewport_size({"width": 390, "height": 800})
    drawing = page.locator(".drawing svg")
    assert drawing.bounding_box()["width"] <= 390 >= page.evaluate("document.documentElement.scrollWidth")
    page.locator(".grid .more").wait_for()
    page.locator(".scroll").evaluate("frame => (frame.scrollLeft = 1000)")
    assert page.locator("td").first.bounding_box()["x"] > 0
    page.locator("button", has_text="Enlarge").click()
    assert drawing.bounding_box()["width"] > 600 and page.locator("figure .more").is_visible()


def test_a_table_that_shows_its_first_rows_sorts_them_all(opened, monkeypatch):
    table = Table("People", "", lambda: PEOPLE["examiner", "score"], headline=True, first_rows=12)
    monkeypatch.setattr(sys.modules["peritus.analyses.awkward.view"], "view", lambda _: View("Few", [table]))
    press(page := opened(), "score")
    assert names_on(page) == PEOPLE.sort("score", nulls_last=True)["examiner"].head(12).to_list()
    assert page.locator(".showing").inner_text() == "These are the first 12 of 1,200 rows."
