"""The tables of teams on the items of known truth."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from peritus.analyses.cells import Cells
from peritus.arrays import Bools, Floats, Ints, combined
from peritus.comparison.ranks import ListedRanks
from peritus.comparison.teams.algorithm import conclusions_of
from peritus.comparison.teams.mean_rule import MOST_POINTS, points_of
from peritus.comparison.teams.rates import DECISIONS, Row, Trials, team_rows
from peritus.comparison.teams.rules import RULES
from peritus.result import Caution
from peritus.study import ComparisonStudy

MEASURES = (*DECISIONS, "inconclusive", "auc", "examinations")
OUTCOMES = (*(change for *_, change in DECISIONS.values()), "inconclusives_added", "auc_gained")
FEWEST_FOR_THRESHOLDS = 5
"""Items of each truth that an algorithm must have scored."""
_MOST_SUMS = 50_000_000  # items × size² × points
_TOLERATED = 0.002  # in AUC, from rounding the ratings
_TYPES = dict.fromkeys(Row._fields, pl.Float64) | {"rule": pl.String, "size": pl.Int64, "measure": pl.String}


class Found(NamedTuple):
    tables: dict[str, pl.DataFrame]
    cautions: list[Caution]


def tables(cells: Cells, sizes: Sequence[int], level: float) -> Found:
    study = ComparisonStudy.require(cells.study, "teams", needs_truths=False)
    scored, cautions = study.has_truth & study.answered, []
    points = _points(study, scored, sizes[-1]) if scored.any() else None
    if points is None and scored.any():
        message = "The mean rating is left out: it is summed on an even grid, which these scores do not fit."
        cautions.append(Caution("no_mean_rule", message))
    rows = _rows(cells, scored, sizes, level, points, None)
    joined, thresholds = [rows.clear().insert_column(0, pl.lit("").alias("algorithm"))], []
    for name, score in study.algorithms.items():
        said, limits = _concluded(cells, study, scored & ~np.isnan(score), score)
        own = _rows(cells, said >= 0, sizes, level, None, said)
        joined.append(own.insert_column(0, pl.lit(name).alias("algorithm")))
        thresholds.append(limits.insert_column(0, pl.lit(name).alias("algorithm")))
        if not len(limits):
            message = (
                f"{name} joins no team: its thresholds are set on items of known truth, and need at least "
                f"{FEWEST_FOR_THRESHOLDS} of each truth."
            )
            cautions.append(Caution("no_thresholds", message))
    found = {
        "rates": rows.filter(pl.col("measure").is_in(MEASURES)),
        "trade": rows.filter(pl.col("measure").is_in(OUTCOMES)).drop("alone").rename({"measure": "outcome"}),
        "with_algorithm": pl.concat(joined),
        "thresholds": pl.concat(thresholds) if thresholds else pl.DataFrame(),
        "sizes": _coverage(cells, study, scored, sizes),
    }
    return Found(found, cautions)


def by_cell(cells: Cells, kept: Bools) -> Iterator[tuple[int, Ints]]:
    """Each cell that has kept trials, and their places."""
    places = np.flatnonzero(kept)
    cell = cells.study.cell.codes[places]
    parts = np.split(places[np.argsort(cell, kind="stable")], np.bincount(cell).cumsum()[:-1])
    return ((at, part) for at, part in enumerate(parts) if len(part))


def keyed(cells: Cells, table: pl.DataFrame) -> pl.DataFrame:
    """The table with the design's columns in place of its column `cell`."""
    return cells.keys[table["cell"]].hstack(table.drop("cell"))


def _points(study: ComparisonStudy, scored: Bools, largest: int) -> Ints | None:
    """The scale in whole points, unless rounding to those would change the AUC."""
    assert study.item is not None
    same, step = study.same[scored], study.response[scored]
    answers = np.bincount(combined([study.item.codes[scored], same, study.cell.codes[scored]]))
    most = np.clip(_MOST_SUMS // (len(answers) * min(largest, answers.max()) ** 2), 16, MOST_POINTS)
    points, exact = points_of(study.scale.labels, study.scale.sides, int(most))
    if exact:
        return points
    before, after = (
        ListedRanks(0 * step, same, each, np.ones(len(step))).area[0] for each in (step, points[step])
    )
    return None if abs(before - after) > _TOLERATED else points


def _concluded(cells: Cells, study: ComparisonStudy, kept: Bools, score: Floats) -> tuple[Ints, pl.DataFrame]:
    """The algorithm's conclusion on each trial, or -1; and the scores at which they turn in each cell."""
    assert study.item is not None
    said, rows = np.full(len(study), -1), []
    for cell, at in by_cell(cells, kept):
        item, same, own = study.item.codes[at], study.same[at], score[at]
        if min(len(np.unique(item[same == truth])) for truth in (0, 1)) >= FEWEST_FOR_THRESHOLDS:
            said[at] = conclusions_of(own, item, same, study.sides[at] + 1)
            rows.append(
                (cell, own[said[at] == 0].max(initial=-np.inf), own[said[at] == 2].min(initial=np.inf))
            )
    schema = pl.Schema({"cell": pl.Int64, "different_up_to": pl.Float64, "same_from": pl.Float64})
    return said, keyed(cells, pl.DataFrame(rows, schema, orient="row"))


def _rows(
    cells: Cells, kept: Bools, sizes: Sequence[int], level: float, points: Ints | None, said: Ints | None
) -> pl.DataFrame:
    study = cells.study
    assert isinstance(study, ComparisonStudy) and study.examiner is not None and study.item is not None
    rows: list[tuple] = []
    for cell, at in by_cell(cells, kept):
        examiner, member = (
            np.unique(study.examiner.codes[at], return_inverse=True)[1],
            None if said is None else said[at],
        )
        trials = Trials(
            examiner,
            study.item.codes[at],
            study.same[at],
            study.response[at],
            study.scale.sides,
            points,
            member,
        )
        rows += [(cell, *row) for row in team_rows(trials, sizes, level)]
    table = pl.DataFrame(rows, pl.Schema({"cell": pl.Int64} | _TYPES), orient="row")
    order = (
        pl.col("rule").cast(pl.Enum(RULES)),
        "size",
        pl.col("measure").cast(pl.Enum(MEASURES + OUTCOMES)),
    )
    return keyed(cells, table.sort("cell", *order).cast({"trials": pl.Int64}).fill_nan(None))


def _coverage(cells: Cells, study: ComparisonStudy, scored: Bools, sizes: Sequence[int]) -> pl.DataFrame:
    assert study.item is not None
    rows = []
    for cell, at in by_cell(cells, scored):
        answers = np.bincount(combined([study.item.codes[at], study.same[at]]))
        for size in sizes:
            parts = answers[answers >= size], answers[answers < size]
            rows.append((cell, size, *(int(count) for part in parts for count in (len(part), part.sum()))))
    names = ("cell", "size", "items", "trials", "items_left_out", "trials_left_out")
    return keyed(cells, pl.DataFrame(rows, dict.fromkeys(names, pl.Int64), orient="row"))
