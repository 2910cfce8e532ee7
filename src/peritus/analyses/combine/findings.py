"""What the studies show together, in words. Inconclusives are left out, as in the headline of `errors`."""

from collections.abc import Iterator

import polars as pl

from peritus.analyses.combine.shown import Row, Shown, limit, span
from peritus.analyses.combine.tables import UNKNOWN_COUNT
from peritus.analyses.errors.headline import NAMES, observed
from peritus.mentions import command
from peritus.phrases import counted, listed, named, percent

_UNLIKE_SD = 0.5  # of log odds: about a sevenfold range of rare rates
_MOST_HEADLINES = 8
_MOVES = 1.5  # times


def findings(shown: Shown) -> tuple[str, ...]:
    headlines = list(shown.headlines())
    found = [_headline(shown, row, studies) for row, studies, _ in headlines[:_MOST_HEADLINES]]
    if len(headlines) > _MOST_HEADLINES:
        found.append(f"The other {len(headlines) - _MOST_HEADLINES:,} results are in the table.")
    if len(headlines) > 2:
        return (*found, _meaning([]))
    known = [(row, without) for row, _, without in headlines if row["estimate"] is not None]
    rows = [row for row, _ in known]
    return (*found, *([_meaning(rows)] if rows else []), *_treatments(shown), *_influence(known))


def are_unlike(row: Row) -> bool:
    """Whether the studies differ by more than chance, and by enough to matter."""
    return row["sd"] is not None and row["p_alike"] < 0.05 and row["sd"] >= _UNLIKE_SD


def _headline(shown: Shown, row: Row, studies: pl.DataFrame) -> str:
    how = ["at any strength"] * shown.has_qualified + ["inconclusives left out"] * shown.has_inconclusives
    how = [f"{each.name}: {row[each.key]}" for each in shown.design.factors[1:]] + how
    title = f"{NAMES[row['error']].capitalize()}s"
    title += f" ({'; '.join(how)})" * bool(how)
    used = studies.filter(pl.col("left_out").is_null())
    parts = [_combined(shown, row, used), _definitive(shown, row), _left_out(studies)]
    return f"{title}: {' '.join(filter(None, parts))}"


def _combined(shown: Shown, row: Row, used: pl.DataFrame) -> str:
    if row["estimate"] is None:
        if used.is_empty():
            return "no study has a known rate."
        only = used.row(0, named=True)
        return f"only {_name(only['group'])} has a known rate, {observed(only)}, so nothing is combined."
    count, sure = counted(row["studies"], "study", "studies"), f"{shown.percent} confidence"
    if not row["k"]:
        return (
            f"none was seen in {row['n']:,} trials of {count}. That does not show a rate of zero: with "
            f"{sure} the typical study's is at most {limit(row['upper'])}, and a new study's at most "
            f"{limit(row['prediction_upper'])}."
        )
    typical = f"typical study's rate is {limit(row['estimate'])} ({shown.percent} interval {span(row)})"
    new = f"With {sure}, a new study's true rate would be from {span(row, 'prediction_')}."
    seen = f"from {_extreme(used, row['least'])} to {_extreme(used, row['most'])}"
    if are_unlike(row):
        return f"the {count} range {seen}, so no one rate describes them. {new} The {typical}."
    each = f"The studies range {seen}." if row["least"] < row["most"] else ""
    return f"over {count}, the {typical}. {new} {each}".strip()


def _name(label: str) -> str:
    return named(label, "study")


def _extreme(used: pl.DataFrame, estimate: float) -> str:
    tied = used.filter(estimate=estimate)
    if len(tied) == 1:
        return f"{observed(tied.row(0, named=True))} in {_name(tied['group'][0])}"
    return f"{percent(estimate) if estimate else 'none seen'} in {len(tied):,} studies"


def _definitive(shown: Shown, row: Row) -> str:
    own = {name: row[name] for name in ("within", "error", "inconclusives")}
    ends = shown.table("combined").filter(**own, strength="definitive").drop_nulls("estimate")
    if ends.is_empty():
        return ""
    end = ends.row(0, named=True)
    fewer = f", over {end['studies']:,} studies" * (end["studies"] != row["studies"])
    return (
        f"Counting only definitive errors, the typical rate is {limit(end['estimate'])} ({span(end)}){fewer}."
    )


def _left_out(studies: pl.DataFrame) -> str:
    """The errors of a study with no rate are not hidden."""
    parts = []
    for (reason,), rows in studies.drop_nulls("left_out").group_by("left_out", maintain_order=True):
        names = [
            _name(name)
            + (f" with {counted(k, 'error')}" if k is not None and reason == UNKNOWN_COUNT else "")
            for name, k in rows.select("group", "k").rows()
        ]
        parts.append(f"{listed(names)}, where {reason}")
    return f"Left out: {'; '.join(parts)}." if parts else ""


def _meaning(rows: list[Row]) -> str:
    sums = [f"{percent(row['summed'])} for {NAMES[row['error']]}s" for row in rows if row["k"]]
    return (
        "The typical study is the middle one: half of such studies would have a higher rate. It is not "
        "their average, which a few high rates pull up. Adding the counts together, as "
        f"{command('errors')} does with no groups, lets the largest studies count for most"
        + (f", and for these studies gives {listed(sums)}." if sums else ", and gives another figure.")
    )


def _treatments(shown: Shown) -> Iterator[str]:
    combined, spans = shown.table("combined").filter(strength="any").drop_nulls("estimate"), []
    for (error,), rows in combined.group_by("error", maintain_order=True):
        least, most = (limit(pick(rows["estimate"])) for pick in (min, max))
        spans += [f"from {least} to {most} for {NAMES[error]}s"] * (least != most)
    if spans:
        yield f"Depending on how inconclusives are counted, the typical rate runs {listed(spans)}."


def _influence(known: list[tuple[Row, pl.DataFrame]]) -> Iterator[str]:
    spans = []
    for row, without in known:
        if len(without) and row["k"]:
            low, high = (without.sort("estimate", "group").row(end, named=True) for end in (0, -1))
            if high["estimate"] > _MOVES * low["estimate"]:
                ends = (f"{limit(each['estimate'])} without {_name(each['group'])}" for each in (low, high))
                spans.append(f"for {NAMES[row['error']]}s from {' to '.join(ends)}")
    if spans:
        yield f"Leaving out one study at a time moves the typical rate: {'; '.join(spans)}."
