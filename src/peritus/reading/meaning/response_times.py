"""How long each trial took. The column has no role, so it changes nothing else about how a file is read."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np

from peritus.arrays import Bools, Floats
from peritus.mentions import COLUMN, add, option
from peritus.phrases import counted, listed
from peritus.problems import InputError, refusal
from peritus.reading.meaning.roles import Roles
from peritus.reading.options import FileOptions
from peritus.reading.spelling import letters, quoted, quoted_list
from peritus.reading.tables.combinations import varies_within
from peritus.reading.tables.numbers import parse_numbers
from peritus.reading.tables.table import Table
from peritus.study import Doubt, Study

MILLISECONDS = {"ms": 1.0, "s": 1e3, "min": 6e4}
"""In each unit."""
_UNITS = {"ms": "ms|msecs?|millis|millisecs?|milliseconds?", "s": "s|secs?|seconds?", "min": "mins?|minutes?"}
_ANY_UNIT = "|".join(_UNITS.values())
_TIME = "rt|(response|resp|reaction|decision)time|(response)?latency"
_CUSTOMARY = (
    re.compile(rf"({_TIME})((in)?({_ANY_UNIT}))?|response(ms|msec)"),
    re.compile(r"rtdec(conf)?|(key)?resp(onse)?\d*rt"),
)
"""Names in their letters alone, the surest first."""
_LEAST_SPREAD = 1.1  # Clock times and dates hardly differ as a ratio.


def unit_in(header: str) -> str | None:
    """The unit that a header states: `RT_ms`, `time (seconds)`. `RTs` is a plural, and `rt_min` a minimum."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).lower())
    last = re.sub(rf"^({_TIME})(?=\w\w)", "", words[-1]) if words else ""
    if last == "min" and not re.search(r"(?i)[(\[]min[)\]]", header):
        return None
    return next((unit for unit, names in _UNITS.items() if re.fullmatch(names, last)), None)


def in_another_unit(medians: Floats) -> Bools:
    """Which of these median times are as far from the typical one as seconds are from milliseconds."""
    known = np.sort(medians[~np.isnan(medians)])
    return np.abs(np.log(medians / (known[len(known) // 2] if len(known) else 1))) > np.log(300)


def two_units(examiners: list[str]) -> Doubt:
    message = (
        f"The response times of {listed(examiners)} differ from the others' several hundredfold, as seconds "
        "do from milliseconds. If so, figures and rules on times are wrong until all are in one unit."
    )
    return Doubt("time_units", message, (), urgent=False)


def with_times(study: Study, table: Table, roles: Roles, options: FileOptions) -> Study:
    """The study with its response times. A column that was only recognised is never a cause for refusal."""
    table = table.with_reading(**vars(study.reading))
    of_trials = study.examiner is not None and study.count is None
    if (name := table.declared("response_time")) is not None:
        if not of_trials:
            raise refusal("response_time", "needs a row for each trial, with its examiner.")
        if name in roles.values():
            raise refusal("response_time", f"names column {quoted(name)}, which already has another meaning.")
        said = options.response_time if "response_time" in table.made else None
        return _timed(study, table, said or name, _times(table, name), options)
    if options.response_time or not of_trials or not (found := _recognised(table, roles)):
        return study
    with suppress(InputError):
        if len(found) == 1 and _are_durations(times := _times(table, found[0]), study):
            return _timed(study, table, found[0], times, options)
    why = "may each be the response time" if found[1:] else "does not plainly hold each trial's time"
    note = f"Not used: {quoted_list(found)}, which {why}. To use times, {add('response_time', COLUMN)}."
    return replace(study, reading=table.noted(note).reading)


def _timed(study: Study, table: Table, name: str, times: Floats, options: FileOptions) -> Study:
    unit = options.time_unit or unit_in(name)
    units = f", in {unit}." if unit else f", in a unit that {option('time_unit')} can name."
    untimed = int(np.count_nonzero(np.isnan(times) & study.answered))
    gaps = f" There is no time above 0 for {counted(untimed, 'answer')}." * bool(untimed)
    table = table.noted(f"Response times: {quoted(name)}{units}{gaps}", response_time=name, time_unit=unit)
    return replace(study, reading=table.reading, response_time=times, time_unit=unit or "")


def _recognised(table: Table, roles: Roles) -> list[str]:
    taken = {*roles.values(), *(name for join in table.joins.values() for name in join.columns)}
    free = [name for name in table.cells.columns if name not in taken and table.cells[name].count()]
    return named_as_times(free)


def named_as_times(headers: list[str]) -> list[str]:
    tiers = ([name for name in headers if names.fullmatch(letters(name))] for names in _CUSTOMARY)
    return next(filter(None, tiers), [])


def _times(table: Table, name: str) -> Floats:
    """Programs mark a trial that timed out with a word, 0 or −1, so those are unknown."""
    column = table.column(name)
    numbers = parse_numbers(column, table.missing_in(column))
    times = np.where(numbers.value > 0, numbers.value, np.nan)[column.codes]
    if np.count_nonzero(~np.isnan(times)) <= np.count_nonzero(column.rows_of(numbers.unreadable)):
        held = quoted_list(numbers.unreadable or column.values, 4)
        raise refusal(
            "response_time", f"needs plain numbers above 0, but column {quoted(name)} holds {held}."
        )
    return times


def _are_durations(times: Floats, study: Study) -> bool:
    """Not the time of day, and not one total for each person."""
    assert study.examiner is not None
    known = ~np.isnan(times)
    times, examiner = times[known], study.examiner.codes[known]
    return bool(times.max() > _LEAST_SPREAD * times.min() and varies_within(times, examiner).any())
