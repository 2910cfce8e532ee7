"""A whole test and its report, in WebKit and Firefox."""

import io
from functools import partial

import pytest
from PIL import Image
from selenium.webdriver import ActionChains, Keys

from tests.server import drivers
from tests.server.drivers import find, until
from tests.server.serve.scales import NINE_LONG

GREY = 80
TRIALS = 18  # Enough for the report's table of items to be one that sorts.
SCALE = [*NINE_LONG[:4], *NINE_LONG[5:]]


@pytest.fixture(params=["webkit", "firefox"])
def driver(request, tmp_path_factory):
    with getattr(drivers, request.param)(tmp_path_factory.mktemp("home")) as driver:
        yield driver


def press(driver, *keys):
    ActionChains(driver, duration=0).send_keys(*keys).perform()


def at(driver, count, question="response"):
    find(driver, "#count", count)
    find(driver, f"#{question} .primary")


def shows(driver, window, level):
    """Wait for this grey in the middle of the window. Each filter rounds to a whole level."""

    def middle():
        screen = Image.open(io.BytesIO(window.screenshot_as_png)).convert("L")
        return screen.getpixel((screen.width // 2, screen.height // 2))

    until(driver, lambda: abs(middle() - level) <= 2, f"the level {level}")


def test_a_whole_test_and_its_report(lab, driver):
    Image.new("L", (600, 600), GREY).save(lab.folder / "grey.png")
    lab.write(
        items=lab.pairs(size=TRIALS),
        practice=lab.table("practice.csv", "item,left,right,truth", "p,grey.png,grey.png,same"),
        consent="May we?",
        background=[{"name": "years", "question": "Years?", "number": True}],
        scale=SCALE,
        no_value=["No value"],
        time_limit=3600,
    ).start()
    driver.get(lab.address + lab.invite().path)
    find(driver, "button", "I agree").click()
    find(driver, "#about-years").send_keys("7", Keys.ENTER)
    find(driver, "button", "Start the practice").click()
    find(driver, "#pause button").click()
    at(driver, "Practice 1 of 1")
    work_the_viewer(driver)
    press(driver, "3", Keys.ENTER)
    for message in ("the same source", "The practice is over"):
        find(driver, "#message", message)
        find(driver, "#pause button").click()

    answers = [*SCALE, "No value"] * 2
    for number, answer in enumerate(answers, 1):
        if number == 5:
            at(driver, f"Trial 5 of {TRIALS}")
            driver.refresh()
        at(driver, f"Trial {number} of {TRIALS}")
        if number <= 2:
            find(driver, f"input[value='{answer}']").click()
            find(driver, "#response .primary").click()
        else:
            press(driver, str(answers.index(answer) + 1), Keys.ENTER)
    find(driver, "h1", "Thank you")
    trials = lab.export()
    assert trials["response"].to_list() == answers
    assert set(trials["status", "background_years"].rows()) == {("answered", "7")}

    driver.get(f"{lab.address}{lab.organiser}/analyse")
    work_the_report(driver)


def work_the_viewer(driver):
    left, right = driver.find_elements("css selector", ".window")
    area = driver.execute_script("return innerWidth * innerHeight")
    assert 2 * left.size["width"] * left.size["height"] >= area / 2
    assert not driver.find_elements("css selector", ".folded")

    find(driver, "#link").click()
    find(driver, "[data-tool=actual]").click()
    press(driver, Keys.PAGE_UP, "]")
    assert [each.text for each in driver.find_elements("css selector", "output")] == ["125% · 5°", "125%"]
    image = find(driver, ".viewer + .viewer img")
    place = partial(driver.execute_script, "return arguments[0].getBoundingClientRect().x", image)
    before = place()
    ActionChains(driver, duration=0).click_and_hold(left).move_by_offset(30, 0).release().perform()
    until(driver, lambda: place() == pytest.approx(before + 30, abs=1), "the linked image to move")

    find(driver, ".adjust").click()
    find(driver, "[data-tool=invert]").click()
    ActionChains(driver).key_down(Keys.SHIFT).send_keys(*[Keys.DOWN] * 5).key_up(Keys.SHIFT).perform()
    shows(driver, left, (255 - GREY) / 2)
    shows(driver, right, GREY)
    find(driver, "[data-tool=reset]").click()
    shows(driver, left, GREY)
    find(driver, ".viewer + .viewer [type=range]").send_keys(Keys.END)
    shows(driver, right, 255)

    find(driver, "#help").click()
    find(driver, "dialog button").click()


def work_the_report(driver):
    """Its script opens every table for printing, and sorts a long one."""
    find(driver, "#findings")
    assert find(driver, ".drawing svg").size["height"] > 50
    assert driver.find_elements("css selector", "details:not([open])")
    driver.execute_script("dispatchEvent(new Event('beforeprint'))")
    assert not driver.find_elements("css selector", "details:not([open])")
    heading = find(driver, ".grid:not(.short) th [role=button]")
    column = (
        "return [...arguments[0].closest('table').tBodies[0].rows].map((row) => row.cells[0].textContent)"
    )
    orders = []
    for _ in range(2):
        heading.click()
        orders.append(driver.execute_script(column, heading))
    assert orders[0] == orders[1][::-1] != orders[1]
