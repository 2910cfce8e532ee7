"""The findings and methods that are particular to a comparison study."""

from collections.abc import Iterator, Mapping

import polars as pl

from peritus.analyses.measures.common import Row
from peritus.analyses.measures.comparison import confidence, curves
from peritus.analyses.measures.comparison.scoring import Scoring
from peritus.analyses.measures.differences.findings import MOST_TOLD
from peritus.analyses.measures.findings import Teller
from peritus.analyses.measures.methods import Statement
from peritus.comparison.counts import Correction
from peritus.comparison.measures import MEASURES
from peritus.phrases import counted, listed, percent
from peritus.version import __version__

_NOTICEABLE = 0.02  # a gap between the mean of examiners' shares and the share of all trials
_HALF_CREDIT = (
    "Inconclusives got half credit in proportion correct, d′, the criterion, A and A′, and tied at the "
    "middle of the scale in AUC. In sensitivity, specificity, predictive values and diagnosticity they "
    "counted in the denominator of their truth and in no numerator."
)
_TREATMENTS = {
    "half": _HALF_CREDIT,
    "dropped": "Inconclusives were left out of every measure, apart from the tables of outcomes and "
    "predictive values.",
    "forced": "Measures were scored from the forced choice, whatever the separate answer on sufficiency. "
    "The tables of outcomes and predictive values count the trials judged insufficient as inconclusive.",
}
_HALF_A_TRIAL = (
    "For d′ and the criterion, rates of 0 and 1 were moved by half a trial (Macmillan & Kaplan, 1985)"
)
_CORRECTIONS: dict[Correction, Statement] = {
    "guarded": (
        f"{_HALF_A_TRIAL}, and d′ was set to 0 where that contradicted the sign of hits minus false alarms",
        ("macmillan1985",),
    ),
    "macmillan-kaplan": (_HALF_A_TRIAL, ("macmillan1985",)),
    "log-linear": (
        "For d′ and the criterion, every rate had the log-linear correction (Hautus, 1995)",
        ("hautus1995",),
    ),
    "none": ("d′ and the criterion were not corrected, so they are undefined where a rate is 0 or 1", ()),
}


def methods(scoring: Scoring, tables: Mapping[str, pl.DataFrame]) -> list[Statement]:
    study = scoring.study
    rule, sources = _CORRECTIONS[scoring.correction]
    extreme = int(tables["corrections"].filter("used")["at_extreme"].sum())
    whose = "group" if study.examiner is None else "examiner"
    stated: list[Statement] = [
        (
            f"Decisions were scored with Peritus {__version__}, following Robson et al. (2024). AUC is the "
            "area under the empirical ROC curve, with ties counting half; A is Zhang and Mueller's (2005), "
            "and A′ is Pollack and Norman's (1964).",
            ("robson2024", "zhang2005", "pollack1964"),
        ),
        (
            rule + f"; {counted(extreme, whose)} had a rate of 0 or 1" * (not scoring.one_trial_each) + ".",
            sources,
        ),
    ]
    if study.examiner is not None and scoring.ratings.mostly_lone_trials.any():
        stated.append(
            (
                "Where most examiners had one trial of a truth, d′ and the criterion came from pooled rates.",
                (),
            )
        )
    if scoring.continuous:
        stated.append((curves.method(scoring), ()))
    stated += confidence.methods(scoring)
    if not tables["inconclusives"].is_empty():
        stated.append((_TREATMENTS[scoring.treatment], ()))
    if scoring.one_trial_each:
        stated.append(
            (
                "Each examiner had one trial, so a group's scores are those of its pooled counts. The "
                "interval of AUC is Newcombe's (2006), and those of other measures that need both truths are "
                "combined from those of the two rates.",
                ("newcombe2006",),
            )
        )
    elif study.examiner is not None:
        stated += [
            (
                "A group's score is the mean over its examiners, but its predictive values and "
                "diagnosticity come from its pooled counts, with limits recovered from those of the two "
                "rates (Donner & Zou, 2012).",
                ("donner2012",),
            ),
            (
                "A single examiner's intervals are exact for proportions (Clopper & Pearson, 1934), "
                "combine those of the two rates for d′, the criterion, A and A′, and are Newcombe's (2006) "
                "for AUC.",
                ("clopper1934", "newcombe2006"),
            ),
        ]
    return stated


class ComparisonTeller(Teller):
    def scores_were(self, each: str) -> str:
        if self.measure.key != "auc":
            return f"The share of decisions that were right was {each}."
        return (
            f"Skill at telling same-source from different-source pairs, as AUC, was {each}. On this scale "
            "0.5 is guessing and 1 is perfect."
        )

    def particulars(self) -> Iterator[str]:
        yield from self.decisions()
        yield from self.inconclusives()
        yield from self.overconfidence()

    def overconfidence(self) -> Iterator[str]:
        def told(row: Row) -> str:
            lean = "no clear lean"
            if row["lower"] is not None and row["lower"] * row["upper"] > 0:
                lean = "overconfident" if row["lower"] > 0 else "underconfident"
            whose = f" for {self.who(row)}" * (self.cells.layout.cells > 1)
            return self.with_interval(row, points) + whose + f", {lean}" * (row["lower"] is not None)

        points = MEASURES["proportion_correct"].difference
        if each := [told(row) for row in self.tables["overconfidence"].drop_nulls("estimate").to_dicts()]:
            more = f"; the table has {len(each) - MOST_TOLD:,} more" * (len(each) > MOST_TOLD)
            yield f"Mean confidence less accuracy was {'; '.join(each[:MOST_TOLD])}{more}."

    def decisions(self) -> Iterator[str]:
        for measure, what in (
            ("sensitivity", "same-source pairs identified"),
            ("specificity", "different-source pairs excluded"),
        ):
            if rows := self.rows("groups", measure):
                each = self.each(rows, lambda row: self.with_interval(row, percent))
                known = (row for row in rows if row["pooled"] is not None)
                apart = [row for row in known if abs(row["pooled"] - row["estimate"]) > _NOTICEABLE]
                pooled = apart and self.each(apart, lambda row: percent(row["pooled"]), "pooled")
                yield f"The share of {what} ({measure}) was {each}." + (
                    f" That weighs examiners alike; of all the trials it was {pooled}." if apart else ""
                )
                yield from self.differences_in(MEASURES[measure]).beyond(self.main_differences)

    def inconclusives(self) -> Iterator[str]:
        table = (
            self.tables["inconclusives"]
            .filter(pl.col("measure") == "proportion_correct")
            .drop_nulls("change")
        )
        if table.is_empty():
            return
        most = table.sort(pl.col("change").abs(), descending=True, maintain_order=True).row(0, named=True)
        rows = table.filter(pl.col(key) == most[key] for key in self.cells.keys.columns).to_dicts()
        ways = {"forced": "on the forced choice", "half": "with half credit", "dropped": "with them dropped"}
        scores = [
            f"{percent(row['estimate'])} {ways[row['treatment']]}{' (used here)' * row['used']}"
            for row in rows
        ]
        whose = "" if self.cells.layout.cells == 1 else f" for {self.who(most)}"
        yield f"How inconclusives are scored moves the proportion correct{whose}: {listed(scores)}."
