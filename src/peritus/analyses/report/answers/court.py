"""What a court asks: how often examiners are wrong, how high that could be, and what it depends on."""

from collections.abc import Iterator, Mapping

import polars as pl

from peritus.analyses.errors.headline import MOST_GROUPS, NAMES, PAIRS, Row, limit, observed
from peritus.analyses.errors.view.counted import Counted
from peritus.analyses.report.answers.fitting import Draft
from peritus.comparison.error_rates import ERRORS
from peritus.phrases import counted, listed, percent
from peritus.result import Result

Parts = Mapping[str, Result]
_SAID = dict(zip(ERRORS, ("same source", "different source"), strict=True))


def rates_of(counts: Counted, error: str, inconclusives: str = "dropped") -> pl.DataFrame:
    """A row for each cell, with the errors of any strength."""
    return counts.table("rates").filter(error=error, strength="any", inconclusives=inconclusives)


def span(shares: pl.Series) -> str:
    """One share, or the least to the greatest."""
    known = shares.drop_nulls().sort()
    return " to ".join(dict.fromkeys(percent(each) if each else "0%" for each in known[[0, -1]]))


def error_rates(parts: Parts) -> Iterator[Draft]:
    if "errors" not in parts:
        return
    counts = Counted(parts["errors"])
    for error in ERRORS:
        question, rates = f"How often did examiners wrongly say {_SAID[error]}?", rates_of(counts, error)
        known = rates.drop_nulls("estimate").with_columns(bound=pl.coalesce("upper", "upper_binomial"))
        unknown = rates["n"].null_count()
        seen = float(rates.filter(pl.col("n").is_null())["k"].sum())
        reported = f", though {counted(seen, NAMES[error])} {'was' if seen == 1 else 'were'} reported" * bool(
            seen
        )
        if known.is_empty():
            why = "a count is unknown" if unknown else f"no {PAIRS[error]} pair was decided"
            yield Draft(question, f"No {NAMES[error]} rate can be given, as {why}{reported}.")
            continue
        end = ", if trials are independent" * known["upper"].has_nulls() + "."
        end += f" An unknown count leaves {counted(unknown, 'group')} with no rate{reported}." * bool(unknown)
        forced = counts.table("forced_rates").filter(error=error, strength="any", inconclusives="dropped")
        if len(forced := forced.drop_nulls("estimate")):
            end += f" Of all forced choices, {span(forced['estimate'])} were wrong."
        wordings = _of_one(counts, known.row(0, named=True)) if len(rates) == 1 else _of_many(counts, known)
        yield Draft(question, *(each + end for each in wordings if each))


def _bound(row: Row) -> str:
    return limit(row, "upper_binomial" if row["upper"] is None else "upper")


def _of_one(counts: Counted, row: Row) -> list[str]:
    error, ends = row["error"], ""
    if counts.has_qualified:
        sure = counts.table("rates").filter(error=error, strength="definitive", inconclusives="dropped")
        ends = f", {sure['k'][0]:,.0f} of them definitive" * bool(row["k"])
    rate = f": {percent(row['estimate'])}" * bool(row["k"])
    errors, pairs = counted(row["k"], NAMES[error]) + ends, f" on {PAIRS[error]} pairs"
    bound = f"With {counts.level} confidence the true rate is at most {_bound(row)}"
    return [f"{errors}{',' * bool(ends)} in {row['n']:,} decisions{on}{rate}. {bound}" for on in (pairs, "")]


def _of_many(counts: Counted, known: pl.DataFrame) -> list[str]:
    name = f"{NAMES[known['error'][0]].capitalize()}s" + ", sure or not," * counts.has_qualified
    ranked = known.sort("estimate", maintain_order=True)
    low, high = (f"{observed(row)} for {row['cell']}" for row in ranked[[0, -1]].to_dicts())
    bound = f"The highest {counts.level} upper bound is {_bound(known.sort('bound').row(-1, named=True))}"
    each = "; ".join(f"{row['cell']}, {observed(row)}, at most {_bound(row)}" for row in known.to_dicts())
    return [
        f"{name.removesuffix(',')}: {each}. Bounds have {counts.level} confidence"
        * (len(known) <= MOST_GROUPS),
        f"{name} ran from {low} to {high.removesuffix('.')}. {bound}" * (len(known) > 1),
        f"{name} were {span(known['estimate'])}, by group. {bound}",
    ]


def _under(counts: Counted, inconclusives: str) -> str:
    """Both rates, under one way of counting."""
    shares = {error: rates_of(counts, error, inconclusives)["estimate"].drop_nulls() for error in ERRORS}
    return listed([f"{NAMES[error]}s {span(each)}" for error, each in shares.items() if len(each)])


def inconclusives(parts: Parts) -> Iterator[Draft]:
    if "errors" not in parts:
        return
    counts, question = Counted(parts["errors"]), "How far do inconclusives move those rates?"
    undecided = counts.table("counts").filter(says="inconclusive")["trials"]
    if undecided.has_nulls() and not undecided.sum():
        yield Draft(question, "That cannot be told, as their number is unknown.")
    elif not undecided.sum():
        yield Draft(question, "There were none.")
    elif least := _under(counts, "correct"):
        moved = f"gives {least}. Counting them as errors gives {_under(counts, 'error')}."
        many = "at least " * undecided.has_nulls() + counted(float(undecided.sum()), "inconclusive")
        yield Draft(
            question,
            f"Those rates leave out {many}. Counting these as correct, as some published rates do, {moved}",
            f"They are left out. Counting them as correct {moved}",
        )


def unanswered(parts: Parts) -> Iterator[Draft]:
    if "errors" not in parts or parts["errors"].tables["non_response"].is_empty():
        return
    table = parts["errors"].tables["non_response"].filter(strength="any", inconclusives="dropped")
    most = table.drop_nulls("most").group_by("error", maintain_order=True).agg(pl.max("most"))
    if reach := [f"{NAMES[error]}s could reach {percent(share)}" for error, share in most.rows()]:
        yield Draft("What if the unanswered trials were errors?", f"Then {listed(reach)}.")


def sources(parts: Parts) -> Iterator[Draft]:
    if "errors" not in parts or (counts := Counted(parts["errors"])).cells > 1:
        return
    rows = counts.table("concentration").filter(
        pl.col("k") > 0, pl.col("total") > 1, strength="any", source="examiner"
    )
    if whence := [
        f"{row['with_errors']:,} of {counted(row['total'], 'examiner')} made a {NAMES[row['error']]}"
        for row in rows.to_dicts()
    ]:
        yield Draft("Who erred?", *(f"{listed(whence[:most])}." for most in (2, 1)))


def in_brief(parts: Parts) -> Iterator[Draft]:
    """The error rates, for a reader whose main question is another."""
    if "errors" in parts and (rates := _under(counts := Counted(parts["errors"]), "dropped")):
        basis = ["sure or not"] * counts.has_qualified + ["by group"] * (counts.cells > 1)
        basis += ["with inconclusives left out"] * counts.has_inconclusives
        yield Draft("How often were they wrong?", f"{', '.join([rates.capitalize(), *basis])}.")
