import os
import unicodedata
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import peritus
from peritus.analyses.demo import simulated_comparison, simulated_estimation
from peritus.analyses.sheets.axis import LEFT, RIGHT, Axis
from peritus.analyses.sheets.run import file_names
from peritus.progress import watched_by
from peritus.study import Doubt
from tests.printed import printer
from tests.refusals import refused
from tests.trials import comparison_trials, factorial_trials

NAME = pl.lit("person ") + pl.col("examiner")


@pytest.fixture(scope="module")
def study():
    """N01 gives one answer throughout, so a caution names them."""
    constant = pl.when(examiner="N01").then(12).otherwise("response")
    return peritus.load(simulated_comparison().with_columns(examiner=NAME, response=constant))


def test_a_sheet_gives_its_examiners_score_and_names_nobody_else(study, tmp_path):
    paths = peritus.sheets(study, tmp_path, pass_mark=0.7)
    assert sorted(paths.values()) == sorted(tmp_path.glob("*.html"))
    for row in peritus.measures(study, pass_mark=0.7).tables["examiners"].iter_rows(named=True):
        page = paths[row["examiner"]].read_text(encoding="utf-8")
        assert [name for name in paths if name in page] == [row["examiner"]]
        assert f"{row['auc']:.3f}" in page
        assert f"<strong>{row['verdict']}</strong>" in page
        assert "simulated. They describe" in page
        assert "pair-" not in page


def sheet(trials, folder, reader="A0", doubts=(), **options):
    study = peritus.load(trials, **({"scale": "1..12"} if trials["truth"].dtype == pl.String else {}))
    study = replace(study, reading=replace(study.reading, doubts=doubts))
    return peritus.sheets(study, folder, **options)[reader].read_text(encoding="utf-8")


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_with_four_others_a_sheet_is_the_same_whatever_they_answered(tmp_path, seed):
    mine = pl.col("examiner") == "A0"
    trials = comparison_trials(examiners=5)
    others = comparison_trials(examiners=5, skill=(seed, 0.5 * seed), seed=seed).filter(~mine)
    changed = pl.concat(
        [trials.filter(mine), others.filter((pl.col("examiner") != "A1") | (pl.col("truth") == "same"))]
    )
    assert sheet(trials, tmp_path, pass_mark=0.7) == sheet(changed, tmp_path, pass_mark=0.7)


def test_with_four_others_a_sheet_of_estimates_is_the_same_whatever_they_answered(tmp_path):
    trials = simulated_estimation().filter(pl.col("examiner") <= "E05")
    changed = trials.with_columns(response=pl.when(examiner="E01").then("response").otherwise("truth"))
    assert sheet(trials, tmp_path, "E01", pass_mark=20) == sheet(changed, tmp_path, "E01", pass_mark=20)


@pytest.mark.parametrize(("people", "band"), [(6, False), (11, False), (12, True), (13, True)])
def test_a_sheet_shows_only_sums_over_five_others(tmp_path, people, band):
    """Moving error from one colleague to another in the same half of the group changes nothing."""

    def page(errors):
        rows = [
            (f"A{person}", item, 20 + item, 20 + item + error + item % 2)
            for person, error in enumerate(errors)
            for item in range(10)
        ]
        return sheet(pl.DataFrame(rows, ["examiner", "item", "truth", "response"], orient="row"), tmp_path)

    errors = np.array([10] * (people - 6) + [10 if people == 6 else 30] + [30] * 5)
    moved = errors + np.array([0] * (people - 5) + [-9, -9, -9, -9, 36])
    assert page(errors) == page(moved) != page(errors + (np.arange(people) == 1))
    assert f"Group average: {errors.mean() + 0.5:.1f}" in page(errors)
    assert ('class="spread"' in page(errors)) == band


def test_a_colleague_who_met_one_truth_cannot_be_found_by_subtraction(tmp_path):
    trials = comparison_trials(examiners=7, skill=(2.0,))
    lone = pl.col("examiner") == "A6"
    trials = trials.filter(~lone | (pl.col("truth") == "same"))
    changed = trials.with_columns(response=pl.when(lone).then(1).otherwise("response"))
    assert "Group average" in (page := sheet(trials, tmp_path))
    assert page == sheet(changed, tmp_path)


def test_a_doubt_withholds_the_verdict_and_names_nobody_else(tmp_path):
    trials = comparison_trials(skill=(2.0,)).with_columns(examiner=NAME)
    doubts = (Doubt("direction", "See person A0 and person A1.", ("person A0", "person A1")),)
    own, other = (sheet(trials, tmp_path, f"person A{n}", doubts, pass_mark=0.5) for n in (0, 2))
    assert "<strong>withheld</strong>" in own
    assert "the other way" in own
    assert "person A1" not in own + other
    assert "withheld" not in other
    assert "the other way" in sheet(trials, tmp_path, "person A0", doubts)


def test_a_removed_examiner_s_sheet_goes(study, tmp_path):
    paths = peritus.sheets(study, tmp_path)
    (tmp_path / "examiner-notes.html").write_text("mine")
    kept = peritus.sheets(study.select(study.examiner.codes > 0), tmp_path)
    assert len(kept) == len(paths) - 1
    assert set(tmp_path.glob("*.html")) == {*kept.values(), tmp_path / "examiner-notes.html"}


def test_sheets_without_a_record_are_replaced_unless_they_were_edited_later(study, tmp_path):
    first, second, *_ = peritus.sheets(study, tmp_path).values()
    (tmp_path / ".peritus-sheets").unlink()
    written = second.stat().st_mtime
    os.utime(second, (written, written + 3600))
    with refused(second.name):
        peritus.sheets(study, tmp_path)
    second.rename(tmp_path / "examiner-copy.html")
    peritus.sheets(study.select(study.examiner.codes > 0), tmp_path)
    assert not first.exists()
    assert (tmp_path / "examiner-copy.html").exists()


def test_an_examiner_under_two_conditions_has_one_sheet(tmp_path):
    trials = simulated_comparison().with_columns(
        group=pl.when(pl.col("item") < "pair-31").then(1).otherwise(2)
    )
    paths = peritus.sheets(peritus.load(trials), tmp_path)
    assert len(paths) == 40
    assert paths["E01"].read_text(encoding="utf-8").count("Your scores: group") == 2


def test_an_interrupted_run_leaves_no_sheet(study, tmp_path):
    def interrupt(task, done, total):
        if task == "Writing sheets" and done == 5:
            raise KeyboardInterrupt

    with watched_by(interrupt), pytest.raises(KeyboardInterrupt):
        peritus.sheets(study, tmp_path)
    assert not list(tmp_path.iterdir())


@given(st.lists(st.text(max_size=300), unique=True))
@example(["ann", "Ann", "a/b", "a_b", "../..", "CON", "é", "e\u0301", "x" * 300, "x" * 301])
def test_file_names_are_safe_and_differ_on_any_file_system(examiners):
    names = list(file_names(examiners).values())
    assert len({unicodedata.normalize("NFD", name).casefold() for name in names}) == len(examiners)
    assert all(len(name.encode()) < 255 and not set(name) & set('/\\:*?"<>|\0') for name in names)


@given(st.lists(st.floats(-100, 100), min_size=1, max_size=20))
def test_a_strip_holds_every_score(scores):
    strip = Axis.spanning(scores)
    assert all(LEFT <= strip.x(score) <= RIGHT for score in scores)


def test_a_printed_sheet_keeps_two_sets_of_scores_to_a_page(study, tmp_path):
    four = peritus.load(factorial_trials(12), scale="1..12", factors="group,view,material")
    with printer() as pages:
        assert pages(peritus.sheets(study, tmp_path / "one", pass_mark=0.7)["person E01"]) == [1, 1]
        assert pages(peritus.sheets(four, tmp_path / "four")["0"]) == [2, 2]
