"""What a power calculation takes the examiners and items to be like: given scores, a pilot, or an example."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from peritus.analyses.pilots import PLANNABLE, POPULATION_OF, ComparisonPilot
from peritus.analyses.power import PowerOptions
from peritus.comparison.error_rates import ERRORS as ERROR_NAMES
from peritus.comparison.measures import MEASURES
from peritus.mentions import add, option
from peritus.options import Named, Numbers
from peritus.phrases import listed
from peritus.planning import checks
from peritus.planning.populations import (
    ABSOLUTE_ERROR,
    AnyPopulation,
    ComparisonPopulation,
    EstimationPopulation,
)
from peritus.planning.variation import ERRORS, ESTIMATES, Variation
from peritus.problems import check_choice, refusal
from peritus.study import EstimationStudy, Study

_CELLS = {"groups": ("first", "second"), "training": ("before", "after"), "pass-mark": ("good", "weak")}


@dataclass(frozen=True, eq=False)
class Assumptions:
    measure: str
    labels: list[str]
    scores: list[float]
    origin: str
    """Of the scores: `given`, `pilot` or `example`."""
    variation: Variation
    sources: dict[str, str]
    """Of each part of the variation: `given`, `pilot` or `default`."""


def assume_error_rate(options: PowerOptions) -> Assumptions:
    rate, usual, assumed, lacking = options.error_rate, ERRORS, None, ""
    if options.pilot is not None:
        truth = ERROR_NAMES.index(options.error) if options.error else 0
        errors, trials, usual, assumed = ComparisonPilot.of(options.pilot, "power").errors_fit(truth)
        rate = errors / trials if rate is None and errors else rate
        lacking = " The pilot has no such error, which does not make the rate 0."
    if rate is None:
        raise refusal("error_rate", f"must give the true rate that you expect, such as 0.005.{lacking}")
    origin = "pilot" if options.error_rate is None else "given"
    return Assumptions("error_rate", ["all"], [rate], origin, *_varied(usual, assumed, options))


def assume_scores(question: str, options: PowerOptions) -> tuple[AnyPopulation, Assumptions]:
    pilot, usual = options.pilot, "proportion_correct" if question == "pass-mark" else "auc"
    of_estimates = options.question == "estimation" or (pilot and pilot.kind == EstimationStudy.kind)
    key = options.measure or (ABSOLUTE_ERROR.key if of_estimates else usual)
    check_choice(key, [ABSOLUTE_ERROR.key] if options.question == "estimation" else PLANNABLE, "measure")
    labels, values = _scores(options.scores, question)
    origin = "given" if values else "example" if pilot is None else "pilot"
    if pilot is None:
        found, assumed = _without_pilot(key, options, values), None
        better, worse = found.measure.examples or (np.nan, np.nan)
        values = values or {"training": [worse, better], "width": [better]}.get(question, [better, worse])
        found = found.of_cells([0] * len(values))
    else:
        found, chosen, assumed = _of_pilot(pilot, key, options, question, labels, values)
        labels = labels or (chosen if len(set(chosen)) == len(chosen) else [])
    variation, sources = _varied(found.variation, assumed, options)
    if question == "pass-mark":
        if found.measure.better == "neither":
            raise refusal("measure", f"cannot be {key} for a pass mark: neither high nor low is better.")
        # The two examiners are who they are: only the test is drawn at random.
        variation, labels = replace(variation, examiner_sd=0.0, bias_sd=0.0), []
        values.sort(reverse=not found.measure.lower_is_better)
    population = replace(found, variation=variation)
    if values:
        population = _scoring(population, values)
    elif "given" in sources.values():
        population = population.scoring(found.expected())
    scores = population.expected().tolist()
    labels = labels or list(_CELLS.get(question, _CELLS["groups"] if len(scores) == 2 else ["all"]))
    return population, Assumptions(key, labels, scores, origin, variation, sources)


def _varied(
    usual: Variation, assumed: Sequence[str] | None, options: PowerOptions
) -> tuple[Variation, dict[str, str]]:
    """With the user's own parts; and where each part came from. With no pilot, `assumed` is None."""
    sources = dict.fromkeys(asdict(usual), "default" if assumed is None else "pilot")
    if assumed is not None:
        sources |= dict.fromkeys([*assumed, "retest", *["bias_sd"] * ("examiner_sd" in assumed)], "default")
    given = {name: value for name, value in options.given().items() if name in sources}
    for name, value in given.items():
        checks.check_range(value, name, 0, checks.MOST_SD)
    return replace(usual, **given), sources | dict.fromkeys(given, "given")


def _scores(scores: Named | Numbers | None, question: str) -> tuple[list[str], list[float]]:
    if scores is None and question == "pass-mark":
        raise refusal("scores", "must give a good examiner's true score and a weak one's, as in 0.9,0.7")
    if scores is None:
        return [], []
    if isinstance(scores, Mapping) or (isinstance(scores, str) and "=" in scores):
        pairs = checks.named(scores, "scores", "expert=0.85,novice=0.75")
        labels, values = list(pairs), [checks.one_number(value, "scores") for value in pairs.values()]
    else:
        labels, values = [], checks.numbers(scores, "scores")
    if len(values) != 2 and (question != "width" or len(values) != 1):
        wanted = " and ".join(_CELLS[question]) if question in _CELLS else "or one"
        raise refusal("scores", f"takes two scores ({wanted}), as in 0.85,0.75, not {len(values)}.")
    return labels, values


def _without_pilot(key: str, options: PowerOptions, values: list[float]) -> AnyPopulation:
    points, top = options.points, options.top
    if options.compare is not None:
        raise refusal(
            "compare", f"names groups of a pilot. {add('pilot', opening=True)}, or give {option('scores')}."
        )
    if key in MEASURES:
        if top is not None:
            raise refusal("top", f"is for estimates. {add('measure', ABSOLUTE_ERROR.key, opening=True)}")
        points = 12 if points is None else points
        return ComparisonPopulation.guessing(MEASURES[key], points, Variation())
    if points is not None:
        raise refusal("points", "is for a scale of ratings, and absolute error is of estimates.")
    if top is None and values and max(values) < 1:
        raise refusal(
            "top",
            "must say whether these errors are on a scale of 0 to 1 or 0 to 100. "
            f"{add('top', 1, opening=True)}",
        )
    check_choice(f"{(top := 100.0 if top is None else top):g}", ("1", "100"), "top")
    return EstimationPopulation.guessing(top, ESTIMATES)


def _of_pilot(
    pilot: Study, key: str, options: PowerOptions, question: str, labels: list[str], values: list[float]
) -> tuple[AnyPopulation, list[str], list[str]]:
    """The cells that the plan takes after, their labels, and the SDs that had to be assumed."""
    for name in sorted(options.model_fields_set & {"points", "top"}):
        raise refusal(name, f"cannot go with {option('pilot')}, which has its own scale.")
    if not len(pilot := pilot.scored()):
        raise refusal("pilot", "has no answered trial.")
    known = pilot.design.labels
    in_scores = labels and set(labels) <= set(known)
    chosen = _chosen(known, labels if in_scores else options.compare, question, values)
    kept = pilot.select(np.isin(known, chosen)[pilot.cell.codes])
    population, design, assumed = POPULATION_OF[pilot.kind](kept, key)
    if lacking := [label for label in chosen if label not in design.labels]:
        raise refusal("pilot", f"has no scored trial for {lacking[0]}.")
    return population.of_cells([design.labels.index(label) for label in chosen]), chosen, assumed


def _chosen(
    known: Sequence[str], compare: str | Iterable[str] | None, question: str, values: list[float]
) -> list[str]:
    """The cell of the pilot that each cell of the plan takes after."""
    if compare is None and len(known) > 1 and question == "training":
        raise refusal(
            "compare",
            f"must say which of {listed(known, 20)} is before training and which after, as BEFORE,AFTER; or "
            f"name the one to be trained, with {option('scores')}.",
        )
    if compare is None and len(known) > 2:
        raise refusal("compare", f"must name the two of the pilot's groups to plan for: {listed(known, 20)}.")
    names = checks.split_names(compare) if isinstance(compare, str) else list(compare or known)
    for name in names:
        check_choice(name, known, "compare")
    if not 0 < len(names) <= 2 or len(set(names)) < len(names) or len(names) > len(values) > 0:
        raise refusal(
            "compare",
            f"must name {'one group' if len(values) == 1 else 'two groups'} of {listed(known, 20)}.",
        )
    if len(names) == 1 and not values and question != "width":
        raise refusal("scores", "must give two scores, since one group of a pilot shows no difference.")
    return names * (2 if len(values) > len(names) else 1)


def _scoring(population: AnyPopulation, values: list[float]) -> AnyPopulation:
    measure = population.measure
    low, high = measure.plausible or measure.limits
    for value in values:
        if not low < value < high:
            hint = checks.percent_hint(value, high)
            raise refusal(
                "scores",
                f"on {measure.in_text} must be above {low:g} and below {high:g}, not {value:g}.{hint}",
            )
    moved = population.scoring(np.array(values))
    for value, reached in zip(values, moved.expected(), strict=True):
        if not abs(value - reached) <= 1e-4 * max(abs(value), 1):
            raise refusal(
                "scores", f"has {value:g}, and the nearest that these responses can give is {reached:.4g}."
            )
    return moved
