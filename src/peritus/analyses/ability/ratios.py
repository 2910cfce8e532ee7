"""The items' likelihood ratios, which are those of `pool`."""

from dataclasses import replace

import polars as pl

from peritus.analyses.pool.comparison import wording
from peritus.analyses.pool.comparison.cases import cases_of
from peritus.analyses.pool.comparison.tables import ratios
from peritus.mentions import command, tokens
from peritus.problems import InputError
from peritus.references import cited
from peritus.result import Caution, Result
from peritus.study import ComparisonStudy

_COLUMNS = {
    "likelihood_ratio": pl.Float64,
    "likelihood_ratio_lower": pl.Float64,
    "likelihood_ratio_upper": pl.Float64,
    "log10_ratio": pl.Float64,
    "rivals": pl.Int64,
    "rivals_as_strong": pl.Int64,
    "rests_on_tails": pl.Boolean,
}
"""`pool` gives a ratio no interval, so the limits stay null."""


def with_ratios(result: Result, study: ComparisonStudy) -> Result:
    """The result with each item's ratio from all its examiners and no algorithm, or why there is none."""
    if (items := result.tables["items"]).is_empty():
        return result
    items = items.with_columns(pl.lit(None, kind).alias(name) for name, kind in _COLUMNS.items())
    try:
        cases = cases_of(replace(study, algorithms={}), ratios_only=True)
    except InputError as error:
        why = Caution("no_ratios", f"The items have no likelihood ratios. {tokens(error.message)}")
        return replace(result, tables={**result.tables, "items": items}, cautions=(*result.cautions, why))
    pooled = ratios(cases).with_columns(rests_on_tails="at_bound")
    given = pooled.select("item", "truth", *(name for name in _COLUMNS if name in pooled.columns))
    return replace(
        result,
        tables={**result.tables, "items": items.update(given, on=["item", "truth"])},
        findings=(*result.findings, wording.misleading(pooled)),
        cautions=(*result.cautions, *wording.about_the_bound(cases, pooled)),
        references=tuple(sorted((*result.references, *cited("brummer2006")))),
        methods=(
            *result.methods,
            f"The items' likelihood ratios came from {command('pool')}, and not from this model.",
            *wording.methods(cases, result.options["level"]),
        ),
    )
