"""What a sweep may vary, and the values that it may take."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from peritus.analyses.simulate.scenarios import Scenario
from peritus.mentions import add, option
from peritus.planning.checks import MOST_EXAMINERS, MOST_SD, MOST_TRIALS, check_range, check_size, counts
from peritus.planning.experiments import Setting
from peritus.planning.lists import split_trials
from peritus.planning.ratings import BetaRatings, greatest_sd
from peritus.problems import InputError, refusal

RATING_PARAMETERS = {"different_mean": (0, 0), "same_mean": (0, 1), "different_sd": (1, 0), "same_sd": (1, 1)}
"""For each, its moment (mean or SD) and its truth."""
VARIATION_PARAMETERS = ("examiner_sd", "bias_sd", "item_sd", "interaction_sd")
PARAMETERS = {
    "bias": "Shift in mean rating",
    "prevalence": "Share of same-source trials",
    "band": "Inconclusive steps on each side",
    "ease": "Ease",
    "easy": "Easy trials",
    "trials": "Trials",
    "examiners": "Examiners in each group",
    "same_mean": "Mean same-source rating",
    "same_sd": "SD of same-source ratings",
    "different_mean": "Mean different-source rating",
    "different_sd": "SD of different-source ratings",
    "examiner_sd": "SD of examiners' skill",
    "bias_sd": "SD of examiners' bias",
    "item_sd": "SD of items",
    "interaction_sd": "SD of group × item",
}


def default_steps(scenario: Scenario, setting: Setting) -> list[float]:
    """The paper's steps, fitted to the scale and to the number of trials."""
    steps = list(scenario.steps)
    if scenario.sweep == "bias":
        return [round(step * (len(setting.sides) - 1) / 11, 2) for step in steps]
    if scenario.sweep == "band":
        # A scale with no room for inconclusives keeps a step that it cannot meet, and is refused for it.
        return [step for step in steps if step <= max(_widest_band(setting), 0 not in setting.sides)]
    if scenario.sweep == "easy":
        return [step for step in steps if step <= setting.different_trials]
    if scenario.sweep == "prevalence":
        whole = {round(step * setting.trials) for step in steps} - {0, setting.trials}
        return [round(same / setting.trials, 6) for same in sorted(whole)]
    return steps


def with_value(setting: Setting, parameter: str, value: float, given_in: str) -> Setting:
    """The setting with one parameter changed, to a value from the option `given_in`."""
    if parameter in (*RATING_PARAMETERS, *VARIATION_PARAMETERS):
        return replace(setting, ratings=_changed_ratings(setting, parameter, value, given_in))
    changed: Any = value
    if parameter == "examiners":
        changed = tuple(counts(value, given_in, least=2, most=MOST_EXAMINERS)) * len(setting.groups)
    elif parameter in ("trials", "easy", "band"):
        changed = counts(value, given_in, least=2 if parameter == "trials" else 0, most=MOST_TRIALS)[0]
    else:
        reach = len(setting.sides) - 1
        check_range(
            value, given_in, *{"prevalence": (0, 1), "bias": (-reach, reach), "ease": (-50, 50)}[parameter]
        )
    return replace(setting, **{parameter: changed})


def _changed_ratings(setting: Setting, parameter: str, value: float, given_in: str) -> BetaRatings:
    if not isinstance(ratings := setting.ratings, BetaRatings):
        raise refusal(given_in, f"cannot set {parameter}, which the ability model fits to the pilot.")
    if parameter in VARIATION_PARAMETERS:
        if ratings.variation is None:
            advice = add("generator", "varied", opening=True)
            raise refusal("generator", f"must be varied for {parameter} to apply. {advice}")
        check_range(value, given_in, 0, MOST_SD)
        return replace(ratings, variation=replace(ratings.variation, **{parameter: value}))
    (moment, truth), moments = RATING_PARAMETERS[parameter], np.stack([ratings.mean, ratings.sd])
    moments[moment, setting.focus, truth] = value
    ratings = replace(ratings, mean=moments[0], sd=moments[1])
    check_beta(ratings.of_groups([setting.focus]), [setting.groups[setting.focus]], given_in)
    return ratings


def check_beta(ratings: BetaRatings, groups: Sequence[str], given_in: str | None = None) -> None:
    """Refuse a mean and SD that no beta distribution has."""
    steps = ratings.steps
    for group, truth in np.ndindex(ratings.mean.shape):
        name, mean, sd = ("different", "same")[truth], ratings.mean[group, truth], ratings.sd[group, truth]
        what = f"{name.capitalize()}-source ratings of {groups[group]} on 1 to {steps}"
        if not 1 < mean < steps:
            problem = f"{what} cannot have a mean of {mean:g}: it must be above 1 and below {steps}."
            raise InputError(problem, option=given_in or f"{name}_mean")
        if not 0 < sd < (limit := greatest_sd(mean, steps)):
            raise InputError(
                f"{what} with a mean of {mean:g} cannot have an SD of {sd:g}: the SD must be below "
                f"{limit:.2f}, and above 0. Change {option(name + '_sd')}, or move the mean "
                "towards the middle.",
                option=given_in or f"{name}_sd",
            )


def check_setting(setting: Setting, sweep: str) -> None:
    """Refuse parameters that are sound apart and impossible together."""

    def source(parameter: str) -> str:
        return "steps" if sweep == parameter else parameter

    different = split_trials(setting.trials, setting.prevalence, source("trials"))[1]
    if setting.easy > different:
        raise InputError(
            f"{setting.easy:,} easy trials do not fit among {different:,} different-source trials. Ask for "
            "fewer easy trials, or more trials.",
            option=source("easy"),
        )
    if setting.band > (widest := _widest_band(setting)):
        raise InputError(
            f"A band of {setting.band:,} inconclusive steps on each side leaves no conclusion on a scale of "
            f"{len(setting.sides)} steps. The widest is {widest}.",
            option=source("band"),
        )
    check_size(sum(setting.examiners) * setting.trials)


def _widest_band(setting: Setting) -> int:
    return max(min(setting.sides.count(-1), setting.sides.count(1)) - 1, 0)
