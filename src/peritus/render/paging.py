"""How much paper a page's parts take, in millimetres, without drawing them. Each estimate errs high.

The sizes follow the print rules of `page.css` and `report.css`, for the width of A4 and the height of Letter.
"""

import math
from collections.abc import Iterable

from peritus.render.columns import column_text, holds_numbers
from peritus.render.labels import width_of
from peritus.render.view import Plot, Table

PAGE = 245
HEADING = 20
TALLEST_FIGURE = 140
"""A report's body shrinks any that is taller."""
_LINE, _ROW = 4.8, 4.9
_ACROSS, _IN_A_CELL = 85, 24
"""Characters in a line of text, and in a line of a cell that wraps."""


def of_text(text: str) -> float:
    return 1.5 + _LINE * math.ceil(width_of(text) / _ACROSS)


def of_caution(text: str) -> float:
    return 6 + of_text(text)


def height_of(content: str | Plot | Table) -> float:
    if isinstance(content, str):
        return of_text(content)
    around = 10 + of_text(content.title) + of_text(content.caption)
    if isinstance(content, Plot):
        return around + TALLEST_FIGURE
    rows = content.rows()[: content.first_rows]
    wrapping = [column_text(column) for column in rows if not holds_numbers(column)] or [[""] * len(rows)]
    lines = sum(
        max(1, math.ceil(max(map(width_of, cells)) / _IN_A_CELL)) for cells in zip(*wrapping, strict=True)
    )
    return around + _ROW * (lines + max(2, max(map(width_of, rows.columns)) // 10))


def pages(heights: Iterable[float]) -> int:
    """If nothing that could fit on a page is ever split."""
    count, used = 1, 0.0
    for height in heights:
        if used and used + height > PAGE:
            count, used = count + 1, 0.0
        more, used = divmod(used + height, PAGE)
        count += int(more)
    return count
