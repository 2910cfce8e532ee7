import unicodedata

import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import peritus
from peritus.analyses.demo import simulated_comparison, simulated_estimation
from peritus.progress import watched_by
from peritus.render.sheets import file_names
from peritus.render.strips import LEFT, RIGHT, Strip

NAME = pl.lit("person ") + pl.col("examiner")


@pytest.fixture(scope="module")
def study():
    """N01 gives one answer throughout, so a caution names them."""
    constant = pl.when(examiner="N01").then(12).otherwise("response")
    return peritus.load(simulated_comparison().with_columns(examiner=NAME, response=constant))


def test_a_sheet_gives_its_examiners_score_and_names_nobody_else(study, tmp_path):
    paths = peritus.sheets(study, tmp_path, pass_mark=0.7)
    assert sorted(paths.values()) == sorted(tmp_path.iterdir())
    for row in peritus.measures(study, pass_mark=0.7).tables["examiners"].iter_rows(named=True):
        page = paths[row["examiner"]].read_text(encoding="utf-8")
        assert [name for name in paths if name in page] == [row["examiner"]]
        assert f"{row['auc']:.3f}" in page
        assert f"<strong>{row['verdict']}</strong>" in page
        assert "simulated. They describe" in page
        assert "pair-" not in page


def test_in_a_group_of_two_the_average_is_withheld(tmp_path):
    pair = peritus.load(simulated_estimation().filter(pl.col("examiner").is_in(["E01", "E02"])))
    page = peritus.sheets(pair, tmp_path)["E01"].read_text(encoding="utf-8")
    assert "too small to show" in page
    assert "Group average:" not in page
    assert 'class="average"' not in page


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
    scores = pl.Series(scores).to_numpy()
    strip = Strip.spanning(scores, scores)
    assert all(LEFT <= strip.x(score) <= RIGHT for score in scores)
    assert max(strip.heights) == 1
