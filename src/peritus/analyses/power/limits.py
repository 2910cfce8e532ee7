"""Where a design falls short, whether more examiners would mend it or the items are the limit.

A few examiners say little of what many would give, so a crowd is simulated, and its power extrapolated.
"""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy.special import ndtr, ndtri

from peritus.analyses.power.search import LARGEST_UNASKED, Search

_CROWD, _STUDIES = 400, 200


def item_limits(
    search: Search, grid: pl.DataFrame, effect: float | None, width: float | None, target: float
) -> pl.DataFrame:
    """About what endless examiners would give, for a normal estimate with only the items' variance left.

    If that is a share s of the crowd's variance, the least width is the crowd's times √s, and
    z(greatest power) = z(crowd's power) + (effect / SE) × (1/√s − 1).
    """
    crowd = _crowded(search, grid, target)
    power, upper, variance, of_items, widths = (
        crowd[name].cast(pl.Float64).to_numpy()
        for name in ("power", "upper", "variance", "item_variance", "width")
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        share = np.clip(of_items / variance, 0, 1)
        least = widths * np.sqrt(share)
        gain = abs(effect or np.nan) / np.sqrt(variance) * (1 / np.sqrt(share) - 1)
        greatest, at_best = ndtr(ndtri([power, upper]) + gain)
    # A variance is never estimated below 0, so a small share may be no share at all.
    limited = (at_best < target if width is None else least > width) & (upper < target) & (share > 0.5)
    return crowd.select("trials", "items", "examiners", "power").with_columns(
        item_share=share,
        greatest_power=np.maximum(greatest, crowd["seen"].to_numpy()),
        least_width=least,
        limited=limited,
    )


def levelling_off(search: Search, grid: pl.DataFrame, target: float) -> pl.DataFrame:
    """For an error rate, greatest power = P(n) + (P(n) − P(n/4)) / 3, where P(n) is that of n examiners.

    That is the straight line in 1/n through a crowd and a quarter of it, at 1/n = 0.
    """
    crowd, quarter = _crowded(search, grid, target), _crowded(search, grid, target, part=4)
    onward = (crowd["power"] - quarter["power"]).clip(0) / 3
    # While the binomial bound is too high, the study lacks trials, which more examiners would bring.
    ample = quarter["binomial_power"] >= target
    return crowd.select("trials", "items", "examiners", "power").with_columns(
        greatest_power=pl.when(ample).then((crowd["power"] + onward).clip(crowd["seen"], 1)),
        limited=(ample & (crowd["upper"] + onward < target)).fill_null(False),
    )


def _crowded(search: Search, grid: pl.DataFrame, target: float, part: int = 1) -> pl.DataFrame:
    """Each length of test that falls short, with far more examiners. `seen` is its best power in the grid."""
    seen = grid.with_columns(seen=pl.max("power").over("trials").cast(pl.Float64))
    short = seen.filter(pl.col("seen") < target, examiners=pl.max("examiners"))
    sizes = []
    for examiners, trials, total in short.select("examiners", "trials", "total_trials").rows():
        crowd = max(examiners, min(_CROWD, examiners * LARGEST_UNASKED // total))
        sizes.append((max(crowd // part, 2), trials))
    fewer = replace(search, experiments=min(search.experiments, _STUDIES))
    return fewer.power(sizes, "Trying many more examiners").with_columns(short["seen"]) if sizes else short
