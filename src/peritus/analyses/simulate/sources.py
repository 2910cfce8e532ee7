"""Where a simulation's ratings come from: the preset, the user's own numbers, or a pilot study."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from peritus import mentions
from peritus.analyses.pilots import ComparisonPilot
from peritus.analyses.simulate.scenarios import check_beta
from peritus.options import Named
from peritus.phrases import listed
from peritus.planning.checks import MOST_EXAMINERS, MOST_POINTS, check_count, counts, for_groups
from peritus.planning.experiments import INSIDE, Setting
from peritus.planning.ratings import (
    PRESET,
    PRESET_GROUPS,
    BetaRatings,
    FittedRatings,
    even_sides,
    mean_and_sd,
)
from peritus.planning.variation import Variation
from peritus.problems import check_choice, refusal
from peritus.result import Caution

PAPER_EXAMINERS = 44
MOST_GROUPS = 12


def from_pilot(
    pilot: ComparisonPilot, varied: bool, seed: int, jobs: int | None
) -> tuple[Setting, Sequence[Caution]]:
    """The pilot's groups, with any cautions about how well they were fitted."""
    if len(pilot.names) > MOST_GROUPS:
        raise refusal(
            "pilot",
            f"has {len(pilot.names)} groups, and the limit is {MOST_GROUPS}. "
            f"{mentions.add('where', opening=True)}",
        )
    if varied:
        from peritus.comparison.ability.fitting import fit_populations

        populations, scale, cautions = fit_populations(pilot.study, seed=seed, jobs=jobs)
        sizes, fitted = (PAPER_EXAMINERS,) * len(populations), FittedRatings(tuple(populations.values()))
        return Setting(tuple(populations), sizes, fitted, scale.sides), cautions
    (mean, sd), steps = mean_and_sd(pilot.shares), len(pilot.sides)
    ratings = BetaRatings(np.clip(mean, 1 + INSIDE, steps - INSIDE), sd, steps)
    return Setting(pilot.names, (PAPER_EXAMINERS,) * len(pilot.names), ratings, pilot.sides), ()


def from_numbers(given: Mapping[str, Any], points: int | None, varied: bool) -> Setting:
    """The preset with some of its numbers replaced; or, given all four, the user's own groups and scale."""
    points = PRESET.steps if points is None else points
    check_count(points, "points", least=2, most=MOST_POINTS)
    named = dict.fromkeys(name for option, value in given.items() for name in for_groups(value, (), option))
    preset = points == PRESET.steps and len(given) < 4 and named.keys() <= set(PRESET_GROUPS)
    groups = PRESET_GROUPS if preset else tuple(named) or ("all",)
    if len(groups) > MOST_GROUPS:
        raise refusal(next(iter(given)), f"names {len(groups)} groups, and the limit is {MOST_GROUPS}.")
    moments = {}
    for moment in ("mean", "sd"):
        moments[moment] = values = np.empty((len(groups), 2))
        for truth, option in enumerate((f"different_{moment}", f"same_{moment}")):
            known = dict(zip(groups, getattr(PRESET, moment)[:, truth], strict=True)) if preset else {}
            known |= for_groups(given[option], groups, option) if option in given else {}
            if lacking := [group for group in groups if group not in known]:
                raise refusal(
                    option, f"needs a value for {listed(lacking)}, which the preset does not cover."
                )
            values[:, truth] = [known[group] for group in groups]
    ratings = BetaRatings(moments["mean"], moments["sd"], points)
    check_beta(ratings, groups, np.ones((len(groups), 2), bool))
    sizes = (PAPER_EXAMINERS,) * len(groups)
    return Setting(groups, sizes, ratings, even_sides(points), variation=Variation() if varied else None)


def with_examiners(setting: Setting, examiners: Named | int) -> Setting:
    sizes = dict(zip(setting.groups, setting.examiners, strict=True))
    for group, size in for_groups(examiners, setting.groups, "examiners").items():
        check_choice(group, setting.groups, "examiners")
        sizes[group] = counts(size, "examiners", least=2, most=MOST_EXAMINERS)[0]
    return replace(setting, examiners=tuple(sizes.values()))


def with_focus(setting: Setting, focus: str | None, paired: bool) -> Setting:
    """As in the paper, the best group changes its ways, and the weakest is the one that is tested twice."""
    if focus is not None:
        check_choice(focus, setting.groups, "focus")
        return replace(setting, focus=setting.groups.index(focus))
    separation = np.diff(setting.ratings.mean)[:, 0]
    return replace(setting, focus=int(separation.argmin() if paired else separation.argmax()))
