"""What the database holds after each way of typing an answer, in Chromium."""

import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.server.serve.browsing import at, carry_on, opened, type_answer


def own_numbers(labels):
    return {str(label): str(label) for label in labels}


def counted_from_one(labels):
    return {str(key): label for key, label in enumerate(labels, 1)}


WORDS = ["Red", "Rose", "Rust", "Amber", "Gold", "Grey", "Mint", "Lime", "Teal", "Jade", "Green"]
SCALES = {
    "negative": ({"scale": "-4..4"}, own_numbers(range(-4, 5)) | {"+3": "3"}),
    "two digits": ({"no_value": ["No value"]}, own_numbers(range(1, 13)) | {"n": "No value"}),
    "reversed": ({"scale": "11..-1"}, own_numbers(range(11, -2, -1))),
    "fractions": (
        {"scale": [-1.5, -1, -0.5, 0, 0.5, 1, 1.5]},
        own_numbers([-1.5, -1, -0.5, 0, 0.5, 1, 1.5]) | {"1,5": "1.5", "-.5": "-0.5"},
    ),
    "words": (
        {"scale": ["Exclusion", "Inconclusive", "Identification"], "no_value": ["No value"]},
        counted_from_one(["Exclusion", "Inconclusive", "Identification", "No value"]),
    ),
    "eleven words": ({"scale": WORDS}, counted_from_one(WORDS)),
    "numbers in labels": (
        {"scale": ["Exclusion", "−1 Weak", "0 Even", "+1 Weak", "Identification"], "no_value": ["99"]},
        {"e": "Exclusion", "-1": "−1 Weak", "0": "0 Even", "1": "+1 Weak", "I": "Identification", "99": "99"},
    ),
}


def stored(lab):
    with closing(sqlite3.connect(lab.folder / "answers.sqlite")) as database:
        return [value for (value,) in database.execute("SELECT value FROM answers ORDER BY answered_at")]


def confirm(page, lab):
    """Press Enter, and give what was stored."""
    with page.expect_response("**/answer"):
        page.keyboard.press("Enter")
    page.wait_for_selector("#questions form:not([hidden]) fieldset:enabled")
    return stored(lab)[-1]


def assert_refused(page, lab, keys, message):
    before = stored(lab)
    page.keyboard.type(keys)
    page.keyboard.press("Enter")
    expect(page.locator("form:visible .error")).to_contain_text(message)
    assert stored(lab) == before
    page.keyboard.press("Escape")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def started(lab, page, trials=20, **settings):
    lab.write(**{"items": lab.pairs(size=trials), **settings}).start()
    return at(opened(lab, page), f"Trial 1 of {trials}")


@pytest.mark.parametrize("name", SCALES)
def test_every_choice_of_every_kind_of_scale(lab, page, name):
    settings, meant = SCALES[name]
    form = started(lab, page, **settings)
    for keys, value in meant.items():
        page.keyboard.type(keys)
        assert form.locator(".typed kbd").text_content() == keys
        assert form.locator(".meaning").text_content().startswith(f"Your answer: {value}")
        assert confirm(page, lab) == value
    assert set(stored(lab)) == set(lab.roster.study.questions[0].keys)
    assert_refused(page, lab, "13", "not one of the choices")


def test_a_second_question_and_keys_that_come_before_their_question(lab, page):
    lab.write(sufficiency="three-way", sufficiency_asked="before").start()
    at(opened(lab, page), "Trial 1 of 4", "sufficient")
    for keys in ("1", "12", "2", "1", "3", "6"):
        page.keyboard.type(keys)
        confirm(page, lab)
    assert stored(lab) == ["Exclusion", "12", "Inconclusive", "1", "Identification", "6"]

    held = []
    page.route("**/answer", lambda route: held.append(route), times=1)
    with page.expect_request("**/answer"):
        press(page, "3", "Enter")
    page.keyboard.type("1")
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    at(page, "Trial 4 of 4")
    assert_refused(page, lab, "2", "before the question appeared")


def test_time_and_the_images_keys_do_not_change_an_answer(lab, page):
    page.clock.install()
    form = started(lab, page)
    page.keyboard.type("1")
    page.clock.fast_forward(60_000)
    page.keyboard.type("2")
    expect(form.locator(".meaning")).to_have_text("Your answer: 12 (Sure same)")
    assert confirm(page, lab) == "12"

    image = page.locator(".window img").first
    for choose in (lambda: page.keyboard.type("7"), form.get_by_label("7").click):
        choose()
        place = image.bounding_box()
        press(page, "ArrowLeft", "ArrowUp", "Shift+ArrowUp", "Control+ArrowDown")
        assert image.bounding_box()["x"] == pytest.approx(place["x"] + 40)
        assert confirm(page, lab) == "7"

    page.locator(".window").last.click()
    press(page, "1", "-", "]", "0")
    expect(page.locator("output").last).to_contain_text("5°")
    assert confirm(page, lab) == "10"


def test_a_minus_is_part_of_the_answer_even_on_an_image(lab, page):
    started(lab, page, scale="-4..4")
    zoom = page.locator("output").first
    page.get_by_role("button", name="1:1").first.click()
    press(page, "NumpadSubtract", "PageUp", "4")
    expect(zoom).to_have_text("125%")
    assert confirm(page, lab) == "-4"
    for keys in ("-", "-5", "4-", "--4", "34", "o"):
        assert_refused(page, lab, keys, "not one of the choices")


def test_enter_confirms_the_answer_after_a_button_was_clicked(lab, page):
    carry_on(opened(lab.write(time_limit=600).start(), page), "The clock starts")
    at(page, "Trial 1 of 4")
    for key, button in (("1", "Zoom in"), ("2", "Instructions"), ("3", "Pause after")):
        page.keyboard.type(key)
        page.get_by_role("button", name=button).first.click()
        if button == "Instructions":
            page.get_by_role("button", name="Back to the trial").click()
        with page.expect_response("**/answer"):
            page.keyboard.press("Enter")
        if button != "Pause after":
            at(page, f"Trial {int(key) + 1} of 4")
    expect(page.locator("#message")).to_contain_text("Paused")
    assert stored(lab) == ["1", "2", "3"]


def test_changes_of_mind_held_keys_and_the_number_pad(lab, page):
    form = started(lab, page)
    press(page, "1", "2", "Backspace")
    assert confirm(page, lab) == "1"
    press(page, "1", "Escape", "2")
    assert confirm(page, lab) == "2"
    page.keyboard.type("1")
    form.get_by_label("1", exact=True).click()
    press(page, "2", "Space")
    assert confirm(page, lab) == "2"
    page.keyboard.type("35")
    form.get_by_label("9").click()
    assert confirm(page, lab) == "9"
    form.get_by_label("9").click()
    press(page, "Backspace")
    assert_refused(page, lab, "", "Choose an answer")

    for _ in range(3):
        page.keyboard.down("1")
    page.keyboard.up("1")
    assert confirm(page, lab) == "1"
    # With Shift, Playwright's number pad gives digits, and without it the arrows.
    press(page, "Shift+Numpad1", "Numpad2", "Shift+Numpad1")
    assert confirm(page, lab) == "11"


@pytest.mark.parametrize(("truth_scale", "truth"), [("0..100", 40), ("0..1", 0.4)])
def test_estimates(lab, page, truth_scale, truth):
    items = lab.shares(*[truth] * 12)
    at(
        opened(lab.write(kind="estimation", items=items, truth_scale=truth_scale).start(), page),
        "Trial 1 of 12",
    )
    meant = own_numbers([0, 100, 0.4, 33.333]) | {"2,5": "2.5", "40%": "40", "４０": "40"}
    for keys, value in meant.items():
        page.keyboard.type(keys)
        assert page.locator(".meaning").text_content() == f"Your answer: {value} out of 100"
        assert confirm(page, lab) == value
    for keys in ("1,000", "1.000", "12,500", "1 000", "-5", "101", "1/2", "1e1", "1.2.3", "00000000000101"):
        assert_refused(page, lab, keys, "from 0 to 100")

    page.keyboard.down("4")
    page.keyboard.down("4")
    page.keyboard.up("4")
    press(page, "ArrowUp")
    page.locator(".estimate").hover()
    page.mouse.wheel(0, 300)
    page.locator(".window").click()
    press(page, "ArrowLeft", "5", ".", "5")
    assert confirm(page, lab) == "45.5"


def test_an_answer_just_after_the_time_limit_does_not_dismiss_the_message(lab, page, wait):
    page.clock.install(time=0)
    opened(lab.write(time_limit=600).start(), page)
    carry_on(page, "The clock starts")
    at(page, "Trial 1 of 4")
    page.clock.pause_at(300)
    page.keyboard.type("1")
    wait(600)
    page.clock.fast_forward(600_000)
    expect(page.locator("#message")).to_contain_text("Time ran out")
    press(page, "Enter", "Space")
    page.get_by_role("button", name="Continue").click(force=True)
    page.clock.run_for(5000)
    press(page, "2", "Enter")
    assert not lab.examiners()[0].state()["shown"]
    page.clock.resume()
    page.clock.run_for(2000)
    carry_on(page, "Time ran out")
    with page.expect_response("**/answer"):
        type_answer(page, "Trial 2 of 4", "2")
    assert stored(lab) == [None, "2"]


def test_the_second_half_of_a_double_click_chooses_nothing(lab, page):
    form = started(lab, page, sufficiency="two-way")
    form.get_by_label("7").click()
    form.get_by_role("button").click()
    second = at(page, "Trial 1 of 20", "sufficient")
    second.get_by_label("Inconclusive").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert second.locator(".meaning").text_content() == ""
    assert_refused(page, lab, "", "Choose an answer")
