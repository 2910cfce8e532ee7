"""What to show of `errors`: the rates, the counts behind them, their sources, and what conclusions say."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial

import polars as pl

from peritus.analyses.errors.view import figures
from peritus.analyses.errors.view.counted import TREATMENTS, Counted, bound, fraction
from peritus.phrases import NEGLIGIBLE, UNDEFINED, number, percent, times, unitless
from peritus.render.columns import out_of, shown, with_interval
from peritus.render.view import Plot, Table, View
from peritus.result import Result


def view(result: Result) -> View:
    counted = Counted(result)
    return View("Error rates", [*_rates(counted), *_sources(counted), *_evidence(counted)])


def _rates(counted: Counted) -> Iterator[Plot | Table]:
    key, bounds = _captions(counted)
    if counted.cells > 1:
        left_out = " Inconclusives are left out." if counted.has_inconclusives else ""
        yield Plot("forest", "Error rates by group", key + left_out, partial(figures.forest, counted))
    if counted.cells == 1 or (counted.has_inconclusives and counted.cells <= figures.MOST_GROUPS):
        title = "Error rates under each way of counting" if counted.has_inconclusives else "Error rates"
        yield Plot("rates", title, key, partial(figures.treatments, counted))
    rates, brief = counted.table("rates"), counted.has_inconclusives and counted.cells > 1
    if brief:
        decided = rates.filter(inconclusives="dropped")
        title = "Error rates, with inconclusives left out"
        yield Table(title, bounds, partial(_rate_rows, counted, decided), headline=True)
        caption = "The next table gives the errors, trials and bounds behind each rate."
        yield Table(
            "Each way of counting inconclusives", caption, partial(_side_by_side, counted), headline=True
        )
    yield Table(
        "Error rates and upper bounds", bounds, partial(_rate_rows, counted, rates), headline=not brief
    )
    if len(forced := counted.table("forced_rates")):
        caption = "Every forced choice counts here, even where the examiner found the evidence insufficient."
        yield Table("Error rates of the forced choices", caption, partial(_rate_rows, counted, forced))
    caption = "Trials of no value and unanswered trials are in no rate. A dash for a count means unknown."
    yield Table("Conclusions by truth", caption, partial(_counts, counted), headline=counted.cells <= 3)
    if len(counted.table("non_response")):
        caption = (
            "The least and the most that each rate could be had every trial been answered, and how many of "
            "the unanswered would have to be errors to pass the threshold. A dash means that even all "
            "would not, or that a count is unknown."
        )
        yield Table("Unanswered trials", caption, partial(_non_response, counted))


def _captions(counted: Counted) -> tuple[str, str]:
    """For the figures of rates, and for their tables."""
    key = f"The dot is the rate seen, and the line runs to its {counted.level} upper bound."
    if counted.table("rates")["upper"].is_null().all():
        bounds = "The binomial bound takes every trial as independent, and is too low if they are not."
        key += f" {bounds}"
    else:
        key += " The tick is the binomial bound, which takes every trial as independent."
        bounds = (
            f"With {counted.level} confidence the rate for examiners and items like these is no higher than "
            "the upper bound, which allows for some of them having more errors than others. The binomial "
            "bound takes every trial as independent, and is often too low."
        )
    strengths = " A definitive error is at the end of the scale; any strength is anywhere on that side."
    strengths = strengths if counted.has_qualified else ""
    return f"{key} The scale is logarithmic, apart from 0.{strengths}", bounds + strengths


def _rate_rows(counted: Counted, rates: pl.DataFrame) -> pl.DataFrame:
    upper = [bound("upper").alias("Upper bound")] if rates["upper"].is_not_null().any() else []
    return rates.select(
        *counted.naming(rates),
        fraction().alias("Errors"),
        shown("estimate", percent).alias("Rate"),
        *upper,
        bound("upper_binomial").alias("Binomial bound"),
    )


def _side_by_side(counted: Counted) -> pl.DataFrame:
    rates = counted.table("rates")
    columns = (
        rates.filter(inconclusives=name).select(shown("estimate", percent).alias(title.capitalize()))
        for name, title in TREATMENTS.items()
    )
    first = rates.filter(inconclusives="dropped")
    return first.select(counted.naming(first)).hstack([column.to_series() for column in columns])


def _counts(counted: Counted) -> pl.DataFrame:
    counts = counted.table("counts")
    same, different = (counts.filter(truth=truth) for truth in ("same", "different"))
    share = pl.when(pl.col("share").is_not_null()).then(shown("share", percent))
    return same.select(
        *counted.naming(same),
        pl.col("conclusion").alias("Conclusion"),
        pl.col("trials").alias("Same source"),
        share.alias("Share of same"),
    ).hstack(different.select(pl.col("trials").alias("Different source"), share.alias("Share of different")))


def _non_response(counted: Counted) -> pl.DataFrame:
    table = counted.table("non_response")
    return table.select(
        *counted.naming(table),
        pl.col("unanswered").alias("Unanswered"),
        *(shown(name, percent).alias(name.capitalize()) for name in ("least", "most", "threshold")),
        pl.col("errors_to_pass").alias("Errors to pass it"),
    )


def _sources(counted: Counted) -> Iterator[Plot | Table]:
    if len(added := counted.table("added_rows")):
        caption = "Out of the trials that were decided. Those with an unknown count are left out."
        named = added.with_columns(part=pl.format("{}: {}", "column", "value"))
        yield Table(
            "The parts that were added together", caption, partial(_by_source, counted, named, "part")
        )
    concentration = counted.table("concentration").filter(pl.col("k") > 0)
    if concentration.is_empty():
        return
    if counted.cells <= figures.MOST_GROUPS:
        caption = (
            "Examiners and items are ranked from the most errors to the fewest. The sooner a line reaches "
            "the top, the fewer account for all the errors. Rare errors fall on a few even by chance."
        ) + " Errors of any strength are counted." * counted.has_qualified
        yield Plot("sources", "Where the errors come from", caption, partial(figures.sources, counted))
    caption = (
        '"By chance" is how many would have an error if all had the same rate. The rate without the worst '
        "shows how much rests on one; it is not a better estimate, as casework has its worst too."
    )
    yield Table("Concentration of errors", caption, partial(_concentration, counted, concentration))
    for source in ("examiner", "item"):
        if len(rows := counted.table(f"{source}s").filter(pl.col("k") > 0)):
            caption = "Out of the trials that were decided, with the most errors first."
            yield Table(f"Errors by {source}", caption, partial(_by_source, counted, rows, source))


def _concentration(counted: Counted, table: pl.DataFrame) -> pl.DataFrame:
    return table.select(
        *counted.naming(table),
        (pl.col("source") + "s").alias("Among"),
        out_of("with_errors", "total").alias("With errors"),
        shown("expected_with_errors", partial(number, decimals=1)).alias("By chance"),
        shown("worst_tenth_share", partial(percent, decimals=0)).alias("From the worst tenth"),
        fraction("worst_k", "worst_n").alias("The worst"),
        shown("estimate", percent).alias("Rate"),
        shown("estimate_without_worst", percent).alias("Without the worst"),
    )


def _by_source(counted: Counted, table: pl.DataFrame, source: str) -> pl.DataFrame:
    columns = (pl.col(source).alias(source.capitalize()), fraction().alias("Errors"))
    return table.select(*counted.naming(table), *columns, shown("estimate", percent).alias("Rate"))


def _evidence(counted: Counted) -> Iterator[Plot | Table]:
    meaning = (
        "How many times as likely each conclusion is for a same-source pair as for a different-source "
        f"pair, with its {counted.level} interval. 1 says nothing; below 1 points to different sources. A "
        "conclusion never given under one truth has only a limit."
    )
    conclusions = counted.table("conclusions")
    if conclusions["lower"].is_not_null().any():
        if len(conclusions) <= figures.MOST_RATIOS:
            yield Plot("ratios", "What each conclusion says", meaning, partial(figures.ratios, counted))
            meaning = f"With {counted.level} intervals. Above 1 points to one source; below 1, to two."
        yield Table("Likelihood ratios", meaning, partial(_ratios, counted), headline=counted.cells <= 3)
        caption = (
            "The probability that a pair is same source once it has this conclusion, for each prior odds of "
            "same to different source. The prior odds are for the court, not the examiner."
        )
        yield Table("Predictive values", caption, partial(_predictive_values, counted))
        caption = (
            "The cost of using these ratios: 0 is perfect and 1 is no help. It tests the ratios on the "
            "trials that made them, which flatters. A held-out figure, where examiners are known, scores "
            "each by the others' ratios."
        )
        yield Table("Cllr", caption, partial(_cllr, counted))
    if len(counted.table("agreement")):
        caption = (
            "Repeatability is one examiner shown a pair twice; reproducibility is two examiners shown one "
            "pair. Kappa is 0 at chance and 1 at perfect agreement; it is low wherever one conclusion is "
            "nearly always given, however right that is."
        )
        yield Table("Agreement", caption, partial(_agreement, counted))


def _size(value: float | None) -> str:
    """Three figures above 1, and two below."""
    if not value:
        return number(value, 0)
    return unitless(value, max((2 if value >= 1 else 1) - math.floor(math.log10(value)), 0))


def _ratios(counted: Counted) -> pl.DataFrame:
    table = counted.table("conclusions")
    value, lower, upper = pl.col("likelihood_ratio"), pl.col("lower"), pl.col("upper")
    text = (
        pl.when(value.is_null() & (lower > 0))
        .then("at least " + shown("lower", _size, "lower"))
        .when((value == 0) & upper.is_not_null())
        .then("at most " + shown("upper", _size, "upper"))
        .when(value.is_not_null() & (lower >= NEGLIGIBLE) & upper.is_null())
        .then(pl.format("{} (at least {})", shown(value, _size), shown(lower, _size, "lower")))
        .when(value > 0)
        .then(with_interval("likelihood_ratio", form=_size))
    )
    return table.select(
        *counted.naming(table),
        pl.col("conclusion").alias("Conclusion"),
        text.alias("Likelihood ratio"),
        shown(value, _ratio_in_words, None).alias("That is"),
    )


def _ratio_in_words(ratio: float | None) -> str:
    """As the findings give it, which turn a ratio below 1 over."""
    if not ratio:
        return UNDEFINED
    return f"{times(max(ratio, 1 / ratio))} times as likely if {'same' if ratio >= 1 else 'different'} source"


def _predictive_values(counted: Counted) -> pl.DataFrame:
    table = counted.table("predictive_values").filter(pl.col("lower").is_not_null())
    odds = shown("prior_odds", lambda odds: f"{max(odds, 1):,.0f} to {max(1 / odds, 1):,.0f}")
    return table.select(
        *counted.naming(table),
        pl.col("conclusion").alias("Conclusion"),
        odds.alias("Prior odds"),
        with_interval("probability_same", form=percent).alias("Probability of same source"),
    )


def _cllr(counted: Counted) -> pl.DataFrame:
    table = counted.table("cllr")
    held_out = (
        [pl.col("cllr_held_out").alias("Held out")] if table["cllr_held_out"].is_not_null().any() else []
    )
    return table.select(*counted.naming(table), pl.col("cllr").alias("Cllr"), *held_out)


def _agreement(counted: Counted) -> pl.DataFrame:
    table = counted.table("agreement")
    basis = pl.col("basis").replace({"conclusion": "the conclusion", "side": "its side"}).alias("On")
    return table.select(
        *counted.naming(table),
        pl.col("measure").alias("Measure"),
        *([basis] if table["basis"].n_unique() > 1 else []),
        (pl.col("truth") + " source").alias("Truth"),
        with_interval(form=percent).alias("Agreement"),
        shown("chance", percent).alias("By chance"),
        with_interval("kappa", "kappa_lower", "kappa_upper", partial(number, decimals=2)).alias("Kappa"),
    )
