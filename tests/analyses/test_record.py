"""The record for an auditor."""

import datetime
import re
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import polars as pl
import pytest

import peritus
from peritus.cli.main import run
from peritus.phrases import percent
from peritus.study import Doubt
from tests.banks import bank_frame
from tests.printed import printer, rows_of, text_of
from tests.refusals import refused

BLANK = '<span class="blank"></span>'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def recorded(frame, **options):
    return peritus.record(peritus.load(frame, round="round"), **options)


def in_files(people=8, rounds=3):
    """A file for each round, a key and a background. Gives the arguments that read them."""
    frame = bank_frame(people, 16 * rounds, rounds).with_columns(
        examiner="Alexandra Smith-" + pl.col("examiner"), simulated=True
    )
    Path("rounds").mkdir()
    for (at,), rows in frame.group_by("round"):
        dated = rows.with_columns(date=pl.date(2000 + at, 3, 1 + pl.int_range(pl.len()) % 9))
        dated.drop("round", "truth").write_csv(f"rounds/{2000 + at}.csv")
    frame["item", "truth"].unique().write_csv("key.csv")
    frame[["examiner"]].unique().with_columns(site=pl.lit("north")).write_csv("staff.csv")
    return ["record", "rounds", "--key", "key.csv", "--background", "staff.csv", "--pass-mark", "80%"]


@pytest.mark.parametrize(("estimates", "mark"), [(False, 0.8), (True, 12)])
def test_the_standings_and_tests_are_those_of_track(estimates, mark):
    study = peritus.load(bank_frame(10, 80, 4, estimates=estimates))
    result, path = peritus.track(study, pass_mark=mark), peritus.record(study, pass_mark=mark)
    rows, form = {row[0]: row[1:] for row in rows_of(path)}, "{:.1f}".format if estimates else percent
    assert len(rows) == 10 + 4
    for each in result.tables["examiners"].iter_rows(named=True):
        now = f"{form(each['estimate'])} ({form(each['lower'])} to {form(each['upper'])})"
        assert rows[each["examiner"]][:2] == [each["standing"], now]
        assert rows[each["examiner"]][-1] == str(each["errors"])
    for each in result.tables["rounds"].iter_rows(named=True):
        assert rows[each["round"]] == [BLANK, "10", "20", form(each["score"])]
    assert result.findings[0] in text_of(path)


def test_each_file_has_its_own_hash():
    assert run(in_files()) == 0
    lines = re.findall(r"^([0-9a-f]{64})  (.*)$", Path("record.html").read_text("utf-8"), re.MULTILINE)
    assert sorted(lines) == sorted(
        (sha256(f.read_bytes()).hexdigest(), f.name) for f in Path().rglob("*.csv")
    )


def test_the_hash_is_of_what_was_read_and_the_bytes_are_the_same_every_way():
    bank_frame(8, 40, 2).write_csv(file := Path("trials.csv"))
    study, digest = peritus.load(file, round="round"), sha256(file.read_bytes()).hexdigest()
    assert run(["record", "trials.csv", "--round", "round", "-o", "typed.html"]) == 0
    file.write_text("changed")
    assert peritus.record(study).read_bytes() == Path("typed.html").read_bytes()
    assert f"{digest} trials.csv" in (text := text_of(Path("typed.html")))
    assert "No pass mark was set" in text


def test_what_is_not_given_is_left_to_fill_in():
    frame = bank_frame(8, 40, 2)
    assert recorded(frame).read_text("utf-8").count(BLANK) == 3 + 2
    dated = frame.with_columns(sat=pl.date(2020 + pl.col("round"), 5, 13 + (pl.col("examiner") > "E03")))
    path = recorded(dated, laboratory="A & B", date=datetime.date(2023, 1, 2), dates="sat")
    assert BLANK not in path.read_text("utf-8")
    assert "LaboratoryA & B Date of record2023-01-02 Dates of tests2021-05-13 to 2022-05-14" in text_of(path)
    assert rows_of(path)[-1][1] == "2022-05-13 to 2022-05-14"
    assert "came from a data frame" in text_of(path)
    with refused("--dates"):
        recorded(frame, dates="when")


def test_dates_that_could_be_read_two_ways_stay_as_written():
    frame = bank_frame(8, 40, 2).with_columns(Date=pl.format("0{}/05/2021", "round"))
    assert [row[1] for row in rows_of(recorded(frame))[-2:]] == ["01/05/2021", "02/05/2021"]


def test_it_carries_doubts_and_says_who_has_no_standing():
    silent = pl.when(pl.col("examiner") != "E07").then("response")
    study = peritus.load(bank_frame(8, 40, 2).with_columns(response=silent, simulated=True), round="round")
    doubts = (
        Doubt("direction", "E01 may be reversed.", ("E01",)),
        Doubt("slight", "A slight one.", (), False),
    )
    path = peritus.record(replace(study, reading=replace(study.reading, doubts=doubts)), pass_mark=0.8)
    summary, _, rest = text_of(path).partition("Signatures")
    assert "E01 may be reversed." in summary and "data are simulated" in summary and "A slight one." in rest
    assert "no standing: E07" in summary
    assert ["E01", "withheld"] in [row[:2] for row in rows_of(path)]


def test_only_a_page_is_written():
    with refused("must end in .html"):
        recorded(bank_frame(8, 40, 2), path="record.pdf")


def test_the_workbook_takes_two_pages_and_each_sheet_one(shared, tmp_path):
    given = [str(shared / "data/simulated_rounds.xlsx"), "--item", "sheet,Item", "--pass-mark", "80%"]
    assert run(["record", *given]) == run(["sheets", *given]) == 0
    for name, standing, *_ in rows_of(tmp_path / "record.html")[:14]:
        assert f"at least 80%): {standing}." in text_of(tmp_path / f"sheets/examiner-{name}.html")
    with printer() as pages:
        assert pages(tmp_path / "record.html") == [2, 2]
        assert pages(tmp_path / "sheets/examiner-E08.html") == [1, 1]


@pytest.mark.parametrize(("people", "most"), [(40, 2), (200, 5)])
def test_the_first_page_holds_the_summary_and_nobody_is_left_out(people, most, tmp_path):
    assert run(in_files(people, 20)) == 0
    assert len(rows_of(path := tmp_path / "record.html")) == people + 20
    with printer() as pages:
        assert max(pages(path)) <= most
        assert pages(path, hidden="#summary ~ *") == [1, 1]
