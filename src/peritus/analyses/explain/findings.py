"""What each term goes with, in the model's units and in a reader's."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np
import polars as pl

from peritus.analyses.explain.formula import Term
from peritus.analyses.explain.model import Explained
from peritus.analyses.explain.predictors import Predictor
from peritus.inference.intervals import Contrast
from peritus.measure import Form, two_places
from peritus.phrases import degrees_of_freedom, listed, number, p_is
from peritus.study.design import written

Pairs = dict[str, tuple[float, float]]

_MOST_TOLD = 8


def findings(model: Explained, tables: Mapping[str, pl.DataFrame]) -> tuple[str, ...]:
    if model.failure:
        return ("The model could not be fitted, so no effect is given. The caution says why.",)
    return tuple(_Teller(model, tables["tests"].fill_nan(None)).sentences())


@dataclass(frozen=True, eq=False)
class _Teller:
    model: Explained
    tests: pl.DataFrame

    @property
    def on(self) -> str:
        return self.model.on[-1]

    @property
    def name(self) -> str:
        return "d′" if self.on == "discrimination" else self.model.measure.in_text

    @property
    def form(self) -> Form:
        return two_places if self.on == "discrimination" else self.model.measure.form

    @property
    def interval(self) -> str:
        return f"{100 * self.model.options.level:g}% interval"

    def sentences(self) -> Iterator[str]:
        """The clear terms, the surest first; then the others, with how large they could still be."""
        model = self.model
        tests = {term: self._test(term, self.on) for term in model.predictors.terms}
        tested = sorted(
            (term for term, row in tests.items() if row["p"] is not None), key=lambda term: tests[term]["p"]
        )
        clear = [term for term in tested if tests[term]["p"] < 1 - model.options.level]
        told = [*clear, *(term for term in tested if term not in clear and len(term) == 1)][:_MOST_TOLD]
        for term in told:
            yield self._about(term, tests[term], is_clear=term in clear)
        if rest := [" × ".join(term) for term in tested if term not in told and term not in clear]:
            yield (
                f"Chance could explain the {'effects' if rest[1:] else 'effect'} of {listed(rest)} on "
                f"{self.name}. That does not show that there is none."
            )
        if more := len(set(clear) - set(told)):
            yield f"The table has {more} more effects on {self.name} that chance would not explain."
        yield from self._criterion()
        yield from self._average()
        if clear:
            adjusted = "Each effect holds the other terms fixed. " * (len(model.predictors.variables) > 1)
            yield f"{adjusted}What goes with performance need not cause it, unless it was assigned at random."

    def _test(self, term: Term, on: str) -> dict:
        return self.tests.filter(term=":".join(term), on=on).row(0, named=True)

    def _about(self, term: Term, test: dict, *, is_clear: bool) -> str:
        """Its surest comparison, along its last covariate or else its last factor."""
        variables = self.model.predictors.variables
        pairs = self._surest(term, self.on)
        focal = variables[max(term[::-1], key=lambda name: not variables[name].levels)]
        others = [variables[name] for name in term if name != focal.name]
        pairs |= {
            each.name: (each.mean + each.step, each.mean - each.step) for each in others if not each.levels
        }
        change = {focal.name: self._upward(focal, pairs[focal.name], self.on)}
        whole = self._size(pairs | change, self.on)
        if others:
            held = [
                dict(zip((each.name for each in others), values, strict=True))
                for values in product(*(pairs[each.name] for each in others))
            ]
            parts = [
                f"{self._signed(float(self._size(change, self.on, at).estimate[0]))} for "
                + written([variables[name].named(value) for name, value in at.items()])
                for at in held[:4]
            ]
            gap = "difference" if len(others) == 1 else "difference of differences"
            sizes = f"a change in {self.name} of {listed(parts)}: a {gap} of {self._with_limits(whole)}"
            if len(others) > 2:
                sizes = f"a change in {self.name} that depends on {listed([each.name for each in others])}"
        else:
            sizes = f"{self._higher(whole, self.name)}{self._for_a_reader(change, whole)}"
        opening = f"{self._subject(focal, change[focal.name])} with {sizes}."
        several = (
            f"F({test['df1']:g}, {degrees_of_freedom(test['df2'])}) = {two_places(test['statistic'])}, "
            * (test["df1"] > 1)
        )
        subject = f"Over all the levels of {' × '.join(term)}, that" if several else "That"
        verdict = f"{subject} is {'more' if is_clear else 'no more'} than chance would explain"
        return f"{opening[0].upper()}{opening[1:]} {verdict} ({several}{p_is(test['p'])})."

    def _surest(self, term: Term, on: str) -> Pairs:
        predictors = self.model.predictors
        pairs = list(predictors.comparisons(term))
        found = self.model.test(self.model.weights(on, predictors.differences(term)))
        return pairs[int(np.nan_to_num(found.p, nan=1.0).argmin())]

    def _upward(self, variable: Predictor, pair: tuple[float, float], on: str) -> tuple[float, float]:
        """A round step up a covariate, or two levels with the higher first."""
        if not variable.levels:
            return variable.mean + variable.step / 2, variable.mean - variable.step / 2
        return pair if self._size({variable.name: pair}, on).estimate[0] >= 0 else (pair[1], pair[0])

    def _size(self, pairs: Pairs, on: str, held: Mapping[str, float] | None = None) -> Contrast:
        return self.model.test(self.model.weights(on, self.model.predictors.difference(pairs, held)[None]))

    def _subject(self, variable: Predictor, pair: tuple[float, float]) -> str:
        if variable.levels:
            return f"against {variable.named(pair[1])}, {variable.named(pair[0])} goes"
        return f"{variable.step:,.10g} more {variable.name} {'goes' if variable.step == 1 else 'go'}"

    def _higher(self, found: Contrast, name: str) -> str:
        article = "an" if name[0] in "aeiou" else "a"
        return (
            f"{article} {name} {'lower' if found.estimate[0] < 0 else 'higher'} by {self._with_limits(found)}"
        )

    def _with_limits(self, found: Contrast) -> str:
        """Turned so that the estimate is not negative."""
        sign = -1 if found.estimate[0] < 0 else 1
        lower, upper = (self.form(each) for each in sorted(sign * np.r_[found.lower, found.upper]))
        return f"{self.form(sign * found.estimate[0])} ({self.interval} {lower} to {upper})"

    def _signed(self, value: float) -> str:
        return "+" * (value > 0) + self.form(value)

    def _for_a_reader(self, change: Pairs, size: Contrast) -> str:
        """The share correct moves with the criterion too."""
        if self.on == self.model.measure.key:
            return ""
        ((name, pair),) = change.items()
        points = (
            100 * self.model.predicted([{name: each} for each in pair], np.array([[1.0, -1.0]])).estimate[0]
        )
        link = "and with" if points * size.estimate[0] >= 0 else "though in all with"
        said = f", {link} {number(abs(points), 1)} points {'fewer' if points < 0 else 'more'} correct"
        halves = " (an inconclusive counts as half)" * bool((self.model.scores == 0.5).any())
        return (said + halves) * bool(np.isfinite(points))

    def _criterion(self) -> Iterator[str]:
        model = self.model
        if "criterion" not in model.on:
            return
        found = {term: self._test(term, "criterion")["p"] for term in model.predictors.terms}
        clear = [term for term, p in found.items() if p is not None and p < 1 - model.options.level]
        for (name,) in (term for term in clear if len(term) == 1):
            variable = model.predictors.variables[name]
            pair = self._upward(variable, self._surest((name,), "criterion")[name], "criterion")
            size = self._size({name: pair}, "criterion")
            leaning = "more" if size.estimate[0] < 0 else "less"
            said = f"{self._subject(variable, pair)} with {leaning} readiness to say same source"
            yield f"{said[0].upper()}{said[1:]}: {self._higher(size, 'criterion')}, {p_is(found[name,])}."
        if rest := [" × ".join(term) for term in clear if len(term) > 1]:
            yield f"The criterion also depends on {listed(rest)}."

    def _average(self) -> Iterator[str]:
        model = self.model
        size = model.test(model.weights(self.on, model.predictors.differences(())))
        if np.isfinite(size.estimate[0]):
            estimate, lower, upper = (self.form(each[0]) for each in (size.estimate, size.lower, size.upper))
            over = ", with each level counted equally" * any(
                each.levels for each in model.predictors.variables.values()
            )
            yield (
                f"On average{over}, {self.name} is {estimate} ({self.interval} {lower} to {upper})."
                + (
                    " This d′ is for a typical examiner on a typical item, so it is usually larger than one "
                    "worked out from rates."
                )
                * (self.on != model.measure.key)
            )
