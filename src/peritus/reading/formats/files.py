"""Any file or data frame to a sheet of text cells. Each format's library is imported when it is needed."""

import hashlib
import io
import re
import warnings
from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import polars as pl

from peritus.problems import InputError
from peritus.reading.formats.delimited import as_utf8, read_delimited
from peritus.reading.formats.records import from_python, read_json
from peritus.reading.formats.sheet import Request, Sheet, as_text, from_columns, objects_as_text, trimmed
from peritus.reading.limits import check_bytes, check_shape
from peritus.reading.names import header_score
from peritus.reading.spelling import spell
from peritus.reading.tables.layout import best_score

FRAME = "a data frame"
R_DATA = "an R data file"
COMPRESSIONS = {rb"\x1f\x8b": "gzip", rb"BZh\d1AY": "bz2", rb"\xfd7zXZ": "lzma"}


def read_file(path: Path, request: Request) -> tuple[Sheet, str]:
    """The sheet, and the SHA-256 of the file."""
    try:
        check_bytes(path.stat().st_size, request.source)
        data = path.read_bytes()
    except OSError as error:
        cause = "it is a folder" if path.is_dir() else error.strerror
        raise InputError(f"Cannot open {path}: {cause}.", option="key" if request.is_key else None) from None
    digest = hashlib.sha256(data).hexdigest()
    data = _guarded("a compressed file", _unpacked, data, request)
    if not data or data.isspace():
        raise InputError(f"{request.source} is empty.")
    suffixes = {suffix.lower() for suffix in path.suffixes}
    for format, starts, reader in READERS:
        if re.match(starts, data):
            return _guarded(format, reader, data, request), digest
    text, encoding = as_utf8(data, request.source)
    if suffixes & {".json", ".jsonl", ".ndjson"} or re.match(rb'\s*(\[\s*[\[{]|\{\s*")', text):
        return read_json(text, request), digest
    if re.match(rb"\s*<(!doctype|html|\?xml)", text, re.IGNORECASE):
        raise InputError(
            f"{request.source} is a web page or XML, not a table. Save the table as CSV or xlsx."
        )
    return read_delimited(text, encoding, request.source), digest


def read_frame(frame: Any, request: Request) -> tuple[Sheet, str]:
    """The sheet, and the SHA-256 of its text."""
    if isinstance(frame, Mapping):
        sheet = from_python({name: _listed(values) for name, values in frame.items()}, request, FRAME)
    elif isinstance(frame, list):
        sheet = from_python(frame, request, FRAME)
    else:
        sheet = from_columns(_frame_columns(frame, request.source), FRAME)
    digest = hashlib.sha256(repr(sheet.header).encode())
    for part in sheet.cells.iter_slices(100_000):
        digest.update(part.write_csv(include_header=False).encode())
    return sheet, digest.hexdigest()


def _listed(values: Any) -> Any:
    return list(values) if hasattr(values, "__len__") and not isinstance(values, str | dict) else values


def _guarded(format: str, reader: Callable[[bytes, Request], Any], data: bytes, request: Request) -> Any:
    """Libraries report a damaged file with errors of every kind."""
    try:
        return reader(data, request)
    except InputError:
        raise
    except (Exception, pl.exceptions.PanicException) as error:
        cause = str(error).partition("\n")[0][:200] or type(error).__name__
        raise InputError(
            f"{request.source} begins like {format} but cannot be read as one ({cause}). "
            "It may be damaged or locked with a password: save it again, or as CSV."
        ) from error


def _unpacked(data: bytes, request: Request) -> bytes:
    module = next((module for start, module in COMPRESSIONS.items() if re.match(start, data)), None)
    if module is None:
        return data
    with import_module(module).open(io.BytesIO(data)) as stream:
        size = 0
        while part := stream.read(2**24):
            size += len(part)
            check_bytes(size, request.source)
        stream.seek(0)
        return stream.read()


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


def _check_archive(data: bytes, source: str) -> None:
    """A workbook is a zip file, and its reader takes memory for the whole span of a sheet."""
    import zipfile

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()), source)
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                with archive.open(name) as member:
                    span = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', member.read(4096))
                if span:
                    columns = sum((letter - 64) * 26**place for place, letter in enumerate(span[1][::-1]))
                    check_shape(int(span[2]), columns, source)


def _read_workbook(data: bytes, request: Request) -> Sheet:
    import fastexcel

    if data.startswith(b"PK"):
        _check_archive(data, request.source)
    book = fastexcel.read_excel(data)

    def load(name: str, rows: int | None = None) -> Any:
        return book.load_sheet(name, header_row=None, skip_rows=0, n_rows=rows, dtypes="string")

    names = book.sheet_names
    heads = {name: load(name, 60) for name in names} if len(names) > 1 and not request.sheet else {}
    name = request.choose(
        names,
        lambda name: best_score(heads[name].to_polars(), request.columns),
        hidden=[name for name, head in heads.items() if head.visible != "visible"],
    )
    return Sheet(trimmed(load(name).to_polars().lazy()), "a workbook", name=name if len(names) > 1 else None)


def _read_labelled(reader: Callable[..., Any], data: bytes, format: str, source: str) -> Sheet:
    """Cells show their value labels, and the codes behind them are kept."""
    _, about = reader(io.BytesIO(data), metadataonly=True, output_format="dict")
    check_shape(about.number_rows or 0, about.number_columns, source)
    frame, about = reader(io.BytesIO(data), output_format="polars")
    columns, codes = [], {}
    for values in frame:
        labels = {
            code if isinstance(code, str) else spell(code): " ".join(str(label).split())
            for code, label in about.variable_value_labels.get(values.name, {}).items()
        }
        # A label that several codes share cannot stand for any of them.
        shown = list(labels.values())
        labels = {code: label for code, label in labels.items() if label and shown.count(label) == 1}
        columns.append((values.name, as_text(values).replace(labels) if labels else values))
        codes[values.name] = {label: code for code, label in labels.items()}
    return from_columns(columns, format, codes=codes)


def _read_spss(data: bytes, request: Request) -> Sheet:
    from pyreadstat import read_sav

    return _read_labelled(read_sav, data, "an SPSS file", request.source)


def _read_stata(data: bytes, request: Request) -> Sheet:
    from pyreadstat import read_dta

    return _read_labelled(read_dta, data, "a Stata file", request.source)


def _read_r(data: bytes, request: Request) -> Sheet:
    import rdata

    saved = data.startswith(b"RD")
    with warnings.catch_warnings():
        # It warns of each R class that it reads as the class's parent, such as a tibble.
        warnings.simplefilter("ignore")
        parsed = rdata.parser.parse_data(data, extension=".rda" if saved else ".rds")
        convert = rdata.conversion.SimpleConverter(default_encoding="utf_8").convert
        objects = _r_lists(parsed.object, convert) if saved else convert(parsed)
    objects = objects if isinstance(objects, dict) else {"": objects}
    frames = {str(name): value for name, value in objects.items() if hasattr(value, "columns")}
    if not frames:
        raise InputError(f"{request.source} holds no data frame.")
    name = request.choose(list(frames), lambda name: header_score(frames[name].columns, request.columns))
    columns = _frame_columns(frames[name], request.source)
    return from_columns(columns, R_DATA, name=name if len(frames) > 1 else None)


def _r_lists(node: Any, convert: Callable[[Any], Any]) -> dict[str, Any]:
    """The lists in a saved workspace, data frames among them. Its functions cannot always be converted."""
    found = {}
    while node.info.type.name == "LIST":
        value, rest = node.value
        if value.info.type.name == "VEC":
            found[str(convert(node.tag))] = convert(value)
        node = rest
    return found


def _read_parquet(data: bytes, request: Request) -> Sheet:
    scan = pl.scan_parquet(data)
    check_shape(scan.select(pl.len()).collect().item(), len(scan.collect_schema()), request.source)
    return from_columns(_frame_columns(scan, request.source), "a Parquet file")


READERS = (
    ("a workbook", rb"PK\x03\x04|\xd0\xcf\x11\xe0", _read_workbook),
    ("an SPSS file", rb"\$FL[23]", _read_spss),
    ("a Stata file", rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", _read_stata),
    (R_DATA, rb"RD[XAB][23]\n|X\n\x00\x00\x00|A\n[23]\n\d{6}\n", _read_r),
    ("a Parquet file", rb"PAR1[\x00-\x08\x15]", _read_parquet),
)
"""Each format, how its files begin, and its reader. A file's name is often wrong, and so decides nothing."""
