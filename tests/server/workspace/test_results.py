"""Work that any page can start, and its results, which outlast the app."""

import io
import shlex
import threading
import time
from contextlib import closing, contextmanager
from urllib.parse import unquote
from zipfile import ZipFile

import httpx
import pytest

import peritus
from peritus.analyses.demo import simulated_comparison
from peritus.cli.main import run
from peritus.problems import InputError
from peritus.progress import report_progress
from peritus.server.app.jobs import Jobs
from peritus.server.app.routes import Routes
from peritus.server.app.work import Made, Work, work_of
from peritus.server.workspace.folder import Workspace


@pytest.fixture
def opened(folder, running):
    @contextmanager
    def opened():
        with (
            closing(Routes(Workspace(folder))) as routes,
            running(routes.application()) as address,
            httpx.Client(base_url=address, trust_env=False, timeout=60) as client,
        ):
            yield routes, client

    return opened


def ended(client, path):
    while (state := client.get(f"{path}/progress").json()["state"]) == "running":
        time.sleep(0.02)
    return state


def endless():
    while True:
        report_progress("Simulating", 1, 4)
        threading.Event().wait(0.01)


def test_a_result_is_there_after_a_restart_until_it_is_removed(opened, folder):
    work = Work(
        "Report: 50% <b>#1?", lambda: Made({"report.html": b"<p>Made"}), "peritus report", version="1"
    )
    with opened() as (routes, client):
        path = routes.start(work, back="/tests/a")
        assert routes.start(work, back="/tests/a") == path and ended(client, path) == "done"
    with opened() as (routes, client):
        assert routes.start(work, back="/tests/a") == path
        assert "Report: 50% &lt;b&gt;#1?" in client.get("/").text
        assert 'href="/tests/a"' in client.get(path).text and client.get(f"{path}/page").text == "<p>Made"
        assert (folder / "reports" / unquote(path).split("/")[-1] / "report.html").exists()
        assert [client.post(f"{path}/remove").status_code for _ in "12"] == [303, 303]
        assert client.get(path).status_code == 410 and not any((folder / "reports").iterdir())


def test_work_that_waits_leads_to_the_work_before_it(opened, folder):
    def refused():
        raise InputError("Nobody has answered.")

    with opened() as (routes, client):
        first = routes.start(Work("First", endless), back="/")
        second = routes.start(Work("Second", refused), back="/")
        (ahead,) = client.get(f"{second}/progress").json()["ahead"]
        assert ahead == {"title": "First", "path": first, "cancel": first}
        assert f'data-cancel="{first}"' in client.get("/").text
        client.delete(f"{first}/progress")
        assert ended(client, second) == "failed" and "Nobody has answered." in client.get(second).text
        assert "Cancelled." in client.get(first).text and not (folder / "reports").exists()


def test_sheets_come_as_a_zip_of_what_their_command_writes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulated_comparison().write_csv("a.csv")
    work = work_of("sheets", lambda: peritus.load("a.csv"), ["a.csv"], {"pass_mark": "0.7"}, title="Sheets")
    archive = ZipFile(io.BytesIO(work.make().files["sheets.zip"]))
    assert run(shlex.split(work.command)[1:]) == 0
    written = {each.name: each.read_bytes() for each in (tmp_path / "sheets").glob("*.html")}
    assert written and {name: archive.read(name) for name in archive.namelist()} == written


def test_a_page_does_not_wait_for_its_papers_and_a_download_does(opened, folder):
    go = threading.Event()
    files = {
        "report.html": b"Made",
        "paper.docx": lambda: go.wait(60) and b"Word",
        "paper.tex": lambda: 1 / 0,
    }
    with opened() as (routes, client):
        path = routes.start(Work("Report", lambda: Made(files)), back="/")
        assert ended(client, path) == "done" and client.get(f"{path}/page").text == "Made"
        assert "paper.docx" in client.get(path).text
        # As it would be found if the app were stopped now.
        (kept,) = Jobs(Workspace(folder).reports).done()
        assert kept.about.downloads == ["report.html"]
        threading.Timer(0.05, go.set).start()
        assert client.get(f"{path}/files/paper.docx").text == "Word"
        assert client.get(f"{path}/files/paper.tex").status_code == 404
    with opened() as (routes, client):
        assert client.get(f"{path}/files/paper.docx").text == "Word"
        assert "paper.tex" not in client.get(path).text


def test_a_paper_does_not_bring_back_a_result_that_was_removed(opened, folder):
    go = threading.Event()
    files = {"report.html": b"Made", "paper.docx": lambda: go.wait(60) and b"Word"}
    with opened() as (routes, client):
        path = routes.start(Work("Report", lambda: Made(files)), back="/")
        assert ended(client, path) == "done" and client.post(f"{path}/remove").status_code == 303
        go.set()
        assert ended(client, routes.start(Work("Next", lambda: Made({})), back="/")) == "done"
        assert len(list((folder / "reports").iterdir())) == 1
