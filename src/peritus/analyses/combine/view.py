"""The tables and figures of `combine`."""

from functools import partial

import polars as pl

from peritus.analyses.combine import figures
from peritus.analyses.combine.shown import Shown, limit
from peritus.analyses.errors.headline import NAMES
from peritus.analyses.errors.view.counted import STRENGTHS, TREATMENTS, fraction
from peritus.phrases import number
from peritus.render import columns
from peritus.render.view import Plot, Table, View
from peritus.result import Result
from peritus.study.design import written


def view(result: Result) -> View:
    assert result.design is not None
    shown = Shown(result.tables, result.design, result.options["level"])
    how = " Inconclusives are left out." * shown.has_inconclusives
    how += " Errors of any strength count." * shown.has_qualified
    first = f" Only the first {figures.MOST_PANELS} results are drawn." * (
        len(list(shown.headlines())) > figures.MOST_PANELS
    )
    key = (
        f"The diamond is the typical study's rate, with its {shown.percent} interval as a dark line; the "
        "pale band is the range for a new study. The axis is stretched where rates are small."
    )
    forest = f"Each dot is a study's rate, with its {shown.percent} interval. {key}{how}{first}"
    blocks: list[Plot | Table] = [
        Plot("forest", "Each study, and all together", forest, partial(figures.forest, shown)),
        Table(
            "All studies together",
            f"The typical study is the middle one of such studies. Each range has {shown.percent} "
            "confidence. The SD is that of the studies' log odds: at 1, the highest of small rates is about "
            "fifty times the lowest.",
            partial(_combined, shown, "combined"),
            headline=True,
        ),
        Table("Each study", f"With {shown.percent} intervals.{how}", partial(_studies, shown), headline=True),
    ]
    if shown.has_inconclusives:
        draw = partial(figures.treatments, shown)
        blocks.append(Plot("treatments", "Under each treatment of inconclusives", key + first, draw))
    if any(len(without) for *_, without in shown.headlines()):
        title, draw = "Without each study in turn", partial(figures.without, shown)
        blocks.append(Plot("without", title, f"{key}{how}{first}", draw))
        caption = f"A result that one study can overturn is not to be relied on.{how}"
        blocks.append(Table("The results without each study", caption, partial(_combined, shown, "without")))
    return View("Error rates over studies", blocks)


def _naming(shown: Shown) -> list[pl.Expr]:
    factors = [each.name for each in shown.design.factors[1:]]
    within = [pl.col("within").alias(f"Within {written(factors)}")] if factors else []
    return [*within, pl.col("error").replace(NAMES).alias("Error")]


def _combined(shown: Shown, name: str) -> pl.DataFrame:
    table, naming = shown.table(name), _naming(shown)
    if name == "without":
        table = table.filter(strength="any", inconclusives="dropped")
        naming.append(pl.col("group").alias("Without"))
    else:
        naming += [pl.col("strength").replace(STRENGTHS).alias("Strength")] * shown.has_qualified
        naming += [
            pl.col("inconclusives").replace(TREATMENTS).alias("Inconclusives")
        ] * shown.has_inconclusives
    return table.select(
        *naming,
        pl.col("studies").alias("Studies"),
        columns.with_interval(form=limit).alias("Typical study"),
        columns.interval("prediction_lower", "prediction_upper", limit).alias("A new study"),
        columns.shown("sd", partial(number, decimals=1)).alias("SD"),
    )


def _studies(shown: Shown) -> pl.DataFrame:
    table = shown.table("studies").filter(strength="any", inconclusives="dropped")
    return table.select(
        *_naming(shown),
        pl.col("group").alias("Study"),
        fraction().alias("Errors"),
        columns.with_interval(form=limit).alias("Rate"),
        *[pl.col("left_out").fill_null("").alias("Left out")] * table["left_out"].is_not_null().any(),
    )
