"""What the tables of `errors` show, in words that can be read out in court."""

from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from peritus.analyses.errors.tally import Tally
from peritus.comparison.error_rates import ERRORS
from peritus.phrases import counted, listed, named, number, percent, rate

Row = dict[str, Any]
Tables = Mapping[str, pl.DataFrame]

NAMES = {"false_positive": "false positive", "false_negative": "false negative"}
PAIRS = {"false_positive": "different-source", "false_negative": "same-source"}
_MOST_GROUPS = 3  # more are summed up as a range


def findings(tally: Tally, tables: Tables, level: float, threshold: float | None) -> tuple[str, ...]:
    found = [_headline(tally, tables["rates"].filter(error=error), level) for error in ERRORS]
    found += [_treatments(tally, tables["rates"]), _set_aside(tally, tables["counts"])]
    if len(tally.cells.names) <= _MOST_GROUPS:
        for keys in tally.cells.keys.to_dicts():
            own = {title: table.filter(**keys) if len(table) else table for title, table in tables.items()}
            sentences = [
                *_non_response(own["non_response"], threshold),
                *_concentration(own["concentration"]),
                _ratios(tally, own["conclusions"], level),
                _repeats(own["agreement"]),
                _forced(own["forced_rates"]),
            ]
            found += [_of(tally, _name(tally, keys), sentence) for sentence in sentences if sentence]
    return tuple(filter(None, found))


def _of(tally: Tally, name: str, sentence: str) -> str:
    return sentence if len(tally.cells.names) == 1 else f"In {name}: {sentence}"


def _name(tally: Tally, row: Row) -> str:
    return named(tally.cells.name(row["group"], row.get("condition")))


def _headline(tally: Tally, rates: pl.DataFrame, level: float) -> str:
    """One error's rate among the trials that were decided, as PCAST (2016) counted it."""
    error = rates["error"][0]
    decided = rates.filter(pl.col("estimate").is_not_null(), inconclusives="dropped")
    ends, sides = (decided.filter(strength=strength).to_dicts() for strength in ("definitive", "any"))
    if not ends:
        return ""
    label = tally.study.scale.labels[-1 if error == ERRORS[0] else 0]
    title = f'{NAMES[error].capitalize()}s ("{label}" for a {PAIRS[error]} pair'
    title += "; inconclusives left out)" if 0 in tally.sides else ")"
    if len(ends) > _MOST_GROUPS:
        low, high = (_extreme(tally, ends, pick(row["estimate"] for row in ends)) for pick in (min, max))
        return (
            f"{title}: of the {counted(len(ends), 'group')} with a known rate, the lowest was {low}; the "
            f"highest was {high}. Each has its own upper bound in the table."
        )
    if len(tally.cells.names) == 1:
        found = f"{title}: {_observed(ends[0])}. {_bound(tally, ends[0], level)}"
    else:
        found = f"{title}, with {100 * level:g}% upper bounds: {_briefly(tally, ends)}."
    if tally.has_qualified:
        each = listed(
            [f"{rate(row['estimate']) if row['k'] else 'none'} in {_name(tally, row)}" for row in sides]
        )
        wider = _briefly(tally, sides) if len(tally.cells.names) == 1 else each
        found += f" Counting less sure conclusions on that side too: {wider}."
    return found


def _extreme(tally: Tally, rows: list[Row], estimate: float) -> str:
    """The lowest or highest rate, with every cell that had it."""
    tied = [row for row in rows if row["estimate"] == estimate]
    seen = _observed(tied[0]) if len(tied) == 1 else rate(estimate) if estimate else "none seen"
    return f"{seen}, in {listed([_name(tally, row) for row in tied], 4)}"


def _briefly(tally: Tally, rows: list[Row]) -> str:
    parts = []
    for row in rows:
        independent = f"{_limit(row, 'upper_binomial')} if trials are independent"
        bound = independent if row["upper"] is None else _limit(row, "upper")
        name = f"in {_name(tally, row)}, " if len(tally.cells.names) > 1 else ""
        parts.append(f"{name}{_observed(row)}, and at most {bound}")
    return "; ".join(parts)


def _observed(row: Row) -> str:
    seen = f"{row['k']:,.0f} of {row['n']:,}"
    return f"{seen} ({rate(row['estimate'])})" if row["k"] else seen


def _limit(row: Row, bound: str) -> str:
    one_in = row[bound.replace("upper", "one_in")]
    return f"1 in {one_in:,} ({rate(row[bound])})" if one_in > 1 else rate(row[bound])


def _bound(tally: Tally, row: Row, level: float) -> str:
    start, binomial = (
        f"With {100 * level:g}% confidence the true rate is at most",
        _limit(row, "upper_binomial"),
    )
    if row["upper"] is None:
        return f"{start} {binomial} if every trial is independent; it may be higher if they are not."
    sampled = listed([f"{name}s" for name in tally.factors])
    return (
        f"{start} {_limit(row, 'upper')}, allowing for differences among {sampled}; taking every trial as "
        f"independent would give {binomial}."
    )


def _treatments(tally: Tally, rates: pl.DataFrame) -> str:
    """The range over the treatments of inconclusives, in the cell where it is widest."""
    spans = (
        rates.filter(strength="definitive")
        .group_by(*tally.cells.keys.columns, "error", maintain_order=True)
        .agg(low=pl.col("estimate").min(), high=pl.col("estimate").max())
        .filter(pl.col("high") > pl.col("low"))
        .sort(pl.col("high") - pl.col("low"), descending=True, maintain_order=True)
    )
    parts = [
        f"the {NAMES[error]} rate{f' in {_name(tally, row)}' if len(tally.cells.names) > 1 else ''} runs "
        f"from {rate(row['low']) if row['low'] else 'none seen'} to {rate(row['high'])}"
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


def _non_response(table: pl.DataFrame, threshold: float | None) -> Iterator[str]:
    if table.is_empty():
        return
    known = (
        table.filter(strength="definitive", inconclusives="dropped").drop_nans("most").drop_nulls("estimate")
    )
    for row in known.to_dicts():
        limit = rate(row["threshold"]) if threshold else f"its bound of {rate(row['threshold'])}"
        if (needed := row["errors_to_pass"]) is None:
            verdict = f"Even if all had been errors, it would not pass {limit}."
        elif needed == 0:
            verdict = f"It is above {limit} even if none had been an error."
        else:
            verdict = (
                f"It would pass {limit} if {needed:,} of them ({rate(row['rate_to_pass'])}) had been errors."
            )
        missing = counted(row["unanswered"], f"unanswered {PAIRS[row['error']]} trial")
        yield (
            f"With the {missing}, the "
            f"{NAMES[row['error']]} rate could be anything from {rate(row['least'])} to {rate(row['most'])}. "
            f"{verdict}"
        )


def _concentration(table: pl.DataFrame) -> Iterator[str]:
    for error in ERRORS:
        rows = table.filter(
            pl.col("k") > 1, pl.col("total") > 1, error=error, strength="definitive"
        ).to_dicts()
        if rows:
            whence = (f"{row['with_errors']:,} of {counted(row['total'], row['source'])}" for row in rows)
            without = (
                f"{rate(row['estimate_without_worst'])} without the {row['source']} with the most "
                f"({row['worst_k']:,})"
                for row in rows
            )
            yield (
                f"The {counted(rows[0]['k'], NAMES[error])} came from {listed(list(whence))}. The rate of "
                f"{rate(rows[0]['estimate'])} would be {listed(list(without))}."
            )


def _ratios(tally: Tally, conclusions: pl.DataFrame, level: float) -> str:
    """The ends of the scale, and its inconclusives."""
    rows = conclusions.to_dicts()
    chosen = [rows[-1], *(row for row, side in zip(rows, tally.sides, strict=True) if side == 0), rows[0]]
    return " ".join(filter(None, (_ratio(row, level) for row in chosen)))


def _ratio(row: Row, level: float) -> str:
    value, lower, upper = row["likelihood_ratio"], row["lower"], row["upper"]
    if not value >= 0:
        return ""
    truth, other = ("same", "different") if value >= 1 else ("different", "same")
    sure = f"{100 * level:g}%"
    if value < 1:
        value, lower, upper = (1 / each if each else float("inf") for each in (value, upper, lower))
    if value == float("inf"):
        size = f"at least {_times(lower)} times as likely for a {truth}-source one"
        limit = f"; with {sure} confidence it is {size}" if lower > 1 else ""
        return f'"{row["conclusion"]}" was never given to a {other}-source pair{limit}.'
    reach = f"{sure} interval {_times(lower)} {f'to {_times(upper)}' if upper < float('inf') else 'or more'}"
    return (
        f'"{row["conclusion"]}" was {_times(value)} times as likely for a {truth}-source pair as for a '
        f"{other}-source one{f' ({reach})' if lower >= 0 else ''}."
    )


def _times(value: float) -> str:
    return number(value, 0 if value >= 100 else 1 if value >= 10 else 2)


def _repeats(agreement: pl.DataFrame) -> str:
    if agreement.is_empty():
        return ""
    sentences = []
    for measure, lead in (
        ("reproducibility", "Two examiners gave the same conclusion on the same pair"),
        ("repeatability", "Shown a pair again, an examiner gave the same conclusion"),
    ):
        if rows := agreement.filter(measure=measure, basis="conclusion").to_dicts():
            parts = [
                f"{percent(row['estimate'], 0)} of the time for {row['truth']}-source pairs" for row in rows
            ]
            agreed, pairs = (sum(row[name] for row in rows) for name in ("agreed", "pairs"))
            total = f" ({agreed:,} of {pairs:,} in all)" if measure == "repeatability" else ""
            sentences.append(f"{lead} {listed(parts)}{total}.")
    return " ".join(sentences)


def _forced(forced: pl.DataFrame) -> str:
    rows = forced.filter(strength="any", inconclusives="dropped").drop_nulls("estimate").to_dicts()
    parts = [f"{NAMES[row['error']]}s were {_observed(row)}" for row in rows]
    return f"Among all forced choices, sufficient or not, {listed(parts)}." if parts else ""
