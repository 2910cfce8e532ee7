"""Chromium, made to lack what older browsers lack."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from peritus.server.pages import HERE
from tests.server.serve.browsing import at, opened, type_answer

# What is easily written, and came after the oldest browsers that are named. Safari cannot parse the first.
TOO_NEW = (
    r"\(\?<[=!]|AbortSignal\.(timeout|any)|\.groupBy\(|\.to(Sorted|Reversed|Spliced)\(|withResolvers"
    r"|requestSubmit|@container|color-mix\(|subgrid|popover"
)


def test_no_script_or_style_uses_what_safari_15_lacks():
    files = [path for suffix in ("js", "css") for path in HERE.parent.rglob(f"*.{suffix}")]
    assert len(files) > 10
    assert [path.name for path in files if re.search(TOO_NEW, path.read_text(encoding="utf-8"))] == []


def test_the_notice_and_the_manual_name_the_same_browsers():
    notice = (HERE / "templates/old_browser.html").read_text(encoding="utf-8")
    manual = (Path(__file__).parents[3] / "docs/viewer.md").read_text(encoding="utf-8")
    names = re.findall(r"(?:Safari|Edge|Firefox) [\d.]*\d", notice)
    assert len(names) == 3 and all(name in manual for name in names)


def test_a_trial_runs_without_what_came_in_safari_16(lab, page):
    page.add_init_script("delete AbortSignal.timeout; delete HTMLFormElement.prototype.requestSubmit")
    type_answer(opened(lab.write().start(), page), "Trial 1 of 4", "5")
    at(page, "Trial 2 of 4")


@pytest.mark.parametrize("modules", ["run", "fail"])
def test_an_older_browser_is_told_before_anything_starts(lab, page, modules):
    page.add_init_script("CSS.supports = () => false")
    if modules == "fail":
        page.route("**/trial.js", lambda route: route.abort())
    examiner = lab.write().start().invite()
    for _ in ("the instructions", "a test begun in another browser"):
        page.goto(lab.address + examiner.path, wait_until="networkidle")
        expect(page.get_by_role("alert")).to_contain_text("This browser is too old")
        expect(page.get_by_role("button")).to_have_count(0)
        examiner.start()
    assert not examiner.state()["shown"]


def test_without_javascript_the_trial_says_so(lab, new_page):
    page = opened(lab.write().start(), new_page(java_script_enabled=False))
    expect(page.locator("#unstarted")).to_contain_text("check that JavaScript is on")
