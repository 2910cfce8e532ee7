"""A simulated study of each kind, with its report, for trying the commands on."""

from __future__ import annotations

from os import PathLike
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit, logit

from peritus.analyses.report import report
from peritus.output import check_destination, writing
from peritus.problems import InputError
from peritus.reading.described import describe
from peritus.reading.loading import load
from peritus.result import Result

GROUPS = ("expert", "novice")
EXAMINERS = 20
"""In each group."""
PAIRS, FEATURES = 60, 30
SEED = 0

_GROUP = np.repeat([0, 1], EXAMINERS)


def demo(folder: str | PathLike[str] = "peritus-demo") -> dict[str, Result]:
    """Write comparison.csv and estimation.csv into a folder, both simulated, with a report page for each.

    The files need no options to be read. Gives the two reports, under "comparison" and "estimation".
    """
    studies = {"comparison": simulated_comparison(), "estimation": simulated_estimation()}
    for kind in studies:
        _check_replaceable(Path(folder, f"{kind}.csv"))
        check_destination(Path(folder, f"{kind}.html"))
    reports = {}
    for kind, trials in studies.items():
        with writing(path := Path(folder, f"{kind}.csv")) as draft:
            trials.write_csv(draft)
        reports[kind] = report(load(path))
        reports[kind].save(path.with_suffix(".html"))
    return reports


def _check_replaceable(path: Path) -> None:
    check_destination(path)
    if path.exists():
        with path.open("rb") as file:
            if b"simulated" not in file.readline(1000):
                raise InputError(
                    f"{path} is there already and is not simulated. Name another folder with -o.",
                    option="output",
                )


def simulated_comparison() -> pl.DataFrame:
    """Experts and novices rate the same pairs from 1 (surely different) to 12 (surely the same).

    A signal-detection model in which examiners differ in skill and bias, pairs differ in difficulty, and the
    two groups do not find quite the same pairs hard.
    """
    rng = np.random.default_rng(SEED)
    same = rng.permutation(np.arange(PAIRS) % 2 == 0)
    skill = rng.normal(np.array([2.1, 0.9])[_GROUP], 0.35)[:, None]
    bias = rng.normal(np.array([-0.2, 0.25])[_GROUP], 0.25)[:, None]
    ease = rng.normal(0, 0.5, PAIRS) + rng.normal(0, 0.2, (2, PAIRS))[_GROUP]
    evidence = np.where(same, 1, -1) * (skill / 2 + ease) + bias + rng.normal(0, 0.9, ease.shape)
    rating = 1 + np.digitize(evidence, np.linspace(-2, 2, 11))
    trials = _trials("pair", np.where(same, "same", "different"), rating)
    return describe(trials, kind="comparison", scale="1..12")


def simulated_estimation() -> pl.DataFrame:
    """Experts and novices estimate how common each feature is, in per cent.

    Their log odds are the truth's, shrunk towards a half, with an error that everyone shares on a feature and
    one of their own.
    """
    rng = np.random.default_rng(SEED)
    truth = rng.permutation(np.linspace(2, 98, FEATURES).round())
    slope = rng.lognormal(np.log([0.7, 0.4])[_GROUP], 0.25)[:, None]
    noise = rng.lognormal(np.log([0.6, 0.9])[_GROUP], 0.2)[:, None]
    bias = rng.normal(0, 0.2, slope.shape)
    shared = rng.normal(0, 0.35, FEATURES) + rng.normal(0, 0.15, (2, FEATURES))[_GROUP]
    odds = slope * logit(truth / 100) + bias + shared + noise * rng.normal(size=shared.shape)
    trials = _trials("feature", truth.astype(int), (100 * expit(odds)).round().astype(int))
    return describe(trials, kind="estimation", scale="0..100")


def _trials(item: str, truth: np.ndarray, responses: np.ndarray) -> pl.DataFrame:
    """One row for each cell of responses shaped (examiner, item)."""
    who, what = (index.ravel() for index in np.indices(responses.shape))
    examiners = [f"{group[0].upper()}{number + 1:02}" for group in GROUPS for number in range(EXAMINERS)]
    return pl.DataFrame(
        {
            "examiner": np.array(examiners)[who],
            "group": np.array(GROUPS)[_GROUP[who]],
            "item": [f"{item}-{number + 1:02}" for number in what],
            "truth": truth[what],
            "response": responses.ravel(),
            "simulated": True,
        }
    )
