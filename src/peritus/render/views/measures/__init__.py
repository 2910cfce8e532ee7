"""What to show of `measures`: groups, what is particular to the kind of study, examiners, then items."""

from peritus.render.view import View
from peritus.render.views.measures import decisions, estimates, examiners, groups, items, ratings
from peritus.render.views.measures.scored import Scored
from peritus.result import Result


def view(result: Result) -> View:
    scored = Scored(result)
    kind = [estimates.blocks] if "bands" in result.tables else [ratings.blocks, decisions.blocks]
    makers = [groups.blocks, *kind, examiners.blocks, items.blocks]
    return View("Performance", [block for blocks in makers for block in blocks(scored)])
