"""A laboratory's record over its rounds, on a page or two, to sign for an auditor."""

import datetime

from peritus.analyses.track import TrackOptions
from peritus.options import described


class RecordOptions(TrackOptions):
    laboratory: str | None = described(
        None, "The laboratory's name. Without it, a line is left to fill in.", is_main=True, names="nothing"
    )
    date: str | datetime.date | None = described(
        None,
        "The date of the record, as it is to be printed. Without it, a line is left to fill in.",
        is_main=True,
        names="nothing",
    )
    dates: str | None = described(
        None,
        "The column that says when each test was sat. By default, one named date or test date.",
        names="column",
    )
