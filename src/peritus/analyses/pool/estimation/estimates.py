"""Each method's estimates for one set of examiners, and how near they come to the known truths."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from peritus.analyses.pool import PoolOptions
from peritus.arrays import Floats
from peritus.estimation.anchored import FEWEST_ANCHORS, Anchored, anchored
from peritus.estimation.calibration.fit import fit_unknown_truths
from peritus.estimation.pooling import FIXED_RULES, Crowd
from peritus.inference.sampling.runner import Posterior
from peritus.study import EstimationStudy

METHODS = (*FIXED_RULES, "hierarchical", "anchored")
TYPICAL, BEST = "median examiner", "best examiner"

_LIMITS = ("lower", "upper", "consensus_lower", "consensus_upper")


@dataclass(frozen=True, eq=False)
class Pooled:
    study: EstimationStudy
    crowd: Crowd
    truth: Floats
    """Of each item, from 0 to 1."""
    items: pl.DataFrame
    """On the file's scale, method by method."""
    anchored: Anchored | None
    posterior: Posterior | None

    @property
    def anchors(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.truth)))


def pooled(study: EstimationStudy, methods: Sequence[str], options: PoolOptions) -> Pooled:
    """A method that the study is too small for is left out."""
    assert study.examiner is not None and study.item is not None
    crowd = Crowd.of(study.examiner.codes, study.item.codes, study.response / study.top)
    shown_truth = np.empty(len(study.item))
    shown_truth[study.item.codes] = study.truth
    truth, fit, posterior = shown_truth / study.top, None, None
    columns = {rule: {"estimate": each} for rule, each in crowd.fixed_rules.items() if rule in methods}
    if "hierarchical" in methods and len(study.item) > 1 and crowd.size.max() > 1:
        posterior = fit_unknown_truths(
            study, **options.model_dump(include={"priors", "draws", "seed", "jobs"})
        )
        frequency = posterior.draws["frequency"]
        place = {label: position for position, label in enumerate(frequency.labels)}
        summaries = np.array([frequency.mean(), *frequency.interval(options.level)], dtype=np.float64)
        summaries = summaries[:, [place[label] for label in study.item.labels]]
        columns["hierarchical"] = dict(zip(("estimate", *_LIMITS[2:]), summaries, strict=True))
    if "anchored" in methods and np.count_nonzero(~np.isnan(truth)) >= FEWEST_ANCHORS:
        fit = anchored(crowd, truth, options.level)
        columns["anchored"] = {"estimate": fit.estimate, "lower": fit.lower, "upper": fit.upper}
    nothing = np.full(len(truth), np.nan)
    frames = [
        pl.DataFrame(
            {"item": study.item.labels, "method": method}
            | {name: found.get(name, nothing) * study.top for name in ("estimate", *_LIMITS)}
            | {"truth": shown_truth, "examiners": crowd.size.astype(np.int64)},
        ).fill_nan(None)
        for method, found in columns.items()
    ]
    return Pooled(study, crowd, truth, pl.concat(frames), fit, posterior)


def accuracy(pool: Pooled) -> pl.DataFrame:
    truth = pl.col("truth")
    error = pl.col("estimate") - truth
    return (
        pool.items.drop_nulls("truth")
        .group_by("method", maintain_order=True)
        .agg(
            absolute_error=error.abs().mean(),
            rms_error=(error**2).mean().sqrt(),
            bias=error.mean(),
            items=pl.len().cast(pl.Int64),
            coverage=_holds("lower", "upper"),
            consensus_coverage=_holds("consensus_lower", "consensus_upper"),
        )
    )


def _holds(lower: str, upper: str) -> pl.Expr:
    return pl.col("truth").is_between(pl.col(lower), pl.col(upper)).mean()


def examiner_errors(pool: Pooled) -> pl.DataFrame:
    """Each examiner's own errors on the anchors that they answered."""
    crowd = pool.crowd
    assert pool.study.examiner is not None
    error = (crowd.response - pool.truth[crowd.item]) * pool.study.top
    known = ~np.isnan(error)
    counts, absolute, squared = (
        np.bincount(crowd.examiner[known], each, len(pool.study.examiner))
        for each in (None, np.abs(error[known]), error[known] ** 2)
    )
    share = np.divide(1, counts, out=np.full(len(counts), np.nan), where=counts > 0)
    columns = {"anchors": counts, "absolute_error": absolute * share, "rms_error": np.sqrt(squared * share)}
    return pl.DataFrame({"examiner": pool.study.examiner.labels} | columns).fill_nan(None)


def comparison(pool: Pooled, group: str | None) -> pl.DataFrame:
    """The methods beside single examiners, as in Figure 6 of Martire et al. (2018)."""
    errors, alone = pl.col("absolute_error", "rms_error"), examiner_errors(pool)
    singles = [
        alone.select(pl.lit(name).alias("method"), summary)
        for name, summary in ((TYPICAL, errors.median()), (BEST, errors.min()))
    ]
    rows = pl.concat([*singles, accuracy(pool).select("method", errors)]).drop_nulls()
    sizes = {"examiners": pl.lit(len(alone), pl.Int64), "items": pl.lit(pool.anchors, pl.Int64)}
    return rows.select(pl.lit(group, pl.String).alias("group"), pl.all(), **sizes)
