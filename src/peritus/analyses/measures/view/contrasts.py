"""How the groups differ, with a further column for each thing that qualifies some difference."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import polars as pl

from peritus.analyses.measures.view.scored import Scored, by_measure
from peritus.measure import Measure
from peritus.render.columns import interval, shown, whole
from peritus.render.view import Table


@dataclass(frozen=True)
class _Qualifier:
    heading: str
    applies: pl.Expr
    text: Callable[[Measure], pl.Expr]
    meaning: str


SAME_START = _Qualifier(
    "Same start",
    pl.col("same_start_estimate").is_not_null(),
    lambda measure: shown("same_start_estimate", measure.difference),
    "Same start is the difference after allowing for unequal first scores. Difference is still the one seen; "
    "if that alone has p < 0.1, the interval spans both, and the test is the less convincing of the two.",
)
_QUALIFIERS = (
    _Qualifier(
        "Examiners",
        pl.col("left_out") > 0,
        lambda _: pl.format(
            "{} ({} left out)", shown("examiners", whole), shown("left_out", whole, "left out")
        ),
        "Those who lack a score on a side are left out, so a change within examiners may not be the gap "
        "between the averages.",
    ),
    SAME_START,
    _Qualifier(
        "If all answered",
        pl.col("unanswered") > 0,
        lambda measure: interval("non_response_lower", "non_response_upper", measure.difference),
        "If all answered is how far answers to the unanswered trials could move the difference.",
    ),
)


def contrasts_table(
    scored: Scored, title: str, measures: Sequence[Measure], *, headline: bool = False
) -> Table:
    contrasts = scored["contrasts"].filter(pl.col("measure").is_in([each.key for each in measures]))
    context = [name for name in ("contrast", "within") if contrasts[name].n_unique() > 1]
    qualifiers = [each for each in _QUALIFIERS if contrasts.select(each.applies.any()).item()]
    caption = [
        f"First minus second, with the {scored.interval}. An interval that includes 0 leaves the direction "
        "open. The adjusted p allows for the number of comparisons.",
        *(each.meaning for each in qualifiers),
    ]
    if any(each.is_share for each in measures):
        caption.append("Percentage points are written pp.")

    def rows() -> pl.DataFrame:
        return pl.concat(
            part.select(
                *([pl.repeat(measure.name, pl.len()).alias("Measure")] if len(measures) > 1 else []),
                *(pl.col(column).alias(column.title()) for column in ("first", "second", *context)),
                shown("estimate", measure.difference).alias("Difference"),
                interval(form=measure.difference).alias(scored.interval),
                "p",
                pl.col("p_adjusted").alias("Adjusted p"),
                *(each.text(measure).alias(each.heading) for each in qualifiers),
            )
            for measure, part in by_measure(contrasts, measures)
        )

    return Table(title, " ".join(caption), rows, headline=headline)
