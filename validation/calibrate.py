"""The calibration model against JAGS and the paper, and the coverage of calibrate's intervals."""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit

import peritus
from benchmarks.record import record, table
from peritus.estimation.calibration.fit import PARAMETERS, fit_unknown_truths
from peritus.estimation.single_answer import without_single_answers
from tests.published import load_published
from validation.calibrate_studies import answers, curves, study_of
from validation.replication.reported import POOLED_ERROR

SHARED = Path(__file__).resolve().parents[2] / "shared"
# The limits of expert minus novice, from JAGS under the paper's priors.
CONTRASTS = {
    ("calibration", "US"): (-5.40, -3.85),
    ("calibration", "Non-US"): (-1.49, -0.14),
    ("precision", "US"): (-2.30, -1.22),
    ("precision", "Non-US"): (-2.03, -1.02),
}
ITEMS = 20


def agreement(draws, diagnostics, reference):
    """Our posterior means minus those of JAGS, in Monte Carlo standard errors of the difference."""
    ess, z = dict(diagnostics.select("parameter", "ess").rows()), []
    for row in reference.to_dicts():
        name, label = row.get("parameter", "frequency"), str(row.get("examiner", row.get("item")))
        ours = draws[name].values[..., draws[name].labels.index(label)]
        error = np.sqrt(row["mcse"] ** 2 + ours.var() / ess[f"{name}[{label}]"])
        z.append((ours.mean() - row["mean"]) / error)
    return np.array(z)


def contrast_limits(result, measure, country):
    pair = {"first": f"{country} HW Expert", "second": f"{country} Novice", "measure": measure}
    return result.tables["contrasts"].filter(**pair).select("lower", "upper").row(0)


def pooled_error(study, posterior):
    truth = dict(zip(np.array(study.item.labels)[study.item.codes], study.truth, strict=True))
    frequency = posterior.draws["frequency"]
    return np.abs(study.top * frequency.mean() - [truth[label] for label in frequency.labels]).mean()


def against_the_paper():
    study, _ = without_single_answers(load_published(SHARED, "martire2018.csv").scored())
    known = {priors: peritus.calibrate(study, priors=priors) for priors in ("paper", "default")}
    unknown = {priors: fit_unknown_truths(study, priors=priors) for priors in known}

    def row(quantity, target, paper, default="–"):
        return {
            "Quantity": quantity,
            "Target for the paper's priors": target,
            "Paper's priors": paper,
            "Default priors": default,
        }

    for name, draws, diagnostics in [
        ("calibration", known["paper"].draws, known["paper"].tables["diagnostics"]),
        ("pool", unknown["paper"].draws, unknown["paper"].diagnostics),
    ]:
        z = agreement(draws, diagnostics, pl.read_csv(SHARED / "reference" / f"martire_{name}_jags.csv"))
        found = f"root mean square {np.sqrt((z**2).mean()):.2f}, largest {np.abs(z).max():.2f}"
        what = "δ, c and τ" if name == "calibration" else "pooled frequencies"
        yield row(f"{len(z)} {what} against JAGS, in Monte Carlo errors", "about 1, and below 4.5", found)
    for (measure, country), limits in CONTRASTS.items():
        found = (
            "[{:.2f}, {:.2f}]".format(*contrast_limits(result, measure, country)) for result in known.values()
        )
        yield row(f"Expert − novice, {measure}, {country}", "[{:.2f}, {:.2f}] ± 0.1".format(*limits), *found)
    yield row(
        "Pooled absolute error",
        f"{POOLED_ERROR['everyone']['hierarchical']} ± 0.1",
        *(f"{pooled_error(study, fit):.2f}" for fit in unknown.values()),
    )


def people(rng, group):
    """δ, c and τ of examiners from two populations, of which the first is better."""
    z = rng.normal(size=(3, len(group)))
    return (
        0.9 - 0.3 * group + 0.25 * z[0],
        expit(0.3 * group + 0.5 * z[1]),
        np.exp(4 - 0.5 * group + 0.5 * z[2]),
    )


def scores(rng, group):
    """A simulated study, its examiners' parameters, and their true scores."""
    truth, parameters = rng.uniform(0.02, 0.98, ITEMS), people(rng, group)
    response, mu = answers(rng, *parameters, truth), curves(*parameters[:2], truth)
    true = {"calibration": ((mu - truth) ** 2).sum(axis=1), "precision": ((response - mu) ** 2).sum(axis=1)}
    return response, truth, dict(zip(PARAMETERS, parameters, strict=True)) | true


def forecasts(rng, examiners, items):
    """Of events whose chances the examiners see with noise, and report truly: the curve is the diagonal."""
    outcome = (rng.random(items) < 0.5).astype(float)
    return expit(outcome - 0.5 + rng.normal(0, 0.6, items) + rng.normal(0, 0.8, (examiners, items))), outcome


def band_errors(many, group, truth):
    """Each group's expected absolute error on new items in each band that a study's truths occupy."""

    def band(values):
        return np.rint(4 * (values - truth.min()) / np.ptp(truth))

    responses, truths = (np.array([each[part] for each in many]) for part in (0, 1))
    errors = [np.abs(responses[:, group == g] - truths[:, None]).mean(axis=1) for g in (0, 1)]
    return np.array([error[band(truths) == b].mean() for error in errors for b in np.unique(band(truth))])


def coverage(count):
    rng, group, held = np.random.default_rng(0), np.repeat([0, 1], [8, 16]), defaultdict(list)
    many = [scores(rng, group) for _ in range(5000)]
    population = {
        name: np.array([np.mean([each[2][name][group == g] for each in many]) for g in (0, 1)])
        for name in ("calibration", "precision")
    }
    brier = np.mean(np.subtract(*forecasts(rng, 1, 1_000_000)) ** 2)

    def hold(what, rows, prefix, true):
        lower, upper = (rows[prefix + end].to_numpy() for end in ("lower", "upper"))
        held[what] += list(((lower <= true) & (true <= upper))[~np.isnan(lower)])

    for _ in range(count):
        response, truth, true = scores(rng, group)
        tables = peritus.calibrate(study_of(response, truth, group), draws=150, jobs=1).tables
        for name, values in true.items():
            hold(f"An examiner's {name}", tables["examiners"], f"{name}_", values)
        for name, expected in population.items():
            means = np.bincount(group, true[name]) / np.bincount(group)
            groups, contrast = (tables[each].filter(measure=name) for each in ("groups", "contrasts"))
            hold(f"Group mean of {name}, these examiners", groups, "", means)
            hold(f"Group mean of {name}, population", groups, "population_", expected)
            hold(f"Contrast of {name}, these examiners", contrast, "", means[0] - means[1])
            hold(f"Contrast of {name}, population", contrast, "population_", expected[0] - expected[1])
        bands = tables["error_by_truth"].sort("group", "truth")
        hold("Absolute error in a band of truth", bands, "", band_errors(many, group, truth))
        events = peritus.calibrate(study_of(*forecasts(rng, len(group), 60), group)).tables
        hold(
            "A point of a reliability curve",
            events["reliability"],
            "",
            events["reliability"]["forecast"].to_numpy(),
        )
        hold("A group's Brier score", events["groups"], "brier_", brier)
        hold("Contrast of Brier scores", events["contrasts"], "", 0)
    return [
        {"Interval": what, "Intervals": len(hits), "Held (nominal 95%)": f"{np.mean(hits):.1%}"}
        for what, hits in held.items()
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=100)
    count = parser.parse_args().studies
    record(
        __file__,
        "The calibration model: agreement and coverage",
        "Default runs on `martire2018.csv`:",
        table(list(against_the_paper())),
        f"Coverage in {count} simulated studies of 8 + 16 examiners by {ITEMS} items (60 for events), with "
        "new examiners and items in each. The populations are fixed, not drawn from the priors.",
        table(coverage(count)),
    )


if __name__ == "__main__":
    main()
