"""Fitting the model, with the truths known or unknown."""

from dataclasses import replace
from functools import partial

import numpy as np

from peritus.estimation.calibration.arrangement import ArrangedTrials
from peritus.estimation.calibration.chain import Chain
from peritus.estimation.calibration.priors import HIGHEST_TAU, priors_named
from peritus.inference.sampling.runner import Model, Posterior, sample
from peritus.study import EstimationStudy

PARAMETERS = ("delta", "criterion", "tau")
SCORES = ("calibration", "precision")


def model_of(arranged: ArrangedTrials, priors: str) -> Model:
    """The model for the runner. A group's centre and sd are on the scale of the priors' own normals."""
    known = arranged.truth is not None
    examiners = ("examiner", arranged.unit_labels)
    layout = dict.fromkeys(PARAMETERS, examiners)
    for name in PARAMETERS:
        layout |= dict.fromkeys([f"{name}_centre", f"{name}_sd"], ("group", arranged.group_labels))
    layout |= dict.fromkeys(SCORES, examiners) if known else {"frequency": ("item", arranged.item_labels)}
    chosen = priors_named(priors, truth_known=known, highest_tau=_highest_tau(arranged))
    # A small study leans on the hierarchy and so mixes more slowly, but its sweeps are cheap.
    thin = int(np.clip(3000 // len(arranged.response), 2, 8))
    return Model(partial(Chain, arranged, chosen), layout, warmup=300, thin=thin)


def _highest_tau(arranged: ArrangedTrials) -> float:
    """By default, without truths, nobody's noise is below a fifth of the crowd's disagreement.

    Otherwise the likelihood grows without limit as the truths are set to one examiner's answers.
    """
    if arranged.truth is not None:
        return HIGHEST_TAU
    residuals = arranged.response - arranged.item_means[arranged.item]
    variance = (residuals**2).sum() / max(len(residuals) - len(arranged.item_means), 1)
    return 1 / (variance / 25 + 1 / HIGHEST_TAU)


def fit_unknown_truths(
    study: EstimationStudy,
    *,
    priors: str = "default",
    draws: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> Posterior:
    """Estimate each item's `frequency`, from 0 to 1, from scored trials and without seeing their truths."""
    model = replace(model_of(ArrangedTrials.of(study, truth_known=False), priors), reported=("frequency",))
    return sample(model, draws=draws, seed=seed, jobs=jobs, task="Pooling with the hierarchical model")
