from functools import partial

import numpy as np
import polars as pl
import pytest

from peritus.estimation.calibration.fit import fit_unknown_truths
from peritus.estimation.single_answer import without_single_answers
from tests.published import load_published
from validation import sbc
from validation.calibrate import agreement, pooled_error
from validation.calibrate_sbc import replicate
from validation.calibrate_studies import answers, study_of


@pytest.mark.parametrize("priors", ["default", "paper"])
@pytest.mark.parametrize("known", [True, False])
def test_simulation_based_calibration(priors, known):
    found = sbc.ranks(partial(replicate, priors=priors, known=known, thin=24), 40)
    assert sbc.lowest_p(found)[1] > 0.001


@pytest.mark.parametrize(("shift", "sd"), [(0.7, 1), (0, 0.4)])
def test_that_check_catches_a_biased_or_overconfident_sampler(shift, sd):
    found = sbc.ranks(lambda rng: {"x": (rng.normal(), rng.normal(shift, sd, 39))}, 200)
    assert sbc.lowest_p(found)[1] < 0.001


def test_pooled_frequencies_are_those_of_jags(shared):
    study, _ = without_single_answers(load_published(shared, "martire2018.csv").scored())
    posterior = fit_unknown_truths(study, priors="paper")
    assert not posterior.cautions
    reference = pl.read_csv(shared / "reference" / "martire_pool_jags.csv")
    assert np.abs(agreement(posterior.draws, posterior.diagnostics, reference)).max() < 4
    assert pooled_error(study, posterior) == pytest.approx(14.7, abs=0.1)


def test_pooling_sees_neither_the_truths_nor_the_order_of_items():
    rng = np.random.default_rng(0)
    truth, group = rng.random(6), np.zeros(5, dtype=int)
    response = answers(rng, np.full(5, 0.8), np.full(5, 0.5), np.full(5, 100.0), truth)
    one = fit_unknown_truths(study_of(response, truth, group), draws=20, jobs=1)
    other = fit_unknown_truths(study_of(response[::-1, ::-1], truth * np.nan, group), draws=20, jobs=4)
    assert (one.draws["frequency"].values == other.draws["frequency"].values[..., ::-1]).all()


def test_only_those_who_repeat_one_answer_are_left_out():
    response = np.array([[0.5, 0.5, 0.5], [0.001, 0.002, 0.001], [0.3, np.nan, np.nan]])
    study, (caution,) = without_single_answers(study_of(response, np.full(3, 0.5), np.zeros(3, dtype=int)))
    assert study.examiner.labels == ("001", "002")
    assert "(000)" in caution.message
