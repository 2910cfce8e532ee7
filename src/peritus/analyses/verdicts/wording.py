"""The verdicts in words."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from peritus.analyses.verdicts.marks import PassMark
from peritus.comparison.measures import MEASURES
from peritus.mentions import command, option
from peritus.phrases import counted, listed
from peritus.reading.rounds.undeclared import may_have_rounds
from peritus.result import Caution
from peritus.study import Doubt, Study

VERDICTS = FALLS_SHORT, WITHHELD, CANNOT_TELL, MEETS = ("falls short", "withheld", "cannot tell", "meets")
"""Those that most need attention come first."""
UNDEFINED = "The trials that were scored leave this score or its interval undefined."
SPANS = "The interval holds scores on both sides of the mark."
POOLED = "pooled_rounds"

_DOUBTS = {
    "direction": "The answers may run the other way along the scale from how they were read.",
    "units": "Some estimates may be in other units than they were read in.",
}


def why_withheld(doubt: Doubt | None) -> str | None:
    """A doubt in words that name nobody, as its own message may."""
    if doubt is None:
        return None
    return _DOUBTS.get(doubt.code, "The answers may not mean what they were read to mean.")


def openings(mark: PassMark) -> tuple[str, str]:
    """The first words of the finding and of the method, which no other sentence shares."""
    return f"Against the pass mark ({mark}),", f"An examiner met the pass mark ({mark})"


def finding(verdicts: pl.DataFrame, mark: PassMark, *notes: str) -> str:
    def those(verdict: str) -> list[str]:
        return verdicts.filter(verdict=verdict)["examiner"].to_list()

    def who(names: list[str]) -> str:
        return f" (examiner{'s' * (len(names) > 1)} {listed(names)})" if names else ""

    short, withheld, open_, meet = map(those, VERDICTS)
    doubts = " ".join(verdicts.filter(verdict=WITHHELD)["reason"].unique(maintain_order=True))
    opening = openings(mark)[0]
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


def left_out(study: Study) -> str:
    """Passing over hard items raises a score, so the verdicts say how many trials they do not rest on."""
    trials = np.nansum(~study.answered * study.weights)
    return f"The scores leave out {counted(trials, 'trial')} {study.unscored}." if trials else ""


def pooled_rounds(study: Study) -> Iterator[Caution]:
    if may_have_rounds(study):
        yield Caution(
            POOLED,
            "These verdicts are on all rounds together, old and recent alike, with no allowance for a hard "
            f"one. They are not each examiner's standing now, which {command('track')} gives, and which may "
            "differ.",
        )


def why_longer(mark: PassMark) -> str:
    """For beside an interval that may differ from the same person's elsewhere on the page."""
    return (
        " The interval that is judged may be longer than the usual one, or open at one end, so that a short "
        "test fails nobody unfairly."
    ) * (mark.measure.key in MEASURES and MEASURES[mark.measure.key].lengthened_for_verdicts)


def cautions(mark: PassMark) -> Iterator[Caution]:
    """A mark such as 80% on an error is more likely a mark for accuracy, put on the wrong measure."""
    measure = mark.measure
    if measure.lower_is_better and measure.key != "inconclusive" and mark.limits[0] > measure.limits[1] / 2:
        yield Caution(
            "lenient_mark",
            f"The pass mark ({mark}) is the most error that is allowed, not the least accuracy. It is so "
            f"high that someone who guessed would meet it. Check {option('pass_mark')}.",
            urgent=True,
        )


def method(mark: PassMark, level: float, *, several_cells: bool, modelled: bool) -> str:
    exact = "exact " if mark.measure.is_share else ""
    rule = (
        f"{openings(mark)[1]} if their whole {exact}{100 * level:g}% interval did, and "
        "fell short if none of it did"
    )
    if modelled:
        return f"{rule}{'; their scores and limits in several groups were averaged' * several_cells}."
    pooled = (
        "; their trials in all groups and conditions were pooled, with an item that they met in several "
        "counting once"
    )
    return f"{rule}{pooled * several_cells}."
