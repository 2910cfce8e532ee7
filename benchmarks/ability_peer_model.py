"""The ability model on a three-step scale, for any library with NumPy's functions.

It is parametrised for NUTS. Examiners, whom the data say little about, are non-centred. Items are centred,
and measured from the thresholds that their truth has most responses near, which takes the ridges out.
"""

import numpy as np

ANCHOR = np.array([-0.5, 0.0])
"""The origin of each truth's items, in gaps from the middle of the inconclusive step."""


class Trials:
    def __init__(self, path):
        unit, item, truth, step = np.loadtxt(path, delimiter=",", skiprows=1, dtype=np.int32).T
        self.units, self.item_truth = int(unit.max()) + 1, np.zeros(item.max() + 1, dtype=np.int32)
        self.item_truth[item] = truth
        # Each trial adds log σ(upper − effect) and log σ(effect − lower), where it has those thresholds.
        upper, lower = step < 2, step > 0
        place = 4 * unit + 2 * truth + step
        self.cut = np.concatenate([place[upper], place[lower] - 1])
        self.item = np.concatenate([item[upper], item[lower]])
        self.sign = np.repeat([1.0, -1.0], [upper.sum(), lower.sum()])
        self.inconclusives = np.bincount((2 * unit + truth)[step == 1], minlength=2 * self.units).reshape(
            -1, 2
        )


def means(xp, item_mean, log_gap):
    """Mean discrimination and caution. The map has a constant Jacobian."""
    centre = item_mean + xp.exp(log_gap) * ANCHOR
    return centre[..., 1] - centre[..., 0], -(centre[..., 0] + centre[..., 1]) / 2


def log_density(xp, softplus, trials, item_mean, log_gap, sds, z, items):
    """The log likelihood, with the priors of the means and the gaps."""
    discrimination, caution = means(xp, item_mean, log_gap)
    middle, ratio = (log_gap[0] + log_gap[1]) / 2, log_gap[0] - log_gap[1]
    prior = (
        middle
        - xp.exp(middle) / 4
        - ((discrimination / 6) ** 2 + (caution / 3) ** 2 + (ratio / 0.5) ** 2) / 2
    )
    own = sds * z
    gap = xp.exp(log_gap[None, :] - own[:, 2][:, None])
    centre = own[:, 1][:, None] + own[:, 0][:, None] * np.array([0.5, -0.5]) - xp.exp(log_gap) * ANCHOR
    cuts = xp.stack([centre - gap / 2, centre + gap / 2], axis=-1).ravel()
    edges = softplus((items[trials.item] - cuts[trials.cut]) * trials.sign)
    return prior - edges.sum() + (xp.log1p(-xp.exp(-gap)) * trials.inconclusives).sum()


def reported(trials, draws):
    """The draws as Peritus reports them, side by side in its order."""
    discrimination, caution = (each[:, None] for each in means(np, draws["item_mean"], draws["log_gap"]))
    own = draws["sds"][:, None, :] * draws["z"]
    effect = draws["items"] - draws["item_mean"][:, trials.item_truth]
    group = [discrimination, caution, draws["sds"], np.exp(draws["log_gap"])]
    examiners = [discrimination + own[..., 0], caution + own[..., 1], own[..., 2]]
    items = [draws["item_sd"], discrimination / 2 + (2 * trials.item_truth - 1) * effect]
    return np.hstack(group + examiners + items)
