import numpy as np
import polars as pl
import pytest

import peritus
from peritus.analyses.explain.predictors import Predictor
from peritus.inference.mixed import search
from tests.refusals import refused
from tests.trials import factorial_trials, the_row, varied_trials
from validation import explain as validation

TRIALS = varied_trials().drop("estimate")
PERSON = pl.col("examiner")
TRAINED = PERSON.replace_strict({0: "yes"} | dict.fromkeys(range(1, 8), "Yes"), default="No")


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


def test_a_stray_word_is_named_with_its_row():
    light = pl.when(pl.int_range(pl.len()) == 40).then(pl.lit("see note"))
    frame = TRIALS.with_columns(light=light.otherwise(pl.format("lamp {}", PERSON % 2)))
    with refused('row 41: light is "see note" in 1 trial'):
        explained(frame, "light")
    assert explained(frame, "light", reading={"where": "light!=see note"}).findings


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
        ("years + years^2", "Add a column"),
        ("day", "a level for each examiner"),
        ("coded", "999 in some rows"),
        ("trained", "one level or two"),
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
        day=pl.format("2020-03-{}", PERSON + 10),
        coded=pl.when(PERSON == 3).then(999).otherwise("years"),
        trained=TRAINED,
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
    assert found.tables["predictions"]["estimate"].is_null().to_list() == [False, True]
    assert found.tables["roc"]["cell"].unique().to_list() == ["kind false"]
    found.save(tmp_path / "page.html")


def test_confidence_that_is_part_of_the_rating_is_no_term():
    frame = TRIALS.with_columns(response=pl.col("response") > 2, sure=pl.col("item") % 3 + PERSON % 2)
    with refused("confidence answer and is in the model already"):
        explained(frame, "sure", {"scale": "false,true", "confidence": "sure"})


def test_the_advice_on_codes_and_spellings_gives_what_a_clean_file_gives():
    def years(unknown):
        return TRIALS.with_columns(years=pl.when(PERSON == 3).then(unknown).otherwise("years"))

    assert effect(explained(years(-99), reading={"missing": "-99"}), "years") == effect(
        explained(years(None)), "years"
    )
    assert "is 400 in some rows" in caution(explained(years(400)), "outlying_covariate").message
    merged = explained(TRIALS.with_columns(trained=TRAINED), "trained", {"spellings": "merge"})
    assert effect(merged, "trained")["difference"] == "No − Yes"


@pytest.mark.parametrize(
    ("values", "far"),
    [
        ([*range(20), 1998, 2005], [1998, 2005]),
        ([-99, 1, 2, 3, 4, 999], [999, -99]),
        ([0, 1, 999], [999]),
        ([0, 999], []),
        ([1, 10, 100], []),
        (np.random.default_rng(0).lognormal(size=500), []),
    ],
)
def test_far_values(values, far):
    assert Predictor("x", np.array(values, float)).outlying == far


def test_numbers_that_may_be_codes():
    found = explained(TRIALS.with_columns(lab=PERSON % 3 + 1, sex=PERSON % 2 + 1), "lab + sex")
    assert "lab was taken as an amount" in caution(found, "codes_as_numbers").message
    assert any(each.startswith("1 more sex goes") for each in found.findings)


def test_a_slopes_sd_is_in_the_units_of_its_effect():
    rng = np.random.default_rng(0)
    who, item, view = np.indices((60, 40, 2)).reshape(3, -1)
    minutes, by_view, by_minute = rng.normal(0, 20, len(who)), *rng.normal(0, [[4], [0.1]], (2, 60))
    error = 30 + by_view[who] * (view - 0.5) + by_minute[who] * minutes + rng.normal(size=len(who))
    columns = {"examiner": who, "item": item, "view": view, "minutes": minutes, "truth": 10 + item / 2}
    frame = pl.DataFrame(columns).with_columns(response=pl.col("truth") + error)
    spreads = explained(frame, "view + minutes", {"scale": "0..100"}).tables["variances"]
    found = [the_row(spreads, of="examiner", term=term)["sd"] for term in ("view", "minutes")]
    assert found == pytest.approx([by_view.std(ddof=1), by_minute.std(ddof=1)], rel=0.03)


def test_a_large_difference_near_the_ceiling_is_found():
    """One group errs twice in 400 decisions, and the other in over a quarter."""
    who, item = np.indices((20, 40)).reshape(2, -1)
    wrong = (np.random.default_rng(0).random(800) < 0.28) & (who < 10)
    wrong[[404, 617]] = True
    columns = {"examiner": who, "item": item, "group": who < 10, "truth": item % 2 == 0}
    frame = pl.DataFrame(columns | {"response": columns["truth"] != wrong})
    assert effect(peritus.explain(peritus.load(frame, same="true", scale="false,true")), "group")["p"] < 0.001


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
