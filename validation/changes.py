"""False effects and power of changes over time, with drop-outs and with the worst picked for training."""

import argparse
import zlib
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.record import record, table
from peritus.analyses.cells import Cells
from peritus.analyses.measures.comparison.scoring import Scoring
from peritus.analyses.measures.differences import difference_tables
from peritus.analyses.measures.differences.testing import Measured
from peritus.analyses.measures.estimation.tables import EstimationTables
from peritus.inference.comparing import Sampled
from peritus.reading.times import time_order
from peritus.study import ComparisonStudy, EstimateScale, EstimationStudy, Factor, Reading, Scale
from validation.studies import SIDES


@dataclass(frozen=True)
class Scenario:
    """Everyone takes a test of `items` items twice. Evidence is ±d/2, plus item effects and noise of SD 1."""

    name: str
    examiners: int = 24
    trained: int = 12
    chosen: str = "at random"
    """Or the `worst` or `best` on the first score, `roughly` the worst, or `novices`, with d lower by 1."""
    leaving: str | None = None
    """A third leave: `at random`, or the lowest in `skill` or `first score`, of all or of the trained."""
    only_trained_leave: bool = False
    skill_sd: float = 0.4
    item_sd: float = 0.5
    arm_item_sd: float = 0.0
    effect: float = 0.0
    """What training adds to d."""
    items: int = 40
    same_items: bool = False
    kind: str = "ratings"
    """Or `decisions`, or `estimates`."""
    labels: tuple[str, str] = ("before", "after")


def _responses(scenario, skill, shift, truth, rng):
    noise = shift + rng.standard_normal(shift.shape)
    if scenario.kind == "estimates":
        response = np.clip(truth + 30 * np.exp(-skill[:, None] / 2) * noise, 0, 100)
        return response, -np.abs(response - truth).mean(axis=1)
    evidence = skill[:, None] * (truth - 0.5) + noise
    steps = 11 * (evidence > 0) if scenario.kind == "decisions" else np.clip(2 * evidence + 6, 0, 11.5)
    return steps.astype(np.intp), ((evidence > 0) == truth).mean(axis=1)


def _lowest(values, count, rng):
    """Ties are broken at random."""
    return np.argsort(np.lexsort((rng.random(len(values)), values))) < count


def draw(scenario, rng):
    people, items = scenario.examiners, scenario.items
    item = np.arange(2 * items).reshape(2, items) % (items if scenario.same_items else 2 * items)
    truth = rng.uniform(5, 95, 2 * items) if scenario.kind == "estimates" else np.arange(2 * items) % 2 == 1
    skill, shift = rng.normal(1.5, scenario.skill_sd, people), rng.normal(0, scenario.item_sd, 2 * items)
    trained = _lowest(np.zeros(people), scenario.trained, rng)
    skill += (scenario.chosen == "novices") * (0.5 - trained)

    def sit(time):
        by_arm = rng.normal(0, scenario.arm_item_sd, (2, items))[1 * trained]
        gained = skill + time * scenario.effect * trained
        return _responses(scenario, gained, shift[item[time]] + by_arm, truth[item[time]], rng)

    first, score = sit(0)
    ranked = {"worst": score, "best": -score, "roughly": score + rng.normal(0, 1.5 * score.std(), people)}
    if scenario.chosen in ranked:
        trained = _lowest(ranked[scenario.chosen], scenario.trained, rng)
    stays = np.ones(people, dtype=bool)
    if scenario.leaving:
        may = trained if scenario.only_trained_leave else stays.copy()
        cause = {"at random": 0 * score, "skill": skill, "first score": score}[scenario.leaving]
        stays[may] = ~_lowest(cause[may], may.sum() // 3, rng)
    time, examiner, place = np.indices((2, people, items)).reshape(3, -1)
    shown, response = item[time, place], np.stack([first, sit(1)[0]]).ravel()
    common = {
        "reading": Reading("simulated"),
        "examiner": Factor(examiner, tuple(map(str, range(people)))),
        "item": Factor(shown, tuple(map(str, range(item.max() + 1)))),
        "factors": (
            Factor(1 * trained[examiner], ("control", "trained"))
            if scenario.trained
            else Factor(0 * time, ("all",)),
            Factor(1 - time, scenario.labels[::-1], in_time=tuple(time_order(scenario.labels) or ())),
        ),
        "presentation": 0 * time,
        "response": response,
    }
    if scenario.kind == "estimates":
        study = EstimationStudy(**common, scale=EstimateScale(100.0), truth=truth[shown])
    else:
        study = ComparisonStudy(**common, scale=Scale(tuple(map(str, range(12))), SIDES), same=truth[shown])
    return study.select((time == 0) | stays[examiner])


def p_values(study):
    """For each contrast: ours, and that of the plain contrast of everybody's means. The headline measure."""
    cells = Cells.of(study)
    if study.kind == "estimation":
        scoring, name = EstimationTables(study, cells, 0.95), "absolute_error"
        error = np.abs(study.response - study.truth)
        measured = {
            name: Measured(
                Sampled(scoring.crossing.mean(error), (0.0, 100.0)), scoring.crossing.unit_means(error)[0]
            )
        }
    else:
        scoring, name = Scoring(study, cells, "half", "guarded", None, 0.95), "auc"
        rated = scoring.ratings
        measured = {
            each: Measured(Sampled(rated.means(each), (0.0, 1.0)), rated.scores[each])
            for each in ("auc", "proportion_correct")[: 1 if study.factors[1].in_time else 2]
        }
    tables = difference_tables(scoring.pairing, measured, scoring.retest, np.zeros(cells.layout.units), 0.95)
    everybody = measured[name].means.contrasts(cells.contrast_weights, 0.95)
    later = study.factors[1].labels[0]
    columns = {"trained": "Own change", "all": "Own change", later: "Afterwards"}
    found = {}
    for row, plain in zip(tables["contrasts"].iter_rows(named=True), everybody.p, strict=False):
        column = "Interaction" if row["contrast"] == "interaction" else columns.get(row["within"])
        found[column] = row["p"], plain
    return found


def rejected(scenario, studies):
    """The share of studies with p < 0.05: ours, and the plain contrast's."""
    rng, ours, plain = np.random.default_rng(zlib.crc32(repr(scenario).encode())), Counter(), Counter()
    for _ in range(studies):
        for column, (p, plain_p) in p_values(draw(scenario, rng)).items():
            ours[column] += p < 0.05
            plain[column] += plain_p < 0.05
    if scenario.chosen != "at random" and scenario.skill_sd:
        del ours["Afterwards"]
    return {column: (ours[column] / studies, plain[column] / studies) for column in ours if column}


LABORATORY = Scenario(
    "The worst 4 of 14, all alike, yes or no", 14, 4, "worst", skill_sd=0, item_sd=0, kind="decisions"
)
WORST = Scenario("The worst 12 of 24", chosen="worst")
ONE_GROUP = Scenario("One group; the least skilled leave", trained=0, leaving="skill", same_items=True)
UNNAMED = ("A", "B")
NULLS = [
    ONE_GROUP,
    replace(ONE_GROUP, name="One group; leaving at random", leaving="at random"),
    replace(ONE_GROUP, name="One group; the lowest first scores leave", leaving="first score"),
    replace(
        ONE_GROUP,
        name="The same, 90 examiners, new items",
        leaving="first score",
        examiners=90,
        same_items=False,
    ),
    replace(ONE_GROUP, name="The same, estimates", leaving="first score", kind="estimates"),
    replace(ONE_GROUP, name="The same, times called A and B", leaving="first score", labels=UNNAMED),
    Scenario("Randomised"),
    Scenario("Randomised, with arm × item variation", arm_item_sd=0.35),
    Scenario("Randomised; the lowest first scores leave", leaving="first score"),
    Scenario(
        "Randomised; the least skilled of the trained leave", 48, 24, leaving="skill", only_trained_leave=True
    ),
    Scenario(
        "Randomised; the trained with low first scores leave",
        48,
        24,
        leaving="first score",
        only_trained_leave=True,
    ),
    LABORATORY,
    replace(LABORATORY, name="The same, times called A and B", labels=UNNAMED),
    WORST,
    replace(WORST, name="The worst 12 of 24, times called A and B", labels=UNNAMED),
    replace(
        WORST,
        name="The worst 15 of 60, on 20 items twice",
        examiners=60,
        trained=15,
        items=20,
        same_items=True,
    ),
    replace(WORST, name="The worst 12 of 24, estimates", kind="estimates"),
    replace(WORST, name="The worst 12 of 24; leaving at random", leaving="at random"),
    replace(WORST, name="The best 6 of 24", chosen="best", trained=6),
    replace(WORST, name="Roughly the worst 12 of 24, all alike", chosen="roughly", skill_sd=0),
    Scenario("Novices and experts", chosen="novices"),
    Scenario(
        "Novices and experts; novices with low first scores leave", 48, 24, "novices", "first score", True
    ),
]
EFFECTS = [
    Scenario("Randomised, 12 + 12", effect=0.7),
    Scenario("Randomised, 5 + 5", 10, 5, effect=1.2),
    Scenario("Randomised, 30 + 30", 60, 30, effect=0.45),
    Scenario("Randomised, estimates", effect=0.4, kind="estimates"),
    Scenario("Randomised, times called A and B", effect=0.7, labels=UNNAMED),
    Scenario("Randomised; leaving at random", effect=0.7, leaving="at random"),
    replace(WORST, effect=0.7),
    Scenario("Novices and experts", chosen="novices", effect=0.7),
    Scenario("Novices and experts, conditions called A and B", chosen="novices", effect=0.7, labels=UNNAMED),
]


def _row(scenario, studies):
    found = rejected(scenario, studies)
    cells = {column: f"{ours:.1%} ({plain:.1%})" for column, (ours, plain) in found.items()}
    return {"Study": scenario.name} | {
        each: cells.get(each, "–") for each in ("Interaction", "Own change", "Afterwards")
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=2000)
    studies = parser.parse_args().studies
    record(
        __file__,
        "Changes over time",
        f"The share of {studies:,} simulated studies a row with p < 0.05, on AUC or absolute error. In "
        "brackets is the plain contrast of everybody's means. Unless a row says otherwise, 24 examiners of "
        "unequal skill rate 40 items and then 40 new ones (one group rates the same 40), and a third leave "
        "where any do. *Own change* is the trained group's, and *Afterwards* is the groups' later "
        "difference, left blank where they truly differ.",
        "## No true change\n\nThe target is at most 6.5%.",
        table([_row(each, studies) for each in NULLS]),
        "## Training works\n\nThe target is that a randomised study keeps its power.",
        table([_row(each, studies) for each in EFFECTS]),
    )


if __name__ == "__main__":
    main()
