"""Simulated estimation studies of many kinds, for judging ways of pooling."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from peritus.estimation.pooling import Crowd


@dataclass(frozen=True)
class Kind:
    """A response's log odds are bias + slope × (the truth's log odds + shared error) + noise."""

    examiners: int = 40
    items: int = 60
    per_item: tuple[int, int] | None = None
    """The fewest and most examiners who answer an item; all of them if None."""
    truths: tuple[float, float] = (0.0, 1.5)
    """The mean and SD of the truths' log odds."""
    slope: float = 1.0
    bias: float = 0.0
    shared: float = 0.0
    noise: float = 0.8
    variety: float = 0.3
    """The SD of examiners' biases, and of the logarithms of their slopes and noise."""
    spammers: float = 0.0
    experts: float = 0.0
    """The share of examiners who are free of the shared error."""
    traps: float = 0.0
    """The share of items on which the shared error is five times as large."""
    additive: bool = False
    """Errors are added to the frequency itself, a fifth as large."""
    outcomes: bool = False
    step: float = 0.01


KINDS = {
    "calibrated": Kind(),
    "calibrated, shared error": Kind(shared=0.6),
    "calibrated, additive errors": Kind(additive=True, shared=0.3, noise=0.6, truths=(0, 1)),
    "underconfident": Kind(slope=0.5, shared=0.7),
    "overconfident": Kind(slope=1.6, shared=0.5),
    "biased": Kind(bias=0.7, shared=0.5),
    "rare truths, overestimated": Kind(truths=(-2.5, 0.8), slope=0.5, shared=0.8),
    "very rare truths": Kind(truths=(-6, 1), shared=0.4, variety=0.1, step=1e-5),
    "spammers": Kind(spammers=0.4, shared=0.3),
    "a few experts": Kind(experts=0.2, shared=1.0),
    "misleading items": Kind(traps=0.1, shared=0.4),
    "five examiners": Kind(examiners=5, shared=0.3, variety=0.5),
    "sparse": Kind(examiners=100, per_item=(5, 5), shared=0.4, slope=0.8),
    "sparse, uneven": Kind(examiners=60, per_item=(1, 30), shared=0.2),
    "coarse answers": Kind(step=0.1, shared=0.4, slope=0.8),
    "outcomes, calibrated": Kind(outcomes=True),
    "outcomes, underconfident": Kind(outcomes=True, slope=0.4, truths=(0, 2.5), shared=0.5),
    "outcomes, biased": Kind(outcomes=True, bias=1.0, truths=(0, 2.5), shared=0.5),
    "outcomes, rare": Kind(outcomes=True, truths=(-3, 1.5), shared=0.5),
}


def simulate(kind, rng):
    """A crowd, and every item's truth."""
    fewest, most = kind.per_item or (kind.examiners, kind.examiners)
    sizes = np.rint(np.exp(rng.uniform(np.log(fewest), np.log(most), kind.items)))
    places = rng.random((kind.items, kind.examiners)).argsort(axis=1)
    item, examiner = np.nonzero(places < sizes[:, None])

    def by_examiner():
        return rng.normal(0, kind.variety, kind.examiners)[examiner]

    truth = expit(rng.normal(*kind.truths, kind.items))
    shared = rng.normal(0, kind.shared, kind.items) * np.where(rng.random(kind.items) < kind.traps, 5, 1)
    misled = shared[item] * (examiner >= kind.experts * kind.examiners)
    own = kind.bias + by_examiner() + kind.noise * np.exp(by_examiner()) * rng.normal(size=len(item))
    if kind.additive:
        response = np.clip(truth[item] + (misled + own) / 5, 0, 1)
    else:
        response = expit(kind.slope * np.exp(by_examiner()) * (logit(truth)[item] + misled) + own)
    response = np.where(examiner < kind.spammers * kind.examiners, rng.random(len(item)), response)
    if kind.outcomes:
        truth = (rng.random(kind.items) < truth).astype(float)
    return Crowd.of(examiner, item, np.round(response / kind.step) * kind.step), truth
