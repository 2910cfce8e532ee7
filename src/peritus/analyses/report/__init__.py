"""Each analysis that fits a study, as one result."""

from typing import Final, Literal

from peritus.analyses import Analysis, declared
from peritus.analyses.explain import Terms
from peritus.analyses.measures import MeasuresOptions
from peritus.analyses.shared_options import Sampled
from peritus.analyses.track import Trained
from peritus.commands import ANALYSES
from peritus.options import Names, described

Audience = Literal["researcher", "laboratory", "court"]
RESEARCHER: Final = "researcher"
LABORATORY: Final = "laboratory"
COURT: Final = "court"
JUDGE_OF_ROUNDS = "track"
"""Where it runs it comes first, and nothing else gives a verdict."""
PARTS = {
    name: each
    for name in sorted(ANALYSES, key=lambda name: name != JUDGE_OF_ROUNDS)
    if name != "report" and (each := declared(name)).in_report
}


class ReportOptions(MeasuresOptions, Terms, Trained, Sampled):
    """Each of these goes to every analysis that has it."""

    audience: Audience | None = described(
        None,
        "Whose questions the report answers. By default a laboratory's, given rounds, a pass mark, casework "
        "or the conclusions of up to 30 examiners; a court's, given counts or more examiners; and a "
        "researcher's, given factors, ratings or estimates.",
        label="Written for",
        is_main=True,
    )
    only: Names = described(
        (), "Run only these analyses, as in measures,errors.", label="Analyses to run", repeatable=True
    )
    skip: Names = described(
        (), f"Leave out any of {', '.join(PARTS)}.", label="Analyses to leave out", repeatable=True
    )


def in_report(analysis: str, name: str) -> str:
    """What a part's table or figure is called in the report."""
    return name if analysis == "measures" or name == "verdicts" else f"{analysis}_{name}"


ANALYSIS = Analysis(
    ReportOptions,
    tables={
        in_report(name, table): holds for name, part in PARTS.items() for table, holds in part.tables.items()
    }
    | {"analyses": "What was left out, and why."},
    figures=(
        "answers",
        *(in_report(name, figure) for name, part in PARTS.items() for figure in part.figures),
    ),
    usual_output="report.html",
)
