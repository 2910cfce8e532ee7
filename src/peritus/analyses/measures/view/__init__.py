"""What to show of `measures`: groups, what is particular to the kind of study, examiners, then items."""

from peritus.analyses.measures.view import (
    algorithms,
    confidence,
    decisions,
    effects,
    estimates,
    examiners,
    groups,
    items,
    ratings,
    times,
)
from peritus.analyses.measures.view.scored import Scored
from peritus.render.view import View
from peritus.result import Result

_KINDS = {
    "comparison": [ratings.blocks, confidence.blocks, decisions.blocks],
    "estimation": [estimates.blocks],
}


def view(result: Result) -> View:
    scored = Scored(result)
    assert result.scale is not None
    makers = [
        groups.blocks,
        effects.blocks,
        algorithms.blocks,
        *_KINDS[result.scale.kind],
        times.blocks,
        examiners.blocks,
        items.blocks,
    ]
    return View("Performance", [block for blocks in makers for block in blocks(scored)])
