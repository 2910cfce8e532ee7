"""A simulated study of each kind, with its report, for trying the commands on."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from hashlib import sha256
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from scipy.special import expit, logit

from peritus.analyses.report.run import report
from peritus.folders import Earlier, FileSet
from peritus.output import csv_bytes
from peritus.reading.described import describe
from peritus.reading.loading import load
from peritus.result import Result

GROUPS = ("expert", "novice")
EXAMINERS = 20
"""In each group."""
PAIRS, FEATURES = 60, 30
SEED = 0
_SECONDS_TO_REPORT = 600

_GROUP = np.repeat([0, 1], EXAMINERS)


def demo(folder: str | PathLike[str] = "peritus-demo") -> dict[str, Result]:
    """Write comparison.csv and estimation.csv into a folder, both simulated, with a report page for each.

    The files need no options to be read. Gives the two reports, under "comparison" and "estimation".
    """
    folder = Path(folder)
    studies = {"comparison": simulated_comparison(), "estimation": simulated_estimation()}
    files = FileSet(folder, "demo", unrecorded=partial(_unrecorded, folder, studies))
    names = [f"{kind}.{ending}" for kind in studies for ending in ("csv", "html")]
    files.check(names)
    reports = {}
    with TemporaryDirectory() as drafts:
        for kind, trials in studies.items():
            (path := Path(drafts, f"{kind}.csv")).write_bytes(csv_bytes(trials))
            study = load(path)
            reports[kind] = report(
                replace(study, reading=replace(study.reading, paths=(folder / path.name,)))
            )
            reports[kind].save(path.with_suffix(".html"))
        files.write((name, Path(drafts, name).read_bytes()) for name in names)
    return reports


def _unrecorded(folder: Path, studies: dict[str, pl.DataFrame]) -> Earlier:
    """Trials that are the demo's to the byte, and a whole page that was written just after them."""
    files = {}
    for kind, trials in studies.items():
        table, page = folder / f"{kind}.csv", folder / f"{kind}.html"
        if table.is_file() and table.read_bytes() == csv_bytes(trials):
            files[table.name] = True
            if page.is_file() and sha256(table.read_bytes()).hexdigest().encode() in (
                html := page.read_bytes()
            ):
                soon = page.stat().st_mtime - table.stat().st_mtime < _SECONDS_TO_REPORT
                files[page.name] = soon and html.rstrip().endswith(b"</html>")
    return Earlier(None, files)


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
    """One row for each of the responses, which are shaped (examiner, item)."""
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
