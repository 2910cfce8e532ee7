"""A report shows its reader's figure, then the views of its parts."""

from dataclasses import replace

from peritus.analyses.report import in_report
from peritus.analyses.report.chart import chart_of
from peritus.analyses.report.layout import laid_out
from peritus.render.view import Arrangement, Plot, Table, View, views_of_parts
from peritus.result import Result

TITLE = "Examiner performance report"


def view(result: Result) -> View:
    chart = chart_of(result)
    blocks: list[Plot | Table] = [chart.plot] if chart else []
    for part, shown in views_of_parts(result):
        for block in shown.blocks:
            blocks.append(
                replace(block, name=in_report(part.analysis, block.name))
                if isinstance(block, Plot)
                else block
            )

    def arrange() -> Arrangement:
        figure, repeated = (chart.plot, chart.repeats) if chart else (None, ())
        return Arrangement(heading(result), figure, *laid_out(result, repeated))

    return View(TITLE, blocks, arrange)


def heading(result: Result) -> str:
    return f"Answers for a {result.options['audience']}"
