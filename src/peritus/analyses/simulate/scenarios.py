"""The scenarios of Robson et al. (2024), and what a sweep may vary."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from peritus import mentions
from peritus.planning.checks import MOST_EXAMINERS, MOST_SD, MOST_TRIALS, check_range, check_size, counts
from peritus.planning.experiments import Setting
from peritus.planning.lists import split_trials
from peritus.planning.ratings import BetaRatings, greatest_sd
from peritus.problems import InputError, check_choice, refusal


@dataclass(frozen=True)
class Scenario:
    figure: int
    """The paper's figure that it follows."""
    sweep: str | None = None
    steps: tuple[float, ...] = (0,)
    treatment: Literal["dropped", "half"] = "half"
    easy: int = 0
    paired: bool = False


SCENARIOS = {
    "baseline": Scenario(4),
    "response-bias": Scenario(5, "bias", (-1.5, -1, -0.5, 0, 0.5, 1, 1.5)),
    "prevalence": Scenario(6, "prevalence", tuple(same / 8 for same in range(1, 8))),
    "inconclusive-dropped": Scenario(7, "band", (0, 1, 2, 3, 4), treatment="dropped"),
    "inconclusive-half": Scenario(8, "band", (0, 1, 2, 3, 4)),
    "difficulty": Scenario(9, "ease", (-8, -4, -2, 0, 1, 2, 3, 4, 6, 8)),
    "easy-trials": Scenario(10, "easy", (0, 1, 2, 3, 4), paired=True),
    "trial-count": Scenario(11, "trials", (24, 48, 96, 192, 384), easy=4, paired=True),
}

RATING_PARAMETERS = ("different_mean", "same_mean", "different_sd", "same_sd")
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
        return [step for step in steps if step <= split_trials(setting.trials, setting.prevalence)[1]]
    if scenario.sweep == "prevalence":
        whole = {round(step * setting.trials) for step in steps} - {0, setting.trials}
        return [round(same / setting.trials, 6) for same in sorted(whole)]
    return steps


def with_value(setting: Setting, parameter: str, value: float, option: str) -> Setting:
    """The setting with one parameter changed. `option` is where the value came from."""
    check_choice(parameter, list(PARAMETERS), "sweep")
    if parameter in RATING_PARAMETERS + VARIATION_PARAMETERS and not isinstance(setting.ratings, BetaRatings):
        raise refusal(option, f"cannot set {parameter}, which the ability model fits to the pilot.")
    if parameter in RATING_PARAMETERS:
        return _with_rating(setting, parameter, value, option)
    if parameter in VARIATION_PARAMETERS:
        if setting.variation is None:
            raise refusal(
                "generator",
                f"must be varied for {parameter} to apply. "
                f"{mentions.add('generator', 'varied', opening=True)}",
            )
        check_range(value, option, 0, MOST_SD)
        return replace(setting, variation=replace(setting.variation, **{parameter: value}))
    changed: Any = value
    if parameter == "examiners":
        changed = tuple(counts(value, option, least=2, most=MOST_EXAMINERS)) * len(setting.groups)
    elif parameter in ("trials", "easy", "band"):
        changed = counts(value, option, least=2 if parameter == "trials" else 0, most=MOST_TRIALS)[0]
    else:
        reach = len(setting.sides) - 1
        check_range(
            value, option, *{"prevalence": (0, 1), "bias": (-reach, reach), "ease": (-50, 50)}[parameter]
        )
    return replace(setting, **{parameter: changed})


def _with_rating(setting: Setting, parameter: str, value: float, option: str) -> Setting:
    ratings = setting.ratings
    assert isinstance(ratings, BetaRatings)
    truth, moment = parameter.split("_")
    values = getattr(ratings, moment).copy()
    values[setting.focus, int(truth == "same")] = value
    ratings = replace(ratings, **{moment: values})
    check_beta(ratings, setting.groups, np.indices(values.shape)[0] == setting.focus, option)
    return replace(setting, ratings=ratings)


def check_beta(ratings: BetaRatings, groups: tuple[str, ...], given: Any, option: str | None = None) -> None:
    """Refuse a mean and SD that no beta distribution has, where `given` (group, truth) is true."""
    steps = ratings.steps
    for group, truth in np.argwhere(given):
        name, mean, sd = ("different", "same")[truth], ratings.mean[group, truth], ratings.sd[group, truth]
        what = f"{name.capitalize()}-source ratings of {groups[group]} on 1 to {steps}"
        if not 1 < mean < steps:
            problem = f"{what} cannot have a mean of {mean:g}: it must be above 1 and below {steps}."
            raise InputError(problem, option=option or f"{name}_mean")
        if not 0 < sd < (limit := greatest_sd(mean, steps)):
            raise InputError(
                f"{what} with a mean of {mean:g} cannot have an SD of {sd:g}: the SD must be below "
                f"{limit:.2f}, and above 0. Change {mentions.option(name + '_sd')}, or move the mean "
                "towards the middle.",
                option=option or f"{name}_sd",
            )


def check_setting(setting: Setting, sweep: str | None) -> None:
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
