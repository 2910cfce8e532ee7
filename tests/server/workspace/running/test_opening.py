"""Trying, opening and closing a workspace's tests, and what examiners can reach."""

import asyncio
import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest

import peritus
from peritus.progress import report_progress
from peritus.server.listening import LOOPBACK, listen
from peritus.server.serve import roster
from peritus.server.workspace.folder import Workspace
from peritus.server.workspace.making.locks import lock_of
from peritus.server.workspace.making.new import new_test
from peritus.server.workspace.running import opening, pages
from peritus.server.workspace.running.listener import ExaminerSite, Loop, Served
from peritus.server.workspace.running.state import state_of
from tests.server.workspace.running.conftest import SECRET, Test


def rounds(app):
    return list(app.folder.glob("rounds/*.csv"))


def test_a_try_out_keeps_nothing_and_shows_the_test_as_it_is_now(app):
    test = app.test()
    tried = test.try_out()
    assert "Try-out: Spring" in tried.get().text and tried.start().answer(*"1234")["over"]
    assert "nothing was saved" in tried.get().text
    assert not list(test.folder.glob("*.sqlite*")) and state_of(test.folder) == "draft"
    again = test.write(scale="No,Yes").try_out()
    assert again.start().answer("Yes")["position"] == 1 and "has ended" in tried.get().text


def test_a_test_that_is_not_whole_says_why_and_stays_a_draft(app):
    test = app.test()
    (test.folder / "mated-items-0-a.tif").unlink()
    assert "Choose the images of &#34;mated-items-0" in test.client.post(f"{test.home}/try").text
    assert (
        "Choose the images of &#34;mated-items-0" in test.send("open").text
        and state_of(test.folder) == "draft"
    )
    test.study.write_text("kind = ")
    assert "not a TOML study file" in test.ready() and "Spring #1" in app.client.get(f"{app.address}/").text


def test_an_empty_draft_is_told_what_it_lacks(app):
    test = Test(app, new_test(Workspace(app.folder), "Empty"))
    assert "Add some items." in test.send("open").text
    assert "Add some items." in test.client.post(f"{test.home}/try").text
    assert "Add some items." not in test.ready()


def test_a_test_closed_before_any_answer_can_be_changed_and_keeps_its_links(app):
    test = app.test().open()
    examiner = test.invite()
    assert "not in the history" in test.send("close").text and rounds(app) == []
    assert lock_of(test.folder, test.folder / "answers.sqlite") is None
    test.write(scale="No,Yes").open()
    assert examiner.start().answer("Yes")["position"] == 1


def test_examiners_reach_nothing_but_their_own_pages(app):
    test = app.test().open()
    for examiner in (test.invite().start(), test.try_out().start()):
        start = examiner.path.partition("/t/")[0]
        assert urlsplit(start).port != urlsplit(app.address).port
        replies = [examiner.get(), examiner.get("/image/0/0"), examiner.show(0), app.client.get(start)]
        assert {reply.status_code for reply in replies} == {200}
        with closing(sqlite3.connect(test.folder / "answers.sqlite")) as database:
            (organiser,) = database.execute("SELECT value FROM study WHERE name = 'secret'").fetchone()
        for path in (
            urlsplit(test.home).path, f"/{SECRET}/", "/tests", "/files", f"/organiser/{organiser}",
            "/static/app.js", "/static/organiser.js", "/items.csv", "/t/wrong",
        ):  # fmt: skip
            replies.append(app.client.get(start + path, headers={"accept": "text/html"}))
            assert replies[-1].status_code == 404, path
        for reply in replies:
            said = f"{reply.headers}{reply.text}"
            assert SECRET not in said and "mated" not in said
    assert app.client.get(f"{test.home}/try").headers["referrer-policy"] == "strict-origin"


def test_open_tests_share_a_port_and_carry_on_after_a_restart(app):
    tests = [app.test(name).open() for name in ("A", "B")]
    first, second = (test.invite().start() for test in tests)
    first.answer("3")
    links = [test.links()[0]["link"] for test in tests]
    assert links == [first.path, second.path]
    app.start()
    assert all("Open to this computer" in test.ready() for test in tests)
    assert (first.answer("4")["position"], second.answer("9")["position"]) == (2, 1)
    assert [test.export()["response"].drop_nulls().to_list() for test in tests] == [["3", "4"], ["9"]]


def test_closing_makes_a_round_and_opening_again_takes_it_back(app):
    test = app.test().open()
    test.invite("Ann\nBo\nCy")
    ann, bo, _ = test.examiners()
    ann.start().answer(*"1234")
    bo.start().answer("7")
    asking = test.client.get(f"{test.home}/close").text
    assert "Bo</b>: 1 of 4 trials" in asking and "Cy</b>: not started" in asking and "Ann" not in asking
    assert test.send("close", date="2999-01-01").status_code == 422 and state_of(test.folder) == "open"
    for _ in range(2):
        assert "It is a round" in test.send("close", date="2024-03-15").text
    (file,) = rounds(app)
    assert "2024-03-15" in file.read_text() and peritus.load(file).examiner.labels == ("Ann", "Bo")
    assert bo.send(1, "7").json() == {"over": True} and not list(test.folder.glob("*-wal"))
    assert "This test is closed" in bo.get().text and app.start() and "is closed" in bo.get().text
    test.open()
    assert rounds(app) == [] and bo.answer("8")["position"] == 2


def test_every_answer_that_was_acknowledged_before_closing_is_in_the_round(app):
    test = app.test()
    test.write(items=test.pairs(size=60)).open().invite("A\nB\nC")
    under_way = threading.Barrier(4)

    def answer(examiner):
        for position in range(60):
            examiner.show(position)
            if examiner.send(position, "3").status_code != 200:
                return position
            if position == 0:
                under_way.wait(60)
        return 60

    with ThreadPoolExecutor(3) as pool:
        acknowledged = pool.map(answer, [each.start() for each in test.examiners()])
        under_way.wait(60)
        test.send("close")
    assert (peritus.load(rounds(app)[0]).response >= 0).sum() == sum(acknowledged)


def test_a_taken_port_is_said_on_the_page_and_another_can_be_chosen(app):
    test = app.test().open()
    examiner = test.invite().start()
    app.stop()
    with listen(LOOPBACK, port := urlsplit(examiner.path).port):
        app.start()
        assert (
            f"Port {port} is taken" in test.ready()
            and "Cannot be reached" in app.client.get(f"{app.address}/").text
        )
        assert test.send("open").status_code == 422
        (moved,) = test.open(port=0).examiners()
        assert moved.answer("3")["position"] == 1
        assert test.send("open", port=port).status_code == 422 and moved.answer("4")["position"] == 2


def test_a_test_that_serve_holds_is_neither_opened_nor_closed(app):
    test = app.test().open()
    examiner = test.invite().start()
    app.stop()
    with roster.open_roster(test.study):
        app.start()
        assert "in use by another" in test.ready()
        assert examiner.show(0).status_code == 503
        assert test.send("close").status_code == 422
    test.open()
    assert examiner.answer("3")["position"] == 1


def test_a_copy_of_an_open_folder_takes_none_of_its_answers(app):
    test = app.test().open()
    examiner = test.invite().start()
    app.stop()
    copy = Test(app, shutil.copytree(test.folder, test.folder.with_name("A copy")))
    app.start()
    assert test.ready() and state_of(copy.folder) == "draft" and "same links" in copy.send("open").text
    examiner.answer("3")
    assert [each.export()["response"].count() for each in (test, copy)] == [1, 0]


def test_a_long_preparation_can_be_watched_and_cancelled(app, monkeypatch):
    def endless(files, folder):
        while True:
            report_progress("Preparing images", 1, 4)
            threading.Event().wait(0.01)

    monkeypatch.setattr(roster, "prepare_images", endless)
    monkeypatch.setattr(pages, "MOMENT", 0)
    test = app.test()
    assert "Preparing the images" in test.send("open").text and state_of(test.folder) == "open"
    assert "Preparing the images" in test.client.post(f"{test.home}/try").text
    assert "Open the test" in test.send("cancel").text and state_of(test.folder) == "draft"


def test_behind_a_proxy_links_have_its_address_and_its_requests_are_admitted(app):
    test = app.test()
    assert test.send("open", reach="proxy", url="tests.example").status_code == 422
    examiner = test.open(reach="proxy", url="https://tests.example/lab/").invite()
    assert test.links()[0]["link"].startswith("https://tests.example/lab/t/")
    for origin, status in (("https://tests.example", 200), ("https://other.example", 403)):
        headers = {"origin": origin, "host": "tests.example"}
        assert app.client.post(f"{examiner.path}/state", headers=headers).status_code == status


def test_the_port_is_open_to_the_network_only_while_a_test_needs_that(app):
    local, shared = app.test("Local").folder, app.test("Shared").folder
    app.stop()
    with closing(Loop()) as loop:
        tests, hosts = opening.OpenTests(Workspace(app.folder), loop), []
        for folder, reach in ((local, "computer"), (shared, "network")):
            tests.open(folder, reach, None, None).wait()
            hosts.append(tests.port.at)
        tests.close(shared, None)
        hosts.append(tests.port.at)
        tests.stop()
    assert hosts == [(host, tests.port.number) for host in (LOOPBACK, "0.0.0.0", LOOPBACK)]


@pytest.mark.parametrize(("to_network", "status"), [(False, 404), (True, 200)])
def test_another_machine_reaches_only_a_test_that_is_open_to_it(app, to_network, status):
    """No connection is made: the site is only told where the request came from."""

    async def ask():
        served = Served(roster.unsaved_roster(app.test().study), to_network=to_network)
        token = await served.roster.try_out()
        served.roster.links = {"token": served.roster.links[token]}
        transport = httpx.ASGITransport(ExaminerSite([served], {}), client=("192.0.2.7", 50000))
        async with httpx.AsyncClient(transport=transport) as client:
            return await client.get("http://localhost/t/token")

    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(asyncio.run, ask()).result().status_code == status


def test_a_released_database_is_shown_and_closed_without_a_byte_changing(app):
    test = app.test()
    items = test.table("items.csv", "item,description,truth", "a,Looped l,20", "b,Open a,65")
    test.write(kind="estimation", items=items, background=[{"name": "notes", "question": "Anything else?"}])
    script = Path(__file__).parents[2] / "serve" / "format_1.sql"
    with closing(sqlite3.connect(path := test.folder / "answers.sqlite")) as database:
        database.executescript(script.read_text(encoding="utf-8"))
    before = path.read_bytes()
    assert "Not open" in test.ready() and "1 of 2" in test.ready()
    assert "It is a round" in test.send("close").text and path.read_bytes() == before
    assert test.open().examiners()[0].answer("55")["over"]
