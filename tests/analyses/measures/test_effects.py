import numpy as np
import polars as pl
import pytest
from scipy import stats

import peritus
from peritus.comparison.measures import AVERAGED
from peritus.mentions import as_flag
from tests.trials import comparison_trials, factorial_trials, the_row
from validation import effects

TESTED = ("estimate", "lower", "upper", "p")


def measured(frame, factors="group,view,material", **reading):
    return peritus.measures(peritus.load(frame, **{"scale": (1, 12), "factors": factors} | reading))


def effect(result, term, measure="auc"):
    return the_row(result.tables["effects"], term=term, measure=measure)


@pytest.fixture(scope="module")
def result():
    return measured(factorial_trials())


def test_every_term_has_a_row_for_every_averaged_measure(result):
    terms = [
        "group",
        "view",
        "material",
        "group:view",
        "group:material",
        "view:material",
        "group:view:material",
    ]
    table = result.tables["effects"]
    assert table.select("measure", "term").rows() == [
        (measure, term) for measure in AVERAGED for term in terms
    ]
    assert table["p"].to_numpy() == pytest.approx(stats.f.sf(*table.select("statistic", "df1", "df2")))
    assert ((table["p"] < 0.05) == (table["lower"] * table["upper"] > 0)).all()


def test_estimates_and_sizes_by_hand(result):
    scores = result.tables["examiners"]["auc"].to_numpy().reshape(2, 2, 2, 8)
    means, spread = scores.mean(axis=-1), scores.var(axis=-1, ddof=1).mean() ** 0.5
    by_hand = {
        "group": means[0].mean() - means[1].mean(),
        "material": means[..., 0].mean() - means[..., 1].mean(),
        "group:view": np.diff(np.diff(means, axis=0), axis=1).mean(),
        "group:view:material": -np.diff(np.diff(np.diff(means, axis=0), axis=1), axis=2).item(),
    }
    for term, estimate in by_hand.items():
        row = effect(result, term)
        assert (row["estimate"], row["standardised"]) == pytest.approx((estimate, estimate / spread))
    simple = the_row(result.tables["simple_effects"], term="group", level="print", measure="auc")
    assert simple["estimate"] == pytest.approx((means[0] - means[1])[:, 1].mean())


def test_with_no_items_an_interaction_has_the_error_of_welchs_t_on_each_persons_change():
    result = measured(factorial_trials().drop("item"), "group,view")
    change = np.diff(result.tables["examiners"]["auc"].to_numpy().reshape(2, 2, 8), axis=1)[:, 0]
    welch, row = stats.ttest_ind(*change, equal_var=False), effect(result, "group:view")
    assert (row["estimate"] / row["se"], row["df2"]) == pytest.approx((-welch.statistic, welch.df))


def test_one_question_has_one_answer_in_every_table():
    result = measured(factorial_trials(), "group,view")
    contrasts = result.tables["contrasts"].filter(measure="auc")
    simple = the_row(result.tables["simple_effects"], term="view", level="expert", measure="auc")
    for row, same in (
        (effect(result, "group:view"), the_row(contrasts, contrast="interaction")),
        (simple, the_row(contrasts, contrast="condition", within="expert")),
    ):
        assert [row[name] for name in TESTED] == [same[name] for name in TESTED]


def test_the_order_of_the_factors_changes_no_test(result):
    turned = measured(factorial_trials(), "material,group,view")
    assert effect(turned, "material:group:view")["p"] == pytest.approx(
        effect(result, "group:view:material")["p"]
    )
    assert effect(turned, "view")["p"] == pytest.approx(effect(result, "view")["p"])


@pytest.mark.parametrize("factors", ["group,view", "view,group"])
def test_an_interaction_is_said_forwards(factors):
    said = measured(factorial_trials().filter(material="print"), factors).findings[1]
    assert said.startswith("From upright to inverted, expert lost")


def test_a_rise_in_error_is_a_loss():
    rng = np.random.default_rng(0)
    trials = factorial_trials().with_columns(truth=20 + pl.col("item"))
    noise = np.where((trials["group"] == "expert") & (trials["view"] == "upright"), 1, 6)
    estimates = trials.with_columns(
        response=(pl.col("truth") + noise * rng.uniform(-2, 2, len(trials))).round(1)
    )
    said = measured(estimates, "group,view", scale=(0, 100)).findings[1]
    assert said.startswith("From upright to inverted, expert lost")
    assert "the absolute error rose by" in said


def test_three_factors_are_told_by_their_effects(result):
    (said,) = (each for each in result.findings if "Those gaps" in each)
    assert said.startswith("From upright to inverted, expert lost 0.")
    assert "more than novice for print" in said


def test_the_figure_draws_the_table(result):
    groups = result.tables["groups"].filter(measure="auc")
    for axes in result.plot("interaction").axes:
        lines = [line for line in axes.lines if line.get_label() in ("expert", "novice")]
        for line, bars in zip(lines, axes.collections, strict=True):
            rows = groups.filter(group=line.get_label(), material=axes.get_title("left"))
            assert line.get_ydata().tolist() == rows["estimate"].to_list()
            assert [tuple(bar[:, 1]) for bar in bars.get_segments()] == rows.select("lower", "upper").rows()
        assert len(lines) == 2


@pytest.mark.parametrize("name", ["treatment", "measure", "condition", "Measure"])
def test_a_factor_may_share_its_name_with_a_column_of_the_tables(name, result, tmp_path):
    found = measured(factorial_trials().rename({"material": name}), f"group,view,{name}")
    assert found.design.keys[2] == ("Measure" if name == "Measure" else "factor_3")
    assert found.tables["groups"].rows() == result.tables["groups"].rows()
    found.save(tmp_path / "page.html")


def test_an_empty_cell_leaves_only_the_terms_that_do_not_need_it():
    lacking = (pl.col("group") == "novice") & (pl.col("view") == "inverted")
    result = measured(factorial_trials().filter(~lacking), "group,view")
    assert (effect(result, "group")["p"], "no trials" in effect(result, "group")["note"]) == (None, True)
    tested = result.tables["simple_effects"].filter(measure="auc").drop_nulls("p")
    assert tested.select("term", "level").rows() == [("group", "upright"), ("view", "expert")]


def test_an_effect_within_examiners_is_that_of_the_file_without_those_who_lack_a_cell():
    trials, gone = factorial_trials(), pl.col("examiner") == 3
    partial = measured(
        trials.filter(~(gone & (pl.col("view") == "upright") & (pl.col("material") == "face")))
    )
    row, without = effect(partial, "group:view"), effect(measured(trials.filter(~gone)), "group:view")
    assert [row[name] for name in TESTED] == pytest.approx([without[name] for name in TESTED])
    assert (row["left_out"], row["missing"]) == (1, "3")


def test_incomplete_blocks_count_everybody():
    trials = comparison_trials(examiners=16, skill=(0.5, 1.0, 1.5, 2.5))
    person = pl.col("examiner").str.slice(1).cast(int)
    blocks = trials.with_columns(examiner=person).filter(
        pl.col("examiner") % 4 != pl.col("group").rank("dense") - 1
    )
    row = effect(measured(blocks.rename({"group": "method"}), "method"), "method")
    assert (row["examiners"], row["df1"], row["p"] < 0.01) == (16, 3, True)


def test_counts_are_averaged_and_not_added():
    """Main effects have weights of a half."""
    right = {("a", "x"): 90, ("a", "y"): 80, ("b", "x"): 70, ("b", "y"): 40}
    rows = [
        (*cell, truth, said, n if said == truth else 100 - n)
        for cell, n in right.items()
        for truth in ("same", "different")
        for said in ("same", "different")
    ]
    counts = pl.DataFrame(rows, ["lab", "tool", "truth", "response", "count"], orient="row")
    row = effect(peritus.measures(peritus.load(counts, factors="lab,tool")), "lab", "proportion_correct")
    se = sum(n * (100 - n) / 1e4 / 200 for n in right.values()) ** 0.5 / 2
    assert (row["estimate"], row["df2"]) == (pytest.approx(0.3), None)
    assert row["upper"] - row["lower"] == pytest.approx(2 * 1.96 * se, rel=0.1)


def test_three_groups_formed_on_first_scores_show_no_interaction():
    ours, plain = effects.picked_for_training(10)
    assert ours <= 0.2 < plain


def test_a_further_factor_within_examiners_does_not_hide_that_the_worst_were_picked():
    rng = np.random.default_rng(1)
    time, examiner, item = np.indices((2, 40, 48)).reshape(3, -1)
    value = item % 2 - 0.5 + rng.normal(size=len(item))
    first = np.bincount(examiner, ((value > 0) == item % 2) * (time == 0)) + rng.random(40) / 2
    trials = pl.DataFrame(
        {
            "examiner": examiner,
            "group": np.where(first < np.median(first), "trained", "control")[examiner],
            "time": np.array(["before", "after"])[time],
            "material": np.array(["face", "print"])[item // 24],
            "item": item + 48 * time,
            "truth": np.where(item % 2, "same", "different"),
            "response": np.clip(2 * value + 7, 1, 12.5).astype(int),
        }
    )
    two, three = (
        effect(measured(trials, factors), "group:time", "proportion_correct")
        for factors in ("group,time", "group,time,material")
    )
    assert three["differed_at_start"] == "groups"
    assert three["same_start_estimate"] == pytest.approx(two["same_start_estimate"])


@pytest.mark.parametrize("levels", [("before", "after"), ("x", "y")])
def test_a_few_who_stay_are_never_compared_with_all_who_started(levels):
    trials = factorial_trials().with_columns(pl.col("view").replace(["inverted", "upright"], list(levels)))
    stayed = trials.filter((pl.col("view") == levels[0]) | (pl.col("examiner") < 11))
    row = effect(measured(stayed), "view")
    assert (row["paired"], row["left_out"]) == (True, 5)
    assert row["estimate"] == pytest.approx(
        effect(measured(trials.filter(pl.col("examiner") < 11)), "view")["estimate"]
    )


def test_only_an_effect_within_examiners_is_paired(result):
    assert [effect(result, term)["paired"] for term in ("group", "view", "group:view")] == [False, True, True]


def test_each_half_of_a_three_way_sentence_has_its_own_verb():
    trials = factorial_trials()
    hard = (pl.col("material") == "face") & (pl.col("view") == "upright") & (pl.col("item") < 12)
    turned = trials.with_columns(response=pl.when(hard).then(13 - pl.col("response")).otherwise("response"))
    result = measured(turned, confirm="direction")
    (said,) = (each for each in result.findings if "Those gaps" in each)
    auc = (
        result.tables["groups"]
        .filter(measure="auc", group=said.split()[4])["estimate"]
        .to_numpy()
        .reshape(2, 2)
    )
    first, second = said.split(". ")[0].split(", and ")
    gain = dict(
        zip(
            ("face", "print"), (auc[0] - auc[1]) * (1 if said.startswith("From upright") else -1), strict=True
        )
    )
    for half in (first, second):
        assert ("gained" if gain[half.rpartition(" ")[2]] > 0 else "lost") in half


def test_a_factor_within_another_is_said_to_be_untestable():
    nested = factorial_trials().with_columns(lab=pl.format("lab {}", pl.col("examiner") // 4))
    assert "cannot be tested as a whole" in " ".join(
        measured(nested, "group,lab", where="view=upright").findings
    )


def test_numbers_lie_along_the_figure_by_size():
    doses = factorial_trials().with_columns(
        dose=pl.Series([5, 10, 20]).gather(factorial_trials()["item"] // 2 % 3)
    )
    axes = measured(doses, "group,dose", where="view=upright").plot("interaction").axes[0]
    assert [label.get_text() for label in axes.get_xticklabels()] == ["5", "10", "20"]


def test_a_report_gives_a_factor_one_key():
    study = peritus.load(
        factorial_trials().rename({"material": "level"}), scale=(1, 12), factors="group,view,level"
    )
    result = peritus.report(study, only="measures,errors")
    assert (
        result.tables["groups"].columns[2]
        == result.tables["errors_rates"].columns[2]
        == result.design.keys[2]
    )
    assert result.spelled(as_flag).tables["analyses"]["reason"][-1] == "It was not named in --only."


def test_a_main_effect_among_those_who_stayed_is_checked_against_all_who_started():
    """The groups are alike, and in one only the four best come back."""
    rng = np.random.default_rng(0)
    time, examiner, item = np.indices((2, 60, 60)).reshape(3, -1)
    skill = np.tile(np.linspace(0, 3, 30), 2)[examiner]
    trials = pl.DataFrame(
        {
            "examiner": examiner,
            "group": np.array(["north", "south"])[examiner // 30],
            "time": np.array(["before", "after"])[time],
            "item": item,
            "truth": np.where(item % 2, "same", "different"),
            "response": np.clip(
                2 * (skill * (item % 2 - 0.5) + rng.normal(size=len(item))) + 7, 1, 12.5
            ).astype(int),
        }
    )
    row = effect(
        measured(trials.filter((time == 0) | (examiner < 30) | (examiner > 55)), "group,time"), "group"
    )
    assert (row["differed_at_start"], row["plain_p"] < 0.01, row["p"] > 0.05) == ("leavers", True, True)
