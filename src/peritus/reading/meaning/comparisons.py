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
from peritus.reading.meaning.roles import Roles
from peritus.reading.meaning.second_answers import with_confidence, with_sufficiency
from peritus.reading.meaning.trials import identify
from peritus.reading.meaning.truths import truths_of
from peritus.reading.options import FileOptions, split_values
from peritus.reading.spelling import quoted, quoted_list
from peritus.reading.tables.combinations import varies_within
from peritus.reading.tables.table import Table
from peritus.study import NO_VALUE, UNANSWERED, ComparisonStudy, Scale


def comparison_study(table: Table, roles: Roles, options: FileOptions) -> ComparisonStudy:
    table, same, known = truths_of(table, roles, options)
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
            repeats = weights[rows & (shared["presentation"] > 0)].sum()
            again = f", including {counted(repeats, 'repeat')}" * bool(repeats)
            table = table.noted(
                f"{what}, and not scored: {counted(weights[rows].sum(), 'trial')} ({written}){again}."
            )
    study = ComparisonStudy(
        reading=table.reading,
        scale=responses.scale,
        same=same,
        known=known,
        response=responses.steps.astype(np.int32),
        insufficient=insufficient,
        **shared,
    )
    return with_certainty(study, table, table.column(roles.get("confidence", column.name)), options)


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
