"""Links, lists, the organiser's page, and what may change once there are answers."""

import os
import sqlite3
from contextlib import closing

import pytest

from peritus.cli.main import run
from peritus.server.serve.roster import open_roster
from tests.refusals import refused


def lists(lab):
    return dict(lab.export().group_by("examiner").agg("item").rows())


def test_groups_are_yoked_however_the_links_are_made(lab):
    lab.write(items=lab.pairs(size=20), trials=6, groups=["expert", "novice"]).start()
    lab.invite("expert", names="A\nB")
    lab.invite("novice", names="gone\nD")
    assert lab.client.post(lab.organiser, data={"remove": "gone"}).status_code == 303
    lab.start().invite("novice", names="C")
    given = lists(lab)
    assert given.keys() == set("ABCD")
    assert given["A"] == given["C"] != given["B"] == given["D"]
    assert sum(item.startswith("mated") for item in given["A"]) == 3


def test_the_order_cannot_be_worked_out_from_the_study(lab):
    lab.pairs(size=20)
    orders = []
    for database in ("a.sqlite", "b.sqlite"):
        lab.write(database=database, order="fixed").start().invite()
        orders.append(lists(lab))
    assert orders[0] != orders[1]


def test_lists_that_design_wrote_are_followed(lab):
    items, written = lab.folder / lab.pairs(size=8), lab.folder / "lists.csv"
    assert (
        run(["design", "--items", str(items), "--groups", "A=2,B=1", "--trials", "4", "-o", str(written)])
        == 0
    )
    lab.write(lists="lists.csv").start()
    planned = [line.split(",") for line in written.read_text(encoding="utf-8-sig").splitlines()]
    columns = [planned[0].index(name) for name in ("examiner", "group", "item")]
    assert lab.export()["examiner", "group", "item"].rows() == [
        tuple(row[at] for at in columns) for row in planned[1:]
    ]
    assert lab.client.post(lab.organiser, data={"group": "all", "size": 1}).status_code == 422


def test_the_organisers_pages_need_the_secret(lab):
    examiner = lab.write().start().invite()
    old = lab.organiser
    assert lab.start().organiser == old
    assert lab.start(new_secret=True).organiser != old
    for wrong in (old, examiner.path.replace("/t/", "/organiser/"), "/organiser/é"):
        for rest in ("", "/links.csv", "/answers.csv", "/analyse", "/report"):
            assert lab.client.get(wrong + rest).status_code == 404
        assert lab.client.post(wrong, data={"group": "all", "size": 1}).status_code == 404
    assert examiner.get().status_code == 200
    assert "Nobody has answered" in lab.client.get(f"{lab.organiser}/analyse").text


def test_a_bad_request_for_links_changes_nothing(lab):
    lab.write().start(url="https://lab.example/test").invite(names="Ann").start()
    for form, reason in [
        ({"names": "Bo\nann"}, "two links"),
        ({"size": 1001}, "from 1 to 1,000"),
        ({"size": 1, "group": "other"}, "Choose a group"),
        ({"remove": "Ann"}, "has begun"),
    ]:
        reply = lab.client.post(lab.organiser, data={"group": "all"} | form)
        assert reply.status_code == 422 and (reason in reply.text), reason
    (row,) = lab.links()
    assert row["link"].startswith("https://lab.example/test/t/") and row["status"] == "Under way"


def rewrite(lab, old, new):
    path = lab.folder / "items.csv"
    path.write_text(path.read_text().replace(old, new, 1))


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda lab: lab.write(scale="1..6"), r'scale was \["1".*"12"\] and is now'),
        (lambda lab: lab.write(ends=["Sure same", "Sure different"]), "ends was"),
        (lambda lab: lab.write(time_limit=5), "time_limit was not set and is now 5"),
        (lambda lab: lab.image("mated-items-0-b.png"), 'an image of item "mated-items-0" has changed'),
        (
            lambda lab: rewrite(lab, ",mated\n", ",nonmated\n"),
            'the truth of item "mated-items-0" has changed',
        ),
        (lambda lab: rewrite(lab, "mated-items-0,", "new,"), 'removed\n  item "new" has been added'),
    ],
)
def test_a_study_with_answers_cannot_change(lab, change, reason):
    lab.write().start().invite().start().answer("3")
    before = lab.export()
    change(lab)
    with refused(reason):
        lab.start()
    assert lab.export().equals(before)


def test_wording_row_order_and_file_names_may_change(lab):
    examiner = lab.write().start().invite().start()
    examiner.answer("3")
    header, *rows = (lab.folder / "items.csv").read_text().splitlines()
    lab.table("items.csv", header, *reversed(rows))
    (lab.folder / "mated-items-0-b.png").rename(lab.folder / "moved.png")
    rewrite(lab, "mated-items-0-b.png", "moved.png")
    lab.write(title="New", instructions="New", groups=["all", "more"]).start()
    assert examiner.answer("4")["position"] == 2


def test_before_any_answer_a_study_may_change_and_links_still_work(lab):
    examiner = lab.write().start().invite().start()
    lab.write(items=lab.pairs(size=6), scale="Different,Same").start()
    assert examiner.start().answer("Same")["total"] == 6


def test_one_database_has_one_server(lab):
    examiner = lab.write().start().invite().start()
    with refused("in use by another"), open_roster(lab.study):
        pass
    assert examiner.answer("3")["position"] == 1
    if os.name == "posix":
        assert {
            path.stat().st_mode & 0o77 for path in lab.folder.glob("answers.sqlite*") if path.stat().st_size
        } == {0}


@pytest.mark.parametrize(
    ("pragma", "reason"),
    [("user_version = 2", "format version 2"), ("application_id = 0", "not a database that")],
)
def test_a_database_of_another_format_is_left_alone(lab, pragma, reason):
    lab.write().start().stop()
    with closing(sqlite3.connect(path := lab.folder / "answers.sqlite")) as database:
        database.execute(f"PRAGMA {pragma}")
    before = path.read_bytes()
    for attempt in (lab.start, lab.export):
        with refused(reason):
            attempt()
    assert path.read_bytes() == before


def test_the_organiser_is_told_of_steps_that_take_a_side_without_saying_so(lab):
    scale = ["Elimination", "C", "B", "A", "Identification"]
    (note,) = lab.write(scale=scale).start().roster.notes
    assert '"C", "A" would count as decisions' in note and 'add inconclusive = "C,B,A";' in note
    assert lab.write(scale=scale, inconclusive="C,B,A").start().roster.notes == []
    assert lab.write(scale=scale, inconclusive=["A", "B", "C"]).start().roster.notes == []
