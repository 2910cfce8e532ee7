"""The function `ability`."""

from __future__ import annotations

import numpy as np
import polars as pl

from peritus.analyses.ability import ANALYSIS, AbilityOptions, wording
from peritus.analyses.ability.ratios import with_ratios
from peritus.analyses.ability.tables import examiner_tables, items_table
from peritus.analyses.cells import Cells
from peritus.analyses.verdicts import PassMark, with_verdicts
from peritus.comparison.ability.fitting import fit
from peritus.mentions import option
from peritus.options import with_options
from peritus.problems import InputError
from peritus.references import cited
from peritus.result import Result
from peritus.study import NO_VALUE, ComparisonStudy, Study


@with_options(AbilityOptions, ANALYSIS.returns)
def ability(study: Study, options: AbilityOptions) -> Result:
    """Each examiner's discrimination, caution and willingness to decide, and each item's strength.

    Where examiners saw different items, raw scores partly rank their luck. This fits a hierarchical ordinal
    signal-detection model with crossed examiners and items, and scores everyone on the same items. `study` is
    a comparison study with a row for each trial. A pass mark may also be on the model's `discrimination`.
    """
    whole = ComparisonStudy.require(study, "ability")
    mark = PassMark.of(whole, options.pass_mark, options.pass_measure, modelled=True)
    if options.forced and whole.insufficient is None:
        message = (
            f"{option('forced')} needs a separate answer on sufficiency. Name its column with "
            f"{option('sufficient')}."
        )
        raise InputError(message, option="forced")
    scored, one_sided = _with_both_truths(whole.scored())
    cells = Cells.of(scored)
    sampling = options.model_dump(include={"forced", "draws", "seed"})
    fitted = fit(scored, cells.layout, cells.design.labels, **sampling, jobs=options.jobs)
    examiners, groups, steps = examiner_tables(fitted, cells, mark, options)
    tables = {
        "examiners": _with_no_value(examiners, whole),
        "groups": groups,
        "items": items_table(fitted, cells, options.level),
        "steps": steps,
        "diagnostics": fitted.posterior.diagnostics,
    }
    result = Result(
        analysis="ability",
        tables=tables,
        findings=tuple(wording.findings(tables, cells, options.level)),
        cautions=(*fitted.posterior.cautions, *wording.cautions(tables, whole, fitted, one_sided)),
        methods=(*wording.methods(whole, fitted, cells, options), fitted.posterior.method),
        references=cited("decarlo1998", "vehtari2021", "yu2011"),
        options={"level": options.level, **sampling},
        reading=whole.reading,
        design=cells.design,
        scale=whole.scale,
        draws=fitted.posterior.draws,
    )
    return with_verdicts(with_ratios(result, whole), whole, mark)


def _with_both_truths(scored: ComparisonStudy) -> tuple[ComparisonStudy, list[str]]:
    """Without both truths, a cell's discrimination cannot be told from its caution. Also those left out."""
    if len(scored):
        cell = scored.cell.codes
        share = np.bincount(cell, weights=scored.same) / np.bincount(cell)
        if (both := (share > 0) & (share < 1)).any():
            return scored.select(both[cell]), [scored.design.names[c] for c in np.flatnonzero(~both)]
    raise InputError(
        f"The ability model needs a group that answered items of both truths, and {scored.reading.source} "
        f"has none. Check {option('truth')}, {option('group')} and {option('where')}."
    )


def _with_no_value(examiners: pl.DataFrame, whole: ComparisonStudy) -> pl.DataFrame:
    """Beside the trials that were modelled, those that each examiner judged of no value."""
    first = whole.select(whole.presentation == 0)
    cells = Cells.of(first)
    judged = cells.unit_table(no_value=cells.layout.by_unit(first.response == NO_VALUE).astype(np.int64))
    keys = cells.units.columns
    joined = examiners.join(judged, on=keys, how="left", maintain_order="left")
    return joined.select(*keys, "trials", "no_value", pl.exclude(*keys, "trials", "no_value"))
