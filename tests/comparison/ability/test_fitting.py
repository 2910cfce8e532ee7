"""The figures are from R's ordinal::clmm and lme4::glmer on these simulated trials, with `sign` ±0.5."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import peritus
from peritus.analyses.cells import Cells
from peritus.comparison.ability.fitting import fit, fit_populations
from peritus.comparison.steps import MOST_STEPS, modelled_steps
from tests.ability_trials import EXPERTS, ability_trials, study_of


def test_the_fit_agrees_with_clmm():
    """response ~ sign + (1 | item) + (1 | examiner) + (0 + sign | examiner): all are equally willing."""
    populations, scale, cautions = fit_populations(study_of(ability_trials(examiners=40, items=60)))
    found = populations["A"]
    assert scale.sides == (-1, 0, 1)
    assert not cautions
    # A posterior mean is not a maximum, and clmm has fewer parameters: allow half of its standard errors.
    assert found.discrimination == pytest.approx(3.0278, abs=0.3044 / 2)
    thresholds = found.caution + np.mean([found.thresholds, found.same_thresholds], axis=0)
    assert thresholds == pytest.approx([-0.6903, 1.2052], abs=0.158 / 2)
    # An SD from 30 or 40 effects has a standard error of at least an eighth of itself.
    sds = [np.mean(found.item_sd), found.discrimination_sd, found.caution_sd]
    assert sds == pytest.approx([0.9708, 0.8565, 0.4827], rel=1 / 8)


def test_on_two_steps_the_fit_agrees_with_glmer():
    """response ~ sign + (1 + sign || examiner) + (0 + different + same || item) is the very same model."""
    population = replace(EXPERTS, thresholds=(0.0,), item_sd=(0.7, 1.3))
    study = study_of(ability_trials(population, examiners=40, items=60), steps=2)
    drawn = fit(study, Cells.of(study).layout, ["A"], draws=500).sample()
    assert drawn["mean_discrimination"].mean() == pytest.approx(3.0563, abs=0.3343 / 2)
    assert drawn["mean_discrimination"].std() == pytest.approx(0.3343, rel=0.15)
    assert drawn["mean_caution"].mean() == pytest.approx(0.2098, abs=0.1731 / 2)
    assert drawn["item_sd"].mean(axis=0) == pytest.approx([0.5138, 1.4270], rel=1 / 8)
    first = drawn["discrimination"][:, :8]
    modes = [3.636, 2.943, 4.032, 2.946, 2.943, 3.096, 4.373, 4.071]
    assert (abs(first.mean(axis=0) - modes) < first.std(axis=0) / 2).all()


def with_responses(responses, steps, **options):
    trials = ability_trials(examiners=1, items=len(responses))
    return study_of(trials.with_columns(response=pl.Series(responses)), steps, **options)


def test_unused_steps_are_left_out_and_inconclusives_become_one():
    step, scale = modelled_steps(with_responses([1, 3, 4, 5, 6, 6], 7, inconclusive="3,4,5"))
    assert step.tolist() == [0, 1, 1, 1, 2, 2]
    assert scale.labels == ("1", "3 or 4 or 5", "6")
    assert scale.sides == (-1, 0, 1)


def test_thousands_of_steps_are_put_in_bands_of_like_size():
    trials = ability_trials(examiners=20, items=2_000)
    scores = np.random.default_rng(0).normal(trials["response"].to_numpy() - 1.7)
    step, scale = modelled_steps(peritus.load(trials.with_columns(response=scores), scale="-inf..inf"))
    assert len(scale) == MOST_STEPS and (np.diff(step[scores.argsort()]) >= 0).all()
    assert (np.array(scale.sides)[step] == np.sign(scores)).all()
    assert np.bincount(step).max() < 2 * len(scores) / MOST_STEPS


def test_a_slider_s_steps_are_joined_but_never_across_a_side():
    responses = np.arange(1, 102)
    step, scale = modelled_steps(with_responses(responses, 101))
    assert len(scale) == MOST_STEPS
    assert (np.diff(step) >= 0).all()
    assert (np.array(scale.sides)[step] == np.sign(responses - 51)).all()
    assert scale.labels[0] == f"1 to {(step == 0).sum()}"
