import csv
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import peritus
from peritus.cli.main import run
from peritus.study import NO_VALUE, UNANSWERED
from tests.refusals import refused

NOTES = [{"name": "notes", "question": "Anything else?"}]


def loaded(lab):
    lab.export(output=lab.folder / "out.csv")
    return peritus.load(lab.folder / "out.csv")


def test_every_assigned_trial_is_exported_unless_consent_was_declined(lab):
    lab.write(consent="May we?").start().invite(names="007\nidle\ndeclines")
    first, _, third = lab.examiners()
    first.submit("agree")
    first.start().answer("12", "1")
    first.show(2)
    third.submit("decline")
    study = loaded(lab)
    assert study.examiner.labels == ("007",)
    assert study.reading.left_out == {"trials of links that were never started": 4}
    assert study.response.tolist() == [11, 0] + [UNANSWERED] * 2
    assert study.same.tolist() == [study.item.labels[code].startswith("mated") for code in study.item.codes]
    trials = lab.export()
    assert trials["status"].to_list() == ["answered"] * 2 + ["shown", "not reached"] + ["not started"] * 4
    assert trials["response_ms"].to_list()[:3] == [1234, 1234, None]
    assert set(lab.export(started_only=True)["examiner"]) == {"007"}


def test_a_laboratorys_conclusions_keep_their_meaning(lab):
    scale = ["-- No, surely", "Cannot say", 'Leaning "yes"', "=Yes"]
    lab.write(scale=scale, inconclusive=scale[1:3], no_value=["Unusable"]).start()
    lab.invite().start().answer(scale[0], scale[2], scale[3], "Unusable")
    study = loaded(lab)
    assert (study.scale.sides, study.response.tolist()) == ((-1, 0, 0, 1), [0, 2, 3, NO_VALUE])


@pytest.mark.parametrize(
    ("scale", "top"), [("-3..3", "3"), ("6..1", "1"), ([1, 7], "7"), ("Different,Same", "Same")]
)
def test_the_last_step_is_surest_same(lab, scale, top):
    lab.write(scale=scale).start().invite().start().answer(top)
    study = loaded(lab)
    assert study.response[0] == len(study.scale) - 1


@pytest.mark.parametrize(("way", "decided"), [("two-way", "Conclusive"), ("three-way", "Identification")])
def test_sufficiency_loads_at_every_stage(lab, way, decided):
    examiner = lab.write(sufficiency=way).start().invite().start()
    for value in ("9", decided, "2", "Inconclusive", "5"):
        examiner.answer(value)
        if value != "9":
            study = loaded(lab)
    assert study.response.tolist() == [8, 1, UNANSWERED, UNANSWERED]
    assert study.insufficient[:2].tolist() == [False, True]
    assert lab.export()["response"][2] == "5"


def test_small_estimates_are_still_percentages(lab):
    lab.write(kind="estimation", items=lab.shares(0.07, 0.5, ""), truth_scale="0..1").start()
    lab.invite().start().answer("1", "0.5", "0")
    study = loaded(lab)
    assert (study.top, study.response.tolist()) == (100, [1, 0.5, 0])
    np.testing.assert_array_equal(np.sort(study.truth), [7, 50, np.nan])


def test_a_truth_of_one_per_cent_is_not_an_outcome(lab):
    lab.write(kind="estimation", items=lab.shares("0%", "1%")).start().invite().start().answer("5")
    assert sorted(loaded(lab).truth) == [0, 1]


def test_sessions_become_a_condition_and_repeats_are_marked(lab):
    lab.write(items=lab.pairs(size=8), order="counterbalanced", repeats=1, background=NOTES).start().invite()
    first, second = lab.examiners()
    first.submit("background", **{"about-notes": "Hello"})
    for examiner in (first, second):
        examiner.start().answer(*"12345")
    study = loaded(lab)
    assert (len(study.factors[1]), study.presentation.sum(), len(study.item)) == (2, 2, 8)
    assert set(lab.export()["background_notes"]) == {"Hello"}


def test_text_stays_text(lab):
    text = '=1+1\n<script>alert("x")</script>, é'
    examiner = lab.write(title="<i>", background=NOTES).start().invite(names="@<script>")
    examiner.submit("background", **{"about-notes": text})
    examiner.start().answer("3")
    assert len(loaded(lab)) == 4
    assert (lab.folder / "out.csv").read_bytes().startswith(b"\xef\xbb\xbfexaminer,")
    with (lab.folder / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        row = next(csv.DictReader(file))
    assert (row["examiner"], row["background_notes"]) == ("'@<script>", "'" + text)
    assert lab.links()[0]["examiner"] == "'@<script>"
    overview = lab.client.get(lab.organiser).text
    assert "<script>" not in overview and "<i>" not in overview + examiner.get().text


def test_the_database_alone_is_enough(lab, tmp_path_factory, capsys):
    lab.write().start().invite().start().answer("3")
    assert run(["export", str(lab.study)]) == 0
    assert "4 trials of 1 examiner (1 answered, 3 not reached)" in capsys.readouterr().err
    lab.stop()
    moved = Path(shutil.copy(lab.folder / "answers.sqlite", tmp_path_factory.mktemp("archive")))
    assert run(["export", str(moved)]) == 0
    assert moved.with_suffix(".csv").read_bytes() == (lab.folder / "answers.csv").read_bytes()


def test_an_export_replaces_only_an_earlier_one(lab):
    lab.write().start().invite()
    assert [run(["export", str(lab.study)]) for _ in range(2)] == [0, 0]
    lab.table("answers.csv", "A laboratory's own answers")
    assert run(["export", str(lab.study)]) == 2
    assert "own answers" in (lab.folder / "answers.csv").read_text()


def test_declining_covers_later_sessions_and_outlasts_a_change_of_study(lab):
    lab.write(consent="May we?", sessions=2).start().invite(names="no\nperhaps")
    lab.examiners()[0].submit("decline")
    lab.write(consent="May we?", sessions=2, scale="1..6").start()
    assert set(lab.export()["examiner"]) == {"perhaps"}


def test_export_refuses_clearly(lab):
    with refused("There is no database"):
        lab.write().export()
    with refused("no trials to export"):
        lab.start().export()
    lab.invite()
    with refused("is an input"):
        lab.export(output=lab.folder / "items.csv")
    with refused("written as CSV"):
        lab.export(output=lab.folder / "answers.sqlite")
    with refused("cannot be used as a database"):
        peritus.export(lab.folder / "items.csv")


def test_a_database_of_format_version_1_still_opens(lab):
    with closing(sqlite3.connect(lab.folder / "answers.sqlite")) as database:
        database.executescript(Path(__file__).with_name("format_1.sql").read_text(encoding="utf-8"))
    items = lab.table("items.csv", "item,description,truth", "a,Looped l,20", "b,Open a,65")
    examiner = lab.write(kind="estimation", items=items, background=NOTES).start().examiners()[0]
    examiner.answer("55")
    rows = lab.export()["examiner", "item", "truth", "response", "background_notes"].rows()
    assert sorted(rows) == [("E001", "a", "20", "30", "None"), ("E001", "b", "65", "55", "None")]
