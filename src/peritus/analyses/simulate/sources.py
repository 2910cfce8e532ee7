"""Where a simulation's ratings come from: the preset, the user's own numbers, or a pilot study."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from peritus.analyses.pilots import ComparisonPilot
from peritus.analyses.simulate import SimulateOptions
from peritus.analyses.simulate.parameters import RATING_PARAMETERS, check_beta
from peritus.analyses.simulate.scenarios import SCENARIOS
from peritus.mentions import add, option
from peritus.phrases import listed
from peritus.planning.checks import MOST_EXAMINERS, counts, for_groups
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


def own_ratings(options: SimulateOptions) -> dict[str, Any]:
    given = options.given()
    return {name: given[name] for name in RATING_PARAMETERS if name in given}


def starting_point(
    options: SimulateOptions, pilot: ComparisonPilot | None
) -> tuple[Setting, Sequence[Caution]]:
    """The groups before the scenario changes anything, with any cautions about how well they were fitted."""
    own = own_ratings(options)
    cautions: Sequence[Caution] = ()
    ratings: BetaRatings | FittedRatings
    if pilot is None:
        groups, ratings = _from_numbers(own, PRESET.steps if options.points is None else options.points)
        ratings = replace(ratings, variation=Variation() if options.generator == "varied" else None)
        sides = even_sides(ratings.steps)
    elif clash := [name for name in (*own, "points") if name in options.model_fields_set]:
        raise refusal(
            clash[0], f"cannot go with {option('pilot')}, which sets the ratings and the scale itself."
        )
    elif len(groups := pilot.study.design.labels) > MOST_GROUPS:
        raise refusal(
            "pilot", f"has {len(groups)} groups, and the limit is {MOST_GROUPS}. {add('where', opening=True)}"
        )
    elif options.generator == "varied":
        from peritus.comparison.ability.fitting import fit_populations

        populations, scale, cautions = fit_populations(pilot.study, seed=options.seed, jobs=options.jobs)
        groups, ratings, sides = tuple(populations), FittedRatings(tuple(populations.values())), scale.sides
    else:
        (mean, sd), sides = mean_and_sd(pilot.shares), pilot.scored.sides
        ratings = BetaRatings(np.clip(mean, 1 + INSIDE, len(sides) - INSIDE), sd, len(sides))

    sizes = dict.fromkeys(groups, PAPER_EXAMINERS)
    for group, size in for_groups(options.examiners, groups, "examiners").items():
        check_choice(group, groups, "examiners")
        sizes[group] = counts(size, "examiners", least=2, most=MOST_EXAMINERS)[0]
    # As in the paper, the best group changes its ways, and the weakest is the one that is tested twice.
    separation = np.diff(ratings.mean)[:, 0]
    usual = groups[separation.argmin() if SCENARIOS[options.scenario].paired else separation.argmax()]
    check_choice(focus := options.focus or usual, groups, "focus")
    return Setting(groups, tuple(sizes.values()), ratings, sides, groups.index(focus)), cautions


def _from_numbers(given: Mapping[str, Any], points: int) -> tuple[tuple[str, ...], BetaRatings]:
    """The preset with some of its numbers replaced; or, given all four, the user's own groups and scale."""
    named = dict.fromkeys(group for name, value in given.items() for group in for_groups(value, (), name))
    preset = points == PRESET.steps and len(given) < 4 and named.keys() <= set(PRESET_GROUPS)
    groups = PRESET_GROUPS if preset else tuple(named) or ("all",)
    if len(groups) > MOST_GROUPS:
        raise refusal(next(iter(given)), f"names {len(groups)} groups, and the limit is {MOST_GROUPS}.")
    moments = np.stack([PRESET.mean, PRESET.sd]) if preset else np.full((2, len(groups), 2), np.nan)
    for name, (moment, truth) in RATING_PARAMETERS.items():
        for group, value in for_groups(given[name], groups, name).items() if name in given else ():
            moments[moment, groups.index(group), truth] = value
        if lacking := [groups[at] for at in np.flatnonzero(np.isnan(moments[moment, :, truth]))]:
            raise refusal(name, f"needs a value for {listed(lacking)}, which the preset does not cover.")
    check_beta(ratings := BetaRatings(moments[0], moments[1], points), groups)
    return groups, ratings
