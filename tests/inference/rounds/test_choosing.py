from itertools import combinations, product

import numpy as np
import pytest
from scipy import stats

from peritus.inference.rounds.choosing import Aim
from peritus.inference.rounds.curves import Curves
from peritus.inference.rounds.items import weakness_elsewhere
from peritus.inference.rounds.record import Difficulties, Record


@pytest.fixture(scope="module")
def bank():
    rng = np.random.default_rng(0)
    examiner, item = np.indices((40, 14)).reshape(2, -1)
    margin = rng.normal(1.5, 1, 40)[examiner] + rng.normal(0, 1, 14)[item] + rng.logistic(size=len(item))
    record = Record(examiner, item, 0 * item, 1.0 * (margin < 0))
    scale = Difficulties.of(record)
    return record, scale, Curves.of(record, scale, np.arange(14) % 2)


def test_a_posterior_is_the_prior_times_bernoulli_probabilities(bank):
    record, scale, curves = bank
    trials = zip(record.loss, weakness_elsewhere(record, scale), record.item, strict=True)
    joint = curves.prior(curves.parameters)[curves.kind[3]] * np.prod(
        [stats.bernoulli.pmf(loss, curves.loss(weakness)) for loss, weakness, item in trials if item == 3], 0
    )
    # Weaknesses are rounded to 41 values.
    expected = np.average(curves.loss(0.5), weights=joint)
    assert curves.means(curves.loss(0.5)[:, None])[3, 0] == pytest.approx(expected, abs=0.005)


def test_the_choice_is_the_best_of_all_that_are_balanced(bank):
    aim, strata = Aim.at(bank[2], np.full(14, 1 / 14), 0.25), [np.arange(0, 14, 2), np.arange(1, 14, 2)]
    tests = product(*(combinations(each, 3) for each in strata))
    assert aim.power(aim.choose(strata, [3, 3])) == pytest.approx(max(aim.power(np.ravel(t)) for t in tests))


def test_the_whole_bank_has_the_mark_itself(bank):
    assert Aim.at(bank[2], np.full(14, 1 / 14), 0.25).equivalent(
        np.arange(14), 0.95
    ).estimate == pytest.approx(0.25)
