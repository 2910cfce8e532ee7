"""Each algorithm by itself, with each pair that it scored counted once."""

from typing import Any

import numpy as np
import polars as pl

from peritus.analyses.cells import columns_of
from peritus.analyses.measures.common import MOST_NAMED
from peritus.analyses.measures.comparison.curves import roc_points
from peritus.arrays import Bools, Floats, Ints
from peritus.comparison.cllr import best_ratios, cllr_min, cllr_of, cross_entropy
from peritus.comparison.means import Ratings
from peritus.comparison.measures import MEASURES
from peritus.comparison.versus import steps_of
from peritus.inference.layout import Layout
from peritus.phrases import listed
from peritus.study import ComparisonStudy

_PRIORS = np.arange(-30, 31) / 10
_MOST_POINTS = 2_000


def pairs_of(study: ComparisonStudy, *names: str) -> Ints:
    """One trial for each pair that all these algorithms scored. An item with both truths is two pairs."""
    assert study.item is not None
    scores = {f"score {at}": study.algorithms[name] for at, name in enumerate(names)}
    trials = pl.DataFrame({"item": study.item.codes, "same": study.same, **scores})
    return (
        trials.with_row_index()
        .drop_nans()
        .unique(trials.columns, keep="first")
        .sort(trials.columns)["index"]
        .to_numpy()
    )


def tables(study: ComparisonStudy, level: float) -> dict[str, pl.DataFrame]:
    assert study.item is not None
    rows, curves = [], []
    for name, by_trial in study.algorithms.items():
        pairs = pairs_of(study, name)
        scores, same = by_trial[pairs], study.same[pairs]
        unscored = [study.item.labels[code] for code in np.unique(study.item.codes[np.isnan(by_trial)])]
        row: dict[str, Any] = {"algorithm": name, "same": int(same.sum()), "different": int((~same).sum())}
        row |= {"unscored": len(unscored), "unscored_items": listed(unscored, MOST_NAMED) or None}
        if row["same"] and row["different"]:
            columns, of_one = _of_scores(scores, same, level)
            if study.algorithm_scale == "log10":
                columns |= _of_ratios(scores, same)
                of_one |= {"tippett": _tippett(scores, same), "cross_entropy": _cross_entropy(scores, same)}
            row |= columns
            curves.append(
                {key: each.select(pl.lit(name).alias("algorithm"), pl.all()) for key, each in of_one.items()}
            )
        rows.append(row)
    schema: dict[str, Any] = {"algorithm": pl.String}
    schema |= dict.fromkeys(("auc", "auc_lower", "auc_upper", "auc_se"), pl.Float64)
    schema |= dict.fromkeys(("same", "different", "unscored"), pl.Int64) | {"unscored_items": pl.String}
    if study.algorithm_scale == "log10":
        schema |= dict.fromkeys(("cllr", "cllr_min"), pl.Float64)
        schema |= dict.fromkeys(("misleading_same", "misleading_different", "certain_and_wrong"), pl.Int64)
    stacked = {key: pl.concat(each[key] for each in curves) for key in (curves[0] if curves else ())}
    return {"algorithms": pl.DataFrame(rows, schema), **stacked}


def _of_scores(scores: Floats, same: Bools, level: float) -> tuple[dict[str, Any], dict[str, pl.DataFrame]]:
    """As one examiner's are found."""
    step, one = steps_of(scores), np.zeros(len(same), np.intp)
    ratings = Ratings(Layout.of_trials(one, None, one), same, step, (-1,) * max(int(step.max()), 1) + (1,))
    interval = MEASURES["auc"].usual_interval(ratings.scores, level)
    columns = columns_of(interval, "auc") | {"auc_se": np.sqrt(ratings.scores.ranks.variance)}
    ranks = ratings.listed(one[:1])
    roc = roc_points(pl.DataFrame({"key": [0]}), ranks, pl.Series(np.unique(scores)), {"": ranks.counts})
    return {name: float(value[0]) for name, value in columns.items()}, {"algorithm_roc": roc.drop("key")}


def _of_ratios(ratios: Floats, same: Bools) -> dict[str, Any]:
    towards_truth = np.where(same, ratios, -ratios)
    return {
        "cllr": cllr_of(ratios, same),
        "cllr_min": cllr_min(ratios, same),
        "misleading_same": int((towards_truth[same] < 0).sum()),
        "misleading_different": int((towards_truth[~same] < 0).sum()),
        "certain_and_wrong": int(np.isneginf(towards_truth).sum()),
    }


def _tippett(ratios: Floats, same: Bools) -> pl.DataFrame:
    """The share of each truth's ratios that are at least each finite one. Both tails are kept whole."""
    by_truth = {"same": np.sort(ratios[same]), "different": np.sort(ratios[~same])}
    kept = [each[np.isfinite(each)] for each in by_truth.values()]
    kept = [np.r_[each[:50], each[:: len(each) // _MOST_POINTS + 1], each[-50:]] for each in kept]
    at = np.unique(np.concatenate(kept))
    shares = {truth: 1 - np.searchsorted(each, at) / len(each) for truth, each in by_truth.items()}
    return pl.DataFrame({"log10_ratio": at, **shares})


def _cross_entropy(ratios: Floats, same: Bools) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "log10_prior_odds": _PRIORS,
            "as_given": cross_entropy(ratios, same, _PRIORS),
            "calibrated": cross_entropy(best_ratios(ratios, same), same, _PRIORS),
            "without": cross_entropy(np.zeros(2), np.array([False, True]), _PRIORS),
        }
    )
