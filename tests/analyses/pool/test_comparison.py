import subprocess
import sys
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import peritus
from peritus.comparison.cllr import cllr_of
from peritus.render.page import page_html
from peritus.render.view import view_of
from tests.drawn import key_names, points, same_points
from tests.refusals import refused
from tests.trials import comparison_trials, factorial_trials, the_row
from validation import panel_studies as studies
from validation.panel_studies import KINDS, Kind, hidden, numbers_of, ratios_of, truths_of
from validation.pool_comparisons import BEST, on_particular, read

TRIALS = studies.simulate(np.random.default_rng(0), Kind(examiners=8), 50, 10, (6, 2)).drop("clarity")
BLANKED = TRIALS.with_columns(truth=pl.when(pl.col("item") < 50).then("truth"))


def pool(trials, scale="1..5", **reading):
    return peritus.pool(peritus.load(trials, scale=scale, **reading))


def said(result):
    return {caution.code: caution.message for caution in result.cautions}


def by_item(result):
    return dict(result.tables["headline"].select("item", "log10_ratio").rows())


def on_new_items(kind, known, panels, strangers=False):
    """The result, and the ratios and truths of 3,000 items whose truth it was not given."""
    trials = studies.simulate(np.random.default_rng(1), kind, known, 3_000, panels, strangers)
    study = studies.study_of(trials, kind)
    blank = numbers_of(study) >= known
    new, result = np.bincount(study.item.codes, blank) > 0, peritus.pool(hidden(study, blank))
    return result, ratios_of(study, result)[new], truths_of(study)[new]


@pytest.mark.parametrize("name", BEST)
def test_published_studies_come_near_the_best_method(shared, name):
    tables = peritus.pool(read(name)).tables
    found = the_row(tables["panels"], examiners=3)["cllr"], tables["accuracy"]["cllr"][0]
    for ours, best in zip(found, BEST[name], strict=True):
        assert ours <= max(1.02 * best, best + 0.01)


def test_the_mean_rating_costs_what_a_separate_calculation_found(shared):
    """That took no account of who answered, so here each trial has an examiner of its own."""
    study = read("wang2012_products.csv")
    nameless = replace(study.examiner, codes=np.arange(len(study)), labels=tuple(map(str, range(len(study)))))
    accuracy = peritus.pool(replace(study, examiner=nameless)).tables["accuracy"]
    assert the_row(accuracy, method="mean rating")["cllr"] == pytest.approx(0.664, abs=0.002)


@pytest.mark.parametrize(
    ("panels", "strangers", "caution"),
    [((30, 2), False, None), ((2, 30), False, "larger_panels"), ((8, 8), True, "new_examiners")],
)
def test_ratios_are_calibrated_for_panels_unlike_the_known_ones(panels, strangers, caution):
    result, logs, same = on_new_items(Kind(same_share=0.3), 600, panels, strangers)
    intercept, slope = studies.logistic(logs, same)
    # The best possible cost is known only to about 0.01 from so many items.
    assert cllr_of(logs, same) - cllr_of((intercept + slope * logs) / np.log(10), same) < 0.02
    assert said(result).keys() - {"ratio_bounded", "direction", "rests_on_inconclusives"} == {caution} - {
        None
    }


@pytest.mark.parametrize(("panel", "lean", "seen"), [(5, 1.5, 1), (2, -1.5, 1), (1, 1.5, 1), (5, 1.5, 0.4)])
def test_a_panel_that_leans_does_as_well_as_if_calibrated_alone(panel, lean, seen):
    trials = studies.particular(np.random.default_rng(4), panel, lean, seen=seen)
    ours, alone = (on_particular(each)[1] for each in (trials, trials.filter(pl.col("examiner") < panel)))
    assert ours < alone + 0.04  # Taking them for typical examiners costs 0.2 to 0.5 more.


def test_a_weak_showing_from_liberal_examiners_favours_different_sources():
    result, _ = on_particular(studies.particular(np.random.default_rng(4), 5, 1.5))
    weak = result.tables["headline"].filter(pl.col("truth").is_null(), said_same=3, said_inconclusive=2)
    assert weak["log10_ratio"].max() < 0


def test_the_cost_that_is_quoted_is_that_of_the_examiners_in_question():
    trials = studies.particular(np.random.default_rng(5), 2, 1.5, known=800, unknown=3_000)
    result, true = on_particular(trials, 800)
    found, everyone = the_row(result.tables["same_panels"], examiners=2), result.tables["accuracy"]["cllr"][0]
    assert found["known_items"] == 800
    assert found["cllr"] == pytest.approx(true, abs=0.08) and everyone < true / 2  # Three standard errors.
    assert f"{found['cllr']:.3f}" in result.findings[0] and f"{everyone:.3f}" not in result.findings[0]


def test_the_known_items_own_panel_has_their_cost_and_strangers_have_none():
    result = with_algorithms(panels=(30, 30), A=lambda _, good: good)
    assert result.tables["same_panels"]["cllr"].to_list() == pytest.approx(
        result.tables["accuracy"]["cllr"][:1]
    )
    assert "rough" not in result.findings[0] and "rough" in pool(BLANKED).findings[0]
    result = pool(BLANKED.with_columns(pl.col("examiner") + 100 * (pl.col("item") >= 50)))
    assert "cannot be measured" in result.findings[0]


def test_a_ratio_from_inconclusives_says_what_it_rests_on():
    known = pl.col("item") < 50
    response = pl.when(~known | (pl.col("truth") == "same") & (pl.col("item") % 2 == 0)).then(3)
    trials = BLANKED.filter(pl.col("item") <= 50)
    result = pool(
        trials.with_columns(response=response.when(truth="same").then(5).otherwise(1)), inconclusive="3"
    )
    assert by_item(result)["50"] > 0 and "item 50 (answers: 2 inconclusive) is" in result.findings[1]
    assert "For 50, no examiner reached" in said(result)["rests_on_inconclusives"]
    result = pool(
        trials.with_columns(response=pl.when(known).then("response").otherwise(5)), inconclusive="3"
    )
    assert "(answers: 2 same source)" in result.findings[1] and "rests_on_inconclusives" not in said(result)


def test_no_weight_and_no_gain_are_put_in_words():
    result = pool(BLANKED.filter(pl.col("item") <= 50).with_columns(response=5))
    assert "about as likely whether the sources are the same or different" in result.findings[1]
    assert "changes it by less than 0.001" in with_algorithms(A=lambda _, good: -good).findings[2]


def test_examiners_are_weighted_only_where_their_skills_differ():
    alike, unequal = (
        on_new_items(kind, 300, (10, 1))[0].tables["blend"].filter(examiners=1)["share"][-1]
        for kind in (Kind(skill_sd=0, lean_sd=0), Kind(skill_sd=1.5, lean_sd=0))
    )
    assert alike < 0.5 and unequal > 0.9


def test_guessing_and_one_answer_throughout_say_nothing():
    result, logs, same = on_new_items(KINDS["guessing"], 200, (10, 10))
    assert cllr_of(logs, same) < 1.03
    result = pool(BLANKED.with_columns(response=5))
    assert result.tables["headline"]["log10_ratio"].abs().max() < 1e-6
    assert "say little or nothing" in result.findings[0]


@pytest.mark.parametrize("item", [0, 17, 33])
def test_an_item_s_ratio_owes_nothing_to_its_own_truth(item):
    study = peritus.load(BLANKED, scale="1..5")
    study = replace(study, algorithms={"A": np.sin(numbers_of(study)) + study.same})
    turned = replace(study, same=study.same ^ (numbers_of(study) == item))
    before, after = (peritus.pool(each).tables["items"] for each in (study, turned))
    own = pl.col("item") == str(item)
    assert after.filter(own)["log10_ratio"].to_list() == pytest.approx(before.filter(own)["log10_ratio"])
    assert not np.allclose(before["log10_ratio"], after["log10_ratio"])


@settings(max_examples=8)
@given(st.integers(0, 1000), st.sampled_from(["alike examiners", "continuous scores"]))
def test_row_order_and_names_change_nothing(seed, name):
    rng, kind = np.random.default_rng(seed), replace(KINDS[name], examiners=9)
    trials = studies.simulate(rng, kind, 45, 0, (6, 6))
    items, examiners = rng.permutation(45), rng.permutation(9)
    renamed = trials.with_columns(item=items[trials["item"]], examiner=examiners[trials["examiner"]])
    first, second = (
        by_item(peritus.pool(studies.study_of(each, kind)))
        for each in (trials, renamed.sample(fraction=1, shuffle=True, seed=seed))
    )
    assert {str(items[int(item)]): log10 for item, log10 in first.items()} == pytest.approx(second, abs=1e-6)


def test_an_unknown_item_s_ratio_is_unmoved_by_other_unknown_items():
    few, all_ten = (by_item(pool(BLANKED.filter(pl.col("item") < end))) for end in (51, 60))
    assert few == pytest.approx({item: all_ten[item] for item in few})


def test_no_ratio_exceeds_what_the_known_items_can_support():
    result, logs, _ = on_new_items(Kind(separation=4, item_sd=0.1, same_share=0.25), 24, (20, 20))
    assert 10 ** np.array([logs.min(), logs.max()]) == pytest.approx([1 / 7, 19])
    assert "above 19 or below 1/7" in said(result)["ratio_bounded"]
    assert "few_anchors" in said(result)


def test_no_value_and_repeats_are_left_out_and_counted():
    extra = pl.DataFrame(
        {"examiner": [0, 1], "item": 99, "truth": None, "response": "NV"},
        schema_overrides={"truth": pl.String},
    )
    repeats = BLANKED.head(4).with_columns(response=6 - pl.col("response"))
    result = pool(pl.concat([BLANKED, repeats, extra], how="vertical_relaxed"), no_value="NV")
    assert by_item(result) == pytest.approx(by_item(pool(BLANKED)) | {"99": None})
    assert the_row(result.tables["headline"], item="99")["reason"] == "no conclusion on the scale"
    assert "2 trials judged of no value and 4 trials repeated" in said(result)["not_compared"]


def test_a_new_expert_counts_for_more_than_a_new_novice():
    trials = comparison_trials(12, 60, skill=(2.5, 0.1))
    new = [(f"new {group}", group, f"by {group}", None, 11) for group in "AB"]
    found = by_item(pool(trials.vstack(pl.DataFrame(new, schema=trials.schema, orient="row")), "1..12"))
    assert found["by A"] > 0.5 > found["by B"]


def test_an_examiner_in_two_conditions_is_one_examiner():
    result = pool(factorial_trials(), "1..12", factors="group,view,material")
    assert result.tables["headline"]["examiners"].unique().to_list() == [16]


def test_a_factor_of_the_items_cannot_give_their_truths_away():
    trials = TRIALS.with_columns(kind=pl.format("kind {}", pl.col("truth").str.len_chars()))
    assert by_item(pool(trials, group="kind")) == pytest.approx(by_item(pool(TRIALS)))


def test_a_counterbalanced_item_has_a_ratio_for_each_truth_and_none_without_one():
    rng = np.random.default_rng(0)
    examiner, item = np.indices((10, 14)).reshape(2, -1)
    same = (examiner + item) % 2 == 0
    trials = pl.DataFrame(
        {"examiner": examiner, "item": item, "truth": np.where(same, "same", "different")}
        | {"response": 2 + 2 * same + rng.integers(-1, 2, len(same))}
    )
    result = pool(trials.with_columns(truth=pl.when(pl.col("item") > 0).then("truth")))
    headline = result.tables["headline"]
    known = headline.drop_nulls("truth")
    assert len(known) == 26 and ((known["log10_ratio"] > 0) == (known["truth"] == "same")).all()
    assert the_row(headline, item="0")["log10_ratio"] is None
    assert result.cautions[0].code == "counterbalanced" and "0" not in result.tables["items"]["item"]


@pytest.mark.parametrize(
    ("trials", "options", "message"),
    [
        (TRIALS.drop("truth"), {}, "has 0 same-source and 0 different-source items"),
        (TRIALS.filter(pl.col("item") < 50, truth="same"), {}, "25 same-source and 0 different"),
        (BLANKED.filter(pl.col("item") > 43), {}, "at least 5 of each truth"),
        (TRIALS.drop("item"), {}, "--item"),
        (TRIALS.with_columns(count=2), {}, "not counts"),
        (TRIALS, {"methods": "median"}, "--methods is for estimates"),
        (TRIALS, {"model_groups": True}, "--model-groups is for estimates"),
    ],
)
def test_bad_input_is_refused(trials, options, message):
    study = peritus.load(trials, scale="1..5", count="count" if "count" in trials.columns else None)
    with refused(message):
        peritus.pool(study, **options)


def with_algorithms(scale="score", panels=(2, 2), **scores):
    """Each is a function of the item's number and of a good score for it."""
    study = studies.study_of(studies.simulate(np.random.default_rng(2), Kind(), 300, 20, panels), Kind())
    item = numbers_of(study)
    good = 2.5 * (study.same - 0.5) + np.random.default_rng(3).normal(size=320)[item]
    algorithms = {name: each(item, good) for name, each in scores.items()}
    return peritus.pool(hidden(replace(study, algorithms=algorithms, algorithm_scale=scale), item >= 300))


def test_a_good_algorithm_shows_a_gain_and_its_unscored_items_are_named():
    result = with_algorithms(A=lambda item, good: np.where(np.isin(item, [7, 310]), np.nan, good))
    tables, alone = result.tables, with_algorithms()
    cllr = dict(tables["accuracy"].select("method", "cllr").rows())
    assert tables["accuracy"]["items"].unique().to_list() == [299]
    found = the_row(tables["gain"], first="anchored")
    assert found["estimate"] == pytest.approx(cllr["anchored"] - cllr["anchored with algorithms"])
    assert found["lower"] > 0 and "a clear gain" in result.findings[2]
    assert cllr["anchored with algorithms"] < cllr["A"] < cllr["anchored"]
    assert sorted(tables["headline"].filter(method="anchored")["item"]) == ["310", "7"]
    assert "2 items: 7 and 310" in said(result)["unscored_items"]
    assert by_item(result)["310"] == by_item(alone)["310"]
    assert_frame_equal(*(each.tables["items"].filter(method="anchored") for each in (result, alone)))
    assert "together with the scores of A" in result.findings[0]


def test_a_useless_algorithm_shows_no_gain_and_one_with_few_scores_is_left_out():
    result = with_algorithms(
        noise=lambda item, _: np.sin(item), rare=lambda item, good: np.where(item < 6, good, np.nan)
    )
    found = the_row(result.tables["gain"], first="anchored")
    assert found["lower"] < 0 < found["upper"] and abs(found["estimate"]) < 0.01
    assert "rare" in said(result)["algorithm_left_out"]


@pytest.mark.parametrize(
    ("scale", "score"),
    [
        ("score", lambda _, good: np.exp(20 * good)),
        ("log10", lambda _, good: np.where(abs(good) > 2.8, good * np.inf, good)),
        ("probability", lambda _, good: (1 / (1 + np.exp(-2 * good))).round(2)),
    ],
)
def test_an_algorithm_s_scale_and_certainties_hardly_matter(scale, score):
    plain, other = with_algorithms("log10", A=lambda _, good: good), with_algorithms(scale, A=score)
    assert other.tables["accuracy"]["cllr"][0] == pytest.approx(plain.tables["accuracy"]["cllr"][0], abs=0.02)


def test_the_figures_show_the_tables_and_labels_stay_text():
    result = with_algorithms(**{"<script>": lambda _, good: good})
    tables = result.tables
    share = (pl.col("said_same") + pl.col("said_inconclusive") / 2) / pl.col("examiners")
    assert same_points(points(result.plot().axes[0]), tables["headline"].select(share, "log10_ratio"))
    assert "Truth unknown" in key_names(result.plot())
    assert same_points(points(result.plot("panels").axes[0]), tables["panels"]["examiners", "cllr"])
    drawn = points(result.plot("accuracy").axes[0])[:, 0]
    assert drawn.tolist() == [*tables["accuracy"]["cllr"], *tables["accuracy"]["cllr_min"]]
    assert "&lt;script&gt; alone" in page_html(result)
    assert all(len(block.rows()) for block in view_of(result).blocks if hasattr(block, "rows"))


def test_a_report_says_why_it_leaves_pool_out():
    omitted = peritus.report(peritus.load(TRIALS, scale="1..5"), skip="ability,bayes_factor").omitted
    assert "items of unknown truth" in omitted["pool"]


def test_the_command_needs_no_compiler(tmp_path):
    BLANKED.write_csv(path := tmp_path / "trials.csv")
    code = (
        "import sys; from peritus.cli.main import run; run(sys.argv[1:]); assert 'numba' not in sys.modules"
    )
    command = [sys.executable, "-c", code, "pool", path, "--scale=1..5"]
    assert (
        "Items of unknown truth" in subprocess.run(command, capture_output=True, check=True).stdout.decode()
    )
