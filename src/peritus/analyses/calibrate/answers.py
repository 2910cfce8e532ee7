"""The trials that are analysed, and the tables that describe them without any model."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from peritus.analyses.cells import Cells
from peritus.arrays import Floats, Ints
from peritus.estimation.calibration.arrangement import proportions
from peritus.inference.crossed import Crossing
from peritus.inference.intervals import bounded
from peritus.inference.layout import Layout
from peritus.study import EstimationStudy, Factor


@dataclass(frozen=True, eq=False)
class Answers:
    """Scored trials with known truths, on the 0 to 1 scale, in an order that owes nothing to the file's."""

    study: EstimationStudy
    cells: Cells
    response: Floats
    truth: Floats

    @classmethod
    def of(cls, study: EstimationStudy) -> "Answers":
        examiner = _alphabetical(study.examiner)
        assert examiner is not None
        study = replace(study, examiner=examiner, item=_alphabetical(study.item))
        keys = (each.codes for each in (study.item, examiner, study.cell) if each is not None)
        study = study.select(np.lexsort([study.response, study.truth, *keys]))
        return cls(
            study, Cells.of(study), *(proportions(x, study.top) for x in (study.response, study.truth))
        )

    @property
    def layout(self) -> Layout:
        return self.cells.layout

    @property
    def sampled(self) -> str:
        """What the intervals for populations take as samples."""
        return "examiners" if self.layout.item is None else "examiners and items"

    @property
    def cell(self) -> Ints:
        """Each trial's cell."""
        return self.layout.cell[self.layout.unit]

    @property
    def trials(self) -> Ints:
        """Each unit's number of trials."""
        return np.bincount(self.layout.unit)

    def by_band(self, band: Ints, across: Floats, values: Floats, level: float) -> pl.DataFrame:
        """For each cell and band of trials: the mean of `across`, and of `values` with its interval."""
        layout, cell, tables = self.layout, self.cell, []
        for each in np.unique(band):
            inside = band == each
            present, code = np.unique(cell[inside], return_inverse=True)
            item = None if layout.item is None else layout.item[inside]
            crossing = Crossing(
                Layout.of_trials(layout.examiner[layout.unit[inside]], item, code), pooled=True
            )
            interval = bounded(crossing.mean(values[inside]).estimate(), (0.0, 1.0), level)
            table = self.cells.keys[present].with_columns(
                across=np.bincount(code, across[inside]) / np.bincount(code),
                trials=np.bincount(code),
                estimate=interval.estimate,
                lower=interval.lower,
                upper=interval.upper,
            )
            tables.append(table)
        return self.cells.stack(tables)


def _alphabetical(factor: Factor | None) -> Factor | None:
    if factor is None:
        return None
    order = sorted(range(len(factor)), key=factor.labels.__getitem__)
    return Factor(np.argsort(order)[factor.codes], tuple(factor.labels[code] for code in order))
