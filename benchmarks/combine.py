"""`combine` against metafor's rma.glmm: time, agreement and coverage, on simulated counts."""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit, logit, ndtr

import peritus
from benchmarks.record import record, table
from peritus.comparison.error_rates import RULES
from peritus.inference.studies.rates import Studies

SETS, RATE = 200, 0.005


def metafor(sets):
    """A row for each set (estimate, four limits and SD), and the seconds that all took."""
    frame = pl.concat(pl.DataFrame({"k": k, "n": n, "set": at}) for at, (k, n) in enumerate(sets))
    with tempfile.TemporaryDirectory() as folder:
        frame.write_csv(path := Path(folder, "counts.csv"))
        script = Path(__file__).with_suffix(".R")
        printed = subprocess.run(["Rscript", script, path], capture_output=True, check=True).stdout
    *fits, seconds = map(float, printed.split())
    return np.reshape(fits, (-1, 6)), seconds


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


def coverage(fits):
    lower, upper, first, last = logit(fits[~np.isnan(fits[:, 0]), 1:5]).T - logit(RATE)
    return f"{np.mean((lower <= 0) & (upper >= 0)):.1%} and {np.mean(ndtr(last) - ndtr(first)):.1%}"


def whole_job(studies, rng):
    """metafor is spared the repeated rules, and the half errors, which it cannot fit."""
    shares = expit(rng.normal([-4.5, -2], [1, 0.7], (studies, 2, 2))) / 2
    shares = np.concatenate([shares, 1 - shares.sum(axis=-1, keepdims=True)], axis=-1)
    counts = rng.multinomial(rng.integers(100, 3000, (studies, 2)), shares)
    counts[:, 0] = counts[:, 0, ::-1].copy()
    study, truth, step = np.indices(counts.shape).reshape(3, -1)
    frame = pl.DataFrame(
        {
            "study": np.char.add("study ", study.astype(str)),
            "truth": np.take(["different", "same"], truth),
            "response": np.take(["Exclusion", "Inconclusive", "Identification"], step),
            "count": counts.ravel(),
        }
    )
    loaded = peritus.load(frame, group="study")
    peritus.combine(loaded)
    _, ours = timed(lambda: peritus.combine(loaded))
    rules = [r for r in RULES if r.strength == "any" and r.inconclusives in ("dropped", "correct", "error")]
    sets = [np.array(rule.fraction(counts, (-1, 0, 1))) for rule in rules]
    _, theirs = metafor([*sets, *(np.delete(each, at, axis=1) for each in sets for at in range(studies))])
    return f"{studies} studies, every rule, and without each study", ours, theirs


def main():
    rng = np.random.default_rng(0)
    n = np.exp(rng.uniform(np.log(100), np.log(3000), (SETS, 6))).round()
    sets = list(
        zip(1.0 * rng.binomial(n.astype(int), expit(rng.normal(logit(RATE), 1, n.shape))), n, strict=True)
    )
    ours, seconds = timed(lambda: np.array([Studies.of(*each).combined() for each in sets]))
    theirs, their_seconds = metafor(sets)
    times = [("One fit of 6 studies", seconds / SETS, their_seconds / SETS)]
    times += [whole_job(studies, rng) for studies in (10, 40)]
    apart = np.abs(ours[:, 0] / theirs[:, 0] - 1)
    record(
        __file__,
        "Several studies: against metafor",
        "All data are simulated. Times are processor time, without starting either program. rma.glmm uses 25 "
        "quadrature points.",
        table(
            [
                {"Job": job, "Peritus": f"{a:.3g} s", "metafor": f"{b:.3g} s", "Times faster": f"{b / a:.0f}"}
                for job, a, b in times
            ]
        ),
        f"On {SETS} sets of six studies of 100 to 3,000 trials, with a rate of 0.5% and an SD of 1, the "
        f"estimates differ by a median of {np.nanmedian(apart):.2%} of themselves, and by at most "
        f"{np.nanmax(apart):.2%}. metafor gave no fit for {np.isnan(apart).sum()}. The 95% intervals for the "
        f"typical study and for a new one cover {coverage(ours)}; metafor's cover {coverage(theirs)}.",
    )


if __name__ == "__main__":
    main()
