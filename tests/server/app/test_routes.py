"""What the server does with requests that its own pages would not send."""

import re
import tempfile
import time
from html import unescape
from pathlib import PurePosixPath, PureWindowsPath

import httpx
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from peritus.server.app.keeping import MOST_OPEN
from peritus.server.app.plan_form import QUESTIONS
from peritus.server.app.uploads import plain_name

TRIALS = b"examiner,item,response\nA,1,match\nA,2,non-match\n"


def upload(client, content=TRIALS, name="trials.csv"):
    reply = client.post("/files", params={"name": name}, content=content)
    assert reply.status_code == 201, reply.text
    return reply.text


def errors(reply):
    return dict(re.findall(r'id="(\w+)-error" role="alert">(.*)</p>', reply.text))


def outcome(client, reply):
    job = re.search('data-job="(.*?)" data-opens', reply.text)[1]
    while (state := client.get(f"{job}/progress").json()["state"]) == "running":
        time.sleep(0.02)
    return state


def test_no_value_of_a_form_or_cell_names_a_file_of_this_machine(client, tmp_path):
    (key := tmp_path / "key.csv").write_text("item,truth\n1,same\n2,different\n")
    (config := tmp_path / "options.toml").write_text('key = "key.csv"')
    carried = f"examiner,item,response,peritus_key,peritus_config\nA,1,match,{key},{config}\n".encode()
    for path in (upload(client), upload(client, carried)):
        reply = client.post(path, data={"key": str(key), "config": str(config), "action": "run"})
        assert "no column is known to hold the truth" in errors(reply)["truth"]
    client.post(f"{path}/key", params={"name": "key.csv"}, content=key.read_bytes())
    assert errors(client.get(path)) == {}
    assert client.get("/plans", params={"from": str(key)}).status_code == 410


KEY = b"item,truth\n1,same\n2,different\n"


def files_at(routes, reply):
    files = routes.files[re.search('data-path="/files/(.*?)"', reply.text)[1]].files
    return [each and each.name for each in (*files.answers, files.joined.get("key"), *(files.new or [None]))]


@pytest.mark.parametrize(
    ("action", "names"),
    [
        ("run", ["trials.csv", "key.csv", "new.csv"]),
        ("analyse-instead", ["new.csv", "key.csv", None]),
        ("analyse-with-key", ["new.csv", "trials.csv", None]),
        ("use-as key", ["trials.csv", "new.csv", None]),
        ("stack", ["trials.csv", "new.csv", "key.csv", None]),
        ("discard", ["trials.csv", "key.csv", None]),
    ],
)
def test_a_further_file_gets_the_part_that_the_user_gives_it(client, routes, action, names):
    path = upload(client)
    client.post(f"{path}/key", params={"name": "key.csv"}, content=KEY)
    client.post(f"{path}/new", params={"name": "new.csv"}, content=KEY)
    reply = client.post(path, data={"action": action, "same": "same", "level": "0.9"})
    assert files_at(routes, reply) == names and not routes.jobs.held
    assert ('value="same" selected' in reply.text) == (names[0] == "trials.csv")
    assert 'value="0.9"' in reply.text
    assert files_at(routes, client.get(path))[0] == "trials.csv"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("b.csv", b"item,response,truth\n1,match,same\n2,match,different\n"),
        ("b.csv", b"participant,item,decision,truth\nA,1,match,same\nA,2,match,different\n"),
    ],
)
def test_a_key_that_may_be_another_version_of_the_answers_is_asked_about(client, routes, name, content):
    path = upload(client)
    client.post(f"{path}/key", params={"name": name}, content=content)
    assert files_at(routes, client.get(path)) == ["trials.csv", None, name]


def test_a_plan_takes_only_the_fields_that_it_shows(client, monkeypatch):
    asked = []
    monkeypatch.setattr("peritus.server.app.plan_form.power", lambda *a, **given: asked.append(given))
    extra = {"pilot": "a.csv", "cluster": "nowhere", "output": "a.html", "bound": "0.1"}
    outcome(client, client.post("/plans", data={"action": "run", "points": "6", **extra}))
    assert asked == [{"pilot": None, "points": 6}]


def test_an_upload_leaves_nothing_on_disk_whatever_its_name(client, tmp_path, monkeypatch):
    (scratch := tmp_path / "a" / "b").mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    for name in ("../../out.csv", str(tmp_path / "out.csv"), "..", "", "é" * 300):
        assert "2 rows" in client.get(upload(client, name=name)).text
    assert sorted(tmp_path.rglob("*")) == [scratch.parent, scratch]


@given(st.text())
@example("C:..\\x.csv")
@example(" .. ")
def test_a_plain_name_stays_in_its_folder(name):
    plain = plain_name(name)
    assert PurePosixPath(plain).name == PureWindowsPath(plain).name == plain not in ("", "..")


def test_ordinary_names_are_kept_and_devices_are_not():
    names = ["Prüfung (2), final.csv", "control.csv", "NUL.csv"]
    assert list(map(plain_name, names)) == [*names[:2], "_NUL.csv"]


def test_the_server_itself_holds_to_the_limit(routes, running, monkeypatch):
    monkeypatch.setattr("peritus.server.app.routes.MAX_MEGABYTES", 1)
    with running(routes.application()) as address:
        reply = httpx.post(f"{address}/files", content=b"a" * (1024**2 + 1), trust_env=False)
    assert (reply.status_code, reply.text) == (413, "The request is larger than the limit of 1 MB.")


def test_the_file_least_lately_used_is_forgotten(client):
    first, second, *_ = [upload(client) for _ in range(MOST_OPEN)]
    client.get(first)
    upload(client)
    assert client.get(first).status_code == 200
    assert "no longer open" in client.get(second).text
    assert "Drop a file here" in client.get(second, headers={"accept": "text/html"}).text


def test_a_faulty_rule_keeps_the_preview_and_a_quoted_one_works(client):
    path = upload(client, b"examiner,truth,response\nA,same,match\nB,different,match\n")
    reply = client.post(path, data={"where": "nobody=1"})
    assert list(errors(reply)) == ["where"] and "<td>different</td>" in reply.text
    assert "The first 1 of 1 row" in client.post(path, data={"where": "'examiner!=B'\r\n\r\n"}).text


def test_a_list_that_the_reader_refuses_is_kept_to_be_mended(client):
    path = upload(client, b"examiner,truth,response\nA,same,match\nA,different,non-match\n")
    backwards = {"listed": ["match", "non-match"], "meaning": ["different", "same"], "action": "order"}
    reply = client.post(path, data=backwards)
    assert "Change the order" in errors(reply)["order"]
    assert re.findall(r'value="(\w+)" selected', reply.text) == ["different", "same"]


@pytest.mark.parametrize("question", QUESTIONS)
def test_text_in_place_of_a_number_is_refused_beside_its_field(client, question):
    reply = client.post("/plans", data={"question": question, "target": "most", "action": "run"})
    assert list(errors(reply)) == ["target"]


def test_an_unforeseen_failure_ends_the_wait(client, monkeypatch, capsys):
    monkeypatch.setattr("peritus.server.app.plan_form.power", lambda *a, **k: 1 / 0)
    reply = client.post("/plans", data={"action": "run"})
    assert outcome(client, reply) == "failed"
    assert "Peritus failed" in client.get(unescape(re.search('data-path="(.*?)"', reply.text)[1])).text
    assert "ZeroDivisionError" in capsys.readouterr().err


def test_another_browser_can_cancel_running_work_but_is_not_led_to_it(client, address):
    reply = client.post("/plans", data={"action": "run", "experiments": "1000000"})
    job = re.search('data-job="(.*?)"', reply.text)[1]
    assert f'<a href="{job}">Plan' in client.get("/").text
    with httpx.Client(base_url=address, trust_env=False) as other:
        front = other.get("/").text
        assert job not in front and "Work from another browser" in front
        handle = re.search('data-cancel="(.*?)"', front)[1]
        assert other.get(handle.replace("running", "results")).status_code == 410
        other.delete(f"{handle}/progress")
    assert outcome(client, reply) == "cancelled"


def test_nothing_is_run_on_files_that_another_tab_has_changed(client, routes):
    path = upload(client)
    seen = re.search('name="files" value="(.*?)"', client.get(path).text)[1]
    client.post(f"{path}/key", params={"name": "key.csv"}, content=KEY)
    assert "changed in another tab" in client.post(path, data={"files": seen, "action": "run"}).text
    assert not routes.jobs.held


def person(number, response="match"):
    return f"item,truth,response\n1,same,{response}\n{number + 1},different,non-match\n".encode()


def sent(client, path, *files):
    return client.post(path, files=[("file", each) for each in files]).text


def stack_at(routes, path):
    return {each.name: each.content for each in routes.files[path.rpartition("/")[2]].files.answers}


def test_more_answers_that_are_laid_out_otherwise_are_asked_about(client, routes):
    path = upload(client)
    sent(client, f"{path}/answers", ("more.csv", TRIALS.replace(b"A", b"B")))
    sent(client, f"{path}/answers", ("key.csv", KEY))
    assert files_at(routes, client.get(path)) == ["trials.csv", "more.csv", None, "key.csv"]


@pytest.mark.parametrize("part", ["answers", "new"])
def test_a_corrected_file_does_not_become_another_person(client, routes, part):
    path = sent(client, "/files", ("p1.csv", person(1)), ("p2.csv", person(2)))
    later = {"p1.csv": person(1, "non-match"), "p3.csv": person(3)}
    sent(client, f"{path}/{part}", *later.items())
    assert "In place of the earlier p1.csv." in client.get(path).text
    assert errors(client.post(path, data={"action": "correct", "examiner": "file"})) == {}
    assert stack_at(routes, path) == {"p2.csv": person(2)} | later


def test_a_file_of_a_stack_keeps_its_name_when_another_is_left_out(client, routes):
    path = sent(client, "/files", *(("data.csv", person(number)) for number in (1, 2, 3)))
    client.post(path, data={"action": "unstack data (2).csv"})
    assert stack_at(routes, path) == {"data.csv": person(1), "data (3).csv": person(3)}
    sent(client, f"{path}/answers", ("data.csv", person(4)))
    assert 'data-action="correct"' not in client.get(path).text


@pytest.mark.parametrize("part", ["answers", "key", "new"])
def test_the_key_may_come_first(client, routes, part):
    path = upload(client, b"item,truth\nQ1,same\nQ2,different\n", "key.csv")
    assert "If this file is the key" in client.get(path).text
    sent(client, f"{path}/{part}", ("wide.csv", b"examiner,Q1,Q2\nA,match,match\n"))
    reply = client.post(path, data={"action": "analyse-with-key"})
    assert files_at(routes, reply) == ["wide.csv", "key.csv", None]


def test_a_wide_file_keeps_its_list_of_responses_once_it_can_be_read(client):
    path = upload(client, b"examiner,Q1,Q2\nA,match,non-match\nB,match,match\n")
    sent(client, f"{path}/key", ("key.csv", b"item,truth\nQ1,same\nQ2,different\n"))
    reply = client.post(path, data={"wide": "Q*"})
    assert errors(reply) == {}
    assert re.findall('name="listed" value="(.*?)"', reply.text) == ["non-match", "match"]


def test_advice_to_use_another_command_leads_to_its_question(client):
    page = client.get(upload(client, TRIALS + b"B,1,match\nB,2,match\n"))
    assert '. The question <a href="#analysis-teams">teams</a> gives' in errors(page)["truth"]


def test_the_front_page_leads_only_its_own_browser_to_a_finished_run(client, address):
    path = upload(client, b"examiner,truth,response\nA,same,match\nB,different,match\n")
    reply = client.post(path, data={"analysis": "errors", "action": "run"})
    assert outcome(client, reply) == "done"
    job = re.search('data-job="(.*?)"', reply.text)[1]
    assert f'<a href="{job}">Errors' in client.get("/").text
    assert job not in httpx.get(address, trust_env=False).text
