"""`teams` against every team written out, and against the figures of the FBI study."""

from collections import defaultdict
from itertools import permutations

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import mannwhitneyu

import peritus
from tests.drawn import same_points
from tests.published import load_published
from tests.refusals import refused
from validation.teams import FIVE, World, concluded

WORLD = World("", 0, (), FIVE)
SURE = {"scale": "1..5", "confirm": "direction,scale,rows", "spellings": "keep"}


def frame(answers):
    """`answers` has a list of steps from 0 for each item. The odd items are same source."""
    rows = [
        (f"E{(at + person) % 7}", f"P{at}", ("different", "same")[at % 2], step + 1)
        for at, steps in enumerate(answers)
        for person, step in enumerate(steps)
    ]
    return pl.DataFrame(rows, ["examiner", "item", "truth", "response"], orient="row")


def teams(answers, **options):
    return peritus.teams(peritus.load(frame(answers), **SURE), **options)


def row(table, **keys):
    return table.filter(**keys).row(0, named=True)


def written_out(answers, rule, size):
    sums, trials, means = defaultdict(float), np.zeros(2), ([], [])
    for at, steps in ((at, steps) for at, steps in enumerate(answers) if len(steps) >= size):
        every = list(permutations(steps, size))
        trials[at % 2] += len(steps)
        for team in every:
            side, spent = concluded(rule, team, WORLD)
            sums[at % 2, side] += (weight := len(steps) / len(every))
            sums["spent"] += weight * spent
            means[at % 2].append((sum(team), weight))
    found = {
        "false_positive": sums[0, 1] / trials[0],
        "specificity": sums[0, -1] / trials[0],
        "false_negative": sums[1, -1] / trials[1],
        "sensitivity": sums[1, 1] / trials[1],
        "inconclusive": (sums[0, 0] + sums[1, 0]) / trials.sum(),
        "examinations": sums["spent"] / trials.sum(),
    }
    if rule == "mean":
        (low, v), (high, w) = (np.transpose(each) for each in means)
        found["auc"] = w @ (np.sign(high[:, None] - low) + 1) / 2 @ v / trials.prod()
    return found


STEPS = st.integers(0, 4)
ANSWERS = st.tuples(
    st.lists(st.lists(STEPS, min_size=4, max_size=5), min_size=2, max_size=2),
    st.lists(st.lists(STEPS, min_size=1, max_size=5), max_size=4),
).map(lambda parts: parts[0] + parts[1])


@settings(max_examples=25, deadline=None, derandomize=True)
@given(ANSWERS)
def test_each_rate_is_the_mean_over_every_team(answers):
    rates = teams(answers, sizes="1..4").tables["rates"]
    assert set(rates.filter(rule="arbitrated")["size"]) == {1, 3}
    for (rule, size), rows in rates.group_by("rule", "size"):
        assert dict(rows["measure", "estimate"].rows()) == pytest.approx(written_out(answers, rule, size))
    assert rates.select(pl.col("estimate").is_between("lower", "upper").all()).item()


def random_answers(seed=0, items=30):
    rng = np.random.default_rng(seed)
    return [
        (rng.normal(1 + 2 * (at % 2), 1.2, rng.integers(2, 7)).round().clip(0, 4).astype(int).tolist())
        for at in range(items)
    ]


def test_the_order_of_rows_and_the_names_change_nothing():
    given = frame(random_answers())
    other = given.sample(fraction=1, shuffle=True, seed=1).with_columns(
        pl.col("item", "examiner").str.replace_many(list("0123"), list("3210"))
    )
    first, second = (peritus.teams(peritus.load(each, **SURE)).tables for each in (given, other))
    for name in ("rates", "trade"):
        numbers = [each[name].select("estimate", "lower", "upper").to_numpy() for each in (first, second)]
        np.testing.assert_allclose(*numbers, atol=1e-9)


def test_independent_errors_multiply():
    rates = teams(random_answers(), sizes="1,2").tables["rates"]
    p = row(rates, rule="unanimous", size=1, measure="false_positive")["estimate"]
    assert row(rates, rule="unanimous", size=2, measure="false_positive")["if_independent"] == pytest.approx(
        p**2
    )


def test_a_team_is_set_against_one_examiner_on_the_same_items():
    # P2 has one answer, a false positive, which is no part of what a pair catches.
    result = teams([[4, 0], [4, 4], [4], [4, 0]], sizes="1,2")
    rates, trade = (result.tables[name].filter(rule="unanimous") for name in ("rates", "trade"))
    assert row(rates, size=1, measure="false_positive")["estimate"] == pytest.approx(2 / 3)
    assert row(rates, size=2, measure="false_positive")["alone"] == 0.5
    assert row(trade, outcome="identifications_lost")["estimate"] == pytest.approx(1 / 3)
    assert row(result.tables["sizes"], size=2)["items_left_out"] == 1
    assert "too_few_answers" in [each.code for each in result.cautions]


def test_a_count_of_zero_has_an_upper_bound():
    result = teams([[0, 0, 0], [4, 4, 4]] * 10)
    errors = result.tables["rates"].filter(pl.col("measure").str.starts_with("false"))
    assert (errors["estimate"] == 0).all() and errors["upper"].is_between(0.1, 0.5).all()
    assert "no false positives to catch" in result.findings[0]


def test_the_fbi_study(shared):
    study = load_published(shared, "ulery2011.csv")
    result = peritus.teams(study)
    rates = result.tables["rates"].filter(rule="unanimous")
    one = peritus.errors(study).tables["rates"].filter(strength="any", inconclusives="correct")
    for error, estimate in one["error", "estimate"].rows():
        assert row(rates, size=1, measure=error)["estimate"] == pytest.approx(estimate)
    pair = row(rates, size=2, measure="false_negative")
    assert (pair["estimate"], pair["trials"]) == (pytest.approx(0.014771, abs=5e-7), 8168)
    assert pair["if_independent"] == pytest.approx(0.0055, abs=5e-5)
    assert row(rates, size=2, measure="sensitivity")["estimate"] == pytest.approx(0.36006, abs=5e-6)
    repeated = row(rates, size=2, measure="false_positive")
    assert (
        repeated["estimate"]
        == 0
        < repeated["upper"]
        <= row(rates, size=1, measure="false_positive")["upper"] * 1.01
    )
    assert "would be 0.55%, not 1.5%" in result.findings[1]


def test_the_figure_draws_the_table():
    result = teams(random_answers())
    rates = result.tables["rates"].filter(rule="unanimous")
    (line,) = (each for each in result.plot().axes[0].lines if each.get_label() == "All must agree")
    expected = [rates.filter(measure=name)["estimate"] for name in ("sensitivity", "false_positive")]
    assert same_points(line.get_xydata(), np.transpose(expected))


def test_teams_are_formed_within_groups_and_of_first_presentations():
    one, other = frame(random_answers(1)), frame(random_answers(2))
    both = pl.concat(
        [
            one.with_columns(group=pl.lit("expert")),
            other.with_columns(pl.col("examiner").str.replace("E", "N"), group=pl.lit("novice")),
            one.head(5).with_columns(response=pl.lit(3, pl.Int64), group=pl.lit("expert")),
        ]
    )
    rates = peritus.teams(peritus.load(both, **SURE)).tables["rates"].filter(group="expert")
    assert rates.drop("group").equals(teams(random_answers(1)).tables["rates"].drop("group"))


def test_a_forced_choice_that_was_insufficient_is_inconclusive():
    given = frame([[0, 0], [3, 3]] * 3).with_columns(sufficient=pl.Series(["yes", "yes", "yes", "no"] * 3))
    study = peritus.load(given, scale="1..4", sufficient="sufficient", inconclusive="no")
    rates = peritus.teams(study).tables["rates"].filter(rule="unanimous", measure="sensitivity")
    assert rates["estimate"].to_list() == [0.5, 0]


def scores(transform):
    rng = np.random.default_rng(0)
    given = frame([[0] * 4] * 200)
    latent = (given["truth"] == "same").to_numpy() - 0.5 + rng.standard_normal(len(given))
    return given.with_columns(response=transform(latent))


def test_continuous_scores_are_summed_on_a_grid():
    given = scores(lambda latent: latent.round(6))
    rates = peritus.teams(peritus.load(given, scale="-10..10")).tables["rates"].filter(rule="mean", size=1)
    same, different = (given.filter(truth=truth)["response"] for truth in ("same", "different"))
    assert row(rates, measure="auc")["estimate"] == pytest.approx(
        mannwhitneyu(same, different)[0] / 400**2, abs=0.002
    )
    assert row(rates, measure="sensitivity")["estimate"] == pytest.approx((same > 0).mean())


def test_scores_that_no_grid_fits_have_no_mean():
    result = peritus.teams(peritus.load(scores(lambda latent: np.sinh(5 * latent)), scale="-inf..inf"))
    assert set(result.tables["rates"]["rule"]) == {
        "unanimous",
        "verify_identifications",
        "arbitrated",
        "majority",
    }
    assert "no_mean_rule" in [each.code for each in result.cautions]


def test_one_truth_alone_has_its_own_rates(tmp_path):
    study = peritus.load(frame(random_answers()), where="truth=same", **SURE)
    result = peritus.teams(study)
    assert set(result.tables["rates"]["measure"]) == {
        "false_negative",
        "sensitivity",
        "inconclusive",
        "examinations",
    }
    result.save(tmp_path / "teams.html")


@pytest.mark.parametrize(
    ("answers", "options", "cause"),
    [
        ([[0], [4]] * 3, {}, "answered by two examiners"),
        ([[0, 1], [4, 3]], {"sizes": 3}, "no team of that size"),
        ([[0, 1], [4, 3]], {"sizes": "0,2"}, "--sizes must be a whole number from 1 to 15"),
        ([[0, 1], [4, 3]], {"sizes": "pairs"}, "--sizes takes numbers"),
    ],
)
def test_refusals(answers, options, cause):
    with refused(cause):
        teams(answers, **options)


def test_the_report_has_teams_only_where_items_were_shared():
    for answers, included in ((random_answers(), True), ([[0], [4], [1], [3]] * 8, False)):
        report = peritus.report(peritus.load(frame(answers), **SURE), skip="ability,bayes_factor")
        assert ("teams_rates" in report.tables) == included


def with_algorithm(score):
    given = frame(random_answers(items=40))
    scored = pl.DataFrame({"item": [f"P{at}" for at in range(len(score))], "system": score})
    return given, peritus.teams(peritus.load(given, algorithm=scored, **SURE))


def test_a_perfect_algorithm_catches_every_error():
    _, result = with_algorithm([at % 2 * 10 + at / 100 for at in range(40)])
    pair = dict(
        result.tables["with_algorithm"].filter(rule="unanimous", size=2)["measure", "estimate"].rows()
    )
    assert pair["false_positives_caught"] == pair["false_negatives_caught"] == pair["examinations"] == 1
    # Held out, the lowest same-source score lies between the two truths, and is inconclusive.
    kept = [steps for at, steps in enumerate(random_answers(items=40)) if at % 2]
    right = [sum(step > 2 for step in steps) for steps in kept]
    assert pair["identifications_lost"] == pytest.approx(right[0] / sum(right))
    assert result.tables["rates"].equals(teams(random_answers(items=40)).tables["rates"])


def test_an_algorithm_joins_only_on_the_items_that_it_scored():
    given, result = with_algorithm([at % 2 + at / 10 for at in range(30)])
    trials = row(result.tables["with_algorithm"], size=2, measure="inconclusive")["trials"]
    assert trials == len(given.filter(pl.col("item").str.slice(1).cast(int) < 30))
    assert "P30" in repr(result)


def test_equal_scores_are_equal_conclusions():
    """One false positive is more than these examiners make, and must not silence the algorithm."""
    given = frame([[0, 0, 1], [4, 4, 3]] * 20)
    scored = pl.DataFrame({"item": [f"P{at}" for at in range(40)], "system": [1, 1, *[0, 1] * 19]})
    tables = peritus.teams(peritus.load(given, algorithm=scored, **SURE)).tables
    assert tables["thresholds"]["different_up_to", "same_from"].row(0) == (0, 1)
    assert (
        row(tables["with_algorithm"], rule="unanimous", size=2, measure="identifications_lost")["estimate"]
        == 0
    )
