import numpy as np
import pytest
from scipy import stats

from peritus.comparison.ability.population import Population, simulate_responses
from peritus.comparison.measures import Scores
from peritus.planning.ratings import PRESET, BetaRatings, FittedRatings, even_sides

POPULATION = Population(
    discrimination=3.0,
    thresholds=(-2.0, -0.5, 0.5, 1.5),
    same_thresholds=(-1.5, -0.5, 0.5, 1.0),
    caution=0.4,
    discrimination_sd=1.0,
    caution_sd=0.5,
    willingness_sd=0.4,
    item_sd=(1.0, 2.5),
    group_item_sd=0.5,
)


def test_chances_are_those_of_a_rounded_beta_with_that_mean_and_sd():
    beta = stats.beta(2, 3, loc=1, scale=11)
    ratings = BetaRatings(np.array([[beta.mean()]]), np.array([[beta.std()]]), 12)
    assert ratings.chances[0, 0] == pytest.approx(np.diff(beta.cdf(np.arange(13) + 0.5)))


def test_the_preset_has_the_papers_accuracy_and_the_bias_of_its_rates():
    scores = Scores(1e6 * PRESET.chances, even_sides(12))
    published = -(stats.norm.ppf([0.77, 0.70]) + stats.norm.ppf([0.12, 0.52])) / 2
    # The preset's means are given to two decimals.
    assert scores.proportion_correct == pytest.approx([0.79, 0.57], abs=0.001)
    assert scores.criterion == pytest.approx(published, abs=0.002)


def test_an_sd_past_the_limit_is_held_below_it():
    ratings = BetaRatings(np.array([[11.5]]), np.array([[3.0]]), 12)
    assert ratings.used_sd == pytest.approx(0.99 * 5.25**0.5)
    assert ratings.chances.sum() == pytest.approx(1)


def test_fitted_chances_match_the_ability_models_own_draws():
    draws = 100_000
    steps = simulate_responses(
        [POPULATION], same=[0, 1], examiner=0, item=[0, 1], studies=draws, rng=np.random.default_rng(0)
    )
    shares = [np.bincount(steps[:, truth]) / draws for truth in (0, 1)]
    assert np.abs(FittedRatings((POPULATION,)).chances[0] - shares).max() < 4 * 0.5 / draws**0.5


def test_fitted_ratings_move_to_the_means_asked_for():
    wanted = np.array([[1.2, 3.5]])
    assert FittedRatings((POPULATION,)).with_means(wanted).mean == pytest.approx(wanted)
