"""The one figure on a report's first page. Its size and its words are bounded, whatever the study."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from peritus.analyses.errors.headline import NAMES, rate_seen
from peritus.analyses.errors.view.counted import TREATMENTS, Counted
from peritus.analyses.errors.view.figures import note_rows
from peritus.analyses.measures.view.scored import CELL, Scored
from peritus.analyses.report import COURT, LABORATORY, RESEARCHER
from peritus.analyses.report.people import LIMITS, group_scores, judged
from peritus.analyses.track.view import STANDINGS
from peritus.phrases import percent
from peritus.render import marks
from peritus.render.labels import shorten_all
from peritus.render.style import as_percent, legend, look, looks_of, panels
from peritus.render.view import Plot
from peritus.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_NAMED = 24
MOST_CLOUDS = 8
MOST_LABEL_WORDS = 36
MOST_TICKS = 6
Parts = Mapping[str, Result]


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    panels: Mapping[str, pl.DataFrame]
    """By axis name. Each has the same `label`s, with `LIMITS`, and perhaps a `verdict` or `note`."""
    is_share: bool
    repeats: Sequence[str]
    """The report's figures that would show the same again."""
    references: Sequence[float] = ()
    from_zero: bool = False
    scores: Mapping[str, pl.Series] = field(default_factory=dict)
    """The examiners' own, by label."""

    @cached_property
    def labels(self) -> list[str]:
        """Blank where there is no room for them."""
        labels = shorten_all(next(iter(self.panels.values()))["label"])
        fit = len(labels) <= MOST_NAMED and len(" ".join(labels).split()) <= MOST_LABEL_WORDS
        return labels if fit else [""] * len(labels)

    @property
    def is_unnamed(self) -> bool:
        return len(self.labels) > 1 and not any(self.labels)

    @property
    def verdicts(self) -> list[str]:
        rows = next(iter(self.panels.values()))
        return [each for each in STANDINGS if "verdict" in rows.columns and each in set(rows["verdict"])]

    @property
    def plot(self) -> Plot:
        return Plot(
            "answers", self.title, self.caption + " Tables name the rows." * self.is_unnamed, self._draw
        )

    @property
    def words(self) -> int:
        text = [self.title, self.plot.caption, *self.panels, *self.labels, *self.verdicts]
        text += [note for rows in self.panels.values() for note in rows.get_column("note", default=())]
        return len(" ".join(text).split()) + MOST_TICKS * len(self.panels)

    def _draw(self, figure: Figure) -> None:
        rows, named = len(self.labels), self.labels * any(self.labels)
        height = min(0.9 + rows * (0.5 if self.scores else 0.25), 3.3)
        grid = panels(figure, len(self.panels), height=height, sharey=True)
        for axes, (name, table) in zip(grid, self.panels.items(), strict=True):
            self._draw_rows(axes, table)
            axes.set_yticks(range(len(named)), named)
            if "note" in table.columns:
                note_rows(axes, table["note"].to_list())
            for value in self.references:
                marks.reference_line(axes, value)
            if self.from_zero:
                axes.set_xlim(left=-0.02 * axes.get_xlim()[1])
            axes.set_xlabel(name)
            axes.locator_params(axis="x", nbins=MOST_TICKS - 1, steps=[1, 2, 2.5, 5, 10])
            if self.is_share:
                as_percent(axes.xaxis)
        legend(figure, {each: STANDINGS[each] for each in self.verdicts}, lines=False)

    def _draw_rows(self, axes: Axes, table: pl.DataFrame) -> None:
        if self.scores:
            limits = {label: rest for label, *rest in table["label", *LIMITS].rows()}
            marks.raincloud(axes, self.scores, limits, looks=looks_of(self.scores))
            return
        looks = [STANDINGS.get(each, look(0)) for each in table["verdict"]] if self.verdicts else None
        marks.forest(axes, self.labels, *(table[each] for each in LIMITS), looks=looks)


def chart_of(report: Result) -> Chart | None:
    """The reader's own, or else the first that the report's analyses can give."""
    parts = {part.analysis: part for part in report.parts}
    own = {RESEARCHER: _groups, LABORATORY: _people, COURT: _error_rates}[report.options["audience"]]
    level = f"{100 * report.options['level']:g}%"
    charts = (make(parts, level) for make in (own, _groups, _error_rates, _people, _disagreements))
    return next(filter(None, charts), None)


def _groups(parts: Parts, level: str) -> Chart | None:
    if "measures" not in parts or (rows := group_scores(scored := Scored(parts["measures"]))).is_empty():
        return None
    measure, scores = scored.measure(scored.headline), {}
    rows = rows.with_columns(label=CELL if len(scored.cells) > 1 else pl.lit(""))
    own = scored["examiners"].partition_by(CELL, as_dict=True)
    caption = f"Bars are {level} intervals."
    if len(rows) <= MOST_CLOUDS and own and scored.own_headline == scored.headline:
        scores = {label: own[cell,][measure.key] for cell, label in rows[CELL, "label"].rows()}
        caption = f"Small marks are examiners; bars are {level} intervals of the means."
    return Chart(
        measure.name + " by group" * (len(scored.cells) > 1),
        caption,
        {measure.name: rows},
        measure.is_share,
        repeats=["raincloud"],
        scores=scores,
    )


def _people(parts: Parts, level: str) -> Chart | None:
    if (people := judged(parts)) is None or (rows := people.rows.drop_nulls("estimate")).is_empty():
        return None
    measure, mark, now = people.measure, people.mark, "track" in parts
    # An interval that is open at one end runs past all the others.
    ends = pl.concat_list(*LIMITS).explode()
    rows = rows.with_columns(pl.col("lower").fill_null(ends.min()), pl.col("upper").fill_null(ends.max()))
    rows = rows.sort("estimate", descending=measure.lower_is_better, maintain_order=True)
    named_elsewhere = MOST_NAMED < len(rows) <= marks.MOST_NAMED_ROWS
    return Chart(
        "Where each examiner stands" + " now" * now,
        f"Bars are {level} intervals." + " The dashed line is the mark." * bool(mark),
        {measure.name + ", on a usual test" * now: rows},
        measure.is_share,
        repeats=[] if named_elsewhere else ["track_standings", "examiners"],
        references=mark.limits if mark else (),
    )


def _error_rates(parts: Parts, level: str) -> Chart | None:
    if "errors" not in parts:
        return None
    counts = Counted(parts["errors"])
    rates = counts.table("rates").filter(strength="any")
    rates = rates.with_columns(lower="estimate", upper=pl.coalesce("upper", "upper_binomial"))
    if rates["estimate"].is_null().all():
        return None
    title, caption = "Error rates", f"Each line runs from the rate seen to its {level} upper bound."
    if counts.cells == 1 and counts.has_inconclusives:
        title += ", by how inconclusives are counted"
        ways = ("dropped", "correct", "error")
        rates = pl.concat(
            rates.filter(inconclusives=way).with_columns(label=pl.lit(TREATMENTS[way])) for way in ways
        )
    else:
        title += ", with inconclusives left out" * counts.has_inconclusives
        rates = rates.filter(inconclusives="dropped").with_columns(
            label="cell" if counts.cells > 1 else pl.lit("")
        )
    if counts.cells == 1:
        # A rare error and its bound are one dot on an axis that must hold the rate with inconclusives.
        notes = [
            "" if rate is None else f"{rate_seen(rate)} ({percent(upper)})"
            for rate, upper in rates["estimate", "upper"].rows()
        ]
        rates = rates.with_columns(note=pl.Series(notes))
        caption = f"Lines run from the rate seen to its {level} upper bound (bracketed)."
    drawn = {f"{name.capitalize()}s": rates.filter(error=error) for error, name in NAMES.items()}
    repeats = ["errors_forest" if counts.cells > 1 else "errors_rates"]
    return Chart(title, caption, drawn, is_share=True, repeats=repeats, from_zero=True)


def _disagreements(parts: Parts, level: str) -> Chart | None:
    if "teams" not in parts or (people := parts["teams"].tables["examiners"]).is_empty():
        return None
    rows = people.sort("estimate", descending=True, maintain_order=True).select(*LIMITS, label="examiner")
    return Chart(
        "Disagreement, by examiner",
        f"Bars are {level} intervals.",
        {"How often a colleague disagreed": rows},
        is_share=True,
        repeats=["teams_examiners"],
        from_zero=True,
    )
