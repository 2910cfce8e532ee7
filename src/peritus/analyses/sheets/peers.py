"""All that a sheet may know of other examiners: averages, each over at least five of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

FEWEST_OTHERS = 5
_FEWEST = FEWEST_OTHERS + 1
"""The reader may be among them. All in a group are shown the same, so comparing sheets tells nothing more."""


@dataclass(frozen=True)
class Peers:
    """A group's scores on one measure."""

    average: float
    halves: tuple[float, float] | None
    """The averages of the lower and the upper half. A quantile or an extreme would be one person's score."""


def peers_of(group: pl.DataFrame, measures: Sequence[str]) -> dict[str, Peers]:
    """For each measure that enough of a group's examiners have.

    A few who met only one truth are left out of every measure. Otherwise an average that held such a person,
    less one that did not, would give their score.
    """
    if "sensitivity" in group.columns:
        alike = pl.len().over(pl.col("sensitivity").is_null(), pl.col("specificity").is_null())
        group = group.filter(alike >= _FEWEST)
    found = {}
    for measure in measures:
        if len(scores := np.sort(group[measure].drop_nulls().to_numpy())) >= _FEWEST:
            lower, upper = (float(half.mean()) for half in np.array_split(scores, 2))
            found[measure] = Peers(
                float(scores.mean()), (lower, upper) if len(scores) >= 2 * _FEWEST else None
            )
    return found
