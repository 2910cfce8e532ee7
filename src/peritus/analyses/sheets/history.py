"""The sheet of someone in a study with rounds: their own part of the result of `track`, on one page."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from peritus.analyses.sheets.axis import LEFT, RIGHT, Axis
from peritus.analyses.sheets.peers import thinly_met
from peritus.analyses.sheets.template import sheet_template
from peritus.analyses.track.tables import LARGE_ERROR
from peritus.analyses.track.view import Followed
from peritus.analyses.verdicts.scores import counting
from peritus.analyses.verdicts.wording import why_withheld
from peritus.progress import report_progress
from peritus.reading.rounds.undeclared import with_rounds
from peritus.reading.tables.combinations import varies_within
from peritus.render.labels import shorten
from peritus.result import Result
from peritus.study import ComparisonStudy, Study

MOST_ROWS = 20
"""With more rounds than this, the earliest share a row."""
TOP, BOTTOM = 6, 126
_LETTERS_ACROSS = 80
Row = Mapping[str, Any]


def with_plain_rounds(study: Study) -> Study:
    """With its rounds, if people recur in its several sheets or files and these are no factor of its own.

    A lone table has rounds only if an option says so.
    """
    if study.source_of is None or study.examiner is None:
        return study
    declared = any(each.name.removeprefix("source ") in ("file", "sheet") for each in study.factors)
    recur = varies_within(study.source_of, study.examiner.codes).any()
    return with_rounds(study) if recur and not declared else study


@dataclass(frozen=True)
class Timeline:
    """The geometry of one person's chart: an `estimate` for each `round`, with any `lower` and `upper`."""

    rows: Sequence[Row]
    mark: float | None

    @cached_property
    def axis(self) -> Axis:
        drawn = [self.mark, *(row.get(key) for row in self.rows for key in ("estimate", "lower", "upper"))]
        return Axis.spanning([each for each in drawn if each is not None])

    def x(self, place: int) -> float:
        return round(LEFT + 12 + (RIGHT - LEFT) * (place + 0.5) / len(self.rows), 1)

    def y(self, value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (self.axis.x(value) - LEFT) / (RIGHT - LEFT), 1)

    @property
    def names(self) -> dict[int, str]:
        """As many rounds' names as fit, with the latest among them."""
        names = [shorten(row["round"], 14) for row in self.rows]
        step = math.ceil(len(names) * (max(map(len, names)) + 2) / _LETTERS_ACROSS)
        return {place: names[place] for place in range(len(names) - 1, -1, -step)}


def history_pages(result: Result, study: Study) -> Iterator[tuple[str, bytes]]:
    """A page is given its reader's rows, less all that names an item or rests on too few others."""
    followed, reading, options = Followed(result), study.reading, result.options
    people = result.tables["examiners"].rows_by_key("examiner", named=True, unique=True)
    compares = isinstance(study, ComparisonStudy)
    page_of = sheet_template(
        "history.html",
        result,
        measure=followed.measure,
        interval=followed.interval,
        mark=followed.pass_mark,
        scoring=counting(study, followed.measure.key, options["inconclusives"]),
        compares=compares,
        large_error=LARGE_ERROR,
        shorten=shorten,
    )
    sittings = _sittings(result, study, compares=compares).rows_by_key("examiner", named=True)
    for done, (examiner, person) in enumerate(people.items()):
        report_progress("Writing sheets", done, len(people))
        own = sittings[examiner]
        since = next((at for at, row in enumerate(own) if row["round"] == person["since"]), 0)
        stated = not any(map(_mostly_thin, (own[:since], own[since:], own[-1:])))
        # The standing, less the rounds that may be shown, would give one that may not. So it is all or none.
        adjusted = not any(_mostly_thin([row]) for row in own)
        kept = ["round", "trials", "score", *["high", "low"] * (compares or stated)]
        kept += ["estimate", "lower", "upper"] * adjusted
        rows = [{"estimate": row["score"]} | {key: row[key] for key in kept} for row in own]
        earlier = rows[: 1 - MOST_ROWS] if len(rows) > MOST_ROWS else []
        page = page_of(
            examiner=examiner,
            standing=person["standing"],
            statement=person["statement"] if stated else None,
            change=person["change"] if stated and person["p"] is not None else None,
            adjusted=adjusted,
            chart=Timeline(rows, followed.mark),
            earlier=earlier,
            rows=rows[len(earlier) :],
            doubt=why_withheld(reading.doubt_about(examiner)),
        )
        yield examiner, page.encode()


def _mostly_thin(sittings: Sequence[Row]) -> bool:
    return 2 * sum(row["thin"] for row in sittings) >= max(sum(row["scored"] for row in sittings), 1)


def _sittings(result: Result, study: Study, *, compares: bool) -> pl.DataFrame:
    """The history, with the errors that were too `high` (false positives) and too `low`."""
    high = pl.col("error") == "false positive" if compares else pl.col("error") > 0
    keys = ["examiner", "round"]
    errors = result.tables["errors"].group_by(keys).agg(high=high.sum(), low=(~high).sum())
    return (
        result.tables["history"]
        .join(thinly_met(study).rename({"trials": "scored"}), keys, "left", maintain_order="left")
        .join(errors, keys, "left", maintain_order="left")
        .with_columns(pl.col("high", "low").fill_null(0))
    )
