"""`peritus export`"""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from peritus.phrases import counted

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
    from peritus.server.serve.exporting import export, usual_output

    output = output or usual_output(study)
    trials = export(study, output, started_only=started_only)
    counts = trials["status"].value_counts(name="n").sort("status")
    statuses = ", ".join(f"{n:,} {status}" for status, n in counts.rows())
    examiners = counted(trials["examiner"].n_unique(), "examiner")
    print(f"Wrote {output}: {counted(len(trials), 'trial')} of {examiners} ({statuses}).", file=sys.stderr)
    if "not started" in counts["status"]:
        print(
            "Links that were never started count as unanswered, unless you add --started-only.",
            file=sys.stderr,
        )
