"""Each item's curve of loss against weakness, as far as the record shows it.

An examiner of weakness w expects a loss of expit(d + a·w) on an item of difficulty d and discrimination a.
The bank as a whole gives the distribution of (d, a), and each item has a posterior on a grid. A posterior
mean stays right on average for items that are chosen by it, which an item's own score would not.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import optimize
from scipy.special import expit, softmax

from peritus.arrays import Floats, Ints
from peritus.inference.layout import totals
from peritus.inference.rounds.items import weakness_elsewhere
from peritus.inference.rounds.record import Difficulties, Record

_SLOPES = np.linspace(-1, 3.5, 19)
_NODES, _BINS, _BUMPS = 64, 41, 5
_SLOPE_PRIOR = np.array([[1.0, -0.2, 1.5, np.log(0.3), 0, 0], [0.3, 0.5, 0.5, 0.5, 0.2, 0.4]])
"""Means and SDs, before the bank is seen, of the parameters of discrimination in `Curves.prior`."""
_OF_SLOPES = _SLOPE_PRIOR.shape[1]
_AT_ONCE = 4000


@dataclass(frozen=True, eq=False)
class Curves:
    nodes: Floats
    """The grid's difficulties."""
    bins: Floats
    """The weaknesses to which examiners are rounded."""
    trials: Floats
    """(items, bins)"""
    lost: Floats
    """(items, 2): the sums of loss, and of loss × weakness."""
    dispersion: Floats
    """Each item's variance as a share of m(1 − m): 1 for right and wrong, and near 0 if all hedge."""
    kind: Ints
    """Each item's row of `kinds`."""
    kinds: Floats
    """(kinds, 2): a truth's code, and the log of an SD of losses beside that of items as hard."""
    middle: float
    spread: float
    parameters: Floats
    doubts: Floats
    """Independent changes to the parameters, each of one standard error."""

    @classmethod
    def of(cls, record: Record, scale: Difficulties, truth: Ints) -> "Curves":
        """`truth` is 0 or 1 for each item: each has its own distribution of difficulty."""
        item, size = record.item, len(truth)
        weakness = weakness_elsewhere(record, scale)
        bins = np.linspace(weakness.min() - 1e-6, weakness.max() + 1e-6, _BINS)
        place = np.round((weakness - bins[0]) / (bins[1] - bins[0])).astype(np.intp)
        trials = totals(np.ones(len(item)), item.astype(np.intp) * _BINS + place, size * _BINS)
        lost = np.column_stack([totals(record.loss * each, item, size) for each in (1, bins[place])])
        usual, own = _dispersions(record, scale)
        width = np.round(np.log(own) / 2 / 0.15) * 0.15
        kinds, kind = np.unique(np.column_stack([truth, width]), axis=0, return_inverse=True)
        spread = max(scale.item_sd, float(scale.difficulty.std()), 0.2)
        nodes = np.linspace(
            scale.difficulty.min() - 2 * spread, scale.difficulty.max() + 1.5 * spread, _NODES
        )
        start = np.r_[_SLOPE_PRIOR[0], np.zeros(2 * (_BUMPS + 2))]
        middle = float(scale.difficulty.mean())
        trials, kind = trials.reshape(size, -1), kind.ravel()
        return cls(
            nodes, bins, trials, lost, usual * own, kind, kinds, middle, spread, start, start[:0]
        )._fitted()

    def loss(self, weakness: float) -> Floats:
        """The expected loss at each point of the grid."""
        return expit(self.nodes[:, None] + _SLOPES * weakness).ravel()

    def slope(self, weakness: float) -> Floats:
        """The derivative of that in weakness."""
        loss = self.loss(weakness)
        return np.tile(_SLOPES, _NODES) * loss * (1 - loss)

    def prior(self, parameters: Floats) -> Floats:
        """(kinds, grid): the distribution of (d, a) among items of each kind.

        The log density of d is that of t on 5 degrees of freedom, plus a tilt, a bend and five bumps. Given
        d, a is normal with mean (α + β·expit(2d))·s^γ and SD τ. β < 0 where hard items are only tosses of a
        coin, and s, the item's relative SD of losses, is small where most examiners hedge. The parameters are
        α, β, γ, log τ, half the differences in α and β between the truths, and each truth's terms for d.
        """
        alpha, beta, gamma, log_tau, *apart = parameters[:_OF_SLOPES]
        alpha, beta = (
            each + gap * (2 * self.kinds[:, :1] - 1) for each, gap in zip((alpha, beta), apart, strict=True)
        )
        z = (self.nodes - self.middle) / self.spread
        bumps = np.exp(-((z[:, None] - np.linspace(-2, 2, _BUMPS)) ** 2) / 2 / 0.7**2)
        basis = np.column_stack([z / 2, (1 + z**2) ** 0.5 / 2, bumps])
        difficulty = softmax(
            parameters[_OF_SLOPES:].reshape(2, -1) @ basis.T - 3 * np.log1p(z**2 / 5), axis=1
        )
        mean = (alpha + beta * expit(2 * self.nodes)) * np.exp(gamma * self.kinds[:, 1:])
        slope = softmax(-(((_SLOPES - mean[..., None]) / np.exp(log_tau)) ** 2) / 2, axis=2)
        joint = difficulty[self.kinds[:, 0].astype(int), :, None] * slope
        return np.asarray(joint.reshape(len(joint), -1) + 1e-30)

    def means(self, values: Floats) -> Floats:
        """(items, columns): the posterior means of values on the grid."""
        return np.vstack([each @ values for _, each in self._posteriors(np.arange(len(self.kind)))])

    def mixture(self, weights: Floats) -> Floats:
        """(1 + doubts, grid): the items' weighted mean posterior, and how each doubt would change it."""
        items, weights = np.flatnonzero(weights), weights / weights.sum()
        prior = self.prior(self.parameters)
        changes = np.array(
            [np.log(self.prior(self.parameters + each / 100) / prior) * 100 for each in self.doubts]
        )
        found = np.zeros((1 + len(changes), prior.shape[1]))
        for some, posterior in self._posteriors(items):
            for kind in np.unique(self.kind[some]):
                rows = self.kind[some] == kind
                own, weight = posterior[rows], weights[some][rows]
                found[0] += (mean := weight @ own)
                found[1:] += mean * changes[:, kind] - (changes[:, kind] @ own.T * weight) @ own
        return found

    def _posteriors(self, items: Ints) -> Iterator[tuple[Ints, Floats]]:
        prior = self.prior(self.parameters)
        for some in np.split(items, range(_AT_ONCE, len(items), _AT_ONCE)):
            joint = self._likelihood(some) * prior[self.kind[some]]
            yield some, joint / joint.sum(axis=1, keepdims=True)

    @cached_property
    def _terms(self) -> tuple[Floats, Floats]:
        grid = np.array([self.nodes.repeat(len(_SLOPES)), np.tile(_SLOPES, _NODES)])
        return grid, np.logaddexp(0, grid[0] + self.bins[:, None] * grid[1])

    def _likelihood(self, items: Ints) -> Floats:
        """exp Σ [yη − log(1 + exp η)] / φ, over the greatest that it reaches on the grid."""
        log = self.lost[items] @ self._terms[0] - self.trials[items] @ self._terms[1]
        return np.asarray(
            np.exp(((log - log.max(axis=1, keepdims=True)) / self.dispersion[items, None]).clip(-200))
        )

    def _fitted(self) -> "Curves":
        """With the parameters of greatest penalised marginal likelihood, from up to 4,000 of the items."""
        ranked = np.lexsort((self.lost[:, 1], self.lost[:, 0]))
        items = ranked[:: -(-len(ranked) // _AT_ONCE)]
        likelihoods = [self._likelihood(items[self.kind[items] == each]) for each in range(len(self.kinds))]
        start = self.parameters
        sds = np.r_[_SLOPE_PRIOR[1], np.ones(len(start) - _OF_SLOPES)]

        def priors(x: Floats) -> tuple[Floats, Floats]:
            prior = self.prior(start + sds * x)
            nudged = np.array([self.prior(start + sds * (x + each)) for each in 1e-6 * np.eye(len(x))])
            return prior, (nudged - prior) * 1e6

        def cost(x: Floats) -> tuple[float, Floats]:
            prior, changes = priors(x)
            marginals = [each @ own for each, own in zip(likelihoods, prior, strict=True)]
            pull = np.array([1 / own @ each for each, own in zip(likelihoods, marginals, strict=True)])
            return x @ x / 2 - np.log(np.concatenate(marginals)).sum(), x - np.tensordot(changes, pull)

        best = optimize.minimize(
            cost,
            0 * start,
            jac=True,
            method="L-BFGS-B",
            bounds=[(-6, 6)] * len(start),
            options={"gtol": 0.01},
        ).x
        prior, changes = priors(best)
        scores = np.vstack(
            [each @ changes[:, at].T / (each @ prior[at])[:, None] for at, each in enumerate(likelihoods)]
        )
        values, vectors = np.linalg.eigh(scores.T @ scores + np.eye(len(best)))
        return replace(self, parameters=start + sds * best, doubts=(vectors / np.sqrt(values)).T * sds)


def _dispersions(record: Record, scale: Difficulties) -> tuple[Floats, Floats]:
    """That of items about as hard as each, and the factor by which its own differs.

    An item's own is Σ(y − ȳ)² / nȳ(1 − ȳ). It is believed as far as items differ by more than their noise.
    """
    item, trials = record.item, np.bincount(record.item)
    mean = np.bincount(item, record.loss) / trials
    error, room = record.loss - mean[item], trials * mean * (1 - mean)
    squares = np.bincount(item, error**2)
    if room.sum() < 1e-9:
        return np.full(len(room), scale.dispersion), np.ones(len(room))
    nodes = np.linspace(scale.difficulty.min(), scale.difficulty.max(), 20)
    near = np.exp(-(((nodes[:, None] - scale.difficulty) / max(scale.item_sd / 2, 0.1)) ** 2) / 2)
    added = 2 * room.mean()
    trend = (near @ squares + added * scale.dispersion) / (near @ room + added)
    usual = np.interp(scale.difficulty, nodes, trend).clip(1e-5, 1)
    excess, pull = squares / usual - room, error**2 / usual[item] - (1 - 2 * mean[item]) * error
    noise = pull @ pull - (np.bincount(item, pull) ** 2 / trials).sum()
    between = max(excess @ excess - noise, 0) / (room @ room)
    own = 1 + between * excess / (between * room + max(noise / room.sum(), 1e-6))
    return usual, own.clip(0.05, 1 / usual)
