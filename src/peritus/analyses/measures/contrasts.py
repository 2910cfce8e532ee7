"""The table of contrasts: each measured on like people, with who they were and what else could explain it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from itertools import compress
from typing import Any

import numpy as np
import polars as pl

from peritus.analyses.measures.pairing import Pairing, Sides
from peritus.analyses.measures.starts import Starts
from peritus.arrays import Bools, Floats, Ints
from peritus.inference.baseline import p_in_support, surviving
from peritus.inference.intervals import Contrast, holm
from peritus.inference.layout import Layout
from peritus.phrases import listed

Retest = Callable[[Layout, Ints], Callable[[str, Floats], Contrast]]
"""From a layout and its trials, to what gives a measure's contrasts for some weights on those alone."""

_MOST_NAMED = 50
_UNDEFINED = Contrast(*(np.array(np.nan) for _ in fields(Contrast)))
_COLUMNS: dict[str, Any] = {
    **dict.fromkeys(("estimate", "lower", "upper", "se", "df", "p", "p_adjusted"), pl.Float64),
    "paired": pl.Boolean,
    **dict.fromkeys(("examiners", "left_out"), pl.Int64),
    "missing": pl.String,
    **dict.fromkeys(("items", "common_items", "unanswered"), pl.Int64),
    **dict.fromkeys(("non_response_lower", "non_response_upper"), pl.Float64),
    **dict.fromkeys(("start", "differed_at_start"), pl.String),
    **dict.fromkeys((f"same_start_{each}" for each in ("estimate", "lower", "upper", "p")), pl.Float64),
    **dict.fromkeys((f"plain_{each}" for each in ("lower", "upper", "p")), pl.Float64),
}


@dataclass(frozen=True, eq=False)
class Measured:
    """One measure of the whole study."""

    contrasts: Contrast
    """Of the cells' means over everybody."""
    scores: Floats
    """Each unit's."""
    extremes: Floats | None = None
    """(2, units): the least and greatest score, had the unanswered trials been answered."""
    untested: Bools | None = None
    """The contrasts that get no interval or p value."""
    undefined: Bools | None = None
    """Those that get no estimate either."""


def contrasts_table(
    pairing: Pairing, measured: Mapping[str, Measured], retest: Retest, unanswered: Floats, level: float
) -> pl.DataFrame:
    """`unanswered` counts each unit's unanswered trials."""
    cells = pairing.cells
    rows: dict[str, list[dict[str, Any]]] = {measure: [] for measure in measured}
    if pairing.sides:
        rows = _RowMaker(pairing, measured, retest, unanswered, level).rows()
    described = cells.contrasts[0]
    tables = []
    for measure, found in rows.items():
        table = pl.DataFrame(found, schema=_COLUMNS)
        kinds, p = described["contrast"].to_numpy(), table["p"].to_numpy()
        adjusted = np.empty_like(p)
        for kind in set(kinds):
            adjusted[kinds == kind] = holm(p[kinds == kind])
        table = table.with_columns(p_adjusted=pl.Series(adjusted))
        tables.append(described.with_columns(measure=pl.lit(measure)).hstack(table))
    return pl.concat(tables)


class _RowMaker:
    def __init__(
        self,
        pairing: Pairing,
        measured: Mapping[str, Measured],
        retest: Retest,
        unanswered: Floats,
        level: float,
    ) -> None:
        self.pairing, self.measured, self.retest, self.level = pairing, measured, retest, level
        layout = pairing.cells.layout
        scores = {measure: pairing.spread(each.scores) for measure, each in measured.items()}
        self.defined = {measure: ~np.isnan(each) for measure, each in scores.items()}
        self.starts = Starts(pairing, scores, level)
        self.unanswered = layout.by_cell(unanswered)
        self.extremes = {
            measure: np.stack([pairing.spread(side) for side in each.extremes])
            for measure, each in measured.items()
            if each.extremes is not None
        }
        self.shown = None if layout.item is None else layout.by_item(pairing.counted).T > 0

    def rows(self) -> dict[str, list[dict[str, Any]]]:
        """Each measure's contrasts. Measures that are defined for the same people share the work on them."""
        alike: dict[bytes, list[str]] = {}
        for measure, defined in self.defined.items():
            alike.setdefault(defined.tobytes(), []).append(measure)
        rows: dict[str, list[dict[str, Any]]] = {measure: [] for measure in self.measured}
        for measures in alike.values():
            defined = self.defined[measures[0]]
            subsets = [(sides, sides.kept(defined)) for sides in self.pairing.sides]
            complete = [np.array_equal(kept, defined[sides.cells]) for sides, kept in subsets]
            again = [
                not whole and kept.any(axis=1).all()
                for whole, (_, kept) in zip(complete, subsets, strict=True)
            ]
            retested = self._retested(compress(subsets, again), measures)
            for index, (sides, kept) in enumerate(subsets):
                shown = None if self.shown is None else self.shown[sides.cells]
                found = {
                    each: _one(self.measured[each].contrasts if complete[index] else None, index)
                    for each in measures
                }
                if again[index]:
                    shown, found = next(retested)
                who = self._compared(sides, kept, shown)
                for measure in measures:
                    plain = _withheld(found[measure], self.measured[measure], index)
                    tested = self._tested(measure, sides, plain, complete[index])
                    rows[measure].append(who | tested | self._non_response(measure, sides, plain))
        return rows

    def _retested(
        self, subsets: Iterable[tuple[Sides, Bools]], measures: list[str]
    ) -> Iterator[tuple[Bools | None, dict[str, Contrast]]]:
        """For each contrast, on the kept people alone: which items each side answered, and each measure's."""
        for layout, trials, weights in self.pairing.among(subsets):
            test = self.retest(layout, trials)
            found = {measure: test(measure, weights) for measure in measures}
            shown = None if layout.item is None else layout.by_item(self.pairing.counted[trials]).T > 0
            for index, row in enumerate(weights):
                each = {measure: _one(found[measure], index) for measure in measures}
                yield None if shown is None else shown[row != 0], each

    def _compared(self, sides: Sides, kept: Bools, shown: Bools | None) -> dict[str, Any]:
        """Who was compared, on which items."""
        who: dict[str, Any] = {"paired": sides.paired}
        if shown is not None:
            who |= {"items": shown.any(axis=0).sum(), "common_items": shown.all(axis=0).sum()}
        if (examiner := self.pairing.cells.study.examiner) is not None:
            missing = np.flatnonzero(self.pairing.left_out(sides, kept))
            names = [examiner.labels[each] for each in missing]
            who |= {"examiners": kept.any(axis=0).sum(), "left_out": len(names)}
            who["missing"] = listed(names, _MOST_NAMED) or None
        return who

    def _tested(self, measure: str, sides: Sides, plain: Contrast, complete: bool) -> dict[str, Any]:
        gaps = self.starts.gaps(measure, sides, plain, complete=complete)
        adjusted = [gap.adjusted for gap in gaps if gap.adjusted is not None]
        row = _columns(surviving(plain, adjusted, self.level) if adjusted else plain)
        if gaps:
            gap = max(
                gaps,
                key=lambda each: -1 if each.adjusted is None else float(p_in_support(plain, each.adjusted)),
            )
            row |= {"start": gap.start, "differed_at_start": gap.between}
            if gap.adjusted is not None:
                row |= _columns(gap.adjusted, "same_start_") | _columns(plain, "plain_")
        return row

    def _non_response(self, measure: str, sides: Sides, plain: Contrast) -> dict[str, Any]:
        """The estimate's range over all answers that the unanswered trials could have had. Manski (1989)."""
        unanswered = self.unanswered[sides.cells].sum()
        if np.isnan(unanswered):
            return {}
        reach = [float(plain.estimate)]
        if unanswered and np.isfinite(plain.estimate):
            extremes = self.extremes[measure]
            kept = sides.kept(~np.isnan(extremes[0]))
            least, most = np.where(kept, extremes[:, sides.cells], 0.0).sum(axis=-1) / kept.sum(axis=-1)
            up = sides.weights > 0
            reach += [sides.weights @ np.where(up, least, most), sides.weights @ np.where(up, most, least)]
        return {
            "unanswered": round(unanswered),
            "non_response_lower": min(reach),
            "non_response_upper": max(reach),
        }


def _one(found: Contrast | None, index: int = 0) -> Contrast:
    return _UNDEFINED if found is None else Contrast(*(each[index] for each in vars(found).values()))


def _withheld(plain: Contrast, measured: Measured, index: int) -> Contrast:
    if measured.undefined is not None and measured.undefined[index]:
        return _UNDEFINED
    if measured.untested is not None and measured.untested[index]:
        return replace(_UNDEFINED, estimate=plain.estimate, se=plain.se, df=plain.df)
    return plain


def _columns(found: Contrast, prefix: str = "") -> dict[str, Any]:
    return {prefix + name: float(value) for name, value in vars(found).items()}
