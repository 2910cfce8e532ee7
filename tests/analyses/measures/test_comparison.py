import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from scipy.special import ndtri

import peritus
from tests.refusals import refused
from tests.trials import comparison_trials, one_examiner, the_row


def measured(frame, reading=None, **options):
    return peritus.measures(peritus.load(frame, **{"scale": (1, 12)} | (reading or {})), **options)


def test_an_examiner_with_one_truth_has_a_reason_and_the_group_says_whom_it_covers():
    frame = pl.concat(
        [one_examiner([9, 8, 3], [], "lone"), one_examiner([9, 8], [2, 8], "b"), one_examiner([9], [2], "c")]
    )
    result = measured(frame)
    lone = the_row(result.tables["examiners"], examiner="lone")
    assert lone["sensitivity"] == pytest.approx(2 / 3)
    assert (lone["d_prime"], lone["a"], lone["auc"]) == (None, None, None)
    assert "different-source" in lone["note"]
    auc = the_row(result.tables["groups"], measure="auc")
    assert (auc["estimate"], auc["examiners"]) == (pytest.approx((0.875 + 1) / 2), 2)
    assert the_row(result.tables["groups"], measure="sensitivity")["examiners"] == 3
    assert "undefined_scores" in [caution.code for caution in result.cautions]


def test_a_perfect_group_has_an_interval_with_width_and_its_corrections_are_counted():
    tables = measured(pl.concat([one_examiner([10, 11, 12], [1, 2, 3], name) for name in "abc"])).tables
    for row in tables["groups"].filter(pl.col("measure").is_in(["auc", "d_prime", "ppv"])).to_dicts():
        assert row["lower"] < 0.99 * row["estimate"] <= row["upper"]
    assert tables["examiners"]["auc"].to_list() == [1, 1, 1]
    assert the_row(tables["corrections"], used=True)["at_extreme"] == 3
    diagnosticity = the_row(tables["groups"], measure="diagnosticity")
    assert (diagnosticity["estimate"], diagnosticity["upper"]) == (None, None)
    assert diagnosticity["lower"] > 0


def test_inconclusives_tie_get_half_credit_or_are_dropped():
    frame, reading = one_examiner([12, 7, 6, 2], [1, 6, 3]), {"inconclusive": "6,7"}
    half = measured(frame, reading).tables
    dropped = measured(frame, reading, inconclusives="dropped").tables["examiners"].row(0, named=True)
    scores = half["examiners"].row(0, named=True)
    assert (scores["auc"], scores["proportion_correct"], scores["sensitivity"]) == pytest.approx(
        (9 / 12, 4.5 / 7, 1 / 4)
    )
    assert (dropped["auc"], dropped["proportion_correct"], dropped["sensitivity"]) == pytest.approx(
        (3 / 4, 3 / 4, 1 / 2)
    )
    moved = the_row(half["inconclusives"], measure="proportion_correct", treatment="dropped")
    assert moved["change"] == pytest.approx(3 / 4 - 4.5 / 7)
    assert scores["errors_among_non_identifications"] == pytest.approx(1 / 3)


def test_a_forced_choice_is_used_where_there_is_one():
    frame = one_examiner([12, 7, 8], [1, 6, 9]).with_columns(
        enough=pl.Series(["yes", "no", "no", "yes", "no", "yes"])
    )
    result = measured(frame, {"sufficient": "enough", "inconclusive": "no"})
    assert result.options["inconclusives"] == "forced"
    correct = result.tables["inconclusives"].filter(measure="proportion_correct")
    assert dict(correct.select("treatment", "estimate").rows()) == pytest.approx(
        {"forced": 5 / 6, "half": 3.5 / 6, "dropped": 2 / 3}
    )
    assert the_row(result.tables["outcomes"], truth="same", decision="inconclusive")["trials"] == 2
    assert "inconclusives_mixed" not in [caution.code for caution in result.cautions]


def test_confidence_and_roc_by_hand():
    tables = measured(one_examiner([12, 7, 6], [1, 1, 7])).tables
    assert tables["confidence"].filter(pl.col("trials") > 0).select(
        "responses", "trials", "proportion_correct"
    ).rows() == [
        ("6 or 7", 3, pytest.approx(1 / 3)),
        ("1 or 12", 3, 1),
    ]
    points = tables["roc"].select("false_alarm_rate", "hit_rate").to_numpy()
    np.testing.assert_allclose(points * 3, [[0, 0], [0, 1], [1, 2], [1, 3], [3, 3]])
    assert tables["examiner_roc"]["threshold"].to_list() == [None, "12", "7", "6", "1"]


def test_item_difficulty_is_the_share_wrong():
    frame = comparison_trials()
    wrong = frame.group_by("item").agg(wrong=((pl.col("response") > 6) != (pl.col("truth") == "same")).mean())
    both = measured(frame).tables["items"].join(wrong, on="item")
    assert both["difficulty"].to_list() == pytest.approx(both["wrong"].to_list())


def test_before_and_after_with_a_control_group_adds_the_interaction():
    before, after = comparison_trials(skill=(0.8, 0.8), seed=1), comparison_trials(skill=(2.5, 0.8), seed=2)
    frame = pl.concat([before.with_columns(time=pl.lit("before")), after.with_columns(time=pl.lit("after"))])
    tables = measured(frame, {"condition": "time"}).tables
    a_after, a_before, b_after, b_before = tables["groups"].filter(measure="auc")["estimate"]
    contrasts = tables["contrasts"].filter(measure="auc")
    assert contrasts["contrast"].to_list() == ["group", "group", "condition", "condition", "interaction"]
    row = the_row(contrasts, contrast="interaction", first="A", second="B", within="after − before")
    assert row["estimate"] == pytest.approx(a_after - a_before - b_after + b_before)
    assert row["p"] == row["p_adjusted"] < 0.05
    assert contrasts["p_adjusted"][0] == pytest.approx(2 * contrasts["p"][0])


def test_d_prime_is_not_tested_between_tests_that_cap_it_unequally():
    frame = comparison_trials(items=60, skill=(3.5, 3.5)).filter(
        (pl.col("item").cast(int) < 12) | (pl.col("group") == "A")
    )
    contrasts = measured(frame).tables["contrasts"]
    assert the_row(contrasts, measure="d_prime")["p"] is None
    assert the_row(contrasts, measure="auc")["p"] > 0.05


def test_one_item_of_a_truth_gives_no_interval_that_rests_on_that_truth():
    groups = measured(
        comparison_trials().filter((pl.col("truth") == "same") | (pl.col("item") == "0"))
    ).tables["groups"]
    assert set(groups.filter(pl.col("lower").is_not_null())["measure"]) == {
        "proportion_correct",
        "sensitivity",
    }


def test_pass_mark():
    frame = pl.concat(
        one_examiner([12] * right + [1] * (30 - right), [1] * right + [12] * (30 - right), name)
        for name, right in (("good", 30), ("unsure", 25), ("weak", 15))
    )
    verdicts = measured(frame, pass_mark=0.8).tables["examiners"]["verdict"].to_list()
    assert verdicts == ["meets", "cannot tell", "falls short"]


@pytest.mark.parametrize("longer", [[], [one_examiner([12, 1], [12, 1], "longer")]])
def test_one_trial_of_each_truth_gives_the_d_prime_of_the_pooled_rates(longer):
    people = [one_examiner([12 if i < 16 else 1], [12 if i % 10 < 3 else 1], f"W{i}") for i in range(20)]
    tables = measured(pl.concat(people + longer)).tables
    extra = len(longer)
    z_hit, z_false = ndtri((16 + extra) / (20 + 2 * extra)), ndtri((6 + extra) / (20 + 2 * extra))
    for measure, expected in (("d_prime", z_hit - z_false), ("criterion", -(z_hit + z_false) / 2)):
        row = the_row(tables["groups"], measure=measure)
        assert row["lower"] < row["estimate"] == pytest.approx(expected)
        assert row["examiners"] == 20 + extra
    person = the_row(tables["examiners"], examiner="W0")
    assert (person["d_prime"], person["d_prime_lower"], person["criterion"]) == (None, None, None)
    assert "one trial" in person["note"]


def test_counts_give_what_their_trials_give():
    frame = comparison_trials().drop("item")
    counts = frame.group_by(pl.all()).len("n")
    for name, table in measured(counts, {"count": "n"}).tables.items():
        assert_frame_equal(table, measured(frame).tables[name])


def test_counts_that_name_no_examiner_get_binomial_intervals_and_unknown_counts_stay_unknown():
    frame = pl.DataFrame(
        {
            "group": ["A"] * 4 + ["B"] * 4,
            "truth": ["same", "same", "different", "different"] * 2,
            "response": ["yes", "no", "yes", "no"] * 2,
            "n": [12, 0, 3, 9, 10, 2, 3, None],
        }
    )
    result = measured(frame, {"count": "n", "scale": "no,yes"})
    groups = result.tables["groups"]
    assert the_row(groups, group="A", measure="sensitivity")["lower"] == pytest.approx(0.025 ** (1 / 12))
    assert the_row(groups, group="B", measure="sensitivity")["estimate"] == pytest.approx(10 / 12)
    assert the_row(groups, group="B", measure="specificity")["estimate"] is None
    assert result.tables["examiners"].is_empty()
    assert {"counts_only", "unknown_counts"} <= {caution.code for caution in result.cautions}


@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_row_order_and_names_change_nothing(seed):
    frame = comparison_trials(examiners=4, items=8, seed=seed)
    changed = frame.sample(fraction=1, shuffle=True, seed=seed).with_columns(
        pl.col("examiner", "item").str.reverse() + "x"
    )
    first, second = measured(frame).tables, measured(changed).tables
    for name in ("groups", "contrasts", "reliability"):
        assert_frame_equal(first[name], second[name], rel_tol=1e-7)


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(*(st.integers(0, most) for most in (2, 1, 3)), st.sampled_from(["1", "2", "3", None])),
        min_size=1,
        max_size=20,
    ),
    st.sampled_from(["half", "dropped"]),
    st.sampled_from(["guarded", "none"]),
)
def test_any_ragged_study_gives_ordered_intervals_or_a_clear_error(rows, treatment, correction):
    frame = pl.DataFrame(
        rows, schema={"examiner": int, "group": int, "item": int, "response": str}, orient="row"
    )
    frame = frame.with_columns(
        truth=pl.when(pl.col("item") % 2 == 1).then(pl.lit("same")).otherwise(pl.lit("different"))
    )
    try:
        result = measured(frame, {"scale": (1, 3)}, inconclusives=treatment, correction=correction)
    except peritus.InputError:
        return
    for table in (result.tables["groups"], result.tables["contrasts"]):
        assert (
            (table["lower"] <= table["estimate"] + 1e-9) & (table["estimate"] <= table["upper"] + 1e-9)
        ).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": 95}, "write 0.95"),
        ({"pass_mark": 80}, "write 0.8"),
        ({"pass_mark": 0.8, "pass_measure": "luck"}, "--pass-measure must be one of"),
        ({"pass_measure": "auc"}, "Add --pass-mark"),
        ({"inconclusives": "forced"}, "--sufficient"),
        ({"correction": "other"}, "log-linear"),
    ],
)
def test_bad_options_say_how_to_mend_them(options, message):
    with refused(message):
        measured(comparison_trials(), **options)


def test_a_share_that_is_not_that_of_the_trials_says_so():
    frame = pl.concat(
        [one_examiner([9, 9], [2, 2], "brief"), one_examiner([9, 9, 2, 2, 2, 2], [2, 2], "busy")]
    )
    hits, rejections = (each for each in measured(frame).findings if each.startswith("The share of"))
    assert "was 66.7%" in hits and hits.endswith("of all the trials it was 50.0%.")
    assert "all the trials" not in rejections
