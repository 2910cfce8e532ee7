"""A study's trials laid out by the cells of its design, and tables with a row for each cell or unit."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import polars as pl

from peritus.arrays import Bools, Floats, Ints
from peritus.inference.intervals import Interval
from peritus.inference.layout import Layout
from peritus.mentions import option
from peritus.phrases import listed
from peritus.problems import InputError
from peritus.study import Design, Factor, Study, Term
from peritus.study.design import written

MOST_CELLS = 200
MOST_CONTRASTS = 2_000


def labels_of(factor: Factor, codes: Ints) -> pl.Series:
    return pl.Series(factor.labels, dtype=pl.String).gather(codes)


def columns_of(interval: Interval, name: str | None = None) -> dict[str, Floats]:
    """An interval as `estimate`, `lower` and `upper`, or as `name`, `name_lower` and `name_upper`."""
    names = ("estimate", "lower", "upper") if name is None else (name, f"{name}_lower", f"{name}_upper")
    return dict(zip(names, (interval.estimate, interval.lower, interval.upper), strict=True))


def whole(counts: Floats) -> pl.Series:
    """Counts as integers; an unknown one is null."""
    return pl.Series(counts, nan_to_null=True).round().cast(pl.Int64)


@dataclass(frozen=True, eq=False)
class Cells:
    study: Study
    layout: Layout

    @classmethod
    def of(cls, study: Study) -> "Cells":
        """Counts that name no examiners make one unit of each cell."""
        if (size := math.prod(map(len, study.factors))) > MOST_CELLS:
            raise InputError(
                f"{study.reading.source} has {size:,} groups and conditions, and the limit is {MOST_CELLS}. "
                f"Check that {option('group')} names the right column, or keep some with {option('where')}.",
                option="group",
            )
        cell = study.cell.codes
        examiner = cell if study.examiner is None else study.examiner.codes
        return cls(study, Layout.of_trials(examiner, None if study.item is None else study.item.codes, cell))

    @property
    def design(self) -> Design:
        return self.study.design

    @property
    def keys(self) -> pl.DataFrame:
        return self.design.table

    @property
    def names(self) -> list[str]:
        return self.design.names

    def where(self, marked: Bools) -> str:
        """The marked cells for a sentence, as " in experts and novices"; nothing if there is but one cell."""
        names = [name for name, is_marked in zip(self.names, marked, strict=True) if is_marked]
        return f" in {listed(names)}" if len(self.names) > 1 else ""

    @cached_property
    def units(self) -> pl.DataFrame:
        """Each unit's `examiner` and cell."""
        examiner = self.study.examiner
        names = pl.lit(None, pl.String) if examiner is None else labels_of(examiner, self.layout.examiner)
        return self.keys[self.layout.cell].select(names.alias("examiner"), pl.all())

    def table(self, **columns: Any) -> pl.DataFrame:
        """A row for each cell. An array gives each its own value; anything else is the same for all."""
        return _with(self.keys, columns)

    def unit_table(self, **columns: Any) -> pl.DataFrame:
        return _with(self.units, columns)

    def stack(self, tables: list[pl.DataFrame]) -> pl.DataFrame:
        """Tables of cells as one, in which each cell's rows stand together."""
        return pl.concat(tables, how="diagonal_relaxed").sort(self.keys.columns, maintain_order=True)

    @cached_property
    def contrasts(self) -> list[Term]:
        """Empty if there are too many."""
        found = list(islice(self.design.contrasts(), MOST_CONTRASTS + 1))
        return found if len(found) <= MOST_CONTRASTS else []

    @cached_property
    def contrast_weights(self) -> Floats:
        """(contrasts, cells)"""
        return np.reshape([self.design.weights(term) for term in self.contrasts], (-1, self.layout.cells))

    @cached_property
    def contrast_table(self) -> pl.DataFrame:
        """What each contrast compares. An interaction is `within` the difference on its second factor."""
        rows, factors = [], self.design.factors
        for term in self.contrasts:
            pair, *others = (
                [factors[at].levels[each] for each in levels] for at, levels in term.compared.items()
            )
            first = min(term.compared)
            kind = "interaction" if others else factors[first].key if first < 2 else factors[first].name
            held = [
                each.levels[term.held.get(at, 0)]
                for at, each in enumerate(factors)
                if at not in term.compared
            ]
            within = [*map(" − ".join, others), *held]
            rows.append((kind, *pair, written(within) if within else None))
        return pl.DataFrame(
            rows, dict.fromkeys(("contrast", "first", "second", "within"), pl.String), orient="row"
        )


def _with(frame: pl.DataFrame, columns: dict[str, Any]) -> pl.DataFrame:
    return frame.with_columns(
        value.alias(name) if isinstance(value, pl.Series) else pl.lit(value).alias(name)
        for name, value in (
            (name, pl.Series(value) if isinstance(value, np.ndarray) else value)
            for name, value in columns.items()
        )
    )
