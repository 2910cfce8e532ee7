"""What a difference or an interaction says, in the direction in which a reader would tell it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from peritus.analyses.measures.differences.pairing import Pairing
from peritus.arrays import Floats
from peritus.measure import Measure
from peritus.phrases import listed
from peritus.study import Design, Term
from peritus.study.design import written

SIZE = "\0"
"""Stands in a claim for the size of the difference, with its interval."""


@dataclass(frozen=True, eq=False)
class CellScores:
    pairing: Pairing
    estimates: Floats
    """Each cell's."""
    scores: Floats
    """Each unit's; none where a study names no examiners."""

    def of(self, term: Term) -> Floats:
        """Each cell's mean over those whom the term compares, set out with an axis for each factor."""
        design, sides = self.pairing.cells.design, self.pairing.sides(term)
        assert sides is not None
        means = self.estimates[sides.cells]
        if np.isfinite(self.scores).any():
            kept = sides.kept(~np.isnan(self._spread))
            means = np.where(kept, self._spread[sides.cells], 0.0).sum(axis=1) / kept.sum(axis=1)
        grid = np.zeros(design.shape)
        grid[tuple(design.cells[sides.cells].T)] = means
        return grid

    @cached_property
    def _spread(self) -> Floats:
        return self.pairing.spread(self.scores)


@dataclass(frozen=True, eq=False)
class Claims:
    cell_scores: CellScores
    measure: Measure

    @property
    def design(self) -> Design:
        return self.cell_scores.pairing.cells.design

    def about(self, term: Term, estimate: float) -> str:
        """The sentence on a term with one degree of freedom."""
        if len(term.compared) == 1:
            claim = self._difference(term, estimate)
        elif len(term.compared) <= 3:
            claim = self._interaction(term)
        else:
            claim = f"{self.name(term)} in {self.measure.in_text} was {SIZE}."
        claim = self._setting(term) + claim
        return claim[0].upper() + claim[1:]

    def name(self, term: Term) -> str:
        names = listed([self.design.factors[at].name for at in term.compared])
        return f"the {'effect' if len(term.compared) == 1 else 'interaction'} of {names}"

    def _setting(self, term: Term) -> str:
        factors = self.design.factors
        if term.held:
            return f"within {written([factors[at].named(level) for at, level in term.held.items()])}, "
        averaged = [factors[at].name for at in self.design.varying if at not in term.compared]
        return f"averaged over {listed(averaged)}, " if averaged else ""

    def _difference(self, term: Term, estimate: float) -> str:
        ((at, levels),) = term.compared.items()
        first, second = (self.design.factors[at].named(each) for each in levels[:: -1 if estimate < 0 else 1])
        if estimate == 0:
            return (
                f"the {self.measure.in_text} was the same for {first} as for {second}: a difference of "
                f"{SIZE}."
            )
        return f"the {self.measure.in_text} was higher for {first} than for {second}, by {SIZE}."

    def _interaction(self, term: Term) -> str:
        """A change runs from the earlier level to the later, or from the better to the worse."""
        factors, grid = self.design.factors, self.cell_scores.of(term)
        over, arms, *split = roles_in(self.design, list(term.compared))

        def mean(levels: Mapping[int, int]) -> float:
            held = {**term.held, **levels}
            places = (
                term.compared.get(at, range(size)) if at not in held else [held[at]]
                for at, size in enumerate(grid.shape)
            )
            return float(grid[np.ix_(*map(list, places))].mean())

        better = -1 if self.measure.lower_is_better else 1
        order = factors[over].in_time
        start, end = sorted(
            term.compared[over], key=order.index if order else lambda each: -better * mean({over: each})
        )

        def gains(levels: Mapping[int, int]) -> dict[int, float]:
            return {
                arm: round(
                    better
                    * (mean({**levels, arms: arm, over: end}) - mean({**levels, arms: arm, over: start})),
                    12,
                )
                for arm in term.compared[arms]
            }

        overall = gains({})
        most, least = sorted(overall, key=lambda arm: -abs(overall[arm]))
        one, other = factors[arms].named(most), factors[arms].named(least)
        verb = "gained" if overall[most] > 0 else "lost"
        opening = f"from {factors[over].named(start)} to {factors[over].named(end)}, "
        if split:
            parts = []
            for level in term.compared[split[0]]:
                each = gains({split[0]: level})
                sign, verb = (1, "gained") if each[most] > 0 else (-1, "lost")
                extra = sign * (each[most] - each[least])
                said = f"{verb} {self._amount(extra)} {'less' if extra < 0 else 'more'}"
                parts.append((-abs(extra), said, factors[split[0]].named(level)))
            (_, first, where), (_, second, elsewhere) = sorted(parts)
            return (
                f"{opening}{one} {first} than {other} for {where}, and {second} for {elsewhere}. Those gaps "
                f"in {self.measure.in_text} differ by {SIZE}."
            )
        if overall[most] == overall[least]:
            told = f"{one} and {other} changed alike"
        elif overall[most] * overall[least] < 0:
            told = f"{one} {verb} and {other} {'lost' if verb == 'gained' else 'gained'}"
        else:
            told = f"{one} {verb} more than {other}"
        changes = [better * overall[arm] for arm in (most, least)]
        verbs = ["rose" if change > 0 else "fell" if change else "moved" for change in changes]
        return (
            f"{opening}{told}: the {self.measure.in_text} {verbs[0]} by {self._amount(changes[0])} for "
            f"{one} and {f'{verbs[1]} ' * (verbs[1] != verbs[0])}by {self._amount(changes[1])} for {other}, "
            f"a difference of {SIZE}."
        )

    def _amount(self, change: float) -> str:
        return self.in_points(self.measure.form(abs(change)))

    def in_points(self, text: str) -> str:
        """The unit of a difference of shares is named once, and its limits go without."""
        if not self.measure.is_share:
            return text
        return re.sub("%(?! interval)", "", text.replace("%", " percentage points", 1))


def roles_in(design: Design, compared: list[int]) -> list[int]:
    """The factor along which a change is told, then that whose levels are said to change, then the rest.

    The first is time, or else a factor that examiners and items both meet at each level, or else the last.
    """

    def fitness(at: int) -> tuple[bool, bool, bool, int]:
        factor = design.factors[at]
        return bool(factor.in_time), not factor.of_examiners, not factor.of_items, at

    over = max(compared, key=fitness)
    return [over, *sorted(set(compared) - {over}, key=lambda at: (not design.factors[at].of_examiners, at))]
