"""What is said of an assembled test."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl
from scipy.special import bdtrc

from peritus.analyses.assemble.supply import AVAILABLE, CHOSEN, Avoided, left_out
from peritus.analyses.bank.wording import BANK_METHOD, bank_cautions
from peritus.analyses.track.losses import Losses
from peritus.analyses.verdicts.marks import PassMark
from peritus.mentions import add
from peritus.phrases import counted, listed, whole_percent
from peritus.result import Caution
from peritus.study import ComparisonStudy

_FEW_ANSWERS = 10
_LUCKY = 0.1


@dataclass(frozen=True, eq=False)
class Wording:
    losses: Losses
    mark: PassMark | None
    bank: pl.DataFrame
    row: dict[str, Any]
    """That of the table `mark`."""
    avoided: Avoided
    unscored: int
    level: float

    def _shown(self, column: str) -> str:
        return self.losses.measure.form(self.row[column])

    @property
    def _free(self) -> int:
        return int(self.bank["status"].is_in([CHOSEN, AVAILABLE]).sum())

    def findings(self) -> Iterator[str]:
        measure, truths = self.losses.measure, self.bank.filter(status=CHOSEN)["truth"]
        mix = "half of them same source"
        if truths.dtype.is_numeric():
            mix = f"with truths from {truths.min():g} to {truths.max():g}"  # type: ignore[str-bytes-safe]
        aim = f"meets the mark ({self.mark})" if self.mark else "is better than a typical examiner"
        yield (
            f"The test has {counted(len(truths), 'item')}, {mix}. Of the {self._free:,} that could be used, "
            f"they best tell who {aim}."
        )
        interval = f"{100 * self.level:g}% interval {self._shown('lower')} to {self._shown('upper')}"
        if self.mark:
            side = "at most" if measure.lower_is_better else "at least"
            yield (
                f"On these items, use a mark of {side} {self._shown('equivalent_mark')} ({interval}). That "
                f"is what someone just at {self._shown('pass_mark')} on the bank as a whole would score. "
                f"A typical examiner would score {self._shown('typical_score')}."
            )
        else:
            yield (
                f"A typical examiner's {measure.in_text} would be {self._shown('equivalent_mark')} on these "
                f"items ({interval}), against {self._shown('pass_mark')} on the bank as a whole. So a mark "
                f"from other tests does not carry over: for its equivalent, {add('pass_mark')}."
            )
        yield f"{self._whom()} {left_out(self.bank, self.unscored)}".strip()

    def _whom(self) -> str:
        people, rounds = self.avoided.examiners, self.avoided.rounds
        if not rounds:
            return "The test is for new examiners: those in this file may have seen its items."
        when = f" in {listed(rounds, 4)}" * (self.losses.study.round is not None)
        return f"It avoids all that {listed(people, 6)} saw{when}."

    def cautions(self) -> Iterator[Caution]:
        row, trials = self.row, self.row["trials"]
        yield Caution(
            "not_casework",
            "These items were chosen to tell examiners apart, and are not a sample of casework. Error rates "
            "on them are not those of casework, and must not be quoted as such.",
        )
        yield from bank_cautions(self.bank, "They are not in the test.")
        if row["beyond_examiners"]:
            yield Caution(
                "mark_beyond_examiners",
                "The mark lies outside the range of skill that these examiners have shown, so its equivalent "
                "rests on the model more than on anyone's answers.",
            )
        if self._free < 3 * trials or row["answers_per_item"] < _FEW_ANSWERS:
            yield Caution(
                "small_bank",
                f"The choice was among {counted(self._free, 'item')}, and those chosen had about "
                f"{counted(round(row['answers_per_item']), 'answer')} each. With so little to go on, the "
                "test may be little better than one drawn at random.",
            )
        needed = math.ceil(trials * row["equivalent_mark"] - 1e-9)
        can_guess = self.mark is not None and isinstance(self.losses.study, ComparisonStudy)
        if can_guess and (luck := bdtrc(needed - 1, trials, 0.5)) > _LUCKY:
            yield Caution(
                "guessing",
                f"Someone who tossed a coin would get {needed:,} or more of the {trials:,} right, and so "
                f"reach the mark, {whole_percent(luck)} of the time. Judge people on their whole record, or "
                "set a longer test.",
            )

    def methods(self) -> tuple[str, ...]:
        return (
            BANK_METHOD,
            f"Each item's {self.losses.measure.in_text} was modelled as a logistic function of skill, with a "
            "difficulty and a discrimination whose distribution was estimated from the bank (empirical "
            "Bayes). Items were chosen, within strata of truth, for the greatest ratio of the score's slope "
            "in skill to its standard deviation, at the skill that just meets the mark on the bank's trials. "
            "The equivalent mark is the posterior mean score at that skill on the chosen items.",
        )
