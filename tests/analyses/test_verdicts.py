from dataclasses import replace

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

import peritus
from peritus.analyses.demo import simulated_estimation
from peritus.render.page import page_html
from peritus.study import Doubt
from tests.refusals import refused
from tests.trials import comparison_trials, one_examiner, the_row

TRIALS = comparison_trials()
TWICE = pl.concat([TRIALS.with_columns(condition=pl.lit(name)) for name in ("x", "y")])


def study_of(trials=TRIALS, **options):
    return peritus.load(trials, scale="1..12", **options)


def verdicts(study, mark, measure=None, **options):
    return peritus.measures(study, pass_mark=mark, pass_measure=measure, **options).tables["verdicts"]


@pytest.mark.parametrize("spelling", ["false_positive", "False positives", "false-positive-rate", "FPR"])
def test_false_positives_are_judged_by_their_exact_interval(spelling):
    made = {"good": 0, "unsure": 5, "weak": 12}
    trials = pl.concat(one_examiner([12] * 9, [12] * k + [1] * (72 - k), name) for name, k in made.items())
    table = verdicts(study_of(trials), "5%", spelling)
    assert table["verdict"].to_list() == ["meets", "cannot tell", "falls short"]
    assert table["lower", "upper"].row(2) == pytest.approx(tuple(stats.binomtest(12, 72).proportion_ci()))


@pytest.mark.parametrize("measure", ["proportion_correct", "specificity", "auc", "d_prime", "a"])
def test_in_one_cell_the_score_is_the_examiner_s_own_and_an_item_met_twice_counts_once(measure):
    own = peritus.measures(study_of()).tables["examiners"]
    once, twice = (
        verdicts(each, 0.6, measure) for each in (study_of(), study_of(TWICE, condition="condition"))
    )
    assert_frame_equal(once.drop("trials"), twice.drop("trials"))
    assert once["estimate"].to_list() == pytest.approx(own[measure].to_list())
    assert (once["lower"] <= own[f"{measure}_lower"]).all()
    assert (once["upper"] >= own[f"{measure}_upper"]).all()


@pytest.mark.parametrize(
    ("measure", "mark", "slips"), [("d_prime", 6, 0), ("auc", 0.995, 1), ("a", 0.998, 1)]
)
def test_a_short_test_does_not_fail_an_excellent_examiner(measure, mark, slips):
    """Someone at each of these marks would make that many slips in 12 trials over 2.5% of the time."""
    study = study_of(one_examiner([12] * (6 - slips) + [1] * slips, [1] * 6))
    result = peritus.measures(study, pass_mark=mark, pass_measure=measure)
    assert result.tables["verdicts"]["verdict"].to_list() == ["cannot tell"]
    assert "cannot tell" in repr(result)


def test_other_items_in_another_condition_add_to_the_evidence():
    trials = TWICE.with_columns(item=pl.col("item") + pl.col("condition"))
    row = verdicts(study_of(trials, condition="condition"), 0.6).row(0, named=True)
    exact = stats.binomtest(round(48 * row["estimate"]), 48).proportion_ci()
    assert (row["trials"], row["lower"], row["upper"]) == pytest.approx((48, *exact))


def test_someone_perfect_in_each_condition_does_not_fall_short_by_pooling():
    low, high = one_examiner([3] * 50, [1] * 50), one_examiner([12] * 50, [10] * 50)
    trials = pl.concat([low.with_columns(condition=1), high.with_columns(condition=2)])
    row = verdicts(study_of(trials, condition="condition"), 0.9, "auc").row(0, named=True)
    assert (row["estimate"], row["upper"], row["verdict"]) == (0.75, 1, "cannot tell")


@pytest.mark.parametrize(
    ("mark", "told"),
    [
        ("within 0.7", ["falls short", "meets", "falls short"]),
        ("at least -0.7", ["meets", "meets", "falls short"]),
        ("at most 0.7", ["falls short", "meets", "meets"]),
    ],
)
def test_a_mark_on_the_criterion_says_its_side(mark, told):
    trials = pl.concat(
        one_examiner([12] * k + [1] * (100 - k), [12] * k + [1] * (100 - k), name)
        for name, k in (("cautious", 5), ("even", 50), ("rash", 95))
    )
    result = peritus.measures(study_of(trials), pass_mark=mark, pass_measure="criterion")
    assert result.tables["verdicts"]["verdict"].to_list() == told
    assert result.options["pass_mark"] == mark


def test_a_percentage_is_of_the_measure_s_range():
    assert_frame_equal(verdicts(study_of(), "70 %"), verdicts(study_of(), 0.7), check_exact=True)
    points = simulated_estimation().select("examiner", "item", "truth", "response")
    shares = points.with_columns(pl.col("truth", "response") / 100)
    in_points, in_shares = (verdicts(peritus.load(each), "14%") for each in (points, shares))
    assert (in_points["at_most"][0], in_shares["at_most"][0]) == (14, 0.14)
    assert in_points["verdict"].equals(in_shares["verdict"])
    assert in_points.filter(verdict="meets")["upper"].max() <= 14
    assert in_points.filter(verdict="falls short")["lower"].min() > 14
    with refused(r"write 20; .* write 0\.2%"):
        verdicts(peritus.load(points), 0.2)
    assert "lenient_mark" in [
        each.code for each in peritus.measures(peritus.load(points), pass_mark="80%").cautions
    ]
    plans = [
        peritus.power(pass_mark=each, scores=(0.9, 0.7), trials=20, experiments=50) for each in ("80%", 0.8)
    ]
    assert plans[0].to_dict() == plans[1].to_dict()


@pytest.mark.parametrize(
    ("mark", "measure", "message"),
    [
        (0.5, "criterion", "within 0.5"),
        ("70%", "d'", "cannot be a percentage"),
        ("at most 0.7", None, "at least"),
        ("high", None, "such as 0.8 or 80%"),
        ("170%", None, "below 1"),
        (1, "discrimination", "must be one of"),
    ],
)
def test_a_mark_that_means_nothing_certain_is_refused(mark, measure, message):
    with refused(message):
        verdicts(study_of(), mark, measure)


def test_van_dyke_s_readers_get_one_verdict_everywhere(shared, tmp_path):
    study = peritus.load(
        shared / "data/vandyke.csv",
        examiner="reader",
        item="case",
        response="rating",
        scale="1..5",
        group="treatment",
    )
    table = verdicts(study, 0.8)
    assert table["verdict"].to_list() == ["cannot tell"] * 3 + ["meets", "cannot tell"]
    report = peritus.report(study, pass_mark="80%", only="measures,ability", draws=20)
    for result in (report, peritus.ability(study, pass_mark=0.8, draws=20)):
        assert_frame_equal(result.tables["verdicts"], table)
        assert sum("short" in finding for finding in result.findings) == 1
    assert page_html(report).count(">meets</td") == 1
    for reader, path in peritus.sheets(study, tmp_path, pass_mark=0.8).items():
        page = path.read_text(encoding="utf-8")
        assert page.count('class="verdict"') == 1
        assert f"<strong>{the_row(table, examiner=reader)['verdict']}</strong>" in page


@pytest.mark.parametrize(("who", "withheld"), [(None, 16), (("A0", "B1"), 2), ((), 0)])
def test_a_doubt_withholds_the_verdict_and_goes_with_every_result(who, withheld):
    study = study_of()
    study = replace(study, reading=replace(study.reading, doubts=(Doubt("reversed", "A doubt.", who),)))
    scored, modelled = peritus.measures(study, pass_mark=0.7), peritus.ability(study, pass_mark=0.7, draws=20)
    for result in (scored, modelled):
        assert result.tables["examiners"]["verdict"].eq("withheld").sum() == withheld
        assert ("withheld" in result.findings[0]) == bool(withheld)
    assert modelled.tables["examiners"]["short_of_mark"].null_count() == withheld
    planned = peritus.power(pilot=study, examiners=8, trials=24, experiments=10)
    for result in (scored, modelled, planned, peritus.simulate(pilot=study, experiments=10)):
        assert (result.cautions[0].message, result.cautions[0].urgent) == ("A doubt.", True)


def test_a_withheld_verdict_gives_its_own_reason():
    study = peritus.load(simulated_estimation())
    doubts = Doubt("units", "See E01.", ("E01",)), Doubt("other", "See E02.", ("E02",))
    reasons = verdicts(replace(study, reading=replace(study.reading, doubts=doubts)), 14)["reason"]
    assert "other units" in reasons[0]
    assert "may not mean" in reasons[1]


def test_a_reversed_scale_gets_no_verdict_until_it_is_confirmed():
    trials = TRIALS.with_columns(response=13 - pl.col("response"))
    assert verdicts(study_of(trials), 0.7)["verdict"].eq("withheld").all()
    assert verdicts(study_of(trials, confirm="direction"), 0.7)["verdict"].eq("falls short").any()


def test_the_model_s_discrimination_gives_one_verdict_for_each_person():
    study = study_of(TWICE, condition="condition")
    result = peritus.ability(study, pass_mark=-5, pass_measure="discrimination", draws=20)
    assert result.tables["verdicts"]["verdict"].to_list() == ["meets"] * 16
