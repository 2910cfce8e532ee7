import numpy as np
import pytest
from scipy.special import expit

from peritus.comparison.ability.expected import Curve
from peritus.comparison.measures import Scores


@pytest.mark.parametrize("sd", [0, 0.3, 4])
def test_the_curve_is_the_mean_over_effects_far_into_both_tails(sd):
    rng = np.random.default_rng(0)
    effects, values = rng.normal(0, sd, (3, 25)), rng.uniform(-30, 30, (3, 400))
    odds = Curve.of(effects).log_odds_at(values)
    for sign in (1, -1):
        direct = expit(sign * (values[..., None] - effects[:, None])).mean(axis=-1)
        assert expit(sign * odds) == pytest.approx(direct, rel=0.003, abs=0)


def test_rates_count_as_the_handwriting_study_does():
    scores = Scores(np.array([[1099, 1774, 547, 179, 114], [32, 60, 243, 982, 1546]]), (-1, -1, 0, 1, 1))
    assert scores["false_positive"] == pytest.approx(293 / 3713)
    assert scores["definitive_false_positive"] == pytest.approx(114 / 3713)
    assert scores["false_negative"] == pytest.approx(92 / 2863)
    assert scores["definitive_false_negative"] == pytest.approx(32 / 2863)
    assert scores["inconclusive"] == pytest.approx(790 / 6576)
