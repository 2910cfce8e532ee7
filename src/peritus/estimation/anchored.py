"""Pooling that learns from anchors, the items whose truth is known.

No one rule suits every crowd, so several pools are each offered as they are and recalibrated, and the
candidates are averaged by how well they predicted each anchor without seeing its truth.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from peritus.arrays import Floats, Ints
from peritus.estimation.examiner_weights import by_agreement, excess_error
from peritus.estimation.pooling import FIXED_RULES, Crowd
from peritus.estimation.recalibration import recalibrated
from peritus.estimation.truth_intervals import shared_share, truth_interval
from peritus.progress import report_progress

FEWEST_ANCHORS = 8
LEAVE_ONE_OUT = 100
"""With more anchors than this, cross-validation leaves out a fold at a time."""
FOLDS = 20

_SHARPNESS = {"accuracy": 2.0, "accuracy, sharply": 6.0}
"""An examiner's weight is exp(−sharpness × excess error)."""
_PRIOR_SDS = {"slope": (1e-4, 0.7), "slope and bias": (1.5, 1.0)}
"""Of the intercept and the slope of each recalibration."""

_POOLS = ("mean", "median", "geometric", "agreement", *_SHARPNESS)
CANDIDATES = (
    ("extremized", "none"),
    *((pool, correction) for correction in ("none", *_PRIOR_SDS) for pool in _POOLS),
)
"""Each a pool and its recalibration."""
_FIXED = np.array([pool in FIXED_RULES and correction == "none" for pool, correction in CANDIDATES])
_PRIOR = np.where(_FIXED, 0.7 / _FIXED.sum(), 0.3 / (~_FIXED).sum())
_TEMPERING = 0.5
"""The power of the anchors' likelihood. At 1, the blend follows whichever candidate was lucky."""


@dataclass(frozen=True, eq=False)
class Anchored:
    """An anchor's estimate and interval owe nothing to its own truth. The rest is learnt from all anchors."""

    estimate: Floats
    lower: Floats
    """With `upper`, an interval for the truth; NaN where the truths are outcomes."""
    upper: Floats
    shares: Floats
    """The weight of each of CANDIDATES."""
    examiner_weights: Floats
    """1 is an equal say."""
    shared_error: float
    """The share of the squared error that more examiners would not remove."""


@dataclass(frozen=True, eq=False)
class _Fit:
    estimate: Floats
    shares: Floats
    weights: dict[str, Floats]
    outcomes: bool


class _Learner:
    """Holds what does not depend on the truths, so that each fold need not work it out again."""

    def __init__(self, crowd: Crowd) -> None:
        self.crowd = crowd
        rescaled, self._agreement = by_agreement(crowd)
        self._pools = {name: crowd.log_odds_of(each) for name, each in crowd.fixed_rules.items()}
        self._pools["agreement"] = crowd.average(rescaled, self._agreement)

    def fit(self, truth: Floats) -> _Fit:
        known = ~np.isnan(truth)
        outcomes = bool(np.isin(truth[known], (0, 1)).all())
        excess = excess_error(self.crowd, truth)
        weights = {name: np.exp(np.clip(-each * excess, -50, 50)) for name, each in _SHARPNESS.items()}
        pools = self._pools | {
            name: self.crowd.average(self.crowd.log_odds, w) for name, w in weights.items()
        }
        plain = np.array([pools[name] for name in _POOLS])
        corrected = [recalibrated(plain, truth, sds, outcomes) for sds in _PRIOR_SDS.values()]
        candidates = expit(np.vstack([pools["extremized"], plain, *corrected]))
        score = self._log_score(candidates[:, known], truth[known], outcomes)
        shares = softmax(np.log(_PRIOR) + _TEMPERING * score)
        return _Fit(shares @ candidates, shares, weights | {"agreement": self._agreement}, outcomes)

    def _log_score(self, predicted: Floats, truth: Floats, outcomes: bool) -> Floats:
        """The anchors' log likelihood: Bernoulli for outcomes, else Laplace with its scale integrated out."""
        misses = np.abs(predicted - truth)
        if outcomes:
            return np.asarray(np.log(np.maximum(1 - misses, self.crowd.resolution)).sum(axis=1))
        return np.asarray(-len(truth) * np.log(misses.mean(axis=1) + 1e-15))

    def predict(self, fit: _Fit, truth: Floats, level: float) -> Floats:
        """Rows of estimates, lower limits and upper limits."""
        if fit.outcomes:
            return np.vstack([fit.estimate, np.full((2, len(truth)), np.nan)])
        lower, upper = truth_interval(self.crowd, fit.estimate, truth, level)
        return np.vstack([fit.estimate, np.minimum(lower, fit.estimate), np.maximum(upper, fit.estimate)])

    def examiner_weights(self, fit: _Fit) -> Floats:
        """Each examiner's say in the items that they answered, averaged over the candidates."""
        say = np.zeros(len(self.crowd.item))
        for (pool, _), share in zip(CANDIDATES, fit.shares, strict=True):
            weights = fit.weights.get(pool)
            say += (
                share if weights is None else share * weights / self.crowd.average(weights)[self.crowd.item]
            )
        return np.bincount(self.crowd.examiner, say) / np.maximum(np.bincount(self.crowd.examiner), 1)


def _folds(crowd: Crowd, truth: Floats) -> list[Ints]:
    """The anchors, dealt out in order of the crowd's mean, so that no truth decides its own fold."""
    anchors = np.flatnonzero(~np.isnan(truth))
    anchors = anchors[np.lexsort([crowd.fixed_rules[rule][anchors] for rule in ("geometric", "mean")])]
    count = len(anchors) if len(anchors) <= LEAVE_ONE_OUT else FOLDS
    return [anchors[start::count] for start in range(count)]


def anchored(crowd: Crowd, truth: Floats, level: float = 0.95, *, cross_validate: bool = True) -> Anchored:
    """Estimate every item. `truth` is NaN where unknown, and known for at least FEWEST_ANCHORS items.

    Everything, from the weights to the interval's width, is learnt again for each anchor with its truth
    hidden. Without `cross_validate` the anchors' own entries are NaN.
    """
    learner = _Learner(crowd)
    whole = learner.fit(truth)
    rows = np.where(np.isnan(truth), learner.predict(whole, truth, level), np.nan)
    folds = _folds(crowd, truth) if cross_validate else []
    for done, fold in enumerate(folds):
        report_progress("Cross-validating", done, len(folds))
        hidden = truth.copy()
        hidden[fold] = np.nan
        rows[:, fold] = learner.predict(learner.fit(hidden), hidden, level)[:, fold]
    report_progress("Cross-validating", 1, 1)
    shared = np.nan if whole.outcomes else shared_share(crowd, whole.estimate, truth)
    return Anchored(rows[0], rows[1], rows[2], whole.shares, learner.examiner_weights(whole), shared)
