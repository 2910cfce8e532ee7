"""The anchored estimate's accuracy and coverage, on published studies and on simulated ones of many kinds."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

import peritus
from benchmarks.record import record, table
from peritus.analyses.pool.estimation.estimates import METHODS
from peritus.estimation.anchored import FEWEST_ANCHORS, anchored
from peritus.estimation.pooling import FIXED_RULES
from tests.published import OPTIONS
from validation.crowds import KINDS, simulate

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
STUDIES, NEW_ITEMS = 200, 40
SINGLE_STUDIES = 100
ANCHORS = (FEWEST_ANCHORS, 20, 60)
UNCORRECTED = ("calibrated, shared error", "calibrated, additive errors")


def published(name, target, keep=None):
    frame = pl.read_csv(DATA / name, null_values="NA", infer_schema_length=None)
    study = peritus.load(frame if keep is None else frame.filter(keep[1]), **OPTIONS[name])
    result = peritus.pool(study, methods=METHODS, priors="paper")
    rows = {row["method"]: row for row in result.tables["accuracy"].to_dicts()}
    column = "rms_error" if study.has_outcomes else "absolute_error"
    errors = {method: row[column] * 100 / study.top for method, row in rows.items()}
    held = [rows["anchored"]["coverage"], rows["hierarchical"]["consensus_coverage"]]
    held = ["" if study.has_outcomes else f"{share:.0%}" for share in held]
    return (
        {"Study": name + (f", {keep[0]}" if keep else "")}
        | {method.capitalize(): f"{error:.2f}" for method, error in errors.items()}
        | {"Anchored ÷ best fixed": f"{errors['anchored'] / min(errors[rule] for rule in FIXED_RULES):.3f}"}
        | {"Target": target, "Intervals hold (target 88%)": held[0], "Consensus spread holds": held[1]}
    )


def simulated(kind, anchors):
    """On new items: the error relative to the best fixed rule and to the median, and the coverage."""
    rng, errors, held = np.random.default_rng(anchors + 1000), [], []
    for _ in range(STUDIES):
        crowd, truth = simulate(replace(kind, items=anchors + NEW_ITEMS), rng)
        new = np.arange(len(truth)) >= anchors
        fit = anchored(crowd, np.where(new, np.nan, truth), cross_validate=False)
        errors.append((np.array([fit.estimate, *crowd.fixed_rules.values()]) - truth)[:, new])
        held.append(((fit.lower <= truth) & (truth <= fit.upper))[new])
    power = 2 if kind.outcomes else 1
    ours, *fixed = np.mean(np.abs(np.hstack(errors)) ** power, axis=1) ** (1 / power)
    coverage = "" if kind.outcomes else f", {np.mean(held):.1%}"
    return f"{ours / min(fixed):.2f}, {ours / fixed[1]:.2f}{coverage}"


def one_at_a_time(name, anchors):
    """Cross-validated within single studies, where hindsight can also pick the rule that was lucky."""
    rng, ratios = np.random.default_rng(0), []
    for _ in range(SINGLE_STUDIES):
        crowd, truth = simulate(replace(KINDS[name], items=anchors), rng)
        estimates = np.array([anchored(crowd, truth).estimate, *crowd.fixed_rules.values()])
        ours, *fixed = np.abs(estimates - truth).mean(axis=1)
        ratios.append(ours / min(fixed))
    median, behind = f"{np.median(ratios):.3f}", f"{np.mean(np.array(ratios) > 1.03):.0%}"
    return {"Crowd": name, "Anchors": anchors, "Median ratio": median, "Studies over 1.03": behind}


def main():
    martire = "martire2018.csv"
    real = [
        published(martire, "error at most 14.0"),
        published(martire, "below the median", ("under 30%", pl.col("true") < 30)),
        published(martire, "below the median", ("over 70%", pl.col("true") > 70)),
        *(
            published(f"{name}.csv", "ratio at most 1.03")
            for name in ("coins_symmetric", "knowledge_1", "knowledge_3")
        ),
    ]
    kinds = [
        {"Crowd": name} | {f"{n} anchors": simulated(kind, n) for n in ANCHORS}
        for name, kind in KINDS.items()
    ]
    record(
        __file__,
        "Pooling: accuracy and coverage",
        "Published studies. Errors are in points out of 100: mean absolute, or root mean square where the "
        "truths are outcomes. The anchored estimate is cross-validated, and the hierarchical model has the "
        "paper's priors. These studies were in view when the method was designed.",
        table(real),
        f"Simulated crowds (`validation/crowds.py`): {STUDIES} studies in each cell, each scored on "
        f"{NEW_ITEMS} items of unknown truth. A cell gives the anchored estimate's error as a multiple of "
        "the best fixed rule's for that kind of crowd, then of the median's, then the share of truths that "
        "its 95% intervals hold (target 88%).",
        table(kinds),
        f"The hardest case is a crowd that needs no correction. In {SINGLE_STUDIES} single studies, the "
        "cross-validated error as a multiple of that study's own best fixed rule's:",
        table([one_at_a_time(name, anchors) for name in UNCORRECTED for anchors in (24, 60)]),
    )


if __name__ == "__main__":
    main()
