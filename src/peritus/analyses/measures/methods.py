"""The methods paragraph of `measures`: each choice made, with its sources."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from peritus.analyses.added_rows import AddedRows
from peritus.analyses.cells import Cells
from peritus.analyses.measures.scoring import Scoring
from peritus.comparison.measures import Correction
from peritus.phrases import counted
from peritus.references import cited
from peritus.study import EstimationStudy
from peritus.version import __version__

Statement = tuple[str, tuple[str, ...]]
"""A sentence, and the keys of the works that it cites."""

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


def of_comparison(scoring: Scoring, tables: Mapping[str, pl.DataFrame]) -> list[Statement]:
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


def of_estimation(study: EstimationStudy, least_probability: float) -> list[Statement]:
    stated: list[Statement] = [
        (
            f"Estimates were scored with Peritus {__version__} by their absolute error on the scale of 0 to "
            f"{study.top:g}, following Martire, Growns and Navarro (2018). A group's score is the mean over "
            "its examiners. The best constant guess is the median truth, chosen in hindsight.",
            ("martire2018",),
        )
    ]
    if study.has_outcomes:
        stated.append(
            (
                "The Brier score (Brier, 1950) and the log score (Good, 1952) use probabilities from 0 to "
                "1. In the log score, certainty in the wrong outcome counted as a probability of "
                f"{least_probability:g} for the right one.",
                ("brier1950", "good1952"),
            )
        )
    return stated


def of_intervals(cells: Cells, options: Mapping[str, Any], *, one_trial_each: bool) -> list[Statement]:
    study, level = cells.study, f"{100 * options['level']:g}%"
    stated: list[Statement] = []
    if added := AddedRows.of(cells):
        stated.append(
            (
                f"The {level} intervals of rates treat {added.named} as samples: each limit is that of "
                "Clopper and Pearson (1934) on an effective number of trials (Korn & Graubard, 1998).",
                ("clopper1934", "korn1998"),
            )
        )
    elif study.examiner is None:
        stated.append(
            (
                f"The {level} intervals take trials as independent: exact for proportions (Clopper & "
                "Pearson, 1934), Newcombe's (2006) for AUC, and otherwise combined from those of the two "
                "rates.",
                ("clopper1934", "newcombe2006"),
            )
        )
    elif one_trial_each:
        stated.append(
            (
                f"The {level} intervals take the trials as independent. Those of proportions are t intervals "
                "on the logit scale, lengthened for skewness near the ends of the range.",
                (),
            )
        )
    else:
        sampled: Statement = (
            (
                f"The {level} intervals treat examiners as a sample, but not items, which were not recorded.",
                (),
            )
            if study.item is None
            else (
                f"The {level} intervals treat both examiners and items as samples, with a two-way jackknife "
                "variance (Obuchowski & Rockette, 1995; Cameron, Gelbach & Miller, 2011). They are for the "
                "expected score of a new examiner on a new test of the same length.",
                ("obuchowski1995", "cameron2011"),
            )
        )
        stated += [
            sampled,
            (
                "They are t intervals, on the logit scale for a group's score, lengthened for skewness "
                "near the ends of the range. Only the first presentation of a trial was scored, and "
                "unanswered trials were not.",
                (),
            ),
            (
                "Reliability is one minus the ratio of error variance to the variance of the scores "
                "(Cronbach, 1951), with Feldt's (1965) interval. An item's discrimination is its "
                "correlation with the score on the other items.",
                ("cronbach1951", "feldt1965"),
            ),
        ]
    if len(cells.contrasts[0]) > 1:
        stated.append(
            (
                "P values were adjusted over the contrasts of each kind and measure (Holm, 1979).",
                ("holm1979",),
            )
        )
    return stated


def of_contrasts(contrasts: pl.DataFrame) -> list[Statement]:
    stated: list[Statement] = []
    if contrasts["paired"].any():
        stated.append(("A contrast within examiners used only those with a score on each side.", ()))
    if contrasts["plain_p"].is_not_null().any():
        stated.append(
            (
                "Where groups differed at the start, or those with one score differed from those with both "
                "(p < 0.05), the contrast was also adjusted for first scores, by analysis of covariance for "
                "a change. One with p < 0.1 was then given the larger p value, and limits that span both "
                "intervals.",
                (),
            )
        )
    if (contrasts["unanswered"] > 0).any():
        stated.append(
            (
                "The reach of non-response is a contrast's range over every answer that the unanswered "
                "trials could have had (Manski, 1989).",
                ("manski1989",),
            )
        )
    return stated


def references(stated: list[Statement]) -> tuple[str, ...]:
    return cited(*(key for _, keys in stated for key in keys))
