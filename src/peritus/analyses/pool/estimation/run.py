"""From an estimation study to the result of `pool`."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from peritus.analyses.pool import QUICK, PoolOptions
from peritus.analyses.pool.estimation import wording
from peritus.analyses.pool.estimation.estimates import (
    METHODS,
    Pooled,
    accuracy,
    comparison,
    examiner_errors,
    pooled,
)
from peritus.estimation.anchored import CANDIDATES, FEWEST_ANCHORS
from peritus.estimation.single_answer import without_single_answers
from peritus.inference.sampling.diagnostics import NO_DIAGNOSTICS
from peritus.mentions import option
from peritus.problems import InputError, check_choice
from peritus.reading.options import split_values
from peritus.result import Result
from peritus.study import EstimationStudy

MOST_GROUPS = 8
"""With more groups than this, they are not pooled one by one."""


def result_of(study: EstimationStudy, options: PoolOptions) -> Result:
    methods = options.methods
    unsuited = methods is None and study.has_outcomes
    chosen = _chosen(QUICK if unsuited else methods)
    trials, set_aside = without_single_answers(study.scored())
    if not len(trials):
        raise InputError(f"{study.reading.source} has no examiner whose responses differ from item to item.")
    if methods not in (None, QUICK):
        _check_anchors(trials, chosen)
    everyone = pooled(trials, chosen, options)

    groups = {}
    if everyone.anchors and 1 < len(trials.group) <= MOST_GROUPS:
        within = [method for method in chosen if options.model_groups or method != "hierarchical"]
        for code, label in enumerate(trials.group.labels):
            groups[label] = pooled(trials.select(trials.group.codes == code), within, options)
    tables = _tables(everyone, groups)
    return Result(
        analysis="pool",
        tables=tables,
        findings=wording.findings(everyone, tables, options.level),
        cautions=(
            *set_aside,
            *[wording.NOT_FOR_OUTCOMES] * unsuited,
            *wording.cautions(study, everyone, groups, tables, chosen),
        ),
        methods=wording.methods(everyone, options),
        references=wording.references(everyone),
        options={"methods": methods if methods in (None, QUICK) else chosen}
        | options.model_dump(exclude={"methods", "jobs"}),
        reading=study.reading,
        design=study.design,
        scale=study.scale,
        draws=everyone.posterior.draws if everyone.posterior else None,
    )


def _chosen(methods: str | Iterable[str] | None) -> list[str]:
    named = split_values(methods) if isinstance(methods, str) else METHODS if methods is None else methods
    wanted = [str(method).lower() for method in named]
    if wanted == [QUICK]:
        wanted = [method for method in METHODS if method != "hierarchical"]
    for method in wanted:
        check_choice(method, METHODS, "methods")
    return [method for method in METHODS if method in (*wanted, "median")]


def _check_anchors(study: EstimationStudy, methods: Sequence[str]) -> None:
    assert study.item is not None
    anchors = len(np.unique(study.item.codes[~np.isnan(study.truth)]))
    if "anchored" in methods and anchors < FEWEST_ANCHORS:
        raise InputError(
            f"anchored needs the truth of at least {FEWEST_ANCHORS} items, and {study.reading.source} has "
            f"it for {anchors}. Give more truths, or leave it out of {option('methods')}.",
            option="methods",
        )


def _tables(everyone: Pooled, groups: dict[str, Pooled]) -> dict[str, pl.DataFrame]:
    fit, posterior = everyone.anchored, everyone.posterior
    headline = everyone.items.filter(pl.col("method") == ("anchored" if fit else "median"))
    blend = [(*each, share) for each, share in zip(CANDIDATES, fit.shares, strict=True)] if fit else []
    blend_schema = {"pool": pl.String, "recalibration": pl.String, "share": pl.Float64}
    return {
        "headline": headline.drop("consensus_lower", "consensus_upper"),
        "items": everyone.items,
        "accuracy": accuracy(everyone),
        "groups": pl.concat(
            [comparison(everyone, None), *(comparison(p, name) for name, p in groups.items())]
        ),
        "examiners": examiner_errors(everyone).with_columns(
            weight=pl.Series(fit.examiner_weights) if fit else pl.lit(None, pl.Float64)
        ),
        "blend": pl.DataFrame(blend, schema=blend_schema, orient="row"),
        "diagnostics": posterior.diagnostics if posterior else NO_DIAGNOSTICS,
    }
