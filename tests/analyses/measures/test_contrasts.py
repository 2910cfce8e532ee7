import numpy as np
import polars as pl
import pytest

import peritus
from tests.trials import comparison_trials, one_examiner, the_row
from validation import changes

PERSON = pl.col("examiner").cast(int)
TESTED = ("estimate", "lower", "upper", "p")


def measured(frame, **reading):
    return peritus.measures(peritus.load(frame, **{"scale": (1, 12)} | reading))


def auc(result, **values):
    return the_row(result.tables["contrasts"], measure="auc", **values)


def twice(labels=("before", "after"), examiners=24):
    """The same people, numbered from 0, under two groups."""
    return comparison_trials(examiners=examiners, skill=(1.0, 1.6)).with_columns(
        pl.col("examiner").str.slice(1), pl.col("group").replace(["A", "B"], list(labels))
    )


def mistake(shared, name, **reading):
    return peritus.measures(peritus.load(shared / "mistakes" / name, **reading))


@pytest.mark.parametrize("reading", [{}, {"condition": "time"}])
@pytest.mark.parametrize("leaving", ["no rows", "blank rows", "one truth"])
def test_a_change_is_that_of_the_file_without_those_who_lack_a_side(reading, leaving):
    frame, gone = twice(), (PERSON > 20) & (pl.col("group") == "after")
    partial = {
        "no rows": frame.filter(~gone),
        "blank rows": frame.with_columns(response=pl.when(~gone).then("response")),
        "one truth": frame.filter(~gone | (pl.col("truth") == "same")),
    }[leaving]
    names = {"group": reading.get("condition", "group")}
    result = measured(partial.rename(names), **reading)
    row, expected = auc(result), auc(measured(frame.filter(PERSON <= 20).rename(names), **reading))
    assert [row[each] for each in TESTED] == pytest.approx([expected[each] for each in TESTED])
    assert (row["paired"], row["examiners"], row["left_out"], row["missing"]) == (
        True,
        21,
        3,
        "21, 22 and 23",
    )
    assert (row["items"], row["common_items"]) == (24, 24)
    assert any("leaves 3 examiners out: 21, 22 and 23" in each for each in result.findings)


def test_an_interaction_is_the_difference_of_the_stayers_changes():
    frame = twice().with_columns(arm=PERSON % 2).filter((PERSON > 4) | (pl.col("group") == "before"))
    result = measured(frame.rename({"group": "time"}), group="arm", condition="time")
    scores = result.tables["examiners"].pivot("condition", index=["examiner", "group"], values="auc")
    first, second = (
        scores.group_by("group").agg((pl.col("after") - pl.col("before")).mean()).sort("group")["after"]
    )
    row = auc(result, contrast="interaction")
    assert (row["estimate"], row["left_out"]) == (pytest.approx(first - second), 5)


@pytest.mark.parametrize(
    ("labels", "shared", "paired"),
    [
        (("x", "y"), 2, False),
        (("x", "y"), 6, False),
        (("x", "y"), 14, True),
        (("pre", "post"), 2, False),
        (("pre", "post"), 6, True),
    ],
)
def test_sides_are_the_same_people_if_most_are_or_over_time_if_five_are(labels, shared, paired):
    first = pl.col("group") == labels[0]
    result = measured(
        twice(labels).filter(
            pl.when(first).then(shared // 2 > PERSON - 12).otherwise(PERSON + shared // 2 >= 12)
        )
    )
    row, (a, b) = auc(result), result.tables["groups"].filter(measure="auc")["estimate"]
    assert (row["paired"], row["examiners"]) == (paired, shared if paired else 24)
    assert (row["estimate"] == pytest.approx(a - b)) != paired
    assert any("mostly different people" in each for each in result.findings) != paired


def test_weak_examiners_who_leave_make_no_change(shared):
    row = auc(mistake(shared, "dropouts.csv"))
    assert (row["estimate"], row["p"], row["left_out"]) == (pytest.approx(0), pytest.approx(1), 8)
    assert row["lower"] < -0.01


@pytest.mark.parametrize("roles", [("arm", "period"), ("period", "arm")])
def test_training_the_worst_shows_no_effect(shared, roles):
    result = mistake(shared, "trained_the_worst.csv", group=roles[0], condition=roles[1])
    row = auc(result, contrast="interaction")
    assert row["plain_p"] < 0.05 < row["p"] == row["same_start_p"]
    assert row["lower"] < 0 < row["upper"]
    assert (row["start"], row["differed_at_start"]) == ("before", "groups")
    assert result.findings[1].startswith("From before to after, other lost and trained gained")
    assert "does not show an effect" in result.findings[1]


@pytest.mark.parametrize(
    "name",
    ["The worst 12 of 24, estimates", "The same, times called A and B", "One group; the least skilled leave"],
)
def test_a_true_null_is_seldom_rejected(name):
    scenario = [each for each in changes.NULLS if each.name == name][-1]
    found = changes.rejected(scenario, 150).values()
    assert max(ours for ours, _ in found) < 0.1 < max(plain for _, plain in found)


def test_a_randomised_study_keeps_its_power():
    ours, plain = changes.rejected(changes.EFFECTS[0], 150)["Interaction"]
    assert ours > plain - 0.05 > 0.5


def test_the_reach_of_non_response_in_comparisons_by_hand():
    answers = {"A": ([12, 12], [1, 12]), "B": ([12, None], [1, None])}
    frame = pl.concat(
        one_examiner(*given, f"{group}{person}").with_columns(group=pl.lit(group))
        for group, given in answers.items()
        for person in range(3)
    )
    contrasts = measured(frame).tables["contrasts"]
    for measure, expected in (("proportion_correct", (-0.25, 0.25)), ("sensitivity", (0, 0.5))):
        row = the_row(contrasts, measure=measure)
        assert (row["non_response_lower"], row["non_response_upper"]) == pytest.approx(expected)
        assert row["unanswered"] == 6


def test_the_reach_of_non_response_in_estimates_by_hand():
    frame = pl.DataFrame(
        {"examiner": list("aabb"), "group": list("AABB"), "item": list("xyxy")}
        | {"truth": [20.0, 70, 20, 70], "response": [30.0, 50, 24, None]}
    )
    row = the_row(measured(frame, scale=(0, 100)).tables["contrasts"], measure="absolute_error")
    assert (row["estimate"], row["non_response_lower"], row["non_response_upper"]) == (11, 15 - 37, 15 - 2)


@pytest.mark.parametrize(("blanks", "told"), [(0.005, False), (0.4, True)])
def test_the_finding_speaks_of_non_response_only_where_it_matters(blanks, told):
    frame = comparison_trials(examiners=20, skill=(2.5, 0.5))
    answered = pl.Series(np.random.default_rng(0).random(len(frame)) > blanks)
    result = measured(frame.with_columns(response=pl.when(answered).then("response")))
    assert auc(result)["unanswered"] > 0
    assert ("non-response could explain it" in result.findings[1]) == told


def picked(arms, later_first):
    """The worst 4 of 14 under `x`, which no name shows to have come before `w`."""
    frame = twice(("x", "w"), 14).rename({"group": "step"})
    first = measured(frame.filter(step="x").drop("step")).tables["examiners"].sort("auc")
    arm = pl.when(pl.col("examiner").is_in(first["examiner"][:4].to_list())).then(pl.lit(arms[0]))
    frame = frame.with_columns(group=arm.otherwise(pl.lit(arms[1])))
    return measured(frame.reverse() if later_first else frame, condition="step")


@pytest.mark.parametrize("later_first", [False, True])
def test_a_picked_group_is_noticed_whatever_the_order_of_the_rows(later_first):
    result = picked(("coached", "rest"), later_first)
    assert auc(result, contrast="interaction")["start"] == "x"
    assert "look as if they were picked on their scores for step x" in result.findings[1]


def test_novices_are_not_taken_for_a_picked_group():
    row = auc(picked(("Novices", "rest"), False), contrast="interaction")
    assert (row["start"], row["plain_p"]) == (None, None)


def test_a_change_among_many_ragged_times_is_that_of_its_two_times_alone():
    frame = pl.concat(
        twice((f"day {day}", f"day {day + 4}"), 10).filter(day != PERSON, pl.col("item").cast(int) > day)
        for day in range(4)
    )
    contrasts = measured(frame).tables["contrasts"].filter(measure="auc", left_out=2)
    assert len(contrasts) == 24
    for row in contrasts[[0, 21, 23]].to_dicts():
        alone = auc(measured(frame.filter(pl.col("group").is_in([row["first"], row["second"]]))))
        same = (*TESTED, "items", "common_items")
        assert [row[each] for each in same] == pytest.approx([alone[each] for each in same])
