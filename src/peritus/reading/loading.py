"""A file or data frame to a table of text cells, and on to a validated study."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from peritus.mentions import option
from peritus.options import with_options
from peritus.phrases import counted
from peritus.reading.described import carried_options, describes_itself
from peritus.reading.doubts import OF_ANY_TABLE, OF_CELLS, OF_STUDY, Draft, settle
from peritus.reading.formats.files import read_file
from peritus.reading.formats.frames import read_frame
from peritus.reading.formats.sheet import Request
from peritus.reading.meaning.comparisons import comparison_study, with_truths
from peritus.reading.meaning.estimates import estimation_study
from peritus.reading.meaning.kinds import is_estimation
from peritus.reading.meaning.roles import assign_roles
from peritus.reading.names import header_score
from peritus.reading.options import NONE, ROLES, FileOptions, split_values
from peritus.reading.spelling import fold, quoted
from peritus.reading.tables.filters import apply_filters, parse_filter
from peritus.reading.tables.identifiers import with_joint_name, with_one_spelling
from peritus.reading.tables.joining import check_join, item_columns, join_key, split_key_row
from peritus.reading.tables.layout import tabulate
from peritus.reading.tables.surveys import without_previews
from peritus.reading.tables.table import Table
from peritus.reading.tables.tidying import (
    without_copies,
    without_empty_trials,
    without_totals,
    without_unshown,
)
from peritus.reading.tables.wide import keyed_by_row, lengthen, lengthen_counts
from peritus.study import Study


@with_options(FileOptions)
def load(source: Any, options: FileOptions) -> Study:
    """Read a study from a file or a data frame.

    `source` is the path of a CSV, TSV, Excel, SPSS, Stata, R, Parquet or JSON file, or a pandas, polars or
    other data frame. Customary column names and conclusions are recognised; the options say the rest. Where
    an option's text is a list, a sequence will do: `examiner=["lab", "examiner"]`, `scale=(1, 12)`. `where`
    may be a mapping, and `key` a data frame.

    `study.reading` says how the file was read, what was left out and what remains in doubt. Where two
    readings are plausible and would give different results, `InputError` names the row or column and the
    option that settles it.
    """
    table, settled = _read(source, options)
    table, roles = assign_roles(table)
    table.prepare(roles)
    for tidy in (without_empty_trials, without_copies, without_unshown, without_totals):
        table = tidy(table, roles)
    table = with_one_spelling(table, roles)
    table = table.with_reading(**vars(settle(Draft(table, roles, settled), OF_CELLS)))
    if is_estimation(table, roles, settled):
        study: Study = estimation_study(table.noted(kind="estimation"), roles, settled)
    else:
        table = with_truths(table, roles, settled)
        study = comparison_study(table.noted(kind="comparison"), roles, settled)
    return replace(study, reading=settle(Draft(table, roles, settled, study), OF_STUDY))


def read_table(source: Any, **options: Any) -> Table:
    """Read any table as text cells, with no need of roles.

    It takes the options of `load`, and applies `sheet`, `wide`, `key` and `where`.
    """
    return _read(source, FileOptions.of(options))[0]


def examined(table: Table, roles: Mapping[str, str]) -> Table:
    """A table that is not a study, after the checks of who answered what. Its outcome is the `response`."""
    table = with_one_spelling(without_copies(table, roles), roles)
    draft = Draft(table, dict(roles), FileOptions.of(table.reading.options))
    return replace(table, reading=settle(draft, OF_ANY_TABLE))


def _read(source: Any, options: FileOptions) -> tuple[Table, FileOptions]:
    key_source, options = options.key, FileOptions.of(options.keywords()).resolved()
    names = [name for role in ROLES if (name := getattr(options, role))]
    names += [*split_values(options.factors), *split_values(options.covariates)]
    names += [part for name in names if "," in name for part in split_values(name)]
    names += [parse_filter(rule)[0] for rule in options.where]
    request = Request(
        "data frame", options.sheet, options.encoding, False, partial(header_score, declared=names)
    )
    table = _open(source, request)
    options = options.over(carried_options(table.cells, table.reading.source))
    table = without_previews(table.noted(**options.keywords()))
    table = with_joint_name(with_joint_name(table, "examiner"), "item")
    key_source = options.key if key_source is None else key_source
    key = None
    if key_source is not None:
        key = _open(key_source, replace(request, source="the key", sheet=None, is_key=True))
        key = with_joint_name(key.noted(item=options.item), "item")
    if options.wide:
        key = None if key is None else keyed_by_row(key)
        table = lengthen(table, options, key)
    elif options.count:
        table = lengthen_counts(table, options.count)
    if options.key_row and fold(options.key_row) != NONE:
        table, own_key = split_key_row(table, options.key_row)
        key = own_key if key is None and not table.guess("truth") else key
    if key is None:
        return apply_filters(table, options.where), options
    on = item_columns(table, key)
    table = check_join(apply_filters(join_key(table, key, *on), options.where), key, *on)
    paths = table.reading.paths + key.reading.paths
    return table.with_reading(paths=paths, key_sha256=key.reading.sha256), options


def _open(source: Any, request: Request) -> Table:
    paths = (Path(source).expanduser(),) if isinstance(source, str | PathLike) else ()
    if paths:
        request = replace(request, source=paths[0].name)
    sheet, digest = read_file(paths[0], request) if paths else read_frame(source, request)
    table = tabulate(sheet, request)
    # In a file that describes itself, an empty response is unanswered whatever else NA may mean.
    typed = sheet.header is not None and not describes_itself(table.cells)
    table = replace(table, typed=typed, encoding=sheet.encoding, hidden_rows=sheet.hidden_rows)
    marks = table.column("simulated") if table.lookup("simulated") else None
    simulated = marks is not None and len(marks.match(["true", "yes", "1"])) == len(marks.values)
    where = f", sheet {quoted(sheet.name)}" if sheet.name else ""
    note = f"Read as {sheet.format}{where}: {counted(len(table), 'row')}."
    if sheet.encoding not in (None, "UTF-8") and not request.encoding:
        note += f" The encoding is a guess: if names look wrong, give it with {option('encoding')}."
    return table.with_reading(sha256=digest, paths=paths, simulated=simulated).noted(note, sheet=sheet.name)
