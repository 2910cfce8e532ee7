"""A table to a comparison study."""

from dataclasses import replace

import numpy as np

from peritus.arrays import Bools
from peritus.mentions import add, option
from peritus.phrases import counted
from peritus.problems import InputError
from peritus.reading.described import SIDES
from peritus.reading.meaning.probabilities import with_certainty
from peritus.reading.meaning.responses import Responses, read_responses
from peritus.reading.meaning.roles import Roles, require
from peritus.reading.meaning.second_answers import with_confidence, with_sufficiency
from peritus.reading.meaning.trials import identify
from peritus.reading.meaning.truths import same_values
from peritus.reading.options import FileOptions, join_values, split_values
from peritus.reading.spelling import quoted, quoted_list
from peritus.reading.tables.combinations import varies_within
from peritus.reading.tables.table import Table
from peritus.study import NO_VALUE, UNANSWERED, ComparisonStudy, Scale


def comparison_study(table: Table, roles: Roles, options: FileOptions) -> ComparisonStudy:
    table, same = _truths(table, roles["truth"], options)
    responses, insufficient = _responses(table, roles, options)
    table = table.noted(_scale_note(responses.scale), *responses.notes, scale=responses.declaration)
    unused = [] if options.confidence else table.candidates("confidence", roles.values())
    if unused and len(responses.scale) <= 3:
        table = table.noted(
            f"Column {quoted_list(unused)} is not used. To rate decisions by it, {add('confidence')}."
        )
    table, shared = identify(table, roles, same)
    if shared["item"] is not None and (mixed := varies_within(same, shared["item"].codes)).any():
        table = table.noted(
            f"{counted(mixed.sum(), 'item')} of {len(mixed):,} appeared under both truths, so the design is "
            "taken to be counterbalanced."
        )
    weights = np.ones(len(table), np.int8) if shared["count"] is None else np.nan_to_num(shared["count"])
    column = table.column(roles["response"])
    for code, what in ((NO_VALUE, "Judged of no value"), (UNANSWERED, "Unanswered")):
        if (rows := responses.steps == code).any():
            cells = [column.values[at] for at in np.unique(column.codes[rows])]
            written = " and ".join(
                filter(None, [quoted_list(list(filter(None, cells))), "empty cells" * ("" in cells)])
            )
            table = table.noted(
                f"{what}, and not scored: {counted(weights[rows].sum(), 'trial')} ({written})."
            )
    study = ComparisonStudy(
        reading=table.reading,
        scale=responses.scale,
        same=same,
        response=responses.steps.astype(np.int32),
        insufficient=insufficient,
        **shared,
    )
    return with_certainty(study, table, table.column(roles.get("confidence", column.name)), options)


def with_truths(table: Table, roles: Roles, options: FileOptions) -> Table:
    """The rows that have a truth. Only an unanswered or declared gap is passed over."""
    name = require(table, roles, "truth")
    column = table.column(name)
    if gaps := column.gaps(table.missing) - column.match([options.same] if options.same else []).keys():
        lacking, response = column.rows_of(gaps), table.column(roles["response"])
        unanswered = response.blanks(table.missing) - response.match(split_values(options.no_value)).keys()
        explained = column.rows_of(column.match(table.missing)) | response.rows_of(unanswered)
        if (unexplained := lacking & ~explained).any() or lacking.all():
            row = int(unexplained.argmax())
            item = f"item {quoted(table.cells[roles['item']][row] or '')}" if "item" in roles else "the trial"
            key = table.joined("key")
            home = key.source if name in key.columns else f"column {quoted(name)}"
            raise InputError(
                f"{table.place(row)}: {item} has no truth in {home}. Supply it, or leave such rows out with "
                f"{option('where', f'{name}!={column.values[column.codes[row]]}')}",
                option="truth",
            )
        return table.keep(~lacking, "no truth")
    return table


def _truths(table: Table, name: str, options: FileOptions) -> tuple[Table, Bools]:
    column = table.column(name)
    same = same_values(column, column.values, options.same)
    sides = [
        (side, [v for v in column.values if (v in same) == is_same])
        for side, is_same in (("same", True), ("different", False))
    ]
    note = "; ".join(f"{quoted_list(values)} means {side} source" for side, values in sides if values)
    settled = options.same or (join_values(sorted(same)) if same else None)
    return table.noted(f"Truth: {note}.", same=settled), column.rows_of(same)


def _responses(table: Table, roles: Roles, options: FileOptions) -> tuple[Responses, Bools | None]:
    column = table.column(roles["response"])
    own = options.model_copy(update={"inconclusive": None}) if "sufficient" in roles else options
    if "confidence" in roles:
        responses = with_confidence(column, table.column(roles["confidence"]), own)
    else:
        responses = read_responses(column, own)
    if table.lookup(SIDES) and not own.inconclusive:
        responses = replace(responses, scale=_with_carried_sides(responses.scale, table.column(SIDES).values))
    if "sufficient" not in roles:
        return responses, None
    return with_sufficiency(responses, table.column(roles["sufficient"]), options)


def _with_carried_sides(scale: Scale, cells: list[str]) -> Scale:
    sizes = [int(each) for each in split_values(cells[-1]) if each.isdecimal() and len(each) < 9]
    if len(sizes) != 3 or sum(sizes) != len(scale) or any(cells[:-1]):
        raise InputError(f"Column {quoted(SIDES)} does not fit {option('scale')}. Remove it.", option="scale")
    return replace(scale, sides=tuple(np.repeat((-1, 0, 1), sizes).tolist()))


def _scale_note(scale: Scale) -> str:
    parts = []
    for side, meaning in ((-1, "different source"), (0, "inconclusive"), (1, "same source")):
        labels = [label for label, each in zip(scale.labels, scale.sides, strict=True) if each == side]
        shown = quoted_list(labels) if len(labels) <= 4 else f"{quoted(labels[0])} to {quoted(labels[-1])}"
        parts.append(f"{shown} {meaning}" if labels else "none inconclusive")
    return f"Scale of {len(scale)} steps: {'; '.join(parts)}."
