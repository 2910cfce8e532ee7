"""SPSS, Stata and R files, whose values may have labels and may be declared missing."""

import io
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from peritus.problems import InputError
from peritus.reading.formats.sheet import Labels, Request, Sheet, as_text, from_columns, objects_as_text
from peritus.reading.limits import check_shape
from peritus.reading.spelling import number, spell


class _Variable(NamedTuple):
    name: str
    values: pl.Series
    labels: Mapping[Any, Any] = {}
    missing: Sequence[tuple[Any, Any]] = ()
    """The ends of each range of codes that is declared missing."""


def _sheet(variables: Iterable[_Variable], format: str, name: str | None = None) -> Sheet:
    """Cells show their labels. A code that is declared missing is empty, unless it has a label."""
    columns, labels = [], {}
    for variable in variables:
        values = variable.values
        texts = {_spelt(code): " ".join(str(label).split()) for code, label in variable.labels.items()}
        # A label that several codes share cannot stand for any of them.
        uses = Counter(texts.values())
        texts = {code: label for code, label in texts.items() if label and uses[label] == 1}
        present = as_text(values).drop_nulls().unique().to_list() if variable.missing else []
        missing = {code for code in present if any(_within(code, *ends) for ends in variable.missing)}
        if shown := dict.fromkeys(missing) | texts:
            values = as_text(values).replace(shown)
        columns.append((variable.name, values))
        labels[variable.name] = Labels(
            {label: code for code, label in texts.items()},
            frozenset(texts[code] for code in missing if code in texts),
            frozenset(missing - texts.keys()),
        )
    return from_columns(columns, format, labels=labels, name=name)


def _spelt(code: Any) -> str:
    return code if isinstance(code, str) else spell(code)


def _within(code: str, low: Any, high: Any) -> bool:
    value = None if isinstance(low, str) else number(code)
    return code == low if value is None else bool(low <= value <= high)


def _read_stat(reader: Callable[..., Any], data: bytes, format: str, source: str) -> Sheet:
    _, about = reader(io.BytesIO(data), metadataonly=True, output_format="dict")
    check_shape(about.number_rows or 0, about.number_columns, source)
    columns, about = reader(io.BytesIO(data), user_missing=True, output_format="dict")

    def variable(name: str) -> _Variable:
        # Stata's .a to .z stand as letters among the numbers.
        letters = about.missing_user_values.get(name, [])
        ranges = [(ends["lo"], ends["hi"]) for ends in about.missing_ranges.get(name, [])]
        values = objects_as_text(columns[name]) if letters else pl.Series(columns[name], strict=False)
        labels = about.variable_value_labels.get(name, {})
        return _Variable(name, values, labels, [*ranges, *zip(letters, letters, strict=True)])

    return _sheet(map(variable, columns), format)


def read_spss(data: bytes, request: Request) -> Sheet:
    from pyreadstat import read_sav

    return _read_stat(read_sav, data, "an SPSS file", request.source)


def read_stata(data: bytes, request: Request) -> Sheet:
    from pyreadstat import read_dta

    return _read_stat(read_dta, data, "a Stata file", request.source)


def read_r(data: bytes, request: Request) -> list[Sheet]:
    """Column by column, because the library's own data frames drop the attributes that hold the labels."""
    import rdata

    saved = data.startswith(b"RD")
    with warnings.catch_warnings():
        # It warns of each R class that it leaves as a plain vector.
        warnings.simplefilter("ignore")
        root = rdata.parser.parse_data(data, extension=".rda" if saved else ".rds").object
        reader = _RFrames(rdata.conversion.SimpleConverter({}, default_encoding="utf_8").convert)
        frames = reader.frames(root, saved)
        if not frames:
            raise InputError(f"{request.source} holds no data frame.")
        names = request.chosen(list(frames), lambda name: [reader.names(frames[name])])
        return [
            _sheet(reader.variables(frames[name]), "an R data file", request.name_for(name, frames))
            for name in names
        ]


class _RFrames(NamedTuple):
    convert: Callable[[Any], Any]

    def pairs(self, node: Any) -> dict[str, Any]:
        """A workspace's objects or an object's attributes, unconverted: functions cannot always be."""
        found = {}
        while node is not None and node.info.type.name == "LIST":
            found[str(self.convert(node.tag))] = node.value[0]
            node = node.value[1]
        return found

    def attribute(self, node: Any, name: str) -> list[Any]:
        found = self.pairs(node.attributes).get(name)
        return [] if found is None else np.asarray(self.convert(found)).tolist()

    def names(self, node: Any) -> list[str]:
        return self.attribute(node, "names")

    def frames(self, root: Any, saved: bool) -> dict[str, Any]:
        def is_frame(node: Any) -> bool:
            return node.info.type.name == "VEC" and "data.frame" in self.attribute(node, "class")

        if saved or is_frame(root) or root.info.type.name != "VEC":
            objects = self.pairs(root) if saved else {"": root}
        else:
            objects = dict(zip(self.names(root), root.value, strict=False))
        return {name: node for name, node in objects.items() if is_frame(node)}

    def variables(self, frame: Any, prefix: str = "") -> Iterator[_Variable]:
        for name, node in zip(self.names(frame), frame.value, strict=True):
            name, classes = prefix + name, self.attribute(node, "class")
            if "data.frame" in classes:
                yield from self.variables(node, f"{name}.")
            elif node.info.type.name in ("LGL", "INT", "REAL", "STR"):
                # Converting a vector with names would lose the mask of its missing values.
                values = (
                    node.value
                    if isinstance(node.value, np.ndarray)
                    else np.array(list(map(self.convert, node.value)), object)
                )
                columns = values.reshape(int(np.prod(self.attribute(node, "dim")[1:])), -1)
                for at, column in enumerate(columns, 1):
                    yield self._variable(f"{name}.{at}" if len(columns) > 1 else name, column, node, classes)

    def _variable(self, name: str, array: Any, node: Any, classes: list[str]) -> _Variable:
        if "integer64" in classes:
            array = np.ma.masked_equal(array.astype(float).view(np.int64), np.iinfo(np.int64).min)
        values = objects_as_text(array.tolist()) if array.dtype.kind in "OUc" else pl.Series(array.tolist())
        if "factor" in classes:
            values = objects_as_text([None, *self.attribute(node, "levels")]).gather(
                values.fill_null(0).cast(int)
            )
        elif "Date" in classes or "POSIXct" in classes:
            seconds = values.cast(float).fill_nan(None) * (86_400 if "Date" in classes else 1)
            values = (seconds * 1e6).cast(int, strict=False).cast(pl.Datetime("us"))
            values = values.dt.date() if "Date" in classes else values
        attributes = self.pairs(node.attributes)
        coded = None if "factor" in classes else attributes.get("labels") or attributes.get("value.labels")
        codes = [] if coded is None else np.asarray(self.convert(coded)).tolist()
        labels = dict(zip(codes, self.names(coded), strict=False)) if codes else {}
        missing = [(code, code) for code in self.attribute(node, "na_values")]
        ends = self.attribute(node, "na_range")
        return _Variable(name, values, labels, [*missing, (ends[0], ends[1])] if ends else missing)
