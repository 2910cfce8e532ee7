"""APA style writes no zero before the point of a statistic that cannot pass 1: p = .021, an AUC of .835.

No digit changes. A number whose statistic is not named keeps its zero, as does one in a user's label.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import polars as pl

from peritus.render.grid import Grid
from peritus.render.printable import printable
from peritus.result import Result

_BOUNDED = r"\b(?:AUCs?\b|A′|ICC\b|[Rr]eliability\b|[Cc]orrelations?\b|(?<=, )A(?= (?:from )?\d))"
_UNBOUNDED = r"\b(?:d′|dₐ|F\b|(?:SD|Cllr|[Cc]riterion|[Ss]lope|[Rr]atio|[Ee]rror|[Tt]ime|Bayes factor)s?\b)"
_ZERO = r"(?<![^\s(−])(?<!\bat )0(?=\.\d+(?![\d%]|\.\d| (?:SD|pp|point|time)))"
_P_HEADINGS = ("p", "Adjusted p")
_OF_THE_TITLE = ("Difference", "Estimate", "If all answered")
"""Columns that, like those of intervals, hold the statistic that their table's title names."""
_LABEL_COLUMNS = ("examiner", "item", "round", "algorithm", "group")


class LeadingZeros:
    def __init__(self, labels: Iterable[str] = ()) -> None:
        at_risk = sorted({printable(each) for each in labels if re.search(_ZERO, each)}, key=len)
        kept = "".join(rf"|(?<!\w){re.escape(each)}(?!\w)" for each in reversed(at_risk))
        self._tokens = re.compile(
            rf'"[^"]*"|`[^`]*`{kept}|(?P<p>\bp [=<>] )0(?=\.\d)'
            rf"|(?P<bounded>{_BOUNDED})|(?P<unbounded>{_UNBOUNDED})|(?P<zero>{_ZERO})"
        )

    def in_text(self, text: str, *, bounded: bool | None = None) -> str:
        """A number is of the statistic that was last named, or else of the first."""
        if bounded is None:
            bounded = bool(self._is_bounded(text))

        def written(token: re.Match[str]) -> str:
            nonlocal bounded
            if token.lastgroup in ("bounded", "unbounded"):
                bounded = token.lastgroup == "bounded"
            return token["p"] or ("" if token["zero"] and bounded else token[0])

        return self._tokens.sub(written, text)

    def in_table(self, grid: Grid) -> Grid:
        """A number is of the statistic that its heading names, or else its row's measure, or the title."""
        measure = grid.headings.index("Measure") if "Measure" in grid.headings else None
        named = [each in _P_HEADINGS or self._is_bounded(each) for each in grid.headings]

        def written(row: tuple[str, ...], at: int) -> str:
            heading, bounded = grid.headings[at], named[at]
            if bounded is None and measure is not None:
                bounded = row[measure] == "A" or self._is_bounded(row[measure])
            elif bounded is None and (heading in _OF_THE_TITLE or heading.endswith("% interval")):
                bounded = self._is_bounded(grid.title)
            elif bounded is None:
                bounded = heading == "A"
            return self.in_text(row[at], bounded=True) if bounded and grid.flush_right[at] else row[at]

        return replace(grid, rows=[tuple(written(row, at) for at in range(len(row))) for row in grid.rows])

    def _is_bounded(self, text: str) -> bool | None:
        """Of the first statistic that a text names."""
        kinds = (token.lastgroup for token in self._tokens.finditer(text))
        return next((kind == "bounded" for kind in kinds if kind in ("bounded", "unbounded")), None)


def labels_in(result: Result) -> Iterator[str]:
    """The user's own words that a sentence or a table may hold."""
    for part in (result, *result.parts):
        for factor in part.design.factors if part.design else ():
            yield from (factor.name, *factor.levels)
        for table in part.tables.values():
            for name in _LABEL_COLUMNS:
                if table.schema.get(name) in (pl.String, pl.Enum):
                    yield from table[name].drop_nulls().unique()
