"""What a check looks at, and what it may ask."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from peritus.arrays import Bools, Ints
from peritus.reading.described import is_ours
from peritus.reading.meaning.roles import Roles
from peritus.reading.meaning.sequence import sequence_column
from peritus.reading.options import FACTORS, FileOptions, join_values
from peritus.reading.tables.column import Column
from peritus.reading.tables.combinations import combine
from peritus.reading.tables.identifiers import NAMED
from peritus.reading.tables.table import Table
from peritus.reading.times import may_order_trials
from peritus.study import ComparisonStudy, EstimationStudy, Study

FEW_EXAMINERS = 0.05
"""A doubt about no more than this share of the examiners matters to them, and little to the study."""
MOST_COLUMNS = 100
"""Of the columns with no role, how many are looked at."""
_SAMPLED_PAIRS = 2_000


@dataclass(frozen=True)
class Question:
    message: str
    """Where, what, and the option that gives the other reading."""
    option: str = "confirm"
    code: str = ""
    """What the option `confirm` takes to keep this reading, where the option cannot say so."""


@dataclass(frozen=True, eq=False)
class Draft:
    """A table with its roles, and once it has been given its meaning, the study: a trial for each row."""

    table: Table
    roles: Roles
    options: FileOptions
    """What was declared, without the guesses."""
    study: Study | None = None

    def with_truths(self) -> "Draft | None":
        """Without the comparisons whose truth is unknown; None if that is all of them."""
        if self.comparison is None or (known := self.comparison.known) is None:
            return self
        if not known.any():
            return None
        return replace(self, table=self.table.keep(known, None), study=self.comparison.with_truths())

    def column(self, role: str) -> Column | None:
        return self.table.column(self.roles[role]) if role in self.roles else None

    @property
    def factors(self) -> list[str]:
        """The columns of the design's factors."""
        return [self.roles[role] for role in FACTORS if role in self.roles]

    def joint(self, name: str, column: Column) -> str:
        """The option's value that names examiners or items by one more column."""
        return join_values([*self.table.parts(name), *self.table.parts(column.name)])

    @cached_property
    def response(self) -> Column:
        return self.table.column(self.roles["response"])

    @property
    def comparison(self) -> ComparisonStudy | None:
        return self.study if isinstance(self.study, ComparisonStudy) else None

    @property
    def estimation(self) -> EstimationStudy | None:
        return self.study if isinstance(self.study, EstimationStudy) else None

    @cached_property
    def unused(self) -> list[str]:
        """The columns that have no role."""
        used = {part for name in self.roles.values() for part in (name, *self.table.parts(name))}
        return [name for name in self.table.cells.columns if not (name in used or is_ours(name))][
            :MOST_COLUMNS
        ]

    @cached_property
    def sides(self) -> Ints:
        """For each trial of a comparison study: 1 says same source, -1 different, and 0 neither."""
        assert self.comparison is not None
        return self.comparison.sides

    @cached_property
    def right(self) -> Bools:
        """The trials whose answer is the truth: a decision on its side, or an estimate that equals it.

        A comparison of unknown truth cannot be called wrong.
        """
        if (study := self.comparison) is not None:
            return (self.sides == np.where(study.same, 1, -1)) | ~study.has_truth
        assert self.estimation is not None
        return self.estimation.response == self.estimation.truth

    @cached_property
    def pairs(self) -> tuple[Ints, Ints]:
        """The rows of each repeat's last presentation before it in the file, and of the repeats."""
        study, none = self.study, np.empty(0, np.intp)
        if not {"examiner", "item"} <= self.roles.keys() or (study and not study.presentation.any()):
            return none, none
        codes = self.table.codes_of(self.roles, NAMED)
        trial = combine([*codes, self.comparison.same] if self.comparison else codes)
        order = np.argsort(trial, kind="stable")
        ordered = trial.take(order)
        again = ordered[1:] == ordered[:-1]
        return order[:-1][again], order[1:][again]

    @cached_property
    def sequenced(self) -> bool:
        """Whether `sequence` vouches for the repeats. A column in which they tie says nothing of them."""
        column, (earlier, later) = sequence_column(self.table), self.pairs
        if column is None:
            return bool(self.options.sequence)
        return bool(np.count_nonzero(column.codes[earlier] == column.codes[later]) <= len(later) / 2)

    @cached_property
    def parting(self) -> list[Column]:
        """The columns with no role in which most repeats differ from the presentation before them."""
        earlier, later = (rows[:: len(rows) // _SAMPLED_PAIRS + 1] for rows in self.pairs)
        found = []
        for name in self.unused if len(later) else ():
            before, after = (self.table.cells[name].gather(rows) for rows in (earlier, later))
            measured = after.n_unique() > _SAMPLED_PAIRS / 4 and not may_order_trials(
                after.drop_nulls()[:20].to_list(), name
            )
            if before.ne_missing(after).sum() >= 0.6 * len(later) and not measured:
                found.append(self.table.column(name))
        return found
