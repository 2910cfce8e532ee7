import numpy as np
import polars as pl
import pytest

import peritus
from peritus.inference.reliability import agreement
from tests.timed import timed_trials
from validation.ratings import retest_coverage

JUDGED = np.array([[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]])
"""Shrout and Fleiss's (1979) example, as the R package psych gives it."""
TWICE = pl.concat(timed_trials(seed=seed).with_columns(session=seed) for seed in (1, 2)).drop("rt", "sure")


def retest(trials, **options):
    return peritus.measures(peritus.load(trials, **options)).tables["retest"]


def test_the_icc_is_that_of_r():
    """psych 2.2.9: ICC(judged, lmer = FALSE), row ICC2."""
    assert tuple(vars(agreement(JUDGED, 0.95)).values()) == pytest.approx(
        (0.28976378, 0.0187865134, 0.76108437)
    )


def test_a_study_of_estimates_gives_the_figures_of_r():
    """Absolute errors are columns 1 and 4: ICC(judged[, c(1, 4)], lmer = FALSE, alpha = 0.1), and cor."""
    rows = [
        (f"E{person}", f"F{item}", session, truth, truth + error + item - 1)
        for person, errors in enumerate(JUDGED[:, [0, 3]].tolist())
        for session, error in enumerate(errors, 1)
        for item, truth in enumerate((20, 45, 70))
    ]
    trials = pl.DataFrame(rows, ["examiner", "item", "session", "truth", "estimate"], orient="row")
    for options in ({"condition": "session"}, {"group": "session"}, {"sequence": "session"}):
        result = peritus.measures(peritus.load(trials, scale="0..100", **options), level=0.9)
        (row,) = result.tables["retest"]["estimate", "lower", "upper", "correlation"].rows()
        assert row == pytest.approx((0.647887324, 0.0738261583, 0.91538002, 0.750177284))
        assert "was 0.65 (90% interval 0.07 to 0.92), with a correlation of 0.75" in result.findings[-1]


def test_repeats_are_scored_on_the_items_that_were_answered_twice():
    some = TWICE.filter((pl.col("session") == 1) | (pl.col("item") < "Q16"))
    found = retest(some.sample(fraction=1, shuffle=True, seed=0), sequence="session")
    expected = retest(some.filter(pl.col("item") < "Q16"), condition="session")
    assert found["trials"].to_list() == [16] * 6
    assert np.allclose(
        *(each["estimate", "lower", "first_mean", "second_mean"] for each in (found, expected))
    )


def test_each_cell_has_a_row_and_everyone_together_is_told():
    result = peritus.measures(
        peritus.load(TWICE.with_columns(group=pl.col("examiner") < "E4"), condition="session")
    )
    rows = result.tables["retest"].filter(measure="auc")
    assert rows["group", "examiners"].rows() == [("false", 4), ("true", 4), ("(all groups)", 8)]
    assert rows["estimate"][2] == pytest.approx(
        retest(TWICE, condition="session").filter(measure="auc")["estimate"][0]
    )
    assert "for 8 examiners over all groups" in result.findings[-1]


def test_rounds_are_paired_in_time_with_those_who_sat_both():
    third = timed_trials(6, seed=3).select(pl.exclude("rt", "sure"), session=10)
    rows = retest(pl.concat([TWICE, third]), condition="session").filter(measure="auc")
    assert rows["first", "second", "examiners"].rows() == [("1", "2", 8), ("2", "10", 6)]


def test_other_people_or_a_factor_that_is_not_time_give_none():
    others = TWICE.with_columns(examiner=pl.format("{}-{}", "examiner", "session"))
    views = TWICE.with_columns(view=pl.col("session").replace_strict({1: "upright", 2: "inverted"}))
    assert retest(others, group="session").is_empty() and retest(views, condition="view").is_empty()


def test_scores_that_repeat_exactly_or_never_vary():
    exact, flat = agreement(np.c_[[1, 2, 4], [1, 2, 4]], 0.95), agreement(np.ones((4, 2)), 0.95)
    assert exact.estimate == pytest.approx(1) and np.isnan([exact.lower, flat.estimate]).all()


def test_coverage():
    studies = 300
    assert min(retest_coverage(20, 24, 1.0, 0, studies).values()) > 0.95 - 3 * (0.0475 / studies) ** 0.5
