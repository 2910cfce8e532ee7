"""The tables of differences: contrasts of cells, main effects and interactions, and simple effects."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
import polars as pl

from peritus.analyses.measures.common import Row
from peritus.analyses.measures.differences.pairing import Pairing, Sides
from peritus.analyses.measures.differences.testing import Measured, Retest, Tester
from peritus.arrays import Floats
from peritus.inference.comparing import FTest
from peritus.inference.intervals import holm
from peritus.study import Design, Term

_MOST_PAIRS = 500
_WHO: dict[str, Any] = {
    "paired": pl.Boolean,
    **dict.fromkeys(("examiners", "left_out"), pl.Int64),
    "missing": pl.String,
    **dict.fromkeys(("items", "common_items", "unanswered"), pl.Int64),
    **dict.fromkeys(("non_response_lower", "non_response_upper"), pl.Float64),
    **dict.fromkeys(("start", "differed_at_start"), pl.String),
    **dict.fromkeys((f"same_start_{each}" for each in ("estimate", "lower", "upper", "p")), pl.Float64),
    **dict.fromkeys((f"plain_{each}" for each in ("lower", "upper", "p")), pl.Float64),
}
_CONTRAST = dict.fromkeys(("estimate", "lower", "upper", "se", "df", "p", "p_adjusted"), pl.Float64) | _WHO
_TEST = ("statistic", "df1", "df2", "p", "p_adjusted", "estimate", "lower", "upper", "se", "standardised")
_EFFECT = dict.fromkeys(_TEST, pl.Float64) | _WHO | {"note": pl.String}
_NO_CELL = "It needs a combination of levels that has no trials."


def difference_tables(
    pairing: Pairing, measured: Mapping[str, Measured], retest: Retest, unanswered: Floats, level: float
) -> dict[str, pl.DataFrame]:
    """`unanswered` counts each unit's unanswered trials. A term in several tables is tested once."""
    cells, design = pairing.cells, pairing.cells.design
    effects, simple = list(design.effects()), list(design.simple_effects())
    rows: dict[str, dict[Term, Row]] = {measure: {} for measure in measured}
    if terms := [
        sides
        for term in dict.fromkeys([*cells.contrasts, *effects, *simple])
        if (sides := pairing.sides(term))
    ]:
        tester = Tester(pairing, measured, retest, unanswered, level)
        for measure, found in tester.rows(terms, measured).items():
            rows[measure] = {
                sides.term: _with_f(tester, measure, sides, row)
                for sides, row in zip(terms, found, strict=True)
            }

    def table(
        described: pl.DataFrame, terms: Sequence[Term], columns: dict[str, Any], family: Sequence[str]
    ) -> pl.DataFrame:
        """P values are adjusted over the terms of one family and measure."""
        parts, families = [], np.array(family)
        for measure, found in rows.items():
            part = pl.DataFrame([found.get(term, {"note": _NO_CELL}) for term in terms], schema=columns)
            p, adjusted = part["p"].to_numpy(), np.empty(len(terms))
            for each in set(family):
                adjusted[families == each] = holm(p[families == each])
            measures = pl.Series("measure", [measure] * len(terms), pl.String)
            parts.append(described.hstack([measures, *part.with_columns(p_adjusted=adjusted)]))
        return pl.concat(parts)

    of_simple = _described(design, simple)
    return {
        "contrasts": table(
            cells.contrast_table, cells.contrasts, _CONTRAST, cells.contrast_table["contrast"].to_list()
        ),
        "effects": table(
            _described(design, effects).drop("factor", "level"), effects, _EFFECT, [""] * len(effects)
        ),
        "simple_effects": table(of_simple, simple, _EFFECT, of_simple["term"].to_list()),
    }


def _described(design: Design, terms: Sequence[Term]) -> pl.DataFrame:
    """Each term's name, the level at which it is taken, and with one degree of freedom what it subtracts."""
    rows = []
    for term in terms:
        held = [
            (design.factors[at].name, design.factors[at].levels[level]) for at, level in term.held.items()
        ]
        pairs = [
            " − ".join(design.factors[at].levels[each] for each in levels)
            for at, levels in term.compared.items()
        ]
        difference = pairs[0] if len(pairs) == 1 else " × ".join(f"({pair})" for pair in pairs)
        rows.append(
            (
                design.term_name(term),
                *(held[0] if held else (None, None)),
                difference if term.df == 1 else None,
            )
        )
    return pl.DataFrame(
        rows, dict.fromkeys(("term", "factor", "level", "difference"), pl.String), orient="row"
    )


def _with_f(tester: Tester, measure: str, sides: Sides, row: Row) -> Row:
    """With one degree of freedom, F is that of the contrast's p value, so that test and interval agree."""
    if np.isnan(p := row.get("p", np.nan)):
        return row
    if sides.term.df == 1:
        test = FTest.of_p(np.array(p), np.array(1.0), np.array(row["df"]))
    elif (checked := _p_after_starts(tester, measure, sides, row)) > p:
        test, row = (
            FTest.of_p(np.array(checked), np.array(row["df1"]), np.array(row["df2"])),
            row | {"plain_p": p},
        )
    else:
        return row
    return row | {name: float(value) for name, value in vars(test).items()}


def _p_after_starts(tester: Tester, measure: str, sides: Sides, row: Row) -> float:
    """Where a difference at the start could explain part of a term, one of its parts must stand by itself."""
    if row["p"] >= max(0.1, 1 - tester.level) or not (row.get("left_out") or tester.starts.are_ordered):
        return 0.0
    pairs = [each for pair in islice(sides.term.pairs(), _MOST_PAIRS) if (each := tester.pairing.sides(pair))]
    parts = tester.rows(pairs, [measure])[measure]
    if not any(each.get("plain_p", 1) < each["p"] for each in parts):
        return 0.0
    return float(np.nanmin(holm(np.array([each["p"] for each in parts]))))
