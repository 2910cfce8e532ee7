"""The methods paragraph of `measures`: each choice made, with its sources."""

import polars as pl

from peritus.analyses.added_rows import AddedRows
from peritus.analyses.cells import Cells

Statement = tuple[str, tuple[str, ...]]
"""A sentence, and the keys of the works that it cites."""


def of_intervals(cells: Cells, confidence: float, *, one_trial_each: bool) -> list[Statement]:
    study, level = cells.study, f"{100 * confidence:g}%"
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
                "variance (Cameron et al., 2011; Obuchowski & Rockette, 1995). They are for the "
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
    if len(cells.contrast_table) > 1:
        stated.append(
            (
                "P values were adjusted over the contrasts of each kind and measure (Holm, 1979).",
                ("holm1979",),
            )
        )
    return stated


def of_differences(contrasts: pl.DataFrame, effects: pl.DataFrame) -> list[Statement]:
    stated: list[Statement] = []
    if effects["term"].n_unique() > 1:
        stated.append(
            (
                "Main effects and interactions are contrasts of the cells' means, in which every cell weighs "
                "the same. Their p values are given both as they are and adjusted over the effects on one "
                "measure (Holm, 1979), and an effect is claimed outright only on the adjusted one. A "
                "standardised size is the estimate over the pooled SD of examiners' scores in those cells.",
                ("holm1979",),
            )
        )
    if (effects["df1"] > 1).any():
        stated.append(
            (
                "Effects with several degrees of freedom were tested with Wald's statistic, as an "
                "approximate Hotelling's T² (Pustejovsky & Tipton, 2018) or, with few examiners for the "
                "levels, on Box's (1954) degrees of freedom.",
                ("pustejovsky2018", "box1954"),
            )
            if effects["df2"].is_finite().any()
            else ("Effects with several degrees of freedom were tested with Wald's χ².", ())
        )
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
