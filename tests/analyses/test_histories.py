"""Over rounds, the sheets and the report give the verdict of `track`."""

import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import peritus
from peritus.cli.main import run
from peritus.phrases import percent
from peritus.render.view import view_of
from peritus.study import Doubt
from tests.banks import bank_frame
from tests.printed import printer, rows_of, text_of
from tests.refusals import refused


def declining(people=10, rounds=6):
    """E00 is never wrong until the last two rounds, and then is on half of the items."""
    late = (pl.col("round") > rounds - 2) & (pl.int_range(pl.len()) // (2 * rounds) % 2 == 0)
    wrong = pl.col("truth").replace({"same": "different", "different": "same"})
    own = pl.when(late).then(wrong).otherwise("truth")
    frame = bank_frame(people, 30 * rounds, rounds, skill=3)
    return frame.with_columns(response=pl.when(examiner="E00").then(own).otherwise("response"))


def loaded(frame):
    return peritus.load(frame, round="round")


def test_a_sheet_draws_and_lists_its_readers_part_of_track_and_no_more(tmp_path):
    study = loaded(frame := declining())
    tables, paths = peritus.track(study, pass_mark=0.8).tables, peritus.sheets(study, tmp_path, pass_mark=0.8)
    for person in tables["examiners"].iter_rows(named=True):
        path, own = paths[person["examiner"]], tables["history"].filter(examiner=person["examiner"])
        page, text = path.read_text("utf-8"), text_of(path)
        assert person["statement"] in text
        assert f"{person['standing']}. Change over the rounds: {person['change']}." in text
        assert set(re.findall(r"E\d\d|i\d\d\d", page)) == {person["examiner"]}
        assert [row[2] for row in rows_of(path)] == list(map(percent, own["score"]))
        wrong = frame.filter(pl.col("truth") != pl.col("response"), examiner=person["examiner"])
        assert [row[-2:] for row in rows_of(path)] == [
            [str(len(wrong.filter(round=at, truth=truth))) for truth in ("different", "same")]
            for at in range(1, 7)
        ]
        heights, ticks = np.array(re.findall(r'y="([\d.]+)" dy="3">([\d.]+)%', page), float).T
        drawn = np.array(re.findall(r'(?:cy="|class="mark" d="M36 )([\d.]+)', page), float)
        read = np.interp(drawn, heights[::-1], ticks[::-1] / 100)
        assert read == pytest.approx([0.8, *own["estimate"]], abs=1e-3)


@pytest.mark.parametrize("estimates", [False, True])
def test_with_four_others_a_sheet_differs_only_in_its_standing(tmp_path, estimates):
    def page(seed, **options):
        frame, other = (bank_frame(5, 80, 4, each, estimates=estimates) for each in (0, seed))
        frame = frame.with_columns(
            response=pl.when(examiner="E00").then("response").otherwise(other["response"])
        )
        study = peritus.load(frame, round="round")
        study = replace(study, reading=replace(study.reading, doubts=()))
        text = peritus.sheets(study, tmp_path, **options)["E00"].read_text("utf-8")
        return re.sub(r'(?s)<p class="verdict">.*?</p>', "", text)

    assert page(0) == page(1) == page(2)
    assert page(0, pass_mark="20%") == page(1, pass_mark="20%")


def test_a_round_that_few_sat_is_not_adjusted_for_those_few(tmp_path):
    frame = bank_frame(8, 80, 4).filter((pl.col("round") != 2) | (pl.col("examiner") < "E05"))
    paths = peritus.sheets(loaded(frame), tmp_path, pass_mark=0.8)
    few, other = text_of(paths["E01"]), text_of(paths["E06"])
    assert "At the usual difficulty" in other and "At the usual difficulty" not in few
    assert "E01's proportion correct" in few


def test_a_doubt_withholds_the_standing_and_names_nobody_else(tmp_path):
    study, doubt = loaded(declining()), Doubt("direction", "See E01 and E02.", ("E01", "E02"))
    study = replace(study, reading=replace(study.reading, doubts=(doubt,)))
    text = text_of(peritus.sheets(study, tmp_path, pass_mark=0.8)["E01"])
    assert "withheld" in text and "the other way" in text and "E02" not in text


def test_a_long_history_fits_one_page_and_counts_every_error(tmp_path):
    frame = bank_frame(8, 600, 60).with_columns(
        simulated=True, round=pl.format("Proficiency test {}", "round")
    )
    study = loaded(frame)
    study = replace(study, reading=replace(study.reading, doubts=(Doubt("round", "The order.", ()),)))
    path = peritus.sheets(study, tmp_path, pass_mark=0.8)["E01"]
    wrong = frame.filter(pl.col("truth") != pl.col("response"), examiner="E01")
    assert sum(int(cell) for row in rows_of(path) for cell in row[-2:]) == len(wrong)
    with printer() as pages:
        assert pages(path) == [1, 1]


def test_only_an_option_or_several_tables_give_sheets_their_rounds(tmp_path, monkeypatch, capsys):
    def has_history(*arguments):
        assert run(["sheets", *arguments]) == 0
        return "in each round" in text_of(tmp_path / "sheets/examiner-E01.html")

    monkeypatch.chdir(tmp_path)
    (frame := bank_frame(8, 40, 2)).write_csv("all.csv")
    for by in ("round", "examiner"):
        (tmp_path / by).mkdir()
        for (name,), rows in frame.group_by(by):
            rows.drop("round").write_csv(f"{by}/{name}.csv")
    assert not has_history("all.csv")
    assert "the rounds' column with --round" in " ".join(capsys.readouterr().out.split())
    assert has_history("all.csv", "--round", "round") and has_history("round")
    assert not has_history("examiner")
    assert not has_history("round", "--round", "none") and not has_history("round", "--condition", "file")
    with refused("cannot be auc over rounds.*--round none"):
        peritus.sheets(loaded(frame), pass_mark=0.8, pass_measure="auc")


def test_the_report_has_the_verdicts_of_track_and_measures_says_that_its_own_are_pooled():
    study = loaded(declining())
    report = peritus.report(study, only="measures,track", pass_mark="70%")
    tracked, pooled = peritus.track(study, pass_mark=0.7), peritus.measures(study, pass_mark=0.7)
    verdicts = report.tables["verdicts"]
    assert (
        verdicts["examiner", "verdict"].rows() == tracked.tables["examiners"]["examiner", "standing"].rows()
    )
    assert verdicts.schema == pooled.tables["verdicts"].schema
    assert verdicts["verdict"][0] != pooled.tables["verdicts"]["verdict"][0] == "meets"
    assert report.findings[0] == tracked.findings[0]
    assert not any("Against the pass mark" in each for each in report.findings)
    figures = [plot.name for plot in view_of(report).plots]
    assert figures[1:3] == ["track_history", "track_standings"] and "examiners" not in figures
    assert "not each examiner's standing now, which `peritus.track` gives" in pooled.findings[0]


@pytest.mark.parametrize("options", [{"pass_measure": "auc"}, {"skip": "track"}])
def test_a_report_without_track_says_that_its_verdicts_are_pooled(options, monkeypatch):
    from peritus.analyses.report import run as reporting

    monkeypatch.setattr(reporting, "PARTS", {name: reporting.PARTS[name] for name in ("track", "measures")})
    report = peritus.report(loaded(declining()), pass_mark=0.7, **options)
    assert "track" in report.omitted
    assert "pooled_rounds" in [each.code for each in report.cautions]
