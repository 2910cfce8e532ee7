"""The flags of the commands that sample, and their run from a file to its outputs."""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from peritus.cli.shared import OutputOptions, analyse_file, announce, input_files
from peritus.reading.options import FileOptions

if TYPE_CHECKING:
    from peritus.result import Result
    from peritus.study import Study

DrawCount = Annotated[
    int | None,
    Parameter(
        help="Keep exactly this many draws from each of four chains. By default, run until they settle."
    ),
]
Priors = Annotated[
    Literal["default", "paper"],
    Parameter(help="Weakly informative priors, or those of Martire et al. (2018)."),
]
SaveDraws = Annotated[Path | None, Parameter(help="Write the draws to this .nc file, which ArviZ opens.")]


def sample_file(
    file: Path,
    reading: FileOptions | None,
    output: OutputOptions | None,
    save_draws: Path | None,
    analysis: Callable[[Study], Result],
) -> None:
    """As `analyse_file`, and save the result's draws if a file is named for them."""
    from peritus.draws import check_draws_file

    if save_draws:
        check_draws_file(save_draws, input_files(file, reading))
    result = analyse_file(file, reading, output, analysis)
    if save_draws and result.draws:
        result.draws.save(save_draws)
        announce([save_draws])
    elif save_draws:
        print(f"No model was sampled for this study, so {save_draws} was not written.", file=sys.stderr)
