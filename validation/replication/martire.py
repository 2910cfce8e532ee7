"""Martire et al. (2018), from the authors' data file and with their priors."""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

import peritus
from peritus.estimation.single_answer import without_single_answers
from tests.published import OPTIONS
from validation import calibrate as witness
from validation.replication import diagrams, reported
from validation.replication.exhibit import Claim, Exhibit, Paper, number, plot_of

SUBSETS = {
    "everyone": (),
    "experts": ("HandwritingExpert=HW Expert",),
    "US experts": ("Condition=US HW Expert",),
}
SHOWN = (21, 2, 67, 3, 13, 81)
SAMPLED = "Both figures are sampled, and JAGS mixes slowly on this model."
MONTE_CARLO = 0.15
"""How far a sampled figure may lie from the paper's for rounding and both samplers' noise to explain it."""


def _mean_errors(result):
    return dict(result.tables["groups"].filter(measure="absolute_error").select("group", "pooled").rows())


def _error_by_truth(fit):
    note = (
        "From `peritus calibrate`. The paper's figure also shows the stimuli, which are not in the data "
        "file, and its text gives no values. Its bars are within-cell intervals; ours allow for both "
        "examiners and items. The one examiner who answered 50 throughout is left out here."
    )
    return Exhibit("Figure 1", "Error by the rarity of the feature", note, plot_of(fit, "error_by_truth"))


def _accuracy(load):
    groups, expertise = peritus.measures(load()), peritus.measures(load(group="HandwritingExpert"))
    errors = _mean_errors(groups) | _mean_errors(expertise)
    claims = [number(f"Mean error, {group}", text, errors[group]) for group, text in reported.ERROR.items()]
    best = groups.tables["examiners"]["absolute_error"].min()
    fifty = groups.tables["constant_guess"].filter(rule="midpoint")["constant_error"].median()
    claims += [
        number("The best examiner's error", reported.BEST_EXAMINER, best),
        number(
            "Error of always answering 50",
            reported.ALWAYS_FIFTY,
            fifty,
            "25 is the figure for truths spread evenly from 0 to 100. These cluster near 1, 25, 50, 75 and "
            "99, for which it is 29.6. So the novices did a little better than a constant guess, not worse.",
        ),
    ]
    note = "From `peritus measures`: a mark for each examiner, by group, where the paper has one histogram."
    return Exhibit("Figure 3", "Each examiner's error", note, plot_of(groups), claims)


def _bayes_factors(study):
    compare = partial(peritus.bayes_factor, study, random="Participant,Feature")
    crossed, grouped = compare(fixed="HandwritingExpert,US"), compare(fixed="Condition")
    models = pl.concat([crossed.tables["models"], grouped.tables["models"]])
    factor, printed = dict(models.select("model", "bayes_factor").rows()), reported.BAYES_FACTORS
    why = (
        "BayesFactor estimates each factor from random draws, and is commonly off by a few per cent "
        "(benchmarks/results/bayes_factor.md). Ours is integrated to about 0.05%."
    )
    ratio = factor["Condition"] / factor["HandwritingExpert + US"]
    found = [
        ("Expertise against the baseline", printed["expertise"], factor["HandwritingExpert"]),
        ("Four groups against the baseline", printed["groups"], factor["Condition"]),
        ("Four groups against both main effects", printed["groups over main effects"], ratio),
    ]
    claims = [
        number(what, text, ours, why * (abs(ours / float(text) - 1) < 0.1)) for what, text, ours in found
    ]
    note = (
        "From `peritus bayes-factor`, with the paper's random terms: examiner and item. The paper gives "
        "these in its text alone. Its “full” model is one factor of four groups, not the 2 × 2 drawn here."
    )
    return Exhibit("Text", "Bayes factors", note, plot_of(crossed), claims)


def _shown(study):
    """The file's name for each examiner of Figure 4, whom the paper numbers by place among those modelled."""
    modelled, _ = without_single_answers(study.scored())
    names = sorted(set(np.array(modelled.examiner.labels)[modelled.examiner.codes].tolist()), key=int)
    return {place: names[place - 1] for place in SHOWN}


def _examples(fit, shown):
    six = fit.tables["examiners"].filter(pl.col("examiner").is_in(list(shown.values())))
    places = {name: place for place, name in shown.items()}

    def lowest(what, paper, by):
        found = sorted(places[name] for name in six.sort(by)["examiner"].head(len(paper)))
        paper, ours = (", ".join(f"#{place}" for place in each) for each in (paper, found))
        return Claim(f"{what}, of the six", paper, ours, paper == ours)

    def leaning(place, paper):
        trials = fit.tables["example_trials"].filter(examiner=shown[place])
        criterion = six.filter(examiner=shown[place])["criterion"].item()
        response, truth = trials["response"].mean(), trials["truth"].mean()
        ours, raw = ("too high" if high else "too low" for high in (criterion > 0.5, response > truth))
        why = (
            f"Their answers average {response:.0f} where the truths average {truth:.0f}, so the caption "
            "seems to have swapped “high” and “low”."
        )
        what = f"The answers of #{place}"
        return Claim(what, paper, f"{ours} (c = {criterion:.2f})", ours == paper, why * (raw == ours))

    claims = [
        lowest("The least error", [21], "absolute_error"),
        lowest("The best calibrated", [3, 21], "calibration"),
        lowest("The most precise", [2, 21, 67], -pl.col("tau")),
        leaning(2, "too high"),
        leaning(13, "too high"),
        leaning(81, "too low"),
    ]
    renamed = " and ".join(f"#{place} is {name}" for place, name in shown.items() if name != str(place))
    note = (
        f"From `peritus calibrate --show {','.join(shown.values())}`. The file has no examiner 81, so we "
        f"take the paper's numbers to be places among the examiners modelled: {renamed}."
    )
    return Exhibit("Figure 4", "Six examiners' answers", note, plot_of(fit, "examples"), claims)


def _curves(fit):
    claims, limits = [], "[{:.2f}, {:.2f}]".format
    for (measure, country), printed in reported.CONTRASTS.items():
        ours, jags = witness.contrast_limits(fit, measure, country), witness.CONTRASTS[measure, country]
        from_paper, from_jags = (
            max(abs(a - b) for a, b in zip(ours, each, strict=True)) for each in (printed, jags)
        )
        why = f"The same model in JAGS gives {limits(*jags)}, so the printed limit does not reproduce."
        what = f"Expert minus novice, {measure}, {country}"
        paper = "[{}, {}]".format(*printed)
        claims.append(Claim(what, paper, limits(*ours), from_paper < 0.1, why * (from_jags < 0.1)))
    note = "From `peritus calibrate --priors paper`. A limit agrees if it is within 0.1, as both are sampled."
    return Exhibit("Figure 5", "Calibration curves", note, plot_of(fit, "curves"), claims)


def _crowds(pools):
    whole = {name: pool.tables["groups"].filter(pl.col("group").is_null()) for name, pool in pools.items()}
    errors = {name: dict(rows.select("method", "absolute_error").rows()) for name, rows in whole.items()}
    claims = [
        number("The median expert's error", reported.MEDIAN_EXPERT, errors["experts"]["median examiner"])
    ]
    for name, methods in reported.POOLED_ERROR.items():
        for method, printed in methods.items():
            ours = errors[name][method]
            noise = method == "hierarchical" and abs(ours - float(printed)) < MONTE_CARLO
            why = SAMPLED * noise
            claims.append(number(f"Pooled error of {name}, {method}", printed, ours, why))
    # The three crowds overlap, so each was pooled alone. They are drawn as the groups of one result.
    everyone, *others = whole
    groups = [whole[everyone], *(whole[name].with_columns(group=pl.lit(name)) for name in others)]
    together = replace(pools[everyone], tables={**pools[everyone].tables, "groups": pl.concat(groups)})
    note = "From `peritus pool --priors paper`, on everyone and, with `--where`, on each set of experts."
    return Exhibit("Figure 6", "Ways of pooling", note, plot_of(together, "accuracy"), claims)


def _beside_the_points(items, path):
    points = items.join(pl.read_csv(path), left_on="item", right_on="Feature")
    for method, column in {"mean": "fig7_human_mean", "hierarchical": "fig7_model_estimate"}.items():
        distance = (points[method] - points[column]).abs()
        what = f"Distance from the paper's {len(points)} points, {method}"
        ours = f"{distance.mean():.2f} on average, {distance.max():.2f} at most"
        yield Claim(what, "0 (agrees if under 1 on average)", ours, distance.mean() < 1)


def _against_truth(pool, points):
    items = pool.tables["items"].pivot("method", index=["item", "truth"], values="estimate")
    claims = list(_beside_the_points(items, points)) if points else []
    for name, chosen in {"rarest": items.bottom_k, "commonest": items.top_k}.items():
        rows = chosen(12, by="truth")
        mean, model = ((rows[method] - rows["truth"]).abs().mean() for method in ("mean", "hierarchical"))
        what = f"Error on the 12 {name} features: mean, model"
        claims.append(Claim(what, "much less for the model", f"{mean:.1f}, {model:.1f}", model < 0.75 * mean))
    note = "From `peritus pool --priors paper`. The median is an addition to the paper's three panels."
    return Exhibit("Figure 7", "The model, the mean and the truth", note, plot_of(pool, "truth"), claims)


def replicate(path, points=None, draws=None):
    """`points` is a file of the values in the paper's Figure 7, read off the figure."""

    def load(**changes):
        return peritus.load(path, **OPTIONS["martire2018.csv"] | changes)

    shown = _shown(load())
    fit = peritus.calibrate(load(), priors="paper", show=list(shown.values()), draws=draws)
    pools = {
        name: peritus.pool(load(where=where), methods="mean,hierarchical", priors="paper", draws=draws)
        for name, where in SUBSETS.items()
    }
    doubts = {
        caution.message for each in (fit, *pools.values()) for caution in each.cautions if caution.urgent
    }
    return Paper(
        "martire",
        "Martire, Growns and Navarro (2018)",
        "From the authors' data file, with their priors. As in the paper, the examiner who answered 50 "
        "throughout counts in the mean errors and the Bayes factors, but not in the models or the pooling. "
        f"Errors are in points out of 100. The paper has no tables. {' '.join(sorted(doubts))}".strip(),
        [
            _error_by_truth(fit),
            Exhibit("Figure 2", "The task", "A screenshot, which needs no data.", diagrams.ESTIMATION_TASK),
            _accuracy(load),
            _bayes_factors(load()),
            _examples(fit, shown),
            _curves(fit),
            _crowds(pools),
            _against_truth(pools["everyone"], points),
        ],
    )
