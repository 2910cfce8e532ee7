"""Who and what was studied, what was left out, and the lesser doubts about it."""

from collections.abc import Iterator

import numpy as np

from peritus.analyses.report.answers.fitting import Draft, sentences
from peritus.analyses.report.people import MOST_OF_A_TEST, person
from peritus.phrases import counted, listed
from peritus.render.preface import left_out
from peritus.result import Result
from peritus.study import NO_VALUE, UNANSWERED, ComparisonStudy, Study

_ABOUT_THE_DATA = ("truth_contradicted", "constant_examiner")
"""Cautions of an analysis that are doubts about the file all the same."""


def scope(study: Study) -> Draft:
    reading, first = study.reading, study.presentation == 0

    def trials(marked: np.ndarray) -> float:
        return float(np.nansum(marked * study.weights))

    factors = {"examiner": study.examiner, "item": study.item}
    sizes = [counted(len(factor), noun) for noun, factor in factors.items() if factor is not None]
    unknown = "at least " * bool(np.isnan(study.weights).any())
    size = listed([*sizes, unknown + counted(trials(np.ones_like(first)), "trial")])
    declined = (study.response == NO_VALUE) if isinstance(study, ComparisonStudy) else np.zeros_like(first)
    kinds = {
        "judged of no value": first & declined,
        "unanswered": first & ~declined & ~study.answered,
        "repeated": ~first,
    }
    aside = [f"{count:,.0f} {kind}" for kind, marked in kinds.items() if (count := trials(marked))]
    start = f"{size[0].upper()}{size[1:]}." + f" Not scored: {listed(aside)}." * bool(aside)
    if not (rows := sum(reading.left_out.values())):
        return Draft("What was studied?", start + " No rows were left out." * (not aside))
    names = list(dict.fromkeys(each.examiner for each in reading.excluded))
    who = [f" Examiners left out: {listed(names, most)}." * bool(names) for most in (12, 4)]
    brief = listed([*[counted(len(names), "examiner")] * bool(names), counted(rows, "row")])
    return Draft(
        "What was studied?",
        *(f"{start}{each} {left_out(reading)}" for each in who),
        f"{start}{who[1]} Rows left out: {rows:,}.",
        f"{start} Left out: {brief}.",
    )


def unfinished(study: Study) -> Iterator[Draft]:
    """Those who left much of their test unanswered. A judgement of no value is an answer."""
    if study.examiner is None:
        return
    weights = np.nan_to_num(study.weights * (study.presentation == 0))
    given = study.response != UNANSWERED if isinstance(study, ComparisonStudy) else study.answered
    asked, answered = (np.bincount(study.examiner.codes, each) for each in (weights, weights * given))
    who = [
        f"{person(study.examiner.labels[at])} ({answered[at]:,.0f} of {asked[at]:,.0f})"
        for at in np.flatnonzero(answered < MOST_OF_A_TEST * asked)
    ]
    if who:
        yield Draft(
            "Did everyone finish?", f"No: {listed(who, 4)}.", f"{counted(len(who), 'examiner')} did not."
        )


def lesser_doubts(report: Result) -> Iterator[Draft]:
    assert report.reading is not None
    codes = {*_ABOUT_THE_DATA, *(each.code for each in report.reading.doubts)}
    if doubts := [each.message for each in report.cautions if each.code in codes and not each.urgent]:
        first, rest = sentences(doubts[0])[0], len(doubts) - 1
        yield Draft(
            "What needs checking?",
            " ".join(sentences(each)[0] for each in doubts),
            f"{first} Cautions has {rest:,} more." * bool(rest),
            f"{counted(len(doubts), 'doubt')} about the data: see Cautions.",
        )
