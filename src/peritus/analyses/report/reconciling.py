"""Where a model seems to contradict the tests of `measures`: both figures, and why they can differ."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from peritus.analyses.bayes_factor.wording import DECISIVE, written
from peritus.analyses.measures.common import Row
from peritus.analyses.measures.view.scored import Scored
from peritus.measure import Measure, two_places
from peritus.phrases import listed, p_is
from peritus.result import Result

Tests = dict[frozenset[str], Row]
"""By the factors in each term."""
_MOST_TOLD = 4


def reconciled(parts: Mapping[str, Result]) -> dict[str, list[str]]:
    """For each model, the findings that go beside its own."""
    if "measures" not in parts or not (tests := tests_of_measures(parts)):
        return {}
    scored = Scored(parts["measures"])
    measure, alpha = scored.measure(scored.headline), 1 - scored.result.options["level"]
    tellers = {"explain": _with_the_model, "bayes_factor": _with_bayes_factors}
    return {
        name: list(tell(parts[name], tests, measure, alpha))
        for name, tell in tellers.items()
        if name in parts
    }


def tests_of_measures(parts: Mapping[str, Result]) -> Tests:
    if "measures" not in parts:
        return {}
    scored = Scored(parts["measures"])
    return _by_factors(
        scored.result.tables["effects"].filter(measure=scored.headline).drop_nulls("p").to_dicts()
    )


def tests_of_model(model: Result) -> Tests:
    """Those on performance, the surest first."""
    return _by_factors(model.tables["tests"].remove(on="criterion").drop_nulls("p").sort("p").to_dicts())


def extrapolation(model: Result, term: Row) -> str | None:
    """The caution, if the model compares this factor's levels where one of them has no trials."""
    opening = f"The levels of {term['term']} are compared"
    return next((each.message for each in model.cautions if each.message.startswith(opening)), None)


def name_of(term: Row) -> str:
    return str(term["term"]).replace(":", " × ")


def _by_factors(rows: list[Row]) -> Tests:
    return {frozenset(row["term"].split(":")): row for row in rows}


def _with_the_model(model: Result, tests: Tests, measure: Measure, alpha: float) -> Iterator[str]:
    own = tests_of_model(model)
    apart = [key for key in own if key in tests and (own[key]["p"] < alpha) != (tests[key]["p"] < alpha)]
    if not apart:
        return
    same_measure = own[apart[0]]["on"] == measure.key
    scale = measure.in_text if same_measure else "d′"

    def both(key: frozenset[str]) -> str:
        return (
            f"{name_of(own[key])} has {p_is(tests[key]['p'])} in examiners' {measure.in_text} and "
            f"{p_is(own[key]['p'])} in the model's {scale}"
        )

    beyond = {key: why for key in apart if (why := extrapolation(model, own[key]))}
    for key, why in beyond.items():
        seen, fitted = tests[key], model.tables["effects"].filter(term=own[key]["term"], on=own[key]["on"])
        sizes = ""
        if fitted["difference"].to_list() == [seen["difference"]]:
            form = measure.difference if same_measure else two_places
            sizes = (
                f" For {seen['difference']}, the examiners gave {measure.difference(seen['estimate'])} and "
                f"the model gives {form(fitted['estimate'][0])}."
            )
        yield f"The two analyses disagree: {both(key)}.{sizes} {why}"
    if rest := [key for key in apart if key not in beyond]:
        held = sorted(set().union(*own) - set().union(*tests))
        reasons = [
            *[f"is on a scale without the ceiling of {measure.in_text}"] * (not same_measure),
            "is fitted to single trials",
            *[f"holds {listed(held)} fixed"] * bool(held),
        ]
        yield (
            f"The two analyses {'also ' * bool(beyond)}differ in that {_joined(list(map(both, rest)))}. "
            f"The model {listed(reasons)}.{_unequal_starts([tests[key] for key in rest])} Say which was used "
            "with any of these results."
        )


def _with_bayes_factors(weighed: Result, tests: Tests, measure: Measure, alpha: float) -> Iterator[str]:
    """A conflict is a claim by only one of the two, or evidence of no effect where p is under 2α."""
    own = _by_factors(weighed.tables["terms"].to_dicts())
    best = weighed.tables["models"].sort("log_bayes_factor")["model"][-1].split(" + ")

    def conflicts(test: Row, log: float) -> bool:
        if log >= DECISIVE:
            return bool(test["p"] >= alpha)
        return bool(test["p_adjusted"] < alpha or (log <= -DECISIVE and test["p"] < 2 * alpha))

    shared = sorted(own.keys() & tests.keys(), key=lambda key: (tests[key]["p"], own[key]["term"]))
    if apart := [key for key in shared if conflicts(tests[key], own[key]["log_bayes_factor"])]:
        both = [
            f"{name_of(own[key])} has {p_is(tests[key]['p'])} and a Bayes factor of "
            f"{written(own[key]['log_bayes_factor'])}"
            for key in apart
        ]
        outcomes = (
            " The Bayes factors are of accuracy, which counts each answer only as right or wrong, whereas "
            "AUC uses how sure it was and does not depend on where the line is drawn."
        )
        yield (
            f"The Bayes factors and the tests of {measure.in_text} seem to disagree: {_joined(both)}."
            + outcomes * (measure.key == "auc")
            + " A Bayes factor weighs no effect against one as large as its prior expects, so a small effect "
            "can count as evidence for none."
            * any(own[key]["log_bayes_factor"] < DECISIVE for key in apart)
            + _unequal_starts([tests[key] for key in apart])
        )
    clear = (own[key] for key in shared if len(key) > 1 and tests[key]["p_adjusted"] < alpha)
    if lacking := [name_of(row) for row in clear if row["term"] not in best and row["log_bayes_factor"] > 0]:
        yield (
            f"The best supported model lacks {listed(lacking, _MOST_TOLD)}, though the data lean that way. "
            "A model with an interaction must also hold each of its parts, and pays for any that it does not "
            "need."
        )


def _unequal_starts(tests: list[Row]) -> str:
    checked = any(row["plain_p"] is not None and row["plain_p"] < row["p"] for row in tests)
    return " Only the test of examiners' scores allows for their having differed at the start." * checked


def _joined(clauses: list[str]) -> str:
    more = len(clauses) - _MOST_TOLD
    return "; ".join(clauses[:_MOST_TOLD]) + f"; and likewise {more:,} more" * (more > 0)
