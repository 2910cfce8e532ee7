"""Trial lists from a table of items, with a draft preregistration."""

from typing import Literal

from pydantic import SkipValidation

from peritus.analyses import Analysis
from peritus.analyses.shared_options import Level, Seeded
from peritus.options import REQUIRED, Named, Names, Options, described
from peritus.planning import Order

_READING = "Describing the file"


class ItemsOptions(Options):
    """How to read the table of items."""

    item: str | None = described(None, "The column that names the item.", heading=_READING)
    truth: str | None = described(None, "The column of ground truth.", heading=_READING)
    same: SkipValidation[str | None] = described(None, "The truth that means same source.", heading=_READING)
    kind: Literal["comparison", "estimation"] | None = described(
        None, "The kind of study, where the truths leave it open.", heading=_READING
    )
    sheet: SkipValidation[str | None] = described(None, "The sheet of a workbook.", heading=_READING)
    where: Names = described(
        (), "The rows to keep, as for a file of trials.", heading=_READING, repeatable=True
    )


class DesignOptions(Level, Seeded, ItemsOptions):
    groups: SkipValidation[Named | int] = described(
        REQUIRED, "Examiners in each group, as expert=44,novice=44; or a number."
    )
    trials: int | None = described(None, "Trials in each session. By default, as many as the items allow.")
    order: Order = described(
        "yoked", "Random lists shared across groups, random for each, one for all, or sets that rotate."
    )
    sessions: int | None = described(None, "Sessions with different items: 1, or 2 if counterbalanced.")
    repeats: int = described(0, "How many trials of each session to show a second time.")
    prevalence: float | None = described(None, "The share of trials that are same source: half unless given.")


ANALYSIS = Analysis(
    DesignOptions,
    tables={
        "trials": "Which item each examiner meets at each position.",
        "groups": "What each group's lists hold.",
        "items": "How many examiners meet each item.",
        "preregistration": "The draft, by section.",
    },
    figures=("lists", "use"),
)
