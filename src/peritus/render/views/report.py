"""A report shows the views of its parts, one after another."""

from dataclasses import replace

from peritus.render.view import Plot, Table, View, views_of_parts
from peritus.result import Result


def view(result: Result) -> View:
    blocks: list[Plot | Table] = []
    for part, shown in views_of_parts(result):
        prefix = "" if part.analysis == "measures" else f"{part.analysis}_"
        for block in shown.blocks:
            blocks.append(replace(block, name=prefix + block.name) if isinstance(block, Plot) else block)
    return View("Examiner performance report", blocks)
