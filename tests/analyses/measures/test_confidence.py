import numpy as np
import polars as pl
import pytest
from scipy import stats

import peritus
from tests.drawn import points, same_points
from tests.refusals import refused
from tests.timed import timed_trials
from validation.ratings import crossed_coverage

TRIALS = timed_trials().drop("rt")
RIGHT, SURE = (pl.col("response") == pl.col("truth")).cast(pl.Float64), pl.col("sure")
OF_SAME = pl.when(response=1).then(SURE - 1).otherwise(101 - SURE).clip(1, 99)


def measured(trials=TRIALS, **options):
    return peritus.measures(peritus.load(trials, **{"confidence": "sure"} | options))


def test_accuracy_is_on_the_confidences_own_scale_and_the_steps_are_kept():
    tables = measured().tables
    own, steps = tables["accuracy_by_confidence"], tables["confidence"]
    by_hand = TRIALS.group_by("sure").agg(RIGHT.mean()).sort("sure")
    assert np.allclose(own["confidence", "proportion_correct"], by_hand)
    assert own["label"].to_list() == ["50", "60", "70", "80", "90", "100"]
    assert steps["confidence"].to_list() == [1, 2, 3, 4, 5, 6]
    assert steps["trials", "ppv", "npv"].equals(own["trials", "ppv", "npv"])


def test_overconfidence_by_hand_and_at_least_as_wide_as_a_t_interval():
    result = measured(TRIALS.drop("item"))
    gaps = TRIALS.group_by("examiner").agg((SURE / 100 - RIGHT).mean())["sure"].to_numpy()
    row, plain = (
        result.tables["overconfidence"].row(0, named=True),
        stats.ttest_1samp(gaps, 0).confidence_interval(),
    )
    assert row["estimate"] == pytest.approx(gaps.mean()) == row["confidence"] - row["proportion_correct"]
    assert plain.low - 0.02 < row["lower"] <= plain.low + 1e-12
    assert plain.high - 1e-12 <= row["upper"] < plain.high + 0.02
    assert sum(each.endswith("underconfident.") for each in result.findings) == 1


@pytest.mark.parametrize(
    ("sure", "options", "certainty"),
    [
        (SURE, {}, 100),
        (SURE / 100, {}, 1),
        (pl.format("{}%", 2 * SURE - 100), {}, 100),
        (2 * SURE - 100, {"confidence_scale": "probability"}, 100),
        (2 * SURE - 100, {}, None),
        (SURE, {"scale": "1..100"}, None),
        (SURE // 10, {}, None),
        (SURE, {"confidence_scale": "rating"}, None),
    ],
)
def test_a_rating_is_not_guessed_to_be_a_probability(sure, options, certainty):
    study = peritus.load(TRIALS.with_columns(sure=sure), confidence="sure", **options)
    tables, again = (peritus.measures(each).tables for each in (study, peritus.load(study.to_frame())))
    assert study.certainty == certainty and len(tables["overconfidence"]) == bool(certainty)
    assert all(tables[name].equals(again[name]) for name in ("overconfidence", "accuracy_by_confidence"))


def test_one_to_ten_cannot_be_declared_a_probability():
    with refused("0 to 1 or 0 to 100"):
        measured(TRIALS.with_columns(SURE // 10), confidence_scale="probability")


@pytest.mark.parametrize(
    ("response", "options"),
    [
        (pl.col("p") / 100, {}),
        (pl.format("{}%", "p"), {}),
        (100 - pl.col("p"), {"scale": "100..0", "confidence_scale": "probability"}),
    ],
)
def test_a_probability_of_same_source_is_a_decision_and_a_confidence(response, options):
    trials = TRIALS.filter(SURE > 50).with_columns(p=OF_SAME)
    expected = measured(trials.with_columns(SURE - 1), confidence_scale="probability").tables[
        "overconfidence"
    ]
    found = peritus.measures(peritus.load(trials.with_columns(response=response), same=1, **options))
    assert np.allclose(found.tables["overconfidence"].drop("group"), expected.drop("group"))


def test_many_levels_are_banded_at_their_mean_confidence():
    trials = TRIALS.with_columns(sure=pl.Series(np.random.default_rng(0).integers(50, 101, len(TRIALS))))
    table = measured(trials).tables["accuracy_by_confidence"]
    assert len(table) <= 10 and table["trials"].sum() == len(trials)
    for row in table.iter_rows(named=True):
        inside = trials.filter(SURE.is_between(*map(int, row["label"].split(" to "))))
        assert inside.select(SURE.mean(), RIGHT.mean()).row(0) == pytest.approx(
            (row["confidence"], row["proportion_correct"])
        )


def test_counts_have_exact_intervals():
    counts = TRIALS.group_by("truth", "response", "sure").len("n")
    row = measured(counts, count="n").tables["accuracy_by_confidence"].row(0, named=True)
    exact = stats.binomtest(round(row["trials"] * row["proportion_correct"]), row["trials"]).proportion_ci()
    assert (row["lower"], row["upper"]) == pytest.approx(exact)


def test_the_figure_draws_the_table():
    result = measured(TRIALS.with_columns(group=pl.col("examiner") < "E4"))
    table, (accuracy, use) = result.tables["accuracy_by_confidence"], result.plot("confidence").axes
    assert same_points(points(accuracy), table["confidence", "proportion_correct"])
    assert same_points(points(use), table["confidence", "trials"])
    bars = [bar.ravel() for each in accuracy.collections for bar in each.get_segments()]
    assert same_points(np.array(bars)[:, [0, 1, 3]], table["confidence", "lower", "upper"].drop_nulls())


def test_words_label_the_axis():
    words = (
        pl.when(SURE < 70)
        .then(pl.lit("low"))
        .when(SURE < 90)
        .then(pl.lit("medium"))
        .otherwise(pl.lit("high"))
    )
    use = measured(TRIALS.with_columns(sure=words)).plot("confidence").axes[1]
    assert [each.get_text() for each in use.get_xticklabels()] == ["low", "medium", "high"]


def test_coverage():
    studies, found = 150, crossed_coverage("crossed", 10, 24, 1.0, 150)
    assert min(found.values()) > 0.95 - 3 * (0.0475 / studies) ** 0.5
