"""What the tables of `errors` show, in words that can be read out in court."""

from collections.abc import Iterator

import polars as pl

from peritus.analyses.errors.headline import MOST_GROUPS, NAMES, PAIRS, Row, Tables, headline, observed
from peritus.analyses.errors.tally import Tally
from peritus.comparison.error_rates import ERRORS
from peritus.phrases import counted, listed, percent, times
from peritus.reading.spelling import quoted


def findings(tally: Tally, tables: Tables, level: float, threshold: float | None) -> tuple[str, ...]:
    found = [headline(tally, tables, error, level) for error in ERRORS]
    found += [_treatments(tally, tables["rates"]), _set_aside(tally, tables["counts"])]
    if len(tally.cells.names) <= MOST_GROUPS:
        for keys in tally.cells.keys.to_dicts():
            own = {title: table.filter(**keys) if len(table) else table for title, table in tables.items()}
            sentences = [
                *_added_rows(tally, own["added_rows"]),
                *_non_response(tally, own["non_response"], threshold),
                *_concentration(tally, own["concentration"]),
                _ratios(tally.by_conclusion, own["conclusions"], level),
                _repeats(tally, own["agreement"]),
            ]
            found += [
                _of(tally, tally.cells.design.name(keys), sentence) for sentence in sentences if sentence
            ]
    return tuple(filter(None, found))


def _of(tally: Tally, name: str, sentence: str) -> str:
    return sentence if len(tally.cells.names) == 1 else f"In {name}: {sentence}"


def _strength(tally: Tally) -> str:
    """After the headline, errors are always counted at any strength, so that none is left out."""
    return " at any strength" if tally.has_qualified else ""


def _added_rows(tally: Tally, table: pl.DataFrame) -> Iterator[str]:
    for (error, column), rows in table.filter(strength="any").group_by(
        "error", "column", maintain_order=True
    ):
        if len(rows) > 1 and rows["k"].sum():
            low, high = (rows.sort("estimate", "value").row(end, named=True) for end in (0, -1))
            yield (
                f'Over the {len(rows):,} values of "{column}" with a known rate, {NAMES[error]}s'
                f"{_strength(tally)} ran from {observed(low)} for {quoted(low['value'])} to {observed(high)} "
                f"for {quoted(high['value'])}."
            )


def _treatments(tally: Tally, rates: pl.DataFrame) -> str:
    """The range over the treatments of inconclusives, in the cell where it is widest."""
    spans = (
        rates.filter(strength="any")
        .group_by(*tally.cells.keys.columns, "error", maintain_order=True)
        .agg(low=pl.col("estimate").min(), high=pl.col("estimate").max())
        .filter(pl.col("high") > pl.col("low"))
        .sort(pl.col("high") - pl.col("low"), descending=True, maintain_order=True)
    )
    parts = [
        f"the {NAMES[error]} rate{_strength(tally)}"
        f"{f' in {tally.cells.design.name(row)}' if len(tally.cells.names) > 1 else ''} runs "
        f"from {percent(row['low']) if row['low'] else 'none seen'} to {percent(row['high'])}"
        for error in ERRORS
        for row in spans.filter(error=error).head(1).to_dicts()
    ]
    return f"Depending on how inconclusives are counted, {listed(parts)}." if parts else ""


def _set_aside(tally: Tally, counts: pl.DataFrame) -> str:
    no_value, unanswered = (counts.filter(says=kind)["trials"].sum() for kind in ("no value", "unanswered"))
    kinds = (
        (no_value, "trial", " judged of no value"),
        (unanswered, "unanswered trial", ""),
        (int((tally.whole.presentation > 0).sum()), "repeated presentation", ""),
    )
    parts = [counted(float(trials), noun) + rest for trials, noun, rest in kinds if trials]
    return f"No rate includes the {listed(parts)}." if parts else ""


def _non_response(tally: Tally, table: pl.DataFrame, threshold: float | None) -> Iterator[str]:
    if table.is_empty():
        return
    known = table.filter(strength="any", inconclusives="dropped").drop_nans("most").drop_nulls("estimate")
    for row in known.to_dicts():
        limit = percent(row["threshold"]) if threshold else f"its bound of {percent(row['threshold'])}"
        if (needed := row["errors_to_pass"]) is None:
            verdict = f"Even if all had been errors, it would not pass {limit}."
        elif needed == 0:
            verdict = f"It is above {limit} even if none had been an error."
        else:
            share = percent(row["rate_to_pass"])
            verdict = f"It would pass {limit} if {needed:,} of them ({share}) had been errors."
        missing = counted(row["unanswered"], f"unanswered {PAIRS[row['error']]} trial")
        yield (
            f"With the {missing}, the {NAMES[row['error']]} rate{_strength(tally)} could be anything from "
            f"{percent(row['least'])} to {percent(row['most'])}, before any allowance for sampling. {verdict}"
        )


def _concentration(tally: Tally, table: pl.DataFrame) -> Iterator[str]:
    for error in ERRORS:
        rows = table.filter(pl.col("k") > 1, pl.col("total") > 1, error=error, strength="any").to_dicts()
        if rows:
            whence = (f"{row['with_errors']:,} of {counted(row['total'], row['source'])}" for row in rows)
            without = (
                f"{percent(row['estimate_without_worst'])} without the {row['source']} with the most "
                f"({row['worst_k']:,})"
                for row in rows
            )
            yield (
                f"The {counted(rows[0]['k'], NAMES[error])}{_strength(tally)} came from "
                f"{listed(list(whence))}, counting those with a decided {PAIRS[error]} trial. The rate of "
                f"{percent(rows[0]['estimate'])} would be {listed(list(without))}."
            )


def _ratios(tally: Tally, conclusions: pl.DataFrame, level: float) -> str:
    """The ends of the scale, and its inconclusives."""
    rows = conclusions.to_dicts()
    sides = {
        side: [row for row, its in zip(rows, tally.sides, strict=True) if its == side] for side in (1, 0, -1)
    }
    chosen = [(rows[-1], sides[1]), *((row, []) for row in sides[0]), (rows[0], sides[-1])]
    return " ".join(filter(None, (_ratio(row, side, level) for row, side in chosen)))


def _ratio(row: Row, side: list[Row], level: float) -> str:
    """`side` is every conclusion on this one's side of the scale."""
    value, lower, upper = row["likelihood_ratio"], row["lower"], row["upper"]
    if not value >= 0:
        return ""
    truth, other = ("same", "different") if value >= 1 else ("different", "same")
    sure = f"{100 * level:g}%"
    if value < 1:
        value, lower, upper = (1 / each if each else float("inf") for each in (value, upper, lower))
    if value == float("inf"):
        size = f"at least {times(lower)} times as likely for a {truth}-source one"
        limit = f"; with {sure} confidence it is {size}" if lower > 1 else ""
        though = ", though less sure answers on that side were" * any(each[f"rate_{other}"] for each in side)
        return f'"{row["conclusion"]}" was never given to a {other}-source pair{though}{limit}.'
    reach = f"{sure} interval {times(lower)} {f'to {times(upper)}' if upper < float('inf') else 'or more'}"
    return (
        f'"{row["conclusion"]}" was {times(value)} times as likely for a {truth}-source pair as for a '
        f"{other}-source one{f' ({reach})' if lower >= 0 else ''}."
    )


def _repeats(tally: Tally, agreement: pl.DataFrame) -> str:
    if agreement.is_empty():
        return ""
    sentences, alike = [], "a score in the same band" if tally.continuous else "the same conclusion"
    for measure, lead in (
        ("reproducibility", f"Two examiners gave {alike} on the same pair"),
        ("repeatability", f"Shown a pair again, an examiner gave {alike}"),
    ):
        if rows := agreement.filter(measure=measure, basis="conclusion").to_dicts():
            parts = [
                f"{percent(row['estimate'])} of the time for {row['truth']}-source pairs" for row in rows
            ]
            agreed, pairs = (sum(row[name] for row in rows) for name in ("agreed", "pairs"))
            total = f" ({agreed:,} of {pairs:,} in all)" if measure == "repeatability" else ""
            sentences.append(f"{lead} {listed(parts)}{total}.")
    return " ".join(sentences)
