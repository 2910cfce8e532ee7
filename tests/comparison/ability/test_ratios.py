import numpy as np
import pytest
from scipy.special import expit, logsumexp
from scipy.stats import norm

from peritus.comparison.ability.ratios import log_chances, rivals


@pytest.mark.parametrize("sd", [0.01, 0.4, 3.0])
@pytest.mark.parametrize("panel", [1, 20, 600])
def test_a_pattern_s_chance_agrees_with_a_fine_sum(sd, panel):
    cuts = np.array([[2.0, 6.0], [3.5, 4.0], [1.0, 8.0]])
    patterns = np.ceil(panel * np.array([[1, 0, 0], [0, 0, 1], [0.2, 0.5, 0.3], [0, 1, 0]])).astype(int)
    x = np.linspace(-25, 25, 25_001)
    steps = np.diff(expit(cuts[:, None] - x[:, None]), prepend=0, append=1).mean(axis=0)
    fine = logsumexp(patterns @ np.log(steps.T + 1e-300) + norm.logpdf(x, 0, sd), axis=1) + np.log(0.002)
    # Each trial's probability is tabulated to about 0.2%.
    found = log_chances(patterns, cuts[None], np.array([sd]))[0]
    assert found == pytest.approx(fine, abs=0.002 * panel)


def test_rivals_are_items_of_the_truth_that_a_ratio_speaks_against():
    others, as_far = rivals(np.array([5.0, 1, -1, 2, 1, -3]), np.array([1, 1, 1, 0, 0, 0]))
    assert others.tolist() == [3, 3, 2, 2, 2, 3]
    assert as_far.tolist() == [0, 2, 0, 0, 1, 0]
