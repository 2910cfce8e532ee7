"""The next test, chosen from the bank of items."""

from typing import Annotated

from pydantic import SkipValidation

from peritus.analyses import Analysis
from peritus.analyses.shared_options import Inconclusives, Level, Marked, Seeded
from peritus.options import Names, described
from peritus.planning.checks import within


class AssembleOptions(Level, Seeded, Marked, Inconclusives):
    trials: Annotated[int, within(2)] = described(20, "How many items the test has.", is_main=True)
    pass_mark: SkipValidation[float | str | None] = described(
        None,
        "The mark on the tests so far, such as 0.8 or 80%. By default, a typical examiner's score.",
        is_main=True,
    )
    candidates: Names | None = described(
        None,
        "The examiners who will sit it, as E01,E04. By default, all who sat either of the last two rounds; "
        "or new people, if there are no rounds.",
    )
    recent: Annotated[int, within(0)] | None = described(
        None, "Avoid what they saw in this many of the latest rounds: 2 unless given, and 0 for new people."
    )
    among: Names | None = described(
        None, "Choose only among these items, as A,B,C: those whose images you still have, say."
    )


ANALYSIS = Analysis(
    AssembleOptions,
    tables={
        "items": "The test, in random order: each item with its truth and its own columns.",
        "mark": "The pass mark, and its equivalent on these items.",
        "bank": "Every item's difficulty, and whether it was chosen or why it could not be.",
    },
    figures=("choice", "bank"),
    reads="rounds",
)
