"""Who and what the errors come from. Inconclusives are left out throughout, as in the headline rates."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import polars as pl

from peritus.analyses.cells import labels_of
from peritus.analyses.errors.tally import Tally
from peritus.comparison.error_rates import ERRORS, STRENGTHS, Rule, expected_with_errors
from peritus.study import Factor

_RULE = {"error": pl.String, "strength": pl.String}
_RATE = {"k": pl.Int64, "n": pl.Int64, "estimate": pl.Float64}
_CONCENTRATION = {
    "source": pl.String,
    "k": pl.Int64,
    "n": pl.Int64,
    "total": pl.Int64,
    "with_errors": pl.Int64,
    "expected_with_errors": pl.Float64,
    "worst_tenth_share": pl.Float64,
    "worst": pl.String,
    "worst_k": pl.Int64,
    "worst_n": pl.Int64,
    "estimate": pl.Float64,
    "estimate_without_worst": pl.Float64,
}


def tables(tally: Tally) -> dict[str, pl.DataFrame]:
    """`examiners` and `items`, with the most errors first; their `concentration`; and `added_rows`."""
    keys = dict.fromkeys(tally.cells.keys.columns, pl.String)
    found, summaries = {}, []
    for source in ("examiner", "item"):
        parts = [pl.DataFrame(schema=keys | _RULE | {source: pl.String} | _RATE)]
        for place, each in _errors_by(tally, tally.factors[source]) if source in tally.factors else ():
            summaries.append(place | {"source": source} | _concentration(each))
            named = (pl.lit(value).alias(name) for name, value in place.items())
            parts.append(each.select(*named, pl.col("label").alias(source), *_RATE))
        found[f"{source}s"] = tally.cells.stack(parts)
    parts = [pl.DataFrame(schema=keys | _RULE | {"column": pl.String, "value": pl.String} | _RATE)]
    for column, factor in tally.added.columns.items() if tally.added else ():
        for place, each in _errors_by(tally, factor):
            named = (pl.lit(value).alias(name) for name, value in (place | {"column": column}).items())
            parts.append(each.select(*named, pl.col("label").alias("value"), *_RATE))
    found["added_rows"] = tally.cells.stack(parts)
    concentration = pl.DataFrame(summaries, schema=keys | _RULE | _CONCENTRATION)
    return found | {"concentration": concentration.sort([*keys], maintain_order=True)}


def _errors_by(tally: Tally, factor: Factor) -> Iterator[tuple[dict[str, str], pl.DataFrame]]:
    """Among those with equally many errors, the worst has the fewest trials."""
    labels = labels_of(factor, np.arange(len(factor)))
    for error, strength in product(ERRORS, STRENGTHS):
        rule = Rule(error, strength, "dropped")
        errors, trials = rule.weights(tally.sides)
        for keys, places in zip(tally.cells.keys.to_dicts(), tally.answered(rule.truth), strict=True):
            places = places[trials[tally.study.response[places]] > 0]
            codes, weight = factor.codes[places], tally.weight[places]
            if tally.added:
                known = ~np.isin(codes, codes[np.isnan(weight)])
                places, codes, weight = places[known], codes[known], weight[known]
            if not weight.sum() > 0:
                continue
            k, n = (
                np.bincount(codes, weight * errors[tally.study.response[places]]),
                np.bincount(codes, weight),
            )
            used = np.flatnonzero(n)
            each = pl.DataFrame({"label": labels.gather(used), "k": k[used], "n": n[used]})
            each = each.with_columns(pl.col("k", "n").cast(pl.Int64), estimate=pl.col("k") / pl.col("n"))
            place = keys | {"error": error, "strength": strength}
            yield place, each.sort("k", "n", "label", descending=[True, False, False])


def _concentration(each: pl.DataFrame) -> dict[str, Any]:
    errors, trials = each["k"].to_numpy(), each["n"].to_numpy()
    k, n = int(errors.sum()), int(trials.sum())
    row = {
        "k": k,
        "n": n,
        "estimate": k / n,
        "total": len(each),
        "with_errors": np.count_nonzero(errors),
        "expected_with_errors": expected_with_errors(trials, k / n),
    }
    if k == 0:
        return row
    worst, worst_k, worst_n, _ = each.row(0)
    return row | {
        "worst_tenth_share": errors[: -(len(each) // -10)].sum() / k,
        "worst": worst,
        "worst_k": worst_k,
        "worst_n": worst_n,
        "estimate_without_worst": (k - worst_k) / (n - worst_n) if n > worst_n else None,
    }
