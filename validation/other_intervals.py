"""Coverage of every other interval that `measures` gives: the remaining measures, and single examiners."""

from collections import defaultdict
from dataclasses import replace
from itertools import product

import numpy as np

from benchmarks.record import record, table
from peritus.comparison.means import Ratings
from peritus.comparison.measures import AVERAGED, MEASURES
from peritus.comparison.rates import response_rates
from peritus.estimation.measures import TrialScores
from peritus.inference.crossed import Crossing
from peritus.inference.intervals import bounded, contrast, independent_contrast, symmetric, unit_interval
from peritus.inference.reliability import reliability
from validation.studies import Population, arrange, estimates, ratings

SIDES = (-1,) * 5 + (0, 0) + (1,) * 5  # the two least sure ratings are inconclusive
DIFFERENCE = np.array([[1.0, -1.0]])
LEAST = 0.01


def covered(interval, truth):
    """Of the studies that gave an interval, the share whose first one holds the truth."""
    lower, upper = interval.lower[:, 0], interval.upper[:, 0]
    given = ~np.isnan(lower) & ~np.isnan(upper)
    return np.mean((lower[given] <= truth) & (truth <= upper[given]))


def estimation_scores(layout, population, studies, rng):
    """Each trial's value and the limits of its mean. An outcome happens as often as its item's frequency."""
    truth, response = estimates(layout, population, studies, rng)
    response = np.round(response, 2)
    outcome = 1.0 * (rng.random((studies, layout.item.max() + 1))[:, layout.item] < truth)
    forecasts = TrialScores(response, outcome)
    return {
        "absolute_error": (TrialScores(response, truth).absolute_error, (0.0, 1.0)),
        "absolute_error on outcomes": (forecasts.absolute_error, (0.0, 1.0)),
        "brier": (forecasts.brier, (0.0, 1.0)),
        "log_score": (forecasts.log_score, (0.0, -np.log(LEAST))),
        "gain over a constant": (np.abs(0.5 - truth) - np.abs(response - truth), None),
    }


def simulate(examiners, items, population, studies, rng):
    layout = arrange("crossed", examiners, items, rng)
    rated = Ratings(layout, *ratings(layout, population, studies, rng), SIDES)
    return rated, Crossing(layout), estimation_scores(layout, population, studies, rng)


def true_values(items, population, rng):
    """For each of the two groups, from many new examiners on new tests."""
    rated, crossing, estimated = simulate(1, items, population, 1_000_000 // items, rng)
    truths = {measure: rated.scores[measure].mean(axis=0) for measure in AVERAGED}
    truths |= {name: crossing.unit_means(values)[0].mean(axis=0) for name, (values, _) in estimated.items()}
    return truths | {"rates": (rated.scores.outcomes / rated.scores.trials[:, None]).mean(axis=2)[..., 0]}


def groups(examiners, items, population, studies, rng):
    truths = true_values(items, population, rng)
    rated, crossing, estimated = simulate(examiners, items, population, studies, rng)
    found = {name: (rated.means(name), rated.limits(name)) for name in AVERAGED}
    found |= {name: (crossing.mean(values), limits) for name, (values, limits) in estimated.items()}
    for name, (means, limits) in found.items():
        first, second = truths[name]
        if limits is None:
            yield ("group", name), covered(symmetric(means.estimate()), first)
        else:
            yield ("group", name), covered(bounded(means.estimate(), limits), first)
            yield ("contrast", name), covered(contrast(means, DIFFERENCE, limits), first - second)
    for side, name in enumerate(("exclusion (NPV)", "inconclusive", "identification (diagnosticity, PPV)")):
        rates = response_rates(rated, np.equal(SIDES, side - 1), 0.95)
        different, same = truths["rates"][:, side]
        yield ("group", "outcome rates"), min(covered(rates.different, different), covered(rates.same, same))
        yield ("group", f"likelihood ratio of {name}"), covered(rates.likelihood_ratio, same / different)


def singles(items, population, studies, rng):
    """Examiners who are all alike, so that one's own expected score is known."""
    population = replace(population, examiner_sd=0.0, bias_sd=0.0)
    truths = true_values(items, population, rng)
    rated, crossing, estimated = simulate(1, items, population, studies, rng)
    for name in AVERAGED:
        interval = MEASURES[name].usual_interval(rated.scores, 0.95)
        yield ("examiner", name), covered(interval, truths[name][0])
    for name, (values, limits) in estimated.items():
        if limits is not None:
            interval = unit_interval(crossing, *crossing.unit_means(values), limits, 0.95)
            yield ("examiner", name), covered(interval, truths[name][0])
    # Counts alone are right to take trials as independent only where items do not vary.
    population = replace(population, item_sd=0.0, interaction_sd=0.0, noise_sd=1.05)
    rated = simulate(1, items, population, studies, rng)[0]
    for name in AVERAGED:
        interval = independent_contrast(MEASURES[name].usual_interval(rated.scores, 0.95), DIFFERENCE)
        yield ("counts", name), covered(interval, truths[name] @ DIFFERENCE[0])


def reliabilities(examiners, items, population, studies, rng):
    """The truth is the ratio of the expected variances, which are estimated from all the studies together."""
    rated, crossing, estimated = simulate(examiners, items, population, studies, rng)
    for name, (values, within) in {
        "auc": (rated.scores.auc, rated.within("auc")),
        "proportion_correct": (rated.scores.proportion_correct, rated.within("proportion_correct")),
        "absolute_error": crossing.unit_means(estimated["absolute_error"][0]),
    }.items():
        interval, error = reliability(crossing, values, within, 0.95)
        truth = 1 - np.mean(error[:, 0] ** 2) / values[:, :examiners].var(axis=1, ddof=1).mean()
        yield ("reliability", name), covered(interval, truth)


def coverages(sizes, skills, studies, rng):
    found = defaultdict(list)
    for (examiners, items), skill in product(sizes, skills):
        population = Population((skill, skill * 0.75))
        for key, value in (
            *groups(examiners, items, population, studies, rng),
            *reliabilities(examiners, items, population, studies, rng),
            *singles(items, population, studies, rng),
        ):
            found[key].append(value)
    return found


def main():
    sizes, skills = [(5, 24), (44, 24), (10, 100)], [0.0, 1.3, 2.0, 3.0]
    found = coverages(sizes, skills, 2000, np.random.default_rng(1))
    kinds = {
        "group": "Group",
        "contrast": "Contrast",
        "examiner": "One examiner",
        "counts": "Contrast of counts",
        "reliability": "Reliability",
    }

    def span(values):
        return f"{min(values):.1%} to {max(values):.1%}" if values else ""

    rows = [
        {"Measure": name} | {heading: span(found.get((kind, name))) for kind, heading in kinds.items()}
        for name in dict.fromkeys(name for _, name in found)
    ]
    record(
        __file__,
        "The other intervals of `measures`",
        f"Lowest and highest coverage of 95% intervals over {len(sizes) * len(skills)} cells of 2,000 "
        f"simulated studies: examiners × items of {', '.join(f'{a} × {b}' for a, b in sizes)}, and d of "
        f"{', '.join(map(str, skills))}, with inconclusives and group × item variation. One cell's Monte "
        "Carlo error is 0.5 points.",
        table(rows),
    )


if __name__ == "__main__":
    main()
