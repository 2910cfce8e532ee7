"""The pages in Chromium, used as a laboratory manager would use them."""

import re
import shlex
import threading
import tomllib

import docx
import polars as pl
import pytest
from playwright.sync_api import expect

import peritus
from peritus.cli.main import run
from peritus.progress import report_progress
from tests.published import OPTIONS

# The first report on estimates compiles the sampler.
REPORT_MILLISECONDS = 300_000


def settle(page):
    page.wait_for_selector("body:not(.busy)")


def open_file(page, address, path):
    page.goto(address)
    page.set_input_files("#file", path)
    page.wait_for_url("**/files/*")


def drop(page, name, text):
    make = "([name, text]) => { const d = new DataTransfer(); d.items.add(new File([text], name)); return d }"
    page.dispatch_event("main", "drop", {"dataTransfer": page.evaluate_handle(make, [name, text])})


def choose(page, label, value):
    page.get_by_label(label, exact=True).select_option(value)
    settle(page)


def leave_out(page, *analyses):
    for name in analyses:
        page.locator("#skip").get_by_label(name).check()


def finish(page, button):
    """The frame that holds the result."""
    page.get_by_role("button", name=button).click()
    page.wait_for_url("**/results/*", timeout=REPORT_MILLISECONDS)
    return page.frame_locator("iframe")


def download(page, name, folder):
    with page.expect_download() as started:
        page.get_by_role("link", name=name, exact=True).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def assert_command_gives_the_same_page(page, name, folder, monkeypatch):
    saved = download(page, name, folder)
    from_the_app = saved.read_bytes()
    saved.unlink()
    monkeypatch.chdir(folder)
    assert run(shlex.split(page.locator("#command").text_content())[1:]) == 0
    assert saved.read_bytes() == from_the_app


def assert_fits(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_martire_from_a_dropped_file_to_the_report(page, address, shared, tmp_path):
    page.goto(address)
    drop(page, "martire2018.csv", (shared / "data" / "martire2018.csv").read_text(encoding="utf-8"))
    expect(page.locator("#reading")).to_contain_text("Estimates run from 0 to 100")
    page.locator("#reading").get_by_role("link", name="Group").click()
    expect(page.locator("#group")).to_be_focused()
    choose(page, "Group", "Condition")
    page.get_by_text("Other options for the report").click()
    leave_out(page, "Pool", "Bayes factor")
    page.get_by_label("Draws").fill("10")

    expect(finish(page, "Make the report").locator("#reading")).to_contain_text('group "Condition"')
    options = tomllib.loads(download(page, "Options (TOML)", tmp_path).read_text(encoding="utf-8"))
    assert options.items() >= OPTIONS["martire2018.csv"].items()
    groups = pl.read_excel(download(page, "Tables (Excel)", tmp_path), sheet_name="groups", engine="openpyxl")
    by_hand = (
        pl.read_csv(shared / "data" / "martire2018.csv", null_values="NA", infer_schema_length=None)
        .group_by("Condition", "Participant")
        .agg(error=(pl.col("est") - pl.col("true")).abs().mean())
        .group_by("Condition")
        .agg(pl.col("error").mean())
    )
    errors = groups.filter(measure="absolute_error").select("group", "estimate")
    assert dict(errors.rows()) == pytest.approx(dict(by_hand.rows()))
    assert docx.Document(download(page, "Paper (Word)", tmp_path)).tables
    assert b"\\begin{longtable}" in download(page, "Paper (LaTeX)", tmp_path).read_bytes()
    # The report's own buttons work within its frame, under both content policies.
    for kind, start in {"CSV": b'"', "PNG": b"\x89PNG", "SVG": b"<svg"}.items():
        with page.expect_download() as started:
            page.frame_locator("iframe").get_by_role("button", name=f"Download {kind}").first.click()
        assert start in started.value.path().read_bytes()[:4]


def test_ulery_on_a_tablet_gives_the_published_false_positives(new_page, address, shared, tmp_path):
    page = new_page(768, 1024, has_touch=True)
    open_file(page, address, shared / "data" / "ulery2011.csv")
    assert_fits(page)
    page.get_by_label("Meaning of NA").select_option("No value")
    expect(page.locator("#reading ul")).to_be_hidden()
    page.get_by_role("button", name="Use this order").tap()
    expect(page.locator("#reading")).to_contain_text("Judged of no value, and not scored: 3,947 trials")
    page.reload()
    expect(page.get_by_label("Meaning of NA")).to_have_value("no_value")
    page.get_by_text("Other options for the report").tap()
    leave_out(page, "Ability")

    expect(finish(page, "Make the report").locator("header")).to_contain_text("ulery2011.csv")
    assert_fits(page)
    rates = pl.read_excel(
        download(page, "Tables (Excel)", tmp_path), sheet_name="errors_rates", engine="openpyxl"
    )
    trials = pl.read_csv(shared / "data" / "ulery2011.csv").filter(Mating="Non-mates")
    conclusive = trials["Compare_Value"].is_in(["Exclusion", "Individualization"]).sum()
    # Ulery et al. (2011) report six false positives.
    counted = rates.filter(error="false_positive", strength="definitive", inconclusives="dropped")
    assert counted.select("k", "n").rows() == [(6, conclusive)]


def test_nothing_is_guessed_and_the_command_line_gives_the_same_report(
    new_page, address, laboratory, tmp_path, monkeypatch
):
    page = new_page(has_touch=True)
    answers, key = laboratory
    open_file(page, address, answers)
    expect(page.locator("#response-error")).to_contain_text("Set Response")
    choose(page, "Response", "Call")
    expect(page.locator("#truth-error")).to_contain_text("Key file if it is in another file")
    page.set_input_files("#key", key)
    expect(page.locator("#same-error")).to_contain_text("does not say which means same source")
    choose(page, "Same source", "Y")
    expect(page.locator("#order-error")).to_contain_text("cannot tell from their words")

    meanings = {"Red": "different", "Amber": "inconclusive", "Green": "same", "Void, smudged": "no_value"}
    for response, meaning in meanings.items():
        expect(page.get_by_label(f"Meaning of {response}")).to_have_value("")
        page.get_by_label(f"Meaning of {response}").select_option(meaning)
    page.get_by_role("button", name="Use this order").click()
    expect(page.locator("#order-error")).to_contain_text("Move the responses")
    page.get_by_label("Move Red up").tap()
    page.get_by_label("Move Red up").focus()
    page.keyboard.press("Enter")
    expect(page.get_by_label("Move Red up")).to_be_focused()
    expect(page.locator(".order strong")).to_have_text(list(meanings))
    page.get_by_role("button", name="Make the report").click()
    expect(page.locator("#order-error")).to_contain_text("Press “Use this order”")
    page.get_by_role("button", name="Use this order").click()
    expect(page.locator("#reading")).to_contain_text('"Red" different source; "Amber" inconclusive; "Green"')

    page.get_by_label("Pass mark", exact=True).fill("80")
    page.get_by_role("button", name="Make the report").click()
    expect(page.locator("#pass_mark-error")).to_contain_text("For 80%, write 0.8")
    expect(page.locator("#pass_mark")).to_be_focused()
    page.get_by_label("Pass mark", exact=True).fill("60%")
    page.get_by_text("Other options for the report").click()
    leave_out(page, "Ability")
    expect(finish(page, "Make the report").locator("body")).to_contain_text("pass_mark = 0.6")
    download(page, "Options (TOML)", tmp_path)
    assert_command_gives_the_same_page(page, "Report", tmp_path, monkeypatch)

    page.get_by_role("link", name="Back").click()
    expect(page.get_by_label("Same source")).to_have_value("Y")
    choose(page, "Response", "Pair")
    expect(page.locator("#scale")).to_have_value("")


def test_a_second_file_that_is_dropped_is_asked_about(page, address):
    page.goto(address)
    drop(page, "first.csv", "examiner,item,response\nA,1,match\nA,2,match\n")
    expect(page.locator("#truth-error")).to_contain_text("no column is known to hold the truth")
    corrected = "examiner,item,response,truth\nA,1,match,same\nA,2,non-match,different\n"
    drop(page, "second.csv", corrected)
    expect(page.locator("#new")).to_be_focused()
    page.reload()
    page.get_by_role("button", name="Make the report").click()
    expect(page.locator("#new")).to_be_focused()
    page.get_by_role("button", name="Replace the file").click()
    expect(page.locator("#status")).to_contain_text("The report will be of second.csv. ")
    expect(page.locator(".preview")).to_contain_text("non-match")

    page.set_input_files(
        "#another", {"name": "third.csv", "mimeType": "text/csv", "buffer": corrected.encode()}
    )
    expect(page.locator("h1")).to_have_text("third.csv")
    page.goto(f"{address}/plans")
    drop(page, "pilot.csv", corrected)
    expect(page.locator("#file-error")).to_contain_text("pilot.csv was not opened")


def test_a_double_click_does_not_answer_for_the_next_file(page, address):
    page.goto(address)
    drop(page, "key.csv", "item,truth\n1,same\n2,different\n")
    answers = b"examiner,item,response\nA,1,match\nA,2,match\n"
    page.set_input_files("#keyed", {"name": "answers.csv", "mimeType": "text/csv", "buffer": answers})
    expect(page.locator("#status")).to_contain_text("of answers.csv, with the key key.csv.")
    for name, text in (("a.csv", "examiner,years\nA,1\n"), ("b.csv", "item,engine\n1,1\n")):
        drop(page, name, text)
        expect(page.locator("#new")).to_contain_text(name)
    page.get_by_role("button", name="Discard it").evaluate("button => { button.click(); button.click() }")
    expect(page.locator("#new")).to_contain_text("a.csv")
    page.get_by_role("button", name="Discard it").dispatch_event("click", {"detail": 2})
    settle(page)
    expect(page.locator("#new")).to_contain_text("a.csv")


def false_positives(routes):
    (form,) = routes.files.held.values()
    rates = peritus.errors(form.saved_study()).tables["rates"]
    counted = rates.filter(error="false_positive", strength="definitive", inconclusives="dropped")
    return counted.select("k", "n").row(0)


def press(page, label):
    page.get_by_role("button", name=label).click()
    settle(page)


def test_two_spellings_are_one_step_and_can_be_parted_and_joined(page, address, routes, shared):
    open_file(page, address, shared / "mistakes" / "two_spellings.csv")
    rows = page.locator(".order li")
    expect(rows.first).to_contain_text(re.compile(r"Exclusion 104 rows\s+Excluded 10 rows"))
    press(page, "Use this order")
    assert false_positives(routes) == (8, 108)

    press(page, "Part Identified from Identification")
    expect(rows).to_have_count(4)
    expect(page.get_by_label("Join Identified to the one above")).to_be_focused()
    page.keyboard.press("Enter")
    expect(rows).to_have_count(3)
    page.get_by_label("Meaning of Inconclusive").select_option("No value")
    press(page, "Use this order")
    expect(page.locator("#scale")).to_have_value("Exclusion|Excluded,Identification|Identified")
    assert false_positives(routes) == (8, 108)


def test_a_stray_word_is_asked_about_and_joined_to_its_step(page, address, routes, shared):
    open_file(page, address, shared / "mistakes" / "stray_word.csv")
    expect(page.locator("#order-error")).to_contain_text('"Definitely same" (1 trial) may be another way')
    press(page, "Use this order")
    expect(page.locator("#order-error")).to_contain_text('Say what "Definitely same" means')
    press(page, "Move Definitely same down")
    press(page, "Join Definitely same to the one above")
    press(page, "Use this order")
    assert false_positives(routes) == (8, 108)


def test_a_sheet_is_chosen_and_numbers_need_their_scale(page, address, tmp_path):
    import xlsxwriter

    trials = pl.DataFrame({"examiner": "A", "truth": ["same", "different"], "rating": [5, 2]})
    with xlsxwriter.Workbook(tmp_path / "years.xlsx") as book:
        book.add_worksheet("Empty")
        trials.write_excel(book, "2025")
        trials.with_columns(examiner=pl.lit("<b>B</b>")).write_excel(book, "2026")
    open_file(page, address, tmp_path / "years.xlsx")
    expect(page.locator("#sheet-error")).to_contain_text("has several sheets")
    choose(page, "Sheet", "2026")
    expect(page.locator(".preview td").first).to_have_text("<b>B</b>")
    expect(page.locator("#scale-error")).to_contain_text("which end means same source")
    page.get_by_label("Scale", exact=True).fill("6..1")
    page.keyboard.press("Tab")
    expect(page.locator("#reading")).to_contain_text('"6", "5", "4" different source')
    expect(page.locator("#scale")).to_be_focused()


def test_a_file_that_cannot_be_used_is_refused_beside_the_drop_zone(page, address, tmp_path):
    page.goto(address)
    page.set_input_files("#file", {"name": "none.csv", "mimeType": "text/csv", "buffer": b""})
    expect(page.locator("#file-error")).to_have_text("none.csv is empty.")
    with (large := tmp_path / "large.csv").open("wb") as file:
        file.truncate(256 * 1024**2 + 1)
    page.set_input_files("#file", large)
    expect(page.locator("#file-error")).to_contain_text("over the limit of 256 MB")


def test_progress_outlasts_a_reload_and_cancel_stops_the_work(page, address, monkeypatch):
    stopped = threading.Event()

    def endless(*arguments, **options):
        try:
            while not stopped.wait(0.01):
                report_progress("Simulating", 1, 4)
        finally:
            stopped.set()

    monkeypatch.setattr("peritus.server.app.plan_form.power", endless)
    page.goto(f"{address}/plans")
    page.get_by_role("button", name="Make the plan").click()
    expect(page.locator("#task")).to_have_text("Simulating")
    page.reload()
    expect(page.locator("progress")).to_have_attribute("value", "0.25")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#status")).to_have_text("Cancelled.")
    assert stopped.wait(60)


def test_a_plan_from_a_pilot(page, address, tmp_path, monkeypatch):
    from peritus.analyses.demo import simulated_comparison

    simulated_comparison().write_csv(pilot := tmp_path / "pilot.csv")
    open_file(page, address, pilot)
    page.get_by_role("link", name="plan a new study").click()
    page.get_by_label("A proficiency test").check()
    page.get_by_label("Pass mark").fill("0.8")
    page.get_by_role("button", name="Make the plan").click()
    expect(page.locator("#scores-error")).to_contain_text("True scores must give a good examiner's")
    page.get_by_label("True scores").fill("0.9, 0.7")
    page.get_by_label("Trials", exact=True).fill("20, 100")
    page.get_by_text("Other assumptions").click()
    page.get_by_label("Simulated studies").fill("50")
    expect(finish(page, "Make the plan").locator("header")).to_contain_text("pilot.csv")
    download(page, "Options (TOML)", tmp_path)
    assert_command_gives_the_same_page(page, "Plan", tmp_path, monkeypatch)


def test_another_site_cannot_send_a_file(page, address, routes, running):
    from starlette.applications import Starlette
    from starlette.responses import HTMLResponse

    other = Starlette()
    other.add_route("/", lambda request: HTMLResponse("<p>Another site</p>"))
    with running(other) as elsewhere:
        page.goto(elsewhere)
        send = "url => fetch(url, {method: 'POST', mode: 'no-cors', body: 'a,b\\n1,2'}).catch(() => {})"
        page.evaluate(send, f"{address}/files?name=a.csv")
    assert not routes.files.held
    page.goto(address)
    page.evaluate(send, f"{address}/files?name=a.csv")
    assert len(routes.files.held) == 1


def test_a_reload_keeps_all_that_was_entered(page, address, laboratory):
    answers, key = laboratory
    open_file(page, address, [answers, key])
    press(page, "Use it as the key")
    choose(page, "Response", "Call")
    choose(page, "Same source", "Y")
    page.get_by_label("Meaning of Red").select_option("Different source")
    page.get_by_label("Move Red up").click()
    order = page.locator(".order strong").all_text_contents()
    with page.expect_response(lambda reply: "80%25" in (reply.request.post_data or "")):
        page.get_by_label("Pass mark", exact=True).fill("80%")
    page.reload()
    expect(page.get_by_label("Meaning of Red")).to_have_value("different")
    expect(page.locator(".order strong")).to_have_text(order)
    expect(page.locator("#pass_mark")).to_have_value("80%")

    page.set_viewport_size({"width": 390, "height": 800})
    assert_fits(page)
    assert page.get_by_label("Meaning of Red").bounding_box()["width"] > 180

    page.goto(f"{address}/plans")
    page.get_by_label("A proficiency test").check()
    page.get_by_label("Pass mark").fill("0,8")
    page.reload()
    expect(page.get_by_label("Pass mark")).to_have_value("0,8")


def test_advice_can_be_pressed_and_a_menu_can_be_typed_in(page, address):
    page.goto(address)
    drop(page, "wide.csv", "name,year,Q1,Q2,Q3\nA,b,match,match,match\nA,a,match,non-match,match\n")
    press(page, "Q*")
    expect(page.locator(".preview thead")).to_contain_text("response")
    page.get_by_text("Further factors").click()
    page.locator("#round").select_option(label="Type it…")
    page.keyboard.type("year=b,a")
    page.keyboard.press("Tab")
    expect(page.locator("select#round")).to_have_value("year=b,a")


def test_no_change_cancels_a_run_or_offers_an_old_result(page, address, monkeypatch):
    may_end = threading.Event()

    def slow(study, **options):
        while not may_end.wait(0.01):
            report_progress("Working", 1, 4)
        return peritus.errors(study)

    monkeypatch.setattr("peritus.server.app.file_form.function_of", lambda name: slow)
    page.goto(address)
    drop(page, "a.csv", "examiner,truth,response\nA,same,match\nA,different,non-match\n")
    page.wait_for_url("**/files/*")
    second = page.context.new_page()
    second.goto(page.url)
    page.get_by_role("button", name="Make the report").dblclick()
    expect(page.locator("#task")).to_have_text("Working")

    choose(second, "Examiner", "examiner")
    expect(second.locator(".earlier")).to_contain_text("Still running: Report: a.csv")
    second.get_by_role("button", name="Make the report").click()
    expect(second.locator(".ahead").get_by_role("link", name="Report: a.csv")).to_be_visible()
    expect(page.locator("#task")).to_have_text("Working")
    second.get_by_role("button", name="Cancel that").click()
    expect(page.locator("main")).to_contain_text("Cancelled.")

    may_end.set()
    second.wait_for_url("**/results/*")
    second.go_back()
    expect(second.get_by_role("link", name="Open the result again")).to_be_visible()
    with second.expect_response("**/files/*"):
        second.get_by_label("Pass mark", exact=True).fill("0,9")
    expect(second.locator("#again")).to_have_count(0)
    second.reload()
    expect(second.locator("#status")).to_contain_text("The report will be of")
