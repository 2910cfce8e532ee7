"""A test's page in the workspace: links, results and the way through in a browser."""

import io
import time
import zipfile

from playwright.sync_api import expect

from peritus.server.serve.roster import open_roster
from peritus.server.workspace.running.state import state_of


def finished(test, reply):
    """The address of the result that a form led to, once it is made."""
    while (state := test.client.get(f"{reply.url}/progress").json()["state"]) == "running":
        time.sleep(0.05)
    assert state == "done"
    return str(reply.url)


def test_the_names_of_earlier_tests_are_offered(app):
    earlier = app.test("Earlier").open()
    earlier.invite("Never began\nAnn Lee")
    earlier.send(group="all", size=2)
    for examiner in earlier.examiners()[1:3]:
        examiner.start().answer("3")
    earlier.send("close")
    app.test("Still open").open().invite("Zoë <Z>\nann lee")
    test = app.test().open()
    assert test.ready().count('name="known"') == 2 and 'value="Zoë &lt;Z&gt;"' in test.ready()
    assert test.send(group="all", known=["Ann Lee"], names="Bo").text.count('name="known"') == 1
    assert [row["examiner"] for row in test.links()] == ["Ann Lee", "Bo"]


def test_links_are_made_once_removed_together_and_discarded_as_under_serve(app):
    test = app.test().open()
    for _ in range(2):
        test.send(group="all", size=5, once="form")
    test.examiners()[0].start().answer("3")
    assert test.client.get(f"{test.home}?remove").text.count('name="remove" value="E') == 4
    assert "1 of 4 trials" in test.client.get(f"{test.home}?discard=E001").text
    test.send(remove=["E002", "E003", "E004"])
    assert "Restore" in test.send(discard="E001", answers=1).text
    assert [row["examiner"] for row in test.links()] == ["E005"]
    test.send("close")
    assert "is not open" in test.send(group="all", size=1).text


def test_sheets_have_the_latest_answers_and_the_pass_mark(app):
    test = app.test(scale="Exclusion,Identification").open()
    test.invite("Ann\nBo\nCy")
    assert "Nobody has answered" in test.send("sheets").text
    results = []
    for examiner in test.examiners()[:2]:
        examiner.start().answer(*["Exclusion", "Identification"] * 2)
        results.append(finished(test, test.send("sheets", pass_mark="80%")))
    assert str(test.send("sheets", pass_mark="80%").url) == results[1] != results[0]
    assert ["Make it again</a>" in test.client.get(each).text for each in results] == [True, False]
    assert "(1 of 3 finished)" in test.ready() and "(2 of 3 finished)" in test.ready()
    assert test.ready().count("out of date</span>") == 1
    sheets = zipfile.ZipFile(io.BytesIO(test.client.get(f"{results[1]}/files/sheets.zip").content))
    assert sorted(sheets.namelist()) == ["examiner-Ann.html", "examiner-Bo.html"]
    assert b"at least 80" in sheets.read("examiner-Bo.html")
    assert "--pass-mark=0.8" in test.client.get(finished(test, test.send("sheets", pass_mark="0,8"))).text
    refused = test.send("report", pass_mark="most")
    assert refused.status_code == 422 and 'value="most"' in refused.text and 'value="0,8"' in test.ready()


def test_answers_given_under_serve_after_closing_are_noticed(app, running):
    test = app.test().open()
    test.invite().start().answer("3")
    assert "have changed since" not in test.send("close").text
    with open_roster(test.study) as roster:
        roster.writer.database.execute("INSERT INTO answers VALUES (1, 1, 'response', '4', 9, 1e9, 0)")
    assert "have changed since" in test.ready() and "have changed since" not in test.send("close").text


def test_from_a_try_out_to_a_closed_test_in_a_browser(app, new_page):
    test, page = app.test(), new_page(820)
    page.goto(f"{app.address}/")
    page.get_by_role("link", name="Spring #1").click()
    with page.context.expect_page() as tried:
        page.get_by_role("button", name="Try it").click()
    expect(tried.value.locator(".brand")).to_have_text("Try-out: Spring #1")
    assert "5ecre7" not in tried.value.evaluate("location.href + document.referrer")
    assert tried.value.evaluate("window.opener") is None
    tried.value.close()

    page.get_by_role("button", name="Open the test").dblclick()
    page.get_by_label("how many").fill("3")
    page.get_by_role("button", name="Make links").dblclick()
    expect(page.locator("tbody tr")).to_have_count(3)
    taking = new_page()
    taking.goto(test.links()[0]["link"])
    taking.get_by_role("button", name="Start").click()
    expect(page.locator("tbody tr").first).to_contain_text("Under way")
    page.get_by_role("link", name="Close the test").click()
    page.get_by_role("button", name="Close the test").click()
    expect(page.locator(".status.closed")).to_be_visible()
    taking.keyboard.type("3\n")
    expect(taking.get_by_role("heading", name="This test is closed")).to_be_visible()
    assert state_of(test.folder) == "closed" and len(test.links()) == 3
