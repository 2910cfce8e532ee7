"""How long the answers took, in each cell and for each outcome."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from peritus.analyses.cells import Cells, whole
from peritus.analyses.measures.common import crossing_of, scored_examiners
from peritus.analyses.measures.methods import Statement
from peritus.arrays import Bools, Floats, Ints, medians
from peritus.inference.intervals import Interval, symmetric
from peritus.inference.layout import Layout

ALL = "all"
Kinds = Mapping[tuple[str, str], Bools]
"""For each truth and outcome, its trials."""
_COLUMNS = {
    **dict.fromkeys(("truth", "outcome", "unit"), pl.String),
    **dict.fromkeys(("estimate", "lower", "upper", "median"), pl.Float64),
    **dict.fromkeys(("trials", "examiners"), pl.Int64),
}


def geometric_mean(layout: Layout, times: Floats, trials: Ints, level: float) -> tuple[Interval, pl.Series]:
    """exp(mean over examiners of their mean log time) on these trials, and how many examiners had any."""
    crossing = crossing_of(layout, trials)
    logs = symmetric(crossing.mean(np.log(times[..., trials])).estimate(), level)
    with np.errstate(over="ignore"):
        return Interval(*np.exp([logs.estimate, logs.lower, logs.upper])), scored_examiners(crossing)


def with_times(
    tables: dict[str, pl.DataFrame], cells: Cells, kinds: Kinds, level: float
) -> dict[str, pl.DataFrame]:
    """With the table `response_times`, and each examiner's median time."""
    study, layout = cells.study, cells.layout
    rows = [pl.DataFrame(schema={**cells.keys.schema, **_COLUMNS})]
    if study.response_time is None:
        return tables | {"response_times": rows[0]}
    times = np.where(study.answered, study.response_time, np.nan)
    for (truth, outcome), marked in {(ALL, ALL): study.answered, **kinds}.items():
        if len(trials := np.flatnonzero(marked & ~np.isnan(times))):
            mean, examiners = geometric_mean(layout, times, trials, level)
            cell = layout.cell[layout.unit[trials]]
            rows.append(
                cells.table(
                    truth=truth,
                    outcome=outcome,
                    unit=study.time_unit or None,
                    **vars(mean),
                    median=medians(times[trials], cell, layout.cells),
                    trials=whole(np.bincount(cell, minlength=layout.cells).astype(np.float64)),
                    examiners=examiners,
                )
            )
    own = pl.Series("median_time", medians(times, layout.unit, layout.units))
    table = cells.stack(rows).filter(pl.col("trials") > 0)
    return tables | {"examiners": tables["examiners"].with_columns(own), "response_times": table}


def methods(table: pl.DataFrame) -> Iterator[Statement]:
    if len(table):
        yield (
            "Response times are geometric means in which examiners weigh the same, with t intervals on the "
            "log scale. No time was trimmed.",
            (),
        )
