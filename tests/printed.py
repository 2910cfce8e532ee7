"""Pages as Chromium prints them, and as they read."""

import html
import os
import re
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from tests.render.test_browser import QUIET


@contextmanager
def printer():
    """Yields a function that gives a file's number of pages on A4 and Letter, with some parts hidden."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page()

        def pages(path, hidden=None):
            page.goto(path.as_uri())
            if hidden:
                page.add_style_tag(content=f"{hidden} {{ display: none }}")
            return [len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=each))) for each in ("A4", "Letter")]

        yield pages


def text_of(path):
    body = path.read_text(encoding="utf-8").partition("</head>")[2]
    return " ".join(html.unescape(re.sub("<[^>]*>", "", body)).split())


def rows_of(path):
    """The cells of each row of its tables."""
    rows = re.findall("<tr>(<td.*?)</tr>", path.read_text(encoding="utf-8"), re.DOTALL)
    return [[html.unescape(cell) for cell in re.findall("<td[^>]*>(.*?)</td>", row)] for row in rows]
