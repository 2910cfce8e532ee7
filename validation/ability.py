"""The ability model: calibration of its sampler, its ranking of examiners, and its held-out predictions."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from scipy.stats import norm, spearmanr

import peritus
from benchmarks.record import record, table
from peritus.analyses.cells import Cells
from peritus.comparison.ability.expected import common_counts
from peritus.comparison.ability.fitting import fit
from peritus.comparison.measures import Scores
from tests.published import load_published
from validation import sbc
from validation.ability_studies import Plan, all_chances, answers, chances, from_priors, one_chain

SHARED = Path(__file__).resolve().parents[2] / "shared"
DRAWS, THIN, FOLDS = 39, 20, 5
DESIGNS = {
    "3 steps": ((-1, 0, 1), (8,), 16, 10, True),
    "2 steps": ((-1, 1), (8,), 16, 10, True),
    "5 steps, two groups": ((-1, -1, 0, 1, 1), (3, 5), 16, 4, True),
    "6 steps, two groups, no items": ((-1, -1, -1, 1, 1, 1), (3, 4), 16, 16, False),
}


def replicate(rng, design):
    """True values and draws, of the parameters and of what the tables derive from them."""
    plan = Plan.sparse(rng, *design)
    true = from_priors(rng, plan)
    step = answers(rng, true, plan)
    sample = one_chain(rng, plan, step, DRAWS, THIN)
    arranged, trials = sample.arranged, sample.arranged.trials
    sign = 2 * arranged.showing_truth - 1
    effect = true["effect"][arranged.showing_cell, arranged.showing_code]
    true["strength"] = true["mean_discrimination"][arranged.showing_cell] / 2 + sign * effect
    pairs = {}
    for name in sample.draws:
        pairs[f"first {name}"] = (true[name].ravel()[0], sample[name][:, 0])
        if sample[name].shape[1] > 1:
            pairs[f"last {name}"] = (true[name].ravel()[-1], sample[name][:, -1])
    # The likelihood shows up a sampler that ignores the data, which the parameters' ranks cannot.
    chance, every = all_chances(true, plan), np.arange(len(step))
    drawn = chances(sample.cuts()[:, trials.unit, trials.truth], sample.effects[:, trials.showing])
    fits = chance[plan.unit, plan.item, step], drawn[:, every, trials.step]
    pairs["likelihood"] = tuple(np.log(each + 1e-300).sum(axis=-1) for each in fits)
    _, counts = next(common_counts(sample, rng))
    exact = Scores(np.stack([chance[0, plan.truth == truth].sum(axis=0) for truth in (0, 1)]), plan.sides)
    for name in ("false_positive", "false_negative", "proportion_correct"):
        pairs[name] = (exact[name], Scores(counts[:, 0], plan.sides)[name])
    return pairs


def calibration(count):
    for seed, (label, design) in enumerate(DESIGNS.items()):
        found = sbc.ranks(partial(replicate, design=design), count, seed)
        name, p = sbc.lowest_p(found)
        covered = [sbc.coverage(values) for values in found.values()]
        yield {
            "Design": label,
            "Quantities": len(found),
            "Least uniform": name,
            "Its corrected p (target above 0.01)": f"{p:.3f}",
            "95% intervals hold": f"{np.mean(covered):.1%} ({min(covered):.1%} to {max(covered):.1%})",
        }


def ranked(rng, each, item_sd, examiners=40, items=200):
    """Rank correlations with the true score and skill, in a study that is not of the model's form.

    Noise is normal, skill multiplies an item's clarity, and clarity is skewed.
    """
    same = np.arange(items) % 2 == 0
    clarity = np.where(same, 1, -1) * (1.2 + item_sd * (rng.gamma(4, 0.5, items) - 2))
    skill = rng.lognormal(0, 0.3, examiners)
    mean = skill[:, None] * clarity + rng.normal(0, 0.25, (examiners, 1))
    band = rng.lognormal(np.log(0.6), 0.3, (examiners, 1))
    right = np.where(same, 1, -1) * mean
    true = (norm.cdf(right - band) + norm.cdf(right + band)).mean(axis=1) / 2
    seen = rng.random((examiners, items)).argsort(axis=1)[:, :each]
    examiner, item = np.arange(examiners).repeat(each), seen.ravel()
    felt = (mean[examiner, item] + rng.normal(size=len(item))) / band[examiner, 0]
    columns = {"examiner": examiner, "item": item, "truth": np.where(same[item], "same", "different")}
    study = peritus.load(pl.DataFrame(columns | {"response": np.digitize(felt, [-1, 1]) + 1}), scale=(1, 3))
    rows = peritus.ability(study, draws=100, jobs=1).tables["examiners"].sort(pl.col("examiner").cast(int))
    pairs = [("observed_correct", true), ("proportion_correct", true)]
    pairs += [("observed_correct", skill), ("discrimination", skill)]
    inside = (rows["proportion_correct_lower"].to_numpy() <= true) & (
        true <= rows["proportion_correct_upper"].to_numpy()
    )
    return [*(spearmanr(rows[name], aim).statistic for name, aim in pairs), inside.mean()]


def ranking(count):
    for seed, (each, item_sd) in enumerate([(20, 1.0), (40, 1.0), (40, 0.5)]):
        found = np.array([ranked(rng, each, item_sd) for rng in np.random.default_rng(seed).spawn(count)])
        yield {
            "Trials each": each,
            "SD of items": item_sd,
            "With the true score: raw, model": gain(*found.T[:2]),
            "With the true skill: raw, model": gain(*found.T[2:4]),
            "95% intervals hold the true score": f"{found[:, 4].mean():.1%}",
        }


def gain(raw, model):
    error = (model - raw).std(ddof=1) / len(raw) ** 0.5
    return f"{raw.mean():.3f}, {model.mean():.3f} ({(model - raw).mean():+.3f} ± {error:.3f})"


def held_out_scores(study, held):
    """The log probability of each held-out response: by the model, and by its item's frequencies."""
    rest = study.select(~held)
    cells = Cells.of(rest)
    sample = fit(rest, cells.layout, cells.names, draws=250, jobs=1).sample(250)
    arranged, step, truth = sample.arranged, study.response[held], study.same[held].astype(int)
    # An item that is only among the held-out trials is a new one.
    shown = dict(zip(np.array(rest.item.labels)[arranged.showing_code], sample.effects.T, strict=True))
    fresh = sample["item_sd"] * np.random.default_rng(0).normal(size=(len(sample), 1))
    names = np.array(study.item.labels)[study.item.codes[held]]
    effects = np.column_stack([shown.get(name, fresh[:, t]) for name, t in zip(names, truth, strict=True)])
    assert rest.examiner.labels == study.examiner.labels
    drawn = chances(sample.cuts()[:, study.examiner.codes[held], truth], effects)
    scores = [drawn[:, np.arange(len(step)), step].mean(axis=0)]
    by_item, by_truth = np.zeros((len(study.item), 3)), np.zeros((2, 3))
    np.add.at(by_item, (study.item.codes[~held], rest.response), 1)
    np.add.at(by_truth, (rest.same.astype(int), rest.response), 1)
    counts, usual = by_item[study.item.codes[held]], (by_truth / by_truth.sum(axis=1, keepdims=True))[truth]
    for weight in (0.25, 0.5, 1, 1.5, 2, 4, 8):
        scores.append((counts + weight * usual)[np.arange(len(step)), step] / (counts.sum(axis=1) + weight))
    return np.log(scores)


def prediction():
    study = load_published(SHARED, "ulery2011.csv").scored()
    fold = np.random.default_rng(0).permutation(len(study)) % FOLDS
    scores = np.empty((8, len(study)))
    for k in range(FOLDS):
        scores[:, fold == k] = held_out_scores(study, fold == k)
    model, best = scores[0], scores[1 + scores[1:].mean(axis=1).argmax()]
    better = model - best
    error = np.linalg.norm(np.bincount(study.examiner.codes, weights=better - better.mean())) / len(study)
    return {
        "Trials": f"{len(study):,}",
        "Item frequencies": f"{best.mean():.4f}",
        "The model": f"{model.mean():.4f}",
        "Gain ± SE (target above 0)": f"{better.mean():+.4f} ± {error:.4f}",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=400, help="for each design that is calibrated")
    parser.add_argument("--rankings", type=int, default=30, help="studies for each design that is ranked")
    options = parser.parse_args()
    record(
        __file__,
        "Validation of the ability model",
        "## Simulation-based calibration",
        f"Each row is {options.studies:,} small sparse studies simulated from the priors. Each true value "
        f"is ranked among {DRAWS} draws, {THIN} sweeps apart. The quantities are the first and last of each "
        "kind of parameter, the log likelihood, and one examiner's expected rates. "
        "Coverage is the mean over quantities, with its range; one quantity's has a standard error "
        f"of {(0.95 * 0.05 / options.studies) ** 0.5:.1%}.",
        table(list(calibration(options.studies))),
        "## Ranking examiners",
        "Spearman's correlation of the raw score, and of the model's estimate, with each examiner's true "
        "proportion correct on all items and with their true skill. In brackets is the gain and its "
        f"standard error; the target is a gain above 0. Each row is {options.rankings} simulated studies of "
        "40 examiners, who each see a random few of 200 items. The studies are not of the model's form: "
        "noise is normal, skill multiplies an item's clarity, and clarity is skewed.",
        table(list(ranking(options.rankings))),
        "## Held-out conclusions",
        f"The mean log probability of each conclusion in `ulery2011.csv`, by {FOLDS}-fold cross-validation; "
        "higher is better. Item frequencies are shrunk towards those of the item's truth, by whichever of "
        "seven weights scores best on the held-out trials. The standard error allows for examiners.",
        table([prediction()]),
    )


if __name__ == "__main__":
    main()
