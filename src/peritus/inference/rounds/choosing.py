"""The items that best tell whether an examiner is above or below a mark, and that mark on them."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize
from scipy.special import expit, logit, ndtri

from peritus.arrays import Floats, Ints
from peritus.inference.intervals import Interval
from peritus.inference.rounds.curves import Curves

_FURTHEST = 8.0


@dataclass(frozen=True, eq=False)
class Aim:
    """What each item would show of an examiner who is just at the mark."""

    curves: Curves
    weakness: float
    shares: Floats
    """Each item's part in the test that the mark is on."""
    bank: Floats
    """The `mixture` of the items, in those shares."""
    loss: Floats
    doubt: Floats
    """The posterior variance of that."""
    signal: Floats
    """How fast the expected loss rises with weakness."""
    noise: Floats
    """The variance of the loss."""

    @classmethod
    def at(cls, curves: Curves, shares: Floats, mark: float | None) -> "Aim | None":
        """`mark` is a mean loss on the bank; by default a typical examiner's. None if out of reach."""
        bank, weakness = curves.mixture(shares), 0.0
        if mark is not None:

            def gap(weakness: float) -> float:
                return float(bank[0] @ curves.loss(weakness) - mark)

            steps = np.linspace(0, _FURTHEST if gap(0) < 0 else -_FURTHEST, 33)
            if (beyond := next((each for each in steps if gap(each) * gap(0) <= 0), None)) is None:
                return None
            weakness = optimize.brentq(gap, 0, beyond)
        on_grid = curves.loss(weakness)
        loss, square, signal = curves.means(np.column_stack([on_grid, on_grid**2, curves.slope(weakness)])).T
        doubt, noise = square - loss**2, curves.dispersion * (loss - square)
        return cls(curves, weakness, shares, bank, loss, doubt, signal, noise)

    @property
    def on_bank(self) -> float:
        """The mean loss on the bank's trials."""
        return float(self.shares @ self.loss)

    @property
    def telling(self) -> Floats:
        """Each item's `power` alone."""
        return self.signal / np.sqrt(self.noise)

    def power(self, items: Ints) -> float:
        """Σ signal / √Σ noise: the standard errors by which a unit of weakness moves the test's score."""
        return float(self.signal[items].sum() / np.sqrt(self.noise[items].sum()))

    def choose(self, strata: list[Ints], quotas: list[int], most_loss: float = 1.0) -> Ints:
        """So many from each stratum, for the greatest `power` with a mean loss of at most `most_loss`.

        The best set ranks highest on signal − λ·noise for some λ, so a range of λ is tried. While the test is
        too hard, a growing multiple of the loss is taken off as well. If none will do, it is the easiest.
        """
        usual = np.abs(self.signal).mean()

        def best(merit: Floats) -> Ints:
            ranked = (each[np.argsort(-merit[each].round(9), kind="stable")] for each in strata)
            return np.concatenate([each[:quota] for each, quota in zip(ranked, quotas, strict=True)])

        tests = []
        for price in np.geomspace(0.05, 2, 16) * usual / self.noise.mean():
            merit, low, high = self.signal - price * self.noise, 0.0, 1.0
            if self.loss[test := best(merit)].mean() > most_loss:
                for _ in range(14):
                    share = (low + high) / 2
                    too_hard = self.loss[best((1 - share) * merit - share * self.loss)].mean() > most_loss
                    low, high = (share, high) if too_hard else (low, share)
                test = best((1 - high) * merit - high * self.loss)
            tests.append(test)
        return max(tests, key=self.power)

    def typical(self, items: Ints) -> float:
        """A typical examiner's mean loss on these items."""
        return float(self.curves.mixture(self._even(items))[0] @ self.curves.loss(0))

    def _even(self, items: Ints) -> Floats:
        return np.asarray(np.bincount(items, minlength=len(self.loss)) / len(items))

    def equivalent(self, items: Ints, level: float) -> Interval:
        """The mean loss on these items of someone at the mark.

        An error in the bank's mean loss moves the mark's weakness, and so this loss by the ratio k of their
        slopes. The variance is that of (test − k·bank), over the items' posteriors and their prior.
        Real curves are not quite logistic, so the SD is widened by 15%, and joined by a fifth of the distance
        from a typical examiner's loss. Those two allowances were chosen by the interval's measured coverage.
        """
        own = self._even(items)
        ratio = (own @ self.signal) / max(float(self.shares @ self.signal), 1e-9)
        moves = (self.curves.mixture(own) - ratio * self.bank)[1:] @ self.curves.loss(self.weakness)
        loss, variance = own @ self.loss, (own - ratio * self.shares) ** 2 @ self.doubt + moves @ moves
        sd = np.hypot(1.15 * np.sqrt(variance), (loss - self.typical(items)) / 5)
        reach = ndtri((1 + level) / 2) * sd / (loss * (1 - loss))
        return Interval(*expit(logit(loss) + np.array([0, -reach, reach])))
