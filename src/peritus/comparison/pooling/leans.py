"""How far each examiner leans towards one answer, whatever the truth.

Leans cancel in a large or random panel. In a particular few examiners they need not, so each conclusion is
measured from what its examiner would say of a pair that lies between the truths.
"""

import numpy as np
from scipy.special import softmax

from peritus.arrays import Floats, Ints

_LEANS = np.sinh(np.arange(-25, 26) / 10)
"""The values that a lean is summed over, for ratings with an SD of 1. They are closest near 0."""
_SCALES = 2.0 ** np.arange(-6, 1.1, 0.5)
_PRIORS = softmax(-2 * np.log1p((_LEANS / _SCALES[:, None]) ** 2 / 3) + np.log(np.hypot(1, _LEANS)), axis=1)
"""(scale, lean): Student's t on 3 degrees of freedom, whose tails let one examiner be unlike all the rest."""
_ROUNDS = 4
_MOST_STRETCH = 2
"""Or one rare answer from an examiner who hardly varies would outweigh a panel."""


def leaning(counts: Ints, chances: Floats, ratings: Floats) -> tuple[Floats, Floats]:
    """What the leans imply, from one cell's `counts` (truth, examiner, step) and `chances` (truth, step).

    An examiner of lean b has P(step | truth) ∝ p·exp(b·r), where r is the step's standardised rating. Between
    the truths, p is ∝ √(p_same·p_different). p is fitted so that the examiners add up to the cell's chances.
    The scale of the leans is that which makes the counts likeliest, so it is near 0 if examiners are alike.

    Gives posterior means, without one trial of different source, without one of same source, and with all:
    the chance of that trial's step over the cell's (left out, truth, examiner, step); and what to add to its
    rating and its log ratio (left out, which of the two, examiner, step). That turns a value v into
    (v − m_b)·s₀/s_b, where m_b and s_b are its mean and SD between the truths.
    """
    logs, tilt, trials = np.log(chances), np.multiply.outer(ratings, _LEANS), counts.sum(axis=2)
    unleaning, shares = logs, trials / np.maximum(trials.sum(axis=1, keepdims=True), 1)
    for left in reversed(range(_ROUNDS)):
        chance = softmax(unleaning[..., None] + tilt, axis=1)
        likelihood = softmax((counts @ np.log(chance)).sum(axis=0), axis=1)
        posterior = likelihood * _PRIORS[np.log(likelihood @ _PRIORS.T).sum(axis=0).argmax()]
        posterior /= posterior.sum(axis=1, keepdims=True)
        if left and trials.any(axis=1).all():
            unleaning = unleaning + logs - np.log(np.einsum("tsb,tb->ts", chance, shares @ posterior))
    values = np.stack([ratings, logs[1] - logs[0]])
    between = softmax(unleaning.mean(axis=0)[:, None] + tilt, axis=0)
    off = values[..., None] - (values @ between)[:, None]
    variance = (off**2 * between).sum(axis=1, keepdims=True) + 1e-12
    stretch = np.sqrt(variance[..., _LEANS == 0] / variance).clip(1 / _MOST_STRETCH, _MOST_STRETCH)
    wanted = np.concatenate([chance / chances[..., None], off * stretch - values[..., None]])
    without = np.concatenate([1 / chance, np.ones_like(chance[:1])])[:, None]
    means = posterior @ (without * wanted).swapaxes(2, 3) / (posterior @ without.swapaxes(2, 3))
    return means[:, :2], means[:, 2:]
