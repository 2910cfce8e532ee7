import httpx
import pytest


@pytest.mark.parametrize("path", ["/", "/plans", "/static/app.js", "/secre/", "/secrets/", "/sécret/"])
def test_nothing_is_served_without_the_secret(address, path):
    reply = httpx.get(address.removesuffix("/secret") + path, trust_env=False)
    assert reply.status_code == 404
    assert "/secret" not in reply.text


def test_a_plan_is_made_behind_the_secret(page, address):
    page.goto(f"{address}/")
    page.get_by_role("link", name="Plan a study").click()
    page.get_by_text("Other assumptions").click()
    page.get_by_label("Simulated studies").fill("50")
    page.get_by_role("button", name="Make the plan").click()
    page.get_by_role("link", name="Back").click()
    assert page.url.startswith(f"{address}/plans?")
