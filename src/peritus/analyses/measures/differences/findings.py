"""One measure's differences in plain words: what differed, among whom, and what else could explain it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from peritus.analyses.measures.common import Row
from peritus.analyses.measures.differences.claims import SIZE, Claims
from peritus.analyses.measures.differences.pairing import Pairing
from peritus.measure import Form
from peritus.phrases import counted, degrees_of_freedom, listed, number, p_is

MOST_TOLD = 6  # groups or differences; the tables hold the rest


def with_limits(row: Row, form: Form, level: float, prefix: str = "") -> str:
    """0.81 (95% interval 0.70 to 0.89)"""
    estimate, lower, upper = (row[prefix + each] for each in ("estimate", "lower", "upper"))
    limits = f" ({100 * level:g}% interval {form(lower)} to {form(upper)})"
    return form(estimate) + (limits if lower is not None else "")


@dataclass(frozen=True, eq=False)
class DifferenceTeller:
    """Each row has its `term`."""

    claims: Claims
    contrasts: list[Row]
    effects: list[Row]
    level: float

    @property
    def pairing(self) -> Pairing:
        return self.claims.cell_scores.pairing

    def sentences(self) -> Iterator[str]:
        """The effects, then the contrasts. With three factors or more, contrasts are only counted."""
        contrasts = [row for row in self.contrasts if row["p"] is not None]
        as_contrasts = {row["term"] for row in contrasts}
        effects = [row for row in self.effects if row["p"] is not None and row["term"] not in as_contrasts]
        interactions = [row for row in contrasts if len(row["term"].compared) > 1]
        lone = interactions if len(interactions) == 1 else contrasts if len(contrasts) == 1 else []
        clear = sorted(filter(self._clear, contrasts), key=lambda row: row["p"])
        told = [*lone, *(row for row in [*clear, *filter(self._undone, contrasts)] if row not in lone)]
        told = told[: 0 if len(self.claims.design.varying) > 2 and effects else MOST_TOLD]
        if told and len(told) == len(contrasts) - 1:
            told += [row for row in contrasts if row not in told]
        told_in_full = [self._told(row, adjusted=row not in lone) for row in told]
        yield from self._untested()
        yield from [*told_in_full[: len(lone)], *self._effects(effects), *told_in_full[len(lone) :]]
        if rest := [row for row in contrasts if row not in told]:
            more = sum(map(self._clear, rest))
            shaky = sum(self._clear(row) and open_to_non_response(row) for row in rest)
            yield (
                f"Of the {'other ' if told else ''}{counted(len(rest), 'comparison')} of "
                f"{self.claims.measure.in_text}, {more or 'none'} showed a difference beyond chance, "
                f"allowing for the number made.{'' if more else ' That does not show that there is none.'}"
                + f" Non-response could explain {shaky} of those."
                * (shaky > 0)
            )

    def _untested(self) -> Iterator[str]:
        design, tested = self.claims.design, {row["term"] for row in self.effects if row["p"] is not None}
        lacking = [term for term in design.effects() if term not in tested and design.weights(term) is None]
        if names := [design.term_name(term).replace(":", " × ") for term in lacking]:
            yield (
                f"Some combinations of the factors have no trials, so {listed(names, MOST_TOLD)} cannot be "
                "tested as a whole. Only cells that differ in one factor are compared. If one factor lies "
                "within another, as laboratories may within kinds of examiner, name just one of them."
            )

    def _effects(self, rows: list[Row]) -> Iterator[str]:
        """Those that are clear, or were until the start was allowed for. Interactions come first."""
        clear = [row for row in rows if row["p"] < 1 - self.level or self._undone(row)]
        told = sorted(clear, key=lambda row: (len(row["term"].compared) == 1, row["p"]))[:MOST_TOLD]
        for row in told:
            subject = (
                f"The {self.claims.name(row['term']).removeprefix('the ')} on {self.claims.measure.in_text}"
            )
            if row["term"].df == 1:
                yield self._told(row | {"p_adjusted": row["p"], "paired": False}, adjusted=False)
            elif self._undone(row):
                yield (
                    f"{subject} could come from people having differed at the start. Allowing for that, the "
                    f"study does not show one ({p_is(row['p'])})."
                )
            else:
                beyond = f"is more than chance would explain ({_f_test(row)})"
                yield f"{subject} {beyond}.{self._among_effects(row)}"
        if rest := [
            self.claims.design.term_name(row["term"]).replace(":", " × ") for row in rows if row not in clear
        ]:
            yield (
                f"Chance could explain the {'effects' if rest[1:] else 'effect'} of "
                f"{listed(rest, MOST_TOLD)} on {self.claims.measure.in_text}. That does not show that there "
                "is none."
            )
        if more := len(clear) - len(told):
            yield f"The table of effects has {more} more."

    def _among_effects(self, row: Row) -> str:
        own = next((each for each in self.effects if each["term"] == row["term"]), None)
        if own is None or own["p"] >= 1 - self.level or self._clear(own):
            return ""
        return f" It would not be, allowing for the {len(self.effects)} effects tested."

    def _claim(self, row: Row) -> str:
        opening, _, end = self.claims.about(row["term"], row["estimate"]).rpartition(SIZE)
        return opening + self._size(turned(row) if row["estimate"] < 0 else row) + end

    def _told(self, row: Row, *, adjusted: bool) -> str:
        upright = turned(row) if row["estimate"] < 0 else row
        verdict = self._verdict(upright, adjusted=adjusted) + self._among_effects(row)
        return " ".join([self._claim(row), verdict, *self._non_response(upright), *self._compared(row)])

    def interactions(self) -> dict[str, str]:
        """What each says, by its term's name. With many levels, that is what its surest contrast says."""
        said = {}
        for effect in (row for row in self.effects if row["p"] is not None and len(row["term"].compared) > 1):
            name, factors = self.claims.design.term_name(effect["term"]), effect["term"].compared.keys()
            if effect["term"].df == 1:
                said[name] = self._claim(effect)
            elif parts := [
                row
                for row in self.contrasts
                if row["p"] is not None and row["term"].compared.keys() == factors
            ]:
                claim = self._claim(min(parts, key=lambda row: row["p"]))
                said[name] = f"Most clearly, {claim[0].lower()}{claim[1:]}"
        return said

    def beyond(self, main: "DifferenceTeller") -> Iterator[str]:
        """The surest difference in this measure that the main one does not show."""
        shown = {row["term"] for row in main.contrasts if row["p"] is not None and main._clear(row)}
        clear = [row for row in self.contrasts if row["p"] is not None and self._clear(row)]
        if new := [row for row in clear if row["term"] not in shown]:
            told = self._told(min(new, key=lambda row: row["p"]), adjusted=len(self.contrasts) > 1)
            yield f"{told} That does not allow for there being several measures."

    def left_out(self) -> Iterator[str]:
        """Who lacks a side of a contrast within examiners, and where a few are on both sides of another."""
        pairing, examiner = self.pairing, self.pairing.cells.study.examiner
        if examiner is None or not pairing.cells.contrasts:
            return
        scores = self.claims.cell_scores.scores
        defined, missing, overlapping = ~np.isnan(pairing.spread(scores)), np.zeros(len(examiner), bool), []
        for sides in filter(None, map(pairing.sides, pairing.cells.contrasts)):
            if not sides.separate:
                missing |= pairing.left_out(sides, sides.kept(defined))
            elif shared := int((defined[sides.cells].sum(axis=0) > 1).sum()):
                overlapping.append(shared)
        several = len(pairing.cells.contrasts) > 1
        if names := [examiner.labels[each] for each in np.flatnonzero(missing)]:
            yield (
                "A change within examiners is measured on those who have a score on both sides, which "
                f"leaves {counted(len(names), 'examiner')} out{' of one comparison or more' * several}: "
                f"{listed(names)}. Each average above counts everyone with a score there, so the gap between "
                "two averages may not be the change."
            )
        if overlapping:
            which = f"In {counted(len(overlapping), 'comparison')} the" if several else "The"
            yield (
                f"{which} sides were mostly different people, with {'at most ' * several}"
                f"{counted(max(overlapping), 'examiner')} on both. Everyone is counted there, and a "
                "difference is not a change within examiners."
            )

    def _clear(self, row: Row) -> bool:
        return bool(row["p_adjusted"] < 1 - self.level)

    def _undone(self, row: Row) -> bool:
        """Whether the difference at the start is all that stands between it and a claim."""
        return row["plain_p"] is not None and row["plain_p"] < 1 - self.level <= row["p"]

    def _size(self, row: Row, prefix: str = "") -> str:
        return self.claims.in_points(with_limits(row, self.claims.measure.form, self.level, prefix))

    def _verdict(self, row: Row, *, adjusted: bool) -> str:
        test = "adjusted " * adjusted + p_is(row["p_adjusted"])
        timed = any(each.in_time for each in self.claims.design.factors)
        factors = (
            self.claims.design.factors[at]
            for at in (*row["term"].compared, *row["term"].held, *self.claims.design.varying)
        )
        start = next((each.named(row["start"]) for each in factors if row["start"] in each.levels), None)
        gap = {
            "groups": f"those compared already differed at the start ({start})"
            if timed
            else f"the groups look as if they were picked on their scores for {start}",
            "leavers": f"those who have only one score ({start}) differed there from those who have both",
            None: "",
        }[row["differed_at_start"]]
        if self._clear(row):
            beyond = f"That is more than chance would explain ({test})"
            if row["plain_p"] is not None:
                return f"{beyond}, even allowing that {gap}."
            if gap:
                return f"{beyond}, but {gap}, so by itself it shows no effect of what came between."
            held = [self.claims.design.factors[at].levels[level] for at, level in row["term"].held.items()]
            at_start = any(
                each["differed_at_start"] == "groups" and each["start"] in held for each in self.contrasts
            )
            return (
                beyond
                + ", unless the groups were picked on these scores" * (at_start and not row["paired"])
                + "."
            )
        if row["plain_p"] is not None and row["p"] > row["plain_p"] and row["p"] >= 1 - self.level:
            return (
                f"But {gap}, which alone can make such a difference. Allowing for that, it is "
                f"{self._size(row, 'same_start_')}, so the study does not show an effect ({test})."
            )
        among = ", among so many comparisons" if row["p"] < 1 - self.level else ""
        return f"Chance could explain that{among} ({test}), so the study does not show which is truly higher."

    def _non_response(self, row: Row) -> Iterator[str]:
        if open_to_non_response(row):
            low, high = row["non_response_lower"], row["non_response_upper"]
            form = self.claims.measure.form
            reach = f"{form(low).rstrip('%')} to {self.claims.in_points(form(high))}"
            could = "explain it" if low <= 0 else "leave it within chance"
            yield (
                f"{counted(row['unanswered'], 'trial')} went unanswered, and answers to them could have put "
                f"the difference anywhere from {reach}, so non-response could "
                f"{could if row['lower'] > 0 else 'hide a real one'}."
            )

    def _compared(self, row: Row) -> Iterator[str]:
        if row["paired"]:
            items, common = "", row["common_items"]
            if common == row["items"] and common:
                items = f", on one set of {counted(common, 'item')}"
            elif common is not None:
                items = f", on {counted(row['items'], 'item')} ({common or 'none'} of them on every side)"
            left_out = f", and leaves out {row['left_out']:,}" * (row["left_out"] > 0)
            yield f"It compares {counted(row['examiners'], 'examiner')} with themselves{items}{left_out}."


def open_to_non_response(row: Row) -> bool:
    """Whether it could move the estimate far enough to carry a limit across 0."""
    if not row["unanswered"] or row["non_response_lower"] is None:
        return False
    down, up = (row[f"non_response_{side}"] - row["estimate"] for side in ("lower", "upper"))
    return any(limit + down <= 0 <= limit + up for limit in (row["lower"], row["upper"]))


def _f_test(row: Row) -> str:
    df1 = degrees_of_freedom(row["df1"])
    if row["df2"] is None:
        return f"χ²({df1}) = {number(row['statistic'] * row['df1'], 2)}, {p_is(row['p'])}"
    df2 = degrees_of_freedom(row["df2"])
    return f"F({df1}, {df2}) = {number(row['statistic'], 2)}, {p_is(row['p'])}"


def turned(row: Row) -> Row:
    """The same contrast, second less first."""
    turned = dict(row)
    for prefix in ("", "same_start_", "non_response_"):
        for name, source in (("estimate", "estimate"), ("lower", "upper"), ("upper", "lower")):
            value = row.get(prefix + source)
            turned[prefix + name] = None if value is None else -value
    return turned
