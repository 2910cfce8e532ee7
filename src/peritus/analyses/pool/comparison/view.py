"""The pooled likelihood ratios, and how well they did on the known items."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from peritus.analyses.pool.comparison.tables import EXAMINERS, SAID, TOGETHER
from peritus.analyses.pool.comparison.wording import as_ratio
from peritus.phrases import percent
from peritus.render.columns import shown, whole, with_interval
from peritus.render.marks import forest_height, name_rows, reference_line
from peritus.render.style import COLOURS, INK, WIDTH, as_percent, key, look
from peritus.render.view import Plot, Table, View
from peritus.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TITLES = {
    EXAMINERS: "Examiners, pooled",
    TOGETHER: "Examiners and algorithms",
    "mean rating": "Mean rating only",
    "mean log ratio": "Mean log ratio only",
    "examiners' own ratios": "Examiners' own ratios only",
}
_METHOD = (
    pl.when(uses="algorithm")
    .then(pl.format("{} alone", "method"))
    .otherwise(pl.col("method").replace(_TITLES))
).alias("Method")
_COST = "Cllr is the cost of the ratios: 0 is perfect, and 1 is what saying nothing costs."
_TRUTHS = {
    "same": ("Same source", COLOURS[2], "o"),
    "different": ("Different source", COLOURS[3], "s"),
    None: ("Truth unknown", INK, "D"),
}
ANSWERS = pl.format("{} / {} / {}", *(shown(name, whole, name.replace("_", " ")) for name in SAID)).alias(
    "Answers"
)
RATIO = shown("likelihood_ratio", as_ratio).alias("Likelihood ratio")


def view(result: Result) -> View:
    tables = result.tables
    headline, joined = tables["headline"], len(tables["gain"]) > 0
    unknown = headline.filter(pl.col("truth").is_null())
    explained = (
        "How many times likelier the evidence is for a same-source pair than for a different-source one. "
        "Answers are counted as different / inconclusive / same. A ratio at the bound was cut back to what "
        "the known items can support."
    )
    blocks: list[Plot | Table | None] = [
        Table(
            "Items of unknown truth",
            explained,
            partial(_ratios, unknown.drop("truth"), joined),
            headline=True,
        )
        if len(unknown)
        else None,
        ratios_plot(headline, " and the algorithms' scores" * joined),
        Table(
            "Accuracy",
            f"On the same known items, each with its own truth hidden. {_COST} The least is what the same "
            "order of items would cost if calibrated with hindsight. The first row is the method used; the "
            "last three are what it blends.",
            lambda: tables["accuracy"].select(_METHOD, Cllr="cllr", Least="cllr_min", Items="items"),
            headline=True,
        ),
        Table(
            "What joining them gains",
            f"The fall in Cllr, with its {100 * result.options['level']:g}% interval, from each alone to the "
            "examiners and algorithms together.",
            lambda: tables["gain"].select(
                Alone=pl.col("first").replace({EXAMINERS: "Examiners"}), Gain=with_interval()
            ),
            headline=True,
        )
        if joined
        else None,
        Plot(
            "accuracy",
            "The cost of each way of pooling",
            f"{_COST} Further left is better. The first row is the method used.",
            partial(_draw_accuracy, tables["accuracy"]),
        ),
        Plot(
            "panels",
            "What more examiners buy",
            f"The cost on the known items, if each had at most this many of its examiners, drawn at random"
            f"{', and no algorithm' * joined}. {_COST}",
            partial(_draw_panels, tables["panels"]),
        ),
        Table(
            "Items of known truth",
            f"Each ratio was made with the item's own truth hidden. {explained}",
            partial(_ratios, headline.drop_nulls("truth"), joined),
        ),
        Table(
            "What the examiners' ratio is made of",
            "For each number of examiners, the cost, and the share that each pool earned on the known items.",
            partial(_blend, tables["blend"], tables["panels"]),
        ),
    ]
    return View("Pooled conclusions", [each for each in blocks if each])


def ratios_plot(ratios: pl.DataFrame, besides: str = "") -> Plot:
    return Plot(
        "items",
        f"The likelihood ratio that each item's conclusions{besides} support",
        "Each point is an item: how many times likelier the evidence is for a same-source pair than for a "
        "different-source one. It is the weight of all who answered, and not of one examiner, and was made "
        "without the item's own truth. Hollow points were cut back to what the known items can support.",
        partial(_draw_ratios, ratios.drop_nulls("log10_ratio")),
    )


def _ratios(rows: pl.DataFrame, joined: bool) -> pl.DataFrame:
    return rows.select(
        pl.col("item").alias("Item"),
        *[pl.col("truth").alias("Truth")] * ("truth" in rows.columns),
        ANSWERS,
        RATIO,
        pl.col("at_bound").alias("At the bound"),
        *[(pl.col("method") == TOGETHER).alias("With algorithms")] * joined,
        *[pl.col("reason").alias("Why none")] * rows["reason"].is_not_null().any(),
    )


def _blend(blend: pl.DataFrame, sizes: pl.DataFrame) -> pl.DataFrame:
    shares = blend.select("examiners", shown("pool", str.capitalize), shown("share", lambda x: percent(x, 0)))
    wide = shares.pivot("pool", index="examiners").drop("examiners")
    return sizes.select(Examiners="examiners", Cllr="cllr").hstack(wide)


def _draw_ratios(ratios: pl.DataFrame, figure: Figure) -> None:
    from matplotlib.lines import Line2D
    from matplotlib.ticker import MaxNLocator

    figure.set_size_inches(WIDTH, 3.4)
    axes, keyed = figure.subplots(), {}
    rows = ratios.with_columns(share=(pl.col(SAID[2]) + pl.col(SAID[1]) / 2) / pl.sum_horizontal(SAID))
    for truth, (name, colour, marker) in _TRUTHS.items():
        for (at_bound,), part in (
            rows.filter(pl.col("truth").eq_missing(truth))
            .sort("at_bound")
            .group_by("at_bound", maintain_order=True)
        ):
            fill = "none" if at_bound else colour
            points = part["share"], part["log10_ratio"], marker
            axes.plot(*points, color=colour, mfc=fill, ms=4, mew=0.7, alpha=0.7)
            keyed[name] = Line2D([], [], color=colour, marker=marker, linestyle="none")
    if rows["at_bound"].any():
        keyed["At the bound"] = Line2D([], [], color="grey", marker="o", mfc="none", linestyle="none")
    reference_line(axes, 0, axis="y")
    axes.set(xlabel="Answers of same source (inconclusive as half)", ylabel="Likelihood ratio")
    as_percent(axes.xaxis)
    reach = max(1.05, 1.08 * float(abs(rows["log10_ratio"].to_numpy()).max()))
    axes.set_ylim(-reach, reach)
    axes.yaxis.set_major_locator(MaxNLocator(9, integer=True))
    axes.yaxis.set_major_formatter(lambda power, _: as_ratio(10**power) if power else "1")
    key(figure, list(keyed.values()), list(keyed))


def _draw_accuracy(accuracy: pl.DataFrame, figure: Figure) -> None:
    figure.set_size_inches(WIDTH, 0.4 + forest_height(len(accuracy)))
    axes, rows = figure.subplots(), range(len(accuracy))
    marks = axes.plot(accuracy["cllr"], rows, **look(0).points, markersize=5)
    marks += axes.plot(accuracy["cllr_min"], rows, "|", color=INK, markersize=7)
    name_rows(axes, accuracy.select(_METHOD).to_series().to_list())
    reference_line(axes, 1)
    axes.set(xlabel="Cllr", xlim=(0, None))
    key(figure, marks, ["Measured", "Least, with hindsight"])


def _draw_panels(sizes: pl.DataFrame, figure: Figure) -> None:
    figure.set_size_inches(WIDTH, 2.8)
    axes, counts = figure.subplots(), sizes["examiners"].to_list()
    axes.plot(counts, sizes["cllr"], color=look(0).colour, marker="o", markersize=4.5)
    reference_line(axes, 1, "Saying nothing", axis="y")
    axes.set(xscale="log", xlabel="Examiners to an item", ylabel="Cllr")
    axes.set_ylim(0, 1.12 * max(1, *sizes["cllr"]))
    # The largest panel may fall too near the size before it for both to be named.
    named = [each for each in counts if each == counts[-1] or each < counts[-1] / 1.25]
    axes.set_xticks(named, [f"{each:,}" for each in named])
    axes.minorticks_off()
