"""Terms of the design, each measured on like people, with who they were and what else could explain it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from itertools import compress

import numpy as np

from peritus.analyses.measures.common import MOST_NAMED, Row
from peritus.analyses.measures.differences.pairing import Pairing, Sides
from peritus.analyses.measures.differences.starts import Starts
from peritus.arrays import Bools, Floats, Ints
from peritus.inference.baseline import p_in_support, surviving
from peritus.inference.comparing import Comparable, FTest
from peritus.inference.intervals import Contrast
from peritus.inference.layout import Layout
from peritus.phrases import listed

Retest = Callable[[Layout, Ints], Callable[[str], Comparable]]
"""From a layout and its trials, to what gives a measure's cell means on those alone."""

_UNDEFINED = Contrast(*(np.array(np.nan) for _ in fields(Contrast)))


@dataclass(frozen=True, eq=False)
class Measured:
    """One measure of the whole study."""

    means: Comparable
    """Over everybody."""
    scores: Floats
    """Each unit's."""
    extremes: Floats | None = None
    """(2, units): the least and greatest score, had the unanswered trials been answered."""
    untested: Callable[[Floats], bool] = lambda _: False
    """From its weights on all the cells, whether a term gets no interval or p value."""
    undefined: Callable[[Floats], bool] = lambda _: False
    """Whether it gets no estimate either."""


class Tester:
    """`unanswered` counts each unit's unanswered trials."""

    def __init__(
        self,
        pairing: Pairing,
        measured: Mapping[str, Measured],
        retest: Retest,
        unanswered: Floats,
        level: float,
    ) -> None:
        self.pairing, self.measured, self.retest, self.level = pairing, measured, retest, level
        layout = pairing.cells.layout
        self.scores = {measure: pairing.spread(each.scores) for measure, each in measured.items()}
        self.starts = Starts(pairing, self.scores, level)
        self.unanswered = layout.by_cell(unanswered)
        self.extremes = {
            measure: np.stack([pairing.spread(side) for side in each.extremes])
            for measure, each in measured.items()
            if each.extremes is not None
        }
        self.shown = None if layout.item is None else layout.by_item(pairing.counted).T > 0

    def rows(self, terms: Sequence[Sides], wanted: Iterable[str]) -> dict[str, list[Row]]:
        """For each measure, a row for each term. Measures that the same people have share the work."""
        alike: dict[bytes, list[str]] = {}
        for measure in wanted:
            alike.setdefault(np.isnan(self.scores[measure]).tobytes(), []).append(measure)
        rows: dict[str, list[Row]] = {measure: [] for measures in alike.values() for measure in measures}
        weights = [self._on_all_cells(sides) for sides in terms]
        for measures in alike.values():
            defined = ~np.isnan(self.scores[measures[0]])
            subsets = [(sides, sides.kept(defined)) for sides in terms]
            complete = [np.array_equal(kept, defined[sides.cells]) for sides, kept in subsets]
            again = [
                not whole and kept.any(axis=1).all()
                for whole, (_, kept) in zip(complete, subsets, strict=True)
            ]
            means = {measure: self.measured[measure].means for measure in measures}
            of_everybody = self._found(means, list(compress(weights, complete)))
            retested = dict(self._retested(dict(compress(enumerate(subsets), again)), measures))
            for index, (sides, kept) in enumerate(subsets):
                shown = None if self.shown is None else self.shown[sides.cells]
                found = next(of_everybody) if complete[index] else {}
                if again[index]:
                    shown, found = retested[index]
                who = self._compared(sides, kept, shown)
                for measure in measures:
                    plain = _withheld(found.get(measure, _UNDEFINED), self.measured[measure], weights[index])
                    rows[measure].append(who | self._columns(measure, sides, kept, plain, complete[index]))
        return rows

    def _on_all_cells(self, sides: Sides) -> Floats:
        weights = np.zeros((len(sides.weights), self.pairing.cells.layout.cells))
        weights[:, sides.cells] = sides.weights
        return weights

    def _found(
        self, means: Mapping[str, Comparable], weights: list[Floats]
    ) -> Iterator[dict[str, Contrast | FTest]]:
        """For each term, each measure's contrast or, with several degrees of freedom, its test."""
        single = [each[0] for each in weights if len(each) == 1]
        contrasts = {
            key: each.contrasts(np.array(single), self.level) for key, each in means.items() if single
        }
        done = 0
        for rows in weights:
            if len(rows) > 1:
                yield {key: each.jointly(rows) for key, each in means.items()}
            else:
                yield {
                    key: Contrast(*(part[done] for part in vars(each).values()))
                    for key, each in contrasts.items()
                }
                done += 1

    def _retested(
        self, subsets: Mapping[int, tuple[Sides, Bools]], measures: list[str]
    ) -> Iterator[tuple[int, tuple[Bools | None, dict[str, Contrast | FTest]]]]:
        """For each term, on the kept people alone: which items each side answered, and each measure's.

        Terms of the same cells and people share their trials.
        """
        alike: dict[bytes, list[int]] = {}
        for index, (sides, kept) in subsets.items():
            alike.setdefault(sides.cells.tobytes() + kept.tobytes(), []).append(index)
        terms = [[subsets[index][0] for index in each] for each in alike.values()]
        indices = (index for each in alike.values() for index in each)
        for layout, trials, weights in self.pairing.among(
            zip(terms, (subsets[each[0]][1] for each in alike.values()), strict=True)
        ):
            means = self.retest(layout, trials)
            shown = None if layout.item is None else layout.by_item(self.pairing.counted[trials]).T > 0
            for rows, found in zip(
                weights, self._found({key: means(key) for key in measures}, weights), strict=True
            ):
                yield next(indices), (None if shown is None else shown[rows.any(axis=0)], found)

    def _columns(
        self, measure: str, sides: Sides, kept: Bools, plain: Contrast | FTest, complete: bool
    ) -> Row:
        if isinstance(plain, FTest):
            return _floats(plain)
        if sides.term.df > 1:
            return {}
        size = {"standardised": _standardised(plain.estimate, self.scores[measure][sides.cells], kept)}
        return (
            self._tested(measure, sides, plain, complete) | self._non_response(measure, sides, plain) | size
        )

    def _compared(self, sides: Sides, kept: Bools, shown: Bools | None) -> Row:
        """Who was compared, on which items."""
        who: Row = {"paired": sides.paired}
        if shown is not None:
            who |= {"items": shown.any(axis=0).sum(), "common_items": shown.all(axis=0).sum()}
        if (examiner := self.pairing.cells.study.examiner) is not None:
            missing = np.flatnonzero(self.pairing.left_out(sides, kept))
            names = [examiner.labels[each] for each in missing]
            who |= {"examiners": kept.any(axis=0).sum(), "left_out": len(names)}
            who["missing"] = listed(names, MOST_NAMED) or None
        return who

    def _tested(self, measure: str, sides: Sides, plain: Contrast, complete: bool) -> Row:
        gaps = self.starts.gaps(measure, sides, plain, complete=complete)
        adjusted = [gap.adjusted for gap in gaps if gap.adjusted is not None]
        row = _floats(surviving(plain, adjusted, self.level) if adjusted else plain)
        if gaps:
            gap = max(
                gaps,
                key=lambda each: -1 if each.adjusted is None else float(p_in_support(plain, each.adjusted)),
            )
            row |= {"start": gap.start, "differed_at_start": gap.between}
            if gap.adjusted is not None:
                row |= _floats(gap.adjusted, "same_start_") | _floats(plain, "plain_")
        return row

    def _non_response(self, measure: str, sides: Sides, plain: Contrast) -> Row:
        """The estimate's range over all answers that the unanswered trials could have had. Manski (1989)."""
        unanswered = self.unanswered[sides.cells].sum()
        if np.isnan(unanswered):
            return {}
        reach = [float(plain.estimate)]
        if unanswered and np.isfinite(plain.estimate):
            extremes = self.extremes[measure]
            kept = sides.kept(~np.isnan(extremes[0]))
            least, most = np.where(kept, extremes[:, sides.cells], 0.0).sum(axis=-1) / kept.sum(axis=-1)
            weights = sides.weights[0]
            up = weights > 0
            reach += [weights @ np.where(up, least, most), weights @ np.where(up, most, least)]
        return {
            "unanswered": round(unanswered),
            "non_response_lower": min(reach),
            "non_response_upper": max(reach),
        }


def _withheld(plain: Contrast | FTest, measured: Measured, weights: Floats) -> Contrast | FTest:
    if plain is _UNDEFINED or measured.undefined(weights):
        return _UNDEFINED
    if not measured.untested(weights):
        return plain
    if isinstance(plain, FTest):
        return _UNDEFINED
    return replace(_UNDEFINED, estimate=plain.estimate, se=plain.se, df=plain.df)


def _standardised(estimate: Floats, scores: Floats, kept: Bools) -> float:
    """Over the root of the cells' mean variance, as Cohen's d is between groups and d_av within."""
    people = kept.sum(axis=1)
    if people.min() < 2:
        return np.nan
    deviations = np.where(
        kept, scores - np.where(kept, scores, 0.0).sum(axis=1)[:, None] / people[:, None], 0.0
    )
    spread = np.sqrt(((deviations**2).sum(axis=1) / (people - 1)).mean())
    return float(estimate / spread) if spread > 1e-12 else np.nan


def _floats(found: Contrast | FTest, prefix: str = "") -> Row:
    return {prefix + name: float(value) for name, value in vars(found).items()}
