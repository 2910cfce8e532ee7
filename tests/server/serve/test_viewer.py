"""Brightness, contrast, inversion and linked zoom, in Chromium."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.server.serve.browsing import at, opened, type_answer

GREY = 80


@pytest.fixture
def grey(lab):
    """A study of plain grey images, of two sizes."""
    for name, size in (("a.png", (400, 400)), ("b.png", (800, 800))):
        Image.new("L", size, GREY).save(lab.folder / name)
    lab.table("items.csv", "item,left,right,truth", "x,a.png,b.png,same", "y,a.png,b.png,different")
    return lab


def levels(page):
    """What the screen shows in the middle of each image."""
    screen = Image.open(io.BytesIO(page.screenshot())).convert("L")
    boxes = [window.bounding_box() for window in page.locator(".window").all()]
    return [screen.getpixel((box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)) for box in boxes]


def near(*values):
    return pytest.approx(values, abs=2)  # Each filter rounds to a whole level.


def places(page):
    """Each image's width, and its middle from that of its window."""
    return page.locator(".window img").evaluate_all(
        """(images) => images.map((image) => {
          const [own, box] = [image, image.parentNode].map((each) => each.getBoundingClientRect());
          return [own.width, own.x + own.width / 2 - box.x - box.width / 2];
        })"""
    )


def test_adjustments_show_are_marked_and_end_with_their_trial(grey, page):
    at(opened(grey.write(sufficiency="two-way").start(), page), "Trial 1 of 2")
    left, right = page.locator(".viewer").all()
    left.get_by_role("button", name="Adjust").click()
    left.get_by_label("Brightness").fill("50")
    assert levels(page) == near(2 * GREY, GREY)
    left.get_by_label("Contrast").fill("50")
    assert levels(page) == near(127.5 + 2 * (2 * GREY - 127.5), GREY)
    right.get_by_role("button", name="Invert").click()
    left.get_by_role("button", name="Adjust").click()
    expect(page.locator(".changes")).to_have_text(["Adjusted", "Inverted"])
    left.get_by_role("button", name="Reset").click()
    type_answer(page, "Trial 1 of 2", "3")
    at(page, "Trial 1 of 2", "sufficient")
    assert levels(page) == near(GREY, 255 - GREY)
    type_answer(page, "Trial 1 of 2", "1", "sufficient")
    at(page, "Trial 2 of 2")
    assert levels(page) == [GREY, GREY]
    expect(page.locator(".adjusted")).to_have_count(0)
    expect(page.get_by_role("button", name="Reset")).to_have_count(0)


def test_the_keys_and_sliders_leave_a_typed_answer_alone(grey, page):
    form = at(opened(grey.write().start(), page), "Trial 1 of 2")
    for key in ("1", *["Shift+ArrowDown"] * 5, "|", "2"):
        page.keyboard.press(key)
    for _ in range(2):
        page.keyboard.down("\\")
    page.keyboard.up("\\")
    assert levels(page) == near((255 - GREY) / 2, GREY)
    expect(page.get_by_role("button", name="Link zoom")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("End")
    assert levels(page) == [GREY, GREY]

    page.get_by_role("button", name="Adjust").last.press("Enter")
    slider, before = page.get_by_label("Contrast").last, places(page)
    slider.press("ArrowRight")
    expect(slider).to_have_value("5")
    assert [middle for _, middle in places(page)] == pytest.approx([middle for _, middle in before], abs=0.1)
    expect(form.locator(".meaning")).to_contain_text("Your answer: 12")
    slider.press("Enter")
    at(page, "Trial 2 of 2")
    assert grey.export()["response"][0] == "12"
    expect(slider).to_have_value("0")


def test_linked_images_zoom_and_move_together_and_keep_their_relative_size(grey, page):
    at(opened(grey.write().start(), page), "Trial 1 of 2")
    page.get_by_role("button", name="Zoom in").last.click()
    page.get_by_role("button", name="Link zoom").click()
    (left, _), (right, _) = places(page)
    assert right / left == pytest.approx(1.25)
    for key in ("PageUp", "ArrowLeft"):
        page.keyboard.press(key)
    assert places(page) == [pytest.approx([1.25 * width, 40], abs=0.1) for width in (left, right)]
    for _ in range(20):
        page.keyboard.press("PageUp")
    (left, _), (right, _) = places(page)
    assert (left, right / left) == pytest.approx((32 * 400, 1.25), rel=1e-4)
    page.keyboard.press("Home")
    page.get_by_role("button", name="Link zoom").click()
    page.keyboard.press("PageUp")
    (left, _), (right, _) = places(page)
    assert max(left, right) / min(left, right) == pytest.approx(1.25)


def test_a_pinch_zooms_both_linked_images_and_twists_only_its_own(grey, new_page):
    page = opened(grey.write().start(), new_page(820, 1110, has_touch=True))
    at(page, "Trial 1 of 2")
    page.get_by_role("button", name="Link zoom").tap()
    box, (_, (before, _)) = page.locator(".window").first.bounding_box(), places(page)
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    touch = page.context.new_cdp_session(page)
    for kind, (dx, dy) in (("touchStart", (40, 0)), ("touchMove", (0, 80))):
        points = [{"x": x - dx, "y": y - dy}, {"x": x + dx, "y": y + dy}]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(page.locator("output").first).to_contain_text("90°")
    expect(page.locator("output").last).not_to_contain_text("°")
    assert places(page)[1][0] == pytest.approx(2 * before, rel=0.001)


def test_linked_images_stay_lined_up_past_the_smaller_ones_edge_and_when_the_window_turns(grey, page):
    at(opened(grey.write().start(), page), "Trial 1 of 2")
    page.get_by_role("button", name="Zoom in").last.click()
    page.get_by_role("button", name="Link zoom").click()
    page.set_viewport_size({"width": 800, "height": 1280})
    at(page, "Trial 1 of 2")
    (left, _), (right, _) = places(page)
    assert right / left == pytest.approx(1.25)

    page.get_by_role("button", name="Fit").first.click()
    page.get_by_role("button", name="Adjust").first.click()
    page.get_by_role("button", name="1:1").first.click()
    for _ in range(20):
        page.keyboard.press("ArrowLeft")
    (_, left), (_, right) = places(page)
    assert left == pytest.approx(right, abs=0.1)
    assert 400 < right < 20 * 40, "they stop when the larger has gone by"


def test_enter_carries_on_after_another_look_at_a_practice_trial(grey, page):
    type_answer(opened(grey.write(practice=grey.pairs("practice", 2)).start(), page), "Practice 1 of 2", "3")
    expect(page.get_by_role("button", name="Continue")).to_be_focused()
    page.get_by_role("button", name="Zoom in").first.click()
    page.keyboard.press("Enter")
    assert at(page, "Practice 2 of 2").locator(".error").text_content() == ""
