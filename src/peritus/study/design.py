"""A study's factors and covariates. The design owns the cells, their labels and what is compared.

A *cell* is one level of every factor. Factors and their levels are referred to by their places.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import combinations, product
from typing import Any

import numpy as np
import polars as pl

from peritus.arrays import Bools, Floats, Ints
from peritus.phrases import named

EVERYBODY = ("all",)
"""The levels of the group in a study that has none."""
_KEYS = ("group", "condition")


@dataclass(frozen=True, eq=False)
class Factor:
    """A column of identifiers: trial `t` has the label `labels[codes[t]]`. Every label is in use."""

    codes: Ints = field(repr=False)
    labels: tuple[str, ...]
    name: str = ""
    """Its column in the file."""
    in_time: tuple[str, ...] = ()
    """If it is time, its labels from the earliest to the latest."""

    def __len__(self) -> int:
        return len(self.labels)

    def select(self, keep: Bools | Ints) -> Factor:
        """The kept trials, without the labels that none of them has."""
        codes = self.codes[keep]
        used = np.bincount(codes, minlength=len(self)) > 0
        labels = tuple(label for label, is_used in zip(self.labels, used, strict=True) if is_used)
        return replace(self, codes=(np.cumsum(used, dtype=np.int32) - 1)[codes], labels=labels)


@dataclass(frozen=True)
class Variable:
    """A factor or a covariate."""

    name: str
    of_examiners: bool
    """Whether it is the same in all of an examiner's trials."""
    of_items: bool

    @property
    def varies(self) -> str:
        owners = ["examiners"] * self.of_examiners + ["items"] * self.of_items
        return f"between {' and '.join(owners)}" if owners else "within examiners and items"


@dataclass(frozen=True)
class DesignFactor(Variable):
    key: str
    """Its column in a result's tables: `group`, `condition`, and after those its own name."""
    levels: tuple[str, ...]
    in_time: tuple[int, ...]
    """If it is time, its levels from the earliest to the latest."""

    @property
    def in_order(self) -> list[int]:
        """Its levels along an axis: in time, or by size if they are numbers."""
        sizes = pl.Series(self.levels).cast(pl.Float64, strict=False)
        return list(self.in_time or (range(len(sizes)) if sizes.has_nulls() else sizes.arg_sort()))

    def named(self, level: int | str) -> str:
        """A level for a reader: "expert", but "session 2"."""
        return named(level if isinstance(level, str) else self.levels[level], self.name)


@dataclass(frozen=True)
class Term:
    """A difference between levels of one factor, or an interaction of several.

    It is averaged, with equal weights, over the factors that are neither compared nor held.
    """

    compared: Mapping[int, tuple[int, ...]]
    """For each factor, its levels. A difference is the first less the second."""
    held: Mapping[int, int] = field(default_factory=dict)

    def __hash__(self) -> int:
        return hash((tuple(self.compared.items()), frozenset(self.held.items())))

    @property
    def df(self) -> int:
        return math.prod(len(levels) - 1 for levels in self.compared.values())

    def pairs(self) -> Iterator[Term]:
        """Its parts that compare two levels of each factor."""
        for chosen in product(*(combinations(levels, 2) for levels in self.compared.values())):
            yield Term(dict(zip(self.compared, chosen, strict=True)), self.held)


@dataclass(frozen=True, eq=False, repr=False)
class Design:
    factors: tuple[DesignFactor, ...]
    covariates: tuple[Variable, ...]
    cells: Ints
    """(cells, factors): the levels of each cell that has trials, in sorted order."""

    def __repr__(self) -> str:
        said = " × ".join(f"{self.factors[at].name} ({len(self.factors[at].levels)})" for at in self.varying)
        return ", ".join([said or "one group", *(each.name for each in self.covariates)])

    @property
    def keys(self) -> list[str]:
        return [each.key for each in self.factors]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(each.levels) for each in self.factors)

    @property
    def varying(self) -> list[int]:
        return [at for at, levels in enumerate(self.shape) if levels > 1]

    @property
    def naming(self) -> tuple[DesignFactor, ...]:
        """The factors that say which cell is which: all, but for a group that holds everybody."""
        return self.factors[1:] if self.factors[1:] and self.factors[0].levels == EVERYBODY else self.factors

    @cached_property
    def table(self) -> pl.DataFrame:
        """A row for each cell, and a column for each factor."""
        pairs = zip(self.factors, self.cells.T, strict=True)
        return pl.DataFrame(
            pl.Series(each.key, each.levels, pl.String).gather(codes) for each, codes in pairs
        )

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """Each cell in the file's own words, for programs: "expert (2)"."""
        return tuple(written(row) for row in self.table.select(each.key for each in self.naming).rows())

    @cached_property
    def names(self) -> list[str]:
        """Each cell for a reader: "expert (session 2)"."""
        return [self.name(row) for row in self.table.iter_rows(named=True)]

    def name(self, row: Mapping[str, Any]) -> str:
        """The cell of a table's row, or as much of it as the row gives."""
        parts = [each.named(row[each.key]) for each in self.naming if row.get(each.key) is not None]
        return written(parts) if parts else row[_KEYS[0]]

    def names_in(self, table: pl.DataFrame) -> pl.Series:
        """The cell of each row of a table."""
        cells = table.select(key for key in self.keys if key in table.columns)
        distinct = cells.unique()
        names = pl.Series("", [self.name(row) for row in distinct.iter_rows(named=True)], pl.String)
        found = cells.join(
            distinct.with_columns(names), cells.columns, nulls_equal=True, maintain_order="left"
        )
        return found[""]

    def with_own_keys(self, taken: Collection[str]) -> Design:
        """With each factor after the second keyed by its own name, unless a table has such a column."""
        own = (
            each if each.name in (*taken, *_KEYS) else replace(each, key=each.name)
            for each in self.factors[2:]
        )
        return replace(self, factors=(*self.factors[:2], *own))

    def weights(self, term: Term) -> Floats | None:
        """(df, cells): the contrasts of cell means that make a term. None if it needs an empty cell."""
        parts: list[Any] = []
        for at, size in enumerate(self.shape):
            if at in term.compared:
                part = np.zeros((len(term.compared[at]) - 1, size))
                part[:, term.compared[at]] = helmert(len(term.compared[at]))
            else:
                part = np.eye(size)[[term.held[at]]] if at in term.held else np.full((1, size), 1 / size)
            parts.append(part)
        full = reduce(np.kron, parts)
        weights = full[:, np.ravel_multi_index(tuple(self.cells.T), self.shape)]
        return weights if np.count_nonzero(weights) == np.count_nonzero(full) else None

    def effects(self) -> Iterator[Term]:
        """The main effects, then the interactions of two factors, of three, and so on."""
        for size in range(1, len(self.varying) + 1):
            for chosen in combinations(self.varying, size):
                yield Term({at: tuple(range(self.shape[at])) for at in chosen})

    def simple_effects(self) -> Iterator[Term]:
        """Each effect, at each level of one other factor."""
        for term in self.effects():
            for at in (at for at in self.varying if at not in term.compared):
                yield from (Term(term.compared, {at: level}) for level in range(self.shape[at]))

    def contrasts(self) -> Iterator[Term]:
        """Each two cells that differ in one factor, then each four that cross two levels of two factors."""
        present = set(map(tuple, self.cells.tolist()))
        for term in (term for term in self.effects() if len(term.compared) <= 2):
            others = [at for at in self.varying if at not in term.compared]
            places = sorted({tuple(cell[at] for at in others) for cell in present})
            pairs = sorted(term.pairs(), key=lambda pair: list(pair.compared.values())[::-1])
            grid = [(pair, place) for place in places for pair in pairs]
            if 0 not in term.compared:
                grid = list(product(pairs, places))
            for pair, place in grid:
                held = dict(zip(others, place, strict=True))
                levels = (pair.compared.get(at) or (held.get(at, 0),) for at in range(len(self.factors)))
                if present.issuperset(product(*levels)):
                    yield Term(pair.compared, held)

    def term_name(self, term: Term) -> str:
        return ":".join(self.factors[at].name for at in term.compared)


def written(levels: Sequence[str]) -> str:
    """A cell: "expert (upright, print)"."""
    return levels[0] + f" ({', '.join(levels[1:])})" * (len(levels) > 1)


def crossed(
    factors: Sequence[Factor], covariates: Mapping[str, Floats], examiner: Factor | None, item: Factor | None
) -> tuple[Design, Ints]:
    """The design of these trials, and each trial's cell."""
    cell, cells = factors[0].codes, np.arange(len(factors[0]))[:, None]
    for factor in factors[1:]:
        pair = cell.astype(np.intp) * len(factor) + factor.codes
        if len(cells) * len(factor) > len(pair):
            used, cell = np.unique(pair, return_inverse=True)
        else:
            is_used = np.bincount(pair) > 0
            used, cell = np.flatnonzero(is_used), (np.cumsum(is_used) - 1)[pair]
        cells = np.column_stack([cells[used // len(factor)], used % len(factor)])
    described = []
    for at, each in enumerate(factors):
        key = _KEYS[at] if at < len(_KEYS) else f"factor_{at + 1}"
        owners = [len(each) == 1 or _constant_within(each.codes, owner) for owner in (examiner, item)]
        in_time = tuple(each.labels.index(label) for label in each.in_time if label in each.labels)
        in_time = in_time if len(in_time) > 1 else ()
        described.append(DesignFactor(each.name or key, owners[0], owners[1], key, each.labels, in_time))
    numeric = tuple(
        Variable(name, _constant_within(values, examiner), _constant_within(values, item))
        for name, values in covariates.items()
    )
    return Design(tuple(described), numeric, cells), cell


def _constant_within(values: Ints | Floats, owner: Factor | None) -> bool:
    if owner is None:
        return False
    last = np.empty(len(owner), values.dtype)
    for part in (slice(10_000), slice(None)):  # Most that vary do so early.
        last[owner.codes[part]] = values[part]
        if not np.array_equal(last[owner.codes[part]], values[part], equal_nan=values.dtype.kind == "f"):
            return False
    return True


def helmert(levels: int) -> Floats:
    """Helmert's contrasts: each level against the mean of those before it, all as long as (1, −1)."""
    rows = np.tril(np.ones((levels - 1, levels))) - np.eye(levels - 1, levels, 1) * np.arange(levels)
    return rows * np.sqrt(2 / (rows**2).sum(axis=1, keepdims=True))
