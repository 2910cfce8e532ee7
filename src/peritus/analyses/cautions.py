"""The cautions that several analyses raise about what a file leaves out."""

from peritus.analyses.cells import Cells
from peritus.arrays import Bools
from peritus.mentions import option
from peritus.result import Caution

COUNTS_ONLY = Caution(
    "counts_only",
    "Counts alone do not say which examiner made each decision, so every bound and interval takes the trials "
    "as independent. They are too hopeful if errors gather in some examiners or items, as they usually do.",
)
NO_ITEMS = Caution(
    "no_items",
    "The file does not say which item each trial showed, so nothing here allows for differences among items. "
    "If examiners saw the same items, the bounds and intervals are too hopeful for any others; if they did "
    f"not, those given easy ones look more able. Name the column with {option('item')} if there is one.",
)


def unknown_counts(cells: Cells, marked: Bools) -> Caution:
    return Caution(
        "unknown_counts",
        f"Some counts are unknown{cells.where(marked)}. Each figure that needs one is left empty, and is not "
        "zero.",
    )
