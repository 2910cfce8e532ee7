"""The contrasts of one measure in plain words: what differed, among whom, and what else could explain it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from peritus.analyses.measures.names import NAMES
from peritus.analyses.measures.pairing import Pairing
from peritus.arrays import Floats
from peritus.phrases import counted, listed, named, p_value

Row = dict[str, Any]
Form = Callable[[float | None], str]

MOST_TOLD = 6  # groups or contrasts; the tables hold the rest
_FACTORS = ("group", "condition")


def with_limits(row: Row, form: Form, level: float, prefix: str = "") -> str:
    """0.81 (95% interval 0.70 to 0.89)"""
    estimate, lower, upper = (row[prefix + each] for each in ("estimate", "lower", "upper"))
    limits = f" ({100 * level:g}% interval {form(lower)} to {form(upper)})"
    return form(estimate) + (limits if lower is not None else "")


@dataclass(frozen=True, eq=False)
class ContrastTeller:
    pairing: Pairing
    rows: list[Row]
    measure: str
    form: Form
    level: float

    def differences(self) -> Iterator[str]:
        rows = [row for row in self.rows if row["p"] is not None]
        clear = sorted(filter(self._clear, rows), key=lambda row: row["p"])
        interactions = [row for row in rows if row["contrast"] == "interaction"]
        told = interactions if len(interactions) == 1 else rows if len(rows) == 1 else []
        told = [*told, *(row for row in [*clear, *filter(self._undone, rows)] if row not in told)][:MOST_TOLD]
        if len(told) == len(rows) - 1:
            told += [row for row in rows if row not in told]
        for row in told:
            claim, upright = self._claim(row)
            verdict = self._verdict(upright, adjusted=len(rows) > 1)
            yield " ".join([claim, verdict, *self._non_response(upright), *self._compared(row)])
        if rest := [row for row in rows if row not in told]:
            more = sum(map(self._clear, rest))
            shaky = sum(self._clear(row) and self._open_to_non_response(row) for row in rest)
            yield (
                f"Of the {'other ' if told else ''}{counted(len(rest), 'comparison')} of "
                f"{NAMES[self.measure]}, {more or 'none'} showed a difference beyond chance, allowing for "
                f"the number made.{'' if more else ' That does not show that there is none.'}"
                + f" Non-response could explain {shaky} of those."
                * (shaky > 0)
            )

    def left_out(self, scores: Floats) -> Iterator[str]:
        """Who lacks a side of a contrast within examiners, and where a few are on both sides of another."""
        pairing, examiner = self.pairing, self.pairing.cells.study.examiner
        if examiner is None or not pairing.sides:
            return
        defined, missing, overlapping = ~np.isnan(pairing.spread(scores)), np.zeros(len(examiner), bool), []
        for sides in pairing.sides:
            if not sides.separate:
                missing |= pairing.left_out(sides, sides.kept(defined))
            elif shared := int((defined[sides.cells].sum(axis=0) > 1).sum()):
                overlapping.append(shared)
        several = len(pairing.sides) > 1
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

    def _claim(self, row: Row) -> tuple[str, Row]:
        """The sentence, and the row turned so that its estimate is not negative."""
        name, kind = NAMES[self.measure], int(row["contrast"] == "condition")
        pair, sign = [row["first"], row["second"]], 1
        if row["contrast"] == "interaction":
            pair, kind, change, sign = self._interaction(row)
        first, second = (
            named(each, _FACTORS[kind]) for each in pair[:: -1 if sign * row["estimate"] < 0 else 1]
        )
        row = _turned(row) if row["estimate"] < 0 else row
        size = self._size(row)
        higher = f"higher for {first} than for {second}, by {size}"
        if row["estimate"] == 0:
            higher = f"the same for {first} as for {second}: a difference of {size}"
        if row["contrast"] == "interaction":
            return f"The change in {name} ({change}) was {higher}.", row
        within = row["within"] and len(self.pairing.cells.factors[1 - kind]) > 1
        opening = f"Within {named(row['within'], _FACTORS[1 - kind])}, the" if within else "The"
        return f"{opening} {name} was {higher}.", row

    def _interaction(self, row: Row) -> tuple[list[str], int, str, int]:
        """The two arms, their factor, the change that is compared, and the sign that gives it the estimate.

        A change over time is told as the later less the earlier, whichever factor time is.
        """
        cells = self.pairing.cells
        levels = cells.levels[self.pairing.sides[row["index"]].cells]
        pairs = [
            sorted(set(levels[:, each].tolist()), key=cells.factors[each].labels.__getitem__)
            for each in (0, 1)
        ]
        over = 0 if cells.times[0] and not cells.times[1] else 1
        order = cells.times[over]
        sign = -1 if order and order.index(pairs[over][0]) < order.index(pairs[over][1]) else 1
        labels = [[cells.factors[each].labels[level] for level in pairs[each]] for each in (0, 1)]
        change = " − ".join(labels[over][::sign])
        return labels[1 - over], 1 - over, change, sign

    def _size(self, row: Row, prefix: str = "") -> str:
        return self._in_points(with_limits(row, self.form, self.level, prefix))

    def _in_points(self, text: str) -> str:
        return text.replace("%", " percentage points", 1) if self.measure == "proportion_correct" else text

    def _verdict(self, row: Row, *, adjusted: bool) -> str:
        p = p_value(row["p_adjusted"])
        test = f"{'adjusted ' if adjusted else ''}p {p if p.startswith('<') else '= ' + p}"
        timed = any(self.pairing.cells.times)
        start = row["start"] and named(row["start"], "time" if timed else "condition")
        gap = {
            "groups": f"the groups already differed at the start ({start})"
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
            at_start = any(
                each["differed_at_start"] == "groups" and each["start"] == row["within"] for each in self.rows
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

    def _open_to_non_response(self, row: Row) -> bool:
        """Whether it could move the estimate far enough to carry a limit across 0."""
        if not row["unanswered"] or row["non_response_lower"] is None:
            return False
        down, up = (row[f"non_response_{side}"] - row["estimate"] for side in ("lower", "upper"))
        return any(limit + down <= 0 <= limit + up for limit in (row["lower"], row["upper"]))

    def _non_response(self, row: Row) -> Iterator[str]:
        if self._open_to_non_response(row):
            low, high = row["non_response_lower"], row["non_response_upper"]
            reach = self._in_points(f"{self.form(low)} to {self.form(high)}")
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


def _turned(row: Row) -> Row:
    """The same contrast, second less first."""
    turned = dict(row)
    for prefix in ("", "same_start_", "non_response_"):
        for name, source in (("estimate", "estimate"), ("lower", "upper"), ("upper", "lower")):
            value = row.get(prefix + source)
            turned[prefix + name] = None if value is None else -value
    return turned
