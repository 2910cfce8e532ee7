"""Rounds and examiners that could be read in two ways are asked about. All data are simulated."""

import numpy as np
import polars as pl
import pytest

from peritus import load
from peritus.mentions import Mention, parts_of
from peritus.reading.loading import load_rounds
from peritus.reading.rounds.undeclared import with_rounds
from tests.reading.test_rounds import HALVES, PEOPLE, answers, asked, grids, trials, workbook

TWICE_A_YEAR = ("2022 / 1", "2022 / 2", "2023 / 1", "2023 / 2")


def offered(error, name):
    return [each.value for each in parts_of(error.message) if isinstance(each, Mention) and each.name == name]


def by_year(labels=TWICE_A_YEAR, part="round"):
    parts = pl.col("round").str.split(" / ").list
    frame = trials(labels).with_columns(year=parts.first(), part=parts.last())
    return frame.drop("round").rename({"part": part})


@pytest.mark.parametrize("part", ["round", "half", "term", "Test no", "quarter", "session"])
@pytest.mark.parametrize("labels", [TWICE_A_YEAR, TWICE_A_YEAR[1:], TWICE_A_YEAR[:3]])
def test_rounds_that_start_again_each_year_are_asked_about(part, labels):
    frame = by_year(labels, part)
    for error in (asked(frame, load_rounds), asked(load(frame), with_rounds), asked(frame, round=part)):
        assert f"year,{part}" in offered(error, "round")
    assert load_rounds(frame, round=f"year,{part}").round.labels == labels
    assert load(frame, round=part, confirm="rounds").round.labels == ("1", "2")


def test_years_or_dates_that_contradict_the_rounds_order_are_asked_about():
    assert offered(asked(by_year(TWICE_A_YEAR[1:3]), load_rounds), "round") == ["year,round"]
    dated = by_year().with_columns(date=pl.format("{}-0{}-15", "year", "round")).drop("year")
    assert offered(asked(dated, round="round"), "round") == ["date,round"]
    assert offered(asked(by_year().rename({"year": "Jahr"}), load_rounds), "round") == ["Jahr,round"]


def test_years_are_not_guessed_to_be_the_rounds_where_tests_are_counted():
    frame = by_year(("2022 / 1", "2022 / 2", "2023 / 3", "2023 / 4"), "test")
    assert offered(asked(frame, load_rounds), "round") == ["year,test"]
    assert len(load(frame, round="year").round) == 2
    assert len(load(frame, round="test").round) == 4


def test_yearly_files_or_sheets_whose_rounds_start_again(tmp_path):
    years = {year: by_year().filter(year=year).drop("year") for year in ("2022", "2023")}
    (folder := tmp_path / "years").mkdir()
    for year, frame in years.items():
        frame.write_csv(folder / f"{year}.csv")
    for source, name in ((folder, "file"), (workbook(tmp_path, years), "sheet")):
        for options in ({}, {"round": "round"}, {"round": name}):
            assert offered(asked(source, load_rounds, **options), "round") == [f"{name},round"]
        assert load_rounds(source, round=f"{name},round").round.labels == TWICE_A_YEAR


def test_time_that_runs_with_the_rounds_is_not_asked_about():
    at, row = pl.col("round").cast(int), pl.int_range(pl.len())
    late = (pl.col("examiner") == PEOPLE[0]) & (at == 1)
    frame = trials(("1", "2", "3", "4")).with_columns(
        year=2022 + (at * 12 + row % 12 - 6) // 24,
        date=pl.date(2022, pl.when(late).then(5).otherwise(2 * at), 1 + row % 12),
        half=at % 2 + 1,
        test=row % 12,
        birth_year=1990 + pl.col("examiner").rank("dense"),
    )
    assert load_rounds(frame).round.labels == ("1", "2", "3", "4")
    assert load_rounds(trials().with_columns(session=row % 2)).round.labels == HALVES


@pytest.mark.parametrize(
    "labels",
    [
        "0322;0922;0323",
        "322;1022;323",
        "PT0322;PT0922;PT0323",
        "32022;102022;32023",
        "20229;202210;20231",
        "3.22;9.22;3.23",
        "3.19;3.2;3.21",
        "03-22;09-22;03-23",
        "09-99;03-00",
        "150322;150922;150323",
        "150322;10922;50323",
        "15032022;1092022;5032023",
    ],
)
def test_numbers_that_may_be_dates_in_another_order_are_asked_about(labels):
    frame, listing = trials(labels.split(";")), "round=" + labels.replace(";", ",")
    assert listing in offered(asked(frame, round="round"), "round")
    assert load(frame, round=listing).round.labels == tuple(labels.split(";"))


@pytest.mark.parametrize("labels", ["0322;0622;0922", "2203;2209;2303", "99;100;101", "2009;2010;2011"])
def test_numbers_with_one_order_are_not(labels):
    assert load(trials(labels.split(";")[::-1]), round="round").round.labels == tuple(labels.split(";"))


@pytest.mark.parametrize("name", ["J. Key", "Key", "Ann Mode"])
def test_answers_under_a_header_that_may_be_a_name_are_asked_about(tmp_path, name):
    frame = trials(people=lambda at: (*PEOPLE, name))
    path = workbook(tmp_path, grids(frame))
    every, sure = offered(asked(path, load_rounds), "wide")
    assert answers(load_rounds(path, wide=every, key_row="none")) == answers(
        load(frame, round="round", key_row="none")
    )
    assert load_rounds(path, wide=sure).examiner.labels == PEOPLE


def estimates(folder, **columns):
    rng, sheets = np.random.default_rng(2), {}
    for label in HALVES:
        truth = rng.integers(20, 80, 20)
        given = {name: truth + rng.integers(-9, 10, 20) for name in PEOPLE}
        sheet = pl.DataFrame({"item": [f"{label} {n}" for n in range(20)], "truth": truth} | given)
        sheets[label] = sheet.with_columns(**columns)
    return workbook(folder, sheets)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Tolerance", pl.lit(10)),
        ("Allowed", pl.lit(10)),
        ("Tolerance", pl.col("truth") // 10),
        ("Minutiae", pl.int_range(20) % 7 + 8),
        ("Max", pl.col("truth") + pl.int_range(20) % 5),
    ],
)
def test_numbers_that_may_be_no_examiners_are_asked_about(tmp_path, name, cells):
    path = estimates(tmp_path, **{name: cells})
    every, sure = offered(asked(path, load_rounds), "wide")
    assert load_rounds(path, wide=sure).examiner.labels == PEOPLE
    assert name in load_rounds(path, wide=every, confirm="units").examiner.labels


def test_columns_that_are_plainly_no_examiners_are_not(tmp_path):
    plain = {"Max": pl.max_horizontal(PEOPLE), "Mean estimate": pl.mean_horizontal(PEOPLE)}
    assert load_rounds(estimates(tmp_path, **plain)).examiner.labels == PEOPLE
    plain = {"Key": pl.col("truth"), "Majority vote": pl.col(PEOPLE[0])}
    sheets = {name: each.with_columns(**plain) for name, each in grids(trials()).items()}
    assert load_rounds(workbook(tmp_path, sheets)).examiner.labels == PEOPLE


def test_the_advice_on_a_workbook_of_rounds_leads_to_its_study(tmp_path):
    path = workbook(tmp_path, grids(trials()))
    for options in ({}, {"sheet": "*"}):
        assert offered(asked(path, **options), "round") == ["sheet"]
        assert load(path, round="sheet", **options).round.labels == HALVES
    assert "each row is an item and the examiners are columns" in asked(path, sheet="*").message
    assert load(path, sheet="*", wide=PEOPLE).examiner.labels == PEOPLE
