"""The room that the images and choices get, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.server.serve.browsing import at, carry_on, opened
from tests.server.serve.scales import NINE_LONG, SCALES, WINDOWS

BOXES = """(all) => all.map((each) => each.getBoundingClientRect()).filter((box) => box.width)
  .map(({ x, y, width, height }) => [x, y, width, height].map(Math.round))"""


def boxes(page, selector):
    return page.locator(selector).evaluate_all(BOXES)


@pytest.mark.parametrize("name", SCALES)
def test_the_images_keep_most_of_the_window_and_the_choices_are_even_and_in_order(lab, new_page, name):
    lab.write(**SCALES[name], time_limit=3600).start()
    pages = {touch: opened(lab, new_page(has_touch=touch)) for touch in (False, True)}
    for page in pages.values():
        carry_on(page, "The clock starts")
    for width, height, touch in WINDOWS:
        page = pages[touch]
        page.set_viewport_size({"width": width, "height": height})
        at(page, "Trial 1 of 4")
        windows = boxes(page, ".window")
        assert sum(w * h for _, _, w, h in windows) >= width * height / 2, width
        page.keyboard.type("1")
        assert boxes(page, ".window") == windows, "an answer moves nothing"
        page.keyboard.press("Escape")

        steps = boxes(page, "#response .scale input")
        for side in (2, 3):
            assert max(box[side] for box in steps) - min(box[side] for box in steps) <= 1, width
        assert steps[0][3] < 100, "a label is not squeezed into a tall column"
        assert steps in (sorted(steps), sorted(steps, key=lambda box: (box[1], box[0]))), width

        page.get_by_role("button", name="Adjust").first.click()
        page.keyboard.press("\\")
        controls = "button, [type=range]" + ("" if page.locator(".folded").count() else ", [type=radio]")
        for x, y, w, h in boxes(page, f"#test :is({controls})"):
            assert 0 <= x <= width - w + 1 and 0 <= y <= height - h + 1, width
            assert min(w, h) >= (44 if touch else 36), width
        page.get_by_role("button", name="Reset").click()
        page.get_by_role("button", name="Adjust").first.click()


def test_folded_choices_are_tapped_or_typed(lab, new_page):
    page = opened(lab.write(**SCALES["nine long labels"]).start(), new_page(390, 600, has_touch=True))
    form = at(page, "Trial 1 of 4")
    form.get_by_role("button", name="Choose an answer").tap()
    expect(form.locator(".scrolls")).to_be_visible()
    form.get_by_label(NINE_LONG[-1]).tap()
    expect(form.get_by_label(NINE_LONG[-1])).to_be_hidden()
    expect(form.locator(".meaning")).to_contain_text(NINE_LONG[-1])
    form.get_by_role("button", name="Next").tap()
    at(page, "Trial 2 of 4").get_by_role("button", name="Choose an answer").click()
    page.keyboard.type("10")
    page.keyboard.press("Enter")
    expect(at(page, "Trial 3 of 4").get_by_label("No value")).to_be_hidden()
    assert lab.export()["response"][:2].to_list() == [NINE_LONG[-1], "No value"]
