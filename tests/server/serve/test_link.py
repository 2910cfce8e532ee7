"""An examiner's way through a test, as the server sees it."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from peritus.server.serve import writer

BACKGROUND = [
    {"name": "role", "question": "Role?", "choices": ["Examiner", "Trainee"], "required": True},
    {"name": "years", "question": "Years?", "number": True},
    {"name": "notes", "question": "Anything else?"},
]


def test_no_step_can_be_skipped(lab):
    examiner = lab.write(consent="May we?", background=BACKGROUND).start().invite().start()
    assert "May we?" in examiner.get().text
    assert (examiner.get("/image/0/0").status_code, examiner.show(0).status_code) == (404, 409)
    examiner.submit("agree")
    assert "Role?" in examiner.start().get().text
    reply = examiner.submit("background", **{"about-years": "1,500", "about-notes": "</textarea><b>"})
    assert reply.status_code == 422
    assert "Please answer" in reply.text and "plain number" in reply.text and "<b>" not in reply.text
    for role in ("Trainee", "Examiner"):
        examiner.submit("background", **{"about-role": role, "about-years": "2,5"})
    examiner.start()
    assert examiner.send(0, "3").status_code == 409, "it has not been shown"
    assert examiner.show(1).status_code == 409
    examiner.answer("3")
    assert lab.export()["background_role", "background_years"].row(0) == ("Trainee", "2.5")


def test_an_answer_is_stored_once_and_never_changed(lab):
    examiner = lab.write().start().invite().start()
    examiner.show(0)
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda value: (value, examiner.send(0, value).status_code), "37373737"))
    kept = lab.export()["response"].drop_nulls().item()
    assert all(status == (200 if value == kept else 409) for value, status in replies)
    lab.start()
    assert (examiner.send(0, kept).status_code, examiner.send(0, "9").status_code) == (200, 409)
    assert lab.export()["response"].drop_nulls().to_list() == [kept]


def test_an_answer_that_cannot_be_written_is_not_acknowledged(lab, monkeypatch):
    def full(database, statements):
        raise sqlite3.OperationalError("database or disk is full")

    examiner = lab.write().start().invite().start()
    examiner.show(0)
    with monkeypatch.context() as patch:
        patch.setattr(writer, "commit", full)
        assert examiner.send(0, "3").status_code == 503
    assert examiner.state()["position"] == 0
    assert examiner.send(0, "3").json()["position"] == 1
    assert lab.roster.writer.database.execute("PRAGMA synchronous").fetchone() == (2,), "FULL"


def test_what_is_not_an_answer_is_refused(lab):
    examiner = lab.write().start().invite().start()
    examiner.show(0)
    for value in ("0", "13", "", "3.0", 3, ["3"]):
        assert examiner.send(0, value).status_code == 422
    assert examiner.send(0, "3", "sufficient").status_code == examiner.send(-1, "3").status_code == 422
    assert examiner.send(0, None).status_code == examiner.send(10**30, "3").status_code == 409
    assert lab.client.post(f"{examiner.path}/answer", content=b"\xff").status_code == 422
    assert examiner.send(0, "3" * 300_000).status_code == 413
    assert lab.client.post(f"{examiner.path}/answer", content=iter([b" " * 200_000] * 2)).status_code == 413
    assert lab.client.post(f"{examiner.path}/answer", headers={"origin": "null"}).status_code == 403
    assert examiner.get("/answer").status_code == 405
    assert lab.export()["response"].count() == 0


def test_estimates_run_from_0_to_100(lab):
    examiner = lab.write(kind="estimation", items=lab.shares(5, 50, 70, "")).start().invite().start()
    examiner.show(0)
    for value in ("-1", "100.1", "nan", "inf", "half", "1,000", "1.000", "12,345%", "1 000", "1e1", "1，000"):
        assert examiner.send(0, value).status_code == 422, value
    examiner.answer("33.333", "100", "0,125", "40 %")
    assert lab.export()["response"].to_list() == ["33.333", "100", "0.125", "40"]


@pytest.mark.parametrize(
    ("asked", "first", "second"),
    [
        ("after", ("9", "response"), ("Conclusive", "sufficient")),
        ("before", ("Conclusive", "sufficient"), ("9", "response")),
    ],
)
def test_a_restart_between_a_trials_two_questions_resumes_at_the_second(lab, asked, first, second):
    examiner = lab.write(sufficiency="two-way", sufficiency_asked=asked).start().invite().start()
    examiner.show(0)
    assert examiner.send(0, *second).status_code == 409
    examiner.answer(first[0], second[0], first[0])
    lab.start()
    assert (examiner.state()["position"], examiner.state()["question"]) == (1, second[1])
    assert examiner.send(0, *first).status_code == examiner.send(0, *second).status_code == 200
    assert examiner.answer(second[0])["position"] == 2


def test_neither_a_reload_nor_a_restart_resets_the_clock(lab, wait):
    examiner = lab.write(time_limit=20).start().invite().start()
    wait(500)
    assert examiner.show(0).json()["seconds_left"] == 20
    wait(15)
    lab.start()
    again = examiner.show(0, visit="second").json()
    assert (again["seconds_left"], again["seconds_spent"]) == (5, 15)
    assert examiner.send(0, None).status_code == 409, "a trial cannot be skipped"
    wait(60)
    assert examiner.get("/image/0/0").status_code == 404
    assert examiner.send(0, None).json()["seconds_left"] == 20
    assert examiner.send(0, "3").status_code == 409
    assert lab.export()["status", "showings", "response"].row(0) == ("timed out", 2, None)


def test_a_late_answer_is_kept_and_not_scored(lab, wait):
    examiner = lab.write(time_limit=20).start().invite().start()
    for position, seconds in enumerate((22, 24)):
        examiner.show(position)
        wait(seconds)
        assert examiner.send(position, "7", milliseconds=1000 * seconds).json()["late"] == (seconds == 24)
    rows = lab.export()["status", "response", "late_response"].rows()
    assert rows[:2] == [("answered", "7", None), ("late", None, "7")]


def test_an_answer_given_in_time_is_scored_however_late_it_arrives(lab, wait):
    examiner = lab.write(time_limit=20).start().invite().start()
    examiner.show(0)
    wait(600)
    lab.start()
    assert not examiner.send(0, "7", milliseconds=19_000).json()["late"]
    row = lab.export()["status", "response", "response_ms", "server_ms"].row(0)
    assert row == ("answered", "7", 19_000, 600_000)


def test_a_trials_two_questions_share_its_time(lab, wait):
    examiner = lab.write(time_limit=20, sufficiency="two-way").start().invite().start()
    examiner.show(0)
    for value, question, late in (("7", "response", False), ("Conclusive", "sufficient", True)):
        wait(15)
        assert examiner.send(0, value, question, milliseconds=15_000).json()["late"] == late


@pytest.mark.parametrize("feedback", [True, False])
def test_only_practice_gets_feedback_and_only_when_it_is_over(lab, feedback):
    lab.write(practice=lab.pairs("practice", 2), sufficiency="two-way", feedback=feedback)
    examiner = lab.start().invite().start()
    told = [examiner.answer(value)["feedback"] for value in ["5", "Conclusive"] * 6]
    truths = [None, "These come from the same source.", None, "These come from different sources."]
    assert told == (truths if feedback else [None] * 4) + [None] * 8
    assert lab.export()["position"].to_list() == [1, 2, 3, 4]


def test_everything_sent_is_the_same_whatever_the_truths(lab):
    """Two people with different orders of truths get the same pages, states and headers."""
    lab.write(items=lab.pairs(size=12)).start().invite(size=8)
    orders = lab.export().group_by("examiner", maintain_order=True).agg("truth")["truth"].to_list()
    other = next(index for index, order in enumerate(orders) if order != orders[0])
    transcripts = []
    for examiner in (lab.examiners()[0], lab.examiners()[other]):
        sent = [examiner.get().text, examiner.start().get().text]
        for position in range(12):
            image = examiner.get(f"/image/{position}/{position % 2}")
            assert b"mated" not in image.content
            sent += [
                name if name in ("date", "content-length") else value for name, value in image.headers.items()
            ]
            sent += [examiner.show(position).text, examiner.send(position, "4").text]
        transcripts.append([*sent, examiner.get().text])
    assert transcripts[0] == transcripts[1]
    assert "mated" not in "".join(transcripts[0])


def test_only_this_trial_and_the_next_can_be_seen(lab):
    examiner = lab.write().start().invite().start()
    examiner.answer("1")
    paths = ["0/0", "1/0", "2/1", "3/0", "1/2", "-1/0", "x/0", "9" * 5000 + "/0"]
    assert [path for path in paths if examiner.get(f"/image/{path}").status_code != 404] == ["1/0", "2/1"]
    assert examiner.get("/image/1/0").content != examiner.get("/image/1/0").content
    assert examiner.get("x").status_code == 404


def held_up(lab, wait):
    """Someone who answered the first question after 5 of 20 seconds, and whose answer took 100 to arrive."""
    examiner = lab.write(time_limit=20, sufficiency="two-way").start().invite().start()
    examiner.show(0)
    wait(105)
    assert examiner.send(0, "7", milliseconds=5000).json()["seconds_kept"] == 15
    return examiner


@pytest.mark.parametrize(
    ("seconds", "value", "status"),
    [(14, "Conclusive", "answered"), (19, "Conclusive", "late"), (15, None, "timed out")],
)
def test_the_second_question_keeps_its_time_while_the_first_answer_is_held_up(
    lab, wait, seconds, value, status
):
    examiner = held_up(lab, wait)
    assert examiner.send(0, None, "sufficient").status_code == 409, "its time has not run out"
    wait(seconds)
    examiner.send(0, value, "sufficient", milliseconds=1000 * seconds).raise_for_status()
    assert lab.export()["status", "response", "server_ms"].row(0) == (status, "7", 1000 * (105 + seconds))


def test_a_reload_or_a_restart_adds_nothing_to_the_time_that_was_kept(lab, wait):
    examiner = held_up(lab, wait)
    wait(10)
    lab.start()
    again = examiner.show(0, visit="second").json()
    assert (again["seconds_left"], again["seconds_spent"]) == (5, 10)
    assert examiner.get("/image/0/0").status_code == 200


def test_the_second_question_keeps_its_time_when_only_the_reply_was_lost(lab, wait):
    examiner = lab.write(time_limit=20, sufficiency="two-way").start().invite().start()
    examiner.show(0)
    for seconds in (5, 100):
        wait(seconds)
        assert examiner.send(0, "7", milliseconds=5000, visit="first").json()["seconds_kept"] == 15
    wait(14)
    assert not examiner.send(0, "Conclusive", "sufficient", milliseconds=14_000).json()["late"]


@pytest.mark.parametrize("answered_there", [False, True])
def test_no_time_is_kept_while_another_window_shows_the_trial(lab, wait, answered_there):
    examiner = lab.write(time_limit=20, sufficiency="two-way").start().invite().start()
    examiner.show(0)
    wait(2)
    examiner.show(0, visit="second")
    if answered_there:
        examiner.send(0, "7", milliseconds=2000, visit="second")
    wait(16)
    assert examiner.send(0, "7", milliseconds=1000, visit="first").json()["seconds_kept"] == 2
    assert lab.start().examiners()[0].state()["seconds_left"] == 2


def test_a_session_waits_for_those_before_it(lab):
    lab.write(items=lab.pairs(size=12), sessions=3, background=BACKGROUND[1:]).start().invite(size=2)
    first, second, third, _, anothers_second, _ = lab.examiners()
    for examiner in (second, third):
        assert "Finish session 1 first" in examiner.start().get().text
        assert (examiner.get("/image/0/0").status_code, examiner.show(0).status_code) == (404, 409)
        assert first.path[3:] not in examiner.get().text
    first.submit("background", **{"about-years": "4"})
    first.start().answer("1")
    assert "Finish session 1 first" in second.start().get().text
    while "over" not in first.answer("1"):
        pass
    assert "Finish session 2 first" in third.start().get().text
    assert "Finish session 1 first" in anothers_second.start().get().text
    assert second.start().show(0).status_code == 200


def test_declining_holds_later_sessions_until_a_change_of_mind(lab):
    lab.write(sessions=2, consent="May we?").start().invite()
    first, second = lab.examiners()
    first.submit("decline")
    second.submit("agree")
    assert "chose not to take part" in second.start().get().text
    first.submit("agree")
    first.start()
    while "over" not in first.answer("1"):
        pass
    assert "May we?" in second.get().text


def test_a_later_session_that_was_already_begun_carries_on(lab):
    """As in a database from a release in which sessions did not wait."""
    lab.write(sessions=2, background=BACKGROUND[1:]).start().invite()
    lab.stop()
    with closing(sqlite3.connect(lab.folder / "answers.sqlite")) as database, database:
        database.execute("UPDATE links SET started_at = 1 WHERE session = 2")
    first, second = lab.start().examiners()
    assert 'id="test"' in second.get().text and second.answer("3")["position"] == 1
    assert "Years?" in first.get().text
