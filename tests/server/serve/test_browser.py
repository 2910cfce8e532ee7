"""The pages in Chromium."""

import io
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import peritus
from tests.server.serve.browsing import at, carry_on, opened, type_answer


@pytest.mark.parametrize("kind", ["comparison", "estimation"])
def test_a_starter_study_from_link_to_report_by_keyboard(lab, page, kind):
    peritus.starter(lab.folder, kind=kind)
    lab.start()
    page.goto(lab.address + lab.organiser)
    page.get_by_label("How many").fill("1")
    page.get_by_role("button", name="Make links").press("Enter")
    page.goto(page.get_by_role("link", name="Open", exact=True).get_attribute("href"))
    page.get_by_role("button", name="I agree").press("Enter")
    expect(page.get_by_label("years")).to_have_value("")
    page.get_by_label("Trainee").press("Space")
    page.get_by_label("years").press("Enter")
    page.get_by_role("button", name="Start the practice").press("Enter")

    type_answer(page, "Practice 1 of 2", "")
    expect(page.locator("#response .error")).not_to_be_empty()
    for number in (1, 2):
        type_answer(page, f"Practice {number} of 2", "6")
        carry_on(page, "come from" if kind == "comparison" else "The true value is")
    carry_on(page, "The practice is over")
    answers = [str(number) for number in range(12, 0, -1)]
    for number, keys in enumerate(answers, 1):
        if number == 7:
            at(page, "Trial 7 of 12")
            page.reload()
        type_answer(page, f"Trial {number} of 12", keys)
    expect(page.get_by_role("heading", name="Thank you")).to_be_visible()

    trials = lab.export()
    assert trials["response"].to_list() == answers
    assert trials["showings"].to_list() == [1] * 6 + [2] + [1] * 5
    assert trials["response_ms"].min() > 0 and set(trials["background_role"]) == {"Trainee"}
    page.goto(lab.address + lab.organiser)
    expect(page.locator("tbody tr")).to_contain_text(re.compile(r"Finished\s+12 of 12"))
    with page.context.expect_page() as report:
        page.get_by_role("link", name="Open the report").click()
    # The first report on a machine compiles the samplers.
    expect(report.value.locator("#findings")).to_be_visible(timeout=300_000)


def test_conclusions_and_sufficiency_by_touch_with_a_reload_between_them(lab, new_page):
    lab.write(scale=["Different", "Same"], no_value=["No <value>"], sufficiency="three-way").start()
    page = opened(lab, new_page(768, 1024, has_touch=True))
    for question, choice in (("response", "No <value>"), ("sufficient", "Inconclusive")):
        form = at(page, "Trial 1 of 4", question)
        form.get_by_label(choice).tap()
        form.get_by_role("button").tap()
        if question == "response":
            at(page, "Trial 1 of 4", "sufficient")
            page.reload()
    at(page, "Trial 2 of 4")
    assert lab.export()["response", "sufficient"].row(0) == ("No <value>", "Inconclusive")
    assert page.evaluate("document.documentElement.scrollWidth") == 768

    box, readout = page.locator(".window").first.bounding_box(), page.locator("output").first
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    before = int(readout.text_content().rstrip("%"))
    touch = page.context.new_cdp_session(page)
    for kind, (dx, dy) in (("touchStart", (50, 0)), ("touchMove", (0, 100))):
        points = [{"x": x, "y": y}, {"x": x + dx, "y": y + dy}]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(readout).to_contain_text("90°")
    assert int(readout.text_content().split("%")[0]) == pytest.approx(2 * before, abs=2)  # Both are rounded.


def test_zoom_pan_and_rotation(lab, page):
    at(opened(lab.write().start(), page), "Trial 1 of 4")
    left, right = page.locator(".window img").all()
    start, other = left.bounding_box(), right.bounding_box()
    assert start["x"] + start["width"] <= other["x"]
    x, y = round(start["x"] + 100), round(start["y"] + 100)
    page.mouse.move(x, y)
    fitted = page.locator("output").first.text_content()
    page.mouse.wheel(0, -500)
    expect(page.locator("output").first).not_to_have_text(fitted)
    page.mouse.down()
    page.mouse.move(x + 30, y + 20)
    page.mouse.up()
    box = left.bounding_box()
    assert box["width"] > 2 * start["width"]
    # The spot under the pointer stays under it, to within a pixel.
    assert (x + 30 - box["x"]) / box["width"] == pytest.approx((x - start["x"]) / start["width"], abs=0.002)
    assert right.bounding_box() == other
    page.get_by_role("button", name="1:1").first.click()
    assert left.bounding_box()["width"] == pytest.approx(40, abs=0.01)
    for key in ("]", "]", "{", "+"):
        page.keyboard.press(key)
    expect(page.locator("output").first).to_have_text("125% · 9°")
    page.keyboard.press("Home")
    assert left.bounding_box() == start


def test_at_one_to_one_the_screen_has_the_files_own_pixels(lab, page):
    """Lines one pixel wide, which any resampling would turn grey."""
    lines = np.tile(np.array([0, 255], np.uint8), (2001, 1501))[:, :3001]
    Image.fromarray(lines).save(lab.folder / "lines.tif", dpi=(1000, 1000))
    lab.write(kind="estimation", items=lab.table("items.csv", "image,truth", "lines.tif,50")).start()
    at(opened(lab, page), "Trial 1 of 1")
    page.get_by_role("button", name="1:1").click()
    screen = np.asarray(Image.open(io.BytesIO(page.locator(".window").screenshot())).convert("L"), int)
    assert (abs(np.diff(screen[20:-20, 20:-20])) == 255).all()


def test_images_load_ahead_and_a_lost_connection_loses_nothing(lab, page):
    requests = []
    page.on("request", lambda request: requests.append(request))
    lab.write().start()
    with page.expect_request_finished(lambda request: request.url.endswith("/image/1/1")):
        opened(lab, page)
    # The server takes the answer, and its reply is lost.
    page.route("**/answer", lambda route: (route.fetch(), route.abort()))
    type_answer(page, "Trial 1 of 4", "8")
    expect(page.locator("#notice")).to_contain_text("The connection is lost. Your answer is not saved yet")
    expect(page.locator("#count")).to_have_text("Trial 1 of 4")
    page.unroute_all(behavior="wait")
    at(page, "Trial 2 of 4")
    expect(page.locator("#notice")).to_be_hidden()
    assert lab.export()["response"].to_list() == ["8", None, None, None]
    assert sum(request.url.endswith("/image/1/1") for request in requests) == 1
    assert not any("/t/" in request.headers.get("referer", "") for request in requests)
    assert "mated" not in page.content()


def test_a_second_window_cannot_change_an_answer(lab, page):
    at(opened(lab.write().start(), page), "Trial 1 of 4")
    lab.examiners()[0].answer("2")
    type_answer(page, "Trial 1 of 4", "9")
    at(page, "Trial 2 of 4")
    expect(page.locator("#notice")).to_contain_text("the first answer stands")
    assert lab.export()["response"][0] == "2"


def test_the_time_limit(lab, page, wait):
    page.clock.set_fixed_time(0)
    opened(lab.write(time_limit=60).start(), page)
    carry_on(page, "The clock starts")
    at(page, "Trial 1 of 4")
    wait(45)
    page.reload()
    expect(page.locator("#clock")).to_have_text("0:15")
    at(page, "Trial 1 of 4").get_by_label("7").check()
    wait(15)
    page.clock.set_fixed_time(15)
    expect(page.locator(".window img")).to_have_count(0)
    carry_on(page, "Time ran out")
    at(page, "Trial 2 of 4")
    page.get_by_role("button", name="Pause after").click()
    type_answer(page, "Trial 2 of 4", "4")
    carry_on(page, "Paused")
    at(page, "Trial 3 of 4")
    wait(1000)
    page.reload()
    expect(page.locator("#message")).to_contain_text("Time ran out")
    assert lab.export()["status"].to_list() == ["timed out", "answered", "timed out", "not reached"]


@pytest.mark.parametrize("lost", ["request", "reply"])
def test_a_connection_lost_between_two_questions_stops_the_clock_and_hides_the_images(lab, page, wait, lost):
    page.clock.set_fixed_time(0)
    opened(lab.write(time_limit=600, sufficiency="two-way").start(), page)
    carry_on(page, "The clock starts")
    at(page, "Trial 1 of 4")
    page.route("**/answer", lambda route: (lost == "reply" and route.fetch(), route.abort()))
    wait(200)
    page.clock.set_fixed_time(200)
    type_answer(page, "Trial 1 of 4", "8")
    expect(page.locator("#notice")).to_contain_text("The clock is stopped")
    expect(page.locator(".window img").first).to_be_hidden()
    wait(1000)
    page.clock.set_fixed_time(1200)
    page.unroute_all(behavior="wait")
    at(page, "Trial 1 of 4", "sufficient")
    expect(page.locator("#clock")).to_have_text("6:40")
    expect(page.locator(".window img").first).to_be_visible()
    wait(399)
    page.clock.set_fixed_time(1599)
    type_answer(page, "Trial 1 of 4", "2", "sufficient")
    at(page, "Trial 2 of 4")
    assert lab.export()["status", "response_ms", "sufficient_ms"].row(0) == ("answered", 200_000, 399_000)


@pytest.mark.parametrize(("elsewhere", "clock", "ms"), [(False, "1:00", 10_000), (True, "0:15", 55_000)])
def test_a_connection_lost_as_a_trial_starts_takes_no_time_unless_it_was_seen(
    lab, page, wait, elsewhere, clock, ms
):
    page.clock.set_fixed_time(0)
    opened(lab.write(time_limit=60).start(), page)
    page.route("**/show", lambda route: (route.fetch(), route.abort()))
    carry_on(page, "The clock starts")
    expect(page.locator("#notice")).to_contain_text("The connection is lost")
    if elsewhere:
        lab.examiners()[0].show(0)
    wait(45 if elsewhere else 1000)
    page.unroute_all(behavior="wait")
    at(page, "Trial 1 of 4")
    expect(page.locator("#clock")).to_have_text(clock)
    wait(10)
    page.clock.set_fixed_time(10)
    type_answer(page, "Trial 1 of 4", "8")
    at(page, "Trial 2 of 4")
    status, taken = lab.export()["status", "response_ms"].row(0)
    # On a slow machine, more than ten seconds really pass.
    assert status == "answered" and ms <= taken < ms + 30_000


def test_a_link_that_the_server_no_longer_knows_says_so(lab, page):
    at(opened(lab.write().start(), page), "Trial 1 of 4")
    page.route("**/answer", lambda route: route.fulfill(status=404))
    type_answer(page, "Trial 1 of 4", "8")
    expect(page.locator("#notice")).to_contain_text("This link is no longer in use")
