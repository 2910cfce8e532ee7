"""The ratios, and how well they did on the known items, as tables."""

import numpy as np
import polars as pl

from peritus.analyses.pool.comparison.cases import Cases, names_of
from peritus.arrays import Floats
from peritus.comparison.cllr import cllr_min, cllr_of
from peritus.comparison.counts import DECISIONS
from peritus.comparison.pooling.evidence import CANDIDATES
from peritus.comparison.pooling.gain import gain
from peritus.comparison.pooling.ratios import has_enough, rivals
from peritus.study import ComparisonStudy

EXAMINERS, TOGETHER = "anchored", "anchored with algorithms"
"""The headline's method, without and with the study's algorithms."""
SAID = ("said_different", "said_inconclusive", "said_same")
UNANSWERED, MIXED = "no conclusion on the scale", "its trials may mix both truths"
"""Why an item has no ratio."""
_CASE = ("item", "truth")


def ratios(cases: Cases) -> pl.DataFrame:
    """A row for each case that someone answered."""
    pool, panels, joined = cases.pool, cases.panels, cases.with_algorithms
    log10 = np.where(joined, pool.together.log10, pool.examiners.log10)
    others, as_far = rivals(log10, cases.same, cases.known)
    said = (np.bincount(panels.case[cases.study.sides == side], minlength=len(log10)) for side in DECISIONS)
    return cases.names.with_columns(
        method=pl.Series([EXAMINERS, TOGETHER]).gather(joined.astype(np.int64)),
        log10_ratio=log10,
        likelihood_ratio=10**log10,
        at_bound=np.where(joined, pool.together.at_bound, pool.examiners.at_bound),
        rivals=others,
        rivals_as_strong=as_far,
        examiners=panels.size,
        new_examiners=np.rint(panels.size * (1 - pool.familiar)).astype(np.int64),
        **dict(zip(SAID, said, strict=True)),
    )


def headline(cases: Cases, whole: ComparisonStudy) -> pl.DataFrame:
    """A row for every case, with the reason where it has no ratio."""
    answered = ratios(cases)
    rows = names_of(whole)[1].join(answered, on=_CASE, how="left", nulls_equal=True, maintain_order="left")
    truths = cases.names.drop_nulls()["item"].value_counts()["count"].to_numpy()
    mixed = pl.col("truth").is_null() & (pl.sum_horizontal(SAID) > 1) & bool(np.mean(truths > 1) > 0.5)
    reason = pl.when(pl.col("method").is_null()).then(pl.lit(UNANSWERED)).when(mixed).then(pl.lit(MIXED))
    counts = ("examiners", "new_examiners", *SAID)
    return rows.with_columns(
        pl.when(reason.is_null()).then(pl.exclude(*_CASE, *counts)),
        pl.col(counts).fill_null(0),
        reason=reason,
    )


def _methods(cases: Cases) -> list[tuple[str, str, Floats]]:
    """Each method's name, whose answers it uses, and its ratios. The headline's is first."""
    pool = cases.pool
    return [
        *[(TOGETHER, "both", pool.together.log10)] * bool(cases.scores),
        (EXAMINERS, "examiners", pool.examiners.log10),
        *((name, "algorithm", each) for name, each in zip(cases.scores, pool.algorithms.log10, strict=True)),
        *((name, "examiners", each) for name, each in zip(CANDIDATES, pool.candidates.log10, strict=True)),
    ]


def items(cases: Cases, shown: pl.DataFrame) -> pl.DataFrame:
    every = pl.concat(
        cases.names.with_columns(method=pl.lit(name), uses=pl.lit(uses), log10_ratio=log10)
        for name, uses, log10 in _methods(cases)
    )
    given = shown.filter(pl.col("reason").is_null())
    return every.join(given, on=_CASE, how="semi", nulls_equal=True, maintain_order="left")


def accuracy(cases: Cases) -> pl.DataFrame:
    kept = cases.compared
    same = cases.same[kept]
    return pl.DataFrame(
        {
            "method": name,
            "uses": uses,
            "cllr": cllr_of(log10[kept], same),
            "cllr_min": cllr_min(log10[kept], same),
            "items": len(same),
        }
        for name, uses, log10 in _methods(cases)
    )


def gains(cases: Cases, level: float) -> pl.DataFrame:
    """The examiners alone, and each algorithm alone, less both together."""
    kept, together = cases.compared, cases.pool.together.log10
    rows = [
        (name, TOGETHER, *gain(log10[kept], together[kept], cases.same[kept], level), kept.sum())
        for name, _, log10 in _methods(cases)[1 : 2 + len(cases.scores)]
        if cases.scores
    ]
    limits = dict.fromkeys(("estimate", "lower", "upper"), pl.Float64)
    schema = {"first": pl.String, "second": pl.String, **limits, "items": pl.Int64}
    return pl.DataFrame(rows, schema=schema, orient="row")


def panel_sizes(cases: Cases) -> pl.DataFrame:
    kept, pool = cases.compared, cases.pool
    same, sizes = cases.same[kept], cases.panels.size[kept]
    drawn = [*(each.log10[:, kept[cases.known]] for each in pool.thinned), pool.examiners.log10[None, kept]]
    return pl.DataFrame(
        {
            "examiners": int(size),
            "cllr": cllr_of(log10.ravel(), np.tile(same, len(log10))),
            "items_with_fewer": int((sizes < size).sum()),
        }
        for size, log10 in zip(cases.panels.sizes, drawn, strict=True)
    )


def same_panels(cases: Cases) -> pl.DataFrame:
    """The cost of the unknown items' panels, each on the known items that all its members answered."""
    stand_ins, rows = cases.pool.stand_ins, []
    for panel, example in enumerate(stand_ins.example.tolist()):
        kept = stand_ins.of_panel(panel, cases.compared)
        same = cases.same[stand_ins.case[kept]]
        cllr = cllr_of(cases.pool.of_stand_ins.log10[kept], same) if has_enough(same) else None
        item, size = cases.names["item"][example], cases.panels.size[example]
        rows.append((item, size, stand_ins.share[panel], len(same), cllr))
    schema = {"item": pl.String, "examiners": pl.Int64, "share": pl.Float64, "known_items": pl.Int64}
    return pl.DataFrame(rows, schema=schema | {"cllr": pl.Float64}, orient="row").sort("item")


def blend(cases: Cases) -> pl.DataFrame:
    sizes = cases.panels.sizes
    return pl.DataFrame(
        {
            "examiners": sizes.repeat(len(CANDIDATES)),
            "pool": CANDIDATES * len(sizes),
            "share": cases.pool.shares.ravel(),
        }
    )
