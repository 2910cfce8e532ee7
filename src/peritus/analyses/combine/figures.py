"""The forest plots of `combine`. Each has a panel for each error, and for each level of any other factor."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from peritus.analyses.combine.shown import Row, Shown, limit
from peritus.analyses.errors.headline import NAMES
from peritus.analyses.errors.view.counted import TREATMENT_ORDER, TREATMENTS, fraction
from peritus.analyses.errors.view.figures import rate_axis
from peritus.render import columns, marks
from peritus.render.labels import shorten
from peritus.render.style import COLOURS, INK, Look, key, look, panels

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_PANELS = 8
_TOGETHER = Look(INK, "D")
_BAND: dict[str, Any] = {"color": COLOURS[1], "alpha": 0.3, "linewidth": 8}
_LIMITS = ("estimate", "lower", "upper", "prediction_lower", "prediction_upper")

Panel = tuple[Row, pl.DataFrame]
"""The result that it is about, and its rows: each has a `label`, limits, and a `note` to stand beside it."""


def forest(shown: Shown, figure: Figure) -> None:
    note = pl.when(pl.col("left_out").is_null()).then(fraction()).otherwise(pl.lit("left out"))
    _draw(figure, [_by_study(shown, each.with_columns(note=note), row) for row, each, _ in shown.headlines()])


def without(shown: Shown, figure: Figure) -> None:
    parts = [_by_study(shown, _noted(others), row) for row, _, others in shown.headlines()]
    _draw(figure, parts, "Study left out")


def treatments(shown: Shown, figure: Figure) -> None:
    table = _noted(shown.table("combined").filter(strength="any")).sort(TREATMENT_ORDER)
    table = table.with_columns(label=pl.col("inconclusives").replace(TREATMENTS))
    parts = [(row, table.filter(within=row["within"], error=row["error"])) for row, *_ in shown.headlines()]
    _draw(figure, parts, "Inconclusives")


def _noted(results: pl.DataFrame) -> pl.DataFrame:
    return results.with_columns(note=columns.shown("estimate", limit))


def _by_study(shown: Shown, rows: pl.DataFrame, total: Row) -> Panel:
    """A row for every study, blank if it has none here, and then the total."""
    names = pl.DataFrame({"group": shown.design.factors[0].levels})
    rows = names.join(rows, "group", "left", maintain_order="left").with_columns(label="group")
    last = pl.DataFrame({name: [total[name]] for name in _LIMITS}, dict.fromkeys(_LIMITS, pl.Float64))
    return total, pl.concat([rows, _noted(last).with_columns(label=pl.lit("All together"))], how="diagonal")


def _draw(figure: Figure, parts: Sequence[Panel], rows_are: str = "") -> None:
    from matplotlib.lines import Line2D

    parts = parts[:MOST_PANELS]
    grid = panels(figure, len(parts), height=marks.forest_height(len(parts[0][1])) + 0.25, sharey=True)
    values = np.concatenate([rows.select("estimate", "upper").to_numpy().ravel() for _, rows in parts])
    least = float(10 ** np.floor(np.log10(max(values[values > 0].min(initial=0.1), 1e-6))))
    for axes, (result, rows) in zip(grid, parts, strict=True):
        _panel(axes, rows, least)
        within = f"\n{shorten(result['within'], 26)}" * bool(result["within"])
        axes.set_title(f"{NAMES[result['error']].capitalize()}s{within}")
    for axes in grid[::2]:
        axes.set_ylabel(rows_are)
    handles = [Line2D([], [], **_TOGETHER.line), Line2D([], [], solid_capstyle="butt", **_BAND)]
    key(figure, handles, ["The typical study", "The range for a new study"])


def _panel(axes: Axes, rows: pl.DataFrame, least: float) -> None:
    estimate, lower, upper, first, last = rows.select(_LIMITS).to_numpy().T
    together, named = np.isfinite(last), len(rows) <= marks.MOST_NAMED_ROWS
    looks = [_TOGETHER if each else look(0) for each in together]
    marks.forest(axes, rows["label"].to_list(), estimate, lower, upper, looks=looks)
    band = _BAND if named else dict(_BAND, linewidth=1.5)
    axes.hlines(np.flatnonzero(together), first[together], last[together], zorder=1, **band)
    rate_axis(axes, least, rows["note"].fill_null("").to_list())
