import numpy as np
import polars as pl
import pytest

import peritus
from tests.trials import comparison_trials

ITEM = pl.col("item").cast(int)
SOUND = comparison_trials(items=48)


def codes(frame, **reading):
    return {
        caution.code for caution in peritus.measures(peritus.load(frame, scale=(1, 12), **reading)).cautions
    }


def test_a_sound_study_earns_no_caution():
    assert codes(SOUND) == set()


@pytest.mark.parametrize(
    ("code", "frame"),
    [
        ("unequal_prevalence", SOUND.filter(ITEM % 4 != 0)),
        ("ceiling", comparison_trials(skill=(4, 3.5))),
        ("floor", comparison_trials(items=96, skill=(0, 0))),
        ("no_control_group", SOUND.filter(group="A")),
        ("different_items", SOUND.filter((ITEM < 24) == (pl.col("group") == "A"))),
        (
            "different_items",
            SOUND.filter(pl.when(pl.col("group") == "A").then(ITEM > 3).otherwise(ITEM < 44)),
        ),
        ("few_trials", SOUND.filter(ITEM < 12)),
        ("few_examiners", comparison_trials(examiners=3)),
        ("no_items", SOUND.drop("item")),
        (
            "constant_examiner",
            SOUND.with_columns(response=pl.when(examiner="B0").then(9).otherwise("response")),
        ),
    ],
)
def test_each_flaw_earns_its_own_caution_alone(code, frame):
    assert codes(frame) == {code}


def test_inconclusives_in_place_of_a_decision():
    assert codes(SOUND, inconclusive="6,7") == {"inconclusives_mixed"}


def test_random_lists_from_one_pool_are_not_different_items():
    frame = comparison_trials(examiners=10, items=300)
    assert codes(frame.filter(np.random.default_rng(0).random(len(frame)) < 0.15)) == set()


@pytest.mark.parametrize(
    ("labels", "expected"), [(["pre", "post"], {"no_control_group"}), (["film", "screen"], set())]
)
def test_the_same_people_twice_need_a_control_only_over_time(labels, expected):
    frame = SOUND.with_columns(pl.col("examiner").str.slice(1), pl.col("group").replace(["A", "B"], labels))
    assert codes(frame) == expected


def test_conditions_with_different_people_control_each_other():
    result = peritus.measures(peritus.load(SOUND.rename({"group": "arm"}), scale=(1, 12), condition="arm"))
    assert not result.cautions
    assert "for arm A" in result.findings[0]
    assert result.findings[1].startswith("The AUC was higher for arm")


def test_present_is_not_a_time():
    both = pl.concat([SOUND.with_columns(group=pl.lit(name)) for name in ("present", "absent")])
    assert "no_control_group" not in codes(both)


def test_a_d_prime_that_the_number_of_trials_caps():
    skilled = comparison_trials(items=48, skill=(4, 4))
    assert "d_prime_capped" not in codes(skilled)
    assert "d_prime_capped" in codes(skilled.filter((ITEM < 20) | (pl.col("group") == "A")))
    assert "d_prime_capped" in codes(SOUND.filter(ITEM < 4))
    assert codes(SOUND.filter(ITEM < 2)) & {"d_prime_capped", "d_prime_pooled"} == {"d_prime_pooled"}


def test_a_lone_examiner_is_told_with_their_own_interval():
    result = peritus.measures(peritus.load(SOUND.filter(examiner="A0"), scale=(1, 12)))
    assert f"interval {result.tables['examiners']['auc_lower'].item():.3f} to" in result.findings[0]


def test_a_tie_is_not_told_as_higher_and_shares_differ_by_points():
    one = SOUND.filter(group="A", truth=SOUND["truth"][0])
    twins = pl.concat([one, one.with_columns(group=pl.lit("B"), examiner=pl.col("examiner") + "b")])
    finding = peritus.measures(peritus.load(twins, scale=(1, 12))).findings[1]
    assert "the same for group A as for group B: a difference of 0.0 percentage points" in finding


def test_one_decision_in_one_condition_is_not_told_as_on_every_trial():
    frame = SOUND.with_columns(
        pl.col("examiner").str.slice(1), response=pl.when(examiner="B0").then(9).otherwise("response")
    )
    cautions = peritus.measures(peritus.load(frame, scale=(1, 12), confirm="within")).cautions
    (message,) = (each.message for each in cautions if each.code == "constant_examiner")
    assert "on every trial of a group or condition (0)" in message
