import numpy as np
import pytest

from peritus.comparison.agreement import repeatability, reproducibility
from peritus.inference.layout import Layout
from validation.conclusions import coverage


def crossed(responses):
    examiner, item = np.indices(np.shape(responses)).reshape(2, -1)
    return Layout.of_trials(examiner, item, 0 * item), np.ravel(responses), np.ones(len(item), bool)


def test_reproducibility_is_fleiss_kappa():
    responses = np.random.default_rng(0).integers(0, 3, (6, 15))
    responses[:4, :7] = 2
    counts = (responses[..., None] == np.arange(3)).sum(axis=0)
    observed, chance = (counts * (counts - 1)).sum() / (15 * 6 * 5), ((counts.sum(axis=0) / 90) ** 2).sum()
    found = reproducibility(*crossed(responses), 0.95)
    assert (found.pairs, found.agreed) == (15 * 15, pytest.approx(observed * 225))
    assert found.chance == pytest.approx(chance)
    assert found.kappa.estimate == pytest.approx((observed - chance) / (1 - chance))
    assert found.kappa.lower < found.kappa.estimate < found.kappa.upper


def test_an_item_seen_once_is_left_out():
    layout, responses, _ = crossed([[0, 1, 1], [0, 0, 0], [1, 1, 0]])
    found = reproducibility(layout, responses, np.array([1, 1, 1, 1, 1, 0, 1, 0, 0], bool), 0.95)
    # The first item's trials agree with ½, ½ and 0 of the others, and the second's with none.
    assert (found.pairs, found.observed.estimate) == (4, pytest.approx(1 / 5))


def test_repeatability_is_scotts_pi():
    layout, first, every = crossed([[0, 0, 1, 1], [0, 0, 0, 1]])
    found = repeatability(layout, first, np.array([0, 0, 1, 0, 0, 0, 0, 1]), every, 0.95)
    chance = (11 / 16) ** 2 + (5 / 16) ** 2
    assert (found.agreed, found.pairs) == (7, 8)
    assert found.kappa.estimate == pytest.approx((7 / 8 - chance) / (1 - chance))


def test_one_conclusion_throughout_has_no_kappa_and_an_interval_with_width():
    found = reproducibility(*crossed(np.ones((5, 8), int)), 0.95)
    assert found.observed.lower < found.observed.estimate == 1
    assert np.isnan([found.kappa.estimate, found.kappa.lower, found.kappa.upper]).all()


def test_the_intervals_of_ratios_and_agreement_cover():
    assert coverage((20, 30, 30), 3.0, (0.4, 0.7), 100).min() > 0.95 - 3 * (0.95 * 0.05 / 100) ** 0.5
