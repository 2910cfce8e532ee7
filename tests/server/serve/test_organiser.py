"""Spare, tried and discarded links, and the report on the organiser's page."""

import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from playwright.sync_api import expect

import peritus
from peritus.cli.main import run
from peritus.server.serve import exporting
from peritus.server.serve.organiser import reporting
from peritus.server.serve.organiser.progress import progress_in
from peritus.study import UNANSWERED
from tests.server.serve.conftest import Examiner


def send(lab, **form):
    return lab.client.post(lab.organiser, data=form)


def names(lab):
    return [row["examiner"] for row in lab.links()]


def discard(lab, name):
    """As the page that asks first does."""
    asking = lab.client.get(lab.organiser, params={"discard": name}).text
    return send(lab, discard=name, answers=re.search(r'name="answers" value="(\d+)"', asking)[1])


def restore(lab):
    return send(
        lab, restore=re.search(r'name="restore" value="(\w+)"', lab.client.get(lab.organiser).text)[1]
    )


def test_unused_links_are_counted_apart_and_enter_no_rate(lab):
    lab.write(scale="Exclusion,Identification").start().invite(size=6)
    for examiner in lab.examiners()[:2]:
        examiner.start().answer(*["Exclusion"] * 4)
    file = lab.folder / "answers.csv"
    assert len(lab.export(output=file)) == 24
    result, started = (peritus.errors(peritus.load(each)) for each in (file, lab.export(started_only=True)))
    assert result.tables["rates"].equals(started.tables["rates"])
    assert "anything from" not in " ".join(result.findings)
    (caution,) = (each.message for each in result.cautions if each.code == "not_started")
    assert caution.startswith("4 examiners had a link and never began. The 16 trials")
    assert (peritus.load(file, blanks="unanswered").response == UNANSWERED).sum() == 16


def test_a_session_that_was_not_begun_is_told_from_one_that_was_left(lab):
    lab.write(sessions=2, items=lab.pairs(size=8)).start().invite(size=2)
    lab.examiners()[0].start().answer("3")
    study = peritus.load(lab.export())
    assert study.response.tolist() == [2] + [UNANSWERED] * 3
    assert (
        "1 examiner had a link and never began, and 1 examiner began one" in study.reading.doubts[0].message
    )


def test_a_form_sent_twice_makes_its_links_once(lab):
    lab.write().start()
    for form, total in (({"size": 200}, 200), ({"size": 200}, 400), ({"names": "Ann"}, 401)):
        once = re.search(r'name="once" value="(\w+)"', lab.client.get(lab.organiser).text)[1]
        with ThreadPoolExecutor(2) as pool:
            replies = [pool.submit(send, lab, group="all", once=once, **form) for _ in range(2)]
        assert [reply.result().status_code for reply in replies] == [303, 303]
        assert len(names(lab)) == total


def test_spare_links_go_together_but_not_one_that_was_begun_meanwhile(lab):
    lab.write().start().invite(size=1000)
    last = lab.invite(size=200)
    spare = re.findall(r'name="remove" value="(\w+)"', lab.client.get(f"{lab.organiser}?remove").text)
    lab.examiners()[1].start()
    reply = send(lab, remove=spare[1:])
    assert reply.status_code == 422 and "has begun keeps their link: &#34;E002" in reply.text
    assert names(lab) == ["E001", "E002"] and last.get().status_code == 404


def test_a_try_out_is_kept_nowhere_and_fixes_nothing(lab):
    lab.write(background=[{"name": "years", "question": "How long?"}]).start()
    tried = Examiner(lab, lab.client.post(f"{lab.organiser}/try", follow_redirects=True).url.path)
    tried.submit("background", **{"about-years": "3"})
    assert tried.start().answer(*"1234")["over"]
    assert names(lab) == [] and lab.invite() and names(lab) == ["E001"]
    assert lab.write(scale="1..6").start() and tried.get().status_code == 404


def test_a_discarded_link_leaves_the_export_and_comes_back_whole(lab, capsys):
    lab.write(sessions=2, items=lab.pairs(size=8), background=[{"name": "years", "question": "How long?"}])
    lab.start().invite(names="Me & I\nAnn")
    mine, _, ann, _ = lab.examiners()
    for examiner in (mine, ann):
        examiner.submit("background", **{"about-years": "3"})
        examiner.start().answer("3", "4")
    before = lab.export().sort("examiner", "session", "position")
    assert [discard(lab, "Me & I").status_code, send(lab, discard="Me & I").status_code] == [303, 303]
    assert set(lab.export()["examiner"]) == {"Ann"} and mine.get().status_code == 404
    assert "discarded the answers of 1 examiner" in " ".join(peritus.load(lab.export()).reading.notes)
    assert run(["export", str(lab.study)]) == 0 and "left out: Me & I." in capsys.readouterr().err
    assert restore(lab.start()).status_code == 303
    assert lab.export().sort("examiner", "session", "position").equals(before)
    assert mine.answer("5")["position"] == 3 and "Restore" not in lab.client.get(lab.organiser).text


def test_nobody_is_discarded_in_the_middle_of_answering(lab):
    examiner = lab.write().start().invite().start()
    examiner.answer("3", "4")
    assert "has answered since you looked" in send(lab, discard="E001", answers=1).text
    assert examiner.answer("5")["position"] == 3


def test_discarded_answers_fix_nothing_and_never_join_a_changed_test(lab):
    lab.write().start().invite().start().answer("12")
    discard(lab, "E001")
    assert "The test has changed" in restore(lab.write(scale="1..6").start()).text
    (kept,) = progress_in(lab.folder / "answers.sqlite").discarded
    assert [row["value"] for row in kept.rows["answers"]] == ["12"]


def test_a_listed_examiner_starts_afresh_and_new_answers_are_never_overwritten(lab):
    lists = lab.table("lists.csv", "examiner,position,item", "A,1,mated-items-0", "A,2,nonmated-items-1")
    (examiner,) = lab.write(lists=lists).start().examiners()
    examiner.start().answer("3")
    discard(lab, "A")
    examiner.start().answer("9")
    assert "has begun again" in restore(lab).text
    discard(lab, "A")
    restore(lab)
    examiner.answer("5")
    assert lab.export()["response"].to_list() == ["3", "5"]


def test_a_restored_link_and_the_one_made_in_its_stead_both_outlast_a_change(lab):
    lab.write().start().invite(names="Ann").start()
    discard(lab, "Ann")
    lab.invite(names="Bo")
    restore(lab)
    assert sorted(names(lab.write(scale="1..6").start())) == ["Ann", "Bo"]


def test_the_export_needs_no_function_of_a_recent_sqlite(lab):
    lab.write().start().invite().start().answer("3")
    used = set()
    with closing(sqlite3.connect(lab.folder / "answers.sqlite")) as database:
        database.set_authorizer(lambda action, _, name, *__: used.add((action, name)) or sqlite3.SQLITE_OK)
        database.execute(exporting.TRIALS, {"sufficiency": False, "started": False})
    functions = {name for action, name in used if action == sqlite3.SQLITE_FUNCTION}
    assert functions == {"coalesce", "count", "max", "strftime"}


class HeldReport:
    """In place of the process that makes a report. It says how many answers it was given."""

    def __init__(self, command, **streams):
        self.answers, self.code = (peritus.load(command[5]).response != UNANSWERED).sum(), None

    def poll(self):
        return self.code

    def kill(self):
        self.code = -9

    wait = poll


def test_a_report_has_the_latest_answers_or_says_that_it_has_not(lab, monkeypatch):
    made = []
    monkeypatch.setattr(
        reporting.subprocess, "Popen", lambda *given, **more: made.append(HeldReport(*given)) or made[-1]
    )
    examiner = lab.write().start().invite().start()

    def opened(name="analyse"):
        return lab.client.get(f"{lab.organiser}/{name}", follow_redirects=True)

    examiner.answer("3")
    assert [opened().status_code, opened().status_code, len(made)] == [202, 202, 1]
    examiner.answer("4")
    opened()
    assert [(each.answers, each.code) for each in made] == [(1, -9), (2, None)]
    (lab.roster.cache / "report.html").write_text("<h1>Report</h1>")
    made[-1].code = 0
    assert opened().text == "<h1>Report</h1>"
    examiner.answer("5")
    assert "Make it again" in opened("report").text


@pytest.mark.parametrize("width", [390, 820])
def test_the_page_follows_progress_and_a_long_name_hides_no_button(lab, new_page, width):
    examiner = lab.write(groups=["qualified", "trainee"]).start().invite("trainee", names="W" * 100)
    page = new_page(width)
    page.clock.install()
    page.goto(lab.address + lab.organiser)
    page.get_by_label("Names").fill("Half typed")
    page.get_by_role("button", name="Copy", exact=True).focus()
    examiner.start().answer("3")
    page.clock.fast_forward(2000)
    expect(page.locator("tbody")).to_contain_text("1 of 4")
    expect(page.get_by_role("button", name="Copy", exact=True)).to_be_focused()
    expect(page.get_by_label("Names")).to_have_value("Half typed")
    expect(page.get_by_role("link", name="Discard")).to_be_visible()
    assert page.locator(".scroll").evaluate("box => box.scrollWidth - box.clientWidth") == 0
    assert page.evaluate("document.documentElement.scrollWidth") == width
