"""Simulated continuous scores, through every analysis of comparisons that counts them."""

import tracemalloc

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.stats import mannwhitneyu

from peritus import InputError, errors, load, measures
from peritus.comparison import means


def scores(examiners, items, decimals=9):
    rng = np.random.default_rng(4)
    examiner, item = np.divmod(np.arange(examiners * items), items)
    same = item % 2 == 0
    return pl.DataFrame(
        {
            "examiner": examiner,
            "item": item,
            "condition": np.where(item % 4 < 2, "clear", "smudged"),
            "truth": np.where(same, "same", "different"),
            "response": rng.normal(same - 0.5).round(decimals),
        }
    )


def by_truth(frame):
    return (frame.filter(truth=truth)["response"].drop_nulls().to_numpy() for truth in ("same", "different"))


def auc(frame):
    same, different = by_truth(frame)
    return mannwhitneyu(same, different).statistic / len(same) / len(different)


@pytest.mark.parametrize("decimals", [3, 9])
def test_auc_is_mann_and_whitneys_and_its_variance_is_delongs(decimals):
    frame = scores(4, 1500, decimals)
    result = measures(load(frame, scale="-10..10", condition="none"))
    for row in result.tables["examiners"].to_dicts():
        own = frame.filter(examiner=int(row["examiner"]))
        wins = (np.sign(np.subtract.outer(*by_truth(own))) + 1) / 2
        variance = sum(wins.mean(axis=axis).var(ddof=1) / 750 for axis in (0, 1))
        assert (row["auc"], row["auc_variance"]) == pytest.approx((auc(own), variance), rel=1e-10)
    assert result.tables["groups"].filter(measure="auc")["pooled"][0] == pytest.approx(auc(frame), rel=1e-12)


def test_listing_the_steps_gives_every_table_that_counting_them_does(monkeypatch):
    frame = scores(12, 40, 1).with_columns(pl.when(pl.int_range(pl.len()) % 17 > 0).then("response"))
    # One examiner has a single trial of each truth and condition, and another leaves.
    frame = frame.filter((pl.col("examiner") != 1) | (pl.col("item") < 4))
    frame = frame.filter((pl.col("examiner") != 2) | (pl.col("condition") == "clear"))
    study = load(frame, scale="-4..4", condition="condition")
    counted = measures(study, pass_mark=0.6, pass_measure="auc")
    monkeypatch.setattr(means, "_MOST_COUNTS", 0)
    for name, table in measures(study, pass_mark=0.6, pass_measure="auc").tables.items():
        assert_frame_equal(table, counted.tables[name], rel_tol=1e-9)


def test_a_verdict_ranks_all_of_a_persons_scores_together():
    frame = scores(3, 1000)
    result = measures(load(frame, scale="-10..10", condition="condition"), pass_mark=0.6, pass_measure="auc")
    expected = [auc(own) for own in frame.partition_by("examiner")]
    assert result.tables["verdicts"]["estimate"].to_list() == pytest.approx(expected)


def test_tables_and_memory_are_bounded_with_one_large_examiner_among_many():
    frame = pl.concat([scores(1000, 10), scores(1, 20_000).with_columns(examiner=pl.lit(-1, pl.Int64))])
    study = load(frame, scale="-10..10", condition="none")
    tracemalloc.start()
    tables, peak = measures(study).tables, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * len(frame)
    roc, confidence = tables["roc"], tables["confidence"]
    assert len(roc) <= 10_002
    assert np.trapezoid(roc["hit_rate"], roc["false_alarm_rate"]) == pytest.approx(auc(frame), abs=1e-5)
    point = roc.row(len(roc) // 2, named=True)
    called = frame.filter(truth="same").with_columns(pl.col("response") >= float(point["threshold"]))
    assert point["hit_rate"] == pytest.approx(called["response"].mean())
    assert point["mean_hit_rate"] == pytest.approx(
        called.group_by("examiner").agg(pl.col("response").mean())["response"].mean()
    )
    assert tables["examiner_roc"]["examiner"].value_counts()["count"].max() <= 102
    assert confidence["trials"].to_list() == pytest.approx([3000] * 10, abs=2)
    surest = frame.top_k(confidence["trials"][-1], by=pl.col("response").abs())
    right = (surest["response"] > 0) == (surest["truth"] == "same")
    assert confidence["proportion_correct"][-1] == pytest.approx(right.mean())


def test_ratios_have_the_bands_of_their_logarithms():
    logs = scores(4, 100)
    ratios = load(logs.with_columns(pl.col("response").exp()), scale="0..inf", inconclusive=1)
    found, expected = (
        measures(each).tables["confidence"] for each in (ratios, load(logs, scale="-inf..inf"))
    )
    assert_frame_equal(found.drop("responses"), expected.drop("responses"))


def test_errors_takes_bands_as_conclusions_and_gives_no_ratio_for_a_lone_score():
    frame = scores(10, 300)
    frame[0, "response"] = 0.0
    result = errors(load(frame, scale="-10..10", condition="none"))
    same, different = by_truth(frame)
    rates = result.tables["rates"].filter(error="false_positive", inconclusives="dropped")
    assert rates["strength", "k"].rows() == [("definitive", 0), ("any", (different > 0).sum())]
    assert rates["upper"].is_null().to_list() == [True, False]
    assert "definitive" not in repr(result)
    ratios = dict(result.tables["conclusions"]["conclusion", "likelihood_ratio"].rows())
    assert len(ratios) == 11
    assert ratios["0"] is None
    band, ratio = ratios.popitem()
    in_band = result.tables["counts"].filter(conclusion=band)["trials"].sum()
    least = frame["response"].top_k(in_band).min()
    assert band == f"{least:.4g} to 10"
    assert ratio == pytest.approx((same >= least).mean() / (different >= least).mean())


def test_nobody_passes_on_definitive_errors_that_no_score_could_be():
    study = load(scores(3, 100), scale="-10..10", condition="none")
    with pytest.raises(InputError) as refused:
        measures(study, pass_mark=0.1, pass_measure="definitive_false_positive")
    assert refused.value.option == "pass_measure"


def test_an_infinite_score_on_the_wrong_side_is_a_definitive_error():
    frame = scores(10, 30)
    frame[1, "response"] = np.inf
    result = errors(load(frame, scale="-10..10", condition="none"))
    assert "with 1 of 150 (0.67%) definitive" in result.findings[0]


def test_the_shared_files(shared):
    many = load(shared / "mistakes/many_scores.csv")
    assert measures(many).tables["examiners"]["auc"][0] == pytest.approx(0.8983, abs=5e-5)
    infinite = load(shared / "mistakes/infinite_log_ratios.csv", scale="-10..10")
    assert measures(infinite).tables["examiners"]["auc"][0] == pytest.approx(8 / 9)
