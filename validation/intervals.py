"""Coverage, false-positive rate and width of the default intervals, beside the usual t interval."""

import argparse
import zlib
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from joblib import Parallel, delayed
from scipy.special import ndtri

from benchmarks.record import record, table
from peritus.comparison.means import Ratings
from peritus.inference.crossed import Crossing
from peritus.inference.intervals import bounded, contrast, t_quantile
from validation.studies import SIDES, Population, arrange, estimates, ratings

MEASURES = ("auc", "d_prime", "proportion_correct", "absolute_error")
# Each group's d, which gives an AUC of about 0.5, 0.67, 0.8, 0.9, 0.97 and 0.995.
CHANCE, LOW, MIDDLE, HIGH, NEAR_CEILING, CEILING = 0.0, 0.7, 1.3, 2.0, 3.0, 4.0
BATCH_TRIALS = 100_000


@dataclass(frozen=True)
class Cell:
    design: str
    examiners: int
    items: int
    skill: tuple[float, float]
    interaction_sd: float

    @property
    def away_from_ceiling(self):
        return max(self.skill) <= HIGH

    def population(self):
        # In a training study only the first group's second session differs.
        first, second = self.skill
        skill = (second, first, second, second) if self.design == "training" else self.skill
        return Population(skill, interaction_sd=self.interaction_sd)


def grid():
    sizes = [(5, 24), (5, 200), (10, 24), (10, 200), (20, 60), (44, 24), (150, 24)]
    skills = [(d, d) for d in (CHANCE, MIDDLE, HIGH, NEAR_CEILING, CEILING)] + [
        (HIGH, LOW),
        (CEILING, NEAR_CEILING),
    ]
    fewer = [(MIDDLE, MIDDLE), (CEILING, CEILING), (HIGH, LOW)]
    others = ["sparse", "yoked", "within", "separate items", "training"]
    wanted = [
        *product(["crossed"], sizes, skills),
        *product(["crossed"], [(150, 200)], [(CHANCE, CHANCE), *fewer[:2]]),
        *product(others, [(5, 24), (44, 24)], fewer),
        *product(["unequal"], [(5, 24)], fewer),
    ]
    return [Cell(design, *size, skill, sd) for design, size, skill in wanted for sd in (0.0, 0.35)]


def simulate(layout, population, studies, rng):
    """For each measure: its units' scores, its cell means and their limits."""
    rated = Ratings(layout, *ratings(layout, population, studies, rng), SIDES)
    found = {name: (rated.scores[name], rated.means(name), rated.limits(name)) for name in MEASURES[:3]}
    truth, response = estimates(layout, population, studies, rng)
    scores, within = (crossing := Crossing(layout)).unit_means(np.abs(response - truth))
    return found | {"absolute_error": (scores, crossing.average(scores, within), (0.0, 1.0))}


@cache
def expected(items, skill, interaction_sd, trials):
    """The score of a new examiner on a new test, from many of each."""
    rng, layout = np.random.default_rng(0), arrange("separate items", 1, items, np.random.default_rng(0))
    population = Population((skill, skill), interaction_sd=interaction_sd)
    batches = [
        {
            name: found[0].mean()
            for name, found in simulate(layout, population, BATCH_TRIALS // (2 * items), rng).items()
        }
        for _ in range(trials // BATCH_TRIALS)
    ]
    return {name: np.mean([batch[name] for batch in batches]) for name in MEASURES}


def usual_t(layout, scores, weights):
    """Half-widths of the t interval on examiners' scores: for the first cell and for the contrast."""
    first = scores[:, layout.cell == 0]
    single = t_quantile(first.shape[1] - 1, 0.95) * first.std(axis=1, ddof=1) / first.shape[1] ** 0.5
    combined = layout.by_examiner(scores) @ weights
    present = layout.by_examiner(np.ones(layout.units)) @ layout.blocks.T > 0
    parts = [(combined[:, rows].var(axis=1, ddof=1) / rows.sum(), rows.sum() - 1) for rows in present.T]
    variance = sum(part for part, _ in parts) + 1e-100
    df = np.maximum(variance**2 / (sum(part**2 / df for part, df in parts) + 1e-200), 1)
    return single, t_quantile(df, 0.95) * np.sqrt(variance)


def measure_cell(cell, studies=2000, truth_trials=3_000_000):
    """A row for each measure, for the first cell's score and for the contrast."""
    rng = np.random.default_rng(zlib.crc32(repr(cell).encode()))
    population = cell.population()
    weights = np.array([-1.0, 1, 1, -1] if cell.design == "training" else [1.0, -1])
    draws = {(name, target): [] for name in MEASURES for target in ("score", "contrast")}
    done = 0
    while done < studies:
        layout = arrange(cell.design, cell.examiners, cell.items, rng)
        batch = min(max(1, BATCH_TRIALS // len(layout.unit)), studies - done)
        done += batch
        for name, (scores, means, limits) in simulate(layout, population, batch, rng).items():
            intervals = bounded(means.estimate(), limits), contrast(means, weights[None], limits)
            for target, ours, reach in zip(
                ("score", "contrast"), intervals, usual_t(layout, scores, weights), strict=True
            ):
                draws[name, target].append([ours.estimate[:, 0], ours.lower[:, 0], ours.upper[:, 0], reach])
    truths = [expected(cell.items, skill, cell.interaction_sd, truth_trials) for skill in population.skill]
    rows = []
    for (name, target), batches in draws.items():
        estimate, lower, upper, reach = np.concatenate(batches, axis=1)
        by_cell = np.array([each[name] for each in truths])
        truth = by_cell[0] if target == "score" else round(by_cell @ weights, 12)
        rows.append(
            {
                "cell": cell,
                "measure": name,
                "target": "null" if target == "contrast" and truth == 0 else target,
                "ours": np.mean((lower <= truth) & (truth <= upper)),
                "usual": np.mean(np.abs(estimate - truth) <= reach),
                "width": np.median(upper - lower) / (2 * ndtri(0.975) * estimate.std()),
            }
        )
    return rows


def summary(rows, **keys):
    def worst(target, column):
        return min((row[column] for row in rows if row["target"] in target), default=np.nan)

    def widest(few):
        widths = [
            row["width"]
            for row in rows
            if row["cell"].away_from_ceiling and (row["cell"].examiners < 10) == few
        ]
        return f"{max(widths):.2f}" if widths else "–"

    return keys | {
        "Score: coverage": f"{worst(['score'], 'ours'):.1%}",
        "(t)": f"{worst(['score'], 'usual'):.0%}",
        "Contrast: coverage": f"{worst(['contrast', 'null'], 'ours'):.1%}",
        "Null rejected": f"{1 - worst(['null'], 'ours'):.1%}",
        "(t test)": f"{1 - worst(['null'], 'usual'):.0%}",
        "Width, 10 or more": widest(False),
        "Width, 5": widest(True),
    }


def misses(row):
    cell = row["cell"]
    too_wide = cell.away_from_ceiling and row["width"] > (1.5 if cell.examiners < 10 else 1.3)
    return too_wide or row["ours"] < (0.935 if row["target"] == "null" else 0.93)


def split(rows, heading, key):
    values = dict.fromkeys(map(key, rows))
    return table(
        [summary([row for row in rows if key(row) == value], **{heading: value}) for value in values]
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    cells = grid()
    found = Parallel(parser.parse_args().jobs)(delayed(measure_cell)(cell) for cell in cells)
    rows = [row for each in found for row in each]
    crossed = [row for row in rows if row["cell"].design == "crossed"]
    missed = [
        {"Cell": row["cell"], "Measure": row["measure"], "Of": row["target"]}
        | {"Coverage": f"{row['ours']:.1%}", "Width": f"{row['width']:.2f}"}
        for row in rows
        if misses(row)
    ]
    record(
        __file__,
        "Intervals over examiners and items",
        f"{len(cells)} cells of 2,000 simulated studies (see `validation/studies.py`), each with and without "
        "group × item variation. Every figure is the **worst** over the cells and measures of its row; one "
        "cell's Monte Carlo error is 0.5 points. The columns in brackets are the usual t interval and test.",
        "Targets: 95% intervals cover at least 93%, and a true null is rejected at most 6.5% of the time. "
        "Away from the ceiling (AUC up to 0.9), the median width is at most 1.3 times that of an interval "
        "from the true sampling SD, or 1.5 times with fewer than ten examiners.",
        split(rows, "Measure", lambda row: row["measure"]),
        split(rows, "Design", lambda row: row["cell"].design),
        split(crossed, "Examiners × items", lambda row: f"{row['cell'].examiners} × {row['cell'].items}"),
        split(rows, "Better group's d", lambda row: max(row["cell"].skill)),
        split(rows, "Group × item SD", lambda row: row["cell"].interaction_sd),
        f"{len(missed)} of the {len(rows):,} combinations of cell, measure and interval miss a target.",
        *([table(missed)] if missed else []),
    )


if __name__ == "__main__":
    main()
