"""A file or data frame to a table of text cells, and on to a validated study."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from peritus.mentions import add, option, tokens
from peritus.options import with_options
from peritus.problems import InputError
from peritus.reading.algorithms import with_algorithms
from peritus.reading.described import PREFIX, WHEN, carried_options, check_settled
from peritus.reading.doubts import OF_ANY_TABLE, OF_CELLS, OF_STUDY, Draft, settle
from peritus.reading.doubts.copies import without_copies
from peritus.reading.exclusions import without_excluded
from peritus.reading.formats.sheet import Request
from peritus.reading.meaning.comparisons import comparison_study
from peritus.reading.meaning.estimates import estimation_study
from peritus.reading.meaning.kinds import is_estimation
from peritus.reading.meaning.response_times import with_times
from peritus.reading.meaning.roles import Roles, assign_roles, lacking_role
from peritus.reading.meaning.truths import with_truths
from peritus.reading.names import header_score
from peritus.reading.opening import is_path, open_one
from peritus.reading.options import JOINED, NONE, FileOptions
from peritus.reading.paths import is_several
from peritus.reading.rounds.columns import find_rounds, with_rounds_named
from peritus.reading.rounds.grids import examiners_columns, items_are_rows, without_absent
from peritus.reading.rounds.order import round_column
from peritus.reading.rounds.undeclared import with_rounds
from peritus.reading.rounds.unlike import made_alike
from peritus.reading.spelling import fold, quoted, quoted_list
from peritus.reading.stacking import members_of, stack, without_partial_options
from peritus.reading.tables.counts import lengthen_counts
from peritus.reading.tables.earlier import with_earlier_readings
from peritus.reading.tables.exported import with_corrections_noted, with_discarded_noted, without_unstarted
from peritus.reading.tables.filters import apply_filters, parse_filter
from peritus.reading.tables.identifiers import with_joint_name, with_one_spelling
from peritus.reading.tables.joining import check_join, join, joining, split_key_row
from peritus.reading.tables.surveys import without_previews
from peritus.reading.tables.table import Table
from peritus.reading.tables.tidying import (
    without_empty_trials,
    without_totals,
    without_unshown,
)
from peritus.reading.tables.wide import by_examiner, keyed_by_row, lengthen, matching_columns
from peritus.study import Study

_WORKBOOK = re.compile(r"(?i)\.(xls[xmb]?|ods)$")


@with_options(FileOptions)
def load(source: Any, options: FileOptions) -> Study:
    """Read a study from files or data frames.

    `source` is the path of a CSV, TSV, Excel, SPSS, Stata, R, Parquet or JSON file, or a pandas, polars or
    other data frame. A folder, a pattern such as "data/*.csv", or a list of paths or of frames is stacked,
    with the further columns `file` and `sheet`, which any option may name.

    Customary column names and conclusions are recognised; the options say the rest. Where an option's text
    is a list, a sequence will do: `examiner=["lab", "examiner"]`, `scale=(1, 12)`. `where` may be a list of
    rules or a mapping, and `key`, `background` and `algorithm` may be data frames.

    `study.reading` says how the file was read, what was left out and what remains in doubt. Where two
    readings are plausible and would give different results, `InputError` names the row or column and the
    option that settles it.
    """
    return _loaded(source, options, of_rounds=False)


def load_rounds(source: Any, **options: Any) -> Study:
    """As `load`, for a command that is about rounds: they are looked for, if no option names them."""
    return with_rounds(_loaded(source, FileOptions.of(options), of_rounds=True))


def _loaded(source: Any, options: FileOptions, *, of_rounds: bool) -> Study:
    table, settled, scores = _read(source, options, as_study=True, of_rounds=of_rounds)
    table, study = _studied(table, settled)
    return with_algorithms(study, table, scores, settled)


def _studied(table: Table, settled: FileOptions) -> tuple[Table, Study]:
    """The study, and the table that has a row for each of its trials."""
    table, roles = assign_roles(table)
    table.prepare(roles)
    table = with_corrections_noted(with_discarded_noted(without_unstarted(table, roles)))
    for tidy in (without_absent, without_empty_trials, without_copies, without_unshown, without_totals):
        table = tidy(table, roles)
    table = with_one_spelling(table, roles)
    table = table.with_reading(**vars(settle(Draft(table, roles, settled), OF_CELLS)))
    if is_estimation(table, roles, settled):
        table = table.noted(kind="estimation")
        study_of: Callable[..., Study] = estimation_study
    else:
        table, study_of = with_truths(table, roles, settled).noted(kind="comparison"), comparison_study
    try:
        return _with_study(table, roles, settled, study_of)
    except InputError as error:
        if table.reading.no_truth and "truth" not in roles and not settled.truth:
            # More often the truth was overlooked than the file is casework, so that is asked first.
            then = (
                f"If it is casework, which has no truth, {add('truth', NONE)}, and then: "
                f"{tokens(error.message)}"
            )
            raise InputError(f"{lacking_role(table, 'truth')} {then}", option="truth") from None
        raise


def _with_study(
    table: Table, roles: Roles, settled: FileOptions, study_of: Callable[..., Study]
) -> tuple[Table, Study]:
    study = with_times(study_of(table, roles, settled), table, roles, settled)
    if settled.exclude:
        # Read again, so that every count and doubt is about those who remain.
        table = without_excluded(table, study, settled.exclude)
        study = with_times(study_of(table, roles, settled), table, roles, settled)
    return table, replace(study, reading=settle(Draft(table, roles, settled, study), OF_STUDY))


def read_table(source: Any, of_rounds: bool = False, /, **options: Any) -> Table:
    """Read any table as text cells, with no need of roles.

    It takes the options of `load`, and applies `sheet`, `wide`, `key`, `background` and `where`. With
    `exclude` the table must be a study's, since that is what the rules test. `of_rounds` is for what
    `load_rounds` would read.
    """
    table, settled, _ = _read(source, FileOptions.of(options), of_rounds=of_rounds)
    if not settled.exclude:
        return table
    try:
        table, study = _studied(table, settled)
    except InputError as error:
        message = f"With {option('exclude')}, the table is read as a study. {tokens(error.message)}"
        raise InputError(message, option=error.option) from None
    return replace(table, reading=study.reading)


def examined(table: Table, roles: Mapping[str, str]) -> Table:
    """A table that is not a study, after the checks of who answered what. Its outcome is the `response`."""
    table = with_one_spelling(without_copies(table, roles), roles)
    draft = Draft(table, dict(roles), FileOptions.of(table.reading.options))
    return replace(table, reading=settle(draft, OF_ANY_TABLE))


def _read(
    source: Any, given: FileOptions, *, as_study: bool = False, of_rounds: bool = False
) -> tuple[Table, FileOptions, Table | None]:
    """The table, the options as they were settled, and any table of algorithms' scores."""
    options = FileOptions.of(given.keywords()).resolved()
    seconds = {name: getattr(options if getattr(given, name) is None else given, name) for name in JOINED}
    of_rounds = fold(options.round) != NONE if options.round else of_rounds
    if of_rounds and options.sheet is None and _has_sheets(source):
        options = options.model_copy(update={"sheet": "*"})
    names = [*options.columns(), *(parse_filter(rule).column for rule in options.where)]
    request = Request(
        "data frame", options.sheet, options.encoding, None, partial(header_score, declared=names)
    )
    if (members := members_of(source, request)) is None:
        table, own_key = open_one(source, request), None
    else:
        apart = [each.expanduser() for each in (*seconds.values(), given.config) if isinstance(each, Path)]
        table, own_key = stack(members, request, options, apart, of_rounds=of_rounds)
        table = made_alike(table, options, load) if of_rounds or WHEN in table.cells else table
        table = without_partial_options(table, options)
    check_settled(table.cells)
    table = with_earlier_readings(table)
    marks = table.column("simulated") if table.lookup("simulated") else None
    simulated = marks is not None and len(marks.match(["true", "yes", "1"])) == len(marks.values)
    options = options.over(carried_options(table.cells, table.reading.source)).resolved()
    table = without_previews(table.with_reading(simulated=simulated).noted(**options.keywords()))
    table = with_joint_name(with_joint_name(table, "examiner"), "item")
    if of_rounds and not options.round:
        table = table.noted(round=find_rounds(table))
    table = with_joint_name(table, "round")
    others = {} if own_key is None else {"key": _named_alike(own_key, table, "key")}
    for name, second in ((name, second) for name, second in seconds.items() if second is not None):
        sheet = getattr(options, f"{name}_sheet")
        other = open_one(second, replace(request, source=f"the {name}", sheet=sheet, joined=name))
        if sheet := other.reading.options.get("sheet"):
            note = f"The {name} is read from sheet {quoted(sheet)} of {other.reading.source}."
            table = table.noted(note, **{f"{name}_sheet": sheet})
        others[name] = _named_alike(other, table, name)
        paths = table.reading.paths + other.reading.paths
        digests = (*table.reading.digests, *(replace(each, role=name) for each in other.reading.digests))
        table = table.with_reading(paths=paths, digests=digests, **{f"{name}_sha256": other.reading.sha256})
    scores = others.pop("algorithm", None)
    if of_rounds and items_are_rows(table, others.get("key")) and not options.wide:
        table, people = examiners_columns(table, options)
        table = by_examiner(table, dict.fromkeys(people, ""), options) if people else table
    if options.wide and of_rounds and "key" in others and items_are_rows(table, others["key"]):
        table = by_examiner(table, matching_columns(table, options.wide, "wide", set()), options)
    elif options.wide:
        others |= {"key": keyed_by_row(others["key"])} if "key" in others else {}
        table = lengthen(table, options, others.get("key"))
    elif table.origin is None and (options.count or as_study):
        table = lengthen_counts(table, options, has_key="key" in others)
    if options.key_row and fold(options.key_row) != NONE:
        table, own_key = split_key_row(table, options.key_row)
        others = others if table.guess("truth") else {"key": own_key} | others
    table = _joined_and_filtered(table, others, options)
    table.check_complete(filter(None, map(table.lookup, options.columns())))
    return table.noted(_lacking_note(table)), options, scores


def _has_sheets(source: Any) -> bool:
    """Whether it may name a workbook."""
    paths = source if isinstance(source, list | tuple) else [source]
    return any(
        is_path(each) and (is_several(Path(each).expanduser()) or _WORKBOOK.search(str(each)))
        for each in paths
    )


def _named_alike(other: Table, table: Table, name: str) -> Table:
    """A second table, with the columns by which the trials name their rounds, items or examiners."""
    role, rounds = JOINED[name], round_column(table)
    if rounds and role == "item":
        other = with_rounds_named(other, table, rounds)
    return with_joint_name(other.noted(**{role: table.reading.options.get(role)}), role)


def _joined_and_filtered(table: Table, others: Mapping[str, Table], options: FileOptions) -> Table:
    """The background is checked before it filters, or an examiner whom it lacks would go unseen."""
    # Those on the file and sheet were applied in stacking.
    rules = {rule: parse_filter(rule).column for rule in options.where}
    rules = {rule: name for rule, name in rules.items() if table.lookup(name) not in table.stacked_by}
    used, joins = [*options.columns(), *rules.values()], {}
    for name, other in others.items():
        joins[name] = joining(table, other, name)
        table = join(table, joins[name], used)
    late = [rule for rule, name in rules.items() if table.lookup(name) in table.joined("background").columns]
    table = apply_filters(table, [rule for rule in rules if rule not in late])
    if "background" in joins:
        table = check_join(table, joins["background"], [*used, table.guess("group") or ""])
        table = apply_filters(table, late)
    return check_join(table, joins["key"]) if "key" in joins else table


def _lacking_note(table: Table) -> str | None:
    names = [name for name in table.lacking if table.lookup(name) and not name.startswith(PREFIX)]
    if not names:
        return None
    source = table.reading.sources[table.lacking[names[0]][0]]
    return (
        f"Only some of the tables have {quoted_list(names)}, which is left empty in the others, such as "
        f"{source}."
    )
