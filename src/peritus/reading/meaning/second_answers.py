"""A second answer beside the decision: how confident the examiner is, or whether the evidence suffices."""

import numpy as np

from peritus.arrays import Bools, Ints
from peritus.mentions import VALUE, add, option
from peritus.phrases import counted
from peritus.problems import InputError
from peritus.reading.meaning.responses import Responses, named_values, off_scale, read_responses
from peritus.reading.meaning.scales import declared_steps
from peritus.reading.options import FileOptions
from peritus.reading.spelling import (
    canonical,
    letters,
    nearest,
    number,
    parse_range,
    quoted,
    quoted_list,
    spell,
)
from peritus.reading.tables.column import Column
from peritus.reading.words import confidence_rank, paired, side_of, strength
from peritus.study import NO_VALUE, UNANSWERED, Scale
from peritus.study.confidence import step_label

_SUFFICES = {"sufficient": True, "conclusive": True, "insufficient": False, "notsufficient": False}


def with_confidence(decision: Column, confidence: Column, options: FileOptions) -> Responses:
    """A rating from surest different to surest same. `scale` may list the decisions or the confidences."""
    declared = declared_steps(options.scale) if options.scale else []
    aside = off_scale(decision, options, declared).keys() | decision.match(
        named_values(options.inconclusive, decision)
    )
    given = [value for value in decision.values if value not in aside]
    steps_given = decision.match(declared, given)
    of_decision = 0 < len(declared) <= 3 and len(steps_given) == len(given)
    if len(declared) == 3 and parse_range(options.scale or ""):
        # Decisions of 1 and 2 lie within confidences of 1..3, and 2 must not pass for an inconclusive.
        of_decision &= {0, 2} <= set(steps_given.values())
    choice = read_responses(decision, options if of_decision else options.model_copy(update={"scale": None}))
    sides = np.array(choice.scale.sides)
    if (sides == 1).sum() > 1 or (sides == -1).sum() > 1:
        raise InputError(
            f"{option('confidence')} goes beside a two-way decision, but column {quoted(decision.name)} is "
            f"already a rating ({quoted_list(choice.scale.labels)}).",
            option="confidence",
        )
    side = np.where(choice.steps >= 0, sides[choice.steps.clip(0)], 0)
    levels, level = _levels(confidence, side != 0, options, [] if of_decision else declared)
    different, *between, same = choice.scale.labels
    labels = [
        *(step_label(different, n) for n in levels[::-1]),
        *between,
        *(step_label(same, n) for n in levels),
    ]
    top = len(levels) - 1
    steps = np.select(
        [choice.steps < 0, side == 0, level < 0, side < 0],
        [choice.steps, top + choice.steps, UNANSWERED, top - level],
        len(levels) + len(between) + level,
    )
    scale = Scale(tuple(labels), (-1,) * len(levels) + (0,) * len(between) + (1,) * len(levels))
    note = f"The rating is the decision with its confidence, {quoted(levels[0])} up to {quoted(levels[-1])}."
    return Responses(scale, steps.astype(np.int32), (*choice.notes, note))


def _levels(
    column: Column, needed: Bools, options: FileOptions, declared: list[str]
) -> tuple[list[str], Ints]:
    """The levels of confidence from the lowest up, and each row's; -1 where declared missing."""
    missing = column.match(named_values(options.missing, column))
    values = [column.values[code] for code in np.unique(column.codes[needed])]
    values = [value for value in values if value not in missing]
    if blanks := column.blanks().intersection(values):
        blank = column.rows_of(blanks)
        row = int((blank & needed).argmax())
        # A filter would also drop the inconclusives and unanswered trials that rightly have no confidence.
        mend = (
            f"write -9 there and {add('missing', -9)} to count the trial as unanswered"
            if (blank & ~needed).any()
            else f"leave such rows out with {_without(column, row)}"
        )
        raise InputError(
            f"{column.place(row)}: the decision has no confidence in column {quoted(column.name)}, so it "
            f"has no place on the rating scale. Fill it in, or {mend}",
            option="confidence",
        )
    if not values:
        raise InputError(
            f"Column {quoted(column.name)} has no confidence for any decision.", option="confidence"
        )
    levels, found = declared, column.match(declared, values)
    # A range twice as long as the confidences in use describes the whole rating.
    whole_rating = parse_range(options.scale or "") and set(found.values()) == set(range(len(declared) // 2))
    if not declared or (whole_rating and len(found) == len(values)):
        levels, found = _own_levels(column, values)
    if unknown := [value for value in values if value not in found]:
        raise column.refuse(
            unknown,
            f"confidence {{value}} is not on {option('scale', options.scale)}. Beside "
            f"{option('confidence')}, {option('scale')} lists either the two decisions or the levels of "
            "confidence from the lowest up.",
            "scale",
        )
    return levels, np.array([found.get(value, -1) for value in column.values])[column.codes]


def _own_levels(column: Column, values: list[str]) -> tuple[list[str], dict[str, int]]:
    numbers = {
        v: next((n for s in column.spellings(v) if (n := number(s)) is not None), None) for v in values
    }
    numeric = any(each is not None for each in numbers.values())
    ranks = numbers if numeric else {value: confidence_rank(value) for value in values}
    known = {value: float(rank) for value, rank in ranks.items() if rank is not None and rank >= 0}
    if unknown := [value for value in values if value not in known]:
        raise column.refuse(
            unknown,
            "confidence {value} is not a number from 0 up, or a customary word. List the levels from the "
            f"lowest up with {option('scale')}; if it means no answer, {add('missing', '{value}')}",
            "confidence",
        )
    names = {rank: spell(rank) if numeric else value for value, rank in known.items()}
    if not numeric and (tied := [v for v, rank in known.items() if letters(v) != letters(names[rank])]):
        raise column.refuse(
            tied[:1],
            f"it is not clear whether confidence {{value}} is above {quoted(names[known[tied[0]]])}. List "
            f"the levels from the lowest up with {option('scale')}",
            "scale",
        )
    _check_top(column, known)
    position = {rank: at for at, rank in enumerate(sorted(names))}
    return [names[rank] for rank in position], {value: position[rank] for value, rank in known.items()}


def _check_top(column: Column, ranks: dict[str, float]) -> None:
    """The surest level makes all the others less than sure, so a stray cell or a code must not be it."""
    *lower, top = sorted(set(ranks.values()))
    surest = [value for value, rank in ranks.items() if rank == top]
    rows = np.count_nonzero(column.rows_of(surest))
    rare = rows <= 2 and rows < len(column.codes) / 50 and len(lower) < 12
    if len(lower) > 1 and (rare or (top > 2 * lower[-1] and top >= 9 and top != 100)):
        raise column.refuse(
            surest,
            "confidence {value} stands apart from the rest, and would become the surest level. If it "
            f"means no answer, {add('missing', '{value}')}; otherwise list the levels from the lowest up "
            f"with {option('scale')}",
            "scale",
        )


def with_sufficiency(choice: Responses, column: Column, options: FileOptions) -> tuple[Responses, Bools]:
    """The forced choices, and for each whether the separate answer was inconclusive."""
    missing = named_values(options.missing, column)
    gaps = column.gaps(missing)
    codes = {v: code for v, code in off_scale(column, options, []).items() if code == NO_VALUE or v in gaps}
    values = [value for value in column.values if value not in codes]
    undecided = _undecided(column, values, named_values(options.inconclusive, column))
    unanswered = column.rows_of(value for value, code in codes.items() if code == UNANSWERED)
    lacking = unanswered & (choice.steps >= 0)
    if (unexplained := lacking & ~column.rows_of(column.match(missing))).any():
        row = int(unexplained.argmax())
        raise InputError(
            f"{column.place(row)}: the forced choice has no answer beside it in column "
            f"{quoted(column.name)}. Fill it in, leave such rows out with {_without(column, row)}, or ignore "
            f"the column with {option('sufficient', 'none')}",
            option="sufficient",
        )
    no_value = column.rows_of(value for value, code in codes.items() if code == NO_VALUE)
    steps = np.select([no_value, lacking], [NO_VALUE, UNANSWERED], choice.steps).astype(np.int32)
    insufficient = column.rows_of(undecided)
    notes = [
        f"The response is a forced choice, and in {counted(insufficient.sum(), 'trial')} the separate answer "
        f"was inconclusive{f' ({quoted_list(undecided)})' if undecided else ''}."
    ]
    said = np.array([side_of(strength(value) or 0) for value in column.values])[column.codes]
    if against := np.count_nonzero((steps >= 0) & (said * np.array(choice.scale.sides)[steps.clip(0)] < 0)):
        notes.append(
            f"In {counted(int(against), 'trial')} the two answers disagree, and the forced choice is used."
        )
    return Responses(choice.scale, steps, (*choice.notes, *notes), choice.declaration), insufficient


def _undecided(column: Column, values: list[str], named: list[str]) -> list[str]:
    """The separate answers that decide nothing. The answer is two-way (is it enough?) or three-way."""
    decides = {value: _decides(value) for value in values}
    if named:
        found = list(column.match(named, values))
        others = [value for value in values if value not in found]
        if not found and not _all_decide(others, named):
            raise InputError(
                f"{option('inconclusive')} is {quoted_list(named)}, but column {quoted(column.name)} holds "
                f"{quoted_list(values)}.",
                option="inconclusive",
            )
        two_way = any(letters(name) in ("no", "false", "insufficient") for name in named)
        third = two_way and len(set(map(letters, others))) > 1
        slips = [
            v
            for v in others
            if decides[v] is None and (_is_slip(v, named) or (third and not paired([v], "")))
        ]
        if slips:
            raise column.refuse(
                slips,
                f"it is not clear whether {{value}} in column {quoted(column.name)} is inconclusive. Correct "
                f"it, or if it is, add it to {option('inconclusive')}",
                "inconclusive",
            )
        return found
    if None not in decides.values():
        return [value for value in values if not decides[value]]
    if (pair := paired(values, column.name)) and pair[1] in ("0", "false", "no", "n", "f"):
        return [value for value in values if canonical(value) == pair[1]]
    raise InputError(
        f"Column {quoted(column.name)} holds {quoted_list(values)}. Say which of these decide nothing with "
        f"{option('inconclusive', VALUE)}, or ignore the column with {option('sufficient', 'none')}",
        option="inconclusive",
    )


def _is_slip(value: str, named: list[str]) -> bool:
    """Whether it is a letter or so from a named answer; `Sufficient detail` is two from its opposite."""
    near = nearest(value, named)
    return near is not None and abs(len(near) - len(value)) < 2 and not any(map(str.isdigit, value))


def _decides(value: str) -> bool | None:
    size = strength(value)
    return _SUFFICES.get(letters(value)) if size is None else side_of(size) != 0


def _all_decide(values: list[str], named: list[str]) -> bool:
    """Whether it is credible that nobody gave the named answers, and they are not a slip."""
    if paired([*values, *named], ""):
        return True
    return all(map(_decides, values)) and all(_decides(name) is False for name in named)


def _without(column: Column, row: int) -> str:
    return option("where", f"{column.name}!={column.cell(row)}")
