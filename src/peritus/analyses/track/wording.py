"""The findings, cautions and methods of `track`, and what can be said to each examiner."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from peritus.analyses.track.tables import DECLINED, IMPROVED, NONE_SHOWN
from peritus.analyses.verdicts.marks import PassMark
from peritus.analyses.verdicts.wording import CANNOT_TELL, FALLS_SHORT, MEETS, SPANS, WITHHELD
from peritus.inference.rounds.changes import FULL_RECORD
from peritus.inference.rounds.record import lately
from peritus.inference.rounds.standing import HALF_LIFE
from peritus.measure import Measure
from peritus.mentions import add, option
from peritus.phrases import counted, listed, named, number, p_is
from peritus.result import Caution

MOST_SAID = 5
"""With more changes than this, the people are only named."""
FEW_COLLEAGUES = 4
Row = Mapping[str, Any]


@dataclass(frozen=True)
class Wording:
    measure: Measure
    mark: PassMark | None
    level: float

    def _with_limits(self, row: Row) -> str:
        form = self.measure.form
        return (
            f"{form(row['estimate'])} ({100 * self.level:g}% interval {form(row['lower'])} to "
            f"{form(row['upper'])})"
        )

    def _size(self, value: float) -> str:
        return (
            f"{number(100 * abs(round(value, 12)), 1)} points"
            if self.measure.is_share
            else self.measure.form(abs(value))
        )

    def _moved(self, row: Row) -> str:
        """A change in the measure. One that could be either way is given with signs."""
        value, interval = row["estimate"], f"{100 * self.level:g}% interval"

        def bare(each: float) -> str:
            return self._size(each).removesuffix(" points")

        if row["lower"] is not None and _leaves_out(row, 0):
            least, most = sorted((abs(row["lower"]), abs(row["upper"])))
            return (
                f"{'fell' if value < 0 else 'rose'} by {self._size(value)} ({interval} {bare(least)} to "
                f"{bare(most)})"
            )
        limits = (
            "" if row["lower"] is None else f" ({interval} −{bare(row['lower'])} to +{bare(row['upper'])})"
        )
        if limits and row["upper"] - row["lower"] >= 2 * self.measure.limits[1]:
            limits = " (on so short a record, the true change could be anything)"
        return f"changed by {'−' if value < 0 else '+'}{self._size(value)}{limits}"

    def _is_worse(self, change: float) -> bool:
        return change > 0 if self.measure.lower_is_better else change < 0

    def statement(self, row: Row) -> str:
        """One person's results, in words that name nobody else."""
        if row["change"] == WITHHELD:
            return f"No verdict is given on {row['examiner']} until a doubt about their answers is settled."
        first, last = row["since"] or row["first_round"], row["last_round"]
        basis = f"round {last}" if first == last else f"rounds {first} to {last}"
        said = [
            f"From {basis}, {row['examiner']}'s {self.measure.in_text} on a test of the laboratory's "
            f"usual difficulty is {self._with_limits(row)}."
        ]
        if self.mark:
            verdict = {
                MEETS: "That meets the mark of {}.",
                FALLS_SHORT: "That falls short of the mark of {}.",
                CANNOT_TELL: "Against the mark of {}, that is neither a pass nor a fail.",
            }[row["standing"]].format(self.mark.wanted)
            said += [verdict, *[row["reason"]] * (row["reason"] not in (None, SPANS))]
        if row["change"] != NONE_SHOWN:
            said.append(f"Against colleagues on the same items they have {self._change(row)}.")
        elif row["p"] is not None:
            said.append("Against colleagues, no change is shown.")
        return " ".join(said)

    def _change(self, row: Row) -> str:
        form = self.measure.form
        return (
            f"{row['change']}, most plainly since {named(row['since'], 'round')}: from about "
            f"{form(row['before'])} to {form(row['estimate'])}"
        )

    def findings(self, tables: Mapping[str, pl.DataFrame]) -> Iterator[str]:
        people, rounds = tables["examiners"], tables["rounds"]
        current = people.filter("current")
        yield self._standings(current, rounds, len(people) - len(current))
        changed = people.filter(pl.col("change").is_in([DECLINED, IMPROVED])).sort("change", "p")
        if len(changed) > MOST_SAID:
            for (change,), rows in changed.group_by("change", maintain_order=True):
                yield f"{counted(len(rows), 'examiner')} {change}: {listed(rows['examiner'].to_list())}."
        for row in changed.iter_rows(named=True) if len(changed) <= MOST_SAID else ():
            yield f"{row['examiner']} has {self._change(row)}, allowing for the rounds' difficulty."
        if people["p"].is_not_null().any() and DECLINED not in changed["change"]:
            yield (
                f"Nobody is shown to have declined{' or improved' * changed.is_empty()}. A small or recent "
                "change may not show yet."
            )
        yield from map(self.training, tables["training"].iter_rows(named=True))
        if len(rounds) > 1 and rounds["score"].n_unique() > 1:
            yield self._laboratory(*tables["laboratory"].iter_rows(named=True))

    def _standings(self, current: pl.DataFrame, rounds: pl.DataFrame, gone: int) -> str:
        span = (
            f"Over {len(rounds)} rounds ({rounds['round'][0]} to {rounds['round'][-1]})"
            if len(rounds) > 1
            else "From one round"
        )
        left = f" The table also has {counted(gone, 'other')}, absent from the last two rounds." * bool(gone)
        left = absent(current, rounds) + left
        if self.mark is None:
            low, high = (self.measure.form(each) for each in current["estimate"].sort()[[0, -1]])
            return (
                f"{span}, the {self.measure.in_text} of {counted(len(current), 'examiner')} now runs from "
                f"{low} to {high}. For a verdict on each, {add('pass_mark')}.{left}"
            )

        def those(verdict: str) -> tuple[int, str]:
            names = current.filter(standing=verdict)["examiner"].to_list()
            return len(names), f" ({listed(names)})" * bool(names)

        meet, short, open_, withheld = map(those, (MEETS, FALLS_SHORT, CANNOT_TELL, WITHHELD))
        return (
            f"{span}, of {counted(len(current), 'examiner')}, {counted(meet[0], 'meets', 'meet')} the mark "
            f"({self.mark}) now, and {counted(short[0], 'falls', 'fall')} short{short[1]}."
            + f" For {open_[0]:,}{open_[1]} the record cannot tell, which is neither a pass nor a fail."
            * bool(open_[0])
            + f" The verdict is withheld for {withheld[0]:,}{withheld[1]}." * bool(withheld[0])
            + left
        )

    def training(self, row: Row) -> str:
        if row["estimate"] is None:
            return (
                "The record cannot tell whether training helped. That needs rounds in which some examiners "
                "had been trained and others had not, and a few rounds of each."
            )
        shown = row["p"] < 1 - self.level
        verdict = "No effect of training is shown"
        if shown:
            verdict = (
                "Those trained did worse afterwards"
                if self._is_worse(row["estimate"])
                else "Training seems to have helped"
            )
        return (
            f"{verdict}: the {self.measure.in_text} of the {counted(row['trained'], 'examiner')} trained "
            f"{self._moved(row)}, beyond what their earlier rounds and their colleagues foretold "
            f"({p_is(row['p'])}). That allows for their having been picked for a bad round."
        )

    def _laboratory(self, everything: Row, reused: Row) -> str:
        trend = (
            f"On a straight line through all the rounds, a typical examiner's {self.measure.in_text} "
            f"{self._moved(everything)}."
        )
        if reused["lower"] is None:
            few = "too few items were reused" if reused["items"] else "no item was reused"
            return (
                f"{trend} As {few}, a change in everybody cannot be told from harder or easier items. "
                f"{self._needed(reused, everything['items'])}"
            )
        again = (
            f"On the {counted(reused['items'], 'item')} that people answered again, it {self._moved(reused)}"
        )
        if _leaves_out(reused, 0):
            change = (
                "declined" if self._is_worse(reused["estimate"]) else "improved, or remembers those items"
            )
            return f"{trend} {again}, so the laboratory as a whole has {change}."
        if _leaves_out(reused, everything["estimate"]):
            return f"{trend} {again}, so the trend owes something to the items."
        return (
            f"{trend} {again}, which cannot tell a change in everybody from a change in the items. "
            f"{self._needed(reused, everything['items'])}"
        )

    def _needed(self, row: Row, bank: int) -> str:
        more = (
            f" That is more than all the rounds have had ({bank:,}), so only a larger change can be shown."
            * (row["needed"] > bank)
        )
        return (
            f"Giving everyone about {counted(row['needed'], 'item')} again, from early rounds, would be "
            f"likely to show a real change of {self._size(row['to_show'])}.{more}"
        )

    def cautions(
        self, tables: Mapping[str, pl.DataFrame], mover: tuple[str, bool] | None
    ) -> Iterator[Caution]:
        rounds, (everything, reused) = tables["rounds"], tables["laboratory"].iter_rows(named=True)
        moving = everything["lower"] is not None and _leaves_out(everything, 0)
        proven = reused["lower"] is not None and _leaves_out(reused, 0)
        cleared = proven or (reused["lower"] is not None and _leaves_out(reused, everything["estimate"]))
        if proven and self._is_worse(reused["estimate"]):
            yield Caution(
                "laboratory_declined",
                "Reused items show that the laboratory as a whole has declined. That lowers everyone's "
                "standing, but is not counted as a change in any one person.",
                urgent=True,
            )
        if mover and len(tables["examiners"].filter("current", examiner=mover[0], change=NONE_SHOWN)):
            trend, bias = ("worse", "kind") if mover[1] else ("better", "harsh")
            yield Caution(
                "lone_change",
                f"The scores of examiner {mover[0]} have got {trend}, and their colleagues' average has "
                f"hardly moved. The test of change can miss that, so their standing may be too {bias}.",
                urgent=True,
            )
        if moving and not (cleared or mover):
            worse = self._is_worse(everything["estimate"])
            trend, items, change, bias = (
                ("worse", "harder", "slipped", "kind") if worse else ("better", "easier", "improved", "harsh")
            )
            yield Caution(
                "laboratory_moving",
                f"Everybody's scores have been getting {trend}. Where items were new, the standings put that "
                f"down to {items} items. If the laboratory itself has {change}, they are too {bias}.",
                urgent=True,
            )
        if {DECLINED, IMPROVED} <= set(tables["examiners"]["change"]):
            yield Caution(
                "relative_change",
                "A change is against colleagues. Where several have improved a little, someone who stood "
                "still is more easily flagged as declined, so look at their own scores too.",
            )
        if len(rounds) > 1 and rounds["examiners"].to_numpy().max() < FEW_COLLEAGUES:
            yield Caution(
                "few_colleagues",
                "A round's difficulty is known only from how the examiners did in it. With so few, one "
                "person's change is hard to tell from a hard round, or from the opposite change in a "
                "colleague.",
            )
        yield Caution(
            "usual_test",
            "Scores hold for tests like this laboratory's own, which may be easier or harder than casework.",
        )

    def methods(self, tables: Mapping[str, pl.DataFrame]) -> Iterator[str]:
        alpha = f"{100 * (1 - self.level):.3g}%"
        yield (
            "The items of all rounds were put on one scale by a logistic mixed model with examiners and "
            f"items as crossed random effects. Each examiner's {self.measure.in_text} was carried to a test "
            f"of the usual difficulty of all the rounds. {weighting(tables)}"
        )
        if self.mark:
            yield (
                f"An examiner met the mark ({self.mark}) if their whole {100 * self.level:g}% interval did, "
                "and fell short if none of it did. Neither verdict was given where their latest round spoke "
                "against it."
            )
        yield (
            "Each examiner was tested for a trend and for a step, against colleagues on the same items. In "
            f"an unchanged laboratory, anyone at all would be flagged as declined in at most {alpha} of "
            f"looks, and less often before round {FULL_RECORD}."
        )
        if len(tables["training"]):
            yield (
                "Training was assessed by a mixed model of each sitting's score, with an effect for each "
                "round and a random effect for each examiner, which allows for regression to the mean."
            )


def absent(current: pl.DataFrame, rounds: pl.DataFrame) -> str:
    """Those whose standing is older than it seems. Nobody is missed from a round that few sat."""
    at = lately(rounds["examiners"].to_numpy(), 1)
    names = current.filter(pl.col("last_round").is_in(rounds["round"][:at].implode()))["examiner"].to_list()
    if not names:
        return ""
    has, stands = ("has", "stands") if len(names) == 1 else ("have", "stand")
    latest = "the latest round" if at == len(rounds) - 1 else "the latest full round"
    return f" {listed(names)} {has} no score in {latest} ({rounds['round'][at]}), and {stands} as before it."


def weighting(tables: Mapping[str, pl.DataFrame]) -> str:
    """How the rounds count in a standing."""
    if len(tables["rounds"]) == 1:
        return "With one round, the score and its interval are those of that test alone."
    reused = tables["laboratory"].row(1, named=True)
    changed = reused["lower"] is not None and _leaves_out(reused, 0)
    after = "one more, as reused items show a change in everybody" if changed else f"{HALF_LIFE} more"
    return (
        f"A round counts half as much after {after}. After a person's change only the rounds since count, "
        "and at any sign of improvement the interval reaches as far as those rounds would put it."
    )


def unlinked(apart: Sequence[str]) -> Caution:
    who = (
        f"{listed(apart)} shared no items with the rest"
        if apart
        else "Not all examiners are linked by common items"
    )
    return Caution(
        "unlinked",
        f"{who}, so harder tests cannot be told from weaker people. Scores of people who share no items "
        "cannot be compared. Give them some items in common, or follow each set of people apart with "
        f"{option('where')}.",
        urgent=bool(apart),
    )


def _leaves_out(row: Row, value: float) -> bool:
    return not row["lower"] <= value <= row["upper"]
