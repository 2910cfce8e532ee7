import json
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import peritus
from peritus.analyses.bayes_factor import BayesFactorOptions
from peritus.analyses.bayes_factor.inputs import inputs_of
from peritus.analyses.bayes_factor.models import plan_of
from peritus.analyses.bayes_factor.wording import written
from peritus.analyses.demo import simulated_comparison, simulated_estimation
from peritus.cli.main import run
from tests.drawn import forest_rows, row_names
from tests.mixed_tables import WANDERER, noise, unbalanced
from tests.published import arguments_for, load_published
from tests.refusals import refused
from validation.bayes_factor_prior import Case, denials, log_bayes_factor

ROWS = unbalanced()


def logs(result):
    return dict(result.tables["models"].select("model", "log_bayes_factor").rows())


def codes(result):
    return {caution.code for caution in result.cautions}


def baseline(result):
    return result.tables["baseline"].row(0, named=True)


def test_the_papers_models(shared, capsys):
    flags = ["--fixed", "HandwritingExpert,US", "--random", "Participant,Feature", "--json"]
    assert run(["bayes-factor", *arguments_for(shared, "martire2018.csv"), *flags]) == 0
    tables = json.loads(capsys.readouterr().out)["tables"]
    both = "HandwritingExpert + US"
    expected = {"HandwritingExpert": 39.20, "US": 1.880, both: 87.31, f"{both} + HandwritingExpert:US": 75.78}
    assert {row["model"]: row["bayes_factor"] for row in tables["models"]} == pytest.approx(
        expected, rel=1e-3
    )
    assert max(row["error"] for row in tables["models"]) < 1e-3
    assert tables["baseline"][0]["log_bayes_factor"] == pytest.approx(273.44197, abs=1e-3)
    matched = [(39.20 + 87.31) / (1 + 1.880), (1.880 + 87.31) / (1 + 39.20), 75.78 / 87.31]
    assert [row["bayes_factor"] for row in tables["terms"]] == pytest.approx(matched, rel=2e-3)


def test_the_default_adds_group_by_item_to_the_papers_random_terms(shared):
    study = load_published(shared, "martire2018.csv")
    default, paper = peritus.bayes_factor(study), peritus.bayes_factor(study, random="examiner,item")
    assert np.exp(logs(paper)["Condition"]) == pytest.approx(301.8, rel=1e-3)
    assert baseline(default)["model"] == "Participant + Feature + Condition:Feature"
    assert logs(default)["Condition"] < logs(paper)["Condition"]
    assert "no_random_slope" in codes(paper) - codes(default)


def test_the_default_prior_lets_random_terms_be_small(shared):
    # Orientation has t = 4.5 over examiners and 4.0 over items.
    study = peritus.load(shared / "data" / "simulated_factorial.csv", scale="1..6", where="session=1")
    default, wide = (peritus.bayes_factor(study, fixed="orientation", random_scale=r) for r in (None, 1))
    assert np.exp(logs(default)["orientation"]) > 30
    assert np.exp(logs(wide)["orientation"]) == pytest.approx(0.63, abs=0.005)
    assert "0.02 for random terms" in default.methods[1]
    assert "wide_random_prior" in codes(wide) - codes(default)


def test_real_effects_are_not_denied_and_null_ones_not_affirmed():
    case = Case("comparison", "crossed", 6, 100, 0.7)
    found = pl.DataFrame(denials(case, 20)).filter(test="The same outcome")
    assert (found["default"] > 0).all() and (found["wide"] < 0).sum() > len(found) / 2 > 1
    assert max(log_bayes_factor(study) for study in case.studies(20, 0.0, 0.35)) < np.log(10)


def test_the_bayes_factor_does_not_wander():
    first, again = (
        peritus.bayes_factor(rows, outcome="y", fixed="group", random="person,item")
        for rows in (WANDERER, WANDERER.reverse())
    )
    assert f"{first.tables['models']['bayes_factor'][0]:.3f}" == "1.778"
    assert first.to_dict()["tables"] == again.to_dict()["tables"]


# log Bayes factors against the intercept, and their standard errors, from BayesFactor 0.9.12's lmBF.
@pytest.mark.parametrize(
    ("options", "witnessed"),
    [
        (
            {"fixed": "A,B", "random": "person,item"},
            {"A": (72.2056, 0.0063), "A + B + A:B": (72.1188, 0.0140)},
        ),
        (
            {"covariates": "x,z", "random": "person,item"},
            {"x": (71.8820, 0.0308), "x + z": (72.3615, 0.0064)},
        ),
        ({"fixed": "A", "random": "person,item,A:item"}, {"A": (72.3776, 0.0072)}),
        ({"fixed": "A", "random": "person,item", "random_scale": 0.02}, {"A": (66.2036, 0.0091)}),
        (
            {"fixed": "A", "covariates": "x,z", "random": "none"},
            {
                "x": (3.29398, 0.00012),
                "x + z": (1.92742, 4e-5),
                "A": (4.36159, 0.00024),
                "A + x": (11.1563, 0.0077),
            },
        ),
        (
            {"fixed": "A", "covariates": "x", "random": "person,item"}
            | {"fixed_scale": 1, "random_scale": 0.5, "covariate_scale": 0.7},
            {"A + x": (75.8842, 0.0103)},
        ),
    ],
)
def test_interactions_covariates_and_scales_agree_with_r(options, witnessed):
    result = peritus.bayes_factor(ROWS, outcome="y", **options)
    for model, (expected, error) in witnessed.items():
        assert logs(result)[model] + baseline(result)["log_bayes_factor"] == pytest.approx(
            expected, abs=4 * error + 4e-4
        )


def test_sensitivity_is_the_analysis_at_another_scale():
    options = {"outcome": "y", "fixed": "A", "random": "person,item"}
    row = peritus.bayes_factor(ROWS, **options).tables["sensitivity"].row(-1, named=True)
    wider = peritus.bayes_factor(ROWS, fixed_scale=row["fixed_scale"], **options)
    assert row["log_bayes_factor"] == pytest.approx(logs(wider)["A"], abs=row["error"] + 1e-3)


@settings(max_examples=5)
@given(st.permutations(range(30)), st.sampled_from([-3.0, 1e-9, 1e200]))
def test_names_and_units_change_nothing(names, unit):
    changed = ROWS.with_columns(
        pl.col("person").replace(list(range(30)), names), 7 - pl.col("A"), (pl.col("y", "x") + 5) * unit
    )
    options = {"outcome": "y", "fixed": "A", "covariates": "x", "random": "person"}
    assert logs(peritus.bayes_factor(changed, **options)) == pytest.approx(
        logs(peritus.bayes_factor(ROWS, **options)), abs=1e-3
    )


def test_a_bayes_factor_too_large_for_a_float_keeps_its_logarithm():
    rows = unbalanced(60, 20).with_columns(pl.col("y") + 20 * pl.col("B"))
    result = peritus.bayes_factor(rows, outcome="y", fixed="B", random="person,item")
    assert result.tables["models"]["bayes_factor"][0] is None
    assert logs(result)["B"] > 710 and "overflow" in codes(result)
    assert written(logs(result)["B"]) in repr(result)
    assert forest_rows(result.plot().axes[0])[0, 0] == pytest.approx(logs(result)["B"] / np.log(10))


def test_numbers_are_written_to_three_figures():
    values = [np.log(39.2), np.log(999.9), np.log(0.04), np.log(9.999e6), 1000 * np.log(10) + np.log(2.5)]
    assert [written(value) for value in values] == ["39.2", "1,000", "0.0400", "1.00e+7", "2.50e+1000"]


def test_accuracy_gives_half_credit_and_leaves_out_no_value():
    frame = simulated_comparison().select("examiner", "group", "item", "truth")
    answers = np.array(["no", "unsure", "yes", "unfit"])[
        (np.abs(noise(np.arange(len(frame)), 1)) * 9).astype(int) % 4
    ]
    frame = frame.with_columns(response=answers)
    right = (pl.col("response") == "yes") == (pl.col("truth") == "same")
    by_hand = frame.filter(pl.col("response") != "unfit").with_columns(
        y=pl.when(pl.col("response") == "unsure").then(0.5).otherwise(right.cast(float))
    )
    study = peritus.load(frame, scale="no,unsure,yes", no_value="unfit")
    assert logs(peritus.bayes_factor(study)) == pytest.approx(
        logs(peritus.bayes_factor(by_hand, outcome="y"))
    )


def test_an_effect_within_examiners_may_differ_between_them():
    roles = {"examiner": "person", "group": "A", "condition": "B"}
    plan = plan_of(inputs_of(ROWS, BayesFactorOptions(outcome="y", **roles)))
    assert list(plan.random) == ["person", "item", "B:person", "A:item", "B:item", "A:B:item"]
    assert [model.name for model in plan.models] == ["A", "B", "A + B", "A + B + A:B"]


def factorial():
    """Simulated. A is between examiners, B between items, and C within both."""
    examiner, item, c = np.indices((6, 4, 2)).reshape(3, -1)
    columns = {"examiner": examiner, "item": item, "A": examiner % 2, "B": item % 2, "C": c}
    response = 60 + 8 * c + 5 * noise(np.arange(len(c)), 1)
    return pl.DataFrame(columns | {"years": examiner**2, "truth": 40 + item, "response": response.round()})


def plan(data, **options):
    return plan_of(inputs_of(data, BayesFactorOptions(**options)))


def test_the_design_s_factors_and_covariates_are_tested_by_default():
    design = {"factors": "A,B,C", "covariates": "years"}
    study = peritus.load(factorial(), scale="0..100", **design)
    slopes = ["B:examiner", "C:examiner", "B:C:examiner", "A:item", "C:item", "A:C:item"]
    for each in (plan(study), plan(factorial(), **design), plan(factorial(), outcome="response", **design)):
        assert list(each.fixed) == ["A", "B", "C", "A:B", "A:C", "B:C", "A:B:C"]
        assert (each.covariates, len(each.models)) == (["years"], 2 * 19 - 1)
        assert (list(each.random), each.absent_slopes) == (["examiner", "item", *slopes], [])
    assert plan(study, covariates="none").covariates == plan(study, outcome="years").covariates == []


def test_slopes_that_the_default_leaves_out_are_named():
    study = peritus.load(factorial(), scale="0..100", condition="C")
    assert plan(study, fixed="A,B,C").absent_slopes == ["B:C:examiner", "A:C:item"]
    bits = {name: pl.int_range(pl.len()) // 2**at % 2 for at, name in enumerate("ABC")}
    within = (
        pl.concat([factorial()] * 16)
        .sort("examiner", "item")
        .with_columns(**bits, y=noise(np.arange(768), 2))
    )
    crowded = plan(within, outcome="y", factors="A,B,C", duplicates="keep")
    assert (len(crowded.random), len(crowded.absent_slopes)) == (10, 6)
    assert {f"{name}:{unit}" for name in "ABC" for unit in ("examiner", "item")} <= set(crowded.random)


def test_a_study_s_result_has_its_design_and_scale_and_the_values_of_its_table():
    study = peritus.load(factorial(), scale="0..100", factors="A,B,C")
    options = {"fixed": "C", "covariates": "years", "random": "examiner"}
    result = peritus.bayes_factor(study, **options)
    assert (repr(result.design), result.scale.top) == ("A (2) × B (2) × C (2), years", 100)
    errors = factorial().with_columns(y=(pl.col("response") - pl.col("truth")).abs())
    table = peritus.bayes_factor(errors, outcome="y", **options)
    assert table.design is table.scale is None
    assert logs(table) == pytest.approx(logs(result))


def test_the_figure_shows_each_model_and_its_range_over_the_priors():
    names = {"A": "orientation_of_item", "B": "level_of_training"}
    result = peritus.bayes_factor(ROWS.rename(names), outcome="y", fixed=names.values(), random="none")
    log = pl.col("log_bayes_factor") / np.log(10)
    ranges = result.tables["sensitivity"].group_by("model").agg(low=log.min(), high=log.max())
    rows = result.tables["models"].select("model", log).join(ranges, "model").sort(-pl.nth(1))
    (axes,) = result.plot().axes
    assert forest_rows(axes) == pytest.approx(rows.drop("model").to_numpy())
    assert row_names(axes) == [m.split(" + ")[-1].replace(":", "*") if ":" in m else m for m in rows["model"]]


def test_rows_with_a_gap_are_counted_and_left_out_of_every_model():
    gappy = ROWS.with_columns(x=pl.when(pl.col("person") > 0).then("x"))
    options = {"outcome": "y", "fixed": "A", "covariates": "x", "random": "person"}
    result = peritus.bayes_factor(gappy, **options)
    assert result.reading.left_out == {"no x": (ROWS["person"] == 0).sum()}
    assert logs(result) == logs(peritus.bayes_factor(gappy.drop_nulls(), **options))


def test_the_settings_give_the_result_again():
    frame = simulated_estimation()
    result = peritus.bayes_factor(frame)
    assert logs(peritus.bayes_factor(frame, **result.options)) == logs(result)
    assert "absolute error" in result.findings[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"random": "persen"}, 'no column "persen".*Did you mean "person"'),
        ({"fixed": "A", "random": "A"}, "both --fixed and --random"),
        ({"fixed": "none"}, "no groups to compare"),
        ({"fixed": "one"}, "in every trial"),
        ({"fixed": "z"}, "more than 200 combinations.*--covariates"),
        ({"fixed": "A,B,one,copy,x"}, "more than 255 models"),
        ({"fixed": "word"}, 'word is "NA".*--missing'),
        ({"covariates": "word"}, "row"),
        ({"covariates": "one"}, "never varies"),
        ({"covariates": "x,copy"}, "worked out from"),
        ({"random": "person,item,person:item"}, "one trial at each level"),
        ({"outcome": "one"}, "nothing to explain"),
        ({"outcome": "copy", "covariates": "x"}, "exactly"),
        ({"outcome": "x"}, "exactly"),
        ({"fixed_scale": 0}, "--fixed-scale must be"),
        ({"outcome": None}, "--outcome"),
    ],
)
def test_bad_input_is_refused_with_a_way_to_mend_it(options, message):
    rows = ROWS.with_columns(
        one=1, copy=2 * pl.col("x"), word=pl.when(pl.col("B") == 0).then(pl.lit("NA")).otherwise(pl.lit("EU"))
    )
    with refused(message):
        peritus.bayes_factor(rows, **{"outcome": "y", "fixed": "A", "random": "person,item"} | options)


def test_random_terms_past_the_limit_are_refused():
    row = np.arange(12_000)
    rows = pl.DataFrame({"a": row % 4000, "b": row // 3, "g": row % 2, "y": noise(row, 1)})
    with refused("too large"):
        peritus.bayes_factor(rows, outcome="y", fixed="g", random="a,b")


def test_the_command_needs_neither_scipy_nor_matplotlib(tmp_path):
    WANDERER.write_csv(tmp_path / "rows.csv")
    arguments = [
        "bayes-factor",
        str(tmp_path / "rows.csv"),
        "--outcome=y",
        "--fixed=group",
        "--random=person,item",
    ]
    script = f"import sys; from peritus.cli.main import run; run({arguments}); print(sorted(sys.modules))"
    printed = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", script], capture_output=True, check=True
    ).stdout
    assert b"1.78" in printed and b"'scipy'" not in printed and b"'matplotlib'" not in printed
