import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import peritus
from peritus.cli.main import run
from peritus.render.page import page_html
from peritus.render.view import view_of
from tests.ability_trials import EXPERTS, ability_trials, study_of
from tests.published import load_published
from tests.refusals import refused
from tests.trials import the_row

NOVICES = replace(EXPERTS, discrimination=1.0, group_item_sd=0.5)


def quick(trials, steps=3, reading=None, **options):
    return peritus.ability(study_of(trials, steps, **(reading or {})), draws=100, **options)


def codes(result):
    return {caution.code for caution in result.cautions}


@pytest.fixture(scope="module")
def ulery(shared):
    study = load_published(shared, "ulery2011.csv")
    return peritus.ability(study, pass_mark=0.15, pass_measure="false_negative")


def test_ulery_converges(ulery):
    diagnostics = ulery.tables["diagnostics"]
    assert diagnostics["rhat"].max() <= 1.01
    assert diagnostics["ess"].min() >= 400
    assert codes(ulery) == {"model_tails", "undecided_items", "few_errors", "not_compared"}


def test_ulery_s_counts_are_all_accounted_for(ulery):
    assert ulery.tables["steps"]["responses"].to_list() == [3947, 1032, 6, 611, 3875, 3703]
    assert ulery.tables["examiners"]["no_value"].sum() == 3389 + 558
    assert ulery.tables["examiners"]["trials"].sum() == ulery.tables["items"]["trials"].sum() == 13174


def test_the_model_expects_as_few_false_identifications_as_ulery_saw(ulery):
    rate = the_row(ulery.tables["groups"], measure="false_positive")
    assert rate["lower"] < 6 / 4985 < rate["upper"]


def test_a_ratio_larger_than_the_study_can_check_rests_on_the_tails(ulery):
    items = ulery.tables["items"]
    assert items.filter(pl.col("likelihood_ratio") > 225)["rests_on_tails"].all()
    modest = items.filter(~pl.col("undecided"), pl.col("log10_ratio").abs() < 0.3)
    assert modest["rests_on_tails"].unique().to_list() == [False]
    by_tally = items.group_by("said_different", "said_inconclusive", "said_same")
    assert by_tally.agg(pl.col("likelihood_ratio").n_unique())["likelihood_ratio"].max() == 1


def test_the_probability_of_falling_short_agrees_with_the_interval(ulery):
    examiners = ulery.tables["examiners"]
    worse, better = pl.col("false_negative_lower") > 0.15, pl.col("false_negative_upper") < 0.15
    assert examiners.filter(worse)["short_of_mark"].min() >= 0.974
    assert examiners.filter(better)["short_of_mark"].max() <= 0.026


def test_an_examiner_is_not_credited_for_easy_items():
    """Two examiners answer alike and rightly, but others found one's items easy and the other's hard."""
    easy = pl.col("item") < "I10"
    right = pl.when(pl.col("truth") == "same").then(3).otherwise(1)
    crowd = ability_trials(NOVICES).with_columns(response=pl.when(easy).then(right).otherwise("response"))
    perfect = crowd.filter(examiner="E00").with_columns(
        examiner=pl.when(easy).then(pl.lit("lucky")).otherwise(pl.lit("able")), response=right
    )
    examiners = quick(pl.concat([crowd, perfect], how="vertical_relaxed")).tables["examiners"]
    lucky, able = the_row(examiners, examiner="lucky"), the_row(examiners, examiner="able")
    assert lucky["observed_correct"] == able["observed_correct"] == 1
    assert able["proportion_correct"] > lucky["proportion_correct"]
    assert able["rank"] == 1


def test_row_order_and_jobs_change_nothing():
    trials = ability_trials(EXPERTS, NOVICES)
    first, second = quick(trials, jobs=1), quick(trials.sample(fraction=1, shuffle=True, seed=1), jobs=3)
    for name, table in first.tables.items():
        assert_frame_equal(table, second.tables[name], check_exact=True)


def test_reversed_answers_score_below_chance():
    groups = quick(ability_trials().with_columns(response=4 - pl.col("response"))).tables["groups"]
    assert the_row(groups, measure="discrimination")["upper"] < 0
    assert the_row(groups, measure="auc")["upper"] < 0.5


def test_repeats_and_unanswered_trials_are_not_modelled():
    trials = ability_trials()
    repeats = trials.head(30).with_columns(response=4 - pl.col("response"))
    blank = trials.head(1).with_columns(item=pl.lit("unseen"), response=None)
    result = quick(pl.concat([trials, repeats, blank], how="vertical_relaxed"))
    assert_frame_equal(result.tables["examiners"], quick(trials).tables["examiners"])
    assert "not_compared" in codes(result)


def test_a_separate_answer_on_sufficiency_is_an_inconclusive_unless_forced():
    trials = ability_trials().with_columns(
        enough=pl.when(pl.col("response") == 2).then(pl.lit("no")).otherwise(pl.lit("yes")),
        response=pl.col("response").clip(1, 2),
    )
    reading = {"sufficient": "enough", "inconclusive": "no"}
    assert_frame_equal(quick(trials, 2, reading).tables["groups"], quick(ability_trials()).tables["groups"])
    assert quick(trials, 2, reading, forced=True).tables["examiners"]["willingness"].is_null().all()


def test_an_item_under_both_truths_has_a_row_for_each():
    paired = ability_trials().with_columns(item=pl.col("item").str.slice(1).cast(int) // 2)
    items = quick(paired).tables["items"]
    assert items["truth"].to_list() == ["different", "same"] * 10


def test_a_group_with_one_truth_is_left_out_and_named():
    trials = ability_trials(EXPERTS, NOVICES).filter((pl.col("group") == "A") | (pl.col("truth") == "same"))
    result = quick(trials)
    assert set(result.tables["examiners"]["group"]) == {"A"}
    assert "leaves out group B" in next(each.message for each in result.cautions if each.code == "one_truth")


def test_a_rate_of_an_answer_that_nobody_gave_is_undefined_and_not_zero():
    trials = ability_trials().with_columns(pl.col("response").clip(1, 2))
    result = quick(trials, pass_mark=0.01, pass_measure="false_positive")
    examiners = result.tables["examiners"]
    assert examiners["false_positive"].is_null().all()
    assert examiners["short_of_mark"].is_null().all()
    assert result.tables["verdicts"]["estimate"].eq(0).all()


STUDIES = {
    "groups": lambda: (ability_trials(EXPERTS, NOVICES), 3),
    "conditions": lambda: (ability_trials().with_columns(condition=(pl.col("item") < "I10").cast(str)), 3),
    "no items": lambda: (ability_trials().drop("item"), 3),
    "items seen once": lambda: (ability_trials().with_columns(item=pl.int_range(pl.len())), 3),
    "one examiner": lambda: (ability_trials(examiners=1), 3),
    "two trials": lambda: (ability_trials(replace(EXPERTS, discrimination=50), examiners=1, items=2), 3),
    "no errors": lambda: (ability_trials(replace(EXPERTS, discrimination=50)), 3),
    "twelve steps": lambda: (ability_trials(replace(EXPERTS, thresholds=tuple(np.linspace(-3, 3, 11)))), 12),
}


@pytest.mark.parametrize("name", STUDIES)
def test_each_kind_of_study_gives_ordered_intervals_and_readable_tables(name):
    trials, steps = STUDIES[name]()
    result = quick(trials, steps, {"condition": "condition"} if name == "conditions" else {}, pass_mark=0.7)
    for table in (result.tables["examiners"], result.tables["items"]):
        for column in (each.removesuffix("_lower") for each in table.columns if each.endswith("_lower")):
            assert (table[f"{column}_lower"] <= table[f"{column}_upper"]).all()
    assert not result.tables["examiners"]["proportion_correct"].has_nulls()
    assert ("no_items" in codes(result)) == result.tables["items"].is_empty()
    assert all(len(block.rows()) for block in view_of(result).blocks if hasattr(block, "rows"))


def test_the_page_draws_every_figure():
    result = quick(ability_trials(EXPERTS, NOVICES))
    page = page_html(result)
    assert [plot.name for plot in view_of(result).plots] == ["examiners", "luck", "items"]
    assert "Rests on the tails" in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pass_mark": 80}, "write 0.8"),
        ({"pass_measure": "auc"}, "Add --pass-mark"),
        ({"pass_mark": 0.5, "pass_measure": "luck"}, "must be one of"),
        ({"pass_mark": np.nan, "pass_measure": "discrimination"}, "finite"),
        ({"forced": True}, "--sufficient"),
        ({"level": 95}, "--level"),
        ({"seed": 0.5}, "--seed"),
        ({"jobs": 0}, "--jobs must be at least 1"),
    ],
)
def test_a_bad_option_is_refused(options, message):
    with refused(message):
        quick(ability_trials(), **options)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda trials: trials.filter(truth="same"), "both truths"),
        (lambda trials: trials.with_columns(response=2), "Every answer"),
    ],
)
def test_a_study_that_cannot_show_ability_is_refused(change, message):
    with refused(message):
        quick(change(ability_trials()))


def test_counts_are_refused():
    counts = ability_trials().group_by("truth", "response").len("n")
    with refused("a row for each trial"):
        quick(counts, reading={"count": "n"})


def test_the_command_prints_json_and_saves_the_draws(tmp_path, capsys):
    ability_trials().write_csv(file := tmp_path / "trials.csv")
    flags = [
        "--scale=1..3",
        "--draws=50",
        "--pass-mark=0.7",
        f"--save-draws={tmp_path / 'draws.nc'}",
        "--json",
    ]
    assert run(["ability", str(file), *flags]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert set(printed["tables"]["diagnostics"][0]) == {"parameter", "rhat", "ess"}
    assert 0 <= printed["tables"]["examiners"][0]["short_of_mark"] <= 1
    assert printed["cautions"][0]["code"] == "not_converged"
    assert (tmp_path / "draws.nc").stat().st_size > 0


def test_a_report_holds_the_model_and_passes_the_mark_on():
    report = peritus.report(study_of(ability_trials()), only="ability", pass_mark=0.7, draws=50)
    assert report.tables["ability_examiners"]["short_of_mark"].is_between(0, 1).all()


def test_the_ratio_of_an_item_that_nobody_decided_is_withheld(ulery):
    """Such prints are mostly mates, yet the model's ratio for the longest runs favours different sources."""
    items = ulery.tables["items"]
    assert items.filter(pl.col("said_inconclusive") == pl.col("trials"))["likelihood_ratio"].is_null().all()
    assert ulery.plot("items").axes
    assert not any(item in ulery.findings[-1] for item in items.filter("undecided")["item"])
