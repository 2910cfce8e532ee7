"""Nothing is counted twice, lost, or left out in silence. All data are simulated."""

import asyncio
import html
import re
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from PIL import Image

import peritus
from peritus.server.serve.roster import open_roster
from peritus.server.workspace.history.next_test import marking_of
from peritus.server.workspace.history.people import name_keys
from peritus.server.workspace.making.draft import Draft
from peritus.server.workspace.making.new import copy_test
from tests.reading.test_rounds import HALVES, PEOPLE, grids, numbered, trials, workbook
from tests.server.workspace.history.conftest import right
from tests.server.workspace.history.user import NEXT, SIX, csv, fallible


def sitting(seed, answer=None, items=20):
    answer, truths = answer or fallible(seed), ["same", "different"] * (items // 2)
    rows = [(who, f"Item{n}", t, answer(who, n, t)) for who in SIX for n, t in enumerate(truths)]
    return pl.DataFrame(rows, ["examiner", "item", "truth", "response"], orient="row")


def test_the_record_says_what_was_left_out_discarded_and_corrected(user, lab, tmp_path):
    frame = trials()
    user.add(workbook(tmp_path, grids(frame)), where=f"examiner!={PEOPLE[0]}")
    folder = lab.test("Spring", lab.pairs(range(4)), [*PEOPLE, "Tried"])
    with open_roster(folder / "study.toml") as roster, ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, roster.discard("Tried", 5)).result()
    added = lab.close(folder, "2024-03-01")
    user.press("correct", f"/history/rounds/{added.id}", item="Q1", truth="different")
    study = lab.study()
    ((reason, rows),) = study.reading.left_out.items()
    assert "lab.xlsx" in reason and PEOPLE[0] in reason and rows == len(frame) // len(PEOPLE)
    peritus.record(study, tmp_path / "record.html")
    record = html.unescape((tmp_path / "record.html").read_text(encoding="utf-8"))
    assert f"in lab.xlsx, those that fail the rule examiner!={PEOPLE[0]} ({rows})" in record
    assert "discarded the answers of 1 examiner" in record
    assert "changed 1 truth: Q1 from same source to different source" in record
    assert "discarded" not in user.text() and not any(map(study.reading.doubt_about, PEOPLE))


def test_a_doubt_that_the_trials_alone_do_not_show_is_kept_until_it_is_confirmed(user, lab, tmp_path):
    frame = sitting(
        0, lambda who, n, truth: right(who, n, ("same", "different")[n % 4 // 2] if who == "Bob" else truth)
    )
    timed = frame.with_columns(
        rt_ms=pl.when(pl.col("examiner") == "Bob").then(150).otherwise(9000) + pl.int_range(pl.len())
    )
    user.add(csv(tmp_path, "2022.csv", timed))
    (doubt,) = lab.study().reading.doubts
    assert doubt.message.startswith("In 2022.csv: 1 examiner answered at guessing speed")
    user.confirm()
    lab.round("2024-09-01", "Autumn", range(4))
    reading = lab.study().reading
    assert not reading.doubts and f"Confirmed as right: {doubt.message}" in reading.notes
    user.press("forget", key=re.search('name="key" value="(doubt[^"]*)"', user.text())[1])
    assert lab.study().reading.doubts == (doubt,)


def test_a_doubt_follows_a_person_who_is_renamed_and_is_said_once(user, lab):
    def backwards(who, item, truth):
        return right(who, item, {"same": "different", "different": "same"}[truth] if who == "Bob" else truth)

    added = lab.round("2024-03-01", "Spring", range(20), SIX, backwards)
    user.press("save", f"/history/rounds/{added.id}", date="2024", **{name_keys(added)["Bob"]: "Robert"})
    for options, start in (({}, "The answers"), ({"confirm": "direction,rounds"}, 'In "Spring"')):
        (doubt,) = lab.study(**options).reading.doubts
        assert doubt.examiners == ("Robert",) and doubt.message.startswith(start)


def test_a_corrected_file_under_another_name_is_asked_about_and_a_second_sitting_is_not(user, lab, tmp_path):
    first = sitting(0)
    user.add(csv(tmp_path, "2022.csv", first))
    user.add(csv(tmp_path, "2023.csv", sitting(1)))
    assert not any("copy" in each.text for each in lab.questions())
    first[0, "response"] = "Inconclusive"
    user.add(csv(tmp_path, "2022 mended.csv", first), changes={"date1": "2022-05"})
    assert any('gave in "2022", but for 1. Is it a copy' in each.text for each in lab.questions())


def test_a_file_that_comes_again_with_its_scale_reversed_is_asked_about(user, tmp_path):
    path = csv(tmp_path, "2022.csv", sitting(0, lambda who, n, truth: (n + len(who)) % 4 + 1))
    user.add(path, scale="1..4")
    assert "do1" not in user.offered(user.drop(path, scale="4..1"))[1]


def test_a_corrected_truth_outlasts_a_second_sheet(user, lab, tmp_path):
    sheets = grids(trials(item=numbered))
    user.add(workbook(tmp_path, {HALVES[0]: sheets[HALVES[0]]}))
    item, truth = lab.study().to_frame()["item", "truth"].row(0)
    other = "same" if truth == "different" else "different"
    user.press("correct", re.search(r"/secret(/history/rounds/\w+)", user.text())[1], item=item, truth=other)
    user.add(workbook(tmp_path, sheets), item="sheet,item")
    assert dict(lab.study().to_frame()["item", "truth"].rows())[f"{HALVES[0]} {item}"] == other


@pytest.mark.parametrize(
    ("old", "new", "comes_back"),
    [(b",same,", b",different,", True), (b",Exclusion,", b",Inconclusive,", False)],
)
def test_a_round_that_was_edited_by_hand_is_neither_used_nor_written_over(
    user, lab, folder, old, new, comes_back
):
    lab.test("Spring", lab.pairs(range(4)))
    user.press("", "/tests/Spring", action="close", date="2024-03-01")
    (path,) = lab.workspace.rounds.iterdir()
    written = path.read_bytes()
    head, *rows = written.splitlines()
    at = next(at for at, row in enumerate(rows) if old in row[:60])
    rows[at] = rows[at].replace(old, new, 1)
    path.write_bytes(edited := b"\r\n".join([head, *rows]))
    assert "changed outside Peritus" in user.refusal("track") and path.read_bytes() == edited
    name = re.search(r'name="file" value="(\w+)"', user.text())[1]
    for _ in range(2):
        user.press("set_aside", file=name)
    assert (folder / "rounds-set-aside" / path.name).read_bytes() == edited and path.exists() == comes_back
    for words in ("Its round is not in the history", "Date of the round"):
        assert (words in user.text("/tests/Spring")) != comes_back
    user.press("", "/tests/Spring", action="close", date="2024-03-01")
    assert path.read_bytes() == written


def test_a_test_and_the_history_say_when_its_round_is_away(user, lab):
    folder = lab.test("Spring", lab.pairs(range(4)))
    user.press("", "/tests/Spring", action="close")
    page = re.search(r"/secret(/history/rounds/\w+)", user.text())[1]
    user.press("take-out", page)
    assert "taken out" in (text := user.text("/tests/Spring")) and "It is a round" not in text
    user.press("put-back", page)
    assert "It is a round" in user.text("/tests/Spring") and "opened again" not in user.text()
    (folder / "state.toml").write_text('state = "open"\nis_round = true')
    assert "was opened again" in user.text()


def test_the_equivalent_mark_goes_with_the_images_and_the_usual_mark(user, lab):
    lab.round("2024-03-01", "Test", range(12), PEOPLE, fallible(0))
    user.press("keep", pass_mark="80%")
    user.press("draft", **NEXT)
    folder = lab.workspace.tests["Next"]
    copy = copy_test(lab.workspace, folder, "Again")
    marking, _ = marking_of(lab.workspace, folder, "comparison")
    assert marking["pass_mark"] != "80%" and marking_of(lab.workspace, copy, "comparison")[0] == marking
    Image.new("L", (8, 8)).save(next(row for row in Draft(copy).rows if not row.practice).files[0])
    assert not marking_of(lab.workspace, copy, "comparison")[0]
    user.press("keep", pass_mark="90%")
    marking, whence = marking_of(lab.workspace, folder, "comparison")
    assert not marking and "equivalent to 80%, but" in whence
