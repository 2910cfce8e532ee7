"""What a test's export says of links that were never started or were discarded, and of corrected truths."""

from collections.abc import Mapping

from peritus.mentions import add
from peritus.phrases import counted
from peritus.reading.described import PREFIX, describes_itself
from peritus.reading.spelling import quoted
from peritus.reading.tables.table import Table
from peritus.study import Doubt

DISCARDED = PREFIX + "discarded"
"""How many examiners' answers the organiser has left out."""
DISCARDED_NOTE = "The organiser discarded the answers of "
CORRECTED = PREFIX + "corrected"
"""On an item's rows, how its truth was changed after it had been answered."""


def without_unstarted(table: Table, roles: Mapping[str, str]) -> Table:
    """Nobody saw these trials, so they are counted apart, and are not taken to have gone unanswered."""
    cells = table.cells
    if "blanks" in table.reading.options or "status" not in cells.columns or not describes_itself(cells):
        return table
    unstarted = cells["status"].eq_missing("not started") & cells[roles["response"]].is_null()
    if unstarted.all() or not unstarted.any():
        return table
    table = table.keep(~unstarted.to_numpy(), "trials of links that were never started")
    causes = []
    if "examiner" in roles:
        people, began = (set(each[roles["examiner"]]) for each in (cells.filter(unstarted), table.cells))
        if never := len(people - began):
            causes.append(f"{counted(never, 'examiner')} had a link and never began")
        if partly := len(people & began):
            causes.append(f"{counted(partly, 'examiner')} began one session or round and not another")
    cause = ", and ".join(causes) or "Some links were never started"
    message = (
        f"{cause}. The {counted(unstarted.sum(), 'trial')} of those links are in no figure here, so the "
        f"results speak only for those who began. To count them as unanswered, {add('blanks', 'unanswered')}"
    )
    doubt = Doubt("not_started", message, (), urgent=False)
    return table.noted(f"{cause}.").doubted(doubt)


def with_discarded_noted(table: Table) -> Table:
    """A reader should know that answers were left out by choice, however good the reason."""
    if DISCARDED not in table.cells.columns or not len(given := table.cells[DISCARDED].drop_nulls()):
        return table
    is_count = table.source_of is None and given[0].isdecimal()
    whose = counted(float(given[0]), "examiner") if is_count else "some examiners"
    return table.noted(f"{DISCARDED_NOTE}{whose}, as for a link that was only tried.")


def with_corrections_noted(table: Table) -> Table:
    """A truth that was changed after the answers were seen can turn an error into a right answer."""
    if not {CORRECTED, "item"} <= set(table.cells.columns):
        return table
    corrected = table.cells.select("item", CORRECTED).drop_nulls().unique().sort("item", CORRECTED)
    if corrected.is_empty():
        return table
    each = "; ".join(f"item {quoted(item)} {how}" for item, how in corrected.rows())
    message = (
        f"The organiser corrected {counted(len(corrected), 'truth')} after answers had been given: {each}. "
        "Every figure here uses the corrected truth."
    )
    return table.doubted(Doubt("corrected", message, (), urgent=False))
