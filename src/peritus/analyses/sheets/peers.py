"""All that a sheet may know of other examiners: averages, each over at least five of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from peritus.study import Study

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


def thinly_met(study: Study) -> pl.DataFrame:
    """For each `examiner` and `round`, the scored `trials`, and how many of them are `thin`.

    An item's difficulty is learnt from those who answered it, in any round. Where they are one to four
    others, an allowance for it tells of them. One that nobody else answered takes the laboratory's mean.
    """
    study = study.scored()
    assert study.examiner is not None and study.item is not None and study.round is not None
    trials = pl.DataFrame(
        {"examiner": study.examiner.codes, "round": study.round.codes, "item": study.item.codes}
    )
    others = pl.col("examiner").n_unique().over("item") - 1
    others = pl.when(others > 0).then(others).otherwise(len(study.examiner) - 1)
    return (
        trials.with_columns(thin=others.is_between(1, FEWEST_OTHERS - 1))
        .group_by("examiner", "round")
        .agg(trials=pl.len(), thin=pl.col("thin").sum())
        .with_columns(
            pl.lit(pl.Series(study.examiner.labels)).gather("examiner").alias("examiner"),
            pl.lit(pl.Series(study.round.labels)).gather("round").alias("round"),
        )
    )
