import polars as pl
import pytest

import peritus
from peritus.analyses.demo import simulated_comparison, simulated_estimation
from peritus.study import Exclusion
from tests.refusals import refused
from tests.timed import timed_trials

ANSWERS = {"Ann": "1010101", "Bob": "1011 2 ", "Cy": "2220101"}
TRIALS = pl.DataFrame(
    (
        (
            name,
            f"P{at}",
            1 - at % 2,
            {"1": "ID", "0": "Exclusion", "2": "Inconclusive"}.get(answer),
            pace + at,
        )
        for pace, (name, answers) in zip((900, 200, 700), ANSWERS.items(), strict=True)
        for at, answer in enumerate(answers)
    ),
    ["examiner", "item", "truth", "response", "rt_ms"],
    orient="row",
)


@pytest.mark.parametrize(
    ("rule", "name", "value"),
    [
        ("median_time<300", "Bob", 202),
        ("Median time <= 0.202 s", "Bob", 202),
        ("trials!=7", "Bob", 5),
        ("unanswered>20%", "Bob", 2 / 7),
        ("inconclusive>0.2", "Cy", 3 / 7),
        ("accuracy<=0.7", "Bob", 3.5 / 5),
        ("proportion_correct=1", "Ann", 1),
        ("sensitivity<0.6", "Cy", 2 / 4),
        ("specificity<0.5", "Bob", 1 / 3),
    ],
)
def test_each_rule_by_hand(rule, name, value):
    study = peritus.load(TRIALS, exclude=rule)
    assert study.reading.excluded == (Exclusion(name, rule, pytest.approx(value), 7),)
    assert study.reading.left_out == {f"exclude {rule}": 7}
    assert set(study.examiner.labels) == set(ANSWERS) - {name}
    biased = any(doubt.code == "excluded_on_performance" for doubt in study.reading.doubts)
    assert biased == rule.startswith(("accuracy", "proportion", "sens", "spec"))


def test_someone_is_logged_once_and_every_output_says_so():
    study = peritus.load(TRIALS, exclude=["median_time<300", "trials<6", "accuracy<0.7"])
    assert study.reading.left_out == {"exclude median_time<300": 7} and not study.reading.doubts
    for result in (peritus.measures(study), peritus.errors(study)):
        assert "Bob (median_time 202; 7 trials)" in " ".join(result.to_dict()["reading"]["notes"])
    assert peritus.load(TRIALS, **study.reading.options).reading.excluded == study.reading.excluded
    assert peritus.load(study.to_frame()).examiner.labels == ("Ann", "Cy")


def test_someone_with_no_value_is_kept_and_named():
    study = peritus.load(
        TRIALS.with_columns(rt_ms=pl.when(pl.col("examiner") != "Cy").then("rt_ms")),
        exclude="median_time!=903",
    )
    assert study.examiner.labels == ("Ann", "Cy") and "it kept Cy" in " ".join(study.reading.notes)


@pytest.mark.parametrize(
    ("trials", "name", "column"),
    [
        (simulated_comparison, "accuracy", "proportion_correct"),
        (simulated_estimation, "absolute_error", "absolute_error"),
    ],
)
def test_a_rule_tests_the_score_that_measures_gives_and_equals_a_filter(trials, name, column):
    own = peritus.measures(peritus.load(trials())).tables["examiners"]
    cut = round(own[column].median(), 3) + 1e-5
    below = own.filter(pl.col(column) < cut)
    study = peritus.load(trials(), exclude=f"{name}<{cut}")
    assert {e.examiner: e.value for e in study.reading.excluded} == pytest.approx(
        dict(below["examiner", column].rows())
    )
    filtered = peritus.load(trials().filter(~pl.col("examiner").is_in(below["examiner"].to_list())))
    assert peritus.measures(study).tables["groups"].equals(peritus.measures(filtered).tables["groups"])


def test_rules_apply_where_the_outcome_is_a_column():
    trials = timed_trials().filter((pl.col("examiner") != "E0") | (pl.col("item") < "Q10"))
    result = peritus.bayes_factor(trials, outcome="rt", fixed="truth", exclude="trials<20")
    assert result.reading.left_out == {"exclude trials<20": 10}
    with refused("read as a study"):
        peritus.bayes_factor(trials.drop("response"), outcome="rt", fixed="truth", exclude="trials<20")


@pytest.mark.parametrize(
    ("rule", "why"),
    [
        ("Bob", "takes a quantity"),
        ("examiner=Bob", "takes a quantity"),
        ("1<trials<3", "takes a quantity"),
        ("median_time<1,000", "no thousands mark"),
        ("rt_ms<300", "can test trials, .* median_time.* --where"),
        ("accuracy<60", "0.6 or 60%"),
        ("trials<50%", "plain number"),
        ("median_time<3000", "leaves no examiner: their values run from 202 to 903"),
    ],
)
def test_a_bad_rule_is_refused(rule, why):
    with refused(why):
        peritus.load(TRIALS, exclude=rule)


def test_a_rule_on_time_needs_times_and_a_unit_needs_theirs():
    with refused("--response-time"):
        peritus.load(TRIALS.drop("rt_ms"), exclude="median_time<300")
    with refused("--time-unit"):
        peritus.load(TRIALS.rename({"rt_ms": "rt"}), exclude="median_time<300ms")


def test_a_file_cannot_carry_a_rule():
    assert len(peritus.load(TRIALS.with_columns(peritus_exclude=pl.lit("trials<6")))) == 21
