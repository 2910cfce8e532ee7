"""JSON, as records, columns, rows or lines."""

import json
from dataclasses import replace
from typing import Any

import polars as pl

from peritus.problems import InputError
from peritus.reading.formats.sheet import Request, Sheet, from_columns, objects_as_text, trimmed
from peritus.reading.limits import MAX_JSON_BYTES, check_bytes, check_shape
from peritus.reading.spelling import quoted

Record = dict[str, Any]


def read_json(data: bytes, request: Request) -> list[Sheet]:
    check_bytes(len(data), request.source, MAX_JSON_BYTES)
    try:
        documents = _documents(data.decode(errors="replace"), request.source)
        return from_python(documents[0] if len(documents) == 1 else documents, request, "JSON")
    except RecursionError:
        raise InputError(f"{request.source} is nested too deeply to be a table.") from None


def _documents(text: str, source: str) -> list[Any]:
    """One JSON value, or one to a line."""

    def record(pairs: list[tuple[str, Any]]) -> Record:
        if len(fields := dict(pairs)) < len(pairs):
            names = [name for name, _ in pairs]
            twice = next(name for name, other in zip(names, [*fields, None], strict=False) if name != other)
            raise InputError(f"{source}: an object has the key {quoted(twice)} twice. Remove one.")
        return fields

    decoder = json.JSONDecoder(object_pairs_hook=record, parse_int=str)
    documents: list[Any] = []
    at = 0
    while True:
        while text[at : at + 1].isspace():
            at += 1
        if at == len(text):
            return documents
        try:
            document, at = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{source} line {error.lineno}, character {error.colno}: this is not valid JSON "
                f"({error.msg})."
            ) from None
        documents.append(document)


def from_python(value: Any, request: Request, format: str) -> list[Sheet]:
    """A sheet from lists and dictionaries, in any of the layouts that data frames are saved in."""
    if isinstance(value, dict):
        return _from_object(value, request, format)
    if _is_list_of(value, dict):
        records = [flat for record in value if record for flat in _flatten(record)]
        names = list(dict.fromkeys(name for record in records for name in record))
        check_shape(len(records), len(names), request.source)
        columns = ((name, objects_as_text(record.get(name) for record in records)) for name in names)
        return [from_columns(columns, format)]
    if _is_list_of(value, list):
        rows = [row or [] for row in value]
        width = max(map(len, rows))
        check_shape(len(rows), width, request.source)
        grid = {
            str(at): objects_as_text(row[at] if at < len(row) else None for row in rows)
            for at in range(width)
        }
        return [Sheet(trimmed(pl.LazyFrame(grid)), format)]
    raise InputError(
        f"{request.source} holds no table: expected a list of records, or a list for each column."
    )


def _from_object(value: Record, request: Request, format: str) -> list[Sheet]:
    if isinstance(value.get("columns"), list) and _is_list_of(value.get("data"), list):
        return from_python([value["columns"], *value["data"]], request, format)
    tables = [name for name, inner in value.items() if _is_list_of(inner, dict) or _is_list_of(inner, list)]
    if tables:
        sheets = {name: from_python(value[name], request, format)[0] for name in tables}
        names = request.chosen(tables, lambda name: [sheets[name].header or sheets[name].cells.row(0)])
        return [replace(sheets[name], name=request.name_for(name, tables)) for name in names]
    if value and all(isinstance(inner, list) for inner in value.values()):
        if len({len(inner) for inner in value.values()}) > 1:
            short, *_, long = sorted(value, key=lambda name: len(value[name]))
            raise InputError(
                f"{request.source}: column {quoted(short)} has fewer values than {quoted(long)}."
            )
        return [from_columns(((name, objects_as_text(inner)) for name, inner in value.items()), format)]
    if value and all(isinstance(inner, dict) for inner in value.values()):
        if all(str(name).isdecimal() for name in value):
            return from_python(list(value.values()), request, format)
        rows = list(dict.fromkeys(row for inner in value.values() for row in inner))
        check_shape(len(rows), len(value), request.source)
        if all(str(row).isdecimal() for row in rows):
            value = {name: [inner.get(row) for row in rows] for name, inner in value.items()}
            return _from_object(value, request, format)
    wrapped = [inner for inner in value.values() if isinstance(inner, dict)]
    if len(wrapped) == 1 and any(isinstance(inner, list | dict) for inner in wrapped[0].values()):
        return _from_object(wrapped[0], request, format)
    return from_python([value], request, format)


def _is_list_of(value: Any, kind: type) -> bool:
    return isinstance(value, list) and any(value) and all(isinstance(each, kind | None) for each in value)


def _flatten(record: Record) -> list[Record]:
    """`{"a": {"b": 1}}` has the column `a.b`. A person who holds one list of trials gives a row for each."""
    if not any(isinstance(value, dict | list) for value in record.values()):
        return [record]
    flat: Record = {}
    for name, value in record.items():
        inner = _flatten(value) if isinstance(value, dict) else []
        flat |= (
            {f"{name}.{key}": each for key, each in inner[0].items()} if len(inner) == 1 else {name: value}
        )
    lists = [name for name, value in flat.items() if _is_list_of(value, dict)]
    if len(lists) != 1:
        return [flat]
    trials = [row for trial in flat.pop(lists[0]) if trial for row in _flatten(trial)]
    return [flat | {f"{lists[0]}.{k}" if k in flat else k: v for k, v in row.items()} for row in trials]
