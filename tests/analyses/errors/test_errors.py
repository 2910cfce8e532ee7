import json

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import peritus
from peritus.render.page import page_html
from tests.refusals import refused
from tests.trials import comparison_trials, the_row

WORDS = {"x": "exclusion", "?": "inconclusive", "i": "identification", "n": "no value", "-": None}
FP = {"error": "false_positive", "strength": "definitive"}


def trials(**answers):
    """Each examiner's answers to the different-source items, then a space, then the same-source ones."""
    return pl.DataFrame(
        {"examiner": name, "item": f"{truth}{at}", "truth": truth, "response": WORDS[letter]}
        for name, both in answers.items()
        for truth, letters in zip(("different", "same"), both.split(" "), strict=True)
        for at, letter in enumerate(letters)
    )


def analysed(frame, reading=None, **options):
    return peritus.errors(peritus.load(frame, **reading or {}), **options)


def codes(result):
    return {each.code for each in result.cautions}


def counts(*rows):
    return pl.DataFrame(rows, schema=["group", "truth", "response", "count"], orient="row")


SMALL = trials(A="iix? iiin", B="ixx- ii?x", C="xx-- iiii")


def test_every_trial_is_shown_and_only_conclusions_are_rated():
    result = analysed(SMALL)
    assert result.tables["counts"]["trials"].to_list() == [5, 1, 3, 0, 3, 1, 1, 9, 1, 0]
    fractions = result.tables["rates"].filter(**FP).select("inconclusives", "k", "n").rows()
    assert fractions == [
        ("dropped", 3, 8),
        ("correct", 3, 9),
        ("error", 4, 9),
        ("exclusion", 3, 9),
        ("half", 3.5, 9),
    ]
    assert "No rate includes the 1 trial judged of no value and 3 unanswered trials." in result.findings
    assert codes(result) == {"non_response", "few_examiners", "few_items"}


@pytest.mark.parametrize(("threshold", "needed"), [(0.4, 2), (0.2, 0), (0.5, None)])
def test_how_bad_the_unanswered_trials_would_have_to_be(threshold, needed):
    table = analysed(SMALL, threshold=threshold).tables["non_response"]
    row = the_row(table, **FP, inconclusives="correct")
    assert (row["unanswered"], row["least"], row["most"], row["errors_to_pass"]) == (
        3,
        3 / 12,
        6 / 12,
        needed,
    )
    assert set(table["error"]) == {"false_positive"}


def test_the_rate_without_the_worst_examiner_and_item():
    table = analysed(SMALL).tables["concentration"].filter(**FP)
    found = table.select("worst", "worst_k", "worst_n", "estimate_without_worst").rows()
    assert found == [("A", 2, 3, 1 / 5), ("different0", 2, 3, 1 / 5)]


def test_predictive_values_follow_bayes_rule():
    result = analysed(SMALL)
    ratio = the_row(result.tables["conclusions"], conclusion="identification")["likelihood_ratio"]
    assert ratio == pytest.approx((9 / 11) / (3 / 9))
    row = the_row(result.tables["predictive_values"], conclusion="identification", prior_odds=0.1)
    assert row["lower"] < row["probability_same"] == pytest.approx(ratio / (ratio + 10))


def test_repeats_serve_only_repeatability():
    once, twice = analysed(SMALL), analysed(pl.concat([SMALL, trials(A="ix iiin", B="- i")]))
    assert_frame_equal(once.tables["rates"], twice.tables["rates"])
    repeats = twice.tables["agreement"].filter(measure="repeatability")
    assert repeats.select("truth", "agreed", "pairs").rows() == [("different", 1, 2), ("same", 5, 5)]


def test_a_separate_answer_on_sufficiency_makes_the_inconclusives():
    forced = trials(A="iixx iiix", B="ixxx iixi")
    enough = pl.when(pl.col("item").str.ends_with("0")).then(pl.lit("no")).otherwise(pl.lit("yes"))
    result = analysed(forced.with_columns(enough=enough), {"sufficient": "enough", "inconclusive": "no"})
    assert result.tables["rates"].filter(**FP).select("k", "n").rows()[:3] == [(1, 6), (1, 8), (3, 8)]
    assert result.tables["forced_rates"].filter(**FP).select("k", "n").rows() == [(3, 8)]


def test_each_kind_of_inconclusive_has_its_own_ratio():
    scale = "Elimination,Inconclusive C,Inconclusive B,Inconclusive A,Identification"
    result = peritus.errors(same_source=[1, 1, 2, 6, 90], different_source=[50, 30, 16, 3, 1], scale=scale)
    assert result.tables["conclusions"]["likelihood_ratio"].to_list() == pytest.approx(
        [1 / 50, 1 / 30, 1 / 8, 2, 90]
    )
    assert result.tables["rates"].filter(**FP).select("k", "n").row(0) == (1, 51)


def test_each_group_and_condition_is_analysed_as_if_alone():
    item = pl.col("item").cast(int)
    answered = pl.when((item != 3) | (pl.col("examiner") != "B0")).then("response")
    frame = comparison_trials().with_columns(answered, condition=9 + item // 12)
    reading = {"scale": "1..12", "condition": "condition"}
    together, alone = analysed(frame, reading), analysed(frame.filter(group="B", condition=9), reading)
    for name, table in alone.tables.items():
        assert_frame_equal(together.tables[name].filter(group="B", condition="9"), table)


def test_the_order_of_rows_changes_nothing():
    frame = comparison_trials()
    first, second = (analysed(each, {"scale": "1..12"}) for each in (frame, frame.reverse()))
    assert first.findings == second.findings
    for name, table in first.tables.items():
        assert_frame_equal(second.tables[name], table, rel_tol=1e-9)


def test_a_long_scale_is_merged_without_changing_a_rate():
    frame = comparison_trials(skill=(1.0,))
    stretched = (pl.col("response") - 1) * 9
    long, short = (
        analysed(frame.with_columns(stretched), {"scale": "0..99"}),
        analysed(frame, {"scale": "1..12"}),
    )
    assert_frame_equal(long.tables["rates"], short.tables["rates"])
    assert long.tables["conclusions"]["conclusion"].to_list() == ["0", "1 to 49", "50 to 98", "99"]


def test_counts_by_examiner_give_the_bounds_of_their_trials():
    frame = SMALL.drop("item")
    tallied = analysed(frame.group_by(frame.columns).len("count"), {"count": "count"})
    assert_frame_equal(tallied.tables["rates"], analysed(frame).tables["rates"])


RIGHT = [("A", "same", "identification", 50), ("A", "different", "exclusion", 40)]


@pytest.mark.parametrize(
    ("rows", "estimate", "urgent"),
    [
        ([*RIGHT, ("A", "same", "exclusion", 2)], 0, True),
        ([*RIGHT, ("A", "same", "exclusion", 0)], None, False),
        ([RIGHT[0], ("A", "same", "exclusion", 2), ("A", "different", "identification", 3)], None, False),
    ],
    ids=["a tally omits its zeros", "a table that writes zeros", "no right conclusion"],
)
def test_a_count_with_no_row(rows, estimate, urgent):
    result = analysed(counts(*rows), {"count": "count"})
    assert the_row(result.tables["rates"], **FP, inconclusives="dropped")["estimate"] == estimate
    assert [each.urgent for each in result.cautions if each.code == "absent_counts"] == [urgent]


def test_conclusions_that_are_mostly_wrong_raise_an_urgent_caution():
    assert analysed(trials(A="iiix xxxi", B="iiii xxxx")).cautions[0].code == "direction"


@pytest.mark.parametrize(
    "frame",
    [
        trials(A="xxxi iiix"),
        trials(A="x i", B="i i"),
        trials(A="xxx iii", B="xxx iii"),
        trials(A="xi?? ", B="xx?- "),
        trials(A="?? ii", B="?? xi"),
        trials(A="-- ix", B="n- ii"),
        pl.concat(
            [SMALL.with_columns(group=pl.lit("A")), trials(D="-- n-").with_columns(group=pl.lit("$x$ <b>"))]
        ),
    ],
    ids=[
        "one examiner",
        "one item",
        "no errors",
        "one truth",
        "none decided",
        "none answered",
        "an empty group",
    ],
)
def test_thin_studies_are_shown_without_a_false_number(frame):
    result = analysed(frame, {"scale": "exclusion,inconclusive,identification"})
    rates = result.tables["rates"]
    assert rates.filter(n=0)["upper_binomial"].is_null().all()
    assert (rates["upper"] >= rates["upper_binomial"]).all()
    assert not {"nan", "None", "inf", "–"} & set(" ".join(result.findings).replace(".", " ").split())
    assert json.dumps(result.to_dict(), allow_nan=False)
    assert "Error rates" in page_html(result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": 95}, "write 0.95"),
        ({"level": 0.05}, "at least 0.5"),
        ({"threshold": 5}, "write 0.05"),
        ({"same_source": [1, 2]}, "not both"),
        ({"scale": "1..2"}, "peritus.load"),
    ],
)
def test_bad_options(options, message):
    with refused(message):
        analysed(SMALL, **options)


def test_findings_name_bare_labels_as_groups_and_every_group_that_ties():
    answers = {"1": "xx ii", "2": "xx ii", "3": "xi ii", "4": "ii ii"}
    frame = trials(**answers).with_columns(group="examiner")
    assert (
        "the lowest was none seen, in group 1 and group 2; the highest was 2 of 2 (100.0%), in group 4."
        in analysed(frame).findings[0]
    )


def test_a_ratio_in_a_finding_says_what_its_interval_is():
    result = analysed(trials(A="xxxi iiix", B="xxxx iiii"), level=0.9)
    assert any("as for a different-source one (90% interval " in each for each in result.findings)
