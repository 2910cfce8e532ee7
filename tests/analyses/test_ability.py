import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import peritus
from peritus.cli.main import run
from peritus.comparison.definition import ComparisonMeasure
from peritus.comparison.measures import MEASURES, Scores
from peritus.comparison.single import FROM_RATES
from peritus.render.page import page_html
from peritus.render.view import view_of
from tests.ability_trials import EXPERTS, ability_trials, study_of
from tests.drawn import forest_rows, key_names, points, row_names, same_points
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
    assert codes(ulery) == {"ratio_bounded", "few_errors", "not_compared"}


def test_ulery_s_counts_are_all_accounted_for(ulery):
    assert ulery.tables["steps"]["responses"].to_list() == [3947, 1032, 6, 611, 3875, 3703]
    assert ulery.tables["examiners"]["no_value"].sum() == 3389 + 558
    assert ulery.tables["examiners"]["trials"].sum() == ulery.tables["items"]["trials"].sum() == 13174


def test_the_model_expects_as_few_false_identifications_as_ulery_saw(ulery):
    rate = the_row(ulery.tables["groups"], measure="false_positive")
    assert rate["lower"] < 6 / 4985 < rate["upper"]


def test_no_ratio_is_larger_than_the_study_can_support(ulery):
    items = ulery.tables["items"]
    assert items["likelihood_ratio"].is_between(1 / 470, 225).all()
    assert items.filter("rests_on_tails")["likelihood_ratio"].min() > 200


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
    assert "At the bound" in page


def test_the_figures_show_the_tables():
    result = quick(ability_trials(EXPERTS, NOVICES))
    best_first = result.tables["examiners"].sort("discrimination", descending=True)
    grid = result.plot("examiners").axes
    assert row_names(grid[0]) == best_first["examiner"].to_list()
    for axes, trait in zip(grid, ("discrimination", "caution", "willingness"), strict=True):
        assert forest_rows(axes) == pytest.approx(
            best_first[trait, f"{trait}_lower", f"{trait}_upper"].to_numpy()
        )
    assert same_points(
        points(result.plot("luck").axes[0]), best_first["observed_correct", "proportion_correct"]
    )
    share = (pl.col("said_same") + pl.col("said_inconclusive") / 2).sum() / pl.sum("trials")
    rows = result.tables["items"].group_by("item", "truth").agg(share, pl.first("log10_ratio"))
    assert same_points(points(result.plot("items").axes[0]), rows["said_same", "log10_ratio"])


def shown_table(result, title):
    return next(block for block in view_of(result).blocks if block.title == title).rows()


@pytest.mark.parametrize(("third", "key"), [("lens", "lens"), ("measure", "factor_3")])
def test_three_factors_give_what_one_factor_of_their_cells_gives(third, key):
    number = pl.col("item").str.slice(1).cast(int)
    trials = ability_trials(EXPERTS, NOVICES, examiners=3, items=16).with_columns(
        (number // 2 % 2).alias(third), session=1 + number // 8
    )
    result = quick(trials, reading={"factors": ["group", "session", third]})
    joined = quick(trials.with_columns(group=pl.concat_str("group", "session", third)))
    for name in ("examiners", "groups", "items", "steps"):
        table = result.tables[name].with_columns(group=pl.concat_str("group", "condition", key))
        # The ratios are pool's, which disregards factors of the items only while they stand apart.
        modelled = pl.exclude("^.*_ratio$", "^rivals.*$", "rests_on_tails")
        assert_frame_equal(
            table.drop("condition", key).select(modelled), joined.tables[name].select(modelled)
        )
    names = [f"group {g} (session {s}, {third} {t})" for g in "AB" for s in "12" for t in "01"]
    assert result.design.names == names
    assert len(key_names(result.plot("luck"))) == 8
    for title in ("Groups on the same items", "Examiners' traits", "Items", "Answers given and expected"):
        assert set(shown_table(result, title)[f"group (session, {third})"]) == set(names)


def test_a_new_measure_can_be_the_pass_mark(monkeypatch):
    youden = ComparisonMeasure("youden", "Youden's J", "", limits=(-1, 1), interval=FROM_RATES)
    monkeypatch.setitem(MEASURES, "youden", youden)
    monkeypatch.setattr(Scores, "youden", property(lambda c: c.rates[1] - c.rates[0]), raising=False)
    result = quick(ability_trials(), pass_mark=0.4, pass_measure="youden")
    examiners = result.tables["examiners"]
    # With as many items of each truth, H − F is twice the proportion correct, less 1.
    assert examiners["youden"].to_numpy() == pytest.approx(2 * examiners["proportion_correct"].to_numpy() - 1)
    assert examiners["short_of_mark"].is_between(0, 1).sum() == len(result.tables["verdicts"]) == 10
    assert "Youden's J" in shown_table(result, "Groups on the same items")["Measure"]


def test_a_rate_at_an_end_of_the_scale_that_was_joined_to_its_neighbour_is_undefined():
    trials = ability_trials(replace(EXPERTS, thresholds=tuple(np.linspace(-9, 9, 39))))
    examiners = quick(trials, 40).tables["examiners"]
    assert examiners["definitive_false_positive"].is_null().all()
    assert not examiners["false_positive"].has_nulls()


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


def test_items_that_nobody_decided_lean_to_the_truth_that_most_of_them_have(ulery):
    items = ulery.tables["items"].filter(pl.col("said_inconclusive") == pl.col("trials"))
    assert items["undecided"].all()
    assert (items["truth"] == "same").mean() > 0.9
    assert items["likelihood_ratio"].min() > 1


def test_the_ratios_are_those_of_pool_in_every_group_and_leave_algorithms_out():
    study = study_of(ability_trials(EXPERTS, NOVICES))
    result = peritus.ability(replace(study, algorithms={"oracle": 1.0 * study.same}), draws=100)
    shared = ["item", "truth", "log10_ratio", "likelihood_ratio", "rivals", "rivals_as_strong"]
    for group in "AB":
        ours = result.tables["items"].filter(group=group)[shared]
        assert_frame_equal(ours, peritus.pool(study).tables["headline"][shared], check_row_order=False)


def test_with_too_few_items_the_ratios_are_null_and_the_rest_stands():
    study = study_of(ability_trials())
    few = np.unique(study.item.codes[study.same])[:4]
    result = peritus.ability(study.select(~study.same | np.isin(study.item.codes, few)), draws=100)
    items = result.tables["items"]
    assert items["log10_ratio"].is_null().all() and not items["strength"].has_nulls()
    assert "has 4 same-source" in next(each.message for each in result.cautions if each.code == "no_ratios")
    assert "Likelihood ratio" in page_html(result)
