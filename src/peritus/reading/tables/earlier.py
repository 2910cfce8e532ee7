"""What was left out of a round, or doubted, when it was first read. Its trials alone no longer show that."""

from collections import Counter
from dataclasses import dataclass

from pydantic import BaseModel, ValidationError

from peritus.problems import InputError
from peritus.reading.described import PREFIX
from peritus.reading.tables.table import Table
from peritus.study import Doubt

EARLIER = PREFIX + "earlier"
"""An `Earlier` as JSON, in one row of each file."""


class Earlier(BaseModel):
    reading: str
    """Rounds that were read together share this and their rows left out, which are counted once."""
    left_out: dict[str, int] = {}
    notes: list[str] = []
    doubts: list[Doubt] = []


@dataclass(frozen=True)
class EarlierDoubt(Doubt):
    def is_in(self, found: Doubt) -> bool:
        """Whether the same doubt has been found again, in all the rounds together."""
        same_people = bool(self.examiners) and set(self.examiners or ()) <= set(found.examiners or ())
        return self.code == found.code and (same_people or self.message.split(": ", 1)[-1] in found.message)


def with_earlier_readings(table: Table) -> Table:
    if EARLIER not in table.cells:
        return table
    said: list[Earlier] = []
    for row in table.cells[EARLIER].is_not_null().arg_true():
        try:
            said.append(Earlier.model_validate_json(table.cells[EARLIER][row]))
        except ValidationError:
            raise InputError(f'{table.place(row)}: "{EARLIER}" is not as Peritus wrote it.') from None
    left_out = Counter(table.reading.left_out)
    for _, reason, rows in dict.fromkeys((each.reading, *n) for each in said for n in each.left_out.items()):
        left_out[reason] += rows
    people: dict[tuple[str, str, bool], set[str]] = {}
    for doubt in (doubt for each in said for doubt in each.doubts):
        people.setdefault((doubt.code, doubt.message, doubt.urgent), set()).update(doubt.examiners or ())
    doubts = [
        EarlierDoubt(code, text, tuple(sorted(names)), urgent)
        for (code, text, urgent), names in people.items()
    ]
    table = table.noted(*dict.fromkeys(note for each in said for note in each.notes))
    return table.with_reading(left_out=dict(left_out)).doubted(*doubts)
