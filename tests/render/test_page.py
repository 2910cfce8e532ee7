import re
from dataclasses import replace

import polars as pl

from peritus.render.page import page_html


def test_users_text_is_escaped(result):
    for html in (page_html(result), result._repr_html_()):
        assert "&lt;script&gt;alert(1)" in html
        assert not re.search("<script>alert|<b>everyone|<i>", html)


def test_the_page_is_in_reading_order(result):
    page = page_html(result)
    expected = [
        "are simulated",
        "Read as CSV",
        "A grave",
        "A finding",
        "<svg",
        "<table",
        "A mild",
        "A method",
    ]
    places = [page.index(words) for words in [*expected, "A reference", "Software"]]
    assert places == sorted(places)


def test_every_link_is_to_one_place_in_the_page(result):
    page = page_html(result)
    names = re.findall(r' id="([^"]+)"', page)
    assert len(names) == len(set(names))
    targets = set(re.findall(r'(?:href="|src="|url\()([^")]+)', page)) - {"data:,"}
    assert targets <= {f"#{name}" for name in names}


def test_a_page_of_ten_thousand_examiners_is_small_and_says_what_it_leaves_out(result):
    people = pl.DataFrame({"examiner": map(str, range(10_000)), "score": [n / 10_000 for n in range(10_000)]})
    page = page_html(replace(result, tables={"people": people}))
    assert "first 1,000 of 10,000 rows" in page
    assert len(page) < 600_000
