"""What a power calculation takes the examiners and items to be like: given scores, a pilot, or an example."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from peritus.analyses.measure_list import MEASURES
from peritus.analyses.measure_list import measure as measure_of
from peritus.analyses.pilots import ComparisonPilot, EstimationPilot, only
from peritus.mentions import add, option
from peritus.options import Named, Numbers
from peritus.phrases import listed
from peritus.planning.checks import MOST_POINTS, MOST_SD, check_count, check_range, named, numbers, one_number
from peritus.planning.populations import Estimators, Panel, Raters
from peritus.planning.variation import ESTIMATES, Variation
from peritus.problems import check_choice, refusal
from peritus.study import EstimateScale, EstimationStudy, Study

EXAMPLES = {key: each.examples for key in MEASURES if (each := measure_of(key, EstimateScale(100))).examples}
"""The measures that can be planned for, each with a better and a worse score."""

_CELLS = {"groups": ("first", "second"), "training": ("before", "after"), "pass-mark": ("good", "weak")}


@dataclass(frozen=True, eq=False)
class Assumptions:
    population: Panel
    names: tuple[str, ...]
    origin: str
    """Of the scores: `given`, `pilot` or `example`."""
    sources: dict[str, str]
    """Of each part of the variation: `given`, `pilot` or `default`."""


def varied(
    usual: Variation, assumed: Sequence[str] | None, given: Mapping[str, float]
) -> tuple[Variation, dict[str, str]]:
    """With the user's own parts; and where each part came from. With no pilot, `assumed` is None."""
    for name, value in given.items():
        check_range(value, name, 0, 1 if name == "retest" else MOST_SD)
    defaults = (
        [*vars(usual)] if assumed is None else [*assumed, "retest", *["bias_sd"] * ("examiner_sd" in assumed)]
    )
    sources = {
        name: "given" if name in given else "default" if name in defaults else "pilot" for name in vars(usual)
    }
    return replace(usual, **given), sources


def assume(
    question: str,
    measure: str,
    scores: Named | Numbers | None,
    pilot: Study | None,
    compare: str | Sequence[str] | None,
    points: int | None,
    top: float | None,
    given: Mapping[str, float],
) -> Assumptions:
    check_choice(measure, list(EXAMPLES), "measure")
    labels, values = _scores(scores, question)
    if pilot is None:
        if compare is not None:
            raise refusal(
                "compare",
                f"names groups of a pilot. {add('pilot', opening=True)}, or give {option('scores')}.",
            )
        population, assumed = _blank(measure, points, top, values), None
        origin = "given" if values else "example"
        values = values or _example(question, population)
        cells = [0] * len(values)
    else:
        if points is not None or top is not None:
            raise refusal(
                "top" if points is None else "points",
                f"cannot go with {option('pilot')}, which has its own scale.",
            )
        everyone = list(pilot.scored().design.labels) if pilot.answered.any() else []
        named_in_scores = labels and set(labels) <= set(everyone)
        chosen = _chosen(everyone, labels if named_in_scores else compare, question, values)
        population, known, assumed = _of_pilot(only(pilot, chosen), measure)
        if lacking := [name for name in chosen if name not in known]:
            raise refusal("pilot", f"has no scored trial for {lacking[0]}.")
        cells, origin = [known.index(name) for name in chosen], "given" if values else "pilot"
        labels = labels or (chosen if len(set(chosen)) == len(chosen) else [])
    variation, sources = varied(population.variation, assumed, given)
    if question == "pass-mark":
        # The two examiners are who they are: only the test is drawn at random.
        variation, labels = replace(variation, examiner_sd=0.0, bias_sd=0.0), []
        values.sort(reverse=measure != "absolute_error")
    found = population.of_cells(cells)
    population = replace(found, variation=variation)
    if values:
        population = _scoring(population, values)
    elif given:
        population = population.scoring(found.expected())
    usual = _CELLS.get(question, _CELLS["groups"] if len(cells) == 2 else ("all",))
    return Assumptions(population, tuple(labels or usual), origin, sources)


def _scores(scores: Named | Numbers | None, question: str) -> tuple[list[str], list[float]]:
    if scores is None and question == "pass-mark":
        raise refusal("scores", "must give a good examiner's true score and a weak one's, as in 0.9,0.7")
    if scores is None:
        return [], []
    if isinstance(scores, Mapping) or (isinstance(scores, str) and "=" in scores):
        pairs = named(scores, "scores", "expert=0.85,novice=0.75")
        labels, values = list(pairs), [one_number(value, "scores") for value in pairs.values()]
    else:
        labels, values = [], numbers(scores, "scores")
    if len(values) != 2 and (question != "width" or len(values) != 1):
        wanted = " and ".join(_CELLS[question]) if question in _CELLS else "or one"
        raise refusal("scores", f"takes two scores ({wanted}), as in 0.85,0.75, not {len(values)}.")
    return labels, values


def _example(question: str, population: Panel) -> list[float]:
    unit = population.top / 100 if isinstance(population, Estimators) else 1
    better, worse = (score * unit for score in EXAMPLES[population.measure])
    return {"training": [worse, better], "width": [better]}.get(question, [better, worse])


def _blank(measure: str, points: int | None, top: float | None, values: list[float]) -> Panel:
    if measure != "absolute_error":
        if top is not None:
            raise refusal("top", f"is for estimates. {add('measure', 'absolute_error', opening=True)}")
        check_count(points := 12 if points is None else points, "points", least=2, most=MOST_POINTS)
        return Raters.guessing(measure, points, Variation())
    if points is not None:
        raise refusal("points", "is for a scale of ratings, and absolute error is of estimates.")
    if top is None and values and max(values) < 1:
        raise refusal(
            "top",
            "must say whether these errors are on a scale of 0 to 1 or 0 to 100. "
            f"{add('top', 1, opening=True)}",
        )
    check_choice(f"{(top := 100.0 if top is None else top):g}", ("1", "100"), "top")
    return Estimators.guessing(float(top), ESTIMATES)


def _of_pilot(pilot: Study, measure: str) -> tuple[Panel, tuple[str, ...], list[str]]:
    if isinstance(pilot, EstimationStudy):
        check_choice(measure, ["absolute_error"], "measure")
        estimates = EstimationPilot.of(pilot)
        variation, assumed = estimates.moments_fit()
        return Estimators(estimates.tables * pilot.top, pilot.top, variation), estimates.names, assumed
    check_choice(measure, [name for name in EXAMPLES if name != "absolute_error"], "measure")
    ratings = ComparisonPilot.of(pilot, "power")
    variation, assumed = ratings.moments_fit()
    raters = Raters(measure, ratings.cuts, ratings.sides, variation)
    if measure == "auc":
        # Pooled ratings blur each examiner's own ROC curve, by an amount that the model need not share.
        own = ratings.scored.cell_means(ratings.scored.scores.auc)
        raters = raters.scoring(np.where(own < 1, own, raters.expected()))
    return raters, ratings.names, assumed


def _chosen(
    known: list[str], compare: str | Sequence[str] | None, question: str, values: list[float]
) -> list[str]:
    """The cell of the pilot that each cell of the plan takes after."""
    if not known:
        raise refusal("pilot", "has no answered trial.")
    if compare is None and len(known) > 1 and question == "training":
        raise refusal(
            "compare",
            f"must say which of {listed(known, 20)} is before training and which after, as BEFORE,AFTER; or "
            f"name the one to be trained, with {option('scores')}.",
        )
    if compare is None and len(known) > 2:
        raise refusal("compare", f"must name the two of the pilot's groups to plan for: {listed(known, 20)}.")
    names = (
        [name.strip() for name in compare.split(",")] if isinstance(compare, str) else list(compare or known)
    )
    for name in names:
        check_choice(name, known, "compare")
    if len(names) > 2 or len(set(names)) < len(names) or len(names) > len(values) > 0:
        raise refusal(
            "compare",
            f"must name {'one group' if len(values) == 1 else 'two groups'} of {listed(known, 20)}.",
        )
    if len(names) == 1 and not values and question != "width":
        raise refusal("scores", "must give two scores, since one group of a pilot shows no difference.")
    return names * (2 if len(values) > len(names) else 1)


def _scoring(population: Panel, values: list[float]) -> Panel:
    high = population.top
    low = -high if population.measure == "d_prime" else 0.0
    for value in values:
        if not low < value < high:
            hint = f" For {value:g}%, write {value / 100:g}." if high == 1 < value < 100 else ""
            raise refusal(
                "scores",
                f"on {population.measure} must be above {low:g} and below {high:g}, not {value:g}.{hint}",
            )
    moved = population.scoring(np.array(values))
    for value, reached in zip(values, moved.expected(), strict=True):
        if abs(value - reached) > 1e-4 * high:
            raise refusal(
                "scores", f"has {value:g}, and the nearest that these responses can give is {reached:.4g}."
            )
    return moved
