"""What a court asks: how often examiners are wrong, how high that could be, and what it depends on."""

from collections.abc import Iterator

import polars as pl

from peritus.analyses.errors.headline import MOST_GROUPS, NAMES, PAIRS, Row, limit, observed, rate_seen
from peritus.analyses.errors.view.counted import Counted
from peritus.analyses.report.answers import researcher
from peritus.analyses.report.answers.fitting import Draft, Parts, span
from peritus.comparison.bands import band_label
from peritus.comparison.error_rates import ERRORS
from peritus.phrases import counted, listed, percent
from peritus.study import Scale

_SAID = dict(zip(ERRORS, ("same source", "different source"), strict=True))


def rates_of(
    counts: Counted, error: str, inconclusives: str = "dropped", strength: str = "any"
) -> pl.DataFrame:
    """A row for each cell, with the `bound` to quote."""
    rates = counts.table("rates").filter(error=error, strength=strength, inconclusives=inconclusives)
    return rates.with_columns(bound=pl.coalesce("upper", "upper_binomial"))


def _rates(shares: pl.Series) -> str:
    return span(shares, rate_seen)


def error_rates(parts: Parts) -> Iterator[Draft]:
    if "errors" not in parts:
        return
    counts = Counted(parts["errors"])
    for error in ERRORS:
        question, rates = f"How often did examiners wrongly say {_SAID[error]}?", rates_of(counts, error)
        known, unknown = rates.drop_nulls("estimate"), rates["n"].null_count()
        seen = float(rates.filter(pl.col("n").is_null())["k"].sum())
        reported = f", though {counted(seen, NAMES[error])} {'was' if seen == 1 else 'were'} reported" * bool(
            seen
        )
        if known.is_empty():
            why = "a count is unknown" if unknown else f"no {PAIRS[error]} pair was decided"
            yield Draft(question, f"No {NAMES[error]} rate can be given, as {why}{reported}.")
            continue
        end = (
            ", if trials are independent" * known["upper"].has_nulls() + "." + _ratings_counted(counts, error)
        )
        end += f" An unknown count leaves {counted(unknown, 'group')} with no rate{reported}." * bool(unknown)
        forced = counts.table("forced_rates").filter(error=error, strength="any", inconclusives="dropped")
        if len(forced := forced.drop_nulls("estimate")):
            end += f" Of all forced choices, {_rates(forced['estimate'])} were wrong."
        wordings = _of_one(counts, known.row(0, named=True)) if len(rates) == 1 else _of_many(counts, known)
        yield Draft(question, *(each + end for each in wordings if each))


def _ratings_counted(counts: Counted, error: str) -> str:
    """Where the responses are numbers, the count of errors depends on where they were cut."""
    scale = counts.result.scale
    assert isinstance(scale, Scale)
    steps = [at for at, side in enumerate(scale.sides) if side == (1 if error == ERRORS[0] else -1)]
    if len(steps) < 2 or all(any(map(str.isalpha, label)) for label in scale.labels):
        return ""
    return f" Ratings {band_label(scale.labels, steps[0], steps[-1])} count as {_SAID[error]}."


def _highest_bound(rates: pl.DataFrame) -> str:
    return limit(rates.sort("bound").row(-1, named=True))


def _share(row: Row) -> str:
    return f" ({percent(row['estimate'])})" * bool(row["k"])


def _of_one(counts: Counted, row: Row) -> list[str]:
    error, decided = row["error"], "decided " * counts.has_inconclusives
    ends, bound = "", f"rate is at most {limit(row)}"
    if counts.has_qualified and row["k"]:
        sure = rates_of(counts, error, strength="definitive").row(0, named=True)
        ends = f", including {sure['k']:,.0f} definitive{_share(sure)}"
        bound = f"rates are at most {limit(row)} and {limit(sure)}"
    return [
        f"{counted(row['k'], NAMES[error])} in {counted(row['n'], f'{decided}{pairs}trial')}{_share(row)}"
        f"{ends}. With {counts.level} confidence the true {bound}"
        for pairs in (f"{PAIRS[error]} ", "")
    ]


def _of_many(counts: Counted, known: pl.DataFrame) -> list[str]:
    error = known["error"][0]
    name = f"{NAMES[error].capitalize()}s" + ", sure or not," * counts.has_qualified
    ranked = known.sort("estimate", maintain_order=True)
    low, high = (f"{observed(row)} for {row['cell']}" for row in ranked[[0, -1]].to_dicts())
    each = "; ".join(f"{row['cell']}, {observed(row)}, at most {limit(row)}" for row in known.to_dicts())
    ends, ends_bounded, highest = "", "", f"bound is {_highest_bound(known)}"
    if counts.has_qualified:
        sure = rates_of(counts, error, strength="definitive").drop_nulls("estimate")
        ends = f" Definitive: {sure['k'].sum():,.0f} in all ({_rates(sure['estimate'])} by group)"
        ends, ends_bounded = f"{ends}.", f"{ends}, at most {_highest_bound(sure)}."
        highest = f"bounds are {_highest_bound(known)} and {_highest_bound(sure)}"
    bound = f"The highest {counts.level} upper {highest}"
    return [
        f"{name.removesuffix(',')}: {each}.{ends_bounded} Bounds have {counts.level} confidence"
        * (len(known) <= MOST_GROUPS),
        f"{name} ran from {low} to {high.removesuffix('.')}.{ends} {bound}" * (len(known) > 1),
        f"{name} were {_rates(known['estimate'])}, by group.{ends} {bound}",
    ]


def reach(parts: Parts) -> Iterator[Draft]:
    """What the bounds are bounds on, and each caution that makes them less sure than they state."""
    if "errors" not in parts or parts["errors"].tables["rates"]["estimate"].is_null().all():
        return
    codes, totals = {each.code for each in parts["errors"].cautions}, parts["errors"].tables["concentration"]
    few = [
        counted(min(totals.filter(source=source)["total"]), source)
        for source in ("examiner", "item")
        if f"few_{source}s" in codes
    ]
    reasons = [f"some rest on only {listed(few)}"] * bool(few)
    reasons += ["the file names no items"] * ("no_items" in codes)
    doubt = f" The bounds may be too low, as {listed(reasons)}." * bool(reasons)
    yield Draft(
        "Where do those rates apply?",
        "To examiners and items like these. They are not casework rates, nor the chance of error in one "
        f"case.{doubt}",
    )


def _under(counts: Counted, inconclusives: str, *, with_counts: bool = False) -> str:
    """Both rates, under one way of counting."""
    told = []
    for error in ERRORS:
        if len(rates := rates_of(counts, error, inconclusives).drop_nulls("estimate")):
            seen = observed(rates.row(0, named=True)) if with_counts else _rates(rates["estimate"])
            told.append(f"{NAMES[error]}s {seen}")
    return listed(told)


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
        most = f"Counting them as errors gives {_under(counts, 'error')}."
        many = "at least " * undecided.has_nulls() + counted(float(undecided.sum()), "inconclusive")
        start = f"Those rates leave out {many}. Counting these as correct, as some published rates do, gives"
        yield Draft(
            question,
            # The counts show that the lower rates are the same errors among more trials.
            f"{start} {_under(counts, 'correct', with_counts=True)}. {most}" * (counts.cells == 1),
            f"{start} {least}. {most}",
            f"They are left out. Counting them as correct gives {least}. {most}",
        )


def unanswered(parts: Parts) -> Iterator[Draft]:
    if "errors" not in parts or parts["errors"].tables["non_response"].is_empty():
        return
    counts = Counted(parts["errors"])
    table = counts.table("non_response").filter(strength="any", inconclusives="dropped").drop_nulls("most")
    table = table.with_columns(pl.col("k", "n") + pl.col("unanswered"), estimate="most").sort("most")
    if worst := [row for error in ERRORS for row in table.filter(error=error).tail(1).to_dicts()]:
        full = listed([f"{NAMES[row['error']]}s {observed(row)}" for row in worst])
        brief = listed([f"{NAMES[row['error']]}s {percent(row['most'])}" for row in worst])
        where = ", in the worst group" * (counts.cells > 1)
        yield Draft(
            "What if the unanswered trials were errors?",
            *(f"That gives {each}{where}. The true rates could be higher." for each in (full, brief)),
        )


def algorithms(parts: Parts) -> Iterator[Draft]:
    """The researcher's answer, with its term explained."""
    for each in researcher.algorithms(parts):
        gloss = "AUC scores accuracy from 0.5 (guessing) to 1."
        yield Draft(each.question, *(f"{text} {gloss}" for text in each.wordings))


def sources(parts: Parts) -> Iterator[Draft]:
    if "errors" not in parts or (counts := Counted(parts["errors"])).cells > 1:
        return
    rows = counts.table("concentration").filter(
        pl.col("k") > 0, pl.col("total") > 1, strength="any", source="examiner"
    )
    if whence := [
        f"{row['with_errors']:,} of {row['total']:,} made a {NAMES[row['error']]}" for row in rows.to_dicts()
    ]:
        yield Draft("Who erred?", f"Of those deciding, {listed(whence)}.")


def in_brief(parts: Parts) -> Iterator[Draft]:
    """The error rates, for a reader whose main question is another."""
    if "errors" in parts and (rates := _under(counts := Counted(parts["errors"]), "dropped")):
        basis = ["depending on the group"] * (counts.cells > 1) + [
            "counting less sure answers too"
        ] * counts.has_qualified
        basis += ["with inconclusives left out"] * counts.has_inconclusives
        yield Draft("How often were they wrong?", f"{', '.join([rates.capitalize(), *basis])}.")
