"""The tables of agreement on the items that have no truth."""

import numpy as np
import polars as pl

from peritus.analyses.cells import Cells, columns_of, labels_of, whole
from peritus.analyses.teams.known import by_cell, keyed
from peritus.arrays import Ints, combined
from peritus.comparison.teams.disagreement import CONCLUSIONS, Counts, Disagreement
from peritus.inference.intervals import clopper_pearson
from peritus.reading.tables.combinations import presentations, varies_within
from peritus.study import NO_VALUE, ComparisonStudy, Study
from peritus.study.design import EVERYBODY

MOST_PAIRS = 2_000_000
"""Of examiners, in a cell, for them to be listed."""
_NAMES = ("agreement", "examiners", "pairs", "disagreements")


def tables(cells: Cells, level: float) -> dict[str, pl.DataFrame]:
    """Cell by cell; but if an item's examiners may be in different cells, for everybody together."""
    study = ComparisonStudy.require(cells.study, "teams", needs_truths=False)
    assert study.item is not None
    kept = ~study.has_truth
    crossing = kept.any() and crosses_cells(study.select(kept))
    if crossing:
        # An examiner may then have met an item in several cells, and is no colleague of their own.
        assert study.examiner is not None
        kept &= presentations(combined([study.item.codes, study.examiner.codes])) == 0
    kept &= np.bincount(study.item.codes, kept)[study.item.codes] > 1
    found = [
        [keyed(cells, table.with_columns(cell=cell)) for table in _of_cell(study, at, level)]
        for cell, at in by_cell(cells, kept & (not crossing))
    ]
    if crossing and kept.any():
        keys = [
            pl.lit(EVERYBODY[0] if key == "group" else None, pl.String).alias(key)
            for key in cells.design.keys
        ]
        found = [[table.select(*keys, pl.all()) for table in _of_cell(study, np.flatnonzero(kept), level)]]
    if not found:
        return dict.fromkeys(_NAMES, pl.DataFrame())
    return dict(zip(_NAMES, map(pl.concat, zip(*found, strict=True)), strict=True))


def crosses_cells(study: Study) -> bool:
    """Whether an item has trials in several cells, as where a senior checks a junior."""
    assert study.item is not None
    return bool(varies_within(study.cell.codes, study.item.codes).any())


def _of_cell(study: ComparisonStudy, at: Ints, level: float) -> list[pl.DataFrame]:
    assert study.examiner is not None and study.item is not None
    people, item = study.examiner.select(at), study.item.codes[at]
    conclusion = np.where(study.response[at] == NO_VALUE, CONCLUSIONS.index("no value"), study.sides[at] + 1)
    found = Disagreement(people.codes, item, conclusion)
    given, overall = found.tally > 0, found.overall(level)
    split, opposed = given.sum(axis=1) > 1, given[:, 0] & given[:, 2]
    agreement = pl.DataFrame(
        {
            "measure": ["agreement", "disagreement", "opposed"],
            "items": len(split),
            "items_affected": [int(each.sum()) for each in (~split, split, opposed)],
            "estimate": [1 - overall.estimate[0], *overall.estimate],
            "lower": [1 - overall.upper[0], *overall.lower],
            "upper": [1 - overall.lower[0], *overall.upper],
        }
    )
    examiners = _counted({"examiner": pl.Series(people.labels)}, found.by_examiner(), level)
    examiners = examiners.with_columns(stands_out=found.standing_out(level))
    first, second, shared = np.empty(0, int), np.empty(0, int), Counts(*np.empty((3, 0)))
    if min(len(people) ** 2, (found.panel.answers**2).sum()) <= 2 * MOST_PAIRS:
        first, second, shared = found.by_pair()
    pairs = _counted({"first": labels_of(people, first), "second": labels_of(people, second)}, shared, level)
    rows = np.flatnonzero(split[found.item])
    rows = rows[np.lexsort((people.codes[rows], item[rows]))]
    listed = {
        "item": labels_of(study.item, item[rows]),
        "opposed": opposed[found.item[rows]],
        "examiner": labels_of(people, people.codes[rows]),
        "conclusion": pl.Series([*study.scale.labels, "no value"]).gather(study.response[at][rows]),
    }
    pairs = pairs.with_columns(disagreements=whole(shared.disagreements), opposed=whole(shared.opposed))
    return [agreement, examiners, pairs, pl.DataFrame(listed)]


def _counted(names: dict[str, pl.Series], counts: Counts, level: float) -> pl.DataFrame:
    rate = columns_of(clopper_pearson(counts.disagreements, counts.items, level))
    return pl.DataFrame(names | counts._asdict() | rate).with_columns(
        items=whole(counts.items), agreement=1 - pl.col("estimate")
    )
