"""`peritus export`"""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from peritus.phrases import counted, listed

Output = Annotated[
    Path | None, Parameter(alias="-o", help="The .csv file to write. By default it is beside the database.")
]


def export(
    study: Annotated[Path, Parameter(help="The study file, or its database.")],
    /,
    *,
    output: Output = None,
    started_only: Annotated[bool, Parameter(help="Leave out links that were never started.")] = False,
) -> None:
    """Write a test's trials, answered or not, as a file that every command reads with no options."""
    from peritus.render.printable import printable
    from peritus.server.serve.exporting import database_at, export, usual_output
    from peritus.server.serve.organiser.progress import progress_in

    output = output or usual_output(study)
    trials = export(study, output, started_only=started_only)
    counts = trials["status"].value_counts(name="n").sort("status")
    statuses = ", ".join(f"{n:,} {status}" for status, n in counts.rows())
    examiners = counted(trials["examiner"].n_unique(), "examiner")
    print(f"Wrote {output}: {counted(len(trials), 'trial')} of {examiners} ({statuses}).", file=sys.stderr)
    if "not started" in counts["status"]:
        print("Links that were never started are counted apart, and enter no rate.", file=sys.stderr)
    if discarded := [each.examiner for each in progress_in(database_at(study)).discarded]:
        print(f"Discarded by the organiser, and left out: {printable(listed(discarded))}.", file=sys.stderr)
