"""A file or data frame to a table of text cells, and on to a validated study."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from peritus.phrases import counted
from peritus.reading.described import PREFIX, carried_options
from peritus.reading.formats.files import read_file, read_frame
from peritus.reading.formats.sheet import Request
from peritus.reading.meaning.comparisons import comparison_study
from peritus.reading.meaning.estimates import estimation_study
from peritus.reading.meaning.kinds import is_estimation
from peritus.reading.meaning.roles import assign_roles
from peritus.reading.meaning.trials import without_empty_trials
from peritus.reading.options import ROLES, FileOptions, split_values
from peritus.reading.spelling import fold, quoted
from peritus.reading.tables.filters import apply_filters, parse_filter, without_previews
from peritus.reading.tables.joining import check_join, item_columns, join_key
from peritus.reading.tables.layout import tabulate
from peritus.reading.tables.table import Table
from peritus.reading.tables.wide import keyed_by_row, lengthen, lengthen_counts
from peritus.study import Study


def load(source: Any, **options: Any) -> Study:
    """Read a study from a file or a data frame.

    `source` is the path of a CSV, TSV, Excel, SPSS, Stata, R, Parquet or JSON file, or a pandas, polars or
    other data frame. Customary column names and conclusions are recognised; the options say the rest:

    - `examiner`, `item`, `truth`, `response`, `group`, `condition`, `confidence`, `sufficient`, `count`: the
      column with that role.
    - `same`: the truth value that means same source.
    - `scale`: the responses from surest different to surest same, as `(1, 12)` or `["A", "B", "C"]`; for
      estimates, `(0, 100)` or `(0, 1)`.
    - `inconclusive`, `no_value`, `missing`: responses that decide nothing, that judge the evidence
      unsuitable, and that stand for no answer.
    - `where`: rows to keep, as `"phase=test"`, `["phase=test", "set!=A,B"]` or `{"phase": "test"}`.
    - `key`: a file or data frame with the truth, joined on item.
    - `sheet`, `wide`, `kind`: the sheet; a pattern for the columns that are items, where each row is a
      person; `"comparison"` or `"estimation"`.
    - `config`: a TOML file of these options.

    `study.reading` says how the file was read and what was left out. A doubt that could change a conclusion
    raises `InputError`, which names the row or column and the option that settles it.
    """
    table, settled = _read(source, options)
    table, roles = assign_roles(table)
    table = without_empty_trials(table, roles)
    table.prepare(set(roles.values()))
    if is_estimation(table, roles, settled):
        return estimation_study(table.noted(kind="estimation"), roles, settled)
    return comparison_study(table.noted(kind="comparison"), roles, settled)


def read_table(source: Any, **options: Any) -> Table:
    """Read any table as text cells, with no need of roles.

    It takes the options of `load`, and applies `sheet`, `wide`, `key` and `where`.
    """
    return _read(source, options)[0]


def _read(source: Any, keywords: dict[str, Any]) -> tuple[Table, FileOptions]:
    key_source = None if isinstance(keywords.get("key"), str | PathLike) else keywords.pop("key", None)
    options = FileOptions.of(keywords).resolved()
    names = [name for role in ROLES if (name := getattr(options, role))]
    names += split_values(options.count) if "," in (options.count or "") else []
    names += [parse_filter(rule)[0] for rule in options.where]
    table = _open(source, Request("data frame", options.sheet, names))
    options = options.over(carried_options(table.cells, table.reading.source))
    table = without_previews(table.noted(**options.keywords()))
    key_source = options.key if key_source is None else key_source
    key = None if key_source is None else _open(key_source, Request("the key", None, names, True))
    if options.wide:
        key = None if key is None else keyed_by_row(key)
        table = lengthen(table, options, key)
    elif options.count:
        table = lengthen_counts(table, options.count)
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
    described = any(fold(name).startswith(PREFIX) for name in table.cells.columns)
    table = replace(table, typed=sheet.header is not None and not described)
    marks = table.column("simulated") if table.lookup("simulated") else None
    simulated = marks is not None and len(marks.match(["true", "yes", "1"])) == len(marks.values)
    where = f", sheet {quoted(sheet.name)}" if sheet.name else ""
    note = f"Read as {sheet.format}{where}: {counted(len(table), 'row')}."
    return table.with_reading(sha256=digest, paths=paths, simulated=simulated).noted(note, sheet=sheet.name)
