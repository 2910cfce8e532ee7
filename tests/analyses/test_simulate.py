import json
import tracemalloc
from functools import cache

import numpy as np
import polars as pl
import pytest
from scipy import stats

import peritus
from peritus.analyses.demo import simulated_comparison, simulated_estimation
from peritus.analyses.simulate.scenarios import SCENARIOS
from peritus.cli.main import run
from peritus.comparison.measures import AVERAGED, OF_GROUPS
from peritus.planning.experiments import Setting, run_batch
from peritus.planning.ratings import PRESET, PRESET_GROUPS, even_sides
from tests.refusals import refused

LEADING = ["proportion_correct", "d_prime", "a", "auc"]


@cache
def scenario(name):
    return peritus.simulate(name, experiments=1000)


def means(result, measure, group="expert"):
    return result.tables["summary"].filter(measure=measure, group=group)["mean"].to_numpy()


def gap(result, measure):
    return means(result, measure) - means(result, measure, "novice")


def codes(result):
    return [caution.code for caution in result.cautions]


def test_default_prevalences_are_shares_that_the_trials_can_make():
    settings = peritus.simulate("prevalence", trials=10, experiments=1).tables["settings"]
    assert (settings["step"] * 10).to_list() == pytest.approx(settings["same_trials"].to_list())


def test_baseline_is_about_79_and_57_per_cent_correct_and_says_it_is_a_reconstruction():
    result = scenario("baseline")
    found = [means(result, "proportion_correct", group)[0] for group in PRESET_GROUPS]
    assert found == pytest.approx([0.79, 0.57], abs=0.005)  # the paper rounds to whole points
    assert codes(result) == ["reconstruction"]


def test_experts_lead_whatever_their_bias_and_proportion_correct_suffers_from_it():
    result = scenario("response-bias")
    assert all((gap(result, measure) > 0.15).all() for measure in LEADING)
    assert (np.diff(means(result, "criterion")) < 0).all()
    assert means(result, "proportion_correct")[0] < means(result, "proportion_correct")[3] - 0.02


def test_proportion_correct_moves_with_prevalence_and_auc_does_not():
    result = scenario("prevalence")
    assert (np.diff(gap(result, "proportion_correct")) < -0.03).all()
    auc = result.tables["summary"].filter(measure="auc", group="expert")
    assert ((auc["mean"] - auc["mean"].mean()).abs() < 4 * auc["error"]).all()


@pytest.mark.parametrize("measure", LEADING)
def test_dropping_inconclusives_raises_the_scores_and_half_credit_lowers_them(measure):
    dropped, half = (means(scenario(f"inconclusive-{name}"), measure) for name in ("dropped", "half"))
    assert dropped[0] == half[0]
    assert (dropped[1:] > dropped[0]).all()
    assert (np.diff(half) < 0).all()


@pytest.mark.parametrize("measure", LEADING)
def test_the_groups_merge_at_the_ceiling_and_the_floor(measure):
    result = scenario("difficulty")
    gaps, usual = gap(result, measure), result.options["steps"].index(0)
    # Eight steps leave a tenth of the distance between mean ratings; the measures are not linear in it.
    assert max(gaps[0], gaps[-1]) < gaps[usual] / 5
    assert "sd_limit" in codes(result)


@pytest.mark.parametrize("measure", LEADING)
def test_two_or_three_easy_trials_in_24_fake_a_training_effect(measure):
    tests = scenario("easy-trials").tables["tests"].filter(measure=measure)
    assert tests.filter(pl.col("p") < 0.05)["step"].min() in (2, 3)
    assert tests["significant"][0] == pytest.approx(0.05, abs=4 * (0.05 * 0.95 / 1000) ** 0.5)


@pytest.mark.parametrize("measure", LEADING)
def test_four_easy_trials_take_about_96_to_192_trials_to_wash_out(measure):
    tests = scenario("trial-count").tables["tests"].filter(measure=measure)
    assert tests.filter(pl.col("p") >= 0.05)["step"].min() in (96, 192)


@pytest.mark.parametrize("treatment", ["half", "dropped"])
def test_an_experiment_is_scored_as_measures_scores_it_and_tested_as_scipy_does(treatment):
    setting = Setting(PRESET_GROUPS, (6, 9), PRESET, even_sides(12), band=1, dropped=treatment == "dropped")
    estimates, t, p = run_batch(setting, seed=3, batch=0, experiments=1)
    each = []
    for counts, sides in zip(
        setting.counts(np.random.default_rng([3, 0]), 1), setting.group_sides, strict=True
    ):
        examiner, truth, step = np.repeat(
            np.argwhere(counts[0] > 0), counts[counts > 0].astype(int), axis=0
        ).T
        frame = pl.DataFrame(
            {"examiner": examiner, "truth": np.where(truth, "same", "different"), "response": step + 1}
        )
        each.append(
            peritus.measures(peritus.load(frame, scale=(1, 12), inconclusive="6,7" if 0 in sides else None))
        )
    for group, result in enumerate(each):
        found = dict(result.tables["groups"].select("measure", "estimate").rows())
        assert estimates[0, group] == pytest.approx([found[measure] for measure in OF_GROUPS])
    test = stats.ttest_ind(*(result.tables["examiners"].select(AVERAGED).to_numpy() for result in each))
    assert (t[0], p[0]) == (pytest.approx(test.statistic), pytest.approx(test.pvalue))


@pytest.mark.parametrize("trials", [24, 600])
@pytest.mark.parametrize("generator", ["beta", "varied"])
def test_ratings_follow_the_users_own_numbers(trials, generator):
    same = stats.beta(3, 2, loc=1, scale=5)
    numbers = {"same_mean": same.mean(), "same_sd": same.std(), "different_mean": 2, "different_sd": 1}
    result = peritus.simulate(**numbers, points=6, trials=trials, generator=generator, examiners=10)
    row = result.tables["summary"].filter(measure="sensitivity").row(0, named=True)
    assert abs(row["mean"] - same.sf(3.5)) < 4 * row["error"]
    assert "reconstruction" not in codes(result)


def test_varied_items_spread_experiments_far_more():
    alike, varied = (
        peritus.simulate(generator=name).tables["summary"].filter(measure="auc")["sd"]
        for name in ("beta", "varied")
    )
    assert (varied > 3 * alike).all()


def test_a_pilot_gives_its_groups_and_its_means_and_sds():
    frame = simulated_comparison()
    result = peritus.simulate(pilot=peritus.load(frame), experiments=2)
    ratings = frame.filter(group="novice", truth="same")["response"].cast(pl.Float64)
    row = result.tables["settings"].filter(group="novice").row(0, named=True)
    assert (row["same_mean"], row["same_sd"]) == pytest.approx((ratings.mean(), ratings.std(ddof=0)))


def test_the_ability_model_fitted_to_a_pilot_gives_back_its_scores():
    pilot = peritus.load(simulated_comparison())
    result = peritus.simulate("response-bias", steps=(0, 1), pilot=pilot, generator="varied", experiments=200)
    for row in peritus.measures(pilot).tables["groups"].filter(measure="auc").iter_rows(named=True):
        assert row["lower"] < means(result, "auc", row["group"])[0] < row["upper"]
    settings = result.tables["settings"].filter(group="expert")
    assert settings["same_mean"].diff()[1] == pytest.approx(1)


def test_any_parameter_can_be_swept_and_a_step_does_not_depend_on_the_others():
    both, one = (
        peritus.simulate(sweep="same-mean", steps=steps).tables["summary"] for steps in ("7,10", [10])
    )
    assert both.filter(step=10).equals(one)
    auc = both.filter(measure="auc", group="expert")
    assert auc["mean"].diff()[1] > 4 * auc["error"].sum()


def test_undefined_experiments_are_counted_apart():
    perfect = {"same_mean": 11.9, "same_sd": 0.1, "different_mean": 1.1, "different_sd": 0.1}
    result = peritus.simulate("easy-trials", steps=0, experiments=20, **perfect)
    assert result.tables["tests"].filter(measure="auc").select("p", "significant", "undefined").row(0) == (
        None,
        None,
        20,
    )
    assert result.tables["summary"].filter(measure="diagnosticity").select("mean", "undefined").row(0) == (
        None,
        20,
    )
    assert "undefined" in codes(result) and "significant" not in result.findings[0]
    assert result.plot("others").axes


def test_the_recorded_options_give_the_result_again():
    result = peritus.simulate("trial-count", steps=(24, 48), same_sd="novice=2", experiments=5, seed=4)
    again = peritus.simulate(**json.loads(json.dumps(result.options)))
    assert again.to_dict() == result.to_dict()


def test_memory_does_not_grow_with_the_experiments():
    def peak(experiments):
        tracemalloc.start()
        peritus.simulate(experiments=experiments, examiners=4, jobs=1)
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(40_000) < 1.1 * peak(4_000)


@pytest.mark.parametrize(
    ("options", "option", "message"),
    [
        ({"same_mean": 11.5, "same_sd": 3}, "same_sd", "SD must be below 2.29"),
        ({"same_mean": 13}, "same_mean", "below 12"),
        ({"same_mean": "trainee=8"}, "different_mean", "needs a value for trainee"),
        ({"sweep": "same_sd", "steps": "1,6"}, "steps", "SD must be below"),
        ({"scenario": "easy-trials", "steps": 13}, "steps", "do not fit among 12"),
        ({"scenario": "inconclusive-half", "steps": 6}, "steps", "widest is 5"),
        ({"scenario": "prevalence", "prevalence": 0.3}, "prevalence", "--steps"),
        ({"steps": "1,2"}, "sweep", "baseline varies nothing"),
        ({"sweep": "colour", "steps": 1}, "sweep", "one of"),
        ({"item_sd": 1}, "generator", "varied"),
        ({"trials": 25}, "trials", "even"),
        ({"examiners": "experts=3"}, "examiners", "expert, novice"),
        ({"examiners": 20_000, "trials": 20_000}, "examiners", "limit"),
        ({"experiments": 0}, "experiments", "from 1 to 1,000,000,000"),
        ({"bias": float("nan")}, "bias", "from -11 to 11"),
        ({"jobs": 0}, "jobs", "at least 1"),
    ],
)
def test_an_impossible_simulation_is_refused(options, option, message):
    with refused(message) as error:
        peritus.simulate(**options)
    assert error.value.option == option


def test_a_pilot_of_estimates_is_refused():
    with refused("comparison studies"):
        peritus.simulate(pilot=peritus.load(simulated_estimation()))


@pytest.mark.parametrize("name", SCENARIOS)
def test_every_scenario_runs_from_the_command_line(name, capsys):
    assert run(["simulate", name, "--experiments", "3", "--json"]) == 0
    row = json.loads(capsys.readouterr().out)["tables"]["summary"][0]
    assert row.keys() >= {"step", "group", "measure", "mean", "sd"}


@pytest.mark.parametrize("arguments", ["baseline", "easy-trials", "response-bias --steps -1,1"])
def test_the_page_has_its_figures(arguments, tmp_path):
    assert (
        run(["simulate", *arguments.split(), "--experiments", "10", "-o", str(tmp_path / "page.html")]) == 0
    )
    assert (tmp_path / "page.html").read_text(encoding="utf-8").count("<figure") == 2
