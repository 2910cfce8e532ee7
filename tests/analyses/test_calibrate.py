import json
import re

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import peritus
from peritus.cli.main import run
from peritus.render.view import view_of
from tests.drawn import key_names, points, row_names, same_points
from tests.published import load_published
from tests.refusals import refused
from validation.calibrate import CONTRASTS, agreement, contrast_limits
from validation.calibrate_studies import answers


def trials(delta=(0.5, 0.6, 0.7, 1, 1.8, 1.9), items=30, tau=150.0):
    """Simulated, in per cent. The first half of the examiners are group a."""
    rng, count = np.random.default_rng(0), len(delta)
    truth = np.linspace(0.04, 0.96, items).round(3)
    response = answers(rng, np.array(delta, dtype=float), np.full(count, 0.5), np.full(count, tau), truth)
    examiner = np.arange(count).repeat(items)
    return pl.DataFrame(
        {
            "examiner": [f"e{code}" for code in examiner],
            "group": np.where(examiner < count / 2, "a", "b"),
            "item": np.tile(np.arange(items), count),
            "truth": np.tile(truth * 100, count).round(1),
            "response": (response.ravel() * 100).round(),
        }
    )


def fit(frame, scale=(0, 100), load=None, **options):
    return peritus.calibrate(
        peritus.load(frame, kind="estimation", scale=scale, **load or {}), **{"draws": 50} | options
    )


def codes(result):
    return {caution.code for caution in result.cautions}


def shows_everything(result):
    for block in view_of(result).blocks:
        if hasattr(block, "rows"):
            assert block.rows().width > 1
        else:
            assert result.plot(block.name).axes[0].has_data()
    json.dumps(result.to_dict(), allow_nan=False)


@pytest.fixture(scope="module")
def simulated():
    return fit(trials(), draws=None)


def test_the_papers_priors_give_what_jags_gives(shared):
    result = peritus.calibrate(load_published(shared, "martire2018.csv"), priors="paper")
    reference = pl.read_csv(shared / "reference" / "martire_calibration_jags.csv")
    z = agreement(result.draws, result.tables["diagnostics"], reference)
    # Of 282 standard normals, the largest passes 4.5 once in 500 times.
    assert len(z) == 282
    assert np.abs(z).max() < 4.5
    for key, limits in CONTRASTS.items():
        assert contrast_limits(result, *key) == pytest.approx(limits, abs=0.1)
    assert "not_converged" not in codes(result)
    assert {"single_answer", "shared_error"} <= codes(result)


def test_the_default_priors_keep_the_papers_conclusions(shared):
    result = peritus.calibrate(load_published(shared, "martire2018.csv"))
    assert all(contrast_limits(result, *key)[1] < 0 for key in CONTRASTS)
    assert "not_converged" not in codes(result)


def test_overconfidence_is_found_by_default_and_not_under_the_papers_priors(simulated):
    examiners = simulated.tables["examiners"]
    width = (examiners["delta_upper"] - examiners["delta_lower"]).to_numpy()
    # An interval's width is four standard errors.
    assert (np.abs(examiners["delta"].to_numpy() - [0.5, 0.6, 0.7, 1, 1.8, 1.9]) < width).all()
    assert (examiners["delta_lower"][-2:] > 1).all()
    assert not codes(simulated)
    paper = fit(trials(), priors="paper")
    assert paper.tables["examiners"]["delta_upper"].max() <= 1
    assert "slope_at_its_limit" in codes(paper)


def test_everything_reported_has_converged(simulated):
    diagnostics = simulated.tables["diagnostics"]
    assert {"delta[e0]", "precision[e5]", "calibration_contrast[a − b]"} <= set(diagnostics["parameter"])
    assert diagnostics["rhat"].max() <= 1.01
    assert diagnostics["ess"].min() >= 400


def test_a_population_is_less_certain_than_these_examiners(simulated):
    contrasts = simulated.tables["contrasts"]
    assert contrasts.select("first", "second", "measure").rows() == [
        ("a", "b", "calibration"),
        ("a", "b", "precision"),
    ]
    assert (contrasts["population_lower"] < contrasts["lower"]).all()
    assert (contrasts["population_upper"] > contrasts["upper"]).all()
    shows_everything(simulated)


def test_the_figures_show_the_tables(simulated):
    tables, examiners = simulated.tables, simulated.tables["examiners"]

    def drawn(name):
        return points(simulated.plot(name).axes[0])

    assert same_points(drawn("split"), examiners["calibration", "precision"])
    assert same_points(drawn("accuracy")[:, :1], examiners[["absolute_error"]])
    assert same_points(drawn("error_by_truth")[:, 1:], tables["error_by_truth"][["estimate"]])
    assert same_points(drawn("check"), tables["responses"]["response", "predicted"])
    bars = simulated.plot("check").axes[0].patches
    assert [bar.get_height() for bar in bars] == tables["responses"]["observed"].to_list()
    for axes in simulated.plot("examples").axes:
        who = axes.get_title("left").split(":")[0]
        curve, answered = (tables[name].filter(examiner=who) for name in ("example_curves", "example_trials"))
        assert same_points(axes.lines[0].get_xydata(), curve["truth", "estimate"])
        assert same_points(points(axes), answered["truth", "response"])
    for axes, group in zip(simulated.plot("curves").axes, "ab", strict=True):
        rows = examiners.filter(group=group).sort("tau")["delta", "criterion"].rows()
        for line, (delta, c) in zip(axes.collections[0].get_segments(), rows, strict=True):
            x, y = line.T
            assert y == pytest.approx(100 / (1 + ((100 - x) / x) ** delta * (1 - c) / c))


@pytest.mark.parametrize(("third", "key"), [("lens", "lens"), ("measure", "factor_3")])
def test_three_factors_give_what_one_factor_of_their_cells_gives(third, key):
    yes_or_no = {0: "no", 1: "yes"}
    frame = trials(items=24).with_columns(
        (pl.col("item") // 2 % 2).replace_strict(yes_or_no).alias(third),
        aid=(pl.col("item") % 2).replace_strict(yes_or_no),
        group=pl.col("group").replace({"a": "lab", "b": "lay"}),
    )
    result = fit(frame, load={"factors": ["group", "aid", third]})
    joined = fit(frame.with_columns(group=pl.concat_str("group", "aid", third)), load={"confirm": "within"})
    for name in ("examiners", "groups", "error_by_truth", "example_curves"):
        table = result.tables[name].with_columns(group=pl.concat_str("group", "condition", key))
        assert_frame_equal(table.drop("condition", key), joined.tables[name])
    names = [f"{g} ({a}, {t})" for g in ("lab", "lay") for a in ("no", "yes") for t in ("no", "yes")]
    shown = {block.title: block.rows() for block in view_of(result).blocks if hasattr(block, "rows")}
    assert set(shown["Groups"][f"group (aid, {third})"]) == set(names)
    assert key_names(result.plot("split")) == row_names(result.plot("accuracy").axes[0]) == names
    means = dict(zip(names, result.tables["groups"].filter(measure="precision")["estimate"], strict=True))
    contrasts = result.tables["contrasts"].with_columns(shown["Differences between groups"]["Comparison"])
    simple = contrasts.filter(pl.col("contrast") != "interaction", measure="precision")
    assert len(simple) == 12 and result.tables["diagnostics"]["parameter"].is_unique().all()
    for name, estimate in simple["Comparison", "estimate"].rows():
        first, second = (re.sub(r"(\w+) − (\w+)", side, name) for side in (r"\1", r"\2"))
        assert estimate == pytest.approx(means[first] - means[second], abs=1e-5)


def test_scores_are_sums_of_squares_scaled_to_all_the_items():
    frame = trials().filter((pl.col("examiner") != "e2") | (pl.col("item") % 3 == 0))
    result = fit(frame)
    truth, response = frame.filter(examiner="e2").select("truth", "response").to_numpy().T / 100
    delta, criterion = (result.draws[name].pooled[:, 2:3] for name in ("delta", "criterion"))
    mu = 1 / (1 + ((1 - truth) / truth) ** delta * (1 - criterion) / criterion)
    row = result.tables["examiners"].row(2, named=True)
    assert row["calibration"] == pytest.approx(3 * ((mu - truth) ** 2).sum(axis=1).mean(), rel=1e-5)
    assert row["precision"] == pytest.approx(3 * ((mu - response) ** 2).sum(axis=1).mean(), rel=1e-5)


def test_row_order_jobs_names_and_units_change_nothing():
    frame = trials()
    one = fit(frame, jobs=1)
    assert (
        fit(frame.sample(fraction=1, shuffle=True, seed=1), jobs=3).to_dict()["tables"]
        == one.to_dict()["tables"]
    )
    renamed = frame.with_columns(pl.col("examiner").replace("e0", "z"), pl.col("truth", "response") / 100)
    other = fit(renamed, scale=(0, 1)).tables["examiners"]
    assert_frame_equal(
        *(
            table.drop("examiner", "absolute_error").sort("delta")
            for table in (one.tables["examiners"], other)
        )
    )


def test_too_few_draws_is_urgent():
    first = fit(trials()).cautions[0]
    assert (first.code, first.urgent) == ("not_converged", True)


@pytest.mark.parametrize("priors", ["default", "paper"])
def test_one_examiner_without_groups_or_items(priors):
    result = fit(trials().filter(examiner="e1").drop("group", "item"), priors=priors, draws=None)
    assert result.tables["examiners"].select("examiner", "group").rows() == [("e1", "all")]
    assert result.tables["examiners"]["delta"][0] == pytest.approx(0.6, abs=0.2)  # Four standard errors.
    assert result.tables["contrasts"].is_empty()
    assert result.tables["groups"]["population_lower"].is_null().all()
    assert "not_converged" not in codes(result)
    shows_everything(result)


def test_an_examiner_who_is_exactly_right():
    exact = pl.when(examiner="e3").then("truth").otherwise("response").alias("response")
    result = fit(trials().with_columns(exact), draws=None)
    assert result.tables["examiners"].select("delta", "criterion").row(3) == pytest.approx((1, 0.5), abs=1e-4)
    assert "not_converged" not in codes(result)


def test_examiners_under_several_groups_and_conditions():
    frame = trials(delta=[0.5, 0.6, 0.7, 0.8] * 2, items=10).with_columns(
        number=pl.col("examiner").str.slice(1).cast(int)
    )
    frame = frame.with_columns(examiner=pl.col("number") // 2, stage=pl.format("s{}", pl.col("number") % 2))
    result = fit(frame.drop("number"), load={"condition": "stage"})
    assert result.tables["examiners"].select("examiner", "group", "condition").n_unique() == 8
    assert set(result.tables["contrasts"]["contrast"]) == {"group", "condition", "interaction"}
    assert {"several_curves", "few_trials"} <= codes(result)


def test_truths_that_are_unknown_or_at_an_end_are_left_out_and_said_to_be():
    item = pl.col("item")
    truth = pl.when(item == 0).then(0).when(item == 29).then(100).when(item != 5).then("truth").alias("truth")
    result = fit(trials().with_columns(truth))
    assert {"truth_at_an_end", "unknown_truth"} <= codes(result)
    assert result.tables["examiners"].equals(
        fit(trials().filter(~item.is_in([0, 5, 29]))).tables["examiners"]
    )


def test_forecasts_of_events_get_the_parts_of_the_brier_score():
    frame = pl.DataFrame(
        {"examiner": list("AAAABBBB"), "item": [1, 2, 3, 4] * 2, "truth": [0, 1, 0, 1] * 2}
    ).with_columns(group="examiner", response=pl.Series([10, 40, 60, 90, 50, 50, 50, 50]))
    result = fit(frame)
    parts = result.tables["examiners"].select("brier", "calibration", "resolution", "uncertainty").to_numpy()
    assert parts == pytest.approx(np.array([[0.185, 0.06, 0.125, 0.25], [0.25, 0, 0, 0.25]]))
    assert result.tables["reliability"].filter(group="B").select("forecast", "trials", "estimate").rows() == [
        (50, 4, 50)
    ]
    assert result.tables["contrasts"]["estimate"].to_list() == pytest.approx([-0.065])
    assert same_points(points(result.plot().axes[0]), result.tables["reliability"]["forecast", "estimate"])
    assert result.draws is None and result.tables["diagnostics"].is_empty()
    shows_everything(result)


@pytest.mark.parametrize(
    ("change", "options", "flag"),
    [
        ({"truth": pl.lit(30.0)}, {}, "--truth"),
        ({"response": pl.lit(50)}, {}, "--response"),
        ({}, {"priors": "flat"}, "--priors"),
        ({}, {"show": "e1,nobody"}, '--show names "nobody"'),
        ({}, {"level": 95}, "--level"),
    ],
)
def test_what_cannot_be_fitted_is_explained(change, options, flag):
    with refused(flag):
        fit(trials().with_columns(**change), **options)


def test_the_command_prints_json_and_saves_draws(tmp_path, capfd):
    trials().write_csv(source := tmp_path / "trials.csv")
    flags = ["--draws", "20", "--show", "e4,e1", "--json", "--save-draws"]
    assert run(["calibrate", str(source), *flags, str(tmp_path / "draws.nc")]) == 0
    printed = json.loads(capfd.readouterr().out)
    assert printed["tables"]["example_trials"][0]["examiner"] == "e4"
    assert (tmp_path / "draws.nc").read_bytes().startswith(b"\x89HDF")
    assert run(["calibrate", str(source), *flags, str(source)]) == 2


def test_a_misfit_names_the_part_of_the_scale_that_it_counts():
    frame = trials().with_columns(
        pl.when(pl.col("item") % 3 == 0).then(3.0).otherwise("response").alias("response")
    )
    outer = ((frame["response"] < 5) | (frame["response"] >= 95)).mean()
    (message,) = (each.message for each in fit(frame).cautions if each.code == "model_misfit")
    assert f"{outer:.1%} of answers were in the lowest or highest twentieth of the scale" in message


def test_nothing_is_claimed_for_items_that_the_file_does_not_name():
    result = fit(trials().drop("item"))
    assert "no_items" in codes(result)
    assert "examiners and items" not in " ".join(result.findings + result.methods)
