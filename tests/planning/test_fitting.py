import numpy as np
import pytest

from peritus.comparison.measures import MEASURES
from peritus.planning.arrangements import Arrangement, laid_out
from peritus.planning.fitting import fit_variation
from peritus.planning.populations import ComparisonPopulation, EstimationPopulation
from peritus.planning.variation import ESTIMATES, Variation, step_tables

NAMES = ("examiner_sd", "bias_sd", "item_sd", "interaction_sd")


def assert_centred_on(fits, truth):
    found = np.array([[getattr(fit, name) for name in NAMES] for fit in fits]) ** 2
    wanted = np.array([getattr(truth, name) for name in NAMES]) ** 2
    error = found.std(axis=0, ddof=1) / len(fits) ** 0.5
    assert (np.abs(found.mean(axis=0) - wanted) <= 4 * error).all()


@pytest.mark.parametrize("order", ["fixed", "random"])
def test_variation_is_recovered_from_decisions(order):
    truth = Variation(examiner_sd=0.9, bias_sd=0.3, item_sd=0.7, interaction_sd=0.6)
    raters = (
        ComparisonPopulation.guessing(MEASURES["auc"], 2, truth)
        .of_cells([0, 0])
        .scoring(np.array([0.78, 0.72]))
    )
    layout, same = laid_out(Arrangement((40, 40), 80, order=order))
    responses = raters.draw(np.random.default_rng(0), 25, layout, same).response
    tables = step_tables(raters.cuts).astype(float)
    assert_centred_on(
        [fit_variation(layout, same, 1.0 * each, tables, Variation())[0] for each in responses], truth
    )


def test_variation_is_recovered_from_errors_of_estimates():
    truth = Variation(examiner_sd=0.5, bias_sd=0, item_sd=0.8, interaction_sd=0.4)
    estimators = EstimationPopulation.guessing(100, truth).of_cells([0, 0]).scoring(np.array([15.0, 20.0]))
    layout, _ = laid_out(Arrangement((30, 50), 60, two_truths=False))
    errors = estimators.variation.draw_errors(np.random.default_rng(0), 25, layout, estimators.errors)
    assert_centred_on(
        [fit_variation(layout, None, each, estimators.errors, ESTIMATES)[0] for each in errors], truth
    )


def test_one_group_cannot_show_the_interaction_which_is_then_assumed():
    estimators = EstimationPopulation.guessing(100, ESTIMATES)
    layout, _ = laid_out(Arrangement((30,), 60, two_truths=False))
    errors = estimators.variation.draw_errors(np.random.default_rng(0), 1, layout, estimators.errors)[0]
    fitted, assumed = fit_variation(layout, None, errors, estimators.errors, ESTIMATES)
    assert assumed == ["interaction_sd"]
    assert fitted.interaction_sd > 0
