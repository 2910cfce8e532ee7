"""The verdicts in words."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from peritus.analyses.verdicts.marks import LOWER_IS_BETTER, PassMark
from peritus.comparison.inconclusives import Treatment
from peritus.comparison.means import AVERAGED
from peritus.comparison.shares import RATES, SHARES
from peritus.phrases import counted, listed
from peritus.result import Caution
from peritus.study import Doubt, Study

VERDICTS = FALLS_SHORT, WITHHELD, CANNOT_TELL, MEETS = ("falls short", "withheld", "cannot tell", "meets")
"""Those that most need attention come first."""
UNDEFINED = "The trials that were scored leave this score or its interval undefined."
SPANS = "The interval holds scores on both sides of the mark."

_DOUBTS = {
    "direction": "The answers may run the other way along the scale from how they were read.",
    "units": "Some estimates may be in other units than they were read in.",
}
_ERRORS = {
    "false_positive": "any answer on the same-source side for a different-source pair",
    "false_negative": "any answer on the different-source side for a same-source pair",
    "definitive_false_positive": "the surest same-source answer for a different-source pair",
    "definitive_false_negative": "the surest different-source answer for a same-source pair",
}


def why_withheld(doubt: Doubt | None) -> str | None:
    """A doubt in words that name nobody, as its own message may."""
    if doubt is None:
        return None
    return _DOUBTS.get(doubt.code, "The answers may not mean what they were read to mean.")


def finding(verdicts: pl.DataFrame, mark: PassMark, *notes: str) -> str:
    def those(verdict: str) -> list[str]:
        return verdicts.filter(verdict=verdict)["examiner"].to_list()

    def who(names: list[str]) -> str:
        return f" (examiner{'s' * (len(names) > 1)} {listed(names)})" if names else ""

    short, withheld, open_, meet = map(those, VERDICTS)
    doubts = " ".join(verdicts.filter(verdict=WITHHELD)["reason"].unique(maintain_order=True))
    opening = f"Against the pass mark ({mark}),"
    if len(withheld) == len(verdicts):
        return f"{opening} every verdict is withheld. {doubts}"
    sentences = [
        f"{opening} of {counted(len(verdicts), 'examiner')}, {counted(len(meet), 'meets', 'meet')} it and "
        f"{counted(len(short), 'falls', 'fall')} short{who(short)}.",
        f"For {len(open_):,} the test cannot tell, which is neither a pass nor a fail." if open_ else "",
        f"The verdict is withheld for {len(withheld):,}{who(withheld)}. {doubts}" if withheld else "",
        *notes,
    ]
    return " ".join(filter(None, sentences))


def counting(measure: str, treatment: Treatment | None) -> str:
    """What enters the score. `treatment` is None where nobody was inconclusive."""
    error = f"An error is {_ERRORS[measure]}." if measure in _ERRORS else ""
    if treatment is None or measure == "inconclusive":
        return error
    if treatment == "forced":
        return "The forced choice was scored."
    if treatment == "dropped":
        return f"{error} Inconclusives were left out.".strip()
    if measure in RATES:
        return f"{error} An inconclusive counts as a trial, and as no error."
    if measure in ("sensitivity", "specificity"):
        return "An inconclusive counts as not right."
    return "" if measure in ("ppv", "npv", "diagnosticity") else "An inconclusive counts as half right."


def left_out(study: Study) -> str:
    """Passing over hard items raises a score, so the verdicts say how many trials they do not rest on."""
    trials = np.nansum(~study.answered * (1 if study.count is None else study.count))
    why = "unanswered or judged of no value" if study.kind == "comparison" else "unanswered"
    return f"The scores leave out {counted(trials, 'trial')} {why}." if trials else ""


def why_longer(mark: PassMark) -> str:
    """For beside an interval that may differ from the same person's elsewhere on the page."""
    return (
        " The interval that is judged may be longer than the usual one, or open at one end, so that a short "
        "test fails nobody unfairly."
    ) * (mark.measure in AVERAGED and mark.measure not in SHARES)


def cautions(study: Study, mark: PassMark) -> Iterator[Caution]:
    """A mark such as 80% on an error is more likely a mark for accuracy, put on the wrong measure."""
    if mark.measure in LOWER_IS_BETTER and mark.measure not in ("inconclusive", "log_score"):
        top = getattr(study, "top", 1.0) if mark.measure == "absolute_error" else 1.0
        if mark.limits[0] > top / 2:
            yield Caution(
                "lenient_mark",
                f"The pass mark ({mark}) is the most error that is allowed, not the least accuracy. It is so "
                "high that someone who guessed would meet it. Check --pass-mark.",
                urgent=True,
            )


def method(mark: PassMark, level: float, *, several_cells: bool, modelled: bool) -> str:
    exact = "exact " if mark.measure in SHARES else ""
    rule = (
        f"An examiner met the pass mark ({mark}) if their whole {exact}{100 * level:g}% interval did, and "
        "fell short if none of it did"
    )
    if modelled:
        return f"{rule}{'; their scores and limits in several groups were averaged' * several_cells}."
    pooled = (
        "; their trials in all groups and conditions were pooled, with an item that they met in several "
        "counting once"
    )
    return f"{rule}{pooled * several_cells}."
