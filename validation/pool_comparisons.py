"""Pooled conclusions: Cllr on published and simulated studies, and the coverage of an algorithm's gain."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

import peritus
from benchmarks.record import record, table
from peritus.comparison.cllr import cllr_of
from tests.published import load_published
from validation import panel_studies as studies
from validation.panel_studies import KINDS, at_most, hidden, ratios_of, truths_of

SHARED = Path(__file__).resolve().parents[2] / "shared"
SPLITS, STUDIES, GAINS, NEW_ITEMS = 4, 12, 200, 1_000
BEST = {
    "ulery2011.csv": (0.421, 0.333),
    "hicklin2022_handwriting.csv": (0.198, 0.066),
    "lago2022_answers.csv": (0.965, 0.936),
    "welinder2010_birds.csv": (0.792, 0.554),
    "wang2012_products.csv": (0.530, 0.530),
}
"""The least Cllr of four methods, for panels of three and of everyone."""
OTHERS = {
    "hicklin2024_bullets.csv": {
        "examiner": "AnonID",
        "item": "Cset",
        "response": "K08_Conclusion",
        "scale": "Excl,LeanExcl,Insuff,LeanID,ID",
        "no_value": "NoValue",
        "where": "Phase=Primary (Baseline)",
    },
    "viper.csv": {
        "examiner": "readerID",
        "item": "caseID",
        "truth": "cancerStatus455",
        "response": "score",
        "scale": "0..201",
        "factors": "modalityID,subStudyLabel",
    },
    "hupse2013_readers.csv": {"examiner": "reader", "item": "case", "response": "rating", "scale": "0..101"},
    "vandyke.csv": None,
}
DESIGNS = {
    "30, 30": ((30, 30), False),
    "30, 2": ((30, 2), False),
    "2, 30": ((2, 30), False),
    "10, 10 new examiners": ((10, 10), True),
}
PARTICULAR = {
    "Five liberal": {"panel": 5, "lean": 1.5},
    "Two liberal": {"panel": 2, "lean": 1.5},
    "One liberal": {"panel": 1, "lean": 1.5},
    "Three conservative": {"panel": 3, "lean": -0.8},
    "Three very conservative": {"panel": 3, "lean": -2.5},
    "Five liberal; each examiner saw a quarter of the known items": {"panel": 5, "lean": 1.5, "seen": 0.25},
    "Three unskilled": {"panel": 3, "lean": 0, "skill": 0.3},
    "Three unskilled and liberal": {"panel": 3, "lean": 1, "skill": 0.3},
    "Three like the rest": {"panel": 3, "lean": 0},
}


def read(name):
    if (name in BEST and name[0] != "w") or name == "vandyke.csv":
        return load_published(SHARED, name).scored()
    return peritus.load(SHARED / "data" / name, **OTHERS.get(name, {})).scored()


def from_outside(study, size, rng, thin_all=False):
    """Cllr of `pool` and of the better plain pool, on each fifth of the items, blanked and thinned."""
    same, item, costs = truths_of(study), study.item.codes, []
    for _ in range(SPLITS):
        fold, few, logs = rng.permutation(len(same)) % 5, at_most(study, size, rng), np.empty((3, len(same)))
        for here in (fold == each for each in range(5)):
            blank = here[item]
            kept = few if thin_all else few | ~blank
            logs[0, here] = ratios_of(study, peritus.pool(hidden(study, blank).select(kept)))[here]
            logs[1:, here] = studies.plain_pools(study, kept & ~blank, few & blank, few & ~blank)[:, here]
        costs.append([cllr_of(each, same) for each in logs])
    ours, *plain = np.mean(costs, axis=0)
    return f"{ours:.3f} ({min(plain):.3f})"


def published(name, rng):
    study = read(name)
    tables = peritus.pool(study).tables
    sizes, targets = dict(tables["panels"].select("examiners", "cllr").rows()), BEST.get(name)
    limits = [f"{max(1.02 * each, each + 0.01):.3f}" for each in targets] if targets else ["", ""]
    return {
        "Study": name,
        "Three: target": limits[0],
        "Three: reported": f"{sizes[3]:.3f}",
        "Three: from outside": from_outside(study, 3, rng),
        "Everyone: target": limits[1],
        "Everyone: reported": f"{tables['accuracy']['cllr'][0]:.3f}",
        "Everyone: from outside": from_outside(study, len(study), rng),
        "Known items thinned to three too": from_outside(study, 3, rng, thin_all=True),
    }


def simulated(kind, panels, strangers, rng, known=160):
    """On new items: Cllr, and how far a recalibration on those very items would lower it."""
    found = []
    for _ in range(STUDIES):
        study = studies.study_of(studies.simulate(rng, kind, known, NEW_ITEMS, panels, strangers), kind)
        blank = studies.numbers_of(study) >= known
        new = np.bincount(study.item.codes, blank) > 0
        logs, same = ratios_of(study, peritus.pool(hidden(study, blank)))[new], truths_of(study)[new]
        intercept, slope = studies.logistic(logs, same)
        found.append([cllr_of(each, same) for each in (logs, (intercept + slope * logs) / np.log(10))])
    ours, least = np.mean(found, axis=0)
    return f"{ours:.3f} ({ours - least:.3f})"


def on_particular(trials, known=120):
    """The result without the truths of the later items, and its Cllr on them."""
    study = studies.study_of(trials, studies.THREE_STEPS)
    blank = studies.numbers_of(study) >= known
    new, result = np.bincount(study.item.codes, blank) > 0, peritus.pool(hidden(study, blank))
    return result, cllr_of(ratios_of(study, result)[new], truths_of(study)[new])


def particular(design, rng):
    found = []
    for _ in range(STUDIES):
        trials = studies.particular(rng, **design)
        result, cllr = on_particular(trials)
        alone = on_particular(trials.filter(pl.col("examiner") < design["panel"]))[1]
        found.append([cllr, alone, result.tables["same_panels"]["cllr"][0] or np.nan])
    names = ("On the unknown items", "With the other examiners left out", "Quoted in the finding")
    means = np.mean(found, axis=0)
    return {name: "none" if np.isnan(x) else f"{x:.3f}" for name, x in zip(names, means, strict=True)}


def coverage(kind, known, own, rng):
    """The algorithm sees the items' clarity through noise, and `own` more of the truth than it holds."""
    found = []
    for _ in range(GAINS):
        trials = studies.simulate(rng, kind, known, 2 * NEW_ITEMS, (3, 3))
        study = studies.study_of(trials, kind)
        item = studies.numbers_of(study)
        score = rng.normal(size=item.max() + 1)[item]
        if own is not None:
            score += trials["clarity"].to_numpy() + own * (2 * study.same - 1)
        result = peritus.pool(hidden(replace(study, algorithms={"A": score}), item >= known))
        new = result.tables["items"].filter(pl.col("truth").is_null())
        same = dict(zip(study.item.labels, truths_of(study), strict=True))
        alone, both = (
            cllr_of(rows["log10_ratio"].to_numpy(), np.array([same[each] for each in rows["item"]]))
            for rows in (new.filter(method=name) for name in ("anchored", "anchored with algorithms"))
        )
        lower, upper = result.tables["gain"].select("lower", "upper").row(0)
        found.append([alone - both, lower <= alone - both <= upper, upper - lower, lower > 0])
    true, held, width, shown = np.mean(found, axis=0)
    return {
        "True gain": f"{true:.3f}",
        "Intervals hold (target 93%)": f"{held:.1%}",
        "Mean width": f"{width:.3f}",
        "A gain is shown": f"{shown:.0%}",
    }


def main():
    rng = np.random.default_rng(31)
    real = [published(name, rng) for name in (*BEST, *OTHERS)]
    kinds = [
        {"Study": name} | {label: simulated(kind, *design, rng) for label, design in DESIGNS.items()}
        for name, kind in KINDS.items()
    ]
    gains = [
        {"Study": name, "Known items": known, "Algorithm": label} | coverage(KINDS[name], known, own, rng)
        for name, known in (
            ("alike examiners", 30),
            ("alike examiners", 200),
            ("one item in eight is same source", 120),
            ("experts, with a few misleading items", 100),
        )
        for label, own in (("noise", None), ("like an examiner", 0), ("better", 0.7), ("far better", 2.5))
    ]
    few = [{"Panel": name} | particular(design, rng) for name, design in PARTICULAR.items()]
    record(
        __file__,
        "Pooling conclusions: accuracy, calibration and coverage",
        "## Published studies",
        "Cllr on items whose truth was hidden, for panels of three examiners and of everyone; lower is "
        "better. The target is within 2%, or 0.01, of the best of four methods in a separate five-fold "
        "comparison: the calibrated mean rating and mean log ratio, the product of ratios, and a latent "
        "model of each examiner. *Reported* is the figure in `pool`'s own tables. *From outside*, the truths "
        "of a fifth of the items were blanked, those items were thinned, and `headline` was scored, for each "
        f"fifth of {SPLITS} random splits. In brackets is the better of the calibrated mean rating and mean "
        "log ratio on the same splits, with no bound. Where a study has conditions, three from outside is "
        f"three trials. The first {len(BEST)} studies were in view when the method was designed, and the "
        "others were not.",
        table(real),
        "## Simulated studies",
        f"From `validation/panel_studies.py`: {STUDIES} studies in each cell, with 160 known items and "
        f"{NEW_ITEMS:,} unknown ones. A heading gives the examiners to a known item and to an unknown one. A "
        "cell gives Cllr on the unknown items, and in brackets how much of it a logistic recalibration on "
        "those very items would save, free of the bound. That is 0 for calibrated ratios.",
        table(kinds),
        "## A particular panel",
        f"Simulated: 30 examiners answer 120 known items, and the same few of them answer {NEW_ITEMS:,} "
        f"unknown ones. Each figure is the mean Cllr of {STUDIES} studies. Leaving the others out calibrates "
        "on that very panel, so it is the figure to match. The method was designed with liberal panels in "
        "view, on other seeds.",
        table(few),
        "## The gain from an algorithm",
        f"Each row is {GAINS} simulated studies with three examiners to an item. The true gain is that of "
        f"the pool that each study learnt, on {2 * NEW_ITEMS:,} further items. The intervals are 95% ones.",
        table(gains),
    )


if __name__ == "__main__":
    main()
