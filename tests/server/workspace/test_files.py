"""Dropped files and what was said of them outlast the app, which has its folder to itself."""

import os
import re
from contextlib import contextmanager

import httpx
import pytest

from peritus.cli.main import run
from peritus.server.workspace.site import workspace_site
from tests.server.app.test_analyses import drop
from tests.server.app.test_file_form import Form, send
from tests.server.app.test_routes import errors, outcome

ANSWERS = b"examiner,item,response\nA,1,Red\nA,2,Green\nB,1,Green\nB,2,Green\n"
KEY = b"item,truth\n1,different\n2,same\n"


@pytest.fixture
def opened(folder, running):
    """A client whose paths begin with the secret, as those in a page do."""

    @contextmanager
    def opened(secret):
        with (
            workspace_site(folder, secret) as site,
            running(site) as address,
            httpx.Client(base_url=address, trust_env=False, timeout=60) as client,
        ):
            yield client

    return opened


def test_files_and_results_are_there_after_a_restart_until_they_are_removed(opened, folder):
    with opened("one") as client:
        path = drop(client, [("50% #1.csv", ANSWERS)], "/one/files")
        drop(client, [("50% #1.csv", KEY)], f"{path}/key")
        send(client, path, analysis="errors", scale="Red,Green")
        assert outcome(client, send(client, path, level="90%", action="run")) == "done"
    (kept,) = (folder / "files").iterdir()
    assert [(kept / name).read_bytes() for name in ("50% #1.csv", "50% #1 (key).csv")] == [ANSWERS, KEY]
    with opened("two") as client:
        path, result = re.findall(r'<a href="(/two/(?:files|results)/.*?)"', client.get("/two/").text)
        page = client.get(path)
        assert errors(page) == {} and Form(page).values["level"] == ["90%"]
        assert f'href="{result}">Open the result again' in page.text
        assert f'href="{path}">← Back' in client.get(result).text
        send(client, path, analysis="teams")
        assert "has changed since" not in client.get(result).text
        assert f"has your data in files/{kept.name}" in client.get(result).text
        send(client, path, analysis="errors")

        (kept / "50% #1.csv").write_bytes(ANSWERS + b"C,1,Red\n")
        page = client.get(path).text
        assert "of 5 rows" in page and "Open the result again" not in page
        assert "has changed since" in client.get(result).text
        send(client, path, action="remove key")
        assert len(list(kept.iterdir())) == 2
        (kept / "50% #1.csv").unlink()
        assert "no longer holds 50% #1.csv" in client.get(path).text

        assert [client.post(f"{path}/remove").status_code for _ in "12"] == [303, 303]
        assert client.get(path).status_code == 410 and not any((folder / "files").iterdir())
        assert client.get(f"{result}/page").status_code == 200
        assert "has your data" not in client.get(result).text


def test_a_list_of_responses_that_is_half_made_is_kept(opened):
    with opened("one") as client:
        path = drop(client, [("a.csv", ANSWERS)], "/one/files")
        half = {"listed": ["Green", "Red"], "meaning": ["same", ""], "editing": "yes"}
        assert client.post(path, data=half | {"action": "save"}).status_code == 204
    with opened("one") as client:
        assert Form(client.get(path)).values["meaning"] == ["same", ""]


def test_a_folder_in_use_is_refused_until_it_is_free(opened, folder, capsys):
    with opened("one"):
        assert run(["app", str(folder)]) == 2
    assert "is open in another Peritus app" in capsys.readouterr().err
    with opened("two") as client:
        assert client.get("/two/").status_code == 200


@pytest.mark.parametrize("file", ["lab", "lab/files"])
def test_a_file_is_no_workspace(tmp_path, capsys, file):
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).touch()
    assert run(["app", str(tmp_path / "lab")]) == 2
    assert "is a file" in capsys.readouterr().err


def test_a_folder_that_cannot_be_written_in_is_refused(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *arguments: False)  # The tests may be run by root.
    assert run(["app", str(tmp_path)]) == 2
    assert "You may not write in" in capsys.readouterr().err


def test_removing_asks_first(page, address, client, folder):
    drop(client, [("a.csv", ANSWERS)])
    page.goto(f"{address}/")
    page.get_by_role("button", name="Remove a.csv").click()  # Playwright says no unless it is told otherwise.
    assert any((folder / "files").iterdir())
    page.once("dialog", lambda dialog: dialog.accept())
    with page.expect_navigation():
        page.get_by_role("button", name="Remove a.csv").click()
    assert not any((folder / "files").iterdir())
