"""One-sided upper bounds on a rate: the binomial one, and one that allows for examiners and items.

The second is the binomial bound on fewer, effectively independent trials (Korn and Graubard 1998). The design
effect that a study shows is not enough for that. Errors gather in a few examiners and items, so a study that
happens to lack them shows both a low rate and little clustering. An allowance is added for what went unseen;
its constants were chosen by measured coverage.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv

from peritus.arrays import Floats, Ints

_UNSEEN = 2.25  # clustering that went unseen, for each unit that was seen
_FEW_ERRORS = 11.0  # a few errors cannot show clustering
_MANY_ERRORS = 1 / 75  # with many, clustering too slight to see still matters
_MOST = 17.0  # 2(exp(1.5²) − 1): examiners and items both varying with an SD of 1.5 in log odds
_SUBSETS = 128


def binomial_bound(k: ArrayLike, n: ArrayLike, level: float = 0.95) -> Floats:
    """The `level` quantile of Beta(k + 1, n − k); k may be fractional. Clopper and Pearson (1934)."""
    k, n = np.asarray(k, dtype=float), np.asarray(n, dtype=float)
    return np.where((k >= n) & (n > 0), 1.0, betaincinv(k + 1, n - k, level))


@dataclass(frozen=True, eq=False)
class _Clusters:
    """The examiners, or the items. Those alike in errors and trials are held once."""

    errors: Floats
    share: Floats
    """Of all trials."""
    alike: Ints
    overlap: float
    """The chance that two trials drawn at random are in one cluster: 1 / the effective number of clusters."""

    @classmethod
    def of(cls, codes: Ints, errors: Floats, counted: Floats) -> "_Clusters":
        made, share = np.bincount(codes, errors), np.bincount(codes, counted) / counted.sum()
        kinds, alike = np.unique((made + 1j * share)[made > 0], return_counts=True)
        return cls(kinds.real, kinds.imag, alike, float(np.sort(share**2).sum()))

    def spread(self, k: Floats) -> Floats:
        """For each k, the count's cluster-robust variance, had only the k most clustered errors been made.

        Σ(errors − k × share)² is greatest when whole clusters are kept, the most error-prone first.
        """
        gain = self.errors - 2 * self.share * k[:, None]
        order = np.argsort(-gain, axis=1)
        room = (self.errors * self.alike)[order]
        kept = np.clip(k[:, None] - (room.cumsum(axis=1) - room), 0, room)
        squares = (kept * np.take_along_axis(gain, order, axis=1)).sum(axis=1) + k**2 * self.overlap
        return squares / (1 - self.overlap)


def clustered_bound(errors: Floats, counted: Floats, factors: Sequence[Ints], level: float = 0.95) -> float:
    """An upper bound on the rate averaged over examiners and items, both taken as samples.

    Each entry stands for `counted` trials (0 leaves it out), each of which is `errors` of an error, from 0 to
    1. `factors` are the entries' examiners and, if known, their items. It is NaN if a factor has one level.

    For k errors in n trials it is the binomial bound on k/D and n/D. With X the `seen` excess of each
    factor's variance over the binomial one, A the `unseen` allowance, and N the fewest effective
    clusters:

        D = 1 + ΣX + min(A, 17(k + 1)(1/N − 1/n))

    The result is the greatest of the bounds that the study would have given had some of its errors not been
    made, so that a further error does not lower it by making the others look less clustered.
    """
    made = errors * counted
    total, n = made.sum(), counted.sum()
    if not n > 0:
        return np.nan
    clusters = [_Clusters.of(codes, made, counted) for codes in factors]
    overlap = max(each.overlap for each in clusters)
    if overlap > 1 - 1e-9:
        return np.nan
    if total >= n:
        return 1.0
    k = np.linspace(0, total, _SUBSETS + 1) if total > _SUBSETS else np.append(np.arange(total), total)
    binomial = np.maximum(k * (1 - k / n), 1e-12)
    # Half errors vary less than whole ones, even when they are independent.
    by_chance = k * ((made * errors).sum() / total - k / n) if total else k
    seen = [np.maximum(each.spread(k) * (1 - 1 / n) - by_chance, 0) / binomial for each in clusters]
    unseen = (
        np.max([_UNSEEN * each.overlap**0.25 * x for each, x in zip(clusters, seen, strict=True)], axis=0)
        + (_FEW_ERRORS / (k + 1) + _MANY_ERRORS * binomial) * overlap**0.5
    )
    # The rarer errors are, the more of them can sit with a few examiners or items.
    unseen *= (n / (k + 1)) ** (1 / 6)
    design_effect = 1 + sum(seen) + np.minimum(unseen, _MOST * (k + 1) * max(overlap - 1 / n, 0))
    bounds = binomial_bound(k / design_effect, n / design_effect, level)
    return max(float(bounds.max()), float(binomial_bound(total, n, level)))
