"""What to show of `track`: each person over time, where each stands, their errors, and the rounds."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from peritus.analyses.bank.view import bank_blocks
from peritus.analyses.measure_list import measure
from peritus.analyses.track.tables import DECLINED, IMPROVED, LARGE_ERROR, NONE_SHOWN
from peritus.analyses.verdicts.marks import PassMark, read_mark
from peritus.analyses.verdicts.wording import FALLS_SHORT, VERDICTS
from peritus.render import marks
from peritus.render.columns import out_of, shown, with_interval
from peritus.render.labels import shorten_all
from peritus.render.style import GUIDE, INK, MUTED, as_percent, key, legend, look, panels
from peritus.render.view import Plot, Table, View
from peritus.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

MOST_CHARTS = 24
STANDINGS = dict(zip(VERDICTS, map(look, (1, 3, 4, 0)), strict=True))


class Followed:
    """A result of `track`, for its pages and figures."""

    def __init__(self, result: Result) -> None:
        self.result, self.tables, given = result, result.tables, result.options["pass_mark"]
        self.measure = measure(result.options["pass_measure"], result.scale)
        self.mark = None if given is None else read_mark(given, self.measure)[1]
        self.interval = f"{100 * result.options['level']:g}% interval"
        self.rounds: list[str] = self.tables["rounds"]["round"].to_list()

    @property
    def pass_mark(self) -> PassMark | None:
        limits = (None, self.mark) if self.measure.lower_is_better else (self.mark, None)
        return None if self.mark is None else PassMark(self.measure, *limits)

    @cached_property
    def people(self) -> pl.DataFrame:
        """Those who most need attention first, and those who have left last."""
        urgent = pl.col("standing").eq_missing(FALLS_SHORT) | (pl.col("change") == DECLINED)
        order = [~pl.col("current"), ~urgent, "estimate"]
        descending = [False, False, self.measure.lower_is_better]
        return self.tables["examiners"].sort(order, descending=descending, maintain_order=True)

    def label(self, axis: Axis) -> None:
        if self.measure.is_share:
            as_percent(axis)

    def name_rounds(self, axes: Axes, most: int, longest_slanted: int = 14) -> None:
        """A long name that slants would reach into the next panel."""
        places = range(len(self.rounds) - 1, -1, -math.ceil(len(self.rounds) / most))[::-1]
        short = [re.sub(r"^(\d{4}-\d\d-\d\d) .*", r"\1", name) for name in self.rounds]
        names = shorten_all(((self.rounds, short)[short.count(short[at]) == 1][at] for at in places), 14)
        angle, side = (45, "top") if max(map(len, names)) <= longest_slanted else (90, "center")
        axes.set_xticks(places, names, rotation=angle, ha="right", va=side, rotation_mode="anchor", size=7)
        axes.set_xlim(-0.4, len(self.rounds) - 0.6)


def view(result: Result) -> View:
    followed = Followed(result)
    bank = bank_blocks(result.tables["items"], followed.measure, result.options["level"])
    return View("Examiners over the rounds", [*_people(followed), *_rounds(followed), *bank])


def _people(followed: Followed) -> Iterator[Plot | Table]:
    people, name, form = followed.people, followed.measure.name, followed.measure.form
    usual = "on a test of the laboratory's usual difficulty"
    mark = " The dashed line is the pass mark." * (followed.mark is not None)
    if len(followed.rounds) > 1:
        some = f" Only the {MOST_CHARTS} who most need attention are drawn." * (len(people) > MOST_CHARTS)
        caption = (
            f"Each round's score as it would have been {usual}, with its {followed.interval}.{mark}{some}"
        )
        yield Plot("history", "Each examiner over the rounds", caption, partial(_history, followed))
    some = f" Only the {marks.MOST_NAMED_ROWS} who most need attention are drawn." * (
        len(people) > marks.MOST_NAMED_ROWS
    )
    meaning = f"{name} now, {usual}, with its {followed.interval}. Recent rounds count most."
    yield Plot(
        "standings", "Where each examiner stands now", meaning + mark + some, partial(_standings, followed)
    )
    columns = [
        pl.col("examiner").alias("Examiner"),
        *[pl.col("standing").alias("Standing")] * (followed.mark is not None),
        with_interval(form=form).alias(f"{name} now"),
        pl.concat_str("change", " since " + pl.col("since"), ignore_nulls=True).alias("Change"),
        pl.col("rounds").alias("Rounds"),
        pl.col("last_round").alias("Last round"),
        pl.col("errors").alias("Errors"),
    ]
    yield Table("Standings", meaning, lambda: people.select(columns), headline=True)
    said = [pl.col("examiner").alias("Examiner"), pl.col("statement").alias("Statement")]
    yield Table("What to tell each examiner", "None of these names anyone else.", lambda: people.select(said))
    history = [
        *_headed("examiner", "round", "trials", "errors"),
        shown("score", form).alias("As scored"),
        with_interval(form=form).alias("At the usual difficulty"),
    ]
    yield Table("Each round of each examiner", f"{name}.", lambda: followed.tables["history"].select(history))
    errors = followed.tables["errors"]
    what = (
        f"Estimates off by over {LARGE_ERROR} times the mean error."
        if errors["error"].dtype.is_numeric()
        else "An inconclusive is no error."
    )
    listed = [
        *_headed("examiner", "round", "item", "truth", "response", "error"),
        out_of("colleagues_wrong", "colleagues").alias("Colleagues also wrong"),
    ]
    if len(errors):
        yield Table("Each examiner's errors", what, lambda: errors.select(listed))


def _rounds(followed: Followed) -> Iterator[Plot | Table]:
    form = followed.measure.form
    caption = "Everybody's mean in each round. A round's items may be harder or easier than usual."
    if followed.mark is not None:
        caption += (
            " The equivalent mark is what someone just at the pass mark would be expected to score on them."
        )
    if len(followed.rounds) > 1:
        yield Plot("rounds", "The laboratory in each round", caption, partial(_laboratory, followed))
    columns = [
        *_headed("round", "examiners", "items", "reused_items"),
        shown("score", form).alias(followed.measure.name),
        *[shown("equivalent_mark", form).alias("Equivalent mark")] * (followed.mark is not None),
    ]
    yield Table(
        "Rounds",
        caption,
        lambda: followed.tables["rounds"].select(columns),
        headline=len(followed.rounds) > 1,
    )


def _headed(*names: str) -> list[pl.Expr]:
    return [pl.col(name).alias(name.replace("_", " ").capitalize()) for name in names]


def _history(followed: Followed, figure: Figure) -> None:
    from matplotlib.lines import Line2D

    people, history = followed.people.head(MOST_CHARTS), followed.tables["history"]
    history = history.filter(pl.col("examiner").is_in(people["examiner"].implode()))
    history = history.with_columns(
        at=pl.col("round").replace_strict(followed.rounds, range(len(followed.rounds)))
    )
    grid = panels(figure, len(people), columns=4, height=1.45, sharex=True, sharey=True)
    colours, others = {DECLINED: look(1).colour, IMPROVED: look(2).colour}, {}
    names = shorten_all(people["examiner"], 20)
    for axes, person, name in zip(grid, people.iter_rows(named=True), names, strict=True):
        own, colour = (
            history.filter(examiner=person["examiner"]),
            colours.get(person["change"], look(0).colour),
        )
        axes.vlines(
            own["at"],
            own["lower"],
            own["upper"],
            color=colour,
            alpha=0.3,
            lw=2.5 if len(followed.rounds) < 16 else 1,
        )
        axes.plot(own["at"], own["estimate"], "o-", color=colour, markersize=3, lw=1.1, clip_on=False)
        if followed.mark is not None:
            axes.axhline(followed.mark, **GUIDE)
        if own["trained"].any():
            others["Trained"] = axes.axvline(own.filter("trained")["at"][0] - 0.5, color=INK, lw=0.9, ls=":")
        notes = [each for each in (person["standing"], person["change"]) if each not in (None, NONE_SHOWN)]
        axes.set_title(name, size=8.5, pad=17)
        verdict = ", ".join(dict.fromkeys(notes))
        axes.annotate(verdict, (0, 1), (0, 6), "axes fraction", "offset points", size=7.5, color=MUTED)
        followed.name_rounds(axes, 8, longest_slanted=4)
    # Above a short last row, the rounds' names hang into the empty places and need no room of their own.
    for axes in (each for each in grid if not each.get_subplotspec().is_last_row()):  # type: ignore[union-attr]
        for label in axes.get_xticklabels():
            label.set_in_layout(False)
    followed.label(grid[0].yaxis)
    figure.supylabel(followed.measure.name, size=8.5)
    figure.set_figheight(figure.get_figheight() + 0.4)
    if others:
        key(figure, [Line2D([], [], color=INK, lw=0.9, ls=":")], list(others))


def _standings(followed: Followed, figure: Figure) -> None:
    people = followed.people.head(marks.MOST_NAMED_ROWS)
    (axes,) = panels(figure, 1, height=marks.forest_height(len(people)))
    names = people.select(
        pl.concat_str("examiner", pl.when(~pl.col("current")).then(pl.lit(" (left)")), ignore_nulls=True)
    )
    marks.forest(
        axes,
        names.to_series().to_list(),
        *people["estimate", "lower", "upper"],
        looks=[STANDINGS.get(each, look(0)) for each in people["standing"]],
        reference=followed.mark,
        reference_label="pass mark",
    )
    axes.set_xlabel(f"{followed.measure.name} now")
    followed.label(axes.xaxis)
    legend(
        figure, {name: each for name, each in STANDINGS.items() if name in people["standing"]}, lines=False
    )


def _laboratory(followed: Followed, figure: Figure) -> None:
    rounds, (axes,) = followed.tables["rounds"], panels(figure, 1)
    looks = {"score": ("Everybody's mean", look(0)), "equivalent_mark": ("Equivalent mark", look(1))}
    looks = {column: each for column, each in looks.items() if rounds[column].is_not_null().any()}
    for column, (_, each) in looks.items():
        axes.plot(np.arange(len(rounds)), rounds[column], **each.line)
    axes.set_ylabel(followed.measure.name)
    followed.name_rounds(axes, 20)
    followed.label(axes.yaxis)
    legend(figure, dict(looks.values()))
