"""Studies simulated from the calibration model, by code that shares nothing with the sampler."""

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

from peritus.study import EstimateScale, EstimationStudy, Factor, Reading


def cut_normal(rng, mean, sd, lowest, highest, size=None):
    """Draws from a truncated normal whose mean lies within its limits."""
    return mean + sd * ndtri(rng.uniform(ndtr((lowest - mean) / sd), ndtr((highest - mean) / sd), size))


def curves(delta, criterion, truth):
    """μ, shaped (examiner, item)."""
    return expit(delta[:, None] * logit(truth) + logit(criterion)[:, None])


def answers(rng, delta, criterion, tau, truth):
    return cut_normal(rng, curves(delta, criterion, truth), tau[:, None] ** -0.5, 0, 1).clip(0, 1)


def study_of(response, truth, group):
    """The study of a table of responses (examiner, item), with NaN for unseen. Labels are 000, 001..."""

    def factor(codes):
        return Factor(codes, tuple(f"{code:03}" for code in range(codes.max() + 1)))

    examiner, item = np.nonzero(~np.isnan(response))
    return EstimationStudy(
        reading=Reading("simulated", simulated=True),
        examiner=factor(examiner),
        item=factor(item),
        factors=(factor(group[examiner]),),
        presentation=np.zeros(len(item), dtype=int),
        scale=EstimateScale(1.0),
        response=response[examiner, item],
        truth=truth[item],
    )


def from_default_priors(rng, group, known, highest_tau):
    """Each parameter's (examiners' values, groups' centres, groups' standard deviations)."""
    count, drawn = group.max() + 1, {}
    for name, mean, sd, between, within, limits in [
        ("delta", 1.0 if known else 0.7, 1, 0.3, 0.2, (-np.inf, np.inf) if known else (0, 1)),
        ("criterion", 0.0, 1, 0.5, 0.4, (-np.inf, np.inf)),
        ("tau", 3.5, 2, 0.7, 0.5, (-np.inf, np.log(highest_tau))),
    ]:
        top = cut_normal(rng, mean, sd, *limits)
        centre = cut_normal(rng, top, rng.lognormal(np.log(between), 0.5), *limits, count)
        spread = 0.1 + rng.lognormal(rng.normal(np.log(within), 0.75), rng.lognormal(np.log(0.4), 0.5), count)
        values = cut_normal(rng, centre[group], spread[group], *limits)
        drawn[name] = ({"criterion": expit, "tau": np.exp}.get(name, np.array)(values), centre, spread)
    return drawn


def from_paper_priors(rng, group):
    def gamma():
        return rng.gamma(0.01, 100)

    def sd(precision):
        return (precision + 1e-4) ** -0.5

    count, drawn = group.max() + 1, {}
    for name, highest in [("delta", 1), ("criterion", 1), ("tau", np.inf)]:
        centre = cut_normal(rng, rng.random() if highest == 1 else gamma(), sd(gamma()), 0, highest, count)
        spread = sd(cut_normal(rng, gamma(), sd(gamma()), 0, np.inf, count))
        drawn[name] = (cut_normal(rng, centre[group], spread[group], 0, highest), centre, spread)
    return drawn
