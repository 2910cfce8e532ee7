"""Algorithms beside the examiners. They are added when all else is worked out, so they change none of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from peritus.analyses.cells import Cells
from peritus.analyses.measures.algorithms import against, alone, wording
from peritus.analyses.measures.methods import Statement
from peritus.comparison.inconclusives import Treatment
from peritus.result import Caution
from peritus.study import ComparisonStudy


@dataclass(frozen=True, eq=False)
class Added:
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)
    """New ones, and `groups` and `contrasts` with further rows."""
    findings: tuple[str, ...] = ()
    cautions: tuple[Caution, ...] = ()
    methods: tuple[Statement, ...] = ()


def added(
    cells: Cells, tables: Mapping[str, pl.DataFrame], treatment: Treatment | None, level: float
) -> Added:
    study = cells.study
    if not isinstance(study, ComparisonStudy) or not study.algorithms or treatment is None:
        return Added()
    own = alone.tables(study, level) | against.tables(study, cells, treatment, level)
    groups = own["algorithms"].select(
        group="algorithm",
        measure=pl.lit("auc"),
        estimate="auc",
        lower="auc_lower",
        upper="auc_upper",
        se="auc_se",
        pooled="auc",
    )
    contrasts = against.contrasts(study, own["algorithm_differences"], level)
    teller = wording.Teller(study, own, contrasts, level)
    longer = {
        name: pl.concat([tables[name], rows], how="diagonal_relaxed")
        for name, rows in (("groups", groups), ("contrasts", contrasts))
    }
    return Added(own | longer, teller.findings(), teller.cautions(), wording.methods(study))
