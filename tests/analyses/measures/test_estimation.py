import numpy as np
import polars as pl
import pytest

import peritus
from tests.refusals import refused
from tests.trials import the_row


def estimates(responses, truths):
    rows = [
        (f"E{examiner}", f"I{item}", response, truths[item])
        for examiner, answers in enumerate(responses)
        for item, response in enumerate(answers)
    ]
    schema = {"examiner": pl.String, "item": pl.String, "response": pl.Float64, "truth": pl.Float64}
    return pl.DataFrame(rows, schema=schema, orient="row")


PERCENTS = estimates([[0, 40, 100], [20, 70, None], [30, 30, 30]], [10, 50, 90])


def test_errors_by_hand():
    tables = peritus.measures(peritus.load(PERCENTS, scale=(0, 100))).tables
    assert tables["examiners"]["absolute_error"].to_list() == pytest.approx([10, 15, 100 / 3])
    group = the_row(tables["groups"], measure="absolute_error")
    assert (group["estimate"], group["pooled"]) == pytest.approx(((10 + 15 + 100 / 3) / 3, 160 / 8))
    best = the_row(tables["constant_guess"], rule="best")
    assert (best["guess"], best["examiners_better"]) == (50, 2)
    assert best["constant_error"] == pytest.approx((80 / 3 + 20 + 80 / 3) / 3)
    assert tables["bands"]["absolute_error"].to_list() == pytest.approx([40 / 3, 50 / 3, 35])
    assert tables["items"]["mean_response"].to_list() == pytest.approx([50 / 3, 140 / 3, 65])


def test_percent_or_proportion_is_the_same_analysis():
    percents = peritus.measures(peritus.load(PERCENTS, scale=(0, 100))).tables["groups"]
    shares = peritus.measures(peritus.load(PERCENTS.with_columns(pl.col(pl.Float64) / 100), scale=(0, 1)))
    columns = ["estimate", "lower", "upper"]
    np.testing.assert_allclose(
        shares.tables["groups"][columns].to_numpy() * 100, percents[columns].to_numpy()
    )


def test_outcomes_add_brier_and_log_scores():
    study = peritus.load(estimates([[80, 40], [0, 0]], [1, 0]), scale=(0, 100), kind="estimation")
    examiners = peritus.measures(study).tables["examiners"]
    assert examiners["absolute_error"].to_list() == pytest.approx([30, 50])
    assert examiners["brier"].to_list() == pytest.approx([0.1, 0.5])
    assert examiners["log_score"].to_list() == pytest.approx([-np.log(0.8 * 0.6) / 2, -np.log(0.01) / 2])


def test_no_truth_points_to_pool():
    with refused("peritus pool"):
        peritus.measures(peritus.load(PERCENTS.drop("truth"), scale=(0, 100), kind="estimation"))
