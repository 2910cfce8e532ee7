"""Robson et al. (2024): the illustrations, and Figures 4 to 11 from the reconstructed preset."""

import numpy as np
import polars as pl

import peritus
from validation.replication import diagrams, reported, robson_tables
from validation.replication.exhibit import Claim, Exhibit, Paper, number, plot_of

MEASURES = {"proportion_correct": "proportion correct", "d_prime": "d′", "a": "A", "auc": "AUC"}
SLIGHT = 0.1
"""A change of less than this share of the gap between the groups is read as the paper's "little"."""
ASSUMED_SDS = "The paper gives no means or SDs, and this depends on the SDs that the preset assumes."
AT_THE_LIMIT = (
    "At the conservative steps the different-source mean is so near 1 that the assumed SD of 3 meets its "
    "limit, and nearly all those ratings become 1."
)
FEW_TRIALS = (
    "The true rates do not move, but a rate from three trials is coarse, and this measure is not linear in "
    "it. The gap still changes far less than that in proportion correct, which is the paper's point."
)
NO_DATA = "An illustration, which needs no data."


def _column(tables, measure, group="expert", column="mean"):
    return tables["summary"].filter(measure=measure, group=group)[column].to_numpy()


def _gap(tables, measure):
    return _column(tables, measure) - _column(tables, measure, "novice")


def _ends(values):
    return f"{values[0]:.3f} to {values[-1]:.3f}"


def _swing(gap):
    """The range of the gap over the steps, as a share of the middle step's."""
    return np.ptp(gap) / gap[len(gap) // 2]


def _experts_lead(tables, measures):
    least = {name: _gap(tables, measure).min() for measure, name in measures.items()}
    ours = ", ".join(f"{name} {gap:.2f}" for name, gap in least.items())
    return Claim("Experts' least lead over novices", "above 0", ours, min(least.values()) > 0)


def _baseline(tables):
    for group, printed in reported.RESAMPLED_CORRECT.items():
        (mean,) = _column(tables, "proportion_correct", group)
        yield number(f"{group.capitalize()}s' proportion correct", printed, mean, fitted=True)
    yield _experts_lead(tables, MEASURES | {"diagnosticity": "diagnosticity"})


def _response_bias(tables):
    yield _experts_lead(tables, MEASURES)
    gap, auc = _gap(tables, "proportion_correct"), _column(tables, "auc")
    middle = len(gap) // 2
    yield Claim(
        "Gap in proportion correct: conservative, as observed, liberal",
        "a little smaller with a marked bias",
        f"{gap[0]:.3f}, {gap[middle]:.3f}, {gap[-1]:.3f}",
        max(gap[0], gap[-1]) < gap[middle],
        "The preset's experts are already conservative, so a liberal shift first removes a bias.",
    )
    yield Claim(
        "Experts' AUC, as observed to most conservative",
        "rises slightly",
        _ends(auc[middle::-1]),
        0 < auc[0] - auc[middle] < SLIGHT * _gap(tables, "auc")[middle],
        AT_THE_LIMIT,
    )
    swings = {name: _swing(_gap(tables, measure)) for measure, name in MEASURES.items()}
    yield Claim(
        "Range of the gap, as a share of the observed gap",
        "least for d′ and A",
        ", ".join(f"{name} {swing:.0%}" for name, swing in swings.items()),
        set(sorted(swings, key=swings.get)[:2]) == {"d′", "A"},
        ASSUMED_SDS,
    )


def _prevalence(tables):
    for measure, name in MEASURES.items():
        gap, what = _gap(tables, measure), f"Gap in {name}, 3 to 21 same-source trials"
        if measure == "proportion_correct":
            yield Claim(what, "narrows", _ends(gap), all(np.diff(gap) < 0))
            continue
        yield Claim(what, "changes little", _ends(gap), _swing(gap) < SLIGHT, FEW_TRIALS * (measure != "auc"))
    sd = _column(tables, "auc", column="sd")
    ours = f"{sd[0]:.4f}, {sd[3]:.4f}, {sd[-1]:.4f}"
    what = "SD of the experts' mean AUC at 3, 12 and 21 same-source trials"
    yield Claim(what, "larger at the ends", ours, min(sd[0], sd[-1]) > sd[3])


def _inconclusives(change, tables):
    for measure, name in MEASURES.items():
        means = _column(tables, measure)
        holds = (means[-1] > means[0]) == (change == "rises")
        yield Claim(f"Experts' {name} as inconclusives grow", change, _ends(means), holds)


def _difficulty(tables):
    for measure, name in MEASURES.items():
        gap = _gap(tables, measure)
        yield Claim(
            f"Gap in {name}, baseline to ceiling", "all but vanishes", _ends(gap), gap[-1] < gap[0] / 5
        )


def _first_step(tables, what, printed, reached):
    """For each measure, the first step whose median t test has `reached`, and the paper's step."""
    for measure, name in MEASURES.items():
        tests = tables["tests"].filter(measure=measure)
        step = tests.filter(reached)["step"].first()
        steps = tests.filter(pl.col("step").is_in([float(printed[measure]), step]))
        ps = ", ".join(f"p = {p:.3f} at {at:g}" for at, p in steps.select("step", "p").rows())
        ours = f"{step:g} ({ps})" if step is not None else f"none ({ps})"
        why = (
            f"The p value is near 0.05 at this step. {ASSUMED_SDS}" * steps["p"].is_between(0.025, 0.1).any()
        )
        yield Claim(f"{what} on {name}", str(printed[measure]), ours, step == printed[measure], why)


def _easy_trials(tables):
    what = "Easy trials in 24 that fake an effect"
    return _first_step(tables, what, reported.EASY_TRIALS_THAT_FAKE_AN_EFFECT, pl.col("p") < 0.05)


def _trial_count(tables):
    what = "Trials that wash out four easy ones"
    return _first_step(tables, what, reported.TRIALS_THAT_WASH_THEM_OUT, pl.col("p") >= 0.05)


SCENARIOS = {
    "baseline": ("Each measure over resampled experiments", _baseline),
    "response-bias": ("Response bias", _response_bias),
    "prevalence": ("Prevalence", _prevalence),
    "inconclusive-dropped": ("Inconclusives dropped", lambda tables: _inconclusives("rises", tables)),
    "inconclusive-half": ("Inconclusives given half credit", lambda tables: _inconclusives("falls", tables)),
    "difficulty": ("An easier and easier test", _difficulty),
    "easy-trials": ("Easy trials in the post-test", _easy_trials),
    "trial-count": ("The number of trials", _trial_count),
}
NOTES = {
    "baseline": "Diagnosticity here is of each experiment's pooled counts, so it lacks the extreme values "
    "that the paper shows for single examiners. The criterion is an addition.",
    "difficulty": "The steps towards the floor, which the paper does not simulate, are left out.",
}
STEPS = {"difficulty": (0, 1, 2, 3, 4, 6, 8)}


def _simulations(experiments):
    for figure, (scenario, (title, claims)) in enumerate(SCENARIOS.items(), 4):
        drawn = peritus.simulate(scenario, steps=STEPS.get(scenario))
        tables = peritus.simulate(scenario, steps=STEPS.get(scenario), experiments=experiments).tables
        note = f"From `peritus simulate {scenario}`. {NOTES.get(scenario, '')}".strip()
        yield Exhibit(f"Figure {figure}", title, note, plot_of(drawn), list(claims(tables)), simulated=True)


def replicate(experiments):
    return Paper(
        "robson",
        "Robson, Searston, Thompson and Tangen (2024)",
        "This is a reconstruction, made without the paper's trials or the means and SDs that it simulated. "
        "The tables are counts that fit the rates in the text. The simulations use the preset, which is "
        "fitted to the two resampled means and assumes SDs of 3. Figures show 100 experiments, as the "
        f"paper's do, and values come from {experiments:,}. “Little” and “slightly” are read as under "
        f"{SLIGHT:.0%} of the gap between the groups. The paper's A′ is Zhang and Mueller's A.",
        [
            Exhibit("Figure 1", "The task", NO_DATA, diagrams.COMPARISON_TASK),
            Exhibit("Figure 2", "The four outcomes", NO_DATA, diagrams.OUTCOMES),
            Exhibit("Figure 3", "Signal and noise", NO_DATA, diagrams.DISTRIBUTIONS),
            *robson_tables.exhibits(),
            *_simulations(experiments),
        ],
    )
