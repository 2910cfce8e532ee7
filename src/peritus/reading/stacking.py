"""Several files, sheets or frames as one table, with the further columns `file` and `sheet`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from peritus.mentions import add, option, tokens
from peritus.phrases import counted, listed
from peritus.problems import InputError
from peritus.reading.described import PREFIX, carried_options, is_option_column, is_usual
from peritus.reading.formats.sheet import Labels, Request
from peritus.reading.limits import check_shape
from peritus.reading.opening import GUESSED, Layer, Opened, Source, is_path, open_files, open_frames
from peritus.reading.options import FileOptions, split_values
from peritus.reading.paths import MAX_FILES, find_files, in_natural_order, is_several
from peritus.reading.rounds.sheets import sort_out
from peritus.reading.spelling import fold, quoted, quoted_list
from peritus.reading.tables.filters import failures, parse_filter
from peritus.reading.tables.table import Table
from peritus.study import Reading


def members_of(source: Any, request: Request) -> list[Any] | None:
    """The paths or frames to stack, or None if the source is one table. A list of records is one table."""
    if is_path(source):
        return [source] if request.names_several or is_several(Path(source).expanduser()) else None
    if isinstance(source, Iterator | set):
        source = list(source)
        return in_natural_order(map(Path, source)) if all(map(is_path, source)) else source
    is_list = isinstance(source, list | tuple) and not all(isinstance(e, dict | list | None) for e in source)
    return list(source) if is_list else None


def stack(
    members: Sequence[Any], request: Request, options: FileOptions, apart: Sequence[Path], *, of_rounds: bool
) -> tuple[Table, Table | None]:
    """The table, and the key if that stood among the rounds.

    Filters on `file` and `sheet` are applied here, so that what they leave out need not fit the rest.
    """
    if members and all(map(is_path, members)):
        paths = [Path(each).expanduser() for each in members]
        files, unread = find_files(paths, apart) if len(paths) > 1 or is_several(paths[0]) else (paths, {})
        name = paths[0].resolve().name if len(paths) == 1 else counted(len(files), "file")
        opened = open_files(files, replace(request, source=name))
        opened.unread |= unread
    elif any(map(is_path, members)) or not 0 < len(members) <= MAX_FILES:
        raise InputError(f"A list must hold either paths or data frames, from 1 to {MAX_FILES:,} of them.")
    else:
        files, name, opened = [], counted(len(members), "data frame"), open_frames(members, request)
    lines = sorted(f"{each.sha256}  {each.name}\n" for each in opened.digests)
    digest = sha256("".join(lines).encode(errors="replace")).hexdigest()
    key = sort_out(opened, options) if of_rounds else None
    digests = tuple(opened.digests) if files else ()
    index, sources = _index(opened, Reading(name, sha256=digest, paths=tuple(files), digests=digests))
    index, wanted = _filtered(index, sources, opened, options.where)
    layers = [_only(layer, wanted) for layer in opened.layers if not wanted.isdisjoint(layer.sources)]
    layers = _matched(_holding_trials(layers, opened, options), options.response)
    unread_notes = [f"Not read, being {why}: {listed(names)}." for why, names in opened.unread.items()]
    if not layers:
        raise InputError(" ".join([f"{name} has no rows of data.", *unread_notes]))
    table = _stacked(layers, index, sources)
    formats = list(dict.fromkeys(layer.sheet.format for layer in layers))
    guessed = not request.encoding and any(layer.sheet.encoding not in (None, "UTF-8") for layer in layers)
    read = [source for layer in layers for source in layer.sources]
    sizes = [counted(len({source.at for source in read}), "file" if files else "data frame")]
    sizes = [counted(len(read), "sheet")] * (len(table.stacked_by) > 1) + sizes
    note = (
        f"Stacked {' of '.join(sizes)}, read as {listed(formats)}: {counted(len(table), 'row')}. "
        f"Each row's source is under {' and '.join(map(quoted, table.stacked_by))}.{GUESSED * guessed}"
    )
    _check_clashes(table, options)
    return table.with_reading(notes=(note, *unread_notes, *table.reading.notes)), key


def _index(opened: Opened, reading: Reading) -> tuple[Table, list[Source]]:
    """A row for each source, with its file and sheet. A column that the files have keeps its name."""
    sources = [*(source for layer in opened.layers for source in layer.sources), *opened.failed]
    sources.sort(key=lambda source: source.at)
    own = {fold(name) for layer in opened.layers for name in layer.table.cells.columns}
    file, sheet = ("source " * (name in own) + name for name in ("file", "sheet"))
    if taken := own & {file, sheet}:
        raise InputError(f"{reading.source}: column {quoted_list(taken)} is needed for stacking. Rename it.")
    cells = pl.DataFrame({file: [source.file for source in sources]}, {file: pl.String})
    if any(source.sheet for source in sources):
        cells = cells.with_columns(pl.Series(sheet, [source.sheet for source in sources], pl.String))
    # An option may name a file with its ending or without.
    labels = {file: Labels({source.file: source.name for source in sources})}
    rows = np.arange(1, len(sources) + 1)
    return Table(cells, reading, rows, labels, stacked_by=tuple(cells.columns)), sources


def _filtered(
    index: Table, sources: list[Source], opened: Opened, rules: Sequence[str]
) -> tuple[Table, set[Source]]:
    sizes = {
        source: size
        for layer in opened.layers
        for source, size in zip(layer.sources, np.bincount(layer.source_of).tolist(), strict=True)
    }
    keep, rows = np.ones(len(index), bool), np.array([sizes.get(source, 0) for source in sources], int)
    for rule in (rule for rule in rules if len(index) and index.lookup(parse_filter(rule).column)):
        for reason, failing in failures(index, rule):
            index = index.without(int(rows[keep & failing].sum()), reason)
            keep &= ~failing
        if not keep.any():
            raise InputError(
                f"No row of {index.reading.source} passes {option('where', rule)}.", option="where"
            )
    wanted = {source for source, is_kept in zip(sources, keep, strict=True) if is_kept}
    for source, error in opened.failed.items():
        if source in wanted:
            failed = [sources.index(each) for each in (source, *opened.failed)]
            advice = f"\nIf it holds no trials, {index.way_to_leave_out(failed)}" * (len(wanted) > 1)
            raise InputError(tokens(error.message) + advice, option=error.option)
    return index, wanted


def _only(layer: Layer, wanted: set[Source]) -> Layer:
    kept = np.array([source in wanted for source in layer.sources])
    rows, sources = kept[layer.source_of], [source for source in layer.sources if source in wanted]
    return Layer(
        layer.table.keep(rows, None), sources, (kept.cumsum() - 1)[layer.source_of[rows]], layer.sheet
    )


def _holding_trials(layers: list[Layer], opened: Opened, options: FileOptions) -> list[Layer]:
    """Without a cover sheet or a list of items.

    It is narrower than the largest table, and either shares no column with it, or lacks its examiners and
    has no responses.
    """
    if not layers:
        return layers
    largest = max(layers, key=lambda layer: layer.table.cells.width * len(layer.table)).table
    people, kept = largest.noted(examiner=options.examiner).guess("examiner"), []
    for layer in layers:
        table = layer.table
        named = [*split_values(options.response), *split_values(options.count)]
        answered = table.candidates("response") or any(map(table.lookup, named)) or options.wide
        nobody = people and not (table.lookup(people) or table.candidates("examiner") or answered)
        if table.cells.width < largest.cells.width and (
            nobody
            or not (any(map(table.lookup, largest.cells.columns[:100])) or table.candidates("response"))
        ):
            opened.unread.setdefault("without the trials' columns", []).extend(map(str, layer.sources))
        else:
            kept.append(layer)
    return kept


def _bare(name: str) -> str:
    return re.sub(r"(?<=\D)[ _]|[ _](?=\D)", "", fold(name))


def _matched(layers: list[Layer], response: str | None) -> list[Layer]:
    """With one name for each column, whatever its letter case and spacing in each source.

    The responses may have several names, if the option lists them. So may a column that bears the name of
    its sheet, as `NLRating` in sheet NL and `LLRating` in sheet LL do.
    """
    names = dict.fromkeys(map(_bare, split_values(response)), response or "")
    unprefixed = [_without_own_name(layer) for layer in layers]
    shared = Counter(_bare(rest) for each in unprefixed for rest in set(each.values()))
    matched = []
    for layer, rests in zip(layers, unprefixed, strict=True):
        table, new = layer.table, {}
        for name in table.cells.columns:
            common = name in rests and shared[_bare(rests[name])] == len(layers) > 1
            if common and _bare(name) in names:
                names.setdefault(_bare(rests[name]), names[_bare(name)])
            new[name] = rests[name] if common else name
        matched.append((layer, new))
    layers = []
    for layer, new in matched:
        new = {old: names.setdefault(_bare(name), name) for old, name in new.items()}
        uses, table = Counter(new.values()), layer.table
        new = {old: name if uses[name] == 1 else old for old, name in new.items()}
        labels = {new[old]: each for old, each in table.labels.items()}
        notes = [
            f"Column {quoted(old)} of {layer.sources[0]} is taken as {quoted(name)}."
            for old, name in new.items()
            if _bare(old) != _bare(name) and len(matched) <= 8
        ]
        table = replace(table, cells=table.cells.rename(new), labels=labels).noted(*notes)
        layers.append(layer._replace(table=table))
    return layers


def _without_own_name(layer: Layer) -> dict[str, str]:
    own = re.escape(layer.sources[0].sheet or layer.sources[0].file)
    rests = {
        name: re.sub(rf"(?i)^{own}[ _.-]*|[ _.-]*{own}$", "", name) for name in layer.table.cells.columns
    }
    return {name: rest for name, rest in rests.items() if rest != name and len(rest) > 2}


def _stacked(layers: list[Layer], index: Table, sources: list[Source]) -> Table:
    tables = [layer.table for layer in layers]
    names = list(dict.fromkeys(name for table in tables for name in table.cells.columns))
    check_shape(sum(map(len, tables)), len(names), index.reading.source)
    place = {source: at for at, source in enumerate(sources)}
    places = [np.array([place[source] for source in layer.sources], np.int32) for layer in layers]
    source_of = np.concatenate([at[layer.source_of] for at, layer in zip(places, layers, strict=True)])
    lacking: dict[str, list[int]] = {}
    for table, at in zip(tables, places, strict=True):
        for name in set(names).difference(table.cells.columns):
            lacking.setdefault(name, []).extend(at.tolist())
        for reason, rows in table.reading.left_out.items():
            index = index.without(rows, reason)
    order = np.argsort(source_of, kind="stable")
    cells = pl.concat([table.cells for table in tables], how="diagonal", rechunk=True)
    labels = {
        name: Labels.merged({f"{t.reading.source}": t.labels[name] for t in tables if name in t.labels}, name)
        for name in names
    }
    return replace(
        index.noted(*(note for table in tables for note in table.reading.notes)).with_reading(
            sources=tuple(map(str, sources)),
            semicolons=tuple(
                place[s] for layer in layers if layer.sheet.separator == ";" for s in layer.sources
            ),
        ),
        cells=cells[order].hstack(index.cells[source_of[order]]),
        rows=np.concatenate([table.rows for table in tables])[order],
        source_of=source_of[order],
        labels=labels | dict(index.labels),
        lacking={name: lacking[name] for name in names if name in lacking},
        questions={name: text for table in tables for name, text in table.questions.items()},
        typed=all(table.typed for table in tables),
        encoding=next((table.encoding for table in tables if table.encoding not in (None, "UTF-8")), None),
        hidden_rows=sum(table.hidden_rows for table in tables),
    )


def without_partial_options(table: Table, options: FileOptions) -> Table:
    """An option that only some of the sources carry says nothing of the others, so it has to be given."""
    partial = [name for name in table.lacking if is_option_column(name)]
    carried = carried_options(table.cells[partial], table.reading.source).keywords() if partial else {}
    given = options.keywords()
    if needed := {name: v for name, v in carried.items() if name not in given and not is_usual(name, v)}:
        assert table.source_of is not None
        first = next(iter(needed))
        lacking = table.lacking[table.find(PREFIX + first)]
        having = np.setdiff1d(table.source_of, lacking).tolist()
        odd, names = min(having, list(lacking), key=len), table.reading.sources
        raise InputError(
            f"{names[having[0]]} carries its own {listed(list(needed))}, and {names[lacking[0]]} does not. "
            f"If all are read alike, give {' and '.join(option(*each) for each in needed.items())}; or to "
            f"read {names[odd[0]]} apart, {table.way_to_leave_out(odd)}",
            option=first,
        )
    return replace(table, cells=table.cells.drop(partial))


def _check_clashes(table: Table, options: FileOptions) -> None:
    """Where the files have a `file` of their own, it is mostly a stimulus, and no name for a person."""
    for ours in (name for name in table.stacked_by if name.startswith("source ")):
        own = table.find(ours.removeprefix("source "))
        by_source = table.cells.select(pl.struct(ours, own).n_unique(), pl.col(own).n_unique())
        recurs = by_source[ours].item() > max(by_source[own].item(), table.cells[ours].n_unique())
        if (
            recurs
            and fold(options.examiner or "") == fold(own)
            and "rows" not in split_values(options.confirm)
        ):
            raise InputError(
                f"{table.reading.source} has a column {quoted(own)} of its own. For the place that each row "
                f"came from, {add('examiner', ours)}; if that column is meant, {add('confirm', 'rows')}",
                option="examiner",
            )
