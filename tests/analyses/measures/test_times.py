import numpy as np
import polars as pl
import pytest
from scipy import stats

import peritus
from peritus.analyses.demo import simulated_estimation
from tests.drawn import points, same_points
from tests.timed import timed_trials

TRIALS = timed_trials().with_columns(response=pl.when(sure=50).then(1).otherwise(2 * pl.col("response")))
LIMITS = ("estimate", "lower", "upper")


def measured(trials):
    return peritus.measures(peritus.load(trials, scale="0..2"))


@pytest.mark.parametrize(
    ("truth", "outcome", "these"),
    [
        ("all", "all", pl.col("rt") > 0),
        ("all", "correct", pl.col("response") == 2 * pl.col("truth")),
        ("all", "inconclusive", pl.col("response") == 1),
        ("different", "error", (pl.col("truth") == 0) & (pl.col("response") == 2)),
    ],
)
def test_without_items_it_is_the_t_interval_of_examiners_mean_log_times(truth, outcome, these):
    table = measured(TRIALS.drop("item")).tables["response_times"]
    row, trials = table.filter(truth=truth, outcome=outcome), TRIALS.filter(these)
    logs = trials.group_by("examiner").agg(pl.col("rt").log().mean())["rt"].to_numpy()
    expected = np.exp([logs.mean(), *stats.ttest_1samp(logs, 0).confidence_interval()])
    assert row[LIMITS].row(0) == pytest.approx(expected)
    assert row["median", "trials", "examiners"].row(0) == (trials["rt"].median(), len(trials), len(logs))


def test_slow_items_widen_the_interval():
    slow = TRIALS.with_columns(rt=pl.col("rt") * pl.when(pl.col("item") < "Q20").then(3).otherwise(1))
    crossed, plain = (
        measured(each).tables["response_times"].row(0, named=True) for each in (slow, slow.drop("item"))
    )
    assert crossed["upper"] - crossed["lower"] > 2 * (plain["upper"] - plain["lower"])


def test_each_examiner_has_a_median_of_their_answered_trials():
    trials = TRIALS.with_columns(response=pl.when(pl.col("item") > "Q02").then("response"))
    expected = trials.drop_nulls().group_by("examiner").agg(pl.median("rt")).sort("examiner")
    assert measured(trials).tables["examiners"]["examiner", "median_time"].rows() == expected.rows()
    assert measured(trials.drop("rt")).tables["response_times"].is_empty()


def test_the_figure_draws_the_table():
    result = measured(TRIALS.with_columns(group=pl.col("examiner") < "E4"))
    for axes, truth in zip(result.plot("response_times").axes, ("same", "different"), strict=True):
        rows = result.tables["response_times"].filter(truth=truth)
        rows = rows.with_columns(at=pl.col("group") == "true")
        drawn = points(axes)
        assert same_points(np.c_[drawn[:, 0], drawn[:, 1].round()], rows["estimate", "at"])
        assert same_points(points(axes, "X")[:, :1], rows.filter(outcome="error")[["estimate"]])
        bars = [bar[:, 0] for each in axes.collections for bar in each.get_segments() if len(bar)]
        assert same_points(bars, rows["lower", "upper"].drop_nulls())


def test_estimates_have_one_row_for_each_cell():
    trials = simulated_estimation().with_columns(rt_s=1 + pl.int_range(pl.len()) % 7)
    result = peritus.measures(peritus.load(trials))
    table = result.tables["response_times"]
    assert table["group", "outcome", "unit"].rows() == [(each, "all", "s") for each in result.design.labels]
    assert same_points(points(result.plot("response_times").axes[0])[:, :1], table[["estimate"]])
