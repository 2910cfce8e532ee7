"""A fitted mixed model, and tests of its parameters that hold their level with few examiners or items."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc, stdtr

from peritus.arrays import Floats
from peritus.inference.comparing import FTest
from peritus.inference.intervals import Contrast, t_quantile
from peritus.inference.mixed import search
from peritus.inference.mixed.effects import RandomSet
from peritus.inference.mixed.laplace import Mode, Model
from peritus.inference.mixed.responses import Gaussian, Response

_MOST_DIFFERENCED = 16


@dataclass(frozen=True, eq=False)
class Fit:
    """`parameters` are the response's own and then β. Lists follow the order of the sets that were given."""

    parameters: Floats
    covariance: Floats
    """Of those, by Wald's method, allowing for the variances."""
    log_likelihood: float
    converged: bool
    variances: list[Floats]
    """Each set's G."""
    effects: list[Floats]
    """The mode of each level's effects."""
    influences: list[Floats]
    """For each set, (levels, effects, parameters): how far each effect moves each estimate."""
    own_variances: list[Floats]
    """For each set, the covariance of a typical level's estimates of its own effects, noise included."""
    absorbed: list[Floats]
    """For each set, as a matrix: how many levels' worth of each effect's variation the parameters took."""
    restricted: bool
    residual_df: float

    def test(self, weights: Floats, level: float, values: Floats | None = None) -> Contrast:
        """Each row of `weights` applied to the parameters; or `values`, of which they are the gradients."""
        value = weights @ self.parameters if values is None else values
        variance = np.einsum("ka,ab,kb->k", weights, self.covariance, weights)
        widened, df = self._small_sample(weights, variance)
        reach = t_quantile(df, level) * np.sqrt(widened)
        p = 2 * stdtr(df, -np.abs(value) / np.sqrt(widened))
        return Contrast(value, value - reach, value + reach, np.sqrt(variance), df, p)

    def jointly(self, weights: Floats) -> FTest:
        """Wald's test that all of these are 0, as an approximate Hotelling's T²."""
        variance, turned = np.linalg.eigh(weights @ self.covariance @ weights.T)
        weights, q = turned.T @ weights, len(weights)
        widened, df = self._small_sample(weights, variance)
        eta = q / (1 / df).sum()
        df2 = np.maximum(eta - q + 1, 1.0)
        f = ((weights @ self.parameters) ** 2 / widened).mean() * df2 / (df2 + q - 1)
        return FTest(f, np.array(float(q)), df2, fdtrc(q, df2, f))

    def _small_sample(self, weights: Floats, variance: Floats) -> tuple[Floats, Floats]:
        """The variance as REML would have it, and Satterthwaite's degrees of freedom.

        A set of n levels, of which the parameters absorb k, gives a part tr(gS) of the variance, where g is
        its derivative in G and S is `own_variances`. Maximum likelihood understates that by (n − k) / n, and
        its estimate has the variance 2 tr(gSgS) / (n − k). For ratings a further tr(gG) / (n − k) is added,
        which was chosen by the tests' measured level with skewed skills and covariates.
        """
        widened, noise = variance.copy(), variance**2 / self.residual_df
        sets = zip(self.influences, self.variances, self.own_variances, self.absorbed, strict=True)
        for influence, spread, own, absorbed in sets:
            moves = influence @ weights.T
            moved = np.einsum("jak,jbk->kab", moves, moves)
            part = moved @ own
            size = np.einsum("kaa->k", part)
            taken = np.einsum("kab,ba->k", part, absorbed) / np.maximum(size, 1e-300)
            left = np.maximum(len(influence) - taken, 0.5)
            growth = 1.0 if self.restricted else len(influence) / left
            real = np.einsum("kab,ba->k", moved, spread)
            widened += (growth - 1) * size + (0.0 if self.restricted else real / left)
            noise += growth**2 * np.einsum("kab,kba->k", part, part) / left
        return widened, np.maximum(widened**2 / np.maximum(noise, 1e-300), 1.0)


def fit(response: Response, fixed: Floats, sets: Sequence[RandomSet], start: Floats) -> Fit:
    """By maximum likelihood or, for a Gaussian response, REML. `start` is a guess at β.

    The columns of `fixed` are independent. They, the sets' columns and the noise all have sizes near 1.
    """
    model = Model(response, fixed, sets, restricted=isinstance(response, Gaussian))
    spreads = model.packed([np.diag(np.where(np.arange(size) < 2, 0.6, 0.25)) for size in model.sizes])
    mode, converged = search.highest(model, np.r_[response.start, start, spreads])
    places = [model.crossed.order.index(at) for at in range(len(sets))]
    conditional = search.inverted(mode.joint[0])
    own = [np.linalg.pinv(mode.level_information[at].mean(axis=0), hermitian=True) for at in places]
    links = [mode.joint[1][at] for at in places]
    scales = [mode.precision.scales[at] for at in places]
    return Fit(
        parameters=mode.parameters[: model.beta.stop],
        covariance=conditional if model.restricted else _covariance(mode, conditional),
        log_likelihood=mode.log_likelihood,
        converged=converged,
        variances=[each @ each.T for each in scales],
        effects=[mode.effects[at] @ each.T for at, each in zip(places, scales, strict=True)],
        influences=[each @ conditional for each in links],
        own_variances=own,
        absorbed=[
            (each @ conditional @ each.swapaxes(1, 2)).sum(axis=0) @ spread
            for each, spread in zip(links, own, strict=True)
        ],
        restricted=model.restricted,
        residual_df=max(len(fixed) - fixed.shape[1], 1),
    )


def _covariance(mode: Mode, conditional: Floats) -> Floats:
    """What is known of the parameters where the variances are not: the block of the inverse information.

    With many parameters, only each set's overall variance is allowed for, which is what the others move with.
    On the boundary the likelihood may be flat, so no direction is given a standard error above 1.
    """
    model, first = mode.model, mode.model.beta.stop
    if len(mode.parameters) <= _MOST_DIFFERENCED:
        rows = search.curvature(mode, np.eye(len(mode.parameters)))
        conditional = search.inverted((rows + rows.T)[:first, :first] / 2)
        rows, directions = rows[first:], np.eye(len(rows) - first)
    else:
        scales = [each / (np.linalg.norm(each) or 1) for each in mode.precision.scales]
        directions = np.array(
            [model.packed([each * (at == own) for at, each in enumerate(scales)]) for own in (0, 1)]
        )
        rows = search.curvature(mode, np.pad(directions, ((0, 0), (first, 0))))
    carried = conditional @ rows[:, :first].T
    among = rows[:, first:] @ directions.T - rows[:, :first] @ carried
    values, vectors = np.linalg.eigh((among + among.T) / 2)
    return np.asarray(conditional + carried @ (vectors / np.maximum(values, 1.0)) @ vectors.T @ carried.T)
