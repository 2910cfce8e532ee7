"""Each algorithm against each cell's examiners, on the trials that both scored; and against each other."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from peritus.analyses.cells import Cells, columns_of
from peritus.analyses.measures.algorithms.alone import pairs_of
from peritus.analyses.measures.common import MOST_NAMED, Row
from peritus.arrays import Floats, Ints
from peritus.comparison.counts import ratio
from peritus.comparison.inconclusives import Treated, Treatment, treat
from peritus.comparison.matched import at_false_positive_rate, identification_rates
from peritus.comparison.versus import examiners_less_system, pooled_difference, steps_of
from peritus.inference.intervals import Contrast, Interval, holm, independent_contrast
from peritus.inference.layout import totals
from peritus.phrases import listed
from peritus.study import ComparisonStudy
from peritus.study.design import written

_TEST = ("estimate", "lower", "upper", "se", "df", "p")
_DIFFERENCES: dict[str, Any] = {
    **dict.fromkeys(("examiners_auc", "algorithm_auc", *_TEST), pl.Float64),
    "pooled": pl.Boolean,
    **dict.fromkeys(("examiners", "items", "left_out"), pl.Int64),
    "missing": pl.String,
}
_RATES = ("false_positive", "examiners_missed", "algorithm_missed", "difference")
_ERRORS: dict[str, Any] = {
    **{name + end: pl.Float64 for name in _RATES for end in ("", "_lower", "_upper")},
    **dict.fromkeys(("examiners_inconclusive", "missed_with_none", "bound_with_none"), pl.Float64),
    "different_items": pl.Int64,
}


def tables(
    study: ComparisonStudy, cells: Cells, treatment: Treatment, level: float
) -> dict[str, pl.DataFrame]:
    """AUC follows the treatment of inconclusives. Errors are those of the conclusions as reported."""
    scored, reported = treat(study, treatment), treat(study, "half")
    weights = np.broadcast_to(study.weights, len(study))
    codes = study.cell.codes
    by_cell = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
    parts: dict[str, list[pl.DataFrame]] = {
        "algorithm_differences": [],
        "algorithm_errors": [],
        "algorithm_points": [],
    }
    for name, scores in study.algorithms.items():
        given, step, named = (
            ~np.isnan(scores) & (weights != 0),
            steps_of(scores),
            pl.lit(name).alias("algorithm"),
        )
        rows: dict[str, list[Row]] = {"algorithm_differences": [], "algorithm_errors": []}
        for trials in by_cell:
            for key, treated, row in zip(rows, (scored, reported), (_difference, _errors), strict=True):
                both = trials[(given[trials] & treated.scored[trials])]
                usable = 0 < study.same[both].sum() < len(both) and np.isfinite(weights[both]).all()
                rows[key].append(
                    row(study, both, treated, step[both], weights[both], level) if usable else {}
                )
        for key, schema in zip(rows, (_DIFFERENCES, _ERRORS), strict=True):
            parts[key].append(cells.keys.select(named, pl.all()).hstack(pl.DataFrame(rows[key], schema)))
        points = _points(study, cells, reported, np.where(given & reported.scored, weights, 0.0))
        parts["algorithm_points"].append(points.select(named, pl.all()))
    return {key: pl.concat(each).fill_nan(None) for key, each in parts.items()}


def _difference(
    study: ComparisonStudy, trials: Ints, treated: Treated, step: Ints, counted: Floats, level: float
) -> Row:
    """Of the examiners' mean where two or more have an AUC, and otherwise of the pooled trials."""
    assert study.item is not None
    item, same, steps = study.item.codes[trials], study.same[trials], (treated.response[trials], step)
    row: Row = {"pooled": True, "items": len(np.unique(item))}
    if study.examiner is None:
        return row | _tested(*pooled_difference(None, item, same, steps, counted, level))
    examiner = study.examiner.codes[trials]
    seen = np.bincount(2 * examiner + same, minlength=2 * len(study.examiner)).reshape(-1, 2) > 0
    present, with_both = seen[:, 0] | seen[:, 1], seen[:, 0] & seen[:, 1]
    if with_both.sum() < 2:
        row["examiners"] = int(present.sum())
        return row | _tested(*pooled_difference(examiner, item, same, steps, counted, level))
    in_cell = np.unique(study.examiner.codes[study.cell.codes == study.cell.codes[trials[0]]])
    missing = [study.examiner.labels[code] for code in in_cell[~with_both[in_cell]]]
    return {
        "pooled": False,
        "items": len(np.unique(item[with_both[examiner]])),
        "examiners": int(with_both.sum()),
        "left_out": len(missing),
        "missing": listed(missing, MOST_NAMED) or None,
    } | _tested(*examiners_less_system(examiner, item, same, steps, counted, level))


def _tested(areas: Floats, contrast: Contrast) -> Row:
    numbers = {name: float(getattr(contrast, name)[0]) for name in _TEST}
    return {"examiners_auc": float(areas[0]), "algorithm_auc": float(areas[1])} | numbers


def _errors(
    study: ComparisonStudy, trials: Ints, treated: Treated, step: Ints, counted: Floats, level: float
) -> Row:
    assert study.item is not None
    item, same = study.item.codes[trials], study.same[trials]
    examiner = None if study.examiner is None else study.examiner.codes[trials]
    side = np.take(treated.sides, treated.response[trials])
    false_positive, missed = identification_rates(examiner, item, same, side > 0, counted, level)
    matched = at_false_positive_rate(item, same, step, counted, false_positive, level)
    both = Interval(
        *(np.array(pair) for pair in zip(vars(missed).values(), vars(matched.missed).values(), strict=True))
    )
    difference = independent_contrast(both, np.array([[1.0, -1.0]]), level)
    row: Row = {}
    for name, interval in zip(_RATES, (false_positive, missed, matched.missed, difference), strict=True):
        row |= {column: np.asarray(value).item() for column, value in columns_of(interval, name).items()}
    return row | {
        "examiners_inconclusive": float(np.average(side[same] == 0, weights=counted[same])),
        "missed_with_none": matched.missed_with_none,
        "bound_with_none": matched.bound_with_none,
        "different_items": len(np.unique(item[~same])),
    }


def _points(study: ComparisonStudy, cells: Cells, reported: Treated, counted: Floats) -> pl.DataFrame:
    """Each examiner's rates of identification."""
    place, size = 2 * cells.layout.unit + study.same, 2 * cells.layout.units
    identified = np.take(reported.sides, reported.response) > 0
    rates = ratio(totals(counted * identified, place, size), totals(counted, place, size))
    table = cells.unit_table(false_alarm_rate=rates[::2], hit_rate=rates[1::2]).drop_nans()
    return table.clear() if study.examiner is None else table


def contrasts(study: ComparisonStudy, differences: pl.DataFrame, level: float) -> pl.DataFrame:
    """Rows for `contrasts`. They are a family of their own, so the examiners' adjusted p values stand."""
    others = [
        written(row) if row else None for row in (each[1:] for each in differences[study.design.keys].rows())
    ]
    rows = differences.select(
        *_TEST,
        "examiners",
        "items",
        "left_out",
        "missing",
        first="group",
        second="algorithm",
        within=pl.Series(others, dtype=pl.String),
    )
    schema = {name: rows.schema[name] for name in (*_TEST, "items", "first", "second")}
    rows = pl.concat([rows, pl.DataFrame(list(_between(study, level)), schema)], how="diagonal").fill_nan(
        None
    )
    return rows.with_columns(
        contrast=pl.lit("group"),
        measure=pl.lit("auc"),
        p_adjusted=holm(rows["p"].to_numpy()),
        paired=False,
        common_items="items",
    )


def _between(study: ComparisonStudy, level: float) -> Iterator[Row]:
    assert study.item is not None
    for names in combinations(study.algorithms, 2):
        pairs = pairs_of(study, *names)
        item, same = study.item.codes[pairs], study.same[pairs]
        row: Row = {"first": names[0], "second": names[1], "items": len(np.unique(item))}
        if 0 < same.sum() < len(same):
            steps = [steps_of(study.algorithms[name][pairs]) for name in names]
            row |= _tested(*pooled_difference(None, item, same, steps, np.ones(len(pairs)), level))
        yield row
