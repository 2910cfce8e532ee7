"""A study's groups and conditions as the cells of a design, with their labels and contrasts."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from peritus.arrays import Bools, Floats, Ints
from peritus.inference.intervals import Interval
from peritus.inference.layout import Layout
from peritus.phrases import listed, named
from peritus.problems import InputError
from peritus.reading.times import time_order
from peritus.study import Factor, Study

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
    keys: pl.DataFrame
    """Each cell's `group`, and its `condition` if the study has conditions."""

    @classmethod
    def of(cls, study: Study) -> "Cells":
        """Counts that name no examiners make one unit of each cell."""
        conditions = 1 if study.condition is None else len(study.condition)
        if len(study.group) * conditions > MOST_CELLS:
            raise InputError(
                f"{study.reading.source} has {len(study.group) * conditions:,} groups and conditions, and "
                f"the limit is {MOST_CELLS}. Check that --group names the right column, or keep some with "
                "--where.",
                option="group",
            )
        key = study.group.codes.astype(np.intp) * conditions
        if study.condition is not None:
            key += study.condition.codes
        used = np.bincount(key) > 0
        cell = (np.cumsum(used) - 1)[key]
        group, condition = np.divmod(np.flatnonzero(used), conditions)
        keys = {"group": labels_of(study.group, group)}
        if study.condition is not None:
            keys["condition"] = labels_of(study.condition, condition)
        examiner = cell if study.examiner is None else study.examiner.codes
        item = None if study.item is None else study.item.codes
        return cls(study, Layout.of_trials(examiner, item, cell), pl.DataFrame(keys))

    @cached_property
    def names(self) -> list[str]:
        """Each cell, as it is called in a sentence."""
        return [self.name(*row) for row in self.keys.rows()]

    def name(self, group: str, condition: str | None = None) -> str:
        if condition is None:
            return group
        return (
            named(condition, "condition") if self.study.group.labels == ("all",) else f"{group} ({condition})"
        )

    def where(self, marked: Bools) -> str:
        """The marked cells for a sentence, as " in experts and novices"; nothing if there is but one cell."""
        names = [named(name) for name, is_marked in zip(self.names, marked, strict=True) if is_marked]
        return f" in {listed(names)}" if len(self.names) > 1 else ""

    @cached_property
    def units(self) -> pl.DataFrame:
        """Each unit's `examiner` and cell."""
        examiner = self.study.examiner
        names = pl.lit(None, pl.String) if examiner is None else labels_of(examiner, self.layout.examiner)
        return self.keys[self.layout.cell].select(names.alias("examiner"), pl.all())

    @cached_property
    def factors(self) -> tuple[Factor, Factor]:
        """The group and the condition, which has one level if the study has none."""
        return self.study.group, self.study.condition or Factor(np.zeros(len(self.study), np.int8), ("",))

    @cached_property
    def levels(self) -> Ints:
        """(cells, 2): each cell's level of each factor."""
        group, condition = (factor.labels for factor in self.factors)
        return np.array([(group.index(a), condition.index((*b, "")[0])) for a, *b in self.keys.rows()])

    @cached_property
    def times(self) -> list[list[int] | None]:
        """For each factor that is time, its levels from the earliest to the latest."""
        found: list[list[int] | None] = []
        for role, factor in zip(("group", "condition"), self.factors, strict=True):
            changes = factor.codes[np.flatnonzero(np.diff(factor.codes, prepend=-1))]
            met = [factor.labels[code] for code in pl.Series(changes).unique(maintain_order=True)]
            order = time_order(met, str(self.study.reading.options.get(role, "")))
            found.append(None if order is None else [factor.labels.index(label) for label in order])
        return found

    def table(self, **columns: Any) -> pl.DataFrame:
        """A row for each cell. An array gives each its own value; anything else is the same for all."""
        return _with(self.keys, columns)

    def unit_table(self, **columns: Any) -> pl.DataFrame:
        return _with(self.units, columns)

    def stack(self, tables: list[pl.DataFrame]) -> pl.DataFrame:
        """Tables of cells as one, in which each cell's rows stand together."""
        return pl.concat(tables, how="diagonal_relaxed").sort(self.keys.columns, maintain_order=True)

    @cached_property
    def contrasts(self) -> tuple[pl.DataFrame, Floats]:
        """What each contrast compares, and its weights (contrasts, cells). Empty if there are too many."""
        place: dict[tuple[Any, ...], int] = {
            (*row, None)[:2]: index for index, row in enumerate(self.keys.rows())
        }
        groups, conditions = (sorted({key[part] for key in place}) for part in (0, 1))
        wanted: list[tuple[tuple[str, str, str, str | None], dict[tuple[str, Any], int]]] = [
            (("group", a, b, within), {(a, within): 1, (b, within): -1})
            for within in conditions
            for a, b in combinations(groups, 2)
        ]
        for x, y in combinations(conditions, 2):
            wanted += [(("condition", x, y, within), {(within, x): 1, (within, y): -1}) for within in groups]
            wanted += [
                (("interaction", a, b, f"{x} − {y}"), {(a, x): 1, (a, y): -1, (b, x): -1, (b, y): 1})
                for a, b in combinations(groups, 2)
            ]
        wanted.sort(key=lambda each: ("group", "condition", "interaction").index(each[0][0]))
        found = [(row, signs) for row, signs in wanted if signs.keys() <= place.keys()]
        found = found if len(found) <= MOST_CONTRASTS else []
        weights = np.zeros((len(found), len(place)))
        for index, (_, signs) in enumerate(found):
            weights[index, [place[key] for key in signs]] = list(signs.values())
        schema = dict.fromkeys(("contrast", "first", "second", "within"), pl.String)
        return pl.DataFrame([row for row, _ in found], schema=schema, orient="row"), weights


def _with(frame: pl.DataFrame, columns: dict[str, Any]) -> pl.DataFrame:
    return frame.with_columns(
        value.alias(name) if isinstance(value, pl.Series) else pl.lit(value).alias(name)
        for name, value in (
            (name, pl.Series(value) if isinstance(value, np.ndarray) else value)
            for name, value in columns.items()
        )
    )
