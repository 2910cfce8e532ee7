"""A report shows the views of its parts, one after another."""

from dataclasses import replace

from peritus.analyses.report import in_report
from peritus.render.view import Plot, Table, View, views_of_parts
from peritus.result import Result


def view(result: Result) -> View:
    blocks: list[Plot | Table] = []
    for part, shown in views_of_parts(result):
        for block in shown.blocks:
            blocks.append(
                replace(block, name=in_report(part.analysis, block.name))
                if isinstance(block, Plot)
                else block
            )
    return View("Examiner performance report", blocks)
