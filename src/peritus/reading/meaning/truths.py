"""Which truths mean same source."""

from peritus.arrays import Bools
from peritus.mentions import VALUE, add, option
from peritus.problems import InputError
from peritus.reading.options import split_values
from peritus.reading.spelling import canonical, letters, quoted, quoted_list
from peritus.reading.tables.column import Column
from peritus.reading.tables.table import Table
from peritus.reading.words import paired, source_side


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
        f"the cell, or leave such rows out with {option('where', f'{column.name}!={rarest}')}",
        "truth",
    )
