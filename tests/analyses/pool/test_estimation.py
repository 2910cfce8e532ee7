import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import peritus
from peritus.analyses.demo import simulated_estimation
from peritus.cli.main import run
from peritus.estimation.pooling import FIXED_RULES, Crowd
from peritus.render.view import view_of
from tests.drawn import forest_rows, key_names, points, row_names, same_points
from tests.published import load_published, options_for
from tests.refusals import refused

QUICK = [*FIXED_RULES, "anchored"]
TRIALS = simulated_estimation().select("examiner", "group", "item", "truth", "response")


def pool(frame, methods=QUICK, **options):
    return peritus.pool(peritus.load(frame, scale="0..100"), methods=methods, **options)


def by_method(result, column="absolute_error"):
    return dict(result.tables["accuracy"].select("method", column).rows())


def codes(result):
    return {caution.code for caution in result.cautions}


def knowing(count):
    return TRIALS.with_columns(truth=pl.when(pl.col("item").rank("dense") <= count).then("truth"))


@pytest.mark.parametrize(
    ("where", "mean", "median"),
    [
        ((), 18.645, 15.713),
        ("HandwritingExpert=HW Expert", 16.806, 16.124),
        ("Condition=US HW Expert", 16.643, 16.360),
    ],
)
def test_the_papers_crowds(shared, where, mean, median):
    result = peritus.pool(load_published(shared, "martire2018.csv", where=where), methods="mean")
    assert by_method(result) == pytest.approx({"mean": mean, "median": median}, abs=5e-4)
    figure_6 = result.tables["groups"].filter(pl.col("group").is_null())
    assert figure_6.filter(method="best examiner")["absolute_error"][0] >= 18.508 - 5e-4


def test_the_papers_model_and_its_narrow_spread(shared):
    result = peritus.pool(load_published(shared, "martire2018.csv"), priors="paper")
    errors = by_method(result)
    assert errors["hierarchical"] == pytest.approx(14.7, abs=0.1)
    assert errors["extremized"] == pytest.approx(13.8, abs=0.05)
    assert errors["anchored"] <= 14.0 and by_method(result, "coverage")["anchored"] >= 0.88
    model = result.tables["items"].filter(method="hierarchical")
    assert model["lower"].null_count() == model["upper"].null_count() == 60
    assert by_method(result, "consensus_coverage")["hierarchical"] == pytest.approx(26 / 60, abs=3 / 60)
    assert "consensus_spread" in codes(result) and result.tables["diagnostics"]["rhat"].max() <= 1.01


@pytest.mark.parametrize("keep", [pl.col("true") < 30, pl.col("true") > 70])
def test_anchoring_beats_the_median_on_rare_or_common_features_alone(shared, keep):
    frame = pl.read_csv(shared / "data" / "martire2018.csv", null_values="NA", infer_schema_length=None)
    errors = by_method(
        peritus.pool(
            peritus.load(frame.filter(keep), **options_for(shared, "martire2018.csv")), methods=QUICK
        )
    )
    assert errors["anchored"] < errors["median"]


@pytest.mark.parametrize(
    ("name", "column", "published"),
    [
        ("coins_symmetric.csv", "absolute_error", [6.0, 6.5, 6.5, 11.6]),
        ("knowledge_1.csv", "rms_error", [31.9, 28.6, 24.3, 20.4]),
        ("knowledge_3.csv", "rms_error", [42.8, 43.5, 40.8, 41.5]),
    ],
)
def test_anchoring_keeps_up_with_the_best_fixed_rule(shared, name, column, published):
    study = load_published(shared, name)
    errors = by_method(peritus.pool(study, methods=QUICK), column)
    assert errors["anchored"] <= 1.03 * min(errors[rule] for rule in FIXED_RULES)
    # The published figures keep the judges who give one answer throughout.
    rules = Crowd.of(study.examiner.codes, study.item.codes, study.response).fixed_rules.values()
    truth = study.truth[np.unique(study.item.codes, return_index=True)[1]]
    power = 2 if study.has_outcomes else 1
    everyone = [100 * np.mean(np.abs(rule - truth) ** power) ** (1 / power) for rule in rules]
    assert everyone == pytest.approx(published, abs=0.05)


def test_changing_one_truth_changes_nothing_estimated_for_that_item():
    changed = TRIALS.with_columns(truth=pl.when(item="feature-07").then(99.0).otherwise("truth"))
    before, after = (pool(frame).tables["items"].drop("truth") for frame in (TRIALS, changed))
    assert before.filter(item="feature-07").equals(after.filter(item="feature-07"))
    assert not before.equals(after)


def test_row_order_scale_and_names_change_nothing():
    expected = pool(TRIALS).tables["items"]
    assert pool(TRIALS.reverse()).tables["items"].equals(expected)
    shares = TRIALS.with_columns(pl.col("truth", "response") / 100, pl.col("examiner").str.reverse())
    items = peritus.pool(peritus.load(shares), methods=QUICK).tables["items"]
    for column in ("estimate", "lower", "upper"):
        np.testing.assert_allclose(100 * items[column].to_numpy(), expected[column].to_numpy(), rtol=1e-6)


def test_the_headline_is_anchored_with_enough_truths_and_otherwise_the_median():
    enough, few = (pool(knowing(count), methods=None, draws=20) for count in (8, 7))
    headline = enough.tables["headline"]
    assert set(headline["method"]) == {"anchored"} and headline["lower"].null_count() == 0
    assert set(enough.tables["accuracy"]["items"]) == {8} and "few_anchors" in codes(enough)
    assert set(few.tables["headline"]["method"]) == {"median"} and "no_anchors" in codes(few)
    assert few.tables["items"]["lower"].is_null().all()


def test_items_unlike_the_anchors_are_pointed_out_and_get_wider_intervals():
    result = pool(TRIALS.with_columns(truth=pl.when(pl.col("truth") < 35).then("truth")))
    widths = (
        result.tables["headline"]
        .group_by(pl.col("truth").is_null())
        .agg(width=(pl.col("upper") - pl.col("lower")).mean())
    )
    assert "beyond_the_anchors" in codes(result) and widths.sort("truth")["width"].is_sorted()


def test_a_group_pooled_alone_is_the_same_as_choosing_it():
    options = {"methods": None, "draws": 20}
    groups = pool(TRIALS, model_groups=True, **options).tables["groups"].filter(group="expert")
    alone = pool(TRIALS.filter(group="expert"), **options).tables["groups"]
    assert "hierarchical" in alone["method"] and groups.drop("group").equals(alone.drop("group"))


@pytest.mark.parametrize(
    "frame",
    [
        TRIALS,
        TRIALS.drop("truth"),
        knowing(1),
        TRIALS.filter(examiner="E01"),
        TRIALS.filter(item="feature-01"),
        TRIALS.with_columns(truth=(pl.col("truth") > 50).cast(int)),
    ],
    ids=["whole", "no truth", "one truth", "one examiner", "one item", "outcomes"],
)
def test_every_shape_of_study_gives_estimates_and_a_view(frame):
    result = pool(frame, methods=None, draws=20)
    assert result.tables["headline"]["estimate"].is_between(0, 100).sum() == frame["item"].n_unique()
    json.dumps(result.to_dict(), allow_nan=False)
    assert "Pooled estimates" in repr(result)
    for block in view_of(result).blocks:
        if hasattr(block, "draw"):
            assert len(points(result.plot(block.name).axes[0]))
        else:
            assert block.rows().width > 1


def test_the_figures_show_the_tables():
    result = pool(TRIALS)
    tables = result.tables
    errors = points(result.plot("accuracy").axes[0])[:, 0]
    assert errors == pytest.approx(tables["groups"]["absolute_error"].to_numpy())
    for axes, method in zip(result.plot("truth").axes, ("median", "mean", "anchored"), strict=True):
        assert same_points(points(axes), tables["items"].filter(method=method)["truth", "estimate"])
    (axes,), rows = result.plot("items").axes, tables["headline"].sort("estimate")
    assert row_names(axes) == rows["item"].to_list()
    assert points(axes, "x")[:, 0] == pytest.approx(rows["truth"].to_numpy())
    axes.lines[-1].remove()
    assert forest_rows(axes) == pytest.approx(rows["estimate", "lower", "upper"].to_numpy())


def test_further_factors_change_no_estimate_and_groups_have_the_design_s_names():
    number = pl.col("item").rank("dense")
    frame = TRIALS.with_columns(lab=pl.col("group").rank("dense"), aid=number % 2, method=number // 2 % 2)
    plain, result = (
        peritus.pool(peritus.load(frame, scale="0..100", factors=factors), methods="mean")
        for factors in ("lab", "lab,aid,method")
    )
    assert result.to_dict()["tables"] == plain.to_dict()["tables"]
    assert key_names(result.plot("accuracy"))[:3] == ["All examiners", "lab 1", "lab 2"]
    assert "for lab 1" in result.findings[-1]


def test_truths_of_0_and_1_per_cent_are_not_outcomes():
    rare = TRIALS.with_columns(truth=(pl.col("truth") > 50).cast(int))
    study = replace(peritus.load(TRIALS, scale="0..100"), truth=rare["truth"].cast(float).to_numpy())
    assert peritus.pool(study, methods="mean").plot("accuracy").axes[0].get_xlabel() == "Mean absolute error"


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (TRIALS, {"methods": "mode"}, "--methods must be one of"),
        (TRIALS, {"level": 95}, "write 0.95"),
        (TRIALS, {"priors": "flat"}, "--priors"),
        (knowing(3), {}, "at least 8 items"),
        (TRIALS.drop("item"), {}, "--item"),
    ],
)
def test_bad_input_is_refused(frame, options, message):
    with refused(message):
        pool(frame, **options)


def test_the_command_pools_a_subset_of_examiners(tmp_path, capsys):
    TRIALS.write_csv(tmp_path / "trials.csv")
    assert (
        run(["pool", str(tmp_path / "trials.csv"), "--where", "group=expert", "--methods", "mean", "--json"])
        == 0
    )
    first = json.loads(capsys.readouterr().out)["tables"]["items"][0]
    assert first["estimate"] == pytest.approx(
        TRIALS.filter(group="expert", item=first["item"])["response"].mean()
    )


def test_quick_samples_nothing_and_the_settings_give_the_result_again():
    result = pool(knowing(3), methods="quick")
    assert set(result.tables["items"]["method"]) == set(FIXED_RULES) and result.draws is None
    assert pool(knowing(3), **result.options).to_dict() == result.to_dict()


def test_outcomes_get_the_hierarchical_model_only_when_it_is_named():
    outcomes = TRIALS.with_columns(truth=(pl.col("truth") > 50).cast(int))
    default, named = (pool(outcomes, methods=methods, draws=20) for methods in (None, "hierarchical"))
    assert list(by_method(default)) == QUICK and "no_hierarchical" in codes(default)
    assert "hierarchical" in by_method(named)


def test_findings_claim_no_more_than_was_worked_out():
    assert "best fixed rule" in " ".join(pool(TRIALS).findings)
    said = " ".join(pool(knowing(10), methods="anchored").findings)
    assert "best fixed rule" not in said  # only the median was tried
    assert "shared" not in said  # ten anchors are too few to split the error


def test_extremizing_is_credited_only_where_it_was_used():
    geometric, extremized = (pool(TRIALS, methods=[name]) for name in ("geometric", "extremized"))
    assert "Neyman" not in " ".join(geometric.methods + geometric.references)
    assert "Neyman" in " ".join(extremized.methods) and "Neyman" in " ".join(extremized.references)
