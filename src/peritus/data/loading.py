"""A file or data frame to a validated study."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from peritus.data.options import FileOptions, split_values
from peritus.data.study import (
    NO_VALUE,
    UNANSWERED,
    ComparisonStudy,
    EstimationStudy,
    Factor,
    Reading,
    Scale,
    Study,
)


def load(source: Any, **options: Any) -> Study:
    """Read a study from a file or a data frame."""
    o = FileOptions.of(options).resolved()

    def read(source: Any) -> pl.DataFrame:
        if isinstance(source, pl.DataFrame):
            return source.cast(pl.String)
        head = Path(source).read_bytes()[:200]
        return pl.read_csv(
            source, infer_schema=False, separator=";" if b";" in head else ",", encoding="utf8-lossy"
        )

    cells = read(source)
    if o.key:
        cells = cells.join(read(o.key), on=o.item or "item", maintain_order="left")
    for rule in o.where:
        name, value = rule.split("=")
        hit = pl.col(name.rstrip("!")).is_in(split_values(value))
        cells = cells.filter(~hit if name.endswith("!") else hit)
    customary = {"examiner": "judge", "response": "estimate"}

    def column(role: str) -> Any:
        names = [getattr(o, role), role, customary.get(role)]
        return next((cells[name] for name in names if name in cells.columns), None)

    def factor(values: Any) -> Any:
        if values is None:
            return None
        labels = values.unique().sort().to_list()
        return Factor(values.cast(pl.Enum(labels)).to_physical().to_numpy().astype(np.int32), tuple(labels))

    n = len(cells)
    who = [c for c in map(column, ("examiner", "item", "group", "condition")) if c is not None]
    order = np.zeros(n, np.int32)
    if column("item") is not None and column("examiner") is not None:
        order = cells.select(pl.int_range(pl.len()).over([c.name for c in who])).to_series().to_numpy()
    common: dict[str, Any] = dict(
        reading=Reading(Path(source).name if isinstance(source, str | Path) else "data frame"),
        examiner=factor(column("examiner")),
        item=factor(column("item")),
        condition=factor(column("condition")),
        group=factor(column("group")) or Factor(np.zeros(n, np.int32), ("all",)),
        presentation=order,
        cells=cells,
        row=np.arange(n),
        count=cells[o.count].cast(pl.Float64, strict=False).to_numpy() if o.count else None,
    )
    response, truth = column("response"), column("truth")
    if o.scale in (None, "0..1", "0..100"):
        estimates, truths = (c.cast(pl.Float64, strict=False).to_numpy() for c in (response, truth))
        top = 100.0 if np.nanmax(estimates) > 1 else 1.0
        return EstimationStudy(top=top, response=estimates, truth=truths, **common)
    labels = split_values(o.scale)
    if ".." in o.scale:
        low, high = map(int, o.scale.split(".."))
        labels = [str(step) for step in range(low, high + 1)]
    steps = {label: step for step, label in enumerate(labels)} | dict.fromkeys(
        split_values(o.no_value), NO_VALUE
    )
    sides = tuple(int(np.sign(2 * step + 1 - len(labels))) for step in range(len(labels)))
    return ComparisonStudy(
        scale=Scale(tuple(labels), sides),
        same=truth.is_in([o.same] if o.same else ["1", "same", "Mates", "M", "Same Source"]).to_numpy(),
        response=response.replace_strict(steps, default=UNANSWERED, return_dtype=pl.Int32).to_numpy(),
        **common,
    )
