"""Steps that the tests take in a browser."""

from playwright.sync_api import expect


def at(page, count, question="response"):
    """Wait until this trial asks this question."""
    expect(page.locator("#count")).to_have_text(count)
    form = page.locator(f"#{question}")
    expect(form).to_be_visible()
    expect(form.get_by_role("button", name="Next")).to_be_enabled()
    assert form.locator("input:checked").count() == 0
    # The images are fitted again in the frame after the question appears.
    page.evaluate("new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
    return form


def type_answer(page, count, keys, question="response"):
    at(page, count, question)
    page.keyboard.type(keys)
    page.keyboard.press("Enter")


def carry_on(page, message):
    expect(page.locator("#message")).to_contain_text(message)
    expect(page.get_by_role("button", name="Continue")).to_be_focused()
    page.keyboard.press("Enter")


def opened(lab, page):
    page.goto(lab.address + lab.invite().start().path)
    return page
