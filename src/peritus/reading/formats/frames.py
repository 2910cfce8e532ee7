"""Data frames, and Parquet files."""

import hashlib
from collections.abc import Mapping
from typing import Any

import polars as pl

from peritus.problems import InputError
from peritus.reading.formats.records import from_python
from peritus.reading.formats.sheet import Request, Sheet, from_columns, objects_as_text
from peritus.reading.limits import check_shape

FRAME = "a data frame"


def read_frame(frame: Any, request: Request) -> tuple[list[Sheet], str]:
    """The one sheet, and the SHA-256 of its text."""
    if isinstance(frame, Mapping):
        sheet = from_python({name: _listed(values) for name, values in frame.items()}, request, FRAME)[0]
    elif isinstance(frame, list):
        sheet = from_python(frame, request, FRAME)[0]
    else:
        sheet = from_columns(_frame_columns(frame, request.source), FRAME)
    digest = hashlib.sha256(repr(sheet.header).encode())
    for part in sheet.cells.iter_slices(100_000):
        digest.update(part.write_csv(include_header=False).encode())
    return [sheet], digest.hexdigest()


def _listed(values: Any) -> Any:
    return list(values) if hasattr(values, "__len__") and not isinstance(values, str | dict) else values


def _frame_columns(native: Any, source: str) -> list[tuple[str, pl.Series]]:
    if isinstance(native, pl.DataFrame | pl.LazyFrame):
        table = native.lazy().collect()
        check_shape(*table.shape, source)
        return [(values.name, values) for values in table]
    import narwhals as nw

    if nw.dependencies.is_pandas_like_dataframe(native):
        named = [name for name in native.index.names if name is not None and name not in native.columns]
        native = (native.reset_index(named) if named else native).rename(columns=str)
    try:
        frame = nw.from_native(native)
    except TypeError:
        raise InputError(f"Expected a file's path or a data frame, not {type(native).__name__}.") from None
    except nw.exceptions.DuplicateError:
        raise InputError("The data frame has two columns of the same name. Rename one.") from None
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    check_shape(len(frame), len(frame.columns), source)
    columns = []
    for values in frame.iter_columns():
        # Column by column, because turning a whole pandas frame into polars needs pyarrow.
        plain = values.to_numpy() if values.dtype.is_numeric() else None
        if plain is not None and plain.dtype.kind in "iuf":
            columns.append((values.name, pl.Series(plain)))
        else:
            pairs = zip(values.to_list(), values.is_null().to_list(), strict=True)
            columns.append((values.name, objects_as_text(None if null else value for value, null in pairs)))
    return columns


def read_parquet(data: bytes, request: Request) -> Sheet:
    scan = pl.scan_parquet(data)
    check_shape(scan.select(pl.len()).collect().item(), len(scan.collect_schema()), request.source)
    return from_columns(_frame_columns(scan, request.source), "a Parquet file")
