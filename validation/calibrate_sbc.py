"""Simulation-based calibration of the calibration model's sampler, under both sets of priors."""

import argparse
from functools import partial

import numpy as np
from scipy.special import erf, expit, logit

from benchmarks.record import record, table
from peritus.estimation.calibration.arrangement import ArrangedTrials
from peritus.estimation.calibration.chain import Chain
from peritus.estimation.calibration.fit import PARAMETERS, model_of
from peritus.estimation.calibration.priors import priors_named
from validation import sbc
from validation.calibrate_studies import answers, from_default_priors, from_paper_priors, study_of

GROUP = np.array([0, 0, 0, 1, 1, 1, 1, 1])
ITEMS = 7
DRAWS = 39
# Ranks are uniform only among independent draws. The paper's priors make funnels that take longer to cross.
THIN = {"default": 24, "paper": 96}
# In use this limit comes from the answers. Here it is fixed, and low enough to matter.
HIGHEST_TAU = 200.0


def replicate(rng, priors, known, thin):
    drawn = (
        from_paper_priors(rng, GROUP)
        if priors == "paper"
        else from_default_priors(rng, GROUP, known, HIGHEST_TAU)
    )
    truth, values = rng.random(ITEMS), [drawn[name][0] for name in PARAMETERS]
    response = answers(rng, *values, truth)
    response[1, :3] = response[4, 5:] = np.nan
    arranged = ArrangedTrials.of(study_of(response, truth, GROUP), truth_known=known)
    model = model_of(arranged, priors)
    chain = Chain(arranged, priors_named(priors, truth_known=known, highest_tau=HIGHEST_TAU), rng)
    ends = np.cumsum([len(labels) for _, labels in model.layout.values()])
    chain(np.empty((model.warmup, ends[-1]), np.float32), 1, True)
    chain(rows := np.empty((DRAWS, ends[-1]), np.float32), thin, False)
    sampled = dict(zip(model.layout, np.split(rows.astype(float), ends[:-1], axis=1), strict=True))
    pairs = {}
    for name in PARAMETERS:
        for suffix, true in zip(("", "_centre", "_sd"), drawn[name], strict=True):
            pairs[name + suffix] = (true[1], sampled[name + suffix][:, 1])
    if not known:
        pairs["frequency"] = (truth[0], sampled["frequency"][:, 0])
        pairs["level"] = (truth.mean(), sampled["frequency"].mean(axis=1))
        pairs["spread"] = (truth.std(), sampled["frequency"].std(axis=1))
    # The likelihood shows up a sampler that ignores the data, which the parameters' ranks cannot.
    fit = partial(log_likelihood, response)
    draws = [sampled[name] for name in PARAMETERS]
    return pairs | {"likelihood": (fit(*values, truth), fit(*draws, sampled.get("frequency", truth)))}


def log_likelihood(response, delta, criterion, tau, truth):
    mu = expit(delta[..., None] * logit(truth)[..., None, :] + logit(criterion)[..., None])
    root = np.sqrt(tau / 2 + 1e-30)[..., None]
    mass = erf((1 - mu) * root) + erf(mu * root)
    return np.nansum(np.log(root / mass) - ((response - mu) * root) ** 2, axis=(-2, -1))


def rows(count):
    for seed, (priors, known) in enumerate((p, k) for p in ("default", "paper") for k in (True, False)):
        found = sbc.ranks(partial(replicate, priors=priors, known=known, thin=THIN[priors]), count, seed)
        name, p = sbc.lowest_p(found)
        covered = [sbc.coverage(values) for values in found.values()]
        yield {
            "Priors": priors,
            "Truth": "known" if known else "unknown",
            "Sweeps apart": THIN[priors],
            "Quantities": len(found),
            "Least uniform": name,
            "Its corrected p (target above 0.01)": f"{p:.3f}",
            "95% intervals hold": f"{np.mean(covered):.1%} ({min(covered):.1%} to {max(covered):.1%})",
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=200)
    count = parser.parse_args().studies
    record(
        __file__,
        "Simulation-based calibration of the calibration model",
        f"Each row is {count:,} studies simulated from the priors: 3 + 5 examiners by {ITEMS} items, with "
        f"five trials missing. Each true value is ranked among {DRAWS} draws, as many sweeps apart as its "
        "row says. The quantities are one examiner's three parameters, one group's six, the log likelihood "
        "and, where truths are unknown, one item's frequency and the mean and spread of all. Coverage is "
        "the mean over quantities, with its range; one quantity's has a standard error of "
        f"{(0.95 * 0.05 / count) ** 0.5:.1%}.",
        table(list(rows(count))),
    )


if __name__ == "__main__":
    main()
