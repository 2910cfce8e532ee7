"""The factors and covariates that an analysis names, in a study that is already read or in any table."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from peritus.arrays import Bools, Floats
from peritus.mentions import option
from peritus.reading.options import FACTORS, NONE, split_values
from peritus.reading.spelling import fold
from peritus.reading.tables.table import Table
from peritus.study import Factor, Reading, Study

UNITS = ("examiner", "item")


@dataclass(eq=False)
class Variables:
    """Gives columns as factors or numbers, and keeps count of the rows in which one of them has a gap."""

    table: Table
    roles: Mapping[str, str]
    """The column of the examiner, the item and each of the design's factors, where there is one."""
    covariates: list[str]
    """The columns that were declared as covariates."""
    known: Mapping[str, Factor] = field(default_factory=dict)
    """The factors that a study already holds, by their columns."""
    gaps: dict[str, Bools] = field(default_factory=dict)
    """For each reason, the rows that cannot be used."""

    @classmethod
    def of(cls, study: Study) -> Self:
        """A row for each trial. Repeated presentations cannot be used."""
        table = Table.of(study)
        own = {role: each for role, each in zip(FACTORS, study.factors, strict=False) if each.name}
        for role, unit in zip(UNITS, (study.examiner, study.item), strict=True):
            if unit is not None:
                own[role] = replace(unit, name=table.lookup(study.reading.options.get(role) or role) or role)
        return cls(
            table,
            roles={role: each.name for role, each in own.items()},
            covariates=list(study.covariates),
            known={each.name: each for each in own.values()},
            gaps={"a repeated presentation": study.presentation > 0},
        )

    @classmethod
    def of_table(cls, table: Table) -> Self:
        """With the roles that are declared, or that have customary names."""
        guessed = table.guess_roles()
        roles = {role: table.declared(role) or guessed.get(role) for role in (*UNITS, *FACTORS[:2])}
        covariates = split_values(table.reading.options.get("covariates"))
        return cls(
            table,
            roles={role: name for role, name in roles.items() if name} | table.further_factors(),
            covariates=[table.find(name, "covariates") for name in covariates if fold(name) != NONE],
        )

    @property
    def units(self) -> dict[str, str]:
        return {role: self.roles[role] for role in UNITS if role in self.roles}

    @property
    def factors(self) -> list[str]:
        """The columns of the design's factors."""
        return [self.roles[role] for role in FACTORS if role in self.roles]

    def find(self, name: str, keyword: str) -> str:
        """The column that an option names. Where none is called so, a role such as `item` stands for one."""
        return self.table.lookup(name) or self.roles.get(name.lower()) or self.table.find(name, keyword)

    def factor(self, name: str, *, identifier: bool = False) -> Factor:
        """A column as labels. As an identifier, such as an examiner's initials, NA is a label like any."""
        if name in self.known:
            return self.known[name]
        column = self.table.column(name)
        missing = {"", *column.labels.missing}
        if not identifier:
            missing.update(column.match(self.table.missing))
            if doubtful := column.blanks() - missing:
                raise column.refuse(
                    doubtful,
                    f"{name} is {{value}}, which may be a level or may mean that it is unknown. To leave "
                    f"such rows out, name it in {option('missing')}; to keep it as a level, rename it in "
                    "the file.",
                    "missing",
                )
        self.gaps[f"no {name}"] = column.rows_of(missing)
        return replace(column.factor(), name=name)

    def numbers(self, name: str) -> Floats:
        values = self.table.numbers(name)
        self.gaps[f"no {name}"] = ~np.isfinite(values)
        return values

    def usable(self) -> tuple[Bools, Reading]:
        """The rows without a gap, and the reading with the others counted, each under its first reason."""
        table, keep = self.table, np.ones(len(self.table), bool)
        for reason, gap in self.gaps.items():
            table = table.without(int(np.count_nonzero(keep & gap)), reason)
            keep &= ~gap
        return keep, table.reading
