"""Which truths mean same source, and which are unknown."""

import numpy as np

from peritus.arrays import Bools
from peritus.mentions import VALUE, add, command, option
from peritus.phrases import counted
from peritus.problems import InputError
from peritus.reading.meaning.roles import Roles, lacking_role
from peritus.reading.options import NONE, FileOptions, join_values, split_values
from peritus.reading.spelling import canonical, letters, quoted, quoted_list
from peritus.reading.tables.column import Column
from peritus.reading.tables.combinations import varies_within
from peritus.reading.tables.table import Table
from peritus.reading.tables.wide import ROW
from peritus.reading.words import paired, source_side


def with_truths(table: Table, roles: Roles, options: FileOptions) -> Table:
    """Settle the rows that lack a truth. An unanswered or declared gap is left out.

    Whole items may lack one, as in casework. Their rows stay, with the refusal of any analysis that needs
    every truth. Any other gap is refused now.
    """
    if "truth" not in roles:
        return _without_any(table, roles, options)
    name = roles["truth"]
    column, response = table.column(name), table.column(roles["response"])
    if not (gaps := _gaps(table, column, options)):
        return table
    lacking = column.rows_of(gaps)
    unanswered = response.blanks(table.missing) - response.match(split_values(options.no_value)).keys()
    explained = lacking & (column.rows_of(column.match(table.missing)) | response.rows_of(unanswered))
    if not (unknown := lacking & ~explained).any() and not lacking.all():
        return table.keep(~lacking, "no truth")
    row, key = int(unknown.argmax()), table.joined("key")
    item = f"item {quoted(table.cells[roles['item']][row] or '')}" if "item" in roles else "the trial"
    home = key.source if name in key.columns else f"column {quoted(name)}"
    refusal = (
        f"{table.place(row)}: {item} has no truth in {home}. Supply it, or leave such rows out with "
        f"{option('where', f'{name}!={column.cell(row)}')}"
    )
    # Beside one truth alone, an empty cell may stand for the other.
    one_sided = len({_meaning(column, value) for value in column.values if value not in gaps}) == 1
    if one_sided or not unknown.any() or not _has_items(table, roles, unknown):
        raise InputError(refusal, option="truth")
    items = table.column(roles["item"]).codes
    if np.isin(items[unknown], items[~lacking]).any():
        row = int((unknown & np.isin(items, items[~lacking])).argmax())
        raise InputError(
            f"{table.place(row)}: item {quoted(table.cells[roles['item']][row])} has no truth in {home}, "
            "though it has one in other rows. Supply it.",
            option="truth",
        )
    note = f"The truth is unknown for {counted(len(np.unique(items[unknown])), 'item')}."
    return table.keep(~explained, "no truth").with_reading(no_truth=refusal).noted(note)


def _without_any(table: Table, roles: Roles, options: FileOptions) -> Table:
    """Casework, where some item has two examiners whose conclusions can be set side by side."""
    refusal = lacking_role(table, "truth")
    if table.rows_were_people and table.made.get("examiner") == ROW:
        advice = f"If it is casework with a row for each item, name the items' column with {option('item')}."
        raise InputError(f"{refusal} {advice}", option="truth")
    if not _has_items(table, roles, np.ones(len(table), bool)) or not np.any(
        varies_within(*(table.column(roles[role]).codes for role in ("examiner", "item")))
    ):
        raise InputError(refusal, option="truth")
    if options.truth:
        refusal = f"This needs the truth, and {table.reading.source} has none."
    else:
        refusal += f" If it is casework, which has no truth, {add('truth', NONE)}."
    refusal += f" {command('teams')} gives the agreement between examiners."
    return table.with_reading(no_truth=refusal).noted("No column holds the truth.")


def _has_items(table: Table, roles: Roles, rows: Bools) -> bool:
    """Whether these rows are single trials, each of a named examiner and item."""
    if "count" in roles or not {"examiner", "item"} <= roles.keys():
        return False
    return not any(table.cells[roles[role]].filter(rows).has_nulls() for role in ("examiner", "item"))


def _gaps(table: Table, column: Column, options: FileOptions) -> set[str]:
    return column.gaps(table.missing) - column.match([options.same] if options.same else []).keys()


def truths_of(table: Table, roles: Roles, options: FileOptions) -> tuple[Table, Bools, Bools | None]:
    """After `with_truths`: the rows that are same source, and those with a truth if any has none."""
    if "truth" not in roles:
        return table, np.zeros(len(table), bool), np.zeros(len(table), bool)
    column = table.column(roles["truth"])
    gaps = _gaps(table, column, options) if table.reading.no_truth else set()
    values = [value for value in column.values if value not in gaps]
    same = same_values(column, values, options.same) if values else set()
    sides = [
        (side, [v for v in values if (v in same) == is_same])
        for side, is_same in (("same", True), ("different", False))
    ]
    note = "; ".join(f"{quoted_list(values)} means {side} source" for side, values in sides if values)
    settled = options.same or (join_values(sorted(same)) if same else None)
    table = table.noted(f"Truth: {note}." * bool(note), same=settled)
    return table, column.rows_of(same), ~column.rows_of(gaps) if gaps else None


def truths_in(table: Table, name: str) -> Bools:
    """Whether each row of any table is same source, by customary words or by the option `same`."""
    column = table.column(name)
    if blanks := column.blanks():
        raise column.refuse(blanks, f"the truth is missing from column {quoted(column.name)}.", "truth")
    same = table.reading.options.get("same") if table.guess("truth") in (None, column.name) else None
    return column.rows_of(same_values(column, column.values, same))


def same_values(column: Column, values: list[str], same: str | None) -> set[str]:
    """Those of a column's values that mean same source. All the rest must mean different source."""
    if same is not None:
        return _declared(column, values, same)
    sides = {value: _side(column, value) for value in values}
    unknown = [value for value in values if not sides[value]]
    if not unknown:
        return {value for value in values if sides[value] > 0}
    if len(unknown) == len(values) and (pair := paired(values, column.name)):
        return {value for value in values if canonical(value) == pair[0]}
    meanings = {_meaning(column, value) for value in values}
    if len(meanings) <= 2:
        raise InputError(
            f"{column.first(unknown)[0]}: the truths in column {quoted(column.name)} are "
            f"{quoted_list(values)}, which does not say which means same source. "
            f"{add('same', VALUE, opening=True)}",
            option="same",
        )
    raise _third_truth(column, values, unknown)


def _side(column: Column, value: str) -> int:
    both = column.numbered(value)
    return source_side(both[1] if both else value)


def _meaning(column: Column, value: str) -> int | str:
    """Spellings of one truth share this."""
    text = canonical(value)
    return _side(column, value) or (letters(text) if text[0].isalpha() else text)


def _declared(column: Column, values: list[str], same: str) -> set[str]:
    named = column.match([same], values) or column.match(split_values(same), values)
    meanings = {value: _meaning(column, value) for value in values}
    wanted = {meanings[value] for value in named} or {_meaning(column, same)}
    found = {value for value in values if meanings[value] in wanted}
    others = [value for value in values if value not in found]
    if not found and not (source_side(same) and all(_side(column, value) for value in others)):
        raise InputError(
            f"{option('same')} is {quoted(same)}, but the truths in column {quoted(column.name)} are "
            f"{quoted_list(values)}.",
            option="same",
        )
    if len({meanings[value] for value in others}) > 1:
        raise _third_truth(column, values, [value for value in others if not _side(column, value)] or others)
    return found


def _third_truth(column: Column, values: list[str], suspects: list[str]) -> InputError:
    sizes = dict(zip(column.values, column.sizes, strict=True))
    rarest = min(suspects, key=sizes.__getitem__)
    return column.refuse(
        [rarest],
        f"truth {{value}} is not known to mean same source or different source. Column "
        f"{quoted(column.name)} holds {quoted_list(values)}, and a comparison study has two truths. Correct "
        "the cell, or empty it if the truth is unknown; or leave such rows out with "
        f"{option('where', f'{column.name}!={rarest}')}",
        "truth",
    )
