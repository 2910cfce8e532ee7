"""Signs that the groups of one table are not separate studies."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from peritus.analyses.cells import labels_of
from peritus.mentions import COLUMN, add, command, option
from peritus.phrases import listed
from peritus.reading.names import is_study
from peritus.reading.spelling import quoted
from peritus.result import Caution
from peritus.study import ComparisonStudy, Factor

_SERIAL = r"\d|^.{1,2}$"
"""Labels that separate studies might each have made up: 7, Q12, B."""
_SHUFFLES = 999
_MOST_UNITS = 4_000


def not_studies(study: ComparisonStudy, column: str | None) -> Iterator[Caution]:
    """`column` is one whose name suggests that it tells the studies apart."""
    group = study.group
    taken = f"Each value of {quoted(group.name)} ({listed(group.labels, 3)}) was taken as a study"
    instead = f"To compare the groups of one study, use {command('errors')}."
    if column and not is_study(group.name):
        found = (
            f"though there is a column {quoted(column)}. If that names the studies, {add('group', column)}"
        )
        yield Caution("which_studies", f"{taken}, {found}", urgent=True)
    elif study.reading.group_guessed:
        yield Caution(
            "which_studies",
            f"{taken}, which is only a guess. If they are groups or conditions of one study, these figures "
            f"do not apply. {instead} Otherwise name the column of studies with {option('group', COLUMN)}.",
            urgent=True,
        )
    scored = study.scored()
    owners = {"examiners": scored.examiner, "items": scored.item}
    if shared := [name for name, owner in owners.items() if owner and _is_shared(scored, owner)]:
        yield Caution(
            "shared_between_studies",
            f"{taken}, but they seem to have the same {listed(shared)}. If so, they are not independent: "
            f"the intervals do not hold, and say nothing of a new study. {instead}",
            urgent=True,
        )


def _is_shared(study: ComparisonStudy, owner: Factor) -> bool:
    """Whether labels that recur in several groups stand for the same examiner or item.

    A name does. A number does if its answers are more alike between groups than in every shuffle of labels.
    """
    trials = pl.DataFrame(
        {
            "label": labels_of(owner, owner.codes),
            "group": labels_of(study.group, study.group.codes),
            "same": study.same,
            "response": study.response,
            "count": np.ones(len(study)) if study.count is None else study.count,
        }
    ).filter(pl.col("count").is_between(0, np.inf, closed="none"))
    mean = (pl.col("response") * pl.col("count")).sum() / pl.col("count").sum()
    units = trials.group_by("label", "same", "group").agg(mean).filter(pl.len().over("label", "same") > 1)
    if units.filter(~pl.col("label").str.contains(_SERIAL))["label"].n_unique() > 1:
        return True
    units = units.sort("label", "same", "group").head(_MOST_UNITS).sort("group", "same", "label")
    if units.is_empty():
        return False
    rank, place, block = units.select(
        (pl.col("response").rank() / (pl.len() + 1) - 0.5).over("group", "same"),
        place=pl.struct("label", "same").rank("dense"),
        block=pl.struct("group", "same").rle_id(),
    )
    ranks, places, blocks, rng = rank.to_numpy(), place.to_numpy(), block.to_numpy(), np.random.default_rng(0)

    def likeness(values: np.ndarray) -> float:
        return float((np.bincount(places, values) ** 2).sum())

    seen = likeness(ranks) - 1e-9
    return all(likeness(ranks[(blocks + rng.random(len(ranks))).argsort()]) < seen for _ in range(_SHUFFLES))
