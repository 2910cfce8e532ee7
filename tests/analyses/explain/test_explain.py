import numpy as np
import polars as pl
import pytest

import peritus
from peritus.inference.mixed import search
from tests.refusals import refused
from tests.trials import factorial_trials, the_row, varied_trials
from validation import explain as validation

TRIALS = varied_trials().drop("estimate")
PERSON = pl.col("examiner")


def explained(frame=TRIALS, terms="view + years", reading=(), **options):
    return peritus.explain(
        peritus.load(frame, **{"scale": "1..4", "factors": "view"} | dict(reading)), terms=terms, **options
    )


def effect(result, term, on="discrimination"):
    return the_row(result.tables["effects"], term=term, on=on)


def caution(result, code):
    (found,) = (each for each in result.cautions if each.code == code)
    return found


@pytest.fixture(scope="module")
def result():
    return explained()


def test_a_covariate_is_told_in_a_readers_units_and_as_going_with(result):
    (said,) = (each for each in result.findings if "more years go with a d′ higher" in each)
    line = result.tables["predictions"].filter(variable="years")
    gain = np.diff(
        np.interp(TRIALS["years"].mean() + np.array([-5, 5]), line["value"], line["estimate"])
    ).item()
    assert said.startswith(
        f"10 more years go with a d′ higher by {10 * effect(result, 'years')['estimate']:.2f}"
    )
    assert float(said.split(" points more correct")[0].split()[-1]) == pytest.approx(100 * gain, abs=0.1)


def test_predictions_are_those_of_new_examiners_and_items():
    """So on a large study they are the shares that were seen."""
    tables = explained(varied_trials(60, 80).drop("estimate"), "view").tables
    seen = tables["observed"].group_by("level").agg(pl.mean("score")).sort("level")["score"]
    assert tables["predictions"]["estimate"].to_list() == pytest.approx(seen.to_list(), abs=0.012)
    assert tables["roc"]["fitted_hit_rate"].to_list() == pytest.approx(
        tables["roc"]["hit_rate"].to_list(), abs=0.025
    )


def test_the_default_has_each_slope_that_the_design_supports(result):
    assert set(result.tables["variances"].select("of", "term", "on").rows()) == {
        *(("examiner", term, on) for term in ("(average)", "view") for on in ("criterion", "discrimination")),
        *(("item", term, "criterion") for term in ("(average)", "view", "years")),
    }


def test_units_names_and_the_order_of_rows_change_nothing(result):
    other = TRIALS.with_columns(years=12 * pl.col("years") + 1e6).rename({"years": "months (all)"}).reverse()
    row = effect(explained(other, "VIEW, months (all)"), "months (all)")
    assert (12 * row["estimate"], row["p"]) == pytest.approx(
        (effect(result, "years")["estimate"], effect(result, "years")["p"]), rel=0.02
    )


def test_without_terms_it_takes_the_design_and_its_settings_give_it_again():
    study = peritus.load(factorial_trials(), scale=(1, 12), factors="group,view", covariates="years")
    found = peritus.explain(study)
    assert found.options["terms"] == "group + view + years + group:view"
    assert peritus.explain(study, **found.options).tables["effects"].equals(found.tables["effects"])
    assert any(
        each.startswith("Against inverted, upright goes with a change in d′ of +") for each in found.findings
    )


def test_an_interaction_brings_its_parts():
    assert explained(terms="view:years", random="simple").options["terms"] == "view + years + view:years"


def test_three_levels_have_each_pair_and_one_test():
    found = explained(TRIALS.with_columns(lab=pl.format("lab {}", PERSON % 3)), "lab")
    pairs = found.tables["effects"].filter(term="lab", on="discrimination")
    assert pairs["difference"].to_list() == ["lab 0 − lab 1", "lab 0 − lab 2", "lab 1 − lab 2"]
    assert pairs["estimate"][0] + pairs["estimate"][2] == pytest.approx(pairs["estimate"][1])
    assert the_row(found.tables["tests"], on="discrimination")["df1"] == 2


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ("yeers", 'Did you mean "years"'),
        ("years + months", "months, which is confounded with years"),
        ("copy", "confounded with the truth"),
        ("constant", "the same in every trial"),
        ("examiner", "in the model already"),
        ("lab*site", "confounded with lab"),
        ("lab*half", "every combination"),
        ("log(years)", "Add a column"),
        ("print(years)", "cannot work out"),
        ("response ~ years", "no outcome"),
        ("years + (1|item)", "no random effects"),
        ("years +* view", "cannot be"),
        ("worded", r"row \d+.*10\+"),
        ("empty", "missing for 1,024 of 1,024"),
    ],
)
def test_a_term_that_cannot_be_fitted_gets_a_plain_message(terms, message):
    frame = TRIALS.with_columns(
        months=12 * pl.col("years"),
        copy=pl.col("truth").str.to_uppercase() + "!",
        constant=1,
        lab=pl.format("lab {}", PERSON % 3),
        site=pl.format("site {}", PERSON % 3 > 0),
        half=pl.format("is {}", (PERSON % 3 > 0) & (PERSON > 7)),
        worded=pl.when(PERSON == 3).then(pl.lit("10+")).otherwise(pl.col("years").cast(str)),
        empty=pl.lit(None, pl.String),
    )
    with refused(message):
        explained(frame, terms)


def test_a_missing_covariate_leaves_those_people_out_by_name():
    found = explained(TRIALS.with_columns(years=pl.when(PERSON > 1).then("years")))
    assert "all of 2 examiners (0 and 1)" in caution(found, "missing_covariate").message
    assert found.reading.left_out["no years"] == 128
    assert effect(found, "years") == effect(explained(TRIALS.filter(PERSON > 1)), "years")


def test_a_level_that_never_errs_gets_no_estimate(tmp_path):
    perfect = pl.when(pl.col("truth") == "same").then(4).otherwise(1)
    frame = TRIALS.with_columns(
        kind=pl.format("kind {}", PERSON < 8),
        response=pl.when(PERSON < 8).then(perfect).otherwise("response"),
    )
    found = explained(frame, "kind")
    assert (effect(found, "kind")["estimate"], effect(found, "kind")["p"]) == (None, None)
    assert caution(found, "separation").urgent
    found.save(tmp_path / "page.html")


def test_items_that_everybody_answers_alike_give_no_estimate(tmp_path):
    said = pl.when((pl.col("item") % 2 == 1) ^ (pl.col("item") < 4)).then(4).otherwise(1)
    found = explained(TRIALS.with_columns(response=said), "years")
    assert found.tables["effects"]["p"].is_null().all()
    assert caution(found, "separation").urgent
    found.save(tmp_path / "page.html")


def test_a_search_that_does_not_settle_gives_no_estimate(monkeypatch, tmp_path):
    monkeypatch.setattr(search, "_MOST_STEPS", 1)
    found = explained()
    assert found.tables["effects"]["estimate"].is_null().all()
    assert caution(found, "not_converged").urgent
    found.save(tmp_path / "page.html")


def test_groups_compared_where_one_has_nobody_are_cautioned():
    frame = TRIALS.with_columns(kind=pl.format("senior {}", pl.col("years") > 20))
    assert "senior true has only" in caution(explained(frame, "kind + years"), "extrapolated").message


def test_the_figures_draw_the_tables(result):
    tables = result.tables
    for axes, name in zip(result.plot("predictions").axes, ("view", "years"), strict=True):
        line, marks = axes.lines
        assert line.get_ydata().tolist() == tables["predictions"].filter(variable=name)["estimate"].to_list()
        assert marks.get_ydata().tolist() == tables["observed"].filter(variable=name)["score"].to_list()
    drawn = result.plot("effects").axes[0].lines[1].get_xdata()
    assert drawn.tolist() == tables["effects"].filter(on="discrimination")["estimate"][1:].to_list()
    curve, marks = result.plot("roc").axes[0].lines[:2]
    first = tables["roc"].filter(cell="inverted")
    assert marks.get_xydata().tolist() == list(map(list, first.select("false_alarm_rate", "hit_rate").rows()))
    on_curve = np.interp(first["fitted_false_alarm_rate"], *curve.get_data())
    assert on_curve == pytest.approx(first["fitted_hit_rate"], abs=0.002)


def test_the_report_has_it_only_with_terms():
    study = peritus.load(TRIALS, scale="1..4", factors="view")
    assert "`terms`" in peritus.report(study, skip="ability,bayes-factor").omitted["explain"]
    assert "explain_effects" in peritus.report(study, only="explain", terms="years").tables


def test_a_true_null_is_seldom_rejected():
    """Ten tests in each of 40 studies: 10% is over four standard errors above the target."""
    assert validation.rejected(validation.simulated(validation.NULLS[0], 40)).mean() < 0.1
