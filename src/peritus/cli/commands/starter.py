"""`peritus starter`"""

import shlex
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter


def starter(
    folder: Annotated[Path, Parameter(help="A new or empty folder.")] = Path("peritus-test"),
    /,
    *,
    kind: Annotated[
        Literal["comparison", "estimation"],
        Parameter(help="Pairs of prints to compare, or shares to estimate."),
    ] = "comparison",
) -> None:
    """Write a study with generated images, to try with `serve` and then edit into your own."""
    from peritus.server.starter import starter

    study = starter(folder, kind=kind)
    print(
        f"Wrote a starter {kind} study in {folder}. To run it:\n\n  peritus serve "
        f"{shlex.quote(study.as_posix())}"
    )
