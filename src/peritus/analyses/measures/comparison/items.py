"""How good a comparison test was: its items, and its reliability as a whole."""

import numpy as np
import polars as pl

from peritus.analyses.cells import labels_of, whole
from peritus.analyses.measures import common
from peritus.analyses.measures.comparison.scoring import Scoring
from peritus.arrays import Floats
from peritus.comparison.counts import ratio
from peritus.inference.layout import totals
from peritus.inference.reliability import discrimination
from peritus.study import TRUTHS


def items_table(scoring: Scoring) -> pl.DataFrame:
    """An item that was shown under both truths has a row for each."""
    if (item := scoring.study.item) is None:
        schema = dict.fromkeys(
            ("proportion_correct", "difficulty", "discrimination", "inconclusive"), pl.Float64
        )
        return pl.DataFrame(schema={"item": pl.String, "truth": pl.String, "trials": pl.Int64} | schema)
    credit = _credit(scoring)
    key, size = item.codes.astype(np.intp) * 2 + scoring.study.same, 2 * len(item)
    counted, reported = scoring.ratings.counted, scoring.reported
    trials = totals(counted, key, size)
    correct = ratio(totals(counted * credit, key, size), trials)
    undecided = np.flatnonzero(reported.response == reported.sides.index(0))
    shown = trials if reported is scoring.ratings else totals(reported.counted, key, size)
    table = pl.DataFrame(
        {
            "item": labels_of(item, np.arange(size) // 2),
            "truth": pl.Series(TRUTHS).gather(np.arange(size) % 2),
            "trials": whole(trials),
            "proportion_correct": correct,
            "difficulty": 1 - correct,
            "discrimination": discrimination(
                scoring.ratings.crossing("proportion_correct"), credit, key, size
            ),
            "inconclusive": ratio(totals(reported.counted[undecided], key[undecided], size), shown),
        }
    )
    return table.filter(np.bincount(key, minlength=size) > 0)


def reliability_table(scoring: Scoring) -> pl.DataFrame:
    ratings = scoring.ratings
    crossing = ratings.crossing("proportion_correct")
    measures = {
        "auc": (ratings.crossing("auc"), ratings.scores.auc, ratings.within("auc")),
        "proportion_correct": (crossing, *crossing.unit_means(_credit(scoring))),
    }
    table = common.reliability_table(scoring.cells, measures, scoring.level)
    return table.clear() if scoring.counts_alone else table


def _credit(scoring: Scoring) -> Floats:
    """1 for each right decision, 0 for a wrong one, and a half for an inconclusive."""
    side = np.array(scoring.ratings.sides, dtype=np.int8).take(scoring.ratings.response)
    return (1 + side * (2 * scoring.study.same.view(np.int8) - 1)) * np.float64(0.5)
