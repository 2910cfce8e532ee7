"""When each round was sat, as far as the file says."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import polars as pl

from peritus.phrases import listed
from peritus.reading.rounds.labels import days_of
from peritus.reading.rounds.order import MIDNIGHT
from peritus.reading.tables.table import Table
from peritus.study import Study

_CUSTOMARY = ("date", "test date", "date of test", "date tested")


@dataclass(frozen=True)
class Dates:
    of_rounds: Mapping[str, str]
    """Without those that have none."""
    period: str | None

    @classmethod
    def of(cls, study: Study, rounds: Sequence[str], column: str | None) -> "Dates":
        """From a column, or else the rounds' names. Text that is not plainly dates is given as written."""
        written = _written(study, rounds, column)
        texts = written or {name: [name] for name in rounds}
        labels = list(dict.fromkeys(text for each in texts.values() for text in each))
        if len(readings := set(map(tuple, days_of(labels)))) != 1:
            return cls({name: listed(each, 3) for name, each in written.items()}, None)
        day = dict(zip(labels, readings.pop(), strict=True))
        spans = {name: _span([day[text] for text in each]) for name, each in texts.items()}
        return cls(spans, _span(list(day.values())) if len(spans) == len(rounds) else None)


def _span(days: Sequence[date]) -> str:
    return " to ".join(dict.fromkeys(each.isoformat() for each in (min(days), max(days))))


def _written(study: Study, rounds: Sequence[str], column: str | None) -> dict[str, list[str]]:
    table = Table.of(study)
    name = table.find(column, "dates") if column else next(filter(None, map(table.lookup, _CUSTOMARY)), None)
    if name is None:
        return {}
    labels = pl.Series(study.round.labels).gather(study.round.codes) if study.round else rounds[0]
    text = pl.col("text").cast(pl.String).str.strip_suffix(MIDNIGHT).replace("", None)
    pairs = pl.DataFrame({"text": table.cells[name]}).select(text, round=pl.lit(labels))
    pairs = pairs.drop_nulls().unique(maintain_order=True).filter(pl.col("round").is_in(rounds))
    return dict(pairs.group_by("round", maintain_order=True).agg("text").rows())
