"""The links that were never started, in a test's export."""

from collections.abc import Mapping

from peritus.mentions import add
from peritus.phrases import counted
from peritus.reading.described import describes_itself
from peritus.reading.tables.table import Table
from peritus.study import Doubt


def without_unstarted(table: Table, roles: Mapping[str, str]) -> Table:
    """Nobody saw these trials, so they are counted apart, and are not taken to have gone unanswered."""
    cells = table.cells
    if "blanks" in table.reading.options or "status" not in cells.columns or not describes_itself(cells):
        return table
    unstarted = cells["status"].eq_missing("not started") & cells[roles["response"]].is_null()
    if unstarted.all() or not unstarted.any():
        return table
    table = table.keep(~unstarted.to_numpy(), "link never started")
    causes = []
    if "examiner" in roles:
        people, began = (set(each[roles["examiner"]]) for each in (cells.filter(unstarted), table.cells))
        if never := len(people - began):
            causes.append(f"{counted(never, 'examiner')} had a link and never began")
        if partly := len(people & began):
            causes.append(f"{counted(partly, 'examiner')} began one session or round and not another")
    message = (
        f"{', and '.join(causes) or 'Some links were never started'}. The "
        f"{counted(unstarted.sum(), 'trial')} of those links are in no figure here, so the results speak "
        f"only for those who began. To count them as unanswered, {add('blanks', 'unanswered')}"
    )
    return table.with_reading(doubts=(*table.reading.doubts, Doubt("not_started", message, (), urgent=False)))
