import json

import numpy as np
import polars as pl
import pytest
from scipy import stats

import peritus
from peritus.analyses.demo import simulated_comparison, simulated_estimation
from peritus.analyses.power.search import Search
from peritus.cli.main import run
from peritus.comparison.measures import MEASURES
from peritus.planning.arrangements import Arrangement, laid_out
from peritus.planning.goals import Significance
from peritus.planning.populations import ComparisonPopulation
from peritus.planning.variation import Variation
from peritus.planning.workers import Workers
from tests.refusals import refused
from validation.power import CASES, compared

ONE_SIZE = {"examiners": 12, "trials": 24, "experiments": 400}


def only_row(result):
    return result.tables["power"].row(0, named=True)


def codes(result):
    return [caution.code for caution in result.cautions]


@pytest.mark.parametrize("case", [CASES[0], CASES[5]], ids=["auc", "estimation"])
def test_predicted_power_is_that_of_measures_on_independently_simulated_studies(case):
    assert abs(compared(case, studies=60, experiments=1000)[2]) < 4


@pytest.mark.parametrize("measure", ["auc", "d_prime", "sensitivity"])
@pytest.mark.parametrize(
    ("arrangement", "weights"),
    [
        (Arrangement((5, 8), 12, order="yoked"), [1, -1]),
        (Arrangement((6, 6), 12, order="counterbalanced", sessions=2), [1, -1, -1, 1]),
    ],
)
def test_each_simulated_study_gets_the_very_interval_that_measures_gives(measure, arrangement, weights):
    layout, same = laid_out(arrangement)
    population = ComparisonPopulation.guessing(MEASURES[measure], 12, Variation()).of_cells(
        [0] * len(weights)
    )
    population = population.scoring(np.linspace(0.9, 0.7, len(weights)))
    found = Significance(population, np.array([weights], float), 0.95, 1).judge(
        np.random.default_rng(1), 2, layout, same
    )
    group, session = np.divmod(layout.cell[layout.unit], arrangement.sessions)
    columns = {
        "examiner": layout.examiner[layout.unit],
        "item": layout.item,
        "group": group,
        "session": session,
    }
    response = population.draw(np.random.default_rng(1), 2, layout, same).response[1] + 1
    frame = pl.DataFrame(columns | {"truth": np.where(same, "same", "different"), "response": response})
    study = peritus.load(frame, scale=(1, 12), condition="session" if session.any() else None)
    row = peritus.measures(study).tables["contrasts"].filter(measure=measure).row(-1, named=True)
    assert (found["estimate"][1], found["width"][1]) == pytest.approx(
        (row["estimate"], row["upper"] - row["lower"])
    )
    assert found["power"][1] == (row["p"] < 0.05)


@pytest.mark.parametrize(
    ("measure", "scores"),
    [
        ("auc", (0.9, 0.7)),
        ("proportion_correct", (0.95, 0.6)),
        ("specificity", (0.8, 0.7)),
        ("absolute_error", (10, 30)),
    ],
)
def test_simulated_studies_have_the_scores_asked_for(measure, scores):
    row = only_row(peritus.power(measure=measure, scores=scores, **ONE_SIZE))
    assert abs(row["estimate"] - (scores[0] - scores[1])) < 4 * (row["variance"] / 400) ** 0.5


@pytest.mark.parametrize(("measure", "scores"), [("false_positive", [0.1, 0.3]), ("criterion", [0.4, -0.2])])
def test_a_population_reaches_scores_for_which_higher_is_not_better(measure, scores):
    population = ComparisonPopulation.guessing(MEASURES[measure], 2, Variation(0, 0, 0, 0)).of_cells([0, 0])
    cuts = population.scoring(np.array(scores)).cuts[..., 0]
    by_hand = {"false_positive": stats.norm.sf(cuts[:, 0]), "criterion": cuts.mean(axis=1)}
    assert by_hand[measure] == pytest.approx(scores)


def test_with_no_item_variation_power_is_about_that_of_a_t_test():
    """Two groups of 30 binomial scores. Estimating item variance that is not there costs a few points."""
    sds = dict.fromkeys(("examiner_sd", "bias_sd", "item_sd", "interaction_sd"), 0)
    row = only_row(
        peritus.power(measure="proportion_correct", scores=(0.62, 0.59), examiners=30, trials=100, **sds)
    )
    shift = 0.03 / ((0.62 * 0.38 + 0.59 * 0.41) / 100 / 30) ** 0.5
    exact = stats.nct.sf(stats.t.ppf(0.975, 58), 58, shift)
    assert exact - 0.05 - 4 * row["error"] < row["power"] < exact + 4 * row["error"]


def test_with_no_difference_few_studies_are_significant():
    result = peritus.power(scores=(0.8, 0.8), **ONE_SIZE)
    assert only_row(result)["lower"] < 0.05
    assert "no true difference" in result.findings[0]


def test_it_says_when_the_items_are_the_limit():
    few, many = (peritus.power(examiners=examiners, trials=24, experiments=400) for examiners in (40, 400))
    assert "items are the limit" in few.findings[-1]
    assert only_row(many)["upper"] < 0.8
    alike = peritus.power(examiners=10, trials=96, item_sd=0, interaction_sd=0, experiments=200)
    assert not alike.tables["limits"]["limited"].any()


@pytest.mark.parametrize(
    "goal",
    [
        {"scores": (0.85, 0.8), "interaction_sd": 0.1, "trials": 24},
        {"bound": 0.03, "error_rate": 0.005, "trials": 25},
        {"width": 0.15, "scores": 0.85, "trials": 96},
    ],
)
def test_items_are_not_blamed_for_too_few_examiners(goal):
    few, many = (peritus.power(examiners=sizes, experiments=60, **goal) for sizes in ((2, 3), 600))
    assert only_row(many)["power"] >= 0.8
    assert few.tables["limits"]["limited"].to_list() == [False]


@pytest.mark.parametrize(("rate", "bound", "limited"), [(0, 1e-5, False), (0.02, 0.03, True)])
def test_an_error_rate_is_limited_by_items_only_once_there_are_trials_enough(rate, bound, limited):
    result = peritus.power(bound=bound, error_rate=rate, examiners=(10, 20), trials=30, experiments=60)
    limits = result.tables["limits"]
    assert limits["limited"].to_list() == [limited]
    assert not (limits["greatest_power"] < result.tables["power"]["power"].max()).any()


def test_the_smallest_designs_reach_the_target_between_the_grids_steps():
    tables = peritus.power(examiners=(5, 40), trials=(24, 96), experiments=200).tables
    (row,) = tables["smallest"].to_dicts()
    assert row["trials"] == 96 and 5 < row["examiners"] < 40 and row["power"] >= 0.8


def test_the_search_goes_past_a_default_grid_that_is_too_small():
    result = peritus.power(scores=(0.85, 0.8), trials=24, item_sd=0, interaction_sd=0, experiments=100)
    assert result.tables["power"]["power"].max() < 0.8
    assert result.tables["smallest"]["examiners"][0] > 40


def test_counterbalancing_and_a_larger_pool_raise_power():
    fixed, rotated = (
        only_row(peritus.power("training", order=o, **ONE_SIZE)) for o in ("fixed", "counterbalanced")
    )
    assert fixed["upper"] < rotated["lower"]
    small, large = (
        only_row(peritus.power(pool=pool, examiners=30, trials=24, experiments=400)) for pool in (24, 300)
    )
    assert small["upper"] < large["lower"]


def test_a_pass_mark_misjudges_as_often_as_the_binomial_says():
    row = only_row(peritus.power(pass_mark=0.8, scores=(0.7, 0.9), trials=20, experiments=4000))
    clearly = next(k for k in range(21) if stats.binomtest(k, 20).proportion_ci().high >= 0.8) - 1
    exact = {
        "weak_passes": stats.binom.sf(15, 20, 0.7),
        "good_fails": stats.binom.cdf(15, 20, 0.9),
        "weak_undecided": stats.binom.cdf(19, 20, 0.7) - stats.binom.cdf(clearly, 20, 0.7),
    }
    for name, share in exact.items():
        assert abs(row[name] - share) < 4 * (share * (1 - share) / 4000) ** 0.5


def test_on_absolute_error_the_lower_score_is_the_good_one():
    result = peritus.power(
        pass_mark=20, measure="absolute_error", scores=(30, 10), trials=60, experiments=100
    )
    assert result.tables["scores"].select("group", "score").rows() == [("good", 10), ("weak", 30)]
    assert only_row(result)["power"] > 0.95


def test_error_free_studies_need_the_rule_of_three_for_the_binomial_bound_and_more_for_ours():
    grid = peritus.power(bound=0.01, error_rate=0, examiners=(14, 15, 200), trials=20, experiments=5).tables[
        "power"
    ]
    assert grid["binomial_power"].to_list() == [0, 1, 1]  # 299 trials
    assert grid["power"].to_list() == [0, 0, 1]


def test_a_narrower_interval_needs_a_larger_study():
    loose, tight = (
        peritus.power(width=width, scores=0.85, examiners=20, trials=(24, 48, 96, 192), experiments=100)
        for width in (0.3, 0.15)
    )
    assert loose.tables["smallest"]["trials"][0] < tight.tables["smallest"]["trials"][0]


def test_studies_with_no_answer_are_counted_apart():
    class Patchy:
        def judge(self, rng, studies, layout, same):
            return {"power": np.resize([1, 1, 1, 0, np.nan], studies)}

    search = Search(Patchy(), lambda examiners, trials: Arrangement((examiners,), trials), 100, 0, Workers(1))
    assert search.power([(2, 4)]).select("power", "undefined").row(0) == (0.75, 20)


@pytest.mark.parametrize(
    ("frame", "measure"), [(simulated_comparison, "auc"), (simulated_estimation, "absolute_error")]
)
def test_a_pilot_predicts_its_own_effect_and_about_its_own_standard_error(frame, measure):
    pilot = peritus.load(frame())
    result = peritus.power(pilot=pilot, examiners=20, trials=len(pilot.item), experiments=200)
    own, row = (
        peritus.measures(pilot).tables["contrasts"].filter(measure=measure).row(0, named=True),
        only_row(result),
    )
    assert abs(row["estimate"] - own["estimate"]) < 4 * (row["variance"] / 200) ** 0.5
    # One study's standard error, on some 30 degrees of freedom, is itself uncertain by 13%.
    assert row["variance"] ** 0.5 == pytest.approx(own["se"], rel=0.35)
    assert "pilot_effect" in codes(result) and "assumed_variation" not in codes(result)


def test_changing_a_pilots_variation_leaves_its_scores():
    pilot = peritus.load(simulated_comparison())
    fitted, changed = (
        peritus.power(pilot=pilot, bias_sd=sd, examiners=4, trials=8, experiments=1).tables
        for sd in (None, 2)
    )
    assert changed["scores"]["score"].to_list() == pytest.approx(fitted["scores"]["score"].to_list())
    assert changed["variation"].filter(parameter="bias_sd").row(0) == ("bias_sd", 2, "given")


def test_which_session_of_a_pilot_came_first_is_never_guessed():
    frame = simulated_comparison().with_columns(pl.col("group").replace({"expert": "post", "novice": "pre"}))
    plan = {"control": True, "pilot": peritus.load(frame), "examiners": 4, "trials": 8, "experiments": 1}
    with refused("BEFORE,AFTER"):
        peritus.power(**plan)
    before, after, *control = peritus.power(compare="pre,post", **plan).tables["scores"]["score"]
    assert control == [before, before] and before < after


def test_a_pilot_of_many_groups_must_say_which(shared):
    pilot = peritus.load(shared / "data" / "martire2018.csv", response="est", truth="true", group="Condition")
    with refused("--compare"):
        peritus.power(pilot=pilot)
    chosen = pilot.group.labels[:0:-2]
    scores = peritus.power(pilot=pilot, compare=chosen, **ONE_SIZE).tables["scores"]
    pooled = dict(peritus.measures(pilot).tables["groups"].select("group", "pooled").rows())
    assert dict(scores.select("group", "score").rows()) == pytest.approx(
        {g: pooled[g] for g in chosen}, abs=0.01
    )


def test_the_cells_of_a_pilot_of_three_factors_are_chosen_by_label_and_told_by_name():
    halves = {"session": pl.int_range(pl.len()) % 2 + 1, "set": pl.int_range(pl.len()) // 2 % 2 + 1}
    frame = simulated_comparison().with_columns(**halves)
    pilot, chosen = peritus.load(frame, factors="group,session,set"), ["novice (2, 1)", "expert (1, 2)"]
    with refused(r"--compare must name the two .* expert \(1, 2\)"):
        peritus.power(pilot=pilot)
    result = peritus.power(pilot=pilot, compare=",".join(chosen), examiners=4, trials=8, experiments=1)
    own = peritus.measures(pilot).tables["groups"].filter(measure="auc")["estimate"]
    own = dict(zip(pilot.design.labels, own, strict=True))
    assert dict(result.tables["scores"].select("group", "score").rows()) == pytest.approx(
        {label: own[label] for label in chosen}
    )
    assert "novice (session 2, set 1)" in result.findings[0]
    sizes = f"{chosen[0]}=3,{chosen[1]}=5"
    result = peritus.simulate(pilot=pilot, examiners=sizes, experiments=1)
    assert result.tables["settings"]["examiners"].to_list() == [44, 5, 44, 44, 44, 44, 3, 44]
    assert "expert (session 1, set 1) averages" in result.findings[0]


def test_the_recorded_options_give_the_result_again():
    result = peritus.power(
        control=True, scores="0.7,0.8", ratio=2, examiners="6", trials=[12], experiments=20
    )
    assert peritus.power(**json.loads(json.dumps(result.options))).to_dict() == result.to_dict()


@pytest.mark.parametrize(
    ("options", "option"),
    [
        ({"scores": "85,75"}, "scores"),
        ({"scores": "0.8"}, "scores"),
        ({"scores": "high,low"}, "scores"),
        ({"measure": "ppv"}, "measure"),
        ({"measure": "absolute_error", "scores": (0.2, 0.3)}, "top"),
        ({"examiners": "1,5"}, "examiners"),
        ({"trials": 25}, "trials"),
        ({"trials": 48, "pool": 30}, "pool"),
        ({"pool": 100, "order": "fixed"}, "pool"),
        ({"order": "counterbalanced"}, "order"),
        ({"target": 80}, "target"),
        ({"item_sd": -1}, "item_sd"),
        ({"question": "width"}, "width"),
        ({"question": "groups", "bound": 0.1}, "bound"),
        ({"bound": 0.01}, "error_rate"),
        ({"bound": 0.01, "error_rate": 0.02}, "bound"),
        ({"pass_mark": 0.8}, "scores"),
        ({"pass_mark": 0.95, "scores": (0.9, 0.7)}, "pass_mark"),
        ({"pilot": "trials.csv"}, "pilot"),
        ({"examiners": 20_000, "trials": 1_000}, "examiners"),
    ],
)
def test_a_bad_option_is_named(options, option):
    with pytest.raises(peritus.InputError) as error:
        peritus.power(**options)
    assert error.value.option == option


@pytest.mark.parametrize(
    "arguments",
    [
        "--examiners 5,10",
        "estimation --examiners 5",
        "--width 0.2 --examiners 5,10",
        "--bound 0.05 --error-rate 0.01 --examiners 5,10",
        "--pass-mark 0.8 --scores 0.9,0.7",
    ],
)
def test_each_question_makes_a_page(arguments, tmp_path):
    page = tmp_path / "page.html"
    assert (
        run(["power", *arguments.split(), "--trials", "12,24", "--experiments", "10", "-o", str(page)]) == 0
    )
    assert "<figure" in page.read_text(encoding="utf-8")
