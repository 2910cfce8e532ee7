"""`peritus errors`"""

from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from peritus.cli.shared import FileFlags, Level, OutputFlags, analyse_file, deliver
from peritus.problems import InputError
from peritus.reading.options import flag

File = Annotated[
    Path | None, Parameter(help="The trials, or a table of counts. Leave it out to type the counts.")
]
SameSource = Annotated[
    str | None,
    Parameter(
        help="With no file, the conclusions on same-source pairs: Elimination=4,Inconclusive=11,"
        "Identification=1075, or 4,11,1075 in the order of --scale. NA is unknown.",
        allow_leading_hyphen=True,
    ),
]
DifferentSource = Annotated[
    str | None, Parameter(help="The same, for different-source pairs.", allow_leading_hyphen=True)
]
Threshold = Annotated[
    float | None,
    Parameter(
        help="Say how many unanswered trials would have to be errors to put a rate above this, such as 0.05. "
        "By default, above its own upper bound."
    ),
]


def errors(
    file: File = None,
    /,
    *,
    same_source: SameSource = None,
    different_source: DifferentSource = None,
    level: Level = 0.95,
    threshold: Threshold = None,
    output: OutputFlags = None,
    reading: FileFlags = None,
) -> None:
    """Error rates, upper bounds, likelihood ratios and agreement."""
    from peritus.analyses.errors import errors

    analysis = partial(
        errors, same_source=same_source, different_source=different_source, level=level, threshold=threshold
    )
    if file is not None:
        analyse_file(file, reading, output, analysis)
        return
    given = reading.keywords() if reading else {}
    if others := sorted(given.keys() - {"scale", "inconclusive"}):
        raise InputError(f"{flag(others[0])} describes a file, and none was given.", option=others[0])
    deliver(partial(analysis, **given), output)
