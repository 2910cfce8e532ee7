"""`peritus demo`"""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from peritus.cli.progress_bar import progress_bar


def demo(
    *,
    output: Annotated[Path, Parameter(alias="-o", help="The folder to write in.")] = Path("peritus-demo"),
) -> None:
    """Write and analyse a simulated study of each kind. Needs no file and no network."""
    from peritus.analyses.demo import demo
    from peritus.render.preface import SIMULATED
    from peritus.render.terminal import bulleted

    print("Simulating and analysing two studies. The first run also compiles the samplers.", file=sys.stderr)
    with progress_bar():
        reports = demo(output)
    print(SIMULATED)
    for kind, report in reports.items():
        print("", *bulleted(f"A simulated {kind} study", report.findings[:2]), sep="\n")
        print(f"  Trials: {output / f'{kind}.csv'}\n  Report: {output / f'{kind}.html'}")
    print("\nOpen a report in a browser. Then try your own file: peritus report FILE -o report.html")
