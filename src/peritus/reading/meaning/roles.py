"""Which column plays which role."""

from peritus.mentions import COLUMN, FILE, Placeholder, add, option
from peritus.problems import InputError, refusal
from peritus.reading.names import customary
from peritus.reading.options import FACTORS, MAIN_ROLES, ROLES, join_values
from peritus.reading.rounds.grids import items_are_rows
from peritus.reading.rounds.order import round_column
from peritus.reading.spelling import fold, quoted, quoted_list
from peritus.reading.tables.combinations import distinct
from peritus.reading.tables.spread import ask_if_wide
from peritus.reading.tables.table import Table
from peritus.reading.times import may_order_trials
from peritus.reading.words import source_side

Roles = dict[str, str]


def assign_roles(table: Table) -> tuple[Table, Roles]:
    """Declared columns first, then customary names. Two equally likely columns stop the run."""
    roles = {role: name for role in ROLES if (name := table.declared(role))}
    roles |= table.further_factors()
    for role, name in roles.items():
        other = next(each for each in roles if roles[each] == name)
        if other != role and {role, other} != {"examiner", "group"}:
            raise InputError(
                f"{option(option_of(other))} and {option(option_of(role))} are both column {quoted(name)}.",
                option=option_of(role),
            )
    undeclared = [role for role in ROLES if role not in roles and role not in table.reading.options]
    covariates = table.listed("covariates")
    for role in (role for role in (*MAIN_ROLES, "sufficient") if role in undeclared):
        found = table.candidates(role, [*roles.values(), *(covariates if role == "group" else ())])
        if len(found) > 1:
            # Where no source has two of them, they are one column under several names.
            as_one = role == "response" and all(name in table.lacking for name in found)
            as_one = as_one and sum(table.cells[name].count() for name in found) <= len(table)
            raise InputError(
                f"{table.reading.source}: any of {quoted_list(found)} could be the {role}. "
                f"{add(role, join_values(found) if as_one else COLUMN, opening=True)}",
                option=role,
            )
        if found:
            roles[role] = found[0]
    if table.cells[response := _require(table, roles, "response")].is_null().all():
        raise InputError(
            f"{table.reading.source}: column {quoted(response)} has no answers.", option="response"
        )
    if "count" in undeclared:
        roles |= _count(table, roles)
    if "count" not in roles and "examiner" in undeclared:
        _require(table, roles, "examiner")
    rounds = _round(table, roles)
    if "condition" in undeclared:
        with_rounds = roles | {FACTORS[-1]: rounds} if rounds else roles
        roles |= _condition(table, with_rounds, "group" in undeclared)
    if rounds:
        roles[next(role for role in FACTORS[1:] if role not in roles)] = rounds
    table.check_complete(roles.values())
    said = ", ".join(
        f"{'round' if roles[role] == rounds else role.partition('_')[0]} {quoted(roles[role])}"
        for role in (*ROLES, *FACTORS[2:])
        if role in roles
    )
    said += "".join(f", covariate {quoted(name)}" for name in covariates)
    absent = " No column names the items." if "item" not in roles and "count" not in roles else ""
    again = {
        role: name
        for role, name in roles.items()
        if role in ROLES and name != rounds and not (table.origin is not None and role in table.made)
    }
    ungrouped = "group" in undeclared and "group" not in roles
    unused = table.candidates("condition", roles.values()) if ungrouped else []
    hint = (
        f"All examiners are one group. To compare by {quoted_list(unused)}, name it with {option('group')}."
    )
    table = table.with_reading(group_guessed="group" in roles and "group" in undeclared)
    return table.noted(f"Columns: {said}.{absent}", hint if unused else None, **again), roles


def _round(table: Table, roles: Roles) -> str | None:
    """The column of rounds, unless it is a factor already."""
    name = round_column(table)
    role = next((role for role in roles if roles[role] == name), None)
    if name and role not in (None, *FACTORS):
        raise refusal("round", f"names column {quoted(name)}, which is the {role}. It cannot be both.")
    if name and not role and FACTORS[-1] in roles:
        raise refusal("round", f"would make more than {len(FACTORS)} factors, which is the limit.")
    return None if role else name


def option_of(role: str) -> str:
    return role if role in ROLES else "factors"


def _require(table: Table, roles: Roles, role: str) -> str:
    if role not in roles:
        if role == "response":
            ask_if_wide(table, role)
        raise InputError(lacking_role(table, role), option=role)
    return roles[role]


def lacking_role(table: Table, role: str) -> str:
    other_way = {
        "response": f", or {option('wide', Placeholder('PATTERN'))} if each row is a person and the items "
        "are columns, or each row is an item and the examiners are columns",
        "examiner": f", or {option('count', COLUMN)} if each row stands for several trials, or "
        f"{option('examiner', 'none')} if nobody made more than one",
        "truth": f", or {option('key', FILE)} if it is in another file, or {option('kind', 'estimation')} "
        "for estimates",
    }[role]
    if table.stacked_by and role != "response":
        name, holds = table.stacked_by[-1], "one person's trials" if role == "examiner" else "one truth"
        other_way = f", or {option(role, name)} if each {name} holds {holds}{other_way}"
    elif table.stacked_by and "round" not in table.reading.options and items_are_rows(table, None):
        name = table.stacked_by[-1]
        other_way += f", or {option('round', name)} if each {name} is a round of testing"
    return (
        f"{table.reading.source}: no column is known to hold the {role}. "
        f"{add(role, COLUMN, opening=True)}{other_way}. The columns are "
        f"{quoted_list(table.cells.columns, 20)}."
    )


def _count(table: Table, roles: Roles) -> Roles:
    """A column of counts. Read as single trials, such a table would give wrong rates without a word."""
    found = table.candidates("count", roles.values()) or _may_be_counts(table, roles)
    if not (found := [name for name in found if name not in table.listed("covariates")]):
        return {}
    plainly = fold(found[0]).startswith("count")
    if (
        customary("count", found)
        and len(found) == 1
        and ("examiner" not in roles or (plainly and "item" not in roles))
    ):
        return {"count": found[0]}
    if "item" in roles and not plainly:
        return {}
    others = [table.column(name).codes for name in table.cells.columns if name not in found]
    if distinct(*others) < len(table):
        return {}
    raise InputError(
        f"{table.reading.source}: column {quoted(found[0])} may say how many trials each row stands for. "
        f"If so {add('count', found[0])}; if each row is one trial, {add('count', 'none')}",
        option="count",
    )


def _may_be_counts(table: Table, roles: Roles) -> list[str]:
    """Under any name, whole numbers beside a grid that has a row for each truth and response."""
    if "item" in roles or "truth" not in roles or not 6 <= len(table) <= 100_000:
        return []
    names = table.cells.columns[:20]
    varying = [name for name in names if name not in roles.values() and table.cells[name].n_unique() > 1]
    whole = [name for name in varying if table.cells[name].str.contains(r"^\d+$").all()]
    if len(whole) != 1 or may_order_trials([], whole[0]):
        return []
    holders = distinct(
        *(table.column(name).codes for name in names if name not in (*whole, roles["response"]))
    )
    responses = len(table.column(roles["response"]).values)
    return whole if len(table) >= holders * max(1.8, 0.7 * responses) else []


def _condition(table: Table, roles: Roles, may_be_group: bool) -> Roles:
    """A column named like a condition is used if it is crossed with the groups, or tells repeats apart."""
    found = table.candidates("condition", [*roles.values(), *table.listed("covariates")])
    if len(found) != 1:
        return {}
    column = table.column(found[0])
    if len(column.values) < 2 or "" in column.values or all(map(source_side, column.values)):
        return {}
    role = "group" if "group" not in roles and may_be_group else "condition"
    if "group" in roles and fold(roles["group"]) == "group" and fold(column.name) == "condition":
        group = table.column(roles["group"])
        if distinct(group.codes, column.codes) == len(group.values) * len(column.values):
            return {role: column.name}
    if "examiner" in roles and "item" in roles:
        trial = table.codes_of(roles, ("examiner", "item", "truth", *FACTORS))
        if distinct(*trial, column.codes) > distinct(*trial):
            return {role: column.name}
    return {}
