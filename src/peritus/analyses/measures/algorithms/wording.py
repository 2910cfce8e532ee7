"""What the algorithms' tables show, in plain words."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import polars as pl

from peritus.analyses.measures.common import Row
from peritus.analyses.measures.differences.findings import with_limits
from peritus.analyses.measures.methods import Statement
from peritus.mentions import option
from peritus.phrases import counted, listed, number, p_is, percent
from peritus.result import Caution
from peritus.study import ComparisonStudy

MOST_TOLD = 4
_FEW_STEPS = 7


@dataclass(frozen=True, eq=False)
class Teller:
    study: ComparisonStudy
    tables: Mapping[str, pl.DataFrame]
    contrasts: pl.DataFrame
    """A row for each of `algorithm_differences`, then one for each pair of algorithms."""
    level: float

    def findings(self) -> tuple[str, ...]:
        return (*self._differences(), *self._errors(), *self._ratios())

    def _who(self, row: Row) -> str:
        design = self.study.design
        return "the examiners" if len(design.cells) == 1 else design.name(row)

    def _differences(self) -> Iterator[str]:
        own = {row["algorithm"]: row for row in self.tables["algorithms"].to_dicts()}
        against, rows = (
            self.tables["algorithm_differences"].to_dicts(),
            self.contrasts.fill_nan(None).to_dicts(),
        )
        rows = [row | more for row, more in zip(rows, against, strict=False)] + rows[len(against) :]
        tested = sum(row["p"] is not None for row in rows)
        known = [row for row in rows if row["estimate"] is not None]
        told = MOST_TOLD + (len(known) == MOST_TOLD + 1)
        if len(known) > told:
            known.sort(key=lambda row: (not self._clear(row), "algorithm" not in row))
        for row in known[:told]:
            if "algorithm" in row:
                yield self._against(row, own[row["algorithm"]], tested)
            else:
                first, second = (f"algorithm {row[each]}" for each in ("first", "second"))
                yield (
                    f"On the {counted(row['items'], 'item')} that both scored, the AUC of {first} less that "
                    f"of {second} was {self._verdict(row, first, second, tested)}"
                )
        if rest := known[told:]:
            yield (
                f"Of the other {counted(len(rest), 'comparison')} with an algorithm, "
                f"{sum(map(self._clear, rest)) or 'none'} showed a difference beyond chance."
            )
        if none := [
            f"{row['algorithm']} with {self._who(row)}" for row in against if row["estimate"] is None
        ]:
            yield f"Without scored trials of both truths, nothing compares {listed(none, MOST_TOLD)}."

    def _against(self, row: Row, own: Row, tested: int) -> str:
        name, who = f"algorithm {row['algorithm']}", self._who(row)
        if row["examiners"] == 1:
            who = "the one examiner" + f" in {who}" * (len(self.study.design.cells) > 1)
        items = counted(row["items"], "item")
        where = f"On the {items} that both scored" if own["unscored"] else f"On the same {items}"
        said = (
            f"{where}, AUC was {number(row['examiners_auc'])} for {who} and {number(row['algorithm_auc'])} "
            f"for {name}, a difference of {self._verdict(row, who, name, tested)}"
        )
        if len(self.study.scale) <= _FEW_STEPS and self._clear(row) and row["estimate"] < 0:
            said += " AUC understates examiners who have so few responses to choose from."
        if row["examiners"] in (1, None):
            said += " That does not allow for how examiners differ, so it says nothing of others."
        if row["left_out"]:
            said += (
                f" That leaves out {counted(row['left_out'], 'examiner')} with no such trial of one truth."
            )
        if number(own["auc"]) != number(row["algorithm_auc"]):
            said += (
                " The algorithm is judged there on the examiners' own trials; on all its items, each "
                f"counted once, its AUC was {number(own['auc'])}."
            )
        return said

    def _clear(self, row: Row) -> bool:
        return row["p_adjusted"] is not None and row["p_adjusted"] < 1 - self.level

    def _verdict(self, row: Row, first: str, second: str, tested: int) -> str:
        size = with_limits(row | {"estimate": round(row["estimate"], 12)}, number, self.level)
        if row["p"] is None:
            return f"{size}, on too few items or examiners for an interval."
        test = p_is(row["p_adjusted"]) + f", allowing for {tested:,} comparisons" * (tested > 1)
        if self._clear(row):
            return f"{size}: {first if row['estimate'] > 0 else second} did better, beyond chance ({test})."
        test += f"; a clear difference needs p below {1 - self.level:g}"
        return f"{size}. That could be chance ({test}), and does not show that the two are equal."

    def _errors(self) -> Iterator[str]:
        """Of the algorithm with the highest AUC. The table has the others."""
        best = (
            self.tables["algorithms"]
            .fill_nan(None)
            .sort("auc", descending=True, nulls_last=True, maintain_order=True)["algorithm"][0]
        )
        rows = self.tables["algorithm_errors"].filter(algorithm=best).drop_nulls("false_positive").to_dicts()
        for row in rows if len(rows) <= MOST_TOLD else ():
            name, who = f"algorithm {row['algorithm']}", self._who(row)
            theirs = (
                f"For {who}, {percent(row['false_positive'])} of answers to different-source pairs said same "
                f"source, and {self._missed(row, 'examiners')} of same-source pairs were missed"
                + ", counting an inconclusive as a miss"
                * (row["examiners_inconclusive"] > 0)
            )
            if row["algorithm_missed"] is not None:
                yield (
                    f"{theirs}. Set to the same false-positive rate, {name} missed "
                    f"{self._missed(row, 'algorithm')}{self._fewer_or_more(row)}."
                )
            else:
                yield (
                    f"{theirs}. The {counted(row['different_items'], 'different-source item')} cannot show "
                    f"what {name} would miss at so low a false-positive rate. Set to reject them all it "
                    f"missed {percent(row['missed_with_none'])}, but on new items that setting could give up "
                    f"to {percent(row['bound_with_none'])} false positives."
                )

    def _fewer_or_more(self, row: Row) -> str:
        if row["difference_lower"] is None:
            return ""
        if row["difference_lower"] <= 0 <= row["difference_upper"]:
            if row["algorithm_missed_upper"] == 1:
                return f"; {counted(row['different_items'], 'different-source item')} are too few to be surer"
            return "; the gap could be chance"
        return f", which is {'fewer' if row['difference'] > 0 else 'more'} beyond chance"

    def _missed(self, row: Row, whose: str) -> str:
        limits = {end: row[f"{whose}_missed_{end}"] for end in ("lower", "upper")}
        return with_limits(limits | {"estimate": row[f"{whose}_missed"]}, percent, self.level)

    def _ratios(self) -> Iterator[str]:
        if self.study.algorithm_scale != "log10":
            return
        for row in self.tables["algorithms"].drop_nulls("cllr_min").head(MOST_TOLD).to_dicts():
            wrong, cost = row["certain_and_wrong"], row["cllr"]
            size = (
                f"an infinite cost (Cllr), as they were certain and wrong on {counted(wrong, 'pair')}"
                if wrong
                else f"a cost (Cllr) of {number(cost)}, where 0 is perfect and 1 is saying nothing"
                + ", so as given they were worse than none" * (cost > 1)
            )
            yield (
                f"The likelihood ratios of algorithm {row['algorithm']} had {size}. Recalibrated on these "
                f"very items they would cost {number(row['cllr_min'])}. They pointed the wrong way on "
                f"{row['misleading_same']:,} of {row['same']:,} same-source pairs and "
                f"{row['misleading_different']:,} of {row['different']:,} different-source pairs."
            )

    def cautions(self) -> tuple[Caution, ...]:
        found = [
            Caution(
                "algorithm_unscored",
                f"Algorithm {row['algorithm']} did not score {counted(row['unscored'], 'item')} "
                f"({row['unscored_items']}). Both sides of each comparison with it leave them out. If it "
                "failed on them because they are hard, it would do worse in practice than it does here.",
            )
            for row in self.tables["algorithms"].filter(pl.col("unscored") > 0).to_dicts()
        ]
        found.append(
            Caution(
                "algorithm_fixed",
                "An algorithm's figures hold for this version of it, on items like these, and only if it was "
                "neither trained nor chosen on them.",
            )
        )
        if (steps := len(self.study.scale)) <= _FEW_STEPS:
            found.append(
                Caution(
                    "algorithm_few_steps",
                    f"The examiners had only {steps} responses to choose from, and AUC is lower on a short "
                    "scale than the same skill would earn on a fine one. That favours an algorithm with "
                    "finer scores. Its misses at the examiners' false-positive rate are the fairer test.",
                )
            )
        if self.study.algorithm_scale == "probability":
            found.append(
                Caution(
                    "algorithm_probability",
                    "A probability of same source depends on how common the algorithm took such pairs to be, "
                    "which is not known here, so only the order of its probabilities was judged. If it "
                    f"assumed even odds, give p / (1 − p) with {option('algorithm_scale', 'ratio')}.",
                )
            )
        return tuple(found)


def methods(study: ComparisonStudy) -> tuple[Statement, ...]:
    stated: list[Statement] = [
        (
            "An algorithm was scored on each examiner's own trials, and the mean difference in AUC was "
            "tested with examiners and items as samples and the algorithm fixed (Obuchowski & Rockette, "
            "1995; Hillis, 2007). Two algorithms, or the pooled trials where fewer than two examiners had an "
            "AUC, were compared as by DeLong et al. (1988). Limits were lengthened where either AUC's own "
            "interval was lopsided, and p values were adjusted over the comparisons with algorithms (Holm, "
            "1979). An algorithm's own interval is Newcombe's (2006).",
            ("obuchowski1995", "hillis2007", "delong1988", "holm1979", "newcombe2006"),
        ),
        (
            "Its misses were read from its ROC curve at the examiners' pooled false-positive rate, with "
            "limits that allow for the uncertainty of that rate and of the threshold. Any response on the "
            "same-source side was an identification; inconclusives stayed in both denominators, and were "
            "misses but never false positives.",
            (),
        ),
    ]
    if study.algorithm_scale == "log10":
        stated.append(
            (
                "Likelihood ratios were scored by Cllr, and by its minimum after pooling adjacent violators "
                "(Brümmer & du Preez, 2006).",
                ("brummer2006",),
            )
        )
    return tuple(stated)
