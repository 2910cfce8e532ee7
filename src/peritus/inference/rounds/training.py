"""Whether those who were trained then did better than their records and their colleagues foretold."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax, stdtr

from peritus.arrays import Bools, Floats, Ints
from peritus.inference.layout import totals

_LASTING = (np.arange(50) + 0.5) / 50
"""The share of the variance between sittings that is a lasting difference between examiners."""


class Training(NamedTuple):
    """The effect on the trained people's loss, so below 0 is a gain."""

    estimate: float
    lower: float
    upper: float
    p: float


def training_effect(loss: Floats, worth: Floats, trained: Bools, level: float) -> Training | None:
    """Each array is (examiners, rounds). A `loss` is `worth` that many trials, and NaN for no sitting.

    The model is arcsin √loss = round + examiner + effect × trained + noise, with examiners random. Someone
    who was picked for a bad round is expected to return part of the way to the rest, so picking people by
    their earlier scores does not bias it. How far they return is uncertain, and the interval allows for that.
    None if no round has both trained and untrained people, or there are too few sittings.
    """
    examiner, round_ = sat = np.nonzero(~np.isnan(loss))
    # Anscombe's 3/8 keeps the variance of a perfect score like that of the others.
    y, since = np.arcsin(np.sqrt((loss[sat] * worth[sat] + 3 / 8) / (worth[sat] + 3 / 4))), trained[sat]
    round_, examiner = (np.unique(each, return_inverse=True)[1] for each in (round_, examiner))
    fixed = np.column_stack([since, np.eye(round_.max() + 1)[round_]])
    part = np.bincount(round_, since) / np.bincount(round_)
    too_few = len(y) < fixed.shape[1] + examiner.max() + 3 or examiner.max() < 2
    if too_few or np.ptp(loss[sat]) < 1e-9 or not ((part > 0) & (part < 1)).any():
        return None
    effect, se, weight = _at_each_share(y, fixed, examiner)
    df, after = int(examiner.max()), y[since].mean()

    def below(value: float) -> float:
        return float(weight @ stdtr(df, (value - effect) / se))

    def in_loss(share: float) -> float:
        value = brentq(lambda value: below(value) - share, -1e3, 1e3)
        return float(np.sin(after) ** 2 - np.sin(np.clip(after - value, 0, np.pi / 2)) ** 2)

    estimate, lower, upper = map(in_loss, (0.5, (1 - level) / 2, (1 + level) / 2))
    return Training(estimate, lower, upper, 2 * min(below(0), 1 - below(0)))


def _at_each_share(y: Floats, fixed: Floats, examiner: Ints) -> tuple[Floats, Floats, Floats]:
    """The first coefficient by generalised least squares, its standard error, and the share's probability.

    That is its restricted likelihood, with all shares equally likely beforehand.
    """
    both, sittings = np.column_stack([fixed, y]), np.bincount(examiner)
    sums, ratio = totals(both.T, examiner, len(sittings)), (_LASTING / (1 - _LASTING))[:, None]
    products = both.T @ both - (sums * (ratio / (1 + ratio * sittings))[:, None]) @ sums.T
    inverse = np.linalg.inv(products[:, :-1, :-1])
    beta = (inverse @ products[:, :-1, -1:])[..., 0]
    df = len(y) - fixed.shape[1]
    noise = np.maximum(products[:, -1, -1] - (beta * products[:, :-1, -1]).sum(axis=1), 1e-12) / df
    deviance = df * np.log(noise) + np.log1p(ratio * sittings).sum(axis=1) - np.linalg.slogdet(inverse)[1]
    return beta[:, 0], np.sqrt(noise * inverse[:, 0, 0]), softmax(-deviance / 2)
