"""Cell means that can be compared: by one contrast, with its interval, or by several at once, with F."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.special import betainccinv, betaincinv, chdtrc, fdtrc, ndtri, stdtrit

from peritus.arrays import Floats
from peritus.inference.crossed import CellMeans, items_df
from peritus.inference.intervals import (
    Contrast,
    Interval,
    Limits,
    bounded,
    contrast,
    independent_contrast,
    t_quantile,
)

_NIL = 1e-10
_ITEMS_COUNT_FOR = 0.7
"""A joint test is not lengthened for skew, so items count for less. Chosen by its measured level."""


@dataclass(frozen=True, eq=False)
class FTest:
    """`df2` is NaN where the variances are taken as known. F × `df1` is then χ²."""

    statistic: Floats
    df1: Floats
    df2: Floats
    p: Floats

    @classmethod
    def of_p(cls, p: Floats, df1: Floats, df2: Floats) -> "FTest":
        """The F that has this p value."""
        tail = np.maximum(p, 1e-100)
        one = np.where(np.isnan(df2), ndtri(tail / 2), stdtrit(df2, tail / 2)) ** 2
        # F = (b / a) x / (1 − x) for x from Beta(a, b). SciPy 1.15's `fdtri` loses a tail below 1e-16.
        a, b = df1 / 2, np.nan_to_num(df2, nan=1e9) / 2
        several = b / a * betainccinv(a, b, tail) / betaincinv(b, a, tail)
        return cls(np.where(df1 == 1, one, several), df1, df2, p)


class Comparable(Protocol):
    """Weights are shaped (contrasts, cells)."""

    def contrasts(self, weights: Floats, level: float) -> Contrast: ...

    def jointly(self, weights: Floats) -> FTest:
        """Whether all of these contrasts are 0. They are orthogonal, and equally long."""
        ...


@dataclass(frozen=True, eq=False)
class Sampled:
    """Means over examiners and items that are both samples. Arrays may have leading axes for a batch."""

    means: CellMeans
    limits: Limits

    def contrasts(self, weights: Floats, level: float) -> Contrast:
        return contrast(self.means, weights, self.limits, level)

    def jointly(self, weights: Floats) -> FTest:
        """Hotelling's T², approximate as in Pustejovsky and Tipton (2018).

        With q contrasts x whose covariance V has η degrees of freedom, F = x′V⁻¹x (η − q + 1) / (ηq), on q
        and η − q + 1. Where η < 2q, V cannot be inverted with profit. Then F = x′x / tr V, on Box's (1954)
        degrees of freedom, which within examiners are Greenhouse and Geisser's.
        """
        means, q = self.means, len(weights)
        involved = (weights != 0).any(axis=0)
        whole = means.estimate(involved[None] * 1.0)
        known = np.isfinite(whole.variance[..., 0] + whole.value[..., 0])
        x = np.nan_to_num(means.means) @ weights.T
        among, blocks, df = self._examiners(involved)
        spread = weights @ among @ weights.T
        whiten = _root(spread, -0.5)
        # Items can only add variance.
        shared = (
            _root(spread, 0.5)
            @ _root(whiten @ weights @ means.between @ weights.T @ whiten, 1)
            @ _root(spread, 0.5)
        )
        total, df_items = spread + shared, items_df(_ITEMS_COUNT_FOR * self._items(weights, involved))
        inverse = _root(total, -1)

        with np.errstate(divide="ignore", invalid="ignore"):
            traces, squares = _by_block(whiten @ weights, among, blocks)
            looseness = ((squares + traces**2) / df).sum(axis=-1) / (q * (q + 1))
            share = _trace(inverse @ shared) / q
            eta = 1 / ((1 - share) * looseness + share / df_items)
            t_squared = np.einsum("...a,...ab,...b->...", x, inverse, x)
            hotelling = t_squared * (eta - q + 1) / (eta * q), np.full_like(eta, q), eta - q + 1

            size = _trace(total)
            _, squares = _by_block(weights, among, blocks)
            noise = (squares / df).sum(axis=-1) + _trace(shared @ shared) / df_items
            box = (x**2).sum(axis=-1) / size, size**2 / _trace(total @ total), size**2 / noise
            f, df1, df2 = np.where(known, np.where(eta >= 2 * q - _NIL, hotelling, box), np.nan)
        return FTest(f, df1, df2, fdtrc(df1, df2, f))

    def _items(self, weights: Floats, involved: np.ndarray) -> Floats:
        """How many items the contrasts rest on: n if all cells share n, and not all if each has its own.

        It is the η that the covariance would have if each item had an effect of its own in each cell.
        """
        overlap, q = self.means.crossing.item_overlap, len(weights)
        own = np.diagonal(overlap, axis1=-2, axis2=-1)
        hat = weights.T @ _root(weights * own[..., None, :] @ weights.T, -1) @ weights
        leverage = own * np.diagonal(hat, axis1=-2, axis2=-1)
        pairs = (
            hat**2 * own[..., :, None] * own[..., None, :] + leverage[..., :, None] * leverage[..., None, :]
        )
        items = q * (q + 1) / np.maximum((overlap * pairs).sum(axis=(-2, -1)), _NIL)
        return (
            items if self.means.evenness is None else items * self.means.evenness[..., involved].min(axis=-1)
        )

    def _examiners(self, involved: np.ndarray) -> tuple[Floats, Floats, Floats]:
        """The cells' covariance, the blocks that are involved, and each block's degrees of freedom.

        A cell whose examiners all have one score is given the variance that its own interval stands for.
        """
        crossing, cells = self.means.crossing, bounded(self.means.estimate(), self.limits)
        reach = np.maximum(cells.upper - cells.estimate, cells.estimate - cells.lower)
        own = np.diagonal(self.means.among, axis1=-2, axis2=-1)
        unseen = np.nan_to_num(np.where(own <= _NIL * reach**2, reach / t_quantile(cells.df, 0.95), 0.0) ** 2)
        among = self.means.among + unseen[..., None] * np.eye(len(involved))
        blocks = crossing.layout.blocks[crossing.layout.blocks @ involved > 0]
        fewest = [crossing.examiners[..., involved & block].min(axis=-1) for block in blocks > 0]
        return among, blocks, np.maximum(np.stack(fewest, axis=-1) - 1, _NIL)


@dataclass(frozen=True, eq=False)
class Independent:
    """Cells that are known only by their own intervals, at this level."""

    cells: Interval
    level: float

    def contrasts(self, weights: Floats, level: float) -> Contrast:
        return independent_contrast(self.cells, weights, level)

    def jointly(self, weights: Floats) -> FTest:
        """Wald's test. Each cell's variance is recovered from the limit that faces the hypothesis."""
        cells, involved = self.cells, (weights != 0).any(axis=0)
        value, lower, upper = (each[involved] for each in (cells.estimate, cells.lower, cells.upper))
        weights, q, unknown = weights[:, involved], np.array(float(len(weights))), np.array(np.nan)
        if not np.isfinite([value, lower, upper]).all():
            return FTest(unknown, unknown, unknown, unknown)
        x = weights @ value
        reach = np.where(x @ weights > 0, value - lower, upper - value)
        reach = np.where(reach > 0, reach, upper - lower) / ndtri((1 + self.level) / 2)
        wald = x @ np.linalg.pinv(weights * reach**2 @ weights.T) @ x
        return FTest(wald / q, q, unknown, chdtrc(q, wald))


def _by_block(weights: Floats, among: Floats, blocks: Floats) -> tuple[Floats, Floats]:
    """tr V and tr V² for each block, where V = WAW′ over its cells alone. They are those of W′WA."""
    product = (np.swapaxes(weights, -1, -2) @ weights * (blocks.T @ blocks)) @ among
    squares = (product * np.swapaxes(product, -1, -2)).sum(axis=-1)
    return np.diagonal(product, axis1=-2, axis2=-1) @ blocks.T, squares @ blocks.T


def _trace(matrix: Floats) -> Floats:
    return np.trace(matrix, axis1=-2, axis2=-1)


def _root(matrix: Floats, power: float) -> Floats:
    """A power of a symmetric matrix, over those of its eigenvalues that are above 0."""
    values, vectors = np.linalg.eigh(matrix)
    positive = values > _NIL * np.abs(values).max(axis=-1, keepdims=True)
    powers = np.where(positive, np.where(positive, values, 1.0) ** power, 0.0)
    return (vectors * powers[..., None, :]) @ np.swapaxes(vectors, -1, -2)
