"""For each figure of each analysis: pairs of what it drew and what the result's tables hold, in order."""

import numpy as np
import polars as pl
from scipy.stats import norm

from peritus.analyses.errors.view.counted import TREATMENTS
from peritus.comparison.measures import MEASURES
from tests.drawn import bars, coloured, forest_rows, key_colours, points, row_names, unordered

CHECKS = {}
LIMITS = ("estimate", "lower", "upper")
RATES = ("false_alarm_rate", "hit_rate")
ERRORS = ("false_positive", "false_negative")
KEYS = {each.name: key for key, each in MEASURES.items()} | {"Absolute error": "absolute_error"}


def check(*figures):
    """`figures` are the name of a result in tests/results.py, a slash, and the figure's name."""
    return lambda function: CHECKS.update(dict.fromkeys(figures, function))


def limits_of(name):
    return name, f"{name}_lower", f"{name}_upper"


def by_key(figure, axes, table, column="group"):
    """The lines in each colour of the key, with the rows that the key's words name."""
    for name, colour in key_colours(figure).items():
        if name in table[column]:
            yield coloured(axes, colour), table.filter(pl.col(column) == name)


def named_forest(axes, table, names, columns=LIMITS):
    """Each row's numbers are those of the name beside it, and everybody has a row."""
    yield sorted(row_names(axes)), sorted(table[names])
    yield forest_rows(axes), pl.concat(table.filter(**{names: name}) for name in row_names(axes))[columns]


def raincloud(axes, groups, tables, key):
    for at, group in enumerate(groups):
        drops, bar, mean = (line.get_xdata() for line in axes.lines[3 * at : 3 * at + 3])
        yield drops, tables["examiners"].filter(group=group)[key].sort()
        yield [[*mean, *bar]], tables["groups"].filter(group=group, measure=key)[LIMITS]


@check("measures/raincloud", "measures of estimates/raincloud")
def _(figure, tables):
    for axes in figure.axes:
        yield from raincloud(axes, row_names(figure.axes[0]), tables, KEYS[axes.get_title("left")])


@check("measures of levels/interaction")
def _(figure, tables):
    (axes,), rows = figure.axes, tables["groups"].filter(measure="auc").sort("group", "condition")
    yield [each.get_text() for each in axes.get_xticklabels()], rows["condition"].unique().sort()
    yield bars(axes)[:, [1, 3]], rows["lower", "upper"]
    for (line,), own in by_key(figure, axes, rows):
        yield line.get_ydata(), own["estimate"]


@check("measures/algorithm_roc")
def _(figure, tables):
    (axes,) = figure.axes
    yield axes.lines[0].get_xydata(), tables["algorithm_roc"][RATES]
    for (people, together), rows in by_key(figure, axes, tables["algorithm_points"]):
        own = tables["algorithm_errors"].filter(group=rows["group"][0])
        yield people.get_xydata(), rows[RATES].unique(maintain_order=True)
        yield together.get_xydata(), own.select("false_positive", 1 - pl.col("examiners_missed"))


def _curves(table, figure):
    _, across, *curves = table.columns
    for line, curve in zip(figure.axes[0].lines, curves, strict=False):
        yield line.get_xydata(), table[across, curve]


check("measures/tippett")(lambda figure, tables: _curves(tables["tippett"], figure))
check("measures/cross_entropy")(lambda figure, tables: _curves(tables["cross_entropy"], figure))


@check("measures/roc")
def _(figure, tables):
    for (faint, pooled), rows in by_key(figure, figure.axes[0], tables["roc"]):
        yield pooled.get_xydata(), rows[RATES]
        own = tables["examiner_roc"].filter(group=rows["group"][0])
        yield faint.get_xydata()[np.isfinite(faint.get_xdata())], own[RATES]


@check("measures/confidence")
def _(figure, tables):
    table = tables["accuracy_by_confidence"]
    yield bars(figure.axes[0])[:, [0, 1, 3]], table["confidence", "lower", "upper"].drop_nulls()
    for axes, column in zip(figure.axes, ("proportion_correct", "trials"), strict=True):
        for (line,), rows in by_key(figure, axes, table):
            yield line.get_xydata(), rows["confidence", column]


@check("measures/inconclusives")
def _(figure, tables):
    for axes in figure.axes:
        rows = tables["inconclusives"].filter(measure=KEYS[axes.get_title("left")])
        for line, own in zip(axes.lines, rows.partition_by("treatment"), strict=True):
            yield row_names(figure.axes[0]), own["group"]
            yield line.get_xdata(), own["estimate"]


@check("measures/response_times")
def _(figure, tables):
    for axes, truth in zip(figure.axes, ("same", "different"), strict=True):
        table = tables["response_times"].filter(pl.col("outcome") != "all", truth=truth)
        yield unordered(bars(axes)[:, [0, 2]]), unordered(table["lower", "upper"].drop_nulls())
        for (line,), rows in by_key(figure, axes, table, "outcome"):
            yield line.get_xdata(), rows["estimate"]
            yield [row_names(figure.axes[0])[round(at)] for at in line.get_ydata()], rows["group"]


@check("measures/examiners", "measures of estimates/examiners")
def _(figure, tables):
    (axes,) = figure.axes
    yield from named_forest(axes, tables["examiners"], "examiner", limits_of(KEYS[axes.get_xlabel()]))


@check("measures/items")
def _(figure, tables):
    items = tables["items"].with_columns(pl.col("truth") + " source")
    for (line,), rows in by_key(figure, figure.axes[0], items, "truth"):
        yield line.get_xydata(), rows["difficulty", "discrimination"]


@check("measures of estimates/estimates")
def _(figure, tables):
    yield figure.axes[0].lines[1].get_xydata(), tables["items"]["truth", "mean_response"]
    for (line,), rows in by_key(figure, figure.axes[0], tables["bands"]):
        yield line.get_xydata(), rows["mean_truth", "mean_response"]


@check("measures of estimates/bands")
def _(figure, tables):
    (axes,) = figure.axes
    yield bars(axes)[:, [1, 3]], tables["bands"]["lower", "upper"].drop_nulls()
    for (line,), rows in by_key(figure, axes, tables["bands"]):
        yield [each.get_text() for each in axes.get_xticklabels()], rows["band"]
        yield line.get_ydata(), rows["absolute_error"]


def _error_rates(figure, rates):
    for axes, error in zip(figure.axes, ERRORS, strict=True):
        rows = rates.filter(error=error)
        yield forest_rows(axes)[:, [0, 2]], rows["estimate", "upper"]
        yield points(axes, "|")[:, 0], rows["upper_binomial"]
        counts = [name.split("/") for name in row_names(axes.child_axes[0])]
        yield np.array(counts, dtype=float), rows["k", "n"]


@check("errors/forest")
def _(figure, tables):
    rates = tables["rates"].filter(inconclusives="dropped", strength="any")
    yield row_names(figure.axes[0]), rates["group"].unique().sort()
    yield from _error_rates(figure, rates)


@check("errors/rates")
def _(figure, tables):
    rates = (
        tables["rates"].filter(strength="any").with_columns(way=pl.col("inconclusives").replace(TREATMENTS))
    )
    yield from _error_rates(figure, pl.concat(rates.filter(way=name) for name in row_names(figure.axes[0])))


@check("errors/sources")
def _(figure, tables):
    for axes, error in zip(figure.axes, ERRORS, strict=True):
        tallies = (tables[name].filter(error=error, strength="any") for name in ("examiners", "items"))
        counts = [rows["k"].sort(descending=True) for each in tallies for rows in each.partition_by("group")]
        for line, k in zip(axes.lines, (each for each in counts if each.sum()), strict=True):
            yield line.get_ydata(), [0, *(k.cum_sum() / k.sum())]


@check("errors/ratios")
def _(figure, tables):
    (axes,), table = figure.axes, tables["conclusions"]
    rows = pl.concat(table.filter(conclusion=name) for name in row_names(axes))
    expected = rows["likelihood_ratio", "lower", "upper"].to_numpy()
    yield forest_rows(axes)[expected > 0], expected[expected > 0]


@check("teams/trade")
def _(figure, tables):
    rules = {"All must agree": "unanimous", "Majority": "majority", "Mean rating": "mean"}
    panels = [
        (group, *pair)
        for group in ("unit A", "unit B")
        for pair in zip(("sensitivity", "specificity"), ERRORS, strict=True)
    ]
    for axes, (group, *measures) in zip(figure.axes, panels, strict=True):
        for line in axes.lines:
            rule = rules.get(line.get_label())
            rows = (
                tables["rates"].filter(group=group, rule=rule or "unanimous").remove(rule="majority", size=2)
            )
            for drawn, measure in zip(line.get_data(), measures, strict=True):
                yield drawn, rows.filter(measure=measure)["estimate" if rule else "if_independent"]


check("teams in casework/examiners")(
    lambda figure, tables: named_forest(figure.axes[0], tables["examiners"], "examiner")
)
check("track/standings")(lambda figure, tables: named_forest(figure.axes[0], tables["examiners"], "examiner"))


@check("ability/examiners")
def _(figure, tables):
    rows = pl.concat(tables["examiners"].filter(examiner=name) for name in row_names(figure.axes[0]))
    yield len(rows), len(tables["examiners"])
    for axes, trait in zip(figure.axes, ("discrimination", "caution", "willingness"), strict=True):
        yield forest_rows(axes), rows[limits_of(trait)]


def _scatter(figure, table, *columns):
    for (line,), rows in by_key(figure, figure.axes[0], table):
        yield line.get_xydata(), rows[columns]


check("ability/luck")(
    lambda figure, tables: _scatter(figure, tables["examiners"], "observed_correct", "proportion_correct")
)
check("calibrate/split")(
    lambda figure, tables: _scatter(figure, tables["examiners"], "calibration", "precision")
)


@check("ability/items", "pool/items")
def _(figure, tables):
    share = (pl.sum("said_same") + pl.sum("said_inconclusive") / 2) / pl.sum_horizontal("^said_.*$").sum()
    items = (
        tables.get("headline", tables["items"]).group_by("item", "truth").agg(share, pl.first("log10_ratio"))
    )
    for lines, rows in by_key(
        figure, figure.axes[0], items.with_columns(pl.col("truth").str.to_titlecase() + " source"), "truth"
    ):
        yield unordered(np.vstack([each.get_xydata() for each in lines])), unordered(rows[:, 2:])


@check("pool/accuracy")
def _(figure, tables):
    for line, column in zip(figure.axes[0].lines, ("cllr", "cllr_min"), strict=False):
        yield line.get_xdata(), tables["accuracy"][column]


check("pool/panels")(lambda figure, tables: [(points(figure.axes[0]), tables["panels"]["examiners", "cllr"])])


@check("pool of estimates/accuracy")
def _(figure, tables):
    groups = tables["groups"].with_columns(pl.col("group").fill_null("All examiners"))
    for (line,), rows in by_key(figure, figure.axes[0], groups):
        yield line.get_xdata(), rows["absolute_error"]


@check("pool of estimates/truth")
def _(figure, tables):
    for axes in figure.axes:
        yield (
            points(axes),
            tables["items"].filter(method=axes.get_ylabel().split()[0].lower())["truth", "estimate"],
        )


@check("pool of estimates/items")
def _(figure, tables):
    (axes,) = figure.axes
    rows = pl.concat(tables["headline"].filter(item=name) for name in row_names(axes))
    yield points(axes, "x")[:, 0], rows["truth"]
    yield points(axes, "o")[:, 0], rows["estimate"]
    yield forest_rows(axes)[:, 1:], rows["lower", "upper"]


@check("calibrate/curves")
def _(figure, tables):
    for axes in figure.axes:
        rows = tables["examiners"].filter(group=axes.get_title("left").split()[0]).sort("tau")
        for curve, (delta, c) in zip(
            axes.collections[0].get_segments(), rows["delta", "criterion"].rows(), strict=True
        ):
            truth, answer = np.log(curve / (100 - curve)).T
            yield answer, delta * truth + np.log(c / (1 - c))


@check("calibrate/examples")
def _(figure, tables):
    for axes in figure.axes:
        curve, trials = (
            tables[f"example_{each}"].filter(examiner=axes.get_title("left").split(":")[0])
            for each in ("curves", "trials")
        )
        yield axes.lines[0].get_xydata(), curve["truth", "estimate"]
        yield points(axes), trials["truth", "response"]
        yield np.unique(axes.collections[0].get_paths()[0].vertices[:, 1]), np.unique(curve["lower", "upper"])


@check("calibrate/accuracy")
def _(figure, tables):
    for line, group in zip(figure.axes[0].lines, row_names(figure.axes[0]), strict=True):
        yield line.get_xdata(), tables["examiners"].filter(group=group)["absolute_error"].sort()


@check("calibrate/error_by_truth", "calibrate of events/reliability")
def _(figure, tables):
    table = tables["reliability" if "reliability" in tables else "error_by_truth"]
    yield bars(figure.axes[0])[:, [1, 3]], table["lower", "upper"].drop_nulls()
    for axes, column in zip(figure.axes, ("estimate", "trials"), strict=False):
        for (line,), rows in by_key(figure, axes, table):
            yield line.get_ydata(), rows[column]
            # Groups stand a little apart.
            yield np.diff(line.get_xdata()), np.diff(rows[:, 1])


@check("calibrate/check")
def _(figure, tables):
    (axes,), rows = figure.axes, tables["responses"]
    yield [bar.get_height() for bar in axes.patches], rows["observed"]
    yield points(axes), rows["response", "predicted"]
    yield bars(axes)[:, [1, 3]], rows["lower", "upper"]


@check("explain/predictions")
def _(figure, tables):
    for axes in figure.axes:
        rows, seen = (tables[name].filter(variable=axes.get_xlabel()) for name in ("predictions", "observed"))
        yield axes.lines[0].get_ydata(), rows["estimate"]
        yield axes.lines[1].get_ydata(), seen["score"]
        heights = np.vstack([each.vertices for each in axes.collections[0].get_paths()])[:, 1]
        yield np.unique(heights), np.unique(rows["lower", "upper"])


@check("explain/effects")
def _(figure, tables):
    for axes in figure.axes:
        rows = tables["effects"].filter(on=axes.get_title("left").split()[0].lower())
        yield (
            forest_rows(axes),
            pl.concat(rows.filter(difference=name) for name in row_names(figure.axes[0]))[LIMITS],
        )


@check("explain/roc")
def _(figure, tables):
    for axes, to_z in zip(figure.axes, (norm.ppf, np.asarray), strict=True):
        for (curve, marks), rows in by_key(figure, axes, tables["roc"], "cell"):
            across, up = to_z(curve.get_xydata().T)
            yield to_z(marks.get_xydata()), norm.ppf(rows[RATES])
            yield up[20:60], rows["intercept"][0] + rows["slope"][0] * across[20:60]


def _studies(figure, tables, name):
    for axes, error in zip(figure.axes, ERRORS, strict=True):
        rows, total = (
            tables[each].filter(error=error, strength="any", inconclusives="dropped")
            for each in (name, "combined")
        )
        yield row_names(figure.axes[0]), [*rows["group"], "All together"]
        yield forest_rows(axes), np.vstack([rows[LIMITS], total[LIMITS]])
        yield bars(axes)[-1:, [0, 2]], total["prediction_lower", "prediction_upper"]


check("combine/forest")(lambda figure, tables: _studies(figure, tables, "studies"))
check("combine/without")(lambda figure, tables: _studies(figure, tables, "without"))


@check("combine/treatments")
def _(figure, tables):
    table = (
        tables["combined"].filter(strength="any").with_columns(pl.col("inconclusives").replace(TREATMENTS))
    )
    for axes, error in zip(figure.axes, ERRORS, strict=True):
        rows = pl.concat(table.filter(error=error, inconclusives=name) for name in row_names(figure.axes[0]))
        yield forest_rows(axes), rows[LIMITS]
        yield bars(axes)[:, [0, 2]], rows["prediction_lower", "prediction_upper"]


@check("track/history")
def _(figure, tables):
    yield len(figure.axes), len(tables["examiners"])
    for axes in figure.axes:
        rows = tables["history"].filter(examiner=axes.get_title("left"))
        yield np.column_stack([points(axes)[:, 1], bars(axes)[:, [1, 3]]]), rows[LIMITS]


@check("track/rounds")
def _(figure, tables):
    (axes,) = figure.axes
    yield [each.get_text() for each in axes.get_xticklabels()], tables["rounds"]["round"]
    yield (
        np.transpose([line.get_ydata() for line in axes.lines]),
        tables["rounds"]["score", "equivalent_mark"],
    )


@check("track/bank", "assemble/bank")
def _(figure, tables):
    yield from named_forest(
        figure.axes[0], tables.get("bank", tables["items"]), "item", limits_of("typical_score")
    )


@check("assemble/choice")
def _(figure, tables):
    (axes,), bank = figure.axes, tables["bank"]["item", "score_at_mark", "telling"]
    yield unordered(points(axes)), unordered(bank.drop("item"))
    yield unordered(points(axes, "o")), unordered(bank.join(tables["items"], "item", "semi").drop("item"))
    yield axes.lines[-1].get_xdata()[:1], tables["mark"]["equivalent_mark"]


@check("bayes_factor/models")
def _(figure, tables):
    for model, drawn in zip(row_names(figure.axes[0]), forest_rows(figure.axes[0]), strict=True):
        usual, every = (
            tables[name].filter(model=model)["bayes_factor"] for name in ("models", "sensitivity")
        )
        yield 10**drawn, [usual.item(), every.min(), every.max()]


@check("design/lists")
def _(figure, tables):
    (axes,) = figure.axes
    for name, drawn in zip(row_names(axes), axes.images[0].get_array(), strict=True):
        rows = tables["trials"].filter(examiner=name, truth="different")
        yield np.flatnonzero(drawn) + 1, rows["position"]


@check("design/use")
def _(figure, tables):
    for steps, truth in zip(figure.axes[0].patches, ("same", "different"), strict=True):
        heights, edges, _ = steps.get_data()
        uses = tables["items"].filter(truth=truth)["examiners"]
        yield np.repeat(heights, np.diff(edges).astype(int)), uses.sort(descending=True)


@check("simulate/scenario", "simulate/others")
def _(figure, tables):
    for axes in figure.axes:
        for line, rows in zip(axes.lines, tables["experiments"].partition_by("group"), strict=True):
            yield line.get_xdata(), rows[KEYS[axes.get_xlabel()]].drop_nulls().sort()


@check("simulate of steps/scenario", "simulate of steps/others")
def _(figure, tables):
    for axes in figure.axes:
        key = KEYS[axes.get_ylabel()]
        yield (
            np.sort(np.hstack([each.get_ydata() for each in axes.lines[::2]])),
            tables["experiments"][key].drop_nulls().sort(),
        )
        yield (
            np.sort(np.hstack([each.get_ydata() for each in axes.lines[1::2]])),
            tables["summary"].filter(measure=key)["mean"].sort(),
        )


@check("power/power")
def _(figure, tables):
    grid = tables["power"].with_columns(pl.format("{} trials", "trials"))
    for at, ((line,), rows) in enumerate(by_key(figure, figure.axes[0], grid, "trials")):
        yield line.get_xydata(), rows["examiners", "power"]
        yield (
            np.unique(figure.axes[0].collections[at].get_paths()[0].vertices[:, 1]),
            np.unique(rows["lower", "upper"]),
        )


@check("power of a mark/power")
def _(figure, tables):
    lines = [line for axes in figure.axes for line in axes.lines]
    for line, name in zip(
        lines, ("weak_passes", "good_fails", "weak_undecided", "good_undecided"), strict=True
    ):
        yield line.get_xydata(), tables["power"]["trials", name]


@check("report for researcher/answers")
def _(figure, tables):
    (axes,) = figure.axes
    yield from raincloud(axes, row_names(axes), tables, "auc")


@check("report for laboratory/answers")
def _(figure, tables):
    yield from named_forest(figure.axes[0], tables["verdicts"], "examiner")


@check("report for court/answers")
def _(figure, tables):
    for axes, error in zip(figure.axes, ERRORS, strict=True):
        rows = tables["errors_rates"].filter(error=error, inconclusives="dropped", strength="any")
        yield row_names(figure.axes[0]), rows["group"]
        yield forest_rows(axes)[:, [0, 2]], rows["estimate", "upper"]
