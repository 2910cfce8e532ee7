"""The differences between cells, named for a reader."""

from peritus.study import Design, Term
from peritus.study.design import written


def cells_compared(design: Design, term: Term) -> list[str]:
    """The two cells of a difference on one factor: "expert (upright)" and "novice (upright)"."""
    ((compared, levels),) = term.compared.items()
    cells = ({**term.held, compared: level} for level in levels)
    return [
        design.name({each.key: each.levels[cell.get(at, 0)] for at, each in enumerate(design.factors)})
        for cell in cells
    ]


def contrast_name(design: Design, term: Term) -> str:
    """A cell's name with a difference in place of each level that is compared: "expert (post − pre)"."""
    levels = {each: term.compared.get(at) or [term.held.get(at, 0)] for at, each in enumerate(design.factors)}
    return written([" − ".join(map(each.named, levels[each])) for each in design.naming])
