"""Each item's difficulty over all rounds, and who has seen it."""

import numpy as np
import polars as pl
from scipy.special import expit

from peritus.analyses.cells import columns_of, labels_of
from peritus.analyses.track.losses import ONE_ROUND, Losses
from peritus.arrays import Ints
from peritus.inference.intervals import Interval
from peritus.inference.rounds.items import contradicted, difficulty_interval
from peritus.inference.rounds.record import Difficulties
from peritus.study import TRUTHS, ComparisonStudy, EstimationStudy, Factor, Study


def bank_tables(
    losses: Losses, scale: Difficulties, level: float, whole: Study | None = None
) -> dict[str, pl.DataFrame]:
    """`items` and `seen`. Given the `whole` study, trials that were not scored count as seen too."""
    seen = seen_table(losses.study if whole is None else whole)
    return {"items": items_table(losses, scale, level, seen), "seen": seen}


def seen_table(study: Study) -> pl.DataFrame:
    """A row for each item, round and examiner, in that order."""
    assert study.item is not None and study.examiner is not None
    rounds = study.round or Factor(np.zeros(len(study), np.intp), ONE_ROUND)
    factors = {"item": study.item, "round": rounds, "examiner": study.examiner}
    shape = tuple(map(len, factors.values()))
    keys = (
        pl.Series(np.ravel_multi_index([each.codes for each in factors.values()], shape))
        .sort()
        .unique(maintain_order=True)
        .to_numpy()
    )
    codes = zip(factors.items(), np.unravel_index(keys, shape), strict=True)
    return pl.DataFrame({name: labels_of(factor, each) for (name, factor), each in codes})


def items_table(losses: Losses, scale: Difficulties, level: float, seen: pl.DataFrame) -> pl.DataFrame:
    """In the order of the record's items. One that was shown under both truths has none here, and no flag."""
    study, record = losses.study, losses.record
    assert study.item is not None
    difficulty = difficulty_interval(record, scale, level)
    typical = Interval(*map(expit, (difficulty.estimate, difficulty.lower, difficulty.upper)))
    flagged, better = contradicted(record, scale, _votes(study))
    truth = _truths(study, record.item)
    use = seen.group_by("item").agg(
        examiners=pl.col("examiner").n_unique().cast(pl.Int64),
        rounds=pl.col("round").n_unique().cast(pl.Int64),
        first_round=pl.first("round"),
        last_round=pl.last("round"),
    )
    table = pl.DataFrame(
        {
            "item": pl.Series(study.item.labels, dtype=pl.String),
            "truth": truth,
            "difficulty": difficulty.estimate,
            "lower": difficulty.lower,
            "upper": difficulty.upper,
            **columns_of(losses.scores(typical), "typical_score"),
            "observed_score": losses.score(np.bincount(record.item, record.loss) / np.bincount(record.item)),
            "flagged": flagged & truth.is_not_null().to_numpy(),
            "better_examiners": better.answered.round().astype(np.int64),
            "better_against": better.against.round(6),
        }
    )
    return table.join(use, on="item", how="left", maintain_order="left")


def _truths(study: Study, item: Ints) -> pl.Series:
    if isinstance(study, EstimationStudy):
        return pl.Series(study.truth[np.unique(item, return_index=True)[1]])
    assert isinstance(study, ComparisonStudy)
    share = np.bincount(item, study.same) / np.bincount(item)
    return pl.Series([*TRUTHS, None]).gather(np.where(share % 1 == 0, share, 2).astype(int))


def _votes(study: Study) -> Ints:
    """1 for an answer that agrees with the truth, −1 for one against it, and 0 for neither.

    An estimate is against the truth if it is far out, on the side where most of that item's are. Far is
    three times the study's median error, but from a fifth to a half of the scale; for outcomes, a half.
    """
    if isinstance(study, ComparisonStudy):
        return study.sides * np.where(study.same, 1, -1)
    assert isinstance(study, EstimationStudy) and study.item is not None
    error = (study.response - study.truth) / study.top
    far = 0.5 if study.has_outcomes else np.clip(3 * np.median(np.abs(error)), 0.2, 0.5)
    side = np.sign(np.bincount(study.item.codes, np.sign(error)))[study.item.codes]
    return np.sign((far - side * error).round(9)).astype(np.intp)
